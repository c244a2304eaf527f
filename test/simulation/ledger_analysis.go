package simulation

import (
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// cursor is a step of a group.
type cursor struct {
	group, step int32
}

// round is one request of the hub for samples.
type round struct {
	attempt *attempt
	at      cursor
}

// tally is the good answers that a gate has had, by step. Each probe counts once, however often it is asked.
type tally map[cursor][]int64

func (t tally) add(at cursor, probe analysis.Query) {
	if !slices.Contains(t[at], probe.Round) {
		t[at] = append(t[at], probe.Round)
	}
}

// measureStep runs the engine's probes for the release that it has saved.
func (c *cluster) measureStep(release rollouts.CanaryStatus) func(analysis.Query) analysis.Result {
	return func(probe analysis.Query) analysis.Result {
		image := subjectOf(probe.Expr)
		answer, isGood := c.world.measure(c.source, probe.Expr, image)
		if s := c.seatIn(release.Attempt); s != nil && isGood && image == imageOf(templateOf(release.Revision)) {
			s.measured.add(cursor{step: release.CurrentStepIndex}, probe)
		}
		return answer
	}
}

// sample runs the link's probes.
func (c *cluster) sample(probe analysis.Query) analysis.Result {
	image, asked := subjectOf(probe.Expr), c.world.ledger.rounds[probe.Round]
	answer, isGood := c.world.measure(c.source, probe.Expr, image)
	a := asked.attempt
	isSound := isGood && strings.HasPrefix(probe.Expr, "errors") && (a.image == image || a.spec.Change != nil)
	if isSound {
		a.measured.add(asked.at, probe)
	}
	// A member with no series has had no requests, and has done its part by saying so.
	if s := a.seats[c.name]; s != nil && (isSound || c.source.outage == sourceEmpty) {
		s.sampled.add(asked.at, probe)
	}
	return answer
}

// measureFleet runs the hub's probes for the Gate that it has decided on.
func (w *world) measureFleet(gate *fleet.GateSpec) func(analysis.Query) analysis.Result {
	return func(probe analysis.Query) analysis.Result {
		if gate.CatchUp != nil {
			gate = gate.For(gate.CatchUp.Attempt)
		}
		a := w.ledger.attempts[gate.Attempt]
		if a == nil {
			// Its Plan was never stored.
			return analysis.Result{}
		}
		answer, isGood := w.measure(w.hub.source, probe.Expr, a.image)
		if isGood {
			a.measured.add(cursor{gate.Group, gate.Step}, probe)
		}
		return answer
	}
}

func (w *world) noteRounds(gate *fleet.GateSpec) {
	if gate.Sampling != nil {
		for _, number := range gate.Sampling.Rounds {
			w.ledger.rounds[number] = round{w.ledger.attempts[gate.Attempt], cursor{gate.Group, gate.Step}}
		}
	}
}
