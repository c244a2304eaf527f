package simulation

import (
	"cmp"
	"testing"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In these histories another tool writes the template.
func TestBesideAnotherTool(t *testing.T) {
	regressions{
		"a FleetRollout that is invalid from the start holds a change until it is fixed": func(w *world) {
			a, b := w.twoWaves(pooled, func(spec *fleet.FleetRolloutSpec) { spec.Analysis[0].Max = "1%" })
			w.settle()
			a.write("tool", "v1")
			b.write("tool", "v1")
			w.settle()
			w.hub.editSpec(pooled)
			w.seeThrough()
		},
		"a change that comes and goes between two of the engine's writes leaves ready pods": func(w *world) {
			a := w.addCluster("a", "v0", 4, limits{"100%", "50%"})
			w.found(a)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("100%", 0)})))
			w.settle()
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v0").pods == 2 })
			a.startPods()
			a.write("tool", "v1-c")
			w.stepUntil(func() bool { return a.deployment.latest().set("v0").pods == 4 })
			a.write("tool", "v1")
			a.store("a/stock", a.deployment.latest().synced())
			w.settle()
		},
		"a change outlasts a rollback whose template admission changes unnoticed": func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.releaseAndSettle("v1")
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return a.rollout.latest().Spec.Grant.Mode == rollouts.GrantRestore })
			upgradeInjector(w, a)
			w.stepUntil(func() bool { return a.deployment.latest().template == "v0-i" })
			a.link.crash()
			w.stepUntil(func() bool { return a.deployment.latest().isComplete() })
			a.expect(lastWriterWins, a.state.latest().Deferred == digestOf("v1")).orFail("a has %s", a.deployment.latest())
		},
		"a change right after a rollback that admission has changed does not make the release stable": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.releaseAndSettle("v1")
			upgradeInjector(w, a)
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return a.deployment.latest().template == "v0-i" })
			w.stepUntil(func() bool { return !a.deployment.latest().paused })
			a.link.isDown = true
			a.write("tool", "v2")
			w.runFor(time.Minute)
			a.expect(endMatchesStatus, a.runsOnly(a.isBaseline)).orFail("a has %s", a.deployment.latest())
		},
		"a revert to the baseline is not overwritten with a superseded release": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.OnFailure = rollouts.FailurePolicyPause })
			w.releaseAndSettle("v1")
			w.release("v2")
			w.stepUntil(func() bool { return a.deployment.latest().set("v2").pods > 0 })
			a.write("tool", "v0")
			w.settle()
			reverted := w.now
			w.skip(a.name)
			w.settle()
			a.expect(lastWriterWins, !a.wasSince(reverted, func(d *deployment) bool { return d.template != "v0" })).orFail("a has had another template since")
		},
		"a hold at zero replicas takes the newest ReplicaSet for stable, if its own has none": func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.seeThrough()
			a.scaleTo(0)
			w.settle()
			toggleAccess(w, a)
			for _, written := range []template{"v1-r", "v0", "v2"} {
				if a.write("tool", written); written != "v1-r" {
					w.settle()
				}
			}
			toggleAccess(w, a)
			w.runFor(time.Minute)
			a.scaleTo(4)
			w.runFor(time.Minute)
		},
		"a change that never came up is not stable after a revert and another change": func(w *world) {
			a, _ := w.twoWaves()
			w.badImages["v1"] = true
			a.write("tool", "v1")
			a.store("a/stock", a.deployment.latest().synced())
			w.settle()
			a.engine.isDown, a.link.isDown = true, true
			a.store("a/tool", a.admitted("v0"))
			w.runFor(time.Second)
			a.store("a/tool", a.admitted("v2"))
			a.engine.isDown = false
			w.settle()
			a.expect(floorIsKept, a.deployment.latest().set("v1").pods == 0).orFail("a has %s", a.deployment.latest())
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
		"a restart after a rollback finds no Service that is still narrowed": func(w *world) {
			a, _ := w.atRest(routed, approveStep)
			w.releaseAndSettle("v1")
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return w.hub.rollout.latest().Status.Phase == fleet.PhaseRolledBack })
			a.write("tool", "v0"+restart)
			w.settle()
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
		"a later wave's change of a field that the first wave changed earlier needs an approval": func(w *world) {
			a, b := w.atRest()
			a.write("tool", "v0-c")
			b.write("tool", "v0-c")
			w.seeThrough()
			b.write("tool", "v0-c-c")
			w.seeThrough()
		},
		"a restart of a held template does not release it again after its rollback": func(w *world) {
			a, b := w.atRest()
			a.write("tool", "v1")
			b.write("tool", "v1")
			w.settle()
			w.silence(b)
			b.write("tool", "v1"+restart)
			w.decideAndSettle(fleet.ActionAbort)
			w.reconnect(b)
			w.settle()
			w.expectStatus(fleet.PhaseRolledBack, fleet.ReasonAborted)
			b.expect(lastWriterWins, b.deployment.latest().deferred == "v1"+restart).orFail("b has %s", b.deployment.latest())
			w.decide(fleet.DecisionSpec{Action: fleet.ActionRetry})
			w.seeThrough()
			b.expect(endMatchesStatus, b.runsOnly(func(t template) bool { return t == "v1"+restart })).orFail("b has %s", b.deployment.latest())
		},
		"a change that waits gets no rolled-back image from a retry that went on without its member": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.OnFailure = rollouts.FailurePolicyPause })
			w.release("v1")
			a.write("tool", "v0-c")
			w.settle()
			a.breakImage("v1")
			w.settle()
			w.decide(fleet.DecisionSpec{Action: fleet.ActionRetry})
			w.stepUntil(func() bool { return a.state.latest().Attempt.ID == "try2" })
			toggleSuspension(w, a)
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
			d := a.deployment.latest()
			a.expect(lastWriterWins, cmp.Or(d.deferred, d.template) == "v0-c").orFail("a has %s", d)
		},
		"a broken template that came before the Rollout is no revert when it comes again": func(w *world) {
			a, _ := w.twoWaves()
			w.badImages["v1"] = true
			a.write("tool", "v1")
			togglePause(w, a)
			w.settle()
			a.write("tool", "v2")
			w.settle()
			a.write("tool", "v1")
			w.settle()
			a.expect(endMatchesStatus, a.runsOnly(a.isBaseline) && a.deployment.latest().set("v1").pods == 0).orFail("a has %s", a.deployment.latest())
			w.shipFix()
		},
		"a restart that got no pod is handed back when it comes again": func(w *world) {
			a, _ := w.atRest()
			togglePause(w, a)
			a.write("tool", "v0"+restart)
			w.stepUntil(func() bool { return a.state.latest().Baseline(0).Template == digestOf("v0"+restart) })
			a.write("tool", "v1")
			w.settle()
			a.write("tool", "v0"+restart)
			w.settle()
			a.expect(endMatchesStatus, !a.deployment.latest().paused).orFail("a has %s", a.deployment.latest())
		},
		"a template that is replaced before it has a ready pod is no baseline": func(w *world) {
			a, _ := w.twoWaves()
			w.badImages["v1"] = true
			a.write("tool", "v1")
			a.setAgentDown(true)
			w.settle()
			a.setAgentDown(false)
			w.stepUntil(func() bool { return a.rollout.latest() != nil })
			a.write("tool", "v0")
			w.releaseAndSettle("v2")
			w.decideAndSettle(fleet.ActionAbort)
			a.expect(endMatchesStatus, a.deployment.latest().isComplete()).orFail("a has %s", a.deployment.latest())
		},
	}.run(t)
}
