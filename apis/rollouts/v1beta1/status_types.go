package v1beta1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// RolloutStatus says where a release is. No field is required, because older
// clients write the whole status and omit the fields that they do not know.
type RolloutStatus struct {
	// observedGeneration is the last generation that was handled.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// phase is Initial, Healthy, Progressing, Disabling, Disabled or Terminating.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// message says in a sentence what is awaited, and names the pod or object that holds it up.
	// +optional
	Message string `json:"message,omitempty"`
	// currentStepIndex mirrors canaryStatus or blueGreenStatus, and is read-only.
	// +optional
	CurrentStepIndex int32 `json:"currentStepIndex,omitempty"`
	// currentStepState mirrors canaryStatus or blueGreenStatus, and is read-only.
	// +optional
	CurrentStepState StepState `json:"currentStepState,omitempty"`
	// canaryStatus is the release of a canary strategy. If Argo CD tracks the Rollout, it repeats blueGreenStatus too.
	// +optional
	CanaryStatus *CanaryStatus `json:"canaryStatus,omitempty"`
	// blueGreenStatus is the release of a blue-green strategy.
	// +optional
	BlueGreenStatus *BlueGreenStatus `json:"blueGreenStatus,omitempty"`
	// traffic is what the release has set in the network. It is unset when nothing is.
	// +optional
	Traffic *TrafficStatus `json:"traffic,omitempty"`
	// conditions are Progressing, Succeeded and Terminating, and Ready,
	// Reconciling and Stalled as kstatus reads them. ConfigMissing warns that a rollback would be blocked.
	// +optional
	// +listType=atomic
	Conditions []Condition `json:"conditions,omitempty"`
}

// Release returns whichever sub-status is set, under the canary names, or an
// empty one. The copy is shallow: DeepCopy it to change what it points to.
func (s *RolloutStatus) Release() CanaryStatus {
	switch {
	case s.CanaryStatus != nil && !s.isBlueGreenEdited():
		return *s.CanaryStatus
	case s.BlueGreenStatus != nil:
		return CanaryStatus(*s.BlueGreenStatus)
	default:
		return CanaryStatus{}
	}
}

// isBlueGreenEdited reports whether a client has approved or jumped in blueGreenStatus, while canaryStatus repeats that for Argo CD.
func (s *RolloutStatus) isBlueGreenEdited() bool {
	blueGreen := s.BlueGreenStatus
	if blueGreen == nil {
		return false
	}
	jumps := blueGreen.NextStepIndex != s.CanaryStatus.NextStepIndex && blueGreen.NextStepIndex > 0 && blueGreen.NextStepIndex != blueGreen.CurrentStepIndex+1
	return jumps || blueGreen.CurrentStepState != s.CurrentStepState
}

// InFlight reports whether a release has begun, and has neither completed nor been reverted.
// The phase alone does not tell: an aborted Rollout that Argo CD tracks is Healthy.
func (s *RolloutStatus) InFlight() bool {
	return s.Phase == PhaseProgressing || s.Phase == PhaseHealthy && s.CurrentStepState == StepAborted
}

// Condition returns the condition of a type, or an empty one.
func (s *RolloutStatus) Condition(conditionType ConditionType) Condition {
	for _, condition := range s.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{}
}

// Phase sums a Rollout up in a word.
type Phase string

// The phases of a Rollout.
const (
	PhaseInitial     Phase = "Initial"
	PhaseHealthy     Phase = "Healthy"
	PhaseProgressing Phase = "Progressing"
	PhaseDisabling   Phase = "Disabling"
	PhaseDisabled    Phase = "Disabled"
	PhaseTerminating Phase = "Terminating"
)

// StepState is the stage that the current step is in.
type StepState string

// The states of a step, in order, and those of an abort.
const (
	StepBeforeUpgrade  StepState = "BeforeStepUpgrade"
	StepUpgrade        StepState = "StepUpgrade"
	StepTrafficRouting StepState = "StepTrafficRouting"
	StepPaused         StepState = "StepPaused"
	StepReady          StepState = "StepReady"
	StepCompleted      StepState = "Completed"
	StepAborting       StepState = "Aborting"
	StepAborted        StepState = "Aborted"
)

// FinalisingStep is a stage after the last step.
type FinalisingStep string

const (
	// FinalisingPromote replaces the remaining pods while the workload is still
	// held, so that the release can still be aborted.
	FinalisingPromote FinalisingStep = "PromoteWorkload"
	// FinalisingRouteToNew is the promotion of a blue-green release, while all traffic moves to the new pods.
	FinalisingRouteToNew FinalisingStep = "FinalisingStepRouteTrafficToNew"
	// FinalisingResume hands the workload back.
	FinalisingResume FinalisingStep = "ResumeWorkload"
	// FinalisingEnd means that nothing is left to do.
	FinalisingEnd FinalisingStep = "END"
)

// CanaryStatus is the release of a canary strategy.
type CanaryStatus struct {
	ReleaseStatus `json:",inline"`

	// canaryRevision identifies the revision that is being released.
	// +optional
	Revision string `json:"canaryRevision,omitempty"`
	// canaryReplicas is the number of new pods.
	// +optional
	Replicas int32 `json:"canaryReplicas"`
	// canaryReadyReplicas is the number of new pods that are ready.
	// +optional
	ReadyReplicas int32 `json:"canaryReadyReplicas"`
}

// BlueGreenStatus is the release of a blue-green strategy.
type BlueGreenStatus struct {
	ReleaseStatus `json:",inline"`

	// updatedRevision identifies the revision that is being released.
	// +optional
	Revision string `json:"updatedRevision,omitempty"`
	// updatedReplicas is the number of new pods.
	// +optional
	Replicas int32 `json:"updatedReplicas"`
	// updatedReadyReplicas is the number of new pods that are ready.
	// +optional
	ReadyReplicas int32 `json:"updatedReadyReplicas"`
}

// ReleaseStatus is what the sub-statuses share.
type ReleaseStatus struct {
	// currentStepIndex is the current step, from 1.
	// +optional
	// +kubebuilder:validation:Minimum=-2147483648
	// +kubebuilder:validation:Maximum=2147483647
	CurrentStepIndex int32 `json:"currentStepIndex"`
	// currentStepState is the stage of the current step: BeforeStepUpgrade, StepUpgrade,
	// StepTrafficRouting, StepPaused, StepReady or Completed, or else Aborting or Aborted.
	// Change StepPaused to StepReady to approve it.
	// +optional
	CurrentStepState StepState `json:"currentStepState,omitempty"`
	// nextStepIndex is the step after this one, or -1. Set it to jump.
	// +optional
	// +kubebuilder:validation:Minimum=-2147483648
	// +kubebuilder:validation:Maximum=2147483647
	NextStepIndex int32 `json:"nextStepIndex"`
	// finalisingStep is the stage after the last step, such as PromoteWorkload. END means that nothing is left to do.
	// +optional
	FinalisingStep FinalisingStep `json:"finalisingStep,omitempty"`
	// stableRevision is the revision label value of the old pods.
	// +optional
	StableRevision string `json:"stableRevision,omitempty"`
	// podTemplateHash is the revision label value of the new pods.
	// +optional
	PodTemplateHash string `json:"podTemplateHash,omitempty"`
	// observedWorkloadGeneration is the workload's generation that this status describes.
	// +optional
	ObservedWorkloadGeneration int64 `json:"observedWorkloadGeneration,omitempty"`
	// observedRolloutID names the release.
	// +optional
	ObservedRolloutID string `json:"observedRolloutID,omitempty"`
	// rolloutHash identifies the steps that are being run.
	// +optional
	RolloutHash string `json:"rolloutHash,omitempty"`
	// resourcePluginStatus holds the resource plugin's latest answers, oldest first.
	// +optional
	// +listType=atomic
	ResourcePluginStatus []ResourcePluginStatus `json:"resourcePluginStatus,omitempty"`
	// message names what holds the step up, if anything does.
	// +optional
	Message string `json:"message,omitempty"`
	// lastUpdateTime is the last transition, or when the pods were ready again after an
	// interruption. A timed pause counts from it.
	// +optional
	LastUpdateTime *metav1.Time `json:"lastUpdateTime,omitempty"`
	// releasedReplicas is the widest step that was entered. A jump back or an
	// edit of the steps does not take new pods away.
	// +optional
	ReleasedReplicas *intstr.IntOrString `json:"releasedReplicas,omitempty"`
	// exemptReplicas is set in a rollback in batches: the number of pods that never
	// left the revision, and that the steps do not count.
	// +optional
	ExemptReplicas *int32 `json:"exemptReplicas,omitempty"`
	// notReadySince is set while the pods are not as the step wants them. The progress deadline
	// counts from it. It moves up when the pods make progress, and when the agent returns from an outage.
	// +optional
	NotReadySince *metav1.Time `json:"notReadySince,omitempty"`
	// bestProgress is how far the pods have come while notReadySince is set. Only getting further is progress.
	// +optional
	BestProgress *PodProgress `json:"bestProgress,omitempty"`
	// interrupted is true while a step that was ready has lost the readiness that its pause counts.
	// +optional
	Interrupted bool `json:"interrupted,omitempty"`
	// interruptedSince is the first of the step's latest series of interruptions, which share one progress deadline.
	// +optional
	InterruptedSince *metav1.Time `json:"interruptedSince,omitempty"`
	// podHealth is what the new pods are judged against.
	// +optional
	PodHealth *PodHealthStatus `json:"podHealth,omitempty"`
	// analysis says where each metric gate stands.
	// +optional
	// +listType=atomic
	Analysis []AnalysisStatus `json:"analysis,omitempty"`
	// failure says why the release stopped, until it is retried or replaced.
	// +optional
	Failure *Failure `json:"failure,omitempty"`
	// attempt echoes the attempt of spec.grant once the granted template is being released.
	// +optional
	Attempt string `json:"attempt,omitempty"`
	// awaitedGrant is true when the step turned ready before the next one was
	// granted, so that its pause is kept by the grant's writer.
	// +optional
	AwaitedGrant bool `json:"awaitedGrant,omitempty"`
}

// PodProgress is how far the pods of a step have come.
type PodProgress struct {
	// available is the most new pods that have been available at once.
	// +optional
	Available int32 `json:"available,omitempty"`
	// outdated is the fewest other pods that there have been.
	// +optional
	Outdated int32 `json:"outdated,omitempty"`
	// abandoned is the fewest pods that there have been of neither the new nor the stable revision.
	// +optional
	Abandoned int32 `json:"abandoned,omitempty"`
}

// Failure says why a release stopped.
type Failure struct {
	// reason is the cause in a word.
	// +optional
	Reason string `json:"reason,omitempty"`
	// message is the cause in a sentence.
	// +optional
	Message string `json:"message,omitempty"`
	// aborted is true when the pods are rolled back to the stable revision.
	// +optional
	Aborted bool `json:"aborted,omitempty"`
	// template is the digest of the aborted pod template, once the stable one is to take its place in the workload.
	// +optional
	Template string `json:"template,omitempty"`
}

// Condition is one aspect of a Rollout. Unlike metav1.Condition it allows an
// empty reason, as stored Rollouts have.
type Condition struct {
	// type names the condition.
	// +optional
	Type ConditionType `json:"type,omitempty"`
	// status is True, False or Unknown.
	// +optional
	Status corev1.ConditionStatus `json:"status,omitempty"`
	// reason is the cause in a word.
	// +optional
	Reason string `json:"reason"`
	// message is the cause in a sentence.
	// +optional
	Message string `json:"message"`
	// lastUpdateTime is when the status or the reason last changed.
	// +optional
	LastUpdateTime metav1.Time `json:"lastUpdateTime,omitzero"`
	// lastTransitionTime is when the status last changed.
	// +optional
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
}

// ConditionType is an aspect of a Rollout.
type ConditionType string

// The conditions of a Rollout.
const (
	ConditionProgressing ConditionType = "Progressing"
	ConditionSucceeded   ConditionType = "Succeeded"
	ConditionTerminating ConditionType = "Terminating"
	ConditionReady       ConditionType = "Ready"
	ConditionReconciling ConditionType = "Reconciling"
	ConditionStalled     ConditionType = "Stalled"
	// ConditionConfigMissing is true if a rollback needs a ConfigMap or a Secret that
	// does not exist, unknown if that cannot be told, and otherwise absent.
	ConditionConfigMissing ConditionType = "ConfigMissing"
)

// Reasons of the Progressing and Terminating conditions.
const (
	ReasonInitializing  = "Initializing"
	ReasonInRolling     = "InRolling"
	ReasonPaused        = "Paused"
	ReasonFinalising    = "Finalising"
	ReasonCancelling    = "Cancelling"
	ReasonCompleted     = "Completed"
	ReasonInTerminating = "InTerminating"
)

// Reasons of a failure and of the Stalled condition.
const (
	ReasonDeadlineExceeded = "ProgressDeadlineExceeded"
	ReasonPodCrashing      = "PodCrashing"
	ReasonPodCannotStart   = "PodCannotStart"
	ReasonAnalysisFailed   = "AnalysisFailed"
	ReasonAbortRequested   = "AbortRequested"
	ReasonGrantRevoked     = "GrantRevoked"
	ReasonThirdRevision    = "ThirdRevision"
	ReasonUnusableRouting  = "UnusableRouting"
	ReasonUnusableWorkload = "UnusableWorkload"
	ReasonUnsteppable      = "StrategyForbidsStep"
	ReasonWorkloadChanged  = "WorkloadChanged"
	ReasonLeftToKruise     = "LeftToKruiseRollouts"
	ReasonConfigMissing    = "ConfigMissing"
	ReasonUnchecked        = "Unchecked"
)
