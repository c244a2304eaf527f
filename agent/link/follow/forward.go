package follow

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// goForward runs the Assignment's attempt as far as the Gate has opened it.
func (m *member) goForward() {
	m.noticeFailure()
	switch {
	case m.record.Failure != "":
	case !m.record.Written:
		m.begin()
	case m.record.Finished:
		m.reportHealth()
	default:
		m.advance()
	}
	m.giveUpIfFailed()
}

func (m *member) giveUpIfFailed() {
	if m.record.Attempt == m.spec.Attempt && m.record.Failure != "" {
		if m.revoke(); m.isReverted() && m.Workload.Hold != nil {
			// The member's own operator can go back with the hub down.
			m.grant = rollouts.Grant{Revision: m.Workload.Template, Mode: rollouts.GrantRestore}
		}
		m.dropPlanned()
		m.report(fleet.MemberFailed, "%s", m.record.Failure)
	}
}

// idle reports on a member to which no step is open.
func (m *member) idle() {
	switch obstacle := m.obstacle(); {
	case obstacle != "":
		m.report(fleet.MemberBlocked, "%s", obstacle)
	case !m.isArmed():
		m.report(fleet.MemberIdle, "%s", m.Rollout.Status.Message)
	default:
		m.report(fleet.MemberIdle, "")
	}
}

// obstacle says what a person has to mend before the member can take part.
func (m *member) obstacle() string {
	if m.Rollout.Spec.Disabled {
		return "Rollout " + m.Rollout.Name + " is disabled in the cluster"
	}
	if m.spec.Release == nil || m.spec.Seat == nil || m.spec.OutcomeOf(m.spec.Attempt).TurnedBack() {
		return ""
	}
	if m.holdsOthersChange() && !m.hasPlugin() && m.spec.Change == nil && m.hasEnded() {
		return "another writer's change is held, and would pass no canary if the cluster caught up with it: revert or release it"
	}
	if m.holdsOthersChange() && m.isStrategyFrozen() {
		return "the style and routing cannot change while another writer's template is held: revert it"
	}
	for _, container := range slices.Sorted(maps.Keys(m.spec.Release.Images)) {
		// A plugin's release brings its own template, which the hub has checked.
		if _, exists := m.Images[container]; !exists && !m.hasPlugin() {
			return m.spec.Rollout.Subject() + " has no container named " + container +
				", only " + strings.Join(slices.Sorted(maps.Keys(m.Images)), ", ")
		}
	}
	return ""
}

func (m *member) mayBegin() bool {
	return m.openStep() > 0 && m.obstacle() == ""
}

// begin enters the attempt once a step is open. What keeps it from that has until the deadline.
func (m *member) begin() {
	if !m.mayBegin() {
		m.idle()
		return
	}
	var late string
	if !m.isArmed() || m.isStrategyFrozen() {
		if m.report(fleet.MemberProgressing, "%s", m.Rollout.Status.Message); m.Gate.Paused || !m.overdue() {
			return
		}
		late = cmp.Or(m.Rollout.Status.Message, "changes are not held")
	}
	if m.spec.Change != nil {
		m.take()
	} else {
		m.write()
	}
	if m.Fault != "" && m.plan.Write != nil && m.overdue() {
		late = m.Fault
	}
	if late != "" && m.record.Attempt == m.spec.Attempt && !m.record.Dropped {
		m.fail("the release did not begin within %s (%s)", m.deadline(), late)
		m.giveUpIfFailed()
	}
}

// write grants the release's template, and then writes it.
func (m *member) write() {
	if m.Rendered == "" {
		m.plan.Render = true
		return
	}
	r, w := &m.record, m.Workload
	if m.holdsOthersChange() {
		r.Displaced = w.Template
	}
	if r.Displaced = cmp.Or(m.SetAside, r.Displaced); r.Displaced == m.Rendered {
		// The other writer wants what the release does, so going back takes it away.
		r.Displaced = ""
	}
	if r.released(w.Template) && !r.Finished {
		r.Abandoned = w.Template
	}
	m.enter(m.Rendered)
	r.ID = m.rolloutID()

	m.grantOpenSteps()
	if w.Template != r.Revision {
		m.plan.Write = &Write{Revision: r.Revision, Attempt: r.Attempt}
	}
	m.plan.Report.Step = 1
	m.report(fleet.MemberProgressing, "")
}

// enter records the start of the Assignment's attempt, and drops what was planned on the way to it.
func (m *member) enter(revision string) {
	r := &m.record
	switch {
	case r.Attempt != m.spec.Attempt:
		r.Round = 0
	case r.Dropped:
		r.Round++
	}
	r.Before, r.OverStrays = r.Fallback(), r.OverStrays && !r.Finished || m.isCutShort()
	r.Attempt, r.Revision = m.spec.Attempt, revision
	r.Taken, m.grant = false, rollouts.Grant{}
	r.forgetProgress()
	r.forgetRestoring()
	m.dropPlanned()
}

// dropPlanned takes back the write and the wait that this decision has planned so far.
func (m *member) dropPlanned() {
	m.plan.Write, m.plan.Wait, m.plan.Report.NotReadySince = nil, 0, nil
}

// advance passes the open steps on, and reports what the engine has echoed.
func (m *member) advance() {
	m.grantOpenSteps()
	report := &m.plan.Report
	release, current := m.echo()
	current = current && release.Attempt == m.record.grantedAttempt()

	report.Step = 1
	if m.LastReport.Attempt == m.spec.Attempt {
		report.Step = max(1, m.LastReport.Step)
	}
	switch {
	case m.lacksChange():
		// A later commit has come. The hub starts another attempt, or a person decides.
		m.report(fleet.MemberProgressing, "")
		return
	case m.Workload.Hold == nil:
		report.Step = m.steps() + 1
		m.report(fleet.MemberProgressing, "not all pods are updated and available")
	case !current:
		m.report(fleet.MemberProgressing, "")
	default:
		report.Step, report.UpdatedReplicas, report.UpdatedReadyReplicas = release.CurrentStepIndex, release.Replicas, release.ReadyReplicas
		resting := release.CurrentStepState == rollouts.StepPaused || release.CurrentStepState == rollouts.StepReady
		if release.FinalisingStep != "" {
			report.Step, resting = m.steps()+1, false
		}
		if resting && release.NotReadySince == nil {
			m.reportRest(release)
			return
		}
		m.report(fleet.MemberProgressing, "%s", release.Message)
	}

	// The engine times the steps too, but only while it holds the workload and can see it.
	if !m.Gate.Paused && m.overdue() {
		m.fail("step %d was not ready within %s%s", report.Step, m.deadline(), text.InBrackets(cmp.Or(report.Message, m.Rollout.Status.Message)))
	}
}

// reportHealth keeps watch over a finished member until the attempt ends.
func (m *member) reportHealth() {
	report := &m.plan.Report
	report.Step = m.steps() + 1
	if !m.record.IsFinishedButDown(m.Workload) {
		m.report(fleet.MemberDone, "")
		return
	}
	m.report(fleet.MemberProgressing, "%s has too few available pods", m.spec.Rollout.Subject())
	if m.Crashes.Any {
		report.Reason = fleet.MemberPauseRestarted
	}
	switch {
	case m.spec.Suspended:
	case m.Crashes.Loop != "":
		// Each restart may make the pods ready for a moment, so the deadline would never come.
		m.fail("%s", m.Crashes.Loop)
	case m.overdue():
		m.fail("%s for %s after the release", report.Message, m.deadline())
	}
}

func (m *member) grantOpenSteps() {
	m.grant = rollouts.Grant{Attempt: m.record.grantedAttempt(), Revision: m.record.Revision, Step: m.openStep(), Mode: rollouts.GrantAdvance}
}

func (m *member) openStep() int32 {
	if m.spec.Seat == nil || m.spec.Release == nil || m.spec.Suspended {
		return 0
	}
	return m.Gate.OpenStep(*m.spec.Seat, m.steps())
}

// isHeldOut reports whether the member's bit in the Gate is set, so that the attempt goes on without it.
func (m *member) isHeldOut() bool {
	return m.spec.Seat != nil && m.Gate != nil && m.Gate.Attempt == m.spec.Attempt && m.Gate.Direction == fleet.DirectionForward && m.Gate.Holds(m.spec.Seat.Index)
}

func (m *member) steps() int32 {
	return int32(len(m.spec.Rollout.Strategy.Progression().Steps)) //nolint:gosec // The schema allows 50.
}
