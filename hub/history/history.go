// Package history keeps a FleetRollout's Plans: how each attempt ended, what people decided, the
// numbered entries that tell of both, and which Plans expire. A function that changes a History returns a copy.
package history

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

const (
	// limit is the number of Plans that are kept, besides those that Expire spares.
	limit = fleet.MaxHistory
	// Past maxEntriesBytes, a Plan stops recording waves and waits. An entry takes at most entryBytes, besides its wave and message.
	maxEntriesBytes, entryBytes = 64 << 10, 200
)

// History is the Plans of one FleetRollout, oldest first.
type History []fleet.Plan

// Last returns the newest Plan that matches, or nil.
func (h History) Last(matches func(*fleet.Plan) bool) *fleet.Plan {
	for i := len(h) - 1; i >= 0; i-- {
		if matches(&h[i]) {
			return &h[i]
		}
	}
	return nil
}

// Latest returns nil before the first release.
func (h History) Latest() *fleet.Plan {
	return h.Last(func(*fleet.Plan) bool { return true })
}

// Attempt returns the id of the latest attempt, if there is one.
func (h History) Attempt() string {
	return cmp.Or(h.Latest(), &fleet.Plan{}).Spec.Attempt
}

// Of returns the Plan of a Gate's attempt, or nil.
func (h History) Of(gate *fleet.GateSpec) *fleet.Plan {
	return h.Last(func(plan *fleet.Plan) bool { return gate.IsOf(plan.Spec.Attempt) })
}

// LastSucceeded returns the Plan of the last completed release, or nil.
func (h History) LastSucceeded() *fleet.Plan {
	return h.Last(func(plan *fleet.Plan) bool { return plan.Status.Outcome.Kept() })
}

// LastUndo returns the Plan of an undo that no completed release has followed, or nil.
func (h History) LastUndo() *fleet.Plan {
	if plan := h.Last(func(plan *fleet.Plan) bool { return plan.Status.Outcome.Kept() || plan.Spec.IsUndo() }); plan != nil && plan.Spec.IsUndo() {
		return plan
	}
	return nil
}

// RestoreDetected reports whether people have been told of a restore of the hub, so that what they do next is their answer.
func (h History) RestoreDetected(gate *fleet.GateSpec) bool {
	return h.AheadSerial(gate) > 0
}

// AheadSerial returns how far the members were, when people were told of a restore.
func (h History) AheadSerial(gate *fleet.GateSpec) int64 {
	return cmp.Or(h.Of(gate), &fleet.Plan{}).Status.AheadSerial
}

// Ended returns the outcomes, as members are told them.
func (h History) Ended() (ended []fleet.EndedAttempt) {
	for i := range h {
		if plan := &h[i]; plan.Status.Outcome != "" {
			ended = append(ended, fleet.EndedAttempt{Attempt: plan.Spec.Attempt, Outcome: plan.Status.Outcome})
		}
	}
	return ended
}

// WithStatus replaces the status of an attempt's Plan.
func (h History) WithStatus(attempt string, status fleet.PlanStatus) History {
	h = slices.Clone(h)
	h.Last(func(plan *fleet.Plan) bool { return plan.Spec.Attempt == attempt }).Status = status
	return h
}

// Progress is what the stored Gate shows of its attempt. Only that is recorded, as the next Gate may never be written.
type Progress struct {
	// Transitions are those that the cursor has made so far.
	Transitions []fleet.Entry
	Outcome     fleet.Outcome
	Cause       *fleet.Blocker
}

// Record brings the running Plans up to date with the stored Gate, and ends all but the latest.
func Record(s *snapshot.Snapshot, progress Progress) History {
	h := History(slices.Clone(s.Plans))
	for i := range h {
		plan := &h[i]
		if plan.Status.Outcome != "" {
			continue
		}
		plan.Status = WithEntry(plan.Status, fleet.Entry{Type: fleet.EntryStarted}, plan.CreationTimestamp.Time)
		if !s.Gate.IsOf(plan.Spec.Attempt) {
			continue
		}
		for _, entry := range progress.Transitions {
			plan.Status = WithEntry(plan.Status, entry, s.Now)
		}
		plan.Status.Cause = progress.Cause
		if progress.Outcome != "" {
			plan.Status = withOutcome(plan.Status, progress.Outcome, s.Now)
		}
		if progress.Outcome.TurnedBack() {
			plan.Status.Opened = s.Gate.Opened
		}
	}
	return end(s, h, len(h)-1)
}

// Start adds a new attempt, which ends the one before it.
func Start(s *snapshot.Snapshot, h History, spec fleet.PlanSpec) History {
	return end(s, append(slices.Clip(h), fleet.Plan{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(s.Now)}, Spec: spec}), len(h))
}

// End ends the first count attempts wherever they are, and marks those that an undo names as rolled back.
func End(s *snapshot.Snapshot, h History, count int) History {
	return end(s, slices.Clone(h), count)
}

// end is End in place.
func end(s *snapshot.Snapshot, h History, count int) History {
	for i := range h {
		plan := &h[i]
		isUndone := h.Last(func(undo *fleet.Plan) bool { return slices.Contains(undo.Spec.Undoes, plan.Spec.Attempt) }) != nil
		mustEnd := i < count && plan.Status.Outcome == ""
		switch {
		case isUndone && plan.Status.Outcome != fleet.OutcomeRolledBack, mustEnd && isRollingBack(s, plan):
			// Members that have yet to roll back must not take the release for one to keep.
			plan.Status = withOutcome(plan.Status, fleet.OutcomeRolledBack, s.Now)
		case mustEnd:
			plan.Status = withOutcome(plan.Status, fleet.OutcomeSuperseded, s.Now)
		}
		if isUndone {
			plan.Status.Opened = countGroups(plan)
		} else if mustEnd && s.Gate.IsOf(plan.Spec.Attempt) {
			plan.Status.Opened = s.Gate.Opened
		}
	}
	return h
}

func countGroups(plan *fleet.Plan) (count int32) {
	for _, wave := range plan.Spec.Waves {
		count += int32(len(wave.Groups)) //nolint:gosec // The schema bounds them.
	}
	return count
}

func isRollingBack(s *snapshot.Snapshot, plan *fleet.Plan) bool {
	return plan.Spec.IsUndo() || Taken(plan.Status, fleet.ActionAbort) != nil || s.Gate.TurnsBack(plan.Spec.Attempt)
}

func withOutcome(status fleet.PlanStatus, outcome fleet.Outcome, now time.Time) fleet.PlanStatus {
	status.Outcome, status.EndTime = outcome, cmp.Or(status.EndTime, new(metav1.NewTime(now)))
	if !outcome.TurnedBack() {
		status.Cause = nil
	}
	return WithEntry(status, fleet.Entry{Type: fleet.EntryType(outcome)}, now)
}

// WithEntry appends an entry, unless the Plan has it already. So a pass that is repeated after a crash
// adds nothing twice, and as a Plan is written by compare-and-swap, no number is given out twice.
func WithEntry(status fleet.PlanStatus, entry fleet.Entry, at time.Time) fleet.PlanStatus {
	var size int
	entry.Number, entry.Time = 1, metav1.NewTime(at)
	for _, earlier := range status.Entries {
		isSamePlace := earlier.Wave == entry.Wave && earlier.Step == entry.Step && earlier.Decision == entry.Decision
		isSameReason := earlier.Reason == entry.Reason || entry.Type != fleet.EntryBlocked
		if earlier.Type == entry.Type && isSamePlace && isSameReason {
			return status
		}
		entry.Number = earlier.Number + 1
		size += entryBytes + len(earlier.Wave) + len(cmp.Or(earlier.Cause, &fleet.Blocker{}).Message)
	}
	isOptional := entry.Type == fleet.EntryWaveCompleted || entry.Type == fleet.EntryApprovalNeeded || entry.Type == fleet.EntryBlocked
	if isOptional && size >= maxEntriesBytes {
		return status
	}
	status.Entries = append(slices.Clip(status.Entries), entry)
	return status
}

// Expire trims the history. It spares the release that members catch up with, the undo that forbids
// another or that a member has yet to follow, and what those undo, which is how members learn of it.
func Expire(s *snapshot.Snapshot, h History) (remaining, expired History) {
	if len(h) <= limit {
		return h, nil
	}
	succeeded, lastUndo := h.LastSucceeded(), h.LastUndo()
	var undone []string
	for i := len(h) - 1; i >= 0; i-- {
		plan := &h[i]
		isNeededUndo := plan == lastUndo || plan.Spec.IsUndo() && isReported(s, plan.Spec.Undoes)
		if isNeededUndo {
			undone = append(undone, plan.Spec.Undoes...)
		}
		if i >= len(h)-limit || plan == succeeded || isNeededUndo || slices.Contains(undone, plan.Spec.Attempt) {
			remaining = append(remaining, *plan)
		} else {
			expired = append(expired, *plan)
		}
	}
	slices.Reverse(remaining)
	slices.Reverse(expired)
	return remaining, expired
}

// isReported reports whether any member's last word is of one of these attempts, or has one for its baseline.
func isReported(s *snapshot.Snapshot, attempts []string) bool {
	for _, assignment := range s.Assignments {
		report := &assignment.Status
		if slices.Contains(attempts, report.Attempt) || len(report.Baselines) > 0 && slices.Contains(attempts, report.Baselines[0].Attempt) {
			return true
		}
	}
	return false
}
