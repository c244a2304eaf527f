package istio

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Split puts a split into a VirtualService's spec.
func (b Backend) Split(spec map[string]any, split *rollouts.TrafficSplit) error {
	if len(split.Matches) > 0 {
		return b.splitByMatches(spec, split)
	}
	var rules, catchAlls []object
	for _, protocol := range protocols {
		for _, rule := range objectsAt(spec, protocol) {
			if b.served(objectsAt(rule, "route")) < 0 {
				continue
			}
			rules = append(rules, rule)
			if len(objectsAt(rule, "match")) == 0 {
				catchAlls = append(catchAlls, rule)
			}
		}
	}
	if len(rules) == 0 {
		return fmt.Errorf("no rule sends requests to Service %s", b.Stable)
	}
	// Owners keep requests off the canary by a rule with a match. That cannot be
	// the intent where the Service has no other rules.
	if len(catchAlls) > 0 {
		rules = catchAlls
	}
	for _, rule := range rules {
		route := b.withoutCanary(objectsAt(rule, "route"))
		rule["route"] = traffic.List(b.moveShare(route, int64(ptr.Deref(split.Weight, 0))))
	}
	return nil
}

// moveShare gives the canary a percentage of each stable target's weight.
func (b Backend) moveShare(route []object, percent int64) []object {
	if len(route) == 1 {
		route[0]["weight"] = int64(100)
	}
	if b.needsFinerWeights(route, percent) {
		for _, target := range route {
			target["weight"] = weightOf(target) * 100
		}
	}
	var canaries []object
	var weights []int64
	for _, target := range route {
		if !b.isStable(target) || weightOf(target) == 0 {
			continue
		}
		canary, moved := b.canaryOf(target), weightOf(target)*percent/100
		target["weight"] = weightOf(target) - moved
		if i := slices.IndexFunc(canaries, func(other object) bool { return reflect.DeepEqual(other, canary) }); i >= 0 {
			weights[i] += moved
		} else {
			canaries, weights = append(canaries, canary), append(weights, moved)
		}
	}
	for i, canary := range canaries {
		canary["weight"] = weights[i]
	}
	return append(route, canaries...)
}

// needsFinerWeights reports whether a share is no whole number. Weights that add
// up to 100 go on doing so, as older Istio demands, unless the canary would get nothing.
func (b Backend) needsFinerWeights(route []object, percent int64) bool {
	var total, moved, lost int64
	for _, target := range route {
		total += weightOf(target)
		if b.isStable(target) {
			moved += weightOf(target) * percent / 100
			lost += weightOf(target) * percent % 100
		}
	}
	return lost > 0 && (total != 100 || moved == 0) && total*100 <= math.MaxInt32
}

// withoutCanary gives the weights of a route's canary targets back to the stable Service.
func (b Backend) withoutCanary(route []object) []object {
	stables := slices.DeleteFunc(slices.Clone(route), func(target object) bool { return !b.isStable(target) })
	if len(stables) == 0 {
		return route
	}
	return slices.DeleteFunc(route, func(target object) bool {
		if !b.isCanary(target) {
			return false
		}
		// It came from the stable target with its port, and of several from the busiest.
		heirs := slices.DeleteFunc(slices.Clone(stables), func(stable object) bool { return !samePort(stable, target) })
		if len(heirs) == 0 {
			heirs = stables
		}
		heir := slices.MaxFunc(heirs, func(x, y object) int { return cmp.Compare(weightOf(x), weightOf(y)) })
		heir["weight"] = weightOf(heir) + weightOf(target)
		return true
	})
}

func samePort(a, b object) bool {
	return reflect.DeepEqual(objectAt(a, "destination")["port"], objectAt(b, "destination")["port"])
}
