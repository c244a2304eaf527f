package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Decision is a person's word on one attempt. Creating one needs the RBAC verb
// of its action, in lower case, on the FleetRollout.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleetroll
// +kubebuilder:printcolumn:name="FleetRollout",type=string,JSONPath=".spec.fleetRollout"
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=".spec.attempt"
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=".spec.action"
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=".spec.wave"
// +kubebuilder:printcolumn:name="Step",type=integer,JSONPath=".spec.step"
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=".spec.by"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
type Decision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the decision. It never changes.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a Decision cannot change"
	Spec DecisionSpec `json:"spec"`
}

// DecisionList is a list of Decisions.
//
// +kubebuilder:object:root=true
type DecisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Decision `json:"items"`
}

// DecisionSpec is a person's word on one attempt.
//
// +kubebuilder:validation:XValidation:rule="has(self.wave) || !has(self.step)",message="an approval of a step names its wave"
// +kubebuilder:validation:XValidation:rule="self.action == 'Approve' || !has(self.wave)",message="only an approval names a wave",fieldPath=".wave"
// +kubebuilder:validation:XValidation:rule="(self.action == 'Skip') == has(self.clusterSelector)",message="Skip needs a clusterSelector, and no other action takes one",fieldPath=".clusterSelector"
// +kubebuilder:validation:XValidation:rule="self.action != 'Expedite' || has(self.reason) && size(self.reason) > 0",message="Expedite needs a reason",fieldPath=".reason"
type DecisionSpec struct {
	// fleetRollout is the name of the FleetRollout, in this namespace.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	FleetRollout string `json:"fleetRollout"`
	// attempt is the attempt that the decision is about, as the FleetRollout's status shows it.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Attempt string `json:"attempt"`
	// action is what was decided. Approve ends one pause, timed or not, for a whole wave.
	// Pause opens no further step until Resume. Abort rolls the attempt back, and Retry
	// starts a new one. Skip leaves some clusters out. Expedite lifts timed pauses and
	// windows. Undo rolls back the last completed release.
	// +required
	Action Action `json:"action"`
	// wave is the wave of the approved pause, as the FleetRollout's status shows it.
	// An approval with no wave and no step lets a change without a new name start. One with a wave
	// and no step lets that wave run a change which differs from what earlier waves ran.
	// +optional
	// +kubebuilder:validation:MaxLength=127
	Wave string `json:"wave,omitempty"`
	// step is the step of the approved pause, as the FleetRollout's status shows it.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Step int32 `json:"step,omitempty"`
	// clusterSelector selects the clusters to skip, by the labels that they have now.
	// Each also has its name as the label fleetroll.io/cluster.
	// +optional
	ClusterSelector *ClusterSelector `json:"clusterSelector,omitempty"`
	// reason says why, for the record. Expedite needs one.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Reason string `json:"reason,omitempty"`
	// by is who decided. It must be the name of the user who creates the Decision.
	// +required
	// +kubebuilder:validation:MaxLength=1024
	By string `json:"by"`
}

// Action is what a person decided.
//
// +kubebuilder:validation:Enum=Approve;Pause;Resume;Abort;Retry;Skip;Expedite;Undo
type Action string

const (
	// ActionApprove ends one pause, timed or not, for a whole wave.
	ActionApprove Action = "Approve"
	// ActionPause opens no further step, until ActionResume.
	ActionPause Action = "Pause"
	// ActionResume ends ActionPause.
	ActionResume Action = "Resume"
	// ActionAbort rolls a running attempt back.
	ActionAbort Action = "Abort"
	// ActionRetry starts a new attempt at the same release.
	ActionRetry Action = "Retry"
	// ActionSkip leaves some clusters out of the attempt.
	ActionSkip Action = "Skip"
	// ActionExpedite lifts the attempt's timed pauses and windows.
	ActionExpedite Action = "Expedite"
	// ActionUndo rolls back the last completed release.
	ActionUndo Action = "Undo"
)

// TakenDecision is the hub's record of a Decision. It holds even if the Decision is deleted.
type TakenDecision struct {
	// name is the Decision's name.
	// +required
	Name string `json:"name"`
	// time is when it was created.
	// +required
	Time metav1.Time `json:"time"`
	// action is what was decided.
	// +required
	Action Action `json:"action"`
	// by is who decided.
	// +required
	By string `json:"by"`
	// reason is why, in that person's words.
	// +optional
	Reason string `json:"reason,omitempty"`
	// wave is the wave of an approval.
	// +optional
	Wave string `json:"wave,omitempty"`
	// step is the step of an approval.
	// +optional
	Step int32 `json:"step,omitempty"`
	// refusal says why the Decision had no effect, if it had none.
	// +optional
	Refusal string `json:"refusal,omitempty"`
}
