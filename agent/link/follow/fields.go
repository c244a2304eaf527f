package follow

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// Two changes of one name may differ: a has v2, and b has v2 with a variable from the next commit. So a member
// of a later group tells the hub which fields its change sets, and the hub compares those with what earlier waves run.

// checksumAnnotation matches those by which a chart restarts its pods after an edit of a ConfigMap, such as checksum/config.
var checksumAnnotation = regexp.MustCompile(`(?i)^metadata\.annotations\..*(checksum|(config|secret|env).*(hash|sha|digest)|(hash|sha|digest).*(config|secret|env))`)

// awaitsComparison reports whether the member has the attempt's change, and the hub has yet to allow it.
func (f facts) awaitsComparison() bool {
	isLater := f.spec.Seat != nil && f.spec.Seat.Group > 0
	return isLater && f.isGoingForward(f.spec.Attempt) && !f.isInAttempt() && f.hasChange() && f.externalChange() != f.spec.AllowedRevision
}

// reportedFields is empty where no release of another tool's change could need it.
func (f facts) reportedFields() (reported fleet.ReportedFields) {
	s, stable := f.State, f.State.Stable()
	if f.spec.Change == nil && stable.Source != state.SourceExternal {
		return reported
	}
	previous := s.Baseline(0)
	if previous.Template == stable.Template {
		previous = s.Baseline(1)
	}
	reported.Stable, reported.Previous = f.Templates[stable.Template].fieldList, f.Templates[previous.Template].fieldList
	if f.awaitsComparison() {
		held := f.Templates[f.externalChange()]
		changed := changedFields(f.Templates[s.Baseline(0).Template], held)
		reported.Held = held.fieldList
		reported.Changed, reported.Truncated = changed[:min(len(changed), fleet.MaxChangedFields)], len(changed) > fleet.MaxChangedFields
	}
	return reported
}

func differInImagesAlone(before, after Template) bool {
	return !slices.ContainsFunc(changedFields(before, after), func(field fleet.ChangedField) bool { return !field.Image })
}

func changedFields(before, after Template) (changed []fleet.ChangedField) {
	for _, path := range sets.List(sets.KeySet(before.fields).Union(sets.KeySet(after.fields))) {
		if from, to := before.fields[path], after.fields[path]; from != to {
			changed = append(changed, fleet.ChangedField{Path: text.Ends(path, fleet.MaxNameLength), From: from, To: to, Image: to != "" && isImageField(path)})
		}
	}
	return changed
}

// editedConfig names the ConfigMaps and Secrets that another tool's change has probably edited in place, and that no rollback restores.
func (f facts) editedConfig() string {
	change, baseline := f.Templates[f.externalChange()], f.Templates[f.State.Baseline(0).Template]
	if f.State.Attempt.Source == state.SourceExternal {
		change = f.Templates[f.State.Attempt.Template]
	}
	shared := slices.DeleteFunc(slices.Clone(change.Refs), func(ref string) bool { return !slices.Contains(baseline.Refs, ref) })
	for path, digest := range change.fields {
		if len(shared) > 0 && digest != baseline.fields[path] && checksumAnnotation.MatchString(path) {
			return text.Line(strings.Join(shared, ", "), fleet.MaxReportLength)
		}
	}
	return ""
}
