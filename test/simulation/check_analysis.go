package simulation

import (
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks hold each step to the answers that the sources have really given.

func (s *seat) expectMeasured(good []int64, gate rollouts.MetricGate) occasion {
	isMeasured := len(good) >= int(gate.Successes)
	if isMeasured {
		s.cluster.world.reach("the " + gate.Name + " gate passes")
	}
	return s.expect(stepIsMeasured, isMeasured)
}

// checkStepWasMeasured judges the write in which the engine leaves a step.
func (c *cluster) checkStepWasMeasured(before, after *localRollout) {
	if before == nil || len(after.Spec.Analysis) == 0 {
		return
	}
	from, to := before.Status.Release(), after.Status.Release()
	s := c.seatIn(to.Attempt)
	if s == nil || from.Attempt != to.Attempt || from.Revision != to.Revision || isRollingBack(&before.Status) || isRollingBack(&after.Status) {
		return
	}
	for step := stepOf(&before.Status); step < stepOf(&after.Status); step++ {
		s.expectMeasured(s.measured[cursor{step: step}], after.Spec.Analysis[0].MetricGate).
			unless(noNewPods, s.had(atZeroReplicas)).
			unless(noStableRevision, c.hasNoStablePods(to)).
			unless(abandoned, c.isAbandoning(&after.Status)).
			unless(renumbered, s.isRenumbered(after)).
			orFail("%s left step %d without the good measurements of its gate", c.name, step)
	}
}

// checkGroupWasMeasured judges a step that the cursor passes, by the members' own gates and by the fleet's.
func (w *world) checkGroupWasMeasured(a *attempt, g *group, step int32, gate *fleet.GateSpec) {
	at := cursor{int32(slices.Index(a.groups, g)), step}
	for _, s := range g.takingPart(gate) {
		if own := a.spec.Rollout.Analysis; len(own) > 0 && step < g.promotion() {
			s.expectMeasured(s.measured[cursor{step: step}], own[0].MetricGate).
				unless(noNewPods, !s.hasNewPodsAt(step)).
				orFail("the Gate passed step %d without the good measurements of the gate of %s", step, s.cluster.name)
		}
		if len(a.spec.Analysis) == 0 || step == g.promotion() && (!a.endsWave(g) || g.Pause == nil) {
			continue
		}
		spec, good := a.spec.Analysis[0], a.measured[at]
		if spec.Ratio != nil {
			good = s.sampled[at]
		}
		s.expectMeasured(good, spec.MetricGate).
			unless(noNewPods, !s.hasNewPodsAt(step)).
			orFail("the Gate passed step %d without the good measurements of the fleet's gate for %s", step, s.cluster.name)
	}
}

// checkCatchUpWasMeasured judges the steps that a write opens to members which the cursor has passed.
func (w *world) checkCatchUpWasMeasured(a *attempt, gate *fleet.GateSpec) {
	for _, c := range w.clusters {
		s := a.seats[c.name]
		if len(a.spec.Analysis) == 0 || s == nil || s.done || s.Group >= gate.Group {
			continue
		}
		for step := max(1, s.openStep); step < s.stepIn(gate); step++ {
			at, spec := cursor{gate.Group, step}, a.spec.Analysis[0]
			good := a.measured[at]
			if spec.Ratio != nil {
				good = s.sampled[at]
			}
			s.expectMeasured(good, spec.MetricGate).
				unless(noNewPods, s.had(atZeroReplicas)).
				orFail("%s catches up past step %d without the good measurements of the fleet's gate", c.name, step)
		}
	}
}

// checkCatchUpFailure judges a member that a Plan calls failed, although it has not said so itself.
func (s *seat) checkCatchUpFailure() {
	s.expect(failureHasCause, s.attempt.hasFailedItsGate()).orFail("the hub has failed %s, though the fleet's gate had no bad value", s.cluster.name)
}
