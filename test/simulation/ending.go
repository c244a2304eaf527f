package simulation

import (
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// No history needs a tenth of these.
const (
	maxMoves   = 50000
	maxAnswers = 200
)

// longestPause is more than any pause or deadline lasts, even after a clock has jumped back.
const longestPause = 2 * time.Hour

// end stops the faults and sees the release through. Then, as often as not, it
// shows that a good release is a way out of whatever state that has left.
func (w *world) end() {
	w.stopFaults()
	if w.seeThrough(); w.hub.isDeleted() || w.chance(0.5) {
		return
	}
	w.tell("world", "all pods recover")
	for _, c := range w.clusters {
		clear(c.brokenImages)
		c.crashingImages.Clear()
	}
	w.settle()
	w.shipFix()
}

func (w *world) shipFix() {
	w.release(w.fresh("good"))
	w.seeThrough()
	if status := w.hub.rollout.latest().Status; w.hasWaves() {
		w.expect(fixShips, status.Phase == fleet.PhaseHealthy).orFail("it ended %s/%s", status.Phase, status.Reason)
	}
}

func (w *world) stopFaults() {
	w.tell("world", "the faults stop")
	w.faults, w.hub.source.outage, w.ledger.progressAt = faults{}, "", w.now
	for _, c := range w.clusters {
		if c.source.outage = ""; c.plugin != nil {
			c.plugin.isDown = false
		}
		if c.engine.isDown {
			toggleAgent(w, c)
		}
		if c.isCut() {
			w.reconnect(c)
		}
		if c.deployment.latest().forbidden {
			toggleAccess(w, c)
		}
		if c.deployment.latest().missing {
			toggleWorkload(w, c)
		}
		if member, _ := c.member(); member.Suspended && w.chance(0.8) {
			toggleSuspension(w, c)
		}
	}
}

// seeThrough does what status asks of a person, until it asks for nothing more, and then judges the end.
func (w *world) seeThrough() {
	for range maxAnswers {
		if w.runUntil(w.asksAPerson); w.answer() {
			continue
		}
		if w.settle(); w.answer() {
			continue
		}
		w.checkRunHasEnded()
		for _, c := range w.clusters {
			c.checkEnding()
			c.checkIsHandedBack()
		}
		w.checkCompletionIsTrue()
		w.checkStaysQuiet()
		return
	}
	w.expect(runEnds, false).orFail("doing what status asks for leads nowhere")
}

// settle runs until nothing is due, and no timer is set but that of a metric gate.
func (w *world) settle() {
	w.runUntil(func() bool { return false })
}

// runUntil is settle, but may stop where only timers are left.
func (w *world) runUntil(isEnough func() bool) {
	for limit := w.moves + maxMoves; w.moves < limit; {
		if w.step() || slices.ContainsFunc(w.clusters, (*cluster).approveFix) {
			continue
		}
		wait, isSet := w.nextAlarm()
		if !isSet || w.isGated() && len(w.events) == 0 && (isEnough() || wait < longestPause && w.now.Sub(w.ledger.progressAt) > longestPause) {
			return
		}
		w.wait(wait)
	}
	w.expect(runEnds, false).orFail("the controllers never come to rest")
}

// hasWaves reports whether a new release would have a cluster to go to.
func (w *world) hasWaves() bool {
	return slices.ContainsFunc(w.clusters, func(c *cluster) bool {
		member, _ := c.member()
		return w.hasWaveFor(member) && (w.git == nil || !member.Suspended)
	})
}

func (w *world) hasWaveFor(member snapshot.Cluster) bool {
	planned := w.hub.rollout.latest().Spec.Waves
	return member.Labels["env"] == "prod" && (len(planned) == 0 || slices.ContainsFunc(planned, func(wave fleet.Wave) bool {
		return wave.ClusterSelector == nil || string(wave.ClusterSelector.MatchLabels["tier"]) == member.Labels["tier"]
	}))
}
