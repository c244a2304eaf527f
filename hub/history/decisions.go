package history

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/text"
)

// MaxDecisions keeps a Plan within the size of an object. An abort and a retry are taken even past it.
const MaxDecisions = 500

// Refusal is why a Decision has no effect.
type Refusal int

// The refusals. Accepted is none.
const (
	Accepted Refusal = iota
	TooManyDecisions
	NextAttemptDue
	InvalidSpec
	NoWaves
	HubRestored
	NothingToSkip
	AlreadyRolledBack
	AlreadyRollingBack
	AlreadyCompleted
	AlreadyPaused
	AlreadyUndone
	PausedBySpec
	NotPaused
	UseUndo
	UseAbort
	NothingToUndo
	NothingToPause
)

// TakeDecisions records each new Decision on the latest attempt in its Plan. All else goes by that
// record, so a Decision is judged once, and deleting it undoes nothing. It also returns the last Decision to show.
func TakeDecisions(s *snapshot.Snapshot, h History, explain func(Refusal, History) string) (History, *fleet.TakenDecision) {
	var unrecorded *fleet.TakenDecision
	for i := range s.Decisions {
		decision, plan := &s.Decisions[i], h.Latest()
		spec := &decision.Spec
		if plan == nil || spec.Attempt != plan.Spec.Attempt || isRecorded(plan, decision) {
			continue
		}
		refusal, status := judge(s, h, spec), plan.Status
		record := fleet.TakenDecision{
			Name: decision.Name, Time: decision.CreationTimestamp, Action: spec.Action, Wave: spec.Wave, Step: spec.Step,
			By: text.Line(spec.By, fleet.MaxReportLength), Reason: text.Line(spec.Reason, fleet.MaxReportLength), Refusal: explain(refusal, h),
		}
		endsAttempt := refusal == Accepted && (spec.Action == fleet.ActionAbort || spec.Action == fleet.ActionRetry)
		if len(status.Decisions) >= MaxDecisions && !endsAttempt {
			record.Refusal, unrecorded = explain(TooManyDecisions, h), &record
			continue
		}
		if spec.Action == fleet.ActionSkip && refusal == Accepted {
			status.Skipped = sets.List(toSkip(s, plan, spec.ClusterSelector).Insert(status.Skipped...))
		}
		status.Decisions = append(slices.Clip(status.Decisions), record)
		h = h.WithStatus(spec.Attempt, WithEntry(status, fleet.Entry{Type: fleet.EntryDecided, Decision: int64(len(status.Decisions))}, s.Now))
	}
	if plan := h.Last(func(plan *fleet.Plan) bool { return len(plan.Status.Decisions) > 0 }); plan != nil && unrecorded == nil {
		return h, plan.Status.Decisions[len(plan.Status.Decisions)-1].DeepCopy()
	}
	return h, unrecorded
}

func isRecorded(plan *fleet.Plan, decision *fleet.Decision) bool {
	return slices.ContainsFunc(plan.Status.Decisions, func(record fleet.TakenDecision) bool {
		return record.Name == decision.Name && record.Time.Equal(&decision.CreationTimestamp)
	})
}

func judge(s *snapshot.Snapshot, h History, decision *fleet.DecisionSpec) Refusal {
	switch action := decision.Action; {
	case IsNextAttemptDue(s, h):
		return NextAttemptDue
	case action == fleet.ActionRetry:
		return judgeStart(s)
	case action == fleet.ActionUndo && h.RestoreDetected(s.Gate):
		// The last release that the hub knows may not be the members' last.
		return HubRestored
	case action == fleet.ActionUndo:
		return judgeUndo(s, h)
	case action != fleet.ActionSkip:
		return judgeSteering(s, h.Latest(), action)
	case len(toSkip(s, h.Latest(), decision.ClusterSelector)) == 0:
		return NothingToSkip
	default:
		return Accepted
	}
}

func judgeStart(s *snapshot.Snapshot) Refusal {
	switch {
	case s.Invalid != nil:
		return InvalidSpec
	case !s.CanStart():
		return NoWaves
	default:
		return Accepted
	}
}

func judgeUndo(s *snapshot.Snapshot, h History) Refusal {
	switch isRunning := h.Latest().Status.Outcome == ""; {
	case h.LastUndo() != nil:
		return AlreadyUndone
	case isRunning && s.Gate.TurnsBack(h.Attempt()):
		return AlreadyRollingBack
	case isRunning:
		return UseAbort
	case h.LastSucceeded() == nil:
		return NothingToUndo
	default:
		return judgeStart(s)
	}
}

// judgeSteering judges the actions that need an attempt which goes forward.
func judgeSteering(s *snapshot.Snapshot, plan *fleet.Plan, action fleet.Action) Refusal {
	switch succeeded, isPaused := plan.Status.Outcome.Kept(), Pause(plan.Status) != nil; {
	case plan.Status.Outcome.TurnedBack() || isRollingBack(s, plan):
		return AlreadyRolledBack
	case action == fleet.ActionAbort && succeeded:
		return UseUndo
	case action == fleet.ActionApprove && succeeded:
		return AlreadyCompleted
	case action == fleet.ActionPause && isPaused:
		return AlreadyPaused
	case action == fleet.ActionPause && succeeded && !s.Selected(plan.Spec.Attempt).Any(mayCatchUp):
		// The pause would end with this attempt, and the next release would go everywhere.
		return NothingToPause
	case action == fleet.ActionResume && !isPaused && s.Spec.Paused:
		return PausedBySpec
	case action == fleet.ActionResume && !isPaused:
		return NotPaused
	default:
		return Accepted
	}
}

func mayCatchUp(m *snapshot.Member) bool {
	return m.Live && m.Exempt == "" && !m.IsDone() && !m.Failed && !m.Diverged
}

// toSkip returns the clusters of a Plan, and those that may yet join it, that a selector newly skips.
func toSkip(s *snapshot.Snapshot, plan *fleet.Plan, selector *fleet.ClusterSelector) sets.Set[string] {
	compiled, err := selector.Selector()
	if err != nil {
		return nil
	}
	names := sets.New(s.Placed.Selected...)
	for _, wave := range plan.Spec.Waves {
		for _, group := range wave.Groups {
			names.Insert(group.Members...)
		}
	}
	for _, late := range plan.Status.Latecomers {
		names.Insert(late.Cluster)
	}
	maps.DeleteFunc(names, func(name string, _ sets.Empty) bool {
		return !s.Covers(&plan.Status, name) || !compiled.Matches(labels.Merge(s.Clusters[name].Labels, labels.Set{fleet.ClusterLabel: name}))
	})
	return names.Delete(plan.Status.Skipped...)
}

// IsNextAttemptDue reports whether a Decision has asked for a new attempt, and one can start.
func IsNextAttemptDue(s *snapshot.Snapshot, h History) bool {
	return Taken(h.Latest().Status, fleet.ActionRetry, fleet.ActionUndo) != nil && s.CanStart()
}

// Taken returns the last Decision with one of some actions that was not refused, or nil.
func Taken(status fleet.PlanStatus, actions ...fleet.Action) *fleet.TakenDecision {
	for i, record := range slices.Backward(status.Decisions) {
		if record.Refusal == "" && slices.Contains(actions, record.Action) {
			return &status.Decisions[i]
		}
	}
	return nil
}

// Pause returns the Decision that keeps an attempt paused, or nil.
func Pause(status fleet.PlanStatus) *fleet.TakenDecision {
	if last := Taken(status, fleet.ActionPause, fleet.ActionResume); last != nil && last.Action == fleet.ActionPause {
		return last
	}
	return nil
}

// IsApproved reports whether a person has ended the pause at a step of a wave.
func IsApproved(status fleet.PlanStatus, wave string, step int32) bool {
	return slices.ContainsFunc(status.Decisions, func(record fleet.TakenDecision) bool {
		return record.Action == fleet.ActionApprove && record.Refusal == "" && record.Wave == wave && record.Step == step
	})
}
