package gateway

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// matchesOf returns a rule's matches. A rule with none takes every request.
func matchesOf(rule object) []object {
	if matches := traffic.Objects(rule["matches"]); len(matches) > 0 {
		return matches
	}
	return []object{{"path": pathOf(nil).object()}}
}

type path rollouts.PathMatch

func pathOf(match object) path {
	p, _ := match["path"].(object)
	return path{Type: rollouts.MatchType(text(p, "type", string(rollouts.MatchPathPrefix))), Value: text(p, "value", "/")}
}

func stepPath(step rollouts.RequestMatch) path {
	if step.Path == nil {
		return pathOf(nil)
	}
	return path{Type: cmp.Or(step.Path.Type, rollouts.MatchPathPrefix), Value: cmp.Or(step.Path.Value, "/")}
}

func (p path) object() object {
	return object{"type": string(p.Type), "value": p.Value}
}

// contains reports whether p is known to take every path that another does.
func (p path) contains(other path) bool {
	if p.Type != rollouts.MatchPathPrefix {
		return p == other
	}
	prefix := strings.TrimSuffix(p.Value, "/")
	return prefix == "" || other.Type != rollouts.MatchRegularExpression && strings.HasPrefix(other.Value+"/", prefix+"/")
}

// narrowed is a twin's match, and the match of the original rule that it is a part of, if any.
type narrowed struct {
	match, original object
}

// ties reports whether the gateway ranks the match no higher than its original.
func (n narrowed) ties() bool {
	if n.original == nil || conditionCount(n.match) > conditionCount(n.original) {
		return false
	}
	return pathOf(n.match).contains(pathOf(n.original)) || pathOf(n.match).Type == rollouts.MatchRegularExpression
}

func conditionCount(match object) int {
	return len(traffic.Objects(match["headers"])) + len(traffic.Objects(match["queryParams"]))
}

// narrow returns the match for the requests that meet both a rule's match and a
// step's, or nil if the rule gets no such request.
func narrow(original object, step rollouts.RequestMatch, everyMatch []object) (object, error) {
	match := runtime.DeepCopyJSON(original)
	have, want := pathOf(original), stepPath(step)
	if want.contains(have) {
		return withConditions(match, step)
	}
	servedElsewhere := slices.ContainsFunc(everyMatch, func(other object) bool {
		closer := pathOf(other)
		return closer.contains(want) && !closer.contains(have) && conditionCount(other) == 0 && other["method"] == nil
	})
	if !have.contains(want) || servedElsewhere {
		return nil, nil
	}
	match["path"] = want.object()
	return withConditions(match, step)
}

// withConditions adds a step's headers and query parameters to a match. It returns
// nil if they contradict those that are there.
func withConditions(match object, step rollouts.RequestMatch) (object, error) {
	for _, part := range []struct {
		key      string
		added    []rollouts.ValueMatch
		sameName func(a, b string) bool
	}{
		{"headers", step.Headers, strings.EqualFold},
		{"queryParams", step.QueryParams, func(a, b string) bool { return a == b }},
	} {
		conditions := traffic.Objects(match[part.key])
		for _, added := range part.added {
			condition := object{"type": string(cmp.Or(added.Type, rollouts.MatchExact)), "name": string(added.Name), "value": added.Value}
			i := slices.IndexFunc(conditions, func(c object) bool { return part.sameName(text(c, "name", ""), string(added.Name)) })
			if i < 0 {
				conditions = append(conditions, condition)
				continue
			}
			both, err := intersect(conditions[i], condition)
			if both == nil {
				return nil, err
			}
			conditions[i] = both
		}
		if len(conditions) > maxConditions {
			return nil, overLimit(len(conditions), part.key+" in one match", maxConditions)
		}
		if len(conditions) > 0 {
			match[part.key] = traffic.List(conditions)
		}
	}
	return match, nil
}

// intersect makes one condition of two on the same name, which a match may have
// only once. It returns nil if no value meets both.
func intersect(a, b object) (object, error) {
	isExpression := func(condition object) bool { return condition["type"] == string(rollouts.MatchRegularExpression) }
	if isExpression(a) {
		a, b = b, a
	}
	switch {
	case isExpression(a) == isExpression(b) && a["value"] == b["value"]:
		return a, nil
	case !isExpression(b):
		return nil, nil
	case isExpression(a):
		return nil, fmt.Errorf("a rule and the step each match %s by a regular expression, and one match cannot hold both", a["name"])
	}
	met, err := regexp.MatchString("^(?:"+text(b, "value", "")+")$", text(a, "value", ""))
	if err != nil {
		return nil, fmt.Errorf("a rule and the step each match %s: %w", a["name"], err)
	}
	if !met {
		return nil, nil
	}
	return a, nil
}
