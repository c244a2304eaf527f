package simulation

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// In these histories waves are empty, or their members silent.
func TestWavesAndBudgets(t *testing.T) {
	regressions{
		"a member rolls back a release that has left the hub's history": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.Waves[0].MaxUnreachable = new(intstr.FromInt(1)) })
			w.releaseAndSettle("v1")
			w.silence(a)
			w.decideAndSettle(fleet.ActionAbort)
			for range 12 {
				w.releaseAndSettle(w.fresh("x"))
				w.decideAndSettle(fleet.ActionAbort)
			}
			w.reconnect(a)
			w.seeThrough()
		},
		"a first wave that matches no cluster needs an approval": func(w *world) {
			w.atRest(func(spec *fleet.FleetRolloutSpec) {
				spec.Waves[0].ClusterSelector, spec.Waves[0].Pause = selecting("name", "nobody"), nil
			})
			w.releaseAndSettle("v1")
			w.seeThrough()
		},
		"a release does not end by itself while every cluster is at zero replicas": func(w *world) {
			a, b := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
			a.scaleTo(0)
			b.scaleTo(0)
			w.releaseAndSettle("v1")
			w.seeThrough()
		},
		"a rollback waits for silent members beyond maxUnreachable": func(w *world) {
			a, b := w.atRest()
			w.release("v1")
			w.seeThrough()
			w.silence(a)
			w.silence(b)
			w.decideAndSettle(fleet.ActionUndo)
			w.expectStatus(fleet.PhaseRollingBack, fleet.ReasonUndone)
			w.reconnect(a)
			w.settle()
			w.reconnect(b)
			w.seeThrough()
		},
		"a member whose metric source is down fails alone, within maxFailed": func(w *world) {
			a, _ := w.atRest(pooled, func(spec *fleet.FleetRolloutSpec) {
				spec.Waves = []fleet.Wave{{Name: "all", MaxFailed: new(intstr.FromInt(1))}}
			})
			a.source.outage = sourceDown
			w.releaseAndSettle("v1")
			w.expectStatus(fleet.PhaseHealthy, fleet.ReasonPartial)
			w.seeThrough()
		},
		"a pooled gate with no data holds": func(w *world) {
			a, _ := w.atRest(pooled, approveStep)
			w.release("v1")
			w.runFor(5 * time.Minute)
			a.source.outage = sourceEmpty
			w.settle()
			w.expectStatus(fleet.PhasePaused, fleet.ReasonAnalysisInconclusive)
			a.source.outage = ""
			w.runFor(5 * time.Minute)
			w.seeThrough()
		},
		"a member's own gate with no data holds": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) {
				spec.Rollout.Analysis = localGate(rollouts.MetricGate{Max: "0.01", Interval: "1m", Successes: 2})
			})
			a.source.outage = sourceEmpty
			w.releaseAndSettle("v1")
			w.expectStatus(fleet.PhasePaused, fleet.ReasonAnalysisInconclusive)
			a.source.outage = ""
			w.runFor(5 * time.Minute)
			w.seeThrough()
		},
		"a cluster that catches up is failed by the fleet's gate": func(w *world) {
			_, b := w.atRest(pooled, func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
			w.makeErr("v1", b)
			w.away(func() { w.releaseAndSettle("v1") }, b)
			w.expectStatus(fleet.PhaseHealthy, fleet.ReasonPartial)
			w.seeThrough()
		},
		"a cluster that returns to a fleet that had lost all runs no unverified release": func(w *world) {
			a, b := w.atRest(approveStep, func(spec *fleet.FleetRolloutSpec) { spec.Waves[0].Pause = nil })
			w.releaseAndSettle("v1")
			w.hub.editInventory(func(clusters map[string]snapshot.Cluster) { delete(clusters, a.name); delete(clusters, b.name) })
			w.settle()
			w.join(b, labels.Set{"env": "prod", "name": "b"})
			w.settle()
			w.expectStatus(fleet.PhasePaused, fleet.ReasonAwaitingApproval)
			b.expect(templateIsDue, b.deployment.latest().template == "v0").orFail("b has %s", b.deployment.latest())
		},
		"a rollback waits for a silent member that an interrupted one has left": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().template == "v1" })
			w.silence(a)
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
			togglePause(w, nil)
			w.releaseAndSettle("v2")
			w.decideAndSettle(fleet.ActionAbort)
			w.expectStatus(fleet.PhaseRollingBack, fleet.ReasonAborted)
		},
		"a rollback waits for a silent member that an earlier one has skipped": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.release("v1")
			w.stepUntil(func() bool { return a.state.latest().Phase == state.Granted })
			w.silence(a)
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
			w.skip("a")
			w.settle()
			toggleSuspension(w, a)
			w.releaseAndSettle("v2")
			toggleSuspension(w, a)
			w.decideAndSettle(fleet.ActionAbort)
			w.reconnect(a)
			w.seeThrough()
		},
		"a rollback waits for a silent member that was catching up with a release which is undone": func(w *world) {
			_, b := w.atRest()
			toggleSuspension(w, b)
			w.release("v1")
			w.stepUntil(func() bool { return w.hub.rollout.latest().Status.Reason == fleet.ReasonAwaitingApproval })
			w.approve()
			w.settle()
			toggleSuspension(w, b)
			w.stepUntil(func() bool { return b.state.latest().Attempt.ID != "" })
			w.silence(b)
			w.decideAndSettle(fleet.ActionUndo)
			w.releaseAndSettle("v2")
			w.decideAndSettle(fleet.ActionAbort)
		},
		"a cluster that is away for longer than the history lasts still follows an undo": func(w *world) {
			_, b := w.atRest()
			w.release("v1")
			w.seeThrough()
			w.away(func() {
				w.decideAndSettle(fleet.ActionUndo)
				w.releaseAndSettle("v2")
				w.approve()
				w.settle()
				w.decideAndSettle(fleet.ActionUndo)
				for range fleet.MaxHistory + 2 {
					w.releaseAndSettle(w.fresh("x"))
				}
			}, b)
			b.expect(endMatchesStatus, b.deployment.latest().set("v0").available == 4).orFail("b has %s", b.deployment.latest())
		},
	}.run(t)
}
