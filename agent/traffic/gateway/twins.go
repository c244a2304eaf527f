package gateway

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// addTwins gives each rule of the Services a twin, which takes the requests that
// the step selects and has the canary in place of the stable backend.
func (s ruleSet) addTwins(route []derived, together shifts) ([]derived, error) {
	selected, err := s.selectRequests(route, together)
	if err != nil {
		return nil, err
	}
	var edited, appended []derived
	for i, d := range route {
		twins, err := s.twinsOf(d.rule, selected[i], together)
		if err != nil {
			return nil, err
		}
		// Of two equally specific matches, the earlier wins.
		if slices.ContainsFunc(selected[i], narrowed.ties) {
			edited = append(edited, twins...)
		} else {
			appended = append(appended, twins...)
		}
		edited = append(edited, d)
	}
	edited = withoutLostTwins(append(edited, appended...))
	nameTwins(edited)
	return edited, nil
}

// selectRequests returns, for each rule, the part of its requests that a step selects.
func (s ruleSet) selectRequests(route []derived, together shifts) ([][]narrowed, error) {
	selected := make([][]narrowed, len(route))
	first := slices.IndexFunc(route, func(d derived) bool { return s.uses(d.rule, together.has) })
	if first < 0 {
		return selected, nil
	}
	var everyMatch []object
	for _, d := range route {
		everyMatch = append(everyMatch, matchesOf(d.rule)...)
	}
	steps := together[0].Split.Matches
	for i, d := range route {
		if !s.uses(d.rule, together.has) {
			continue
		}
		for _, original := range matchesOf(d.rule) {
			for _, step := range steps {
				match, err := narrow(original, step, everyMatch)
				if err != nil {
					return nil, err
				}
				if match != nil {
					selected[i] = append(selected[i], narrowed{match: match, original: original})
				}
			}
		}
	}
	for _, step := range steps {
		if standsAlone(step, everyMatch) {
			match, err := withConditions(object{"path": stepPath(step).object()}, step)
			if err != nil {
				return nil, err
			}
			selected[first] = append(selected[first], narrowed{match: match})
		}
	}
	if len(slices.Concat(selected...)) == 0 {
		return nil, fmt.Errorf("no request that the step's matches select goes to Service %s", together[0].Stable)
	}
	return selected, nil
}

// standsAlone reports whether a step's path cannot be placed within the route's:
// it is new to the route, or an expression.
func standsAlone(step rollouts.RequestMatch, everyMatch []object) bool {
	return step.Path != nil && !slices.ContainsFunc(everyMatch, func(match object) bool {
		return pathOf(match).contains(stepPath(step)) || stepPath(step).contains(pathOf(match))
	})
}

// twinsOf returns as many twins of a rule as its selected requests take.
func (s ruleSet) twinsOf(rule object, selected []narrowed, together shifts) ([]derived, error) {
	perTwin := maxMatchesPerRule
	if len(prefixRewrites(rule)) > 0 {
		perTwin = 1
	}
	var twins []derived
	for part := range slices.Chunk(selected, perTwin) {
		twin := runtime.DeepCopyJSON(rule)
		var matches []object
		for _, n := range part {
			matches = append(matches, n.match)
		}
		twin["matches"] = traffic.List(matches)
		// Sessions that are named alike would be shared with the original.
		if sessions, ok := twin["sessionPersistence"].(object); ok {
			delete(sessions, "sessionName")
		}
		if err := errors.Join(keepRewrites(twin, part[0]), s.repoint(twin, together)); err != nil {
			return nil, err
		}
		twins = append(twins, derived{rule: twin})
	}
	return twins, nil
}

func (s ruleSet) repoint(twin object, together shifts) error {
	for _, one := range together {
		for _, backend := range s.backendsAt(twin, one.Stable) {
			backend["name"] = one.Canary
			// Every gateway supports the filter on a rule, but there it would touch other backends too.
			filtered := backend
			if len(backendsOf(twin)) == 1 {
				filtered = twin
			}
			if err := modifyHeaders(filtered, one.Split.RequestHeaderModifier); err != nil {
				return err
			}
		}
	}
	return nil
}

// withoutLostTwins drops the twins that passed for the owner's rules because the annotation was lost.
func withoutLostTwins(route []derived) []derived {
	return slices.DeleteFunc(slices.Clone(route), func(d derived) bool {
		return d.origin != nil && slices.ContainsFunc(route, func(twin derived) bool {
			return twin.origin == nil && reflect.DeepEqual(twin.rule["matches"], d.rule["matches"]) &&
				reflect.DeepEqual(twin.rule["backendRefs"], d.rule["backendRefs"])
		})
	})
}

// nameTwins keeps names unique. The twin of a rule without a name gets none,
// because older versions of the API would drop it.
func nameTwins(route []derived) {
	const roomForSuffix = len("-canary-999")
	for _, d := range route {
		base := text(d.rule, "name", "")
		if d.origin != nil || base == "" {
			continue
		}
		delete(d.rule, "name")
		taken := func(name string) bool {
			return slices.ContainsFunc(route, func(other derived) bool { return other.rule["name"] == name })
		}
		name := base
		base = strings.TrimRight(base[:min(len(base), maxRuleName-roomForSuffix)], ".-") + "-canary"
		if taken(name) {
			name = base
		}
		for n := 2; taken(name); n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		d.rule["name"] = name
	}
}
