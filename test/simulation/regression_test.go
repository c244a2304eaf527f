package simulation

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// regressions are short histories of rare orders of events, in which every check must hold.
// In them, a is in the first wave and b in the second, and each has 4 pods of v0.
var regressions = map[string]func(*world){
	"a release is rolled back after its local Rollout was deleted": func(w *world) {
		a, _ := w.atRest()
		w.releaseAndSettle("v1")
		deleteRollout(w, a)
		w.settle()
		w.decideAndSettle(fleet.ActionAbort)
	},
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
	"a FleetRollout that is invalid from the start holds a change until it is fixed": func(w *world) {
		a, b := w.twoWaves(pooled, func(spec *fleet.FleetRolloutSpec) { spec.Analysis[0].Max = "1%" })
		w.settle()
		a.write("tool", "v1")
		b.write("tool", "v1")
		w.settle()
		w.hub.editSpec(pooled)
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
	"a cluster whose workload is made anew with another image is not updated": func(w *world) {
		a, _ := w.atRest()
		w.release("v1")
		w.seeThrough()
		toggleWorkload(w, a)
		a.setWorkload("x1", true)
		w.seeThrough()
	},
	"a revert during a rollback wins": func(w *world) {
		a, _ := w.atRest()
		w.addRepository()
		w.releaseAndSettle("v1")
		w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
		w.stepUntil(func() bool { return a.deployment.latest().template == "v0" })
		revertCommit(w, nil)
		a.sync()
		w.seeThrough()
	},
	"a workload that is made anew during a release keeps its template through the rollback": func(w *world) {
		a, _ := w.atRest()
		w.addRepository()
		w.releaseAndSettle("v1")
		toggleWorkload(w, a)
		w.release("v1-g")
		toggleWorkload(w, a)
		w.settle()
		w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
		w.seeThrough()
	},
	"a deadline does not run while the agent is down": func(w *world) {
		a, _ := w.atRest()
		w.release("v1")
		w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods > 0 })
		w.stallFor(11 * time.Minute)
		w.seeThrough()
	},
	"a release that a restore has lost is no baseline": func(w *world) {
		w.atRest()
		w.release("v1")
		w.seeThrough()
		w.hub.takeBackup()
		w.releaseAndSettle("v2")
		w.hub.restore()
		w.releaseAndSettle("v3")
		w.decideAndSettle(fleet.ActionAbort)
	},
	"a member whose attempt a restore has lost leaves its step": func(w *world) {
		w.atRest(routed, approveStep)
		w.addRepository()
		w.hub.takeBackup()
		w.releaseAndSettle("v1")
		w.hub.restore()
		w.seeThrough()
	},
	"a change whose attempt a restore has lost is released by a retry": func(w *world) {
		_, b := w.atRest(approveStep, func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
		w.addRepository()
		w.releaseAndSettle("v1")
		w.hub.takeBackup()
		w.release("v2")
		w.stepUntil(func() bool { return w.ledger.latest.image == "v2" })
		toggleLink(w, b)
		w.settle()
		w.hub.restore()
		w.settle()
		w.decideAndSettle(fleet.ActionRetry)
		w.reconnect(b)
		w.seeThrough()
	},
	"a workload at zero replicas does not wake on a release that was rolled back": func(w *world) {
		a, _ := w.atRest()
		w.releaseAndSettle("v1")
		w.decideAndSettle(fleet.ActionAbort)
		a.scaleTo(0)
		w.settle()
		a.write("tool", "v2")
		a.scaleTo(4)
		w.stepUntil(func() bool { return len(a.deployment.latest().running()) > 0 })
		a.expect(podsAreGranted, a.runsOnly(a.isBaseline)).orFail("a has woken with %s", a.deployment.latest())
		w.settle()
	},
	"a workload at zero replicas wakes on its baseline": func(w *world) {
		_, b := w.atRest()
		b.scaleTo(0)
		w.settle()
		b.write("tool", "v1")
		b.scaleTo(4)
		w.settle()
		b.expect(podsAreGranted, b.runsOnly(b.isBaseline)).orFail("b has woken with %s", b.deployment.latest())
	},
	"a change at zero replicas starts a release": func(w *world) {
		a, b := w.atRest()
		w.addRepository()
		w.releaseAndSettle("v1")
		w.decideAndSettle(fleet.ActionAbort)
		w.commitTemplate("v0")
		w.settle()
		a.scaleTo(0)
		b.scaleTo(0)
		w.settle()
		w.shipFix()
	},
	"a second fix ships while the stable pods cannot turn ready": func(w *world) {
		a, _ := w.atRest(approveStep)
		a.breakImage("v0")
		w.releaseAndSettle("v1")
		w.releaseAndSettle("v2")
		w.seeThrough()
	},
	"a release begins where a plugin's first pods cannot turn ready": func(w *world) {
		w.found(w.addPluginCluster("a", 2))
		w.badImages["v0"] = true
		w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
		w.releaseAndSettle("v1")
	},
	"a restart after a rollback finds no Service that is still narrowed": func(w *world) {
		a, _ := w.atRest(routed, approveStep)
		w.releaseAndSettle("v1")
		w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
		w.stepUntil(func() bool { return w.hub.rollout.latest().Status.Phase == fleet.PhaseRolledBack })
		a.write("tool", "v0"+restart)
		w.settle()
	},
	"a break-glass fix takes over from a blue-green release": func(w *world) {
		a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) {
			spec.Rollout.Strategy = strategyOf(rollouts.StyleBlueGreen, false, []rollouts.Step{stepTo("1", 0)})
		})
		w.release("v1")
		// The ledger leaves to the operator whatever runs when the glass is broken, so the pod must come just after.
		w.stepUntil(func() bool { return a.rollout.latest().Status.Release().CurrentStepState == rollouts.StepUpgrade })
		held := a.deployment.latest()
		w.stepUntil(func() bool { return a.deployment.latest() != held && w.writer == a.engine.name })
		breakGlass(w, a)
		w.settle()
		deleteFleetRollout(w, a)
		w.seeThrough()
	},
	"a revert that is taken back before the link sees it keeps the release at its step": func(w *world) {
		a, b := w.atRest(approveStep)
		a.scaleTo(1)
		a.write("tool", "v1")
		b.write("tool", "v1")
		w.settle()
		watch := a.link.cacheOf(a.deployment.kind)
		watch.cut = true
		a.write("tool", "v0")
		w.stepUntil(func() bool { return a.deployment.latest().set("v0").pods > 0 })
		a.write("tool", "v1")
		watch.cut = false
		w.seeThrough()
	},
	"the pods that a stuck rollback has left do not become the stable ones": func(w *world) {
		a, _ := w.atRest()
		w.releaseAndSettle("v1")
		a.breakImage("v0")
		w.decideAndSettle(fleet.ActionAbort)
		w.releaseAndSettle("v2")
		w.seeThrough()
	},
	"a second fix ships while a plugin's stable pods cannot turn ready": func(w *world) {
		w.found(w.addPluginCluster("a", 4))
		w.badImages["v0"] = true
		spec := w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)}))
		approveStep(&spec)
		w.create(spec)
		w.releaseAndSettle("v1")
		w.releaseAndSettle("v2")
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
	"a held change is no part of a release from the hub": func(w *world) {
		a, b := w.atRest()
		w.releaseAndSettle("v1")
		a.write("tool", "v1-c")
		b.write("tool", "v0-c")
		w.seeThrough()
	},
	"a commit ships after an edit of the style": func(w *world) {
		a, _ := w.atRest()
		w.addRepository()
		w.release("v1")
		w.seeThrough()
		w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) { spec.Rollout.Strategy.Canary.EnableExtraWorkloadForCanary = true })
		// The commit reaches a before the edit does.
		toggleLink(w, a)
		w.release("v2")
		w.settle()
		w.reconnect(a)
		w.seeThrough()
	},
	"an edit of the style that meets a new hold leaves nothing behind": func(w *world) {
		a, _ := w.atRest()
		w.addRepository()
		w.release("v1")
		w.seeThrough()
		w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) {
			spec.Rollout.Strategy = strategyOf(rollouts.StyleBlueGreen, false, []rollouts.Step{stepTo("1", 0)})
		})
		w.release("v2")
		a.sync()
		w.settle()
	},
	"a workload that is made anew no longer counts as released": func(w *world) {
		a, b := w.atRest()
		a.write("tool", "v1")
		b.write("tool", "v1")
		w.settle()
		a.setWorkload("x1", true)
		w.settle()
		w.decideAndSettle(fleet.ActionRetry)
	},
	"an abort on a restored hub rolls back all but the member that is ahead": func(w *world) {
		a, b := w.atRest(approveStep)
		w.releaseAndSettle("v1")
		for range 2 {
			w.approve()
			w.settle()
		}
		w.hub.takeBackup()
		toggleLink(w, a)
		w.releaseAndSettle("v2")
		w.hub.restore()
		w.reconnect(a)
		w.settle()
		w.decideAndSettle(fleet.ActionAbort)
		w.expectStatus(fleet.PhasePaused, fleet.ReasonClusterAhead)
		a.expect(endMatchesStatus, a.runsOnly(a.isBaseline)).orFail("a has %s, and b %s", a.deployment.latest(), b.deployment.latest())
		w.seeThrough()
	},
	"an abort of a change with no name starts no other attempt at it": func(w *world) {
		a, b := w.atRest()
		a.write("tool", "v0-c")
		w.settle()
		b.write("tool", "v0-d")
		w.settle()
		w.decideAndSettle(fleet.ActionAbort)
		w.expectStatus(fleet.PhaseRolledBack, fleet.ReasonAborted)
		w.seeThrough()
	},
	"a member that has missed a restore does not catch up with an older release": func(w *world) {
		a, b := w.atRest()
		w.release("v1")
		w.seeThrough()
		w.hub.takeBackup()
		w.release("v2")
		w.seeThrough()
		w.away(func() {
			w.hub.restore()
			for range 2 {
				w.releaseAndSettle(w.fresh("x"))
				w.decideAndSettle(fleet.ActionAbort)
			}
		}, a, b)
	},
	"members do not run a release that was rolled back, though a restored hub completes it": func(w *world) {
		a, b := w.atRest()
		w.releaseAndSettle("v1")
		w.hub.takeBackup()
		w.decideAndSettle(fleet.ActionAbort)
		w.away(func() {
			w.hub.restore()
			w.settle()
			w.approve()
		}, a, b)
		w.decideAndSettle(fleet.ActionRetry)
		w.decideAndSettle(fleet.ActionAbort)
	},
	"a restored hub's abort leaves a later release of the same template": func(w *world) {
		a, b := w.atRest()
		w.releaseAndSettle("v1")
		w.hub.takeBackup()
		w.seeThrough()
		w.release("v1")
		w.seeThrough()
		w.away(func() {
			w.hub.restore()
			w.settle()
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
		}, a, b)
		w.seeThrough()
	},
	"with no cluster in any wave, an abort and a skip let a member go that is ahead": func(w *world) {
		a, b := w.atRest(approveStep)
		w.release("v1")
		w.stepUntil(func() bool { return w.hub.gate.latest() != nil })
		w.hub.takeBackup()
		w.settle()
		w.approve()
		w.stepUntil(func() bool { return a.rollout.latest().Spec.Grant.Step > 1 })
		abortLocally(w, a)
		w.hub.restore()
		w.settle()
		w.join(a, labels.Set{"env": "test"})
		w.join(b, labels.Set{"env": "test"})
		w.decideAndSettle(fleet.ActionRetry)
		w.seeThrough()
	},
	"a cluster that catches up is failed by the fleet's gate": func(w *world) {
		_, b := w.atRest(pooled, func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
		w.makeErr("v1", b)
		w.away(func() { w.releaseAndSettle("v1") }, b)
		w.expectStatus(fleet.PhaseHealthy, fleet.ReasonPartial)
		w.seeThrough()
	},
	"a change that differs from what the first wave ran needs an approval": func(w *world) {
		a, b := w.atRest()
		a.write("tool", "v1")
		b.write("tool", "v1-c")
		w.seeThrough()
	},
	"a change that is still rolling when the Rollout is made is no baseline": func(w *world) {
		a, b := w.twoWaves()
		w.badImages["v1"] = true
		a.write("tool", "v1")
		w.settle()
		a.write("tool", "v1-c")
		b.write("tool", "v1")
		w.seeThrough()
	},
	"a cluster that has lost a change with no name is not updated": func(w *world) {
		a, b := w.atRest(approveStep, func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
		a.write("tool", "v0-c")
		b.write("tool", "v0-c")
		w.settle()
		w.approve()
		w.settle()
		w.away(func() {
			b.write("tool", "v0")
			w.settle()
			w.approve()
		}, b)
		w.seeThrough()
	},
	"a member whose baseline cannot turn ready is not done with a release of that image": func(w *world) {
		a, b := w.twoWaves(func(spec *fleet.FleetRolloutSpec) {
			spec.Rollout.Strategy.Progression().Steps[0] = stepTo("3", 0)
		}, approveStep)
		b.write("tool", "old")
		w.settle()
		a.write("tool", "v1")
		b.write("tool", "v1")
		w.settle()
		a.breakImage("v0")
		a.write("tool", "v0-c")
		b.write("tool", "v0")
		w.seeThrough()
	},
	"a Rollout whose Assignment a restore has lost is withdrawn": func(w *world) {
		_, b := w.twoWaves()
		w.hub.takeBackup()
		w.settle()
		w.hub.restore()
		w.join(b, labels.Set{"env": "test"})
		w.seeThrough()
	},
	"a release is rolled back after the member's state was deleted": func(w *world) {
		a, _ := w.atRest()
		w.releaseAndSettle("v1")
		a.setAgentDown(true)
		deleteState(w, a)
		a.setAgentDown(false)
		w.decideAndSettle(fleet.ActionAbort)
		w.seeThrough()
	},
	"a retry on a restored hub replays no older release": func(w *world) {
		a, _ := w.atRest()
		w.release("v1")
		w.seeThrough()
		w.hub.takeBackup()
		w.release("v2")
		w.seeThrough()
		w.hub.restore()
		w.settle()
		w.decideAndSettle(fleet.ActionRetry)
		w.expectStatus(fleet.PhasePending, fleet.ReasonClusterBlocked)
		a.expect(noReplay, a.deployment.latest().template == "v2").orFail("a has %s", a.deployment.latest())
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
	"a wave whose change lacks a part of the first wave's asks for an approval": func(w *world) {
		a, b := w.atRest()
		a.write("tool", "v1-c")
		b.write("tool", "v1")
		w.settle()
		w.approve()
		w.settle()
		w.expectStatus(fleet.PhasePaused, fleet.ReasonAwaitingApproval)
		b.expect(templateIsDue, b.runsOnly(func(t template) bool { return t == "v0" })).orFail("b has %s", b.deployment.latest())
		w.seeThrough()
	},
	"a deleted Rollout is made again while no stable pod is ready": func(w *world) {
		a, _ := w.atRest(routed, approveStep)
		w.releaseAndSettle("v1")
		a.breakImage("v0")
		deleteRollout(w, a)
		w.runFor(time.Minute)
		a.expect(fixShips, a.rollout.latest().IsActive()).orFail("the Rollout of a is still being deleted")
	},
	"a later wave's change of a field that the first wave changed earlier needs an approval": func(w *world) {
		a, b := w.atRest()
		a.write("tool", "v0-c")
		b.write("tool", "v0-c")
		w.seeThrough()
		b.write("tool", "v0-c-c")
		w.seeThrough()
	},
	"a workload that was made anew during an undo stays once its release is complete": func(w *world) {
		a, _ := w.atRest()
		w.addRepository()
		w.release("v1")
		w.seeThrough()
		toggleWorkload(w, a)
		w.decideAndSettle(fleet.ActionUndo)
		w.releaseAndSettle("v2")
		toggleWorkload(w, a)
		w.seeThrough()
	},
	"a withdrawal waits for a workload that cannot be read, though its Rollout is gone": func(w *world) {
		a, _ := w.atRest(approveStep)
		w.releaseAndSettle("v1")
		a.setAgentDown(true)
		deleteRollout(w, a)
		deleteFleetRollout(w, nil)
		a.engine.isDown = false
		w.settle()
		toggleAccess(w, a)
		a.setAgentDown(false)
		w.settle()
		toggleAccess(w, a)
		w.seeThrough()
	},
	"a tool's change comes back without the rolled-back image, though the state was deleted": func(w *world) {
		a, _ := w.atRest(approveStep)
		a.write("tool", "v0-c")
		w.releaseAndSettle("v1")
		deleteState(w, a)
		w.decideAndSettle(fleet.ActionAbort)
		w.seeThrough()
	},
}

func TestRegressions(t *testing.T) {
	for name, script := range regressions {
		t.Run(name, func(t *testing.T) { t.Log("\n" + transcribe(t, script)) })
	}
}
