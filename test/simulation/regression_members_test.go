package simulation

import (
	"testing"
	"time"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In these histories a member's operator deletes something, or breaks the glass.
func TestAfterAMembersOperator(t *testing.T) {
	regressions{
		"a release is rolled back after its local Rollout was deleted": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			deleteRollout(w, a)
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
		},
		"a cluster whose workload is made anew with another image is not updated": func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.seeThrough()
			toggleWorkload(w, a)
			a.setWorkload("x1", true)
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
		"a deleted Rollout is made again while no stable pod is ready": func(w *world) {
			a, _ := w.atRest(routed, approveStep)
			w.releaseAndSettle("v1")
			a.breakImage("v0")
			deleteRollout(w, a)
			w.runFor(time.Minute)
			a.expect(fixShips, a.rollout.latest().IsActive()).orFail("the Rollout of a is still being deleted")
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
		"break-glass ends the grant of a member that is ahead of the hub": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.addRepository()
			w.release("v1")
			w.stepUntil(func() bool { return w.hub.gate.latest() != nil })
			w.hub.takeBackup()
			w.settle()
			w.hub.restore()
			w.hub.process.isDown = true
			breakGlass(w, a)
			w.settle()
			grant := a.rollout.latest().Spec.Grant
			a.expect(podsAreGranted, grant.Step == 0).orFail("a still has the grant %v", grant)
		},
		"a release takes its steps in a workload that was changed before it had a pod": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.release("v1")
			w.stepUntil(func() bool { return w.hub.gate.latest() != nil && w.hub.gate.latest().Step == 1 })
			a.setWorkload("v0", true)
			a.write("tool", "v0-c")
			w.settle()
		},
		"a fix in a plugin's Rollout takes the place of a deferred template": func(w *world) {
			a := w.addPluginCluster("a", 2)
			w.found(a)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
			w.settle()
			a.write("tool", "x1")
			w.settle()
			w.hub.editSpec(routed)
			w.stepUntil(func() bool { return a.deployment.latest().deferred == "x1" })
			a.link.crash()
			a.link.isDown = true
			w.settle()
			breakGlass(w, a)
			w.settle()
			a.link.isDown = false
			w.settle()
		},
		"a fix that is reverted at zero replicas wakes no older revision": func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.seeThrough()
			a.scaleTo(0)
			w.settle()
			breakGlass(w, a)
			w.stepUntil(func() bool { return !a.deployment.latest().paused })
			a.write("tool", "v1")
			w.settle()
			a.scaleTo(4)
			w.settle()
			a.expect(podsAreGranted, a.deployment.latest().set("v0").pods == 0).orFail("a has woken with %s", a.deployment.latest())
		},
		"a release goes on though admission changed it, and its Rollout was deleted": func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.stepUntil(func() bool { return a.rollout.latest().Spec.Grant.Step > 0 })
			upgradeInjector(w, a)
			w.stepUntil(func() bool { return a.deployment.latest().paused })
			a.link.crash()
			a.link.isDown = true
			deleteRollout(w, a)
			w.stepUntil(func() bool { return a.rollout.latest() == nil })
			upgradeInjector(w, a)
			a.link.isDown = false
			w.stepUntil(func() bool { return a.rollout.latest() != nil && a.rollout.latest().Spec.Grant.Step > 0 })
			a.link.crash()
			w.seeThrough()
		},
		"an undo leaves a workload that was made anew alone, though admission changes its template": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.release("v1")
			w.seeThrough()
			a.setWorkload("x1", true)
			w.settle()
			w.decideAndSettle(fleet.ActionUndo)
			upgradeInjector(w, a)
			w.releaseAndSettle("v2")
			w.decideAndSettle(fleet.ActionAbort)
		},
		"a Rollout that is made again in a rollback does not take the release for stable": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.releaseAndSettle("v1")
			a.breakImage("v0")
			w.decideAndSettle(fleet.ActionAbort)
			deleteRollout(w, a)
			w.stepUntil(func() bool { return a.rollout.latest() == nil })
			w.stepUntil(func() bool { return a.rollout.latest() != nil })
			a.link.isDown = true
			w.runFor(time.Second)
			a.write("tool", "v0-c")
			w.runFor(time.Minute)
		},
		"a cluster whose pods an unheld change is replacing is not updated": func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.release("v1")
			w.seeThrough()
			a.link.isDown = true
			deleteRollout(w, a)
			w.settle()
			a.brokenImages["x1"] = true
			a.write("tool", "x1")
			w.settle()
			a.link.isDown = false
			w.settle()
			w.checkCompletionIsTrue()
		},
		"a first wave at zero replicas proves nothing while its Rollout is made again": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.Waves[0].Pause = nil })
			a.scaleTo(0)
			w.releaseAndSettle("v1")
			deleteRollout(w, a)
			w.seeThrough()
		},
		"a member that is made anew while its agent is down has not finished the release": func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.releaseAndSettle("v1")
			a.setAgentDown(true)
			toggleWorkload(w, a)
			a.setWorkload("x1", true)
			w.settle()
			a.setAgentDown(false)
			a.write("tool", "x2")
			w.stepUntil(func() bool { return a.assignment.latest().Status.HeldRevision != "" })
			a.expect(endMatchesStatus, a.state.latest().Phase != state.Finished).orFail("a has %s", a.deployment.latest())
			w.seeThrough()
		},
		"a withdrawal that has timed out removes the release's pods from under a tool's change": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			a.breakImage("v0")
			w.decideAndSettle(fleet.ActionAbort)
			a.write("tool", "x1")
			leaveOrJoin(w, a)
			w.runFor(time.Minute)
			clear(a.brokenImages)
			w.settle()
			a.expect(endMatchesStatus, a.runsOnly(a.isBaseline)).orFail("a has %s", a.deployment.latest())
		},
		"a grant does not outlast its workload": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.addRepository()
			w.releaseAndSettle("v1")
			toggleWorkload(w, a)
			w.decideAndSettle(fleet.ActionAbort)
			a.link.isDown = true
			a.setWorkload("v0", true)
			w.runFor(time.Minute)
			a.write("git", "v1")
			w.runFor(time.Minute)
			a.expect(podsAreGranted, a.deployment.latest().set("v1").pods == 0).orFail("a has %s", a.deployment.latest())
		},
		"the pods of a release that was reverted with no Rollout there do not become the stable ones": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) {
				spec.Rollout.Strategy.Progression().Steps = []rollouts.Step{stepTo("4", 900)}
				spec.OnFailure = rollouts.FailurePolicyPause
			})
			w.release("v1")
			w.runFor(time.Minute)
			a.link.isDown = true
			deleteRollout(w, a)
			w.runFor(time.Minute)
			a.breakImage("v0")
			a.write("tool", "v0")
			a.link.isDown = false
			w.runFor(time.Minute)
			a.write("tool", "v0-c")
			w.runFor(time.Minute)
			clear(a.brokenImages)
			w.decideAndSettle(fleet.ActionAbort)
			w.seeThrough()
		},
		"a member that was away for longer than the history lasts takes no rollback for a sign of a restore": func(w *world) {
			a, b := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
			w.release("v1")
			w.seeThrough()
			w.silence(a)
			toggleSuspension(w, a)
			w.decideAndSettle(fleet.ActionUndo)
			w.releaseAndSettle("v2")
			w.away(func() {
				for range fleet.MaxHistory + 1 {
					w.releaseAndSettle(w.fresh("x"))
					w.approve()
					w.settle()
				}
				w.releaseAndSettle("v3")
				w.skip("a")
				w.decideAndSettle(fleet.ActionAbort)
			}, b)
			b.expect(endMatchesStatus, b.deployment.latest().set("x11").available == 4).orFail("b has %s", b.deployment.latest())
		},
	}.run(t)
}
