package waves

import (
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// Under the fleet's metric gates, members catch up once the attempt has ended, and those of one wave at a time.
// The cursor is past the last group then, so its step, its pause and its samples are free for them.
//
// A wave that has had no data for a whole deadline gives up its turn to the next that waits. Its members are then
// set aside: they are excluded, and keep their bits in measured, so that status goes on telling of them.

func (a Attempt) hasAnalysis() bool { return len(a.Spec.Analysis) > 0 }

func (a Attempt) isMeasured(m *member) bool {
	return a.Gate.Measures(m.Position.Index) && a.Includes(m) && !m.IsDone()
}

func (a Attempt) isSetAside(m *member) bool {
	hasStopped := m.Report.State == fleet.MemberBlocked || m.Report.Reason == fleet.MemberAwaitingChange
	return a.Gate.Measures(m.Position.Index) && !a.Includes(m) && m.Live && m.Exempt == "" && !m.Failed && !m.IsDone() && !hasStopped
}

// withMeasured leaves only some members their bits.
func withMeasured(a Attempt, kept members) Attempt {
	a.Gate.Measured = nil
	for _, m := range kept {
		a.Gate.Measure(m.Position.Index)
	}
	return a
}

// startMeasuring opens the first step to members that are being admitted.
func startMeasuring(a Attempt, starting members) Attempt {
	a = editAnalysis(moveTo(a, a.Gate.Group, 1), analysis.Reset)
	if a.Status.Analysis != nil {
		a.Status.Analysis.Failure = ""
	}
	for _, m := range starting {
		a.Gate.Measure(m.Position.Index)
	}
	return a
}

// stopMeasuring opens the promotion to the members that are left.
func stopMeasuring(a Attempt) Attempt {
	a = moveTo(withMeasured(a, a.Members.Where(a.isSetAside)), a.Gate.Group, 0)
	if len(a.Gate.Measured) == 0 {
		return a
	}
	// While some are set aside, admit lets nobody start.
	if next := a.nextTurn(a.Waves); len(next) > 0 {
		return include(startMeasuring(a, next), next)
	}
	return a
}

// nextTurn returns the members that may start, of the first among some waves that has any.
func (a Attempt) nextTurn(candidates []*Wave) members {
	if first(a, stopRules) != nil || checkClusterFailures(a) != nil {
		return nil
	}
	for _, w := range candidates {
		waiting := w.Members.Where(func(m *member) bool { return a.AwaitsAdmission(m) && !m.IsDone() })
		if room := min(length(waiting), a.room(w)); room > 0 && a.closedWindow(w) == nil {
			return waiting[:room]
		}
	}
	return nil
}

// giveUpTurn sets a group aside, if another wave waits. Turns go round, or two waves with no data would keep out a third.
func giveUpTurn(a Attempt, group members) (_ Attempt, hasGivenUp bool) {
	own := group[0].Wave
	next := a.nextTurn(slices.Concat(a.Waves[own+1:], a.Waves[:own]))
	if len(next) == 0 {
		return a, false
	}
	a = exclude(a, group)
	return include(startMeasuring(withMeasured(a, a.Members.Where(a.isSetAside)), next), next), true
}

func (a Attempt) lacksData(m *member) bool {
	isOverdue := a.isMeasured(m) && a.measured != nil && a.measured.overdue != nil
	return isOverdue || m.Report.Reason == fleet.MemberAnalysisInconclusive && a.isInFlight(m)
}

// WithoutData returns the members that cannot catch up, as the fleet's metric gates or their own have had no data for a whole deadline.
func (a Attempt) WithoutData() snapshot.Members {
	return a.Members.Where(func(m *member) bool { return a.lacksData(m) || a.isSetAside(m) && checkClusterFailures(a) == nil })
}

// advanceMeasured opens the next step to the measured members, once they have passed the gates and the timed pause.
// They are pooled with the rest of their wave, as a later group is. A gate that fails, fails them alone.
func advanceMeasured(a Attempt) (Attempt, *Wait) {
	// A silent one must not keep the others at their step.
	a = exclude(a, a.Members.Where(func(m *member) bool { return a.isMeasured(m) && !m.Live }))
	a = withMeasured(a, a.Members.Where(func(m *member) bool { return a.Gate.Measures(m.Position.Index) && a.Includes(m) || a.isSetAside(m) }))
	group := a.Members.Where(a.isMeasured)
	if len(group) == 0 {
		return stopMeasuring(a), nil
	}
	w, late := a.Waves[group[0].Wave], group.Where(a.isShortOfStep)
	if group.Any(hasPods) && a.Analysis().Failure == "" {
		a = judge(a, w, w.Members.Where(a.Includes), len(late) == 0)
	}
	if a.Analysis().Failure != "" {
		a.Status.Failed = slices.Concat(a.Status.Failed, group.Names())
		return stopMeasuring(exclude(withMembers(a), group)), nil
	}
	if group.Any(a.lacksData) {
		if next, hasGivenUp := giveUpTurn(a, group); hasGivenUp {
			return next, nil
		}
	}
	if len(late) > 0 {
		return a, waitFor(Step, late)
	}
	if group.Any(hasPods) {
		a.Gate.PauseStartTime = a.pauseStart()
		if wait := a.awaitMeasured(w, group); wait != nil {
			return a, wait
		}
	}
	if wait := first(a, stopRules); wait != nil {
		return a, wait
	}
	if a.Gate.Step+1 < w.Promotion() {
		return moveTo(a, a.Gate.Group, a.Gate.Step+1), nil
	}
	return stopMeasuring(a), nil
}

// awaitMeasured takes approvals as given.
func (a Attempt) awaitMeasured(w *Wave, group members) *Wait {
	if a.measured.waiting != "" {
		return &Wait{Reason: Analysis, Detail: a.measured.waiting}
	}
	if seconds := w.Rollout.Strategy.PauseAfter(a.Gate.Step).Duration; seconds != nil && !a.Gate.Expedited {
		return a.awaitPauseOf(group, time.Duration(*seconds)*time.Second)
	}
	return nil
}

// AnalysisNote says what the fleet's metric gates have against the members that catch up, if anything.
func (a Attempt) AnalysisNote() string {
	if a.measured != nil {
		return a.measured.waiting
	}
	return a.Analysis().Failure
}
