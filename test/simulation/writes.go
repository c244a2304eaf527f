package simulation

import (
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// A move makes at most one write. These hooks show each to the checks that it could break, and to the ledger.

func (w *world) onFleetRolloutWrite(before, after *fleet.FleetRollout) {
	if after == nil || after.Status.Phase == "" {
		return
	}
	w.checkStatusExplains(&after.Status)
	if before.Status.Phase != after.Status.Phase || before.Status.Reason != after.Status.Reason {
		w.ledger.progressAt = w.now
		w.reach(string(after.Status.Phase) + "/" + after.Status.Reason)
		w.checkStatusIsSmall(&after.Status)
	}
}

func (w *world) onPlanWrite(before, after *fleet.Plan) {
	if after != nil {
		if before == nil && w.writer == "hub" {
			w.checkPlanHasEveryWave(&after.Spec)
		}
		w.notePlan(before, after)
	} else if before != nil {
		w.ledger.attempts[before.Spec.Attempt].hasExpired = true
	}
}

func (w *world) onGateWrite(before, after *fleet.GateSpec) {
	if after == nil {
		return
	}
	w.onCursor(before, after)
	if kept := after.CatchUp; kept != nil {
		// Its cursor never moves.
		view := after.For(kept.Attempt)
		w.onCursor(view, view)
	}
}

func (w *world) onCursor(before, after *fleet.GateSpec) {
	a := w.ledger.attempts[after.Attempt]
	if after.Direction == fleet.DirectionForward {
		for g, step := range a.passed(before, after) {
			w.checkGroupWasReady(g, step, after)
			w.checkGroupWasMeasured(a, g, step, after)
			w.checkPause(a, g, step, after)
			w.checkBudgets(a, g, step, after)
			w.checkWaveIsProven(a, g, step)
		}
		w.checkCatchUpWasMeasured(a, after)
		w.checkOpenings(a, after)
		w.checkConcurrency(a, after)
	} else {
		w.checkRollbackHasCause(a, before)
		w.checkLaterGroupsAreBack(a, before, after)
	}
	w.noteGate(before, after)
}

func (c *cluster) onAssignmentWrite(_, after *fleet.Assignment) {
	if after == nil {
		return
	}
	if attempt := after.Spec.Attempt; after.Spec.Withdrawn && after.Spec.OutcomeOf(attempt).TurnedBack() {
		// No Plan is written for a FleetRollout that is being deleted.
		c.world.ledger.noteRollback(c.world.ledger.attempts[attempt])
	}
	if c.world.writer == c.link.name {
		c.checkFailureHasCause(&after.Status)
		c.noteReport(&after.Status)
	}
}

func (c *cluster) onRolloutWrite(before, after *localRollout) {
	if after != nil {
		c.checkGrant(before, after)
		c.noteRollout(before, after)
		c.checkStepWasMeasured(before, after)
		c.checkRolloutExplains(&after.Status)
		if before != nil && before.Generation == after.Generation && c.world.writer == c.engine.name {
			c.checkStepIsOpen(after)
		}
	}
	if c.plugin != nil {
		c.mirrorResource()
	}
}

func (c *cluster) onDeploymentWrite(before, after *deployment) {
	c.noteDeployment(before, after)
	if before == nil {
		return
	}
	c.checkLastPodIsUnused(before, after)
	c.checkNewPods(before, after)
	c.checkFloor(before, after)
	if before.template != after.template && c.world.writer == c.link.name {
		c.checkLinksTemplate(before.template, after.template)
	}
}

// onIdle runs whenever nothing has anything to do, until time passes.
func (w *world) onIdle() {
	for _, c := range w.clusters {
		if c.isCut() && !c.engine.isDown {
			c.checkManagesAlone()
		}
	}
}
