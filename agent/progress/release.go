package progress

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

const rollbackIDPrefix = "rollback-"

// drive handles a held workload.
func (m *machine) drive() {
	if !m.Workload.Observed {
		m.undecided = true
		m.say("waiting for the controller of %s to observe its latest generation", m.spec.Subject())
		return
	}
	switch {
	case m.isRevert() && (!m.revertsInBatches() || m.isWayBackShut()):
		m.cancel()
		return
	case m.isThirdColour():
		m.refuseThirdColour()
		return
	case m.isNewRelease():
		m.begin()
	}
	m.takeGlass()
	m.status.Phase = rollouts.PhaseProgressing
	m.observeWorkload()
	m.observePods()

	// As long as the workload is held, it is not too late to abort.
	if !m.isFinalising() || m.takeAbort() {
		m.takeRequests()
		m.watchReadiness()
		m.judgePods()
		m.advance()
	}
	if m.isFinalising() {
		if m.clearNetwork() {
			m.handBack(workload.Promoted)
		}
		return
	}
	if !m.isAborted() && !m.isTrafficLeaving(m.stepGoal()) {
		m.ensurePods()
	}
	if m.watchDeadline(); m.isAborted() {
		m.plan.Ensure, m.plan.Labels = nil, nil
		m.abort()
		return
	}
	m.explain()
}

func (m *machine) ensurePods() {
	m.plan.Ensure = new(m.stoppedTarget(workload.Target{
		Step:    m.stepIndex(),
		Updated: m.wanted(),
		Size:    m.widestStep(),
		Drain:   m.drains(),
		Promote: m.isPromoting() && m.oldPodsMayGo(),
		Exempt:  m.exempt(),
	}))
	if m.drains() && m.Workload.Abandoned > 0 && m.isWayBackShut() {
		// An abandoned revision's pods stay until new ones replace them.
		m.plan.Ensure.Drain, m.awaitsConfig = false, m.wanted() == 0
	}
	if canary := m.spec.Strategy.Canary; canary != nil {
		m.plan.Ensure.PodMetadata = canary.PatchPodTemplateMetadata
	}
	m.plan.Labels = append(m.exemptionLabels(), m.batchLabels()...)
}

func (m *machine) isRevert() bool {
	return m.Workload.Reverted || m.grant().Mode == rollouts.GrantRestore
}

// revertsInBatches reports whether a revert goes through the steps like any release.
func (m *machine) revertsInBatches() bool {
	return m.Workload.Reverted && m.Workload.RevertsInBatches && m.spec.Grant == nil &&
		m.Rollout.Annotations[rollouts.RollbackInBatchAnnotation] == "true" && !m.Rollout.RoutesTraffic()
}

// isThirdColour reports whether a third revision has come while blue and green
// both run. Under a grant, the pods of a dropped revision just go.
func (m *machine) isThirdColour() bool {
	return m.Workload.Hold.Style == rollouts.StyleBlueGreen && m.spec.Grant == nil && InRelease(&m.status) &&
		m.release.Revision != m.Workload.Revision && m.Workload.Abandoned > 0 && !m.isFinalising() && !m.isCancelling()
}

// refuseThirdColour leaves the release of the second revision as it is, so that it
// goes on if that template returns. An abort of it makes room for the third.
func (m *machine) refuseThirdColour() {
	m.takeAbort()
	if m.isAborted() {
		m.retreat()
		m.say("aborting revision %s, so that revision %s can start%s", m.release.Revision, m.Workload.Revision, text.InBrackets(m.blocker()))
		return
	}
	// The second revision's pods are no longer scaled or watched, so requests leave them.
	goal := m.withdrawn()
	if m.route(goal); !m.isTrafficLeaving(goal) {
		m.plan.Ensure = &workload.Target{}
	}
	m.stalled = rollouts.ReasonThirdRevision
	m.say("revision %s is held, as blue-green runs two revisions at a time: roll back to the stable one first, or return to or abort revision %s",
		m.Workload.Revision, m.release.Revision)
}

// isNewRelease reports whether status is about something else than what is held now.
func (m *machine) isNewRelease() bool {
	switch attempt := m.grant().Attempt; {
	case !InRelease(&m.status) || m.release.Revision != m.Workload.Revision:
		return true
	case m.isCancelling():
		return true
	case attempt != "" && attempt != m.release.Attempt:
		return true
	default:
		// The owner has named a new release just as the last one was handed back.
		return m.isFinalising() && m.Workload.RolloutID != "" && m.release.ObservedRolloutID != m.Workload.RolloutID
	}
}

// begin starts the held revision at step 1.
func (m *machine) begin() {
	m.release = rollouts.CanaryStatus{}
	m.release.Attempt = m.grant().Attempt
	m.release.RolloutHash = Hash(m.spec)
	m.goTo(1)
	switch w := m.Workload; {
	case w.Reverted:
		m.release.ExemptReplicas = new(w.Updated)
		m.release.Revision, m.release.ObservedRolloutID = w.Revision, rollbackIDPrefix+w.Revision
	case m.spec.Grant == nil && w.Updated > 0 && w.StableHash != w.UpdatedHash && !m.wasAborted():
		// Pods that already run the revision are not taken away to fit the first step.
		m.release.ReleasedReplicas = new(intstr.FromInt32(w.Updated))
	}
	m.removeCondition(rollouts.ConditionSucceeded)
	m.setCondition(rollouts.ConditionProgressing, true, rollouts.ReasonInRolling)
}

// cancel hands back a workload whose template is a stable one again. It waits
// for no gate, pause or pod.
func (m *machine) cancel() {
	m.status.Phase = rollouts.PhaseProgressing
	m.setCondition(rollouts.ConditionProgressing, true, rollouts.ReasonCancelling)
	m.removeCondition(rollouts.ConditionSucceeded)
	if m.release.CurrentStepIndex == 0 {
		m.goTo(1)
	}
	m.release.Revision, m.release.ObservedRolloutID = m.Workload.Revision, rollbackIDPrefix+m.Workload.Revision
	m.observeWorkload()
	m.release.NotReadySince, m.release.Message = nil, ""

	// The pin keeps requests from the new pods until they are gone, if the template is the pinned one.
	goal := m.withdrawn()
	switch m.route(goal); {
	case m.isTrafficLeaving(goal):
		m.explainCleanUp()
	case m.isWayBackShut():
		m.awaitWayBack()
		m.release.Message = m.lack()
		m.say("going back; waiting, as %s", m.lack())
	case m.Workload.Reverted || m.clearNetwork():
		m.handBack(workload.Reverted)
	}
}

// promote leaves the last step. Where a failure or a grant may still turn the
// release back, the remaining pods are replaced under the hold.
func (m *machine) promote() {
	mayFail := m.spec.ProgressDeadlineSeconds != nil || m.spec.OnFailure == rollouts.FailurePolicyRollback
	underHold := mayFail || m.spec.Grant != nil || m.Workload.KeepsOld || m.Workload.Plugin != nil
	if !underHold || m.Workload.PromotesByHandBack {
		m.finalise()
		return
	}
	m.release.FinalisingStep = rollouts.FinalisingPromote
	m.release.NotReadySince = nil
	m.forgetInterruptions()
	m.release.LastUpdateTime = m.stamp()
}

func (m *machine) finalise() {
	m.enter(rollouts.StepCompleted)
	m.release.NextStepIndex = noNextStep
	m.release.Message = ""
	m.release.NotReadySince = nil
	m.setCondition(rollouts.ConditionProgressing, true, rollouts.ReasonFinalising)
}

func (m *machine) isPromoting() bool {
	return m.release.FinalisingStep == rollouts.FinalisingPromote || m.release.FinalisingStep == rollouts.FinalisingRouteToNew
}

func (m *machine) isFinalising() bool {
	return m.status.Condition(rollouts.ConditionProgressing).Reason == rollouts.ReasonFinalising
}

func (m *machine) isCancelling() bool {
	return m.status.Condition(rollouts.ConditionProgressing).Reason == rollouts.ReasonCancelling
}

// grant returns the grant if it is for the held template, and otherwise a grant of zero.
func (m *machine) grant() rollouts.Grant {
	if grant := m.spec.Grant; grant != nil && grant.Revision == m.Workload.Template {
		return *grant
	}
	return rollouts.Grant{}
}

// mayEnter reports whether a step is granted. The promotion is one past the last.
func (m *machine) mayEnter(step int32) bool {
	return m.spec.Grant == nil || m.grant().Step >= step
}

func (m *machine) observeWorkload() {
	w := m.Workload
	if w.RolloutID != "" || m.release.Revision != w.Revision || m.release.ObservedRolloutID != rollbackIDPrefix+w.Revision {
		m.release.ObservedRolloutID = cmp.Or(w.RolloutID, w.Revision)
	}
	m.release.Revision = w.Revision
	m.release.ObservedWorkloadGeneration = w.Generation
}

func (m *machine) observePods() {
	m.release.StableRevision = m.Workload.StableHash
	m.release.PodTemplateHash = m.Workload.UpdatedHash
	m.release.Replicas = m.Workload.Updated
	m.release.ReadyReplicas = m.Workload.UpdatedReady
}
