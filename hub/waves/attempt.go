package waves

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

const (
	// serialStride is far more Gate writes than an attempt makes. So a restored hub that goes on with
	// an old attempt, while a member is out of reach, does not count up to the serials of a later one.
	serialStride = 100_000
	// maxLead is more than any restored hub has lost. It keeps one report from using up the serials.
	maxLead = 1000 * serialStride
)

// Attempt is a Plan with a cursor and its members' reports.
type Attempt struct {
	Spec   *fleet.PlanSpec
	Status fleet.PlanStatus
	Gate   fleet.GateSpec
	Waves  []*Wave
	// Members are in the order of their index.
	Members snapshot.Members

	groups  []group
	created time.Time
	hub     *snapshot.Snapshot
	// measured is nil unless this pass has judged the metric gates, at this cursor and with these members.
	measured *measurement
	compared comparisons
}

// Wave is a set of members that share steps, budgets and windows.
type Wave struct {
	*fleet.PlannedWave
	// Rollout has the wave's steps.
	Rollout *rollouts.RolloutSpec
	Members snapshot.Members
	// lastGroup takes its late joiners. A wave of late joiners alone has the last group of all.
	lastGroup int32
}

// group is a set of members that move in lockstep.
type group struct {
	wave    *Wave
	members members
}

// Promotion returns the number of the step after the last.
func (w *Wave) Promotion() int32 {
	return length(w.Rollout.Strategy.Progression().Steps) + 1
}

// NumberOf returns a group's number within the wave, from 1.
func (w *Wave) NumberOf(group int32) int32 {
	return max(1, length(w.Groups)-(w.lastGroup-group))
}

// Open returns a Plan's attempt with a cursor.
func Open(s *snapshot.Snapshot, plan *fleet.Plan, gate fleet.GateSpec) Attempt {
	return withMembers(Attempt{Spec: &plan.Spec, Status: plan.Status, Gate: gate, created: plan.CreationTimestamp.Time, hub: s})
}

// withMembers lays out the waves, groups and members that the Plan has.
func withMembers(a Attempt) Attempt {
	a.Waves, a.groups, a.Members = nil, nil, nil
	a.compared = comparisons{edits: map[*Wave]finishedEdits{}, paths: map[*member][]string{}}
	failed, skipped := sets.New(a.Status.Failed...), sets.New(a.Status.Skipped...)
	add := func(name string, wave int, position fleet.Seat) {
		m, w, g := a.hub.Member(name, a.Spec.Attempt), a.Waves[wave], &a.groups[position.Group]
		position.Index = length(a.Members)
		m.Position, m.Wave = position, wave
		if !a.hub.Covers(&a.Status, name) {
			m.Exempt = snapshot.Removed
		} else if skipped.Has(name) {
			m.Exempt = snapshot.Skipped
		}
		m.Failed = m.Failed || failed.Has(name) && m.Exempt != snapshot.Suspended
		m.Diverged = m.Diverged || a.hasMissedChange(m)
		a.Members, w.Members, g.members = append(a.Members, m), append(w.Members, m), append(g.members, m)
	}
	for i, planned := range slices.Concat(a.Spec.Waves, a.Status.LateWaves) {
		w := &Wave{PlannedWave: &planned, Rollout: &a.Spec.Rollout, lastGroup: length(a.groups) + length(planned.Groups) - 1}
		if len(planned.Steps) > 0 {
			w.Rollout = fleet.WithSteps(*w.Rollout, planned.Steps)
		}
		a.Waves = append(a.Waves, w)
		for _, g := range planned.Groups {
			a.groups = append(a.groups, group{wave: w})
			for _, name := range g.Members {
				add(name, i, fleet.Seat{Group: length(a.groups) - 1})
			}
		}
	}
	for i, late := range a.Status.Latecomers {
		if wave := a.waveIndex(late.Wave); wave >= 0 {
			add(late.Cluster, wave, fleet.Seat{Group: a.Waves[wave].lastGroup, Latecomer: length(a.Status.Latecomers[:i+1])})
		}
	}
	return a
}

// hasMissedChange reports whether a member lacks a completed change, or still holds the one that it had at the start.
func (a Attempt) hasMissedChange(m *member) bool {
	if a.IsUnnamed() {
		return a.Status.Outcome.Kept() && m.Last.Change != nil && m.Last.HeldRevision == a.Spec.EarlierChanges[m.Name]
	}
	return a.Status.Outcome.Kept() && m.Last.Reason == fleet.MemberAwaitingChange
}

func (a Attempt) waveIndex(name string) int {
	return slices.IndexFunc(a.Waves, func(w *Wave) bool { return w.Name == name })
}

// openLatest returns the latest attempt, with a new cursor if the Gate has yet to name it.
func openLatest(s *snapshot.Snapshot, h history.History) Attempt {
	plan := h.Latest()
	if s.Gate.IsOf(plan.Spec.Attempt) {
		return Open(s, plan, *s.Gate)
	}
	a := Open(s, plan, fleet.GateSpec{Attempt: plan.Spec.Attempt, Direction: fleet.DirectionForward, Serial: FirstSerial(s, h, plan.Spec)})
	// A lost Gate must not start an ended attempt again, nor admit anyone to it.
	switch outcome := plan.Status.Outcome; {
	case outcome.Kept():
		a.Gate.Group, a.Gate.Opened = length(a.groups), length(a.groups)
		return exclude(a, a.Members.Where(isUnfinished))
	case outcome != "":
		a.Gate.Direction, a.Gate.Group = fleet.DirectionBack, -1
	case plan.Spec.IsUndo():
		a.Gate.Opened = length(a.groups)
		return startRollback(exclude(a, a.absentFromUndone(h)))
	}
	return a
}

// absentFromUndone returns the members that were excluded from the undone attempt, and never reported on it.
// Only that attempt's own Gate can tell. Once a later attempt has replaced it, any member may have the release.
func (a Attempt) absentFromUndone(h history.History) members {
	plan := h.Of(a.hub.Gate)
	if plan == nil || plan.Spec.Attempt != a.Spec.Undoes[0] {
		return nil
	}
	undone := Open(a.hub, plan, *a.hub.Gate)
	absent := sets.New(undone.Members.Where(func(m *member) bool {
		stored := a.hub.Assignments[m.Name]
		return !undone.Includes(m) && stored != nil && !slices.Contains(a.Spec.Undoes, stored.Status.Attempt)
	}).Names()...)
	return a.Members.Where(func(m *member) bool { return absent.Has(m.Name) })
}

// FirstSerial returns the serial from which the Gate of a new attempt counts: after 100,007 it is 200,000.
func FirstSerial(s *snapshot.Snapshot, h history.History, plan fleet.PlanSpec) int64 {
	// Once people have been told of a restore, a new attempt is their answer, and overtakes the members.
	// Until then it may be one that the backup was about to start.
	serial := max(cmp.Or(s.Gate, &fleet.GateSpec{}).Serial, h.AheadSerial(s.Gate))
	// An attempt that was superseded before its first Gate has its own stride too, as a backup may hold its Plan.
	strides := plan.Sequence - 1
	if last := h.Of(s.Gate); last != nil {
		strides = plan.Sequence - last.Spec.Sequence
	} else if serial > 0 {
		strides = 1
	}
	return serial - serial%serialStride + strides*serialStride
}

// AheadSerial returns how far the members are. A person's answer overtakes only what that person was told of, as it may have come with a backup.
func (a Attempt) AheadSerial(h history.History) int64 {
	if a.Status.AheadSerial > 0 && history.IsNextAttemptDue(a.hub, h) {
		return a.Status.AheadSerial
	}
	serial := max(1, a.Gate.Serial)
	for _, assignment := range a.hub.Assignments {
		if !assignment.Spec.WithdrawsOrphan() {
			serial = max(serial, min(assignment.Status.Serial, a.Gate.Serial+maxLead))
		}
	}
	return serial
}

// Stage returns where the attempt is.
func (a Attempt) Stage() Stage {
	switch {
	case a.Status.Outcome.Kept():
		return Succeeded
	case a.Status.Outcome != "":
		return RolledBack
	case a.Gate.Direction == fleet.DirectionBack:
		return RollingBack
	default:
		return Progressing
	}
}

// Outcome returns how the attempt ended, or nothing if the cursor has yet to reach an end.
func (a Attempt) Outcome() fleet.Outcome {
	isCompleted := a.Stage() == Progressing && a.Gate.Group >= length(a.groups) && !a.isAborted()
	isRolledBack := a.Stage() == RollingBack && a.Gate.Group < 0
	switch {
	case isCompleted && a.Members.Any(a.IsLeftOut):
		return fleet.OutcomePartial
	case isCompleted:
		return fleet.OutcomeCompleted
	case isRolledBack && a.Members.Any(IsStuck):
		return fleet.OutcomeFailed
	case isRolledBack:
		return fleet.OutcomeRolledBack
	default:
		return a.Status.Outcome
	}
}

// Cause returns the member's failure that rolled the attempt back, if one did.
func (a Attempt) Cause() *fleet.Blocker {
	if a.Status.Cause != nil || a.isAborted() {
		return a.Status.Cause
	}
	if failure := checkClusterFailures(a); failure != nil {
		return new(failure.Members[0].Failure())
	}
	return nil
}

// RollbackReason returns why the attempt rolls back, as a reason of the API.
func (a Attempt) RollbackReason() string {
	switch {
	case a.Spec.IsUndo():
		return fleet.ReasonUndone
	case a.Analysis().Failure != "":
		return fleet.ReasonAnalysisFailed
	case a.Cause() != nil:
		return fleet.ReasonClusterFailed
	case a.isAborted():
		return fleet.ReasonAborted
	case a.Spec.Change != nil && !a.hasOpenedToAny():
		return fleet.ReasonChangeWithdrawn
	default:
		return fleet.ReasonClusterFailed
	}
}

func (a Attempt) isAborted() bool { return history.Taken(a.Status, fleet.ActionAbort) != nil }

// IsUnnamed reports whether the attempt releases another tool's change that has no new name.
func (a Attempt) IsUnnamed() bool { return a.Spec.Change != nil && a.Spec.Change.Unnamed }

// IsChangeWithdrawn reports whether another tool has reverted its change everywhere before any step opened.
func (a Attempt) IsChangeWithdrawn() bool {
	canHaveIt := func(m *member) bool { return m.Exempt != snapshot.Removed && m.Exempt != snapshot.WorkloadMissing }
	mayHaveIt := func(m *member) bool { return canHaveIt(m) && m.Report.Reason != fleet.MemberAwaitingChange }
	return !a.hasOpenedToAny() && a.Members.Any(canHaveIt) && !a.Members.Any(mayHaveIt)
}

// hasOpenedToAny is still false after a wave with no cluster.
func (a Attempt) hasOpenedToAny() bool {
	return a.Members.Any(func(m *member) bool { return m.Position.Group < a.Gate.Opened })
}

// Wave returns the wave at the cursor, or nil at either end.
func (a Attempt) Wave() *Wave {
	if a.Gate.Group < 0 || a.Gate.Group >= length(a.groups) {
		return nil
	}
	return a.groups[a.Gate.Group].wave
}

// Group returns the members of the group at the cursor.
func (a Attempt) Group() snapshot.Members { return a.groups[a.Gate.Group].members }

func (a Attempt) isAtPromotion() bool { return a.Gate.Step >= a.Wave().Promotion() }

func length[T any](list []T) int32 {
	return int32(len(list)) //nolint:gosec // An object in etcd cannot hold that many.
}
