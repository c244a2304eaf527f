// Package preview tells what a FleetRollout would do, by the hub's own placement and windows.
package preview

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/window"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// Preview is a release that has not happened. Names are sorted.
type Preview struct {
	Waves     []fleet.PlannedWave     `json:"waves"`
	Overrides []fleet.PlannedOverride `json:"overrides,omitempty"`
	// EmptyWaves match no cluster.
	EmptyWaves []string `json:"emptyWaves,omitempty"`
	// NotSelected are outside spec.clusterSelector, and InNoWave inside it. Neither get the release.
	NotSelected []string `json:"notSelected,omitempty"`
	InNoWave    []string `json:"inNoWave,omitempty"`
	// InSeveralWaves has the waves that a cluster matches. It joins the first.
	InSeveralWaves map[string][]string `json:"inSeveralWaves,omitempty"`
	Unreachable    []string            `json:"unreachable,omitempty"`
	Suspended      []string            `json:"suspended,omitempty"`
	Approvals      []Approval          `json:"approvals,omitempty"`
	// LeastSeconds is what pauses, metric gates and windows take, if it starts now and pods and people take no time.
	LeastSeconds int64 `json:"leastSeconds"`
}

// Approval is a pause that a person must end. Step 0 is the pause after the wave.
type Approval struct {
	Wave string `json:"wave"`
	Step int32  `json:"step,omitempty"`
}

// Of previews a spec. Its error is the one with which the hub would stall.
func Of(spec *fleet.FleetRolloutSpec, clusters map[string]snapshot.Cluster, now time.Time) (Preview, error) {
	s := snapshot.New(snapshot.Input{FleetRollout: &fleet.FleetRollout{Spec: *spec}, Clusters: clusters})
	if s.Invalid != nil {
		return Preview{}, s.Invalid
	}
	placed := s.Placed
	p := Preview{
		Waves: placed.Waves, Overrides: placed.Overrides, EmptyWaves: placed.EmptyWaves(),
		InSeveralWaves: overlaps(s),
	}
	selected, seated := sets.New(placed.Selected...), sets.New[string]()
	for _, wave := range placed.Waves {
		seated.Insert(wave.Clusters()...)
	}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		switch {
		case !selected.Has(name):
			p.NotSelected = append(p.NotSelected, name)
		case !seated.Has(name):
			p.InNoWave = append(p.InNoWave, name)
		case clusters[name].Suspended:
			p.Suspended = append(p.Suspended, name)
		case !clusters[name].Live:
			p.Unreachable = append(p.Unreachable, name)
		}
	}
	p.LeastSeconds = int64(p.walk(spec, now).Sub(now) / time.Second)
	return p, nil
}

// walk notes the approvals, and returns the earliest end.
func (p *Preview) walk(spec *fleet.FleetRolloutSpec, clock time.Time) time.Time {
	suspended := sets.New(p.Suspended...)
	own, fleetWide := measuringTimes(spec)
	rest := func(pause rollouts.Pause, least time.Duration, approval Approval) {
		if pause.Duration != nil {
			least = max(least, time.Duration(*pause.Duration)*time.Second)
		} else if !slices.Contains(p.Approvals, approval) {
			p.Approvals = append(p.Approvals, approval)
		}
		clock = clock.Add(least)
	}
	for i, wave := range p.Waves {
		rollout := fleet.WithSteps(spec.Rollout, wave.Steps)
		groups := slices.DeleteFunc(slices.Clone(wave.Groups), func(group fleet.Group) bool { return suspended.HasAll(group.Members...) })
		for range groups {
			var step int32
			for range rollout.Strategy.Progression().Steps {
				step++
				clock = opening(wave.Windows, clock).Add(own)
				rest(rollout.Strategy.PauseAfter(step), fleetWide, Approval{wave.Name, step})
			}
			if promotionChangesPods(rollout) {
				clock = opening(wave.Windows, clock)
			}
		}
		switch {
		case len(groups) > 0 && wave.Pause != nil:
			rest(*wave.Pause, fleetWide, Approval{Wave: wave.Name})
		case len(groups) == 0 && (i == 0 || wave.Pause != nil && wave.Pause.Duration == nil):
			// A wave that proves nothing keeps its approval, and the first one needs one anyway.
			rest(rollouts.Pause{}, 0, Approval{Wave: wave.Name})
		}
	}
	return clock
}

// measuringTimes are what the slowest gates take at each step. A member's own come
// before the step's pause, and the fleet's run beside it.
func measuringTimes(spec *fleet.FleetRolloutSpec) (own, fleetWide time.Duration) {
	for _, gate := range spec.Rollout.Analysis {
		own = max(own, analysis.LeastDuration(gate.MetricGate))
	}
	for _, gate := range spec.Analysis {
		fleetWide = max(fleetWide, analysis.LeastDuration(gate.MetricGate))
	}
	return own, fleetWide
}

func opening(windows []fleet.Window, clock time.Time) time.Time {
	if opens := window.NextOpen(windows, clock); opens.After(clock) {
		return opens
	}
	return clock
}

func promotionChangesPods(rollout *rollouts.RolloutSpec) bool {
	steps := rollout.Strategy.Progression().Steps
	return rollout.Style() != rollouts.StylePartition || len(steps) == 0 || steps[len(steps)-1].Size() != intstr.FromString("100%")
}
