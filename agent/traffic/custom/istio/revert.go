package istio

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Backends are those whose traffic one VirtualService splits.
type Backends []Backend

// Revert takes the splits out of a VirtualService that has been edited since its
// original spec was replaced by the written one. Whatever leads to a canary
// goes, unless the original had it. All else is the owner's and stays.
func (bs Backends) Revert(live, original, written map[string]any) {
	for _, protocol := range protocols {
		originals := objectsAt(original, protocol)
		isTwin := func(rule object) bool {
			return bs.isCanaryOnly(rule) && !slices.ContainsFunc(originals, func(own object) bool {
				return bs.isCanaryOnly(own) && reflect.DeepEqual(own["match"], rule["match"])
			})
		}
		var splits []splitRule
		for _, rule := range slices.DeleteFunc(objectsAt(written, protocol), isTwin) {
			if i := len(splits); i < len(originals) && bs.isCanaryOnly(rule) == bs.isCanaryOnly(originals[i]) {
				splits = append(splits, splitRule{original: originals[i], written: rule})
			} else {
				// This twin has the very match of an owner's rule for the canary.
				dropSurplus(live, protocol, rule, originals)
			}
		}
		rules := slices.DeleteFunc(objectsAt(live, protocol), isTwin)
		for _, rule := range rules {
			bs.revertRoute(rule, splits)
		}
		if live[protocol] != nil {
			live[protocol] = traffic.List(rules)
		}
	}
}

// dropSurplus removes a rule, if there are more of it than the owner wrote.
func dropSurplus(spec object, protocol string, rule object, originals []object) {
	count := func(rules []object) int {
		return len(rules) - len(slices.DeleteFunc(slices.Clone(rules), equalTo(rule)))
	}
	if rules := objectsAt(spec, protocol); count(rules) > count(originals) {
		i := slices.IndexFunc(rules, equalTo(rule))
		spec[protocol] = traffic.List(slices.Delete(rules, i, i+1))
	}
}

// splitRule is a rule of the owner's, and what the agent made of it.
type splitRule struct{ original, written object }

func (bs Backends) revertRoute(rule object, splits []splitRule) {
	route := objectsAt(rule, "route")
	if len(route) == 0 {
		return
	}
	hasCanary := slices.ContainsFunc(route, bs.isCanary)
	var source object
	for _, s := range splits {
		sameRule := s.original["name"] == rule["name"] && reflect.DeepEqual(s.original["match"], rule["match"])
		written := objectsAt(s.written, "route")
		// With the canary in it, the stable weights are the agent's, whatever they have become.
		// Without, the route is still the agent's if the canary is all that it has lost.
		hasOtherWeights := hasCanary && reflect.DeepEqual(bs.withoutSplit(route), bs.withoutSplit(written))
		hasLostCanary := sameRule && reflect.DeepEqual(route, slices.DeleteFunc(written, bs.isCanary))
		isAgents := hasOtherWeights || hasLostCanary
		if isAgents && (source == nil || sameRule) {
			source = s.original
		}
	}
	switch {
	case source != nil && slices.ContainsFunc(objectsAt(source, "route"), bs.isStable):
		rule["route"] = runtime.DeepCopyJSONValue(source["route"])
	case hasCanary:
		for _, b := range bs {
			route = b.withoutCanary(route)
		}
		rule["route"] = traffic.List(route)
	}
}

// withoutSplit returns what of a route a split leaves alone.
func (bs Backends) withoutSplit(route []object) []object {
	var rest []object
	for _, target := range route {
		if bs.isStable(target) {
			target = maps.Clone(target)
			delete(target, "weight")
		}
		if !bs.isCanary(target) {
			rest = append(rest, target)
		}
	}
	return rest
}

func (bs Backends) isCanary(target object) bool {
	return slices.ContainsFunc(bs, func(b Backend) bool { return b.isCanary(target) })
}

func (bs Backends) isStable(target object) bool {
	return slices.ContainsFunc(bs, func(b Backend) bool { return b.isStable(target) })
}

func (bs Backends) isCanaryOnly(rule object) bool {
	route := objectsAt(rule, "route")
	return len(route) == 1 && bs.isCanary(route[0])
}

// DropTwins takes the twins of a split out of a VirtualService.
func (b Backend) DropTwins(spec map[string]any, split *rollouts.TrafficSplit) {
	rules := objectsAt(spec, "http")
	if len(rules) == 0 {
		return
	}
	for _, rule := range objectsAt(spec, "http") {
		twins, _ := b.twinsOf(rule, split) // Split reports the error.
		for _, twin := range twins {
			rules = slices.DeleteFunc(rules, equalTo(twin))
		}
	}
	spec["http"] = traffic.List(rules)
}

// DropWeights gives what a VirtualService's rules send to the canary back to the stable Service.
func (b Backend) DropWeights(spec map[string]any) {
	for _, protocol := range protocols {
		for _, rule := range objectsAt(spec, protocol) {
			route := objectsAt(rule, "route")
			if slices.ContainsFunc(route, func(target object) bool { return b.isCanary(target) && weightOf(target) > 0 }) {
				rule["route"] = traffic.List(b.withoutCanary(route))
			}
		}
	}
}

func equalTo(rule object) func(object) bool {
	return func(other object) bool { return reflect.DeepEqual(rule, other) }
}
