package gateway

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// EditsAnnotation is on a route for as long as it has a split.
const EditsAnnotation = rollouts.KeyPrefix + "fleetroll-route"

// edits are what the agent keeps on a route while it has changed it. All Services
// share them, so that their routers derive the same rules and never undo each other.
type edits struct {
	Shifts shifts `json:"shifts"`
	Marks  []mark `json:"marks,omitempty"`
}

// shift is the split of one Service.
type shift struct {
	Stable string                `json:"stable"`
	Canary string                `json:"canary"`
	Split  rollouts.TrafficSplit `json:"split"`
}

// shifts are ordered by Service.
type shifts []shift

func (all shifts) has(stable string) bool {
	return slices.ContainsFunc(all, func(one shift) bool { return one.Stable == stable && one.Canary != "" })
}

func (all shifts) hasCanary(service string) bool {
	return slices.ContainsFunc(all, func(one shift) bool { return one.Canary == service })
}

func (all shifts) without(stable string) shifts {
	return slices.DeleteFunc(slices.Clone(all), func(one shift) bool { return one.Stable == stable })
}

func (all shifts) with(one shift) shifts {
	all = append(all.without(one.Stable), one)
	slices.SortFunc(all, func(a, b shift) int { return cmp.Compare(a.Stable, b.Stable) })
	return all
}

// partition groups the Services that select the same requests: a request takes
// just one rule, so they must share their twins.
func (all shifts) partition() (byMatch []shifts, byWeight shifts) {
	for _, one := range all {
		peers := slices.IndexFunc(byMatch, func(together shifts) bool {
			return reflect.DeepEqual(together[0].Split.Matches, one.Split.Matches)
		})
		switch {
		case len(one.Split.Matches) == 0:
			byWeight = append(byWeight, one)
		case peers < 0:
			byMatch = append(byMatch, shifts{one})
		default:
			byMatch[peers] = append(byMatch[peers], one)
		}
	}
	return byMatch, byWeight
}

// mark describes a rule that was written with a canary backend. Rules need not have
// names and may be moved or edited, so either of two digests finds it again.
type mark struct {
	Matches string `json:"matches"`
	// Backends leaves out the weights that the agent sets.
	Backends string `json:"backends"`
	// Twin is true of a rule that the agent added.
	Twin bool `json:"twin,omitempty"`
	// Weights are those that the owner gave the backends.
	Weights []int64 `json:"weights,omitempty"`
}

func (s ruleSet) mark(d derived, all shifts) mark {
	var backends []any
	for _, backend := range backendsOf(d.rule) {
		backends = append(backends, backend["name"], backend["port"])
		if service := s.service(backend); !all.has(service) && !all.hasCanary(service) {
			backends = append(backends, weightOf(backend))
		}
	}
	m := mark{Matches: digest(d.rule["matches"]), Backends: digest(backends), Twin: d.origin == nil}
	for _, backend := range backendsOf(d.origin) {
		m.Weights = append(m.Weights, weightOf(backend))
	}
	return m
}

// digest relies on fmt printing maps in the order of their keys.
func digest(value any) string {
	sum := sha256.Sum256(fmt.Append(nil, value))
	return fmt.Sprintf("%x", sum[:6])
}
