package waves

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/window"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// rollCall is how long the first step waits to hear from every live member. One
// that stays silent longer holds only its own group.
const rollCall = 10 * time.Second

// run steers an attempt that goes forward, unless something turns it back.
func (a *attempt) run() verdict {
	a.takeOrders()
	a.plan.Status.Cause = nil
	failed := a.failedPastBudget()
	// A gate can fail while the cursor is paused or its group is not ready, when checkRest is not reached.
	a.analyse()
	switch {
	case a.abort() != nil || a.hasLostItsChange():
	case a.analysisFailure() != "":
		if a.spec.OnFailure == rollouts.FailurePolicyPause {
			a.gate.Paused = true
			return a.analysisFailedVerdict()
		}
	case len(failed) == 0:
		return a.goForward()
	case a.spec.OnFailure == rollouts.FailurePolicyPause:
		a.gate.Paused = true
		return a.failedVerdict(failed)
	default:
		a.plan.Status.Cause = new(failed[0].failure())
	}
	a.turnBack()
	return a.goBack()
}

func (a *attempt) goForward() verdict {
	a.seatLatecomers()
	a.holdAbsentees()
	if a.gate.Paused {
		return a.pausedVerdict()
	}
	v := a.advance()
	// Once the cursor is at the end, the outcome must be recorded before any bit is cleared.
	if a.gate.Group < length(a.groups) && a.admit() {
		return a.advance()
	}
	return v
}

// advance opens steps until something has to be waited for.
func (a *attempt) advance() verdict {
	for a.gate.Group < length(a.groups) {
		g := a.groups[a.gate.Group]
		a.restartWavePause(g)
		checks := []func(group) *verdict{a.checkStep, a.checkRest, a.checkWindow}
		if a.gate.Step == 0 {
			checks = []func(group) *verdict{a.checkOpening, a.checkChange, a.checkWindow}
		}
		for _, check := range checks {
			if waiting := check(g); waiting != nil {
				return *waiting
			}
		}
		if a.gate.Step > 0 {
			a.hold(a.lateIn(g)...)
		}
		a.gate.PauseStartTime, a.gate.Sampling = nil, nil
		if a.gate.Step < g.wave.promotion() {
			a.gate.Step, a.gate.Opened = a.gate.Step+1, a.gate.Group+1
		} else {
			a.gate.Group, a.gate.Step = a.gate.Group+1, 0
		}
	}
	a.hold(where(a.all, func(m *member) bool { return !m.isDone() })...)
	return a.endVerdict()
}

// checkOpening keeps a group shut while a member is known to be unable to
// follow. Before the first group that goes for the whole Plan, so that a
// misspelt container changes nothing anywhere.
func (a *attempt) checkOpening(g group) *verdict {
	first := a.gate.Group == 0
	concerned := g.members
	if first {
		concerned = a.all
	}
	if blocked := where(concerned, takesPartAs(fleet.MemberBlocked)); len(blocked) > 0 {
		return new(a.blockedVerdict(blocked))
	}
	silent := where(a.all, func(m *member) bool { return !m.held && m.live && !m.report.Armed })
	if left := a.plan.CreationTimestamp.Add(rollCall).Sub(a.Now); first && len(silent) > 0 && left > 0 {
		return new(a.rollCallVerdict(silent, left))
	}
	if taking := length(where(g.members, func(m *member) bool { return !m.held && !m.isDone() })); taking > 0 && taking > a.room(g.wave) {
		return new(a.roomVerdict(g.wave))
	}
	return nil
}

// checkStep keeps the cursor at a step until the whole group is ready there, and
// the groups before it are still well.
func (a *attempt) checkStep(g group) *verdict {
	if late := a.lateIn(g); !a.mayLeaveBehind(g.wave, late) {
		return new(a.stepVerdict(g, late))
	}
	if owed := where(g.wave.members, (*member).isOwed); len(owed) > 0 && !a.isProvable(g.wave) {
		return new(a.unprovenVerdict(g.wave, owed))
	}
	// Until the attempt ends, a failure of one that catches up can still turn it back.
	isEnd := a.gate.Group == length(a.groups)-1 && a.gate.Step == g.wave.promotion()
	ailing := where(a.all, func(m *member) bool {
		return m.seat.Group < a.gate.Group && (takesPartAs(fleet.MemberProgressing)(m) && !m.awaitsChange() || isEnd && !m.held && m.live && !m.isDone())
	})
	if len(ailing) > 0 {
		return new(a.ailingVerdict(g, ailing))
	}
	return nil
}

func (a *attempt) lateIn(g group) []*member {
	return where(g.members, func(m *member) bool { return !m.held && !m.isReadyAt(a.gate.Step) })
}

func (a *attempt) checkPause(g group) *verdict {
	pause := a.pauseAt(g)
	switch {
	case pause == nil || a.isApproved(g.wave.Name, a.gate.Step):
		return nil
	case pause.Duration == nil:
		return new(a.approvalVerdict(g))
	case a.gate.Expedited:
		return nil
	}
	start := a.gate.PauseStartTime
	if start == nil {
		start = timing.MicroStamp(a.Now)
	}
	end := start.Add(time.Duration(*pause.Duration) * time.Second)
	restarted := where(g.members, (*member).hasRestartedPause)
	if !a.Now.Before(end) && len(restarted) == 0 {
		return nil
	}
	if a.gate.PauseStartTime = start; a.Now.Before(end) {
		return new(a.soakVerdict(g, end))
	}
	return new(a.restartedPauseVerdict(g, restarted))
}

// restartWavePause has a wave's pause begin anew after a crash in a cluster that had finished.
// At a step, each member keeps track of that itself.
func (a *attempt) restartWavePause(g group) {
	if a.gate.Step == g.wave.promotion() && slices.ContainsFunc(g.wave.members, (*member).hasRestartedPause) {
		a.gate.PauseStartTime = nil
	}
}

// pauseAt returns the pause at the cursor, if there is one.
func (a *attempt) pauseAt(g group) *rollouts.Pause {
	if a.gate.Step < g.wave.promotion() {
		// With no pods on their way, there is nothing to watch.
		if !slices.ContainsFunc(g.members, func(m *member) bool { return m.isEvidence() && m.report.State != fleet.MemberDone }) {
			return nil
		}
		return new(g.wave.rollout.Strategy.PauseAfter(a.gate.Step))
	}
	switch {
	case !g.endsWave:
		return nil
	case a.isProvable(g.wave):
		return g.wave.Pause
	case g.wave == a.waves[0] && slices.ContainsFunc(a.all, func(m *member) bool { return m.wave != g.wave || m.held && !m.removed }):
		// The first wave proved nothing, and a person must say that the rest, or those that catch up, may go first.
		return &rollouts.Pause{}
	default:
		return nil
	}
}

// checkWindow keeps a step shut outside the wave's windows, if it would change a pod.
func (a *attempt) checkWindow(g group) *verdict {
	steps := g.wave.rollout.Strategy.Progression().Steps
	isFull := a.gate.Step == length(steps) && g.wave.rollout.Style() == rollouts.StylePartition && steps[len(steps)-1].Size() == intstr.FromString("100%")
	hasWork := slices.ContainsFunc(g.members, func(m *member) bool { return !m.held && m.report.State != fleet.MemberDone })
	if isFull || !hasWork || a.gate.Step == g.wave.promotion() {
		return nil
	}
	if opens := a.nextWindow(g.wave); !opens.Equal(a.Now) {
		return new(a.windowVerdict(g.wave, opens))
	}
	return nil
}

// nextWindow returns when steps of a wave may next open, which may be now.
func (a *attempt) nextWindow(w *wave) time.Time {
	if a.gate.Expedited {
		return a.Now
	}
	return window.NextOpen(w.Windows, a.Now)
}
