package simulation

import (
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// These checks judge where the whole fleet comes to rest.

// checkRunHasEnded judges a status that asks nothing of a person.
func (w *world) checkRunHasEnded() {
	if w.hub.isDeleted() {
		w.expect(runEnds, w.hub.rollout.latest() == nil).orFail("the FleetRollout is never deleted")
		return
	}
	status := w.hub.rollout.latest().Status
	hasEnded := slices.Contains([]fleet.Phase{fleet.PhaseHealthy, fleet.PhaseRolledBack, fleet.PhaseFailed}, status.Phase)
	w.expect(runEnds, hasEnded).
		unless("no cluster is in any wave", !w.hasWaves() && (status.Reason == fleet.ReasonNoClusters || status.Reason == fleet.ReasonClusterAhead)).
		unless("a change is held that only some clusters have", status.Reason == fleet.ReasonAwaitingChange && w.holdsAChangeInPart()).
		orFail("nothing moves, and no person is asked: %s/%s", status.Phase, status.Reason)
}

func (w *world) holdsAChangeInPart() bool {
	changeIn := func(c *cluster) template {
		if d := c.deployment.latest(); d.paused || len(d.running()) > 1 {
			return contentOf(d.template)
		}
		return contentOf(c.deployment.latest().deferred)
	}
	return slices.ContainsFunc(w.clusters, func(c *cluster) bool { return changeIn(c) != changeIn(w.clusters[0]) })
}

// checkStaysQuiet restarts every process a day later.
func (w *world) checkStaysQuiet() {
	before := w.countWrites()
	_, isMeasuring := w.nextAlarm()
	awaitsWindow := slices.ContainsFunc(w.clusters, (*cluster).awaitsWindow)
	w.wait(24 * time.Hour)
	w.ledger.progressAt = w.now
	for _, p := range w.processes {
		p.crash()
	}
	w.settle()
	after := w.countWrites()
	w.expect(endIsQuiet, after == before).
		unless("status only: a metric gate is still measured at a step", isMeasuring && after.objects == before.objects).
		unless("a history that keeps measuring is not run on until a window opens, and one has", isMeasuring && awaitsWindow).
		unless("status only: a plugin has yet to answer the new process", w.hasPlugins() && after.objects == before.objects).
		orFail("a pass that no event or timer asked for had something to write")
}

func (c *cluster) awaitsWindow() bool {
	assignment := c.assignment.latest()
	if assignment == nil {
		return false
	}
	s := c.seatIn(assignment.Spec.Attempt)
	return s != nil && s.held && !c.world.isInWindow(s.wave)
}

// writeCount tells the writes that change what runs from those that only tell of it.
type writeCount struct {
	objects, statuses int
}

func (w *world) countWrites() writeCount {
	h := w.hub
	count := writeCount{objects: len(h.plans), statuses: h.rollout.kind.revision + h.gate.kind.revision + h.planKind.revision + h.assignments.revision}
	for _, c := range w.clusters {
		count.objects += c.deployment.kind.revision + c.network.stored.kind.revision + c.resource.kind.revision
		if count.statuses += c.rollout.kind.revision; c.rollout.latest() != nil {
			count.objects += int(c.rollout.latest().Generation)
		}
	}
	return count
}
