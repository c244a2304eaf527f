package simulation

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In these histories the hub is restored from a backup.
func TestAfterARestore(t *testing.T) {
	regressions{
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
		"a Rollout whose Assignment a restore has lost is withdrawn": func(w *world) {
			_, b := w.twoWaves()
			w.hub.takeBackup()
			w.settle()
			w.hub.restore()
			w.join(b, labels.Set{"env": "test"})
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
		"a tool's change comes back without the image of a release that a restore has lost": func(w *world) {
			a, _ := w.atRest()
			w.hub.takeBackup()
			a.write("tool", "v0-c")
			w.releaseAndSettle("v1")
			w.hub.restore()
			w.releaseAndSettle("v2")
			w.decideAndSettle(fleet.ActionAbort)
			w.seeThrough()
		},
		"an answer to one restore replays nothing after another": func(w *world) {
			w.atRest()
			w.releaseAndSettle("v1")
			w.hub.takeBackup()
			w.seeThrough()
			w.hub.restore()
			w.settle()
			w.release("v2")
			w.hub.takeBackup()
			w.seeThrough()
			w.release("v3")
			w.seeThrough()
			w.hub.restore()
			// The members say how far they are before the hub is back.
			w.hub.process.isDown = true
			w.settle()
			w.hub.process.isDown = false
			w.seeThrough()
		},
		"a release goes on after a restore has taken back the step that a member begins": func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) {
				second := stepTo("2", 0)
				second.Traffic = new("10%")
				spec.Rollout.Strategy = strategyOf(rollouts.StylePartition, true, []rollouts.Step{stepTo("1", 0), second})
			})
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().paused })
			w.hub.takeBackup()
			w.stepUntil(func() bool { return a.network.stored.latest().pin != "" })
			toggleLink(w, a)
			w.hub.restore()
			togglePause(w, nil)
			w.stepUntil(func() bool { return w.hub.gate.latest().Paused })
			w.reconnect(a)
			w.seeThrough()
		},
		"a release that waited in the backup for a wave to match is no answer to the restore": func(w *world) {
			a, _ := w.atRest(approveStep, func(spec *fleet.FleetRolloutSpec) {
				spec.Waves = []fleet.Wave{{Name: "first", ClusterSelector: selecting("tier", "0")}}
			})
			moveTo := func(tier string) {
				w.join(a, labels.Set{"env": "prod", "tier": tier})
				w.settle()
			}
			moveTo("0")
			w.releaseAndSettle("v1")
			moveTo("1")
			w.releaseAndSettle("v2")
			w.hub.takeBackup()
			moveTo("0")
			w.release("v3")
			w.seeThrough()
			moveTo("1")
			w.hub.restore()
			w.settle()
			moveTo("0")
			w.seeThrough()
		},
	}.run(t)
}
