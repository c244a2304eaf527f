package waves

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

const (
	// manyFields stands for those that a report has no room for.
	manyFields = "more fields than can be compared"
	// missedField stands for one whose path no report names.
	missedField = "a field that it leaves as it was"
)

// fields holds a template's digests by the part of each that stands for its path.
type fields map[string]string

func parseFields(list string) fields {
	parsed := fields{}
	for digest := range strings.FieldsSeq(list) {
		parsed[keyOf(digest)] = digest
	}
	return parsed
}

func keyOf(digest string) string {
	return digest[:min(len(digest), fleet.FieldKeyLength)]
}

func keyOfChange(field fleet.ChangedField) string {
	return keyOf(cmp.Or(field.To, field.From))
}

// edit is how a release changes one member's template.
type edit struct {
	before, after fields
	// changed has the keys whose digests differ.
	changed []string
}

// finishedEdit returns what a member that has finished has run.
func finishedEdit(reported fleet.ReportedFields) edit {
	e := edit{before: parseFields(reported.Previous), after: parseFields(reported.Stable)}
	if reported.Previous == "" {
		e.before = e.after
	}
	keys := sets.List(sets.KeySet(e.before).Union(sets.KeySet(e.after)))
	e.changed = slices.DeleteFunc(keys, func(key string) bool { return e.before[key] == e.after[key] })
	return e
}

// agrees reports whether a field ends as it has in another member's edit, or may end otherwise. That is so for a field that
// only one of them has ever had, and for one that has differed before and that both change, such as the hash of a region's ConfigMap.
func (e edit) agrees(other edit, key string) bool {
	before, after, otherBefore, otherAfter := e.before[key], e.after[key], other.before[key], other.after[key]
	switch {
	case after == otherAfter:
		return true
	case before == otherBefore, before == otherAfter:
		// It has had a value in common, and so has none of its own.
		return false
	default:
		return before == "" && after == "" || otherBefore == "" && otherAfter == "" || before != after && otherBefore != otherAfter
	}
}

// differences returns the paths in which a held change departs from the finished edit that is nearest to it.
func differences(held fleet.ReportedFields, finished []edit) (paths []string) {
	if held.Truncated {
		return []string{manyFields}
	}
	after := parseFields(held.Held)
	e := edit{before: maps.Clone(after), after: after}
	for _, field := range held.Changed {
		e.before[keyOfChange(field)] = field.From
		paths = append(paths, field.Path)
	}
	for i, other := range finished {
		var lacking []string
		for _, field := range held.Changed {
			// That clusters ran different images before is no reason to take different new ones.
			if key := keyOfChange(field); !e.agrees(other, key) || field.Image && field.To != other.after[key] {
				lacking = append(lacking, field.Path)
			}
		}
		if slices.ContainsFunc(other.changed, func(key string) bool { return e.before[key] == e.after[key] && !e.agrees(other, key) }) {
			lacking = append(lacking, missedField)
		}
		if len(lacking) == 0 {
			return nil
		}
		if i == 0 || len(lacking) < len(paths) {
			paths = lacking
		}
	}
	return paths
}
