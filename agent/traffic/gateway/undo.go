package gateway

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// undo returns the owner's rules. One without a canary backend is the owner's as it
// stands: either it was never edited, or it has been written again since.
func (s ruleSet) undo(earlier edits, known shifts) ruleSet {
	found := s.recognize(earlier.Shifts, earlier.Marks)
	owners := ruleSet{namespace: s.namespace}
	for i, rule := range s.rules {
		m, marked := found[i]
		if marked && m.Twin {
			continue
		}
		// If the owner has changed the other backends, that was in proportion to the live weights.
		untouched := marked && m.Backends == s.mark(derived{rule: rule}, earlier.Shifts).Backends
		s.fold(rule, known)
		if backends := backendsOf(rule); untouched && len(backends) == len(m.Weights) {
			for j, backend := range backends {
				backend["weight"] = m.Weights[j]
			}
		}
		owners.rules = append(owners.rules, rule)
	}
	return owners
}

// withoutLeftovers returns a route whose record is lost or damaged without what can still be known as the
// agent's: a weight for the canary Service, and the twins of the scope's splits. Any other is returned as it is.
func withoutLeftovers(route *unstructured.Unstructured, scope traffic.Scope) *unstructured.Unstructured {
	rules, made := rulesIn(route), traffic.Recall[edits](route, EditsAnnotation)
	isDamaged := len(made.Shifts) == 0 && kube.Annotation(route, EditsAnnotation) != ""
	servesCanary := slices.ContainsFunc(rules.rules, func(rule object) bool {
		return slices.ContainsFunc(rules.backendsAt(rule, scope.CanaryService), func(backend object) bool { return weightOf(backend) > 0 })
	})
	if made.Shifts.has(scope.StableService) || !isDamaged && !servesCanary {
		return route
	}
	// Setting a split takes in what is left of it, and gives the route a record by which to take it out.
	for _, split := range append([]*rollouts.TrafficSplit{{}}, scope.Splits...) {
		if set, err := rewrite(route, scope.StableService, scope.CanaryService, split); err == nil {
			route, _ = rewrite(set, scope.StableService, scope.CanaryService, nil) // Restoring cannot fail.
		}
	}
	return route
}

// recognize pairs the rules that have a canary backend with marks, the surest pairs first.
func (s ruleSet) recognize(all shifts, marks []mark) map[int]mark {
	marks = slices.Clone(marks)
	found := map[int]mark{}
	for _, alike := range []func(a, b mark) bool{
		func(a, b mark) bool { return a.Matches == b.Matches && a.Backends == b.Backends },
		func(a, b mark) bool { return a.Matches == b.Matches },
		func(a, b mark) bool { return a.Backends == b.Backends },
	} {
		for i, rule := range s.rules {
			if _, done := found[i]; done || !s.uses(rule, all.hasCanary) {
				continue
			}
			live := s.mark(derived{rule: rule}, all)
			if j := slices.IndexFunc(marks, func(m mark) bool { return alike(m, live) }); j >= 0 {
				found[i] = marks[j]
				marks = slices.Delete(marks, j, j+1)
			}
		}
	}
	return found
}

// fold gives the weight of each canary backend back to its stable one.
func (s ruleSet) fold(rule object, all shifts) {
	for _, one := range all {
		stables := s.backendsAt(rule, one.Stable)
		if len(stables) == 0 {
			continue
		}
		for _, backend := range s.backendsAt(rule, one.Canary) {
			// The owner may have changed the stable backend's port.
			stable := stables[max(0, slices.IndexFunc(stables, func(b object) bool { return b["port"] == backend["port"] }))]
			stable["weight"] = min(weightOf(stable)+weightOf(backend), maxWeight)
		}
		rule["backendRefs"] = traffic.List(slices.DeleteFunc(backendsOf(rule), func(backend object) bool { return s.service(backend) == one.Canary }))
	}
}
