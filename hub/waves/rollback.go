package waves

import (
	"cmp"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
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
		if a.Group().Where(a.mustRollBack).Any(isLive) {
			a.Gate.PauseStartTime = a.pauseStart()
		}
		if wait := awaitAnswers(a); wait != nil {
			return result(a, wait)
		}
	}
	return result(a, nil)
}

// awaitRollback waits for the members that answer. Each times its own rollback.
func awaitRollback(a Attempt) *Wait {
	if pending := a.Group().Where(a.mustRollBack); pending.Any(hasAnswered) {
		return waitFor(Rollback, pending)
	}
	return nil
}

// awaitAnswers passes as many silent members of a wave as its maxUnreachable allows. One whose agent is live has until the deadline.
func awaitAnswers(a Attempt) *Wait {
	silent := a.Group().Where(a.mustRollBack)
	if seconds := a.Spec.Rollout.ProgressDeadlineSeconds; seconds != nil && silent.Any(isLive) {
		if deadline := a.pauseStart().Add(time.Duration(*seconds) * time.Second); a.hub.Now.Before(deadline) {
			return &Wait{Reason: Rollback, Members: silent, Until: deadline}
		}
	}
	isPassed := func(m *member) bool { return m.Position.Group >= a.Gate.Group && a.mustRollBack(m) && !hasAnswered(m) }
	if a.Wave().Members.Count(isPassed) <= a.Wave().MaxUnreachable {
		return nil
	}
	return waitFor(Answers, silent)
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

func hasAnswered(m *member) bool { return m.Report.State != "" }

// countsInRollback includes a suspended member, since its pods may still serve the release.
func countsInRollback(m *member) bool { return m.Exempt == "" || m.Exempt == snapshot.Suspended }

func (a Attempt) mustRollBack(m *member) bool {
	return countsInRollback(m) && m.Last.State != fleet.MemberReturned && !IsStuck(m) && a.mayRunRelease(m)
}

// mayRunRelease reports whether a member may have pods to roll back. One that has been down and
// suspended for a week has none, nor has one in a wave that was never reached, and neither may hold up the rest.
func (a Attempt) mayRunRelease(m *member) bool {
	// A member that was idle may have begun since it said so.
	if m.Position.Group < a.Gate.Opened && (a.Includes(m) || m.Last.State != "") {
		return true
	}
	stored := cmp.Or(a.hub.Assignments[m.Name], &fleet.Assignment{})
	report, outcome := &stored.Status, stored.Spec.OutcomeOf(stored.Status.Attempt)
	isOnBaseline := report.State == "" || report.OnBaseline || report.State == fleet.MemberDone && outcome.Kept()
	return !isOnBaseline || outcome == fleet.OutcomeSuperseded
}
