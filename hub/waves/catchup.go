package waves

import (
	"slices"
	"time"

	"github.com/fleetroll/fleetroll/internal/analysis"
)

// Under the fleet's metric gates, members catch up once the attempt has ended, and those of one wave at a time.
// The cursor is past the last group then, so its step, its pause and its samples are free for them.

func (a Attempt) hasAnalysis() bool { return len(a.Spec.Analysis) > 0 }

func (a Attempt) isMeasured(m *member) bool {
	return a.Gate.Measures(m.Position.Index) && a.Includes(m) && !m.IsDone()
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
	a.Gate.Measured = nil
	return moveTo(a, a.Gate.Group, 0)
}

// advanceMeasured opens the next step to the measured members, once they have passed the gates and the timed pause.
// They are pooled with the rest of their wave, as a later group is. A gate that fails, fails them alone.
func advanceMeasured(a Attempt) (Attempt, *Wait) {
	// A silent one must not keep the others at their step.
	a = exclude(a, a.Members.Where(func(m *member) bool { return a.isMeasured(m) && !m.Live }))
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
