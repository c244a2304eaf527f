package simulation

import (
	"testing"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In these histories pods cannot turn ready, or time does not pass as it should.
func TestWithBrokenPodsAndClocks(t *testing.T) {
	regressions{
		"a deadline does not run while the agent is down": func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods > 0 })
			w.stallFor(11 * time.Minute)
			w.seeThrough()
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
		"a fix of another style ships while a promoted canary and the pods after it cannot turn ready": func(w *world) {
			a := w.addCluster("a", "v0", 4, defaultLimits)
			w.found(a)
			w.create(w.specFor(strategyOf(rollouts.StyleExtraCanary, false, []rollouts.Step{stepTo("1", 0)})))
			w.settle()
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods > 0 })
			a.engine.isDown = true
			w.stepUntil(func() bool { return w.ledger.latest.completed })
			a.breakImage("v1")
			a.engine.isDown = false
			w.hub.editSpec(routed)
			w.shipFix()
		},
		"a held template that Kubernetes has woken from zero does not become the stable one": func(w *world) {
			a := w.addCluster("a", "v0", 4, defaultLimits)
			w.found(a)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
			w.releaseAndSettle("v1")
			toggleAccess(w, a)
			a.write("tool", "v0")
			for _, replicas := range []int32{0, 4} {
				a.scaleTo(replicas)
				w.settle()
			}
			a.write("tool", "v2")
			toggleAccess(w, a)
			w.settle()
			a.expect(endMatchesStatus, a.runsOnly(a.isBaseline)).orFail("a has %s", a.deployment.latest())
		},
		"a jump back of the clock does not prolong a grace period": func(w *world) {
			a, _ := w.atRest(routed)
			w.release("v1")
			w.stepUntil(func() bool { return a.network.served.pin != "" })
			w.runFor(time.Second)
			a.clock.offset -= time.Hour
			w.runFor(time.Minute)
			w.expect(runEnds, a.deployment.latest().isComplete()).orFail("a has %s", a.deployment.latest())
		},
		"a fix with other routing ships while a plugin cannot end its rollback": func(w *world) {
			c := w.addPluginCluster("a", 4)
			w.found(c)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 900)})))
			w.settle()
			w.release("v1")
			w.runFor(time.Minute)
			c.breakImage("v0")
			w.decideAndSettle(fleet.ActionAbort)
			w.hub.editSpec(routed)
			w.shipFix()
		},
		"a pause before the switch of a blue-green release runs no deadline": func(w *world) {
			a, _ := w.atRest(routed, func(spec *fleet.FleetRolloutSpec) {
				spec.Rollout.Strategy = strategyOf(rollouts.StyleBlueGreen, true, spec.Rollout.Strategy.Progression().Steps)
			})
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods == 4 })
			a.engine.isDown = true
			togglePause(w, a)
			w.stepUntil(func() bool { return a.rollout.latest().Spec.Strategy.Paused })
			a.engine.isDown = false
			w.runFor(time.Hour)
			w.expectStatus(fleet.PhasePaused, fleet.ReasonPausedBySpec)
			w.seeThrough()
		},
		"a release does not fail for a deadline that a plugin's earlier rollback has missed": func(w *world) {
			c := w.addPluginCluster("a", 4)
			w.found(c)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
			w.releaseAndSettle("v0")
			togglePlugin(w, c)
			for _, t := range []template{"x1", "v0"} {
				c.write("tool", t)
				w.runFor(time.Second)
			}
			w.runFor(time.Hour)
			w.release("v0")
			w.runFor(time.Second)
			togglePlugin(w, c)
			w.settle()
			w.expectStatus(fleet.PhaseHealthy, fleet.ReasonCompleted)
		},
		"a held template that Kubernetes has woken from zero does not become the baseline after a restart": func(w *world) {
			a := w.addCluster("a", "v0", 4, defaultLimits)
			w.found(a)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
			w.releaseAndSettle("v1")
			a.scaleTo(0)
			w.settle()
			toggleAccess(w, a)
			for _, t := range []template{"v1-r", "v0"} {
				a.write("tool", t)
				w.settle()
			}
			a.scaleTo(4)
			w.settle()
			toggleAccess(w, a)
			w.settle()
			a.expect(endMatchesStatus, a.deployment.latest().set("v1-r").available == 4).orFail("a has %s", a.deployment.latest())
		},
		"a Service is not narrowed to pods that a scale-down would have Kubernetes remove": func(w *world) {
			a, _ := w.atRest(routed, approveStep)
			a.scaleTo(1)
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods > 0 })
			a.scaleTo(4)
			w.stepUntil(func() bool { return a.network.stored.latest().pin != "" })
			a.setAgentDown(true)
			a.scaleTo(1)
			w.runFor(time.Minute)
		},
		"the baseline stays the engine's stable revision while only other pods are ready": func(w *world) {
			a := w.addCluster("a", "v0", 4, defaultLimits)
			a.brokenImages["v1"] = true
			a.write("tool", "v1")
			w.settle()
			w.found(a)
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
			togglePause(w, a)
			w.settle()
			a.write("tool", "v2")
			w.stepUntil(func() bool { return a.deployment.latest().manifest.GetLabels()[rollouts.StableRevisionLabel] != "" })
			a.engine.isDown = true
			clear(a.brokenImages)
			a.breakImage("v0")
			w.runFor(time.Minute)
			baseline := templateOf(a.state.latest().Baseline(0).Template)
			a.expect(endMatchesStatus, baseline == "v0").orFail("the baseline of a is %s", baseline)
		},
		"the baseline follows the engine's stable revision once the one that a hold began from has lost its pods": func(w *world) {
			a := w.addCluster("a", "v0", 4, defaultLimits)
			w.found(a)
			a.brokenImages["v1"] = true
			a.write("tool", "v1")
			w.settle()
			w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)})))
			togglePause(w, a)
			w.settle()
			a.write("tool", "v2")
			a.engine.isDown = true
			clear(a.brokenImages)
			a.breakImage("v0")
			w.runFor(time.Minute)
			a.brokenImages = map[string]bool{}
			a.breakImage("v1")
			w.runFor(time.Minute)
			a.engine.isDown = false
			w.settle()
			baseline := templateOf(a.state.latest().Baseline(0).Template)
			a.expect(endMatchesStatus, a.deployment.latest().set(baseline).available == 4).orFail("the baseline of a is %s, but it has %s", baseline, a.deployment.latest())
		},
	}.run(t)
}
