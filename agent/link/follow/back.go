package follow

import (
	"cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// goBack aborts what is in flight at once, and returns to the baseline when it is the member's turn.
func (m *member) goBack() {
	m.record.TurnedBack = m.spec.Attempt
	// A member with no seat has no wave to wait for.
	recalled := m.spec.Seat == nil || m.Gate.Recalls(*m.spec.Seat)
	switch {
	case m.record.IsClean() || m.retreat(m.record.Baseline, recalled):
		m.report(fleet.MemberReturned, "")
	case recalled:
		m.awaitReturn(m.returnBlocker())
	default:
		m.report(fleet.MemberReturning, "")
	}
}

// dropEarlierAttempt leaves an attempt that the member can no longer finish, or that
// the fleet has gone back from. It reports whether the way is clear for the next.
func (m *member) dropEarlierAttempt() bool {
	target, mustLeave := m.wayOut()
	if !mustLeave {
		return true
	}
	// The pods go first, while the hold still knows the stable revision.
	w := m.Workload
	release, current := m.echo()
	drained := w.Hold == nil || !m.record.released(w.Template) || current && release.CurrentStepState == rollouts.StepAborted
	if m.retreat(target, drained || target != m.record.Before) {
		return true
	}
	if !m.mayBegin() {
		m.idle()
		return false
	}
	// The next release must not take what is left for its stable revision. But if
	// the target will not come up, that release is the way out.
	m.report(fleet.MemberProgressing, "returning from an earlier release first: %s", m.returnBlocker())
	return w.Template == target && w.Hold == nil && w.AllUpdated || m.lacks(target) || m.overdue()
}

// wayOut returns the template that the member runs if the recorded attempt goes no
// further, and whether it has to move for that.
func (m *member) wayOut() (target string, mustLeave bool) {
	r := m.record
	target = r.Fallback()
	if m.fleetTurnedBack() {
		target = r.Baseline
	}
	return target, !r.IsClean() && (!r.Finished || target != r.Revision)
}

// withdraw takes back what is in flight, and then lets go of the workload.
func (m *member) withdraw() {
	if m.Rollout == nil {
		m.report(fleet.MemberWithdrawn, "")
		return
	}
	m.report(fleet.MemberReturning, "")
	switch {
	case m.Rollout.Status.Phase == rollouts.PhaseTerminating:
		m.report(fleet.MemberReturning, "%s", m.Rollout.Status.Message)
	case !m.Rollout.IsActive():
	case m.Workload.Problem != "" && !m.record.IsClean():
		// Letting go now could leave a release in flight for good.
		m.report(fleet.MemberReturning, "%s", m.Workload.Problem)
		return
	case m.Workload.Found:
		m.learn()
		if !m.mayLetGo() {
			m.configure()
			m.report(fleet.MemberReturning, "%s", cmp.Or(m.Fault, m.returnBlocker()))
			return
		}
		if m.grant = (rollouts.Grant{}); m.SetAside != "" {
			m.putBack()
			m.configure()
			return
		}
	}
	m.plan.Write, m.plan.Delete = nil, true
}

// mayLetGo takes the member back from what it must leave, and reports whether its Rollout is done with that.
func (m *member) mayLetGo() bool {
	if target, mustLeave := m.wayOut(); mustLeave {
		// An arrival is saved first: the Assignment may return while the Rollout is being deleted.
		return !m.retreat(target, true) && m.overdue() && m.plan.Write == nil && !m.needsEngine()
	}
	// Without the Rollout a change is not held, and could replace the pods that a Service is still narrowed to.
	return m.Workload.Hold != nil || m.Rollout.Status.Traffic == nil || m.overdue()
}

// needsEngine reports whether the way back would stop with the Rollout. A plugin's
// resource has no controller of its own that would see it through.
func (m *member) needsEngine() bool {
	return m.Workload.Hold != nil && !m.isOverruled() || m.hasPlugin() && m.Rollout.Status.Phase == rollouts.PhaseProgressing
}

// revoke aborts the recorded attempt, if it is still in flight.
func (m *member) revoke() {
	m.grant = rollouts.Grant{Attempt: m.record.grantedAttempt(), Revision: m.record.Revision, Mode: rollouts.GrantAbort}
}

// awaitReturn reports a member whose turn it is to go back, until its deadline.
func (m *member) awaitReturn(blocker string) {
	m.report(fleet.MemberReturning, "%s", blocker)
	if m.overdue() {
		m.report(fleet.MemberStuck, "not back within %s: %s", m.deadline(), blocker)
	}
}

func (m *member) returnBlocker() string {
	if m.lacks(m.record.Baseline) || m.lacks(m.record.Before) {
		return m.missingConfig()
	}
	if m.isOverruled() {
		return "another writer changed " + m.spec.Rollout.Subject() + " before its pods were back, and that change is held: revert it"
	}
	if release := m.Rollout.Status.Release(); m.Workload.Hold != nil && release.Message != "" {
		return release.Message
	}
	if m.Workload.Hold == nil && m.Workload.AllUpdated && m.Rollout.Status.Traffic != nil {
		return "its Services and routes are being restored"
	}
	return m.spec.Rollout.Subject() + " is replacing its pods"
}
