package gateway

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/traffic"
)

func weightOf(backend object) int64 {
	if weight, ok := backend["weight"].(int64); ok {
		return weight
	}
	return 1
}

// share gives a percentage of each stable backend's weight to a canary copy of it.
func (s ruleSet) share(rule object, one shift) error {
	backends, stables := backendsOf(rule), s.backendsAt(rule, one.Stable)
	if len(stables) == 0 {
		return nil
	}
	percent := int64(ptr.Deref(one.Split.Weight, 0))
	if len(backends) == 1 && weightOf(backends[0]) > 0 {
		backends[0]["weight"] = int64(100)
	}
	factor := scale(backends, stables, percent)
	for _, backend := range backends {
		backend["weight"] = weightOf(backend) * factor
	}
	for _, stable := range stables {
		canary := runtime.DeepCopyJSON(stable)
		moved := weightOf(stable) * percent / 100
		canary["name"], canary["weight"], stable["weight"] = one.Canary, moved, weightOf(stable)-moved
		if err := modifyHeaders(canary, one.Split.RequestHeaderModifier); err != nil {
			return err
		}
		backends = append(backends, canary)
	}
	rule["backendRefs"] = traffic.List(backends)
	return nil
}

// scale returns the least factor for a rule's weights that makes the canary's
// whole numbers, or else the greatest that keeps all within the limit.
func scale(backends, stables []object, percent int64) int64 {
	var heaviest int64
	for _, backend := range backends {
		heaviest = max(heaviest, weightOf(backend))
	}
	for factor := int64(1); ; factor++ {
		inexact := slices.ContainsFunc(stables, func(stable object) bool { return weightOf(stable)*factor*percent%100 != 0 })
		if !inexact || heaviest*(factor+1) > maxWeight {
			return factor
		}
	}
}
