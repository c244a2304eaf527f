package progress

import (
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// reset forgets everything: there is no workload to have a release.
func (m *machine) reset(format string, args ...any) {
	m.status = rollouts.RolloutStatus{Phase: rollouts.PhaseInitial}
	m.release = rollouts.CanaryStatus{}
	m.say(format, args...)
}

// awaitWorkload leaves nothing in the network for a workload that is gone.
func (m *machine) awaitWorkload() {
	if m.clearNetwork() {
		m.reset("waiting for %s to be created", m.spec.Subject())
	}
}

// reportProblem holds a release where it is while the workload is out of reach.
func (m *machine) reportProblem() {
	if InRelease(&m.status) {
		m.say("%s", m.Workload.Problem)
		m.release.Message = m.Workload.Problem
	} else {
		m.reset("%s", m.Workload.Problem)
	}
	m.stalled = rollouts.ReasonUnusableWorkload
}

// rest handles a workload that is in its owner's hands.
func (m *machine) rest() {
	if InRelease(&m.status) {
		ending := workload.Reverted
		if m.isFinalising() {
			ending = workload.Promoted
		}
		if m.handBack(ending) || !m.unpinAfterRevert() {
			m.watchLeftover()
			return
		}
		m.conclude()
		m.setCondition(rollouts.ConditionSucceeded, ending == workload.Promoted && m.release.ExemptReplicas == nil, "")
	}
	if m.Workload.NotIntercepting != "" {
		m.reset("waiting until changes to %s are held: %s", m.spec.Subject(), m.Workload.NotIntercepting)
		return
	}

	m.status.Phase = rollouts.PhaseHealthy
	if m.release.CurrentStepIndex == 0 {
		m.release.CurrentStepIndex = m.lastStep()
	}
	m.enter(rollouts.StepCompleted)
	m.release.NextStepIndex = noNextStep
	m.release.RolloutHash = Hash(m.spec)
	if m.Workload.Observed {
		m.observeWorkload()
	}

	switch succeeded := m.status.Condition(rollouts.ConditionSucceeded); {
	case succeeded.Type == "":
		m.say("the next change to %s starts a release", m.spec.Subject())
	case isTrue(succeeded):
		m.say("the release is complete")
	default:
		m.say("the release was rolled back")
	}
}

func (m *machine) disable() {
	m.status.Phase = rollouts.PhaseDisabling
	if !m.clearNetwork() || m.handBack(workload.Dismissed) {
		return
	}
	m.conclude()
	m.status.Phase = rollouts.PhaseDisabled
	m.say("disabled: changes to %s are not held", m.spec.Subject())
}

func (m *machine) terminate() {
	m.status.Phase = rollouts.PhaseTerminating
	if m.letGo() {
		m.setCondition(rollouts.ConditionTerminating, true, rollouts.ReasonInTerminating)
		return
	}
	m.conclude()
	m.setCondition(rollouts.ConditionTerminating, false, rollouts.ReasonCompleted)
	m.say("deleted")
	m.plan.Finalized = true
}

// letGo plans what a deleted Rollout owes its workload, and reports whether any of that is left to do.
func (m *machine) letGo() bool {
	w := m.Workload
	if m.spec.OnDelete != rollouts.DeletePolicyHold || w.Hold == nil {
		return !m.clearNetwork() || m.handBack(workload.Dismissed)
	}
	// Nothing would ever remove an extra canary or a plugin's, or keep requests from pods that routes have kept them from.
	if w.Problem != "" || !w.PromotesByHandBack && w.Plugin == nil && m.status.Traffic == nil {
		return !m.clearNetwork()
	}
	m.say("removing the new pods; %s stays held%s", m.spec.Subject(), text.InBrackets(m.blocker()))
	return !m.retreat()
}

// watchLeftover times what follows a hand-back. It is too late to abort, but not to say so.
func (m *machine) watchLeftover() {
	deadline := m.spec.ProgressDeadlineSeconds
	m.markNotReady()
	if deadline != nil && m.status.Condition(rollouts.ConditionStalled).Reason != rollouts.ReasonDeadlineExceeded {
		m.release.NotReadySince = leaveOutAbsence(m.Input, m.release.NotReadySince)
	}
	if deadline != nil && m.elapsed(m.release.NotReadySince, *deadline) {
		m.stalled = rollouts.ReasonDeadlineExceeded
	}
}

// handBack plans to return the workload, and reports whether any of that is left to do.
func (m *machine) handBack(ending workload.Ending) bool {
	switch w := m.Workload; {
	case w.Hold != nil:
		m.say("handing %s back%s", m.spec.Subject(), text.InBrackets(m.Fault))
	case w.Leftover != "":
		m.say("%s is handed back; waiting for %s%s", m.spec.Subject(), w.Leftover, text.InBrackets(m.blocker()))
	case !w.Found && w.Problem != "" && InRelease(&m.status):
		m.say("cannot hand %s back: %s", m.spec.Subject(), w.Problem)
		m.stalled = rollouts.ReasonUnusableWorkload
		return true
	default:
		return false
	}
	m.plan.HandBack = &ending
	if InRelease(&m.status) {
		m.release.FinalisingStep = rollouts.FinalisingResume
	}
	return true
}

// conclude ends the release, if there is one.
func (m *machine) conclude() {
	if !InRelease(&m.status) {
		return
	}
	m.setCondition(rollouts.ConditionProgressing, false, rollouts.ReasonCompleted)
	m.release.FinalisingStep = rollouts.FinalisingEnd
	m.release.NextStepIndex = noNextStep
	m.release.Message = ""
	m.release.NotReadySince = nil
}
