package progress

import (
	"cmp"
	"fmt"

	"github.com/fleetroll/fleetroll/agent/podhealth"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// takeFailureRequests acts on requests to abort and to retry.
func (m *machine) takeFailureRequests() {
	switch {
	case m.takeAbort():
	case !m.isAsked(rollouts.RetryAnnotation) || m.spec.Grant != nil:
	case m.isAborted():
		m.begin()
		m.observeWorkload()
		m.observePods()
	default:
		m.overruleFailure()
	}
}

// takeAbort reports whether an abort is asked for.
func (m *machine) takeAbort() bool {
	switch {
	case m.grant().Mode == rollouts.GrantAbort:
		m.fail(rollouts.ReasonGrantRevoked, "the grant was revoked", true)
	case m.isAsked(rollouts.AbortAnnotation):
		m.fail(rollouts.ReasonAbortRequested, "an abort was requested", true)
	default:
		return false
	}
	return true
}

func (m *machine) isAsked(annotation string) bool {
	return m.Rollout.Annotations[annotation] == m.release.Revision
}

// watchDeadline fails a release whose pods have not been ready for too long,
// whether they never were or have stopped being so.
func (m *machine) watchDeadline() {
	if m.isAborted() {
		return
	}
	m.takePluginFailure()
	state := m.release.CurrentStepState
	// A pause keeps a step from leaving its state, and must not use up its deadline.
	underWay := (state == rollouts.StepUpgrade || state == rollouts.StepTrafficRouting) && !m.spec.Strategy.Paused
	if m.isReady() && !underWay && !m.isUnroutable() {
		m.release.NotReadySince = nil
	} else {
		m.markNotReady()
	}

	deadline := m.spec.ProgressDeadlineSeconds
	// A release that is not allowed its pods cannot be late with them.
	allowed := state != rollouts.StepBeforeUpgrade || m.mayBegin()
	timed := deadline != nil && allowed && m.release.NotReadySince != nil && m.release.Failure == nil
	if timed {
		m.release.NotReadySince = leaveOutAbsence(m.Input, m.release.NotReadySince)
	}
	if timed && m.elapsed(m.release.NotReadySince, *deadline) {
		m.fail(rollouts.ReasonDeadlineExceeded, fmt.Sprintf("%s was not ready within %ds: %s", m.stepName(), *deadline, cmp.Or(m.blocker(), m.podCounts())), false)
	}
	if failure := m.release.Failure; failure != nil {
		m.fail(failure.Reason, failure.Message, m.spec.OnFailure == rollouts.FailurePolicyRollback)
	}
}

// markNotReady starts the time that a deadline counts, unless it runs already.
func (m *machine) markNotReady() {
	m.release.NotReadySince, m.release.BestProgress = runClock(m.Input, m.release)
}

// fail keeps the first cause.
func (m *machine) fail(reason, message string, abort bool) {
	if m.release.Failure == nil {
		m.release.Failure = &rollouts.Failure{Reason: reason, Message: message}
	}
	// A rollback in batches has no better revision to return to, so it only stops.
	m.release.Failure.Aborted = m.release.Failure.Aborted || abort && m.release.ExemptReplicas == nil
}

// overruleFailure lets a failed release go on, on a person's word. Under a grant
// that word belongs to the grant's writer.
func (m *machine) overruleFailure() {
	if m.spec.Grant == nil && m.release.Failure != nil {
		m.release.Failure, m.release.NotReadySince = nil, nil
		m.forgetInterruptions()
		m.release.PodHealth = podhealth.Reset(m.healthInput())
		analysis.Reset(m.release.Analysis)
	}
}

func (m *machine) isAborted() bool {
	return m.release.Failure != nil && m.release.Failure.Aborted
}

// wasAborted reports whether the release that was last written had been aborted.
func (m *machine) wasAborted() bool {
	failure := m.Rollout.Status.Release().Failure
	return failure != nil && failure.Aborted && InRelease(&m.Rollout.Status)
}

// abort returns the pods to the stable revision. The template stays, and so does the hold.
func (m *machine) abort() {
	m.release.ReleasedReplicas, m.release.FinalisingStep = nil, ""
	m.release.NextStepIndex = m.stepAfter(m.release.CurrentStepIndex)

	if !m.retreat() {
		m.enter(rollouts.StepAborting)
		m.markNotReady()
		m.release.Message = cmp.Or(m.blocker(), "new pods have yet to go")
		m.say("aborting, as %s; waiting, as %s", m.release.Failure.Message, m.release.Message)
		return
	}
	m.enter(rollouts.StepAborted)
	m.release.NotReadySince, m.release.Message = nil, ""
	m.stalled = m.release.Failure.Reason
	m.say("aborted, as %s; %s", m.release.Failure.Message, m.wayOut())
}

func (m *machine) wayOut() string {
	if m.spec.Grant != nil {
		return "waiting for a new grant or another template"
	}
	return "waiting for a revert, a new revision or a retry"
}
