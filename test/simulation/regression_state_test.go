package simulation

import (
	"reflect"
	"testing"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In these histories a member's ReleaseState is deleted.
func TestAfterADeletedState(t *testing.T) {
	regressions{
		"a release is rolled back after the member's state was deleted": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			a.loseStateAndMemory()
			w.decideAndSettle(fleet.ActionAbort)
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
		"the same if it was deleted before the first report of the release": func(w *world) {
			a, _ := w.atRest(approveStep)
			a.write("tool", "v0-c")
			w.settle()
			upgradeInjector(w, a)
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().template == "v1-i" })
			a.loseStateAndMemory()
			w.decideAndSettle(fleet.ActionAbort)
			w.seeThrough()
		},
		"a rollback lands though the state was deleted just after admission had changed the baseline": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			upgradeInjector(w, a)
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return a.state.latest().Baseline(0).Template == digestOf("v0-i") })
			a.loseStateAndMemory()
			w.seeThrough()
		},
		"a rolled-back change stays out, though the state was deleted while the workload could not be read": func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.commitTemplate("v0-g")
			w.settle()
			w.approve()
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
			toggleAccess(w, a)
			w.settle()
			a.loseStateAndMemory()
			toggleAccess(w, a)
			w.seeThrough()
		},
		"a release that was finished unreported is no baseline, though the state is deleted and another has begun": func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.stepUntil(func() bool { return a.assignment.latest().Status.Step == 2 })
			toggleLink(w, a)
			w.releaseAndSettle("v2")
			a.loseStateAndMemory()
			w.reconnect(a)
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.seeThrough()
		},
		"a deleted state comes back before its agent can lose what it remembers": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			before := *a.state.latest()
			deleteState(w, a)
			w.settle()
			w.expect(endMatchesStatus, reflect.DeepEqual(a.state.latest(), &before)).orFail("a has the state %+v", a.state.latest())
		},
		"a deleted state keeps a fix that the agent cannot read": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			breakGlass(w, a)
			w.settle()
			toggleAccess(w, a)
			deleteState(w, a)
			a.link.crash()
			w.settle()
			toggleAccess(w, a)
			w.seeThrough()
		},
		"a step that has all the pods is not taken for finished after the state and the Rollout were deleted": func(w *world) {
			a, _ := w.atRest(pooled, func(spec *fleet.FleetRolloutSpec) { spec.Rollout.Strategy.Progression().Steps[0] = stepTo("100%", 0) })
			w.addRepository()
			w.commit("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods > 0 })
			toggleLink(w, a)
			w.runFor(time.Second)
			a.loseRolloutAndState()
			w.reconnect(a)
			w.seeThrough()
		},
		"a tool's template that nothing has held is not taken for the release after the state was deleted": func(w *world) {
			a, _ := w.atRest(approveStep)
			w.releaseAndSettle("v1")
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return a.assignment.latest().Status.State == fleet.MemberReturning })
			a.link.isDown = true
			w.runFor(time.Second)
			deleteRollout(w, a)
			w.runFor(time.Second)
			a.write("tool", "x1")
			w.runFor(time.Second)
			a.link.isDown = false
			a.loseStateAndMemory()
			w.seeThrough()
		},
		"a release that is being rolled back does not pass for a tool's change after the state was deleted": func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return a.rollout.latest().Spec.Grant.Mode == rollouts.GrantRestore })
			a.loseStateAndMemory()
			w.settle()
			a.expect(endMatchesStatus, a.deployment.latest().String() == "v0 x4 [v0 4/4]").orFail("a has %s", a.deployment.latest())
		},
		"a tool's change outlasts the release that supersedes it, though the state was deleted": func(w *world) {
			a, _ := w.atRest(approveStep)
			a.write("tool", "v0-c")
			w.settle()
			w.approve()
			w.settle()
			toggleLink(w, a)
			w.decideAndSettle(fleet.ActionPause)
			w.releaseAndSettle("v1")
			a.setAgentDown(true)
			w.reconnect(a)
			a.loseStateAndMemory()
			w.setLive(a, true)
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
			w.seeThrough()
		},
	}.run(t)
}

func (c *cluster) loseStateAndMemory() {
	c.setAgentDown(true)
	deleteState(c.world, c)
	c.setAgentDown(false)
}

// loseRolloutAndState has the Rollout go before the link can write the state back.
func (c *cluster) loseRolloutAndState() {
	c.link.isDown = true
	c.link.crash()
	deleteState(c.world, c)
	deleteRollout(c.world, c)
	c.world.stepUntil(func() bool { return c.rollout.latest() == nil })
	c.link.isDown = false
}
