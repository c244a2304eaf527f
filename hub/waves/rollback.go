package waves

import (
	"cmp"
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// startRollback closes every group, and puts the cursor at the last.
func startRollback(a Attempt) Attempt {
	a.Gate.Direction, a.Gate.Paused = fleet.DirectionBack, false
	return moveTo(a, length(a.groups)-1, 0)
}

// rollBack lowers the cursor past every group that has rolled back.
func rollBack(a Attempt) Result {
	for ; a.Gate.Group >= 0; a = moveTo(a, a.Gate.Group-1, 0) {
		if wait := awaitRollback(a); wait != nil {
			return result(a, wait)
		}
		if a.Group().Where(a.isDueToRollBack).Any(isLive) {
			a.Gate.PauseStartTime = a.pauseStart()
		}
		if wait := cmp.Or(awaitAnswers(a), awaitMembersAhead(a)); wait != nil {
			return result(a, wait)
		}
	}
	return result(a, nil)
}

// awaitRollback waits for the members that answer, also for one that was passed and has returned since. Each times its own rollback.
func awaitRollback(a Attempt) *Wait {
	pending := a.Members.Where(func(m *member) bool {
		return a.isDueToRollBack(m) && (m.Position.Group == a.Gate.Group || hasAnswered(m))
	})
	if pending.Any(hasAnswered) {
		return waitFor(Rollback, pending)
	}
	return nil
}

// awaitAnswers passes as many silent members of a wave as its maxUnreachable allows. One whose agent is live has until the deadline.
func awaitAnswers(a Attempt) *Wait {
	if start, seconds := a.Gate.PauseStartTime, a.Spec.Rollout.ProgressDeadlineSeconds; start != nil && seconds != nil {
		silent, deadline := a.Group().Where(a.isDueToRollBack), start.Add(time.Duration(*seconds)*time.Second)
		if silent.Any(isLive) && a.hub.Now.Before(deadline) {
			return &Wait{Reason: Rollback, Members: silent, Until: deadline}
		}
	}
	for _, w := range slices.Backward(a.Waves) {
		if silent := w.Members.Where(a.isDueToRollBack); length(silent) > w.MaxUnreachable {
			return waitFor(Answers, silent)
		}
	}
	return nil
}

// awaitMembersAhead keeps a rollback from ending while members hold what they have. It waits at the first group, when all others are back.
func awaitMembersAhead(a Attempt) *Wait {
	if a.Gate.Group > 0 {
		return nil
	}
	return waitFor(RestoreAnswer, a.Members.Where(func(m *member) bool { return countsInRollback(m) && isAhead(m) }))
}

// IsRollbackStalled reports whether a rollback waits only for silent members, which may never return.
func (a Attempt) IsRollbackStalled() bool {
	wait := rollBack(a).Wait
	return wait != nil && wait.Reason == Answers
}

// IsStuck reports whether a member's last word is that it missed the deadline of its rollback.
func IsStuck(m *snapshot.Member) bool {
	return countsInRollback(m) && m.Last.State == fleet.MemberStuck
}

func isAhead(m *member) bool     { return m.Last.State == fleet.MemberAhead }
func hasAnswered(m *member) bool { return m.Report.State != "" }

// countsInRollback includes a suspended member, since its pods may still serve the release.
func countsInRollback(m *member) bool {
	return m.Exempt == "" || m.Exempt == snapshot.Suspended && m.Last.Reason != fleet.MemberBrokeGlass
}

// isDueToRollBack reports whether a member has had its turn, and is still waited for.
func (a Attempt) isDueToRollBack(m *member) bool {
	hasEnded := m.Last.State == fleet.MemberReturned || IsStuck(m)
	return a.Gate.Recalls(m.Position) && countsInRollback(m) && !hasEnded && !isAhead(m) && a.mayRunRelease(m)
}

// mayRunRelease reports whether a member may have pods to roll back. One that has been down and
// suspended for a week has none, nor has one in a wave that was never reached, and neither may hold up the rest.
func (a Attempt) mayRunRelease(m *member) bool {
	// A member that was idle may have begun since it said so.
	if m.Position.Group < a.Gate.Opened && (a.Includes(m) || m.Last.State != "" || m.Live) {
		return true
	}
	stored := cmp.Or(a.hub.Assignments[m.Name], &fleet.Assignment{})
	report, outcome := &stored.Status, stored.Spec.OutcomeOf(stored.Status.Attempt)
	isUndone := len(report.Baselines) > 0 && stored.Spec.OutcomeOf(report.Baselines[0].Attempt).TurnedBack()
	isOnBaseline := report.State == "" && !m.Live || report.OnBaseline && !isUndone || report.State == fleet.MemberDone && outcome.Kept()
	return !isOnBaseline || outcome == fleet.OutcomeSuperseded || a.mayHaveBegun(m, report)
}

// mayHaveBegun reports whether a member's last report is on an attempt that opened a step to it, and that the fleet has not kept.
// It reports on an attempt before it begins, so it has begun no later one.
func (a Attempt) mayHaveBegun(m *member, report *fleet.AssignmentStatus) bool {
	plan := history.History(a.hub.Plans).Last(func(plan *fleet.Plan) bool { return plan.Spec.Attempt == report.Attempt })
	if plan == nil || report.State == fleet.MemberReturned {
		return false
	}
	group, isMember := plan.GroupOf(m.Name)
	return isMember && group < plan.Status.Opened
}
