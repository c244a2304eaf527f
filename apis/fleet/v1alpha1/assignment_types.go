package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// MaxReportLength is the longest text that a member may report.
const MaxReportLength = 256

// MaxContainers is the most containers that a status names.
const MaxContainers = 32

// MaxHistory is how many attempts the hub remembers, besides the last completed one and the undos that members may have yet to read.
const MaxHistory = 10

// Assignment is one member's part in one FleetRollout. Its name is the
// FleetRollout's UID. The hub writes the spec, in the member's namespace, and the
// agent writes the status.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="FleetRollout",type=string,JSONPath=".spec.name"
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=".status.attempt"
// +kubebuilder:printcolumn:name="Step",type=integer,JSONPath=".status.step"
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=".status.state"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.message"
type Assignment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what the member is to run.
	// +required
	Spec AssignmentSpec `json:"spec"`
	// status is the member's report. It counts only for the generation and the attempt
	// that it names, and while the member's Lease is live.
	// +optional
	Status AssignmentStatus `json:"status,omitzero"`
}

// AssignmentList is a list of Assignments.
//
// +kubebuilder:object:root=true
type AssignmentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Assignment `json:"items"`
}

// AssignmentSpec says what a member is to run.
type AssignmentSpec struct {
	// namespace is the FleetRollout's namespace, and the workload's.
	// +required
	Namespace string `json:"namespace"`
	// name is the FleetRollout's name, and the local Rollout's.
	// +required
	Name string `json:"name"`
	// rollout is the local Rollout's spec, with this member's steps and deadline.
	// +required
	Rollout rollouts.RolloutSpec `json:"rollout"`
	// attempt is the latest attempt, or the one that the member catches up with. It
	// is unset before the first release, and counts only once the Gate names it too.
	// +optional
	Attempt string `json:"attempt,omitempty"`
	// release is what the attempt releases.
	// +optional
	Release *Release `json:"release,omitempty"`
	// change is set if the attempt releases another tool's change, which the member holds or will get.
	// +optional
	Change *Change `json:"change,omitempty"`
	// allowedRevision is the member's held template, once the hub has compared that with what earlier waves run.
	// Outside the first group, no other change of another tool is released.
	// +optional
	AllowedRevision string `json:"allowedRevision,omitempty"`
	// releaseSerial is the Plan's.
	// +optional
	ReleaseSerial int64 `json:"releaseSerial,omitempty"`
	// reserved are the containers whose images spec.release names now. No other tool's change to them is released.
	// +optional
	// +listType=atomic
	Reserved []string `json:"reserved,omitempty"`
	// suspended asks the member to forget a failure in this attempt. It is set from
	// when the FleetCluster is suspended until that has ended and the member has answered.
	// +optional
	Suspended bool `json:"suspended,omitempty"`
	// ratios are the attempt's pooled gates, which the member measures when the Gate asks.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5
	Ratios []Analysis `json:"ratios,omitempty"`
	// seat is the member's position in the attempt's Plan, if it has one.
	// +optional
	Seat *Seat `json:"seat,omitempty"`
	// history says how recent attempts ended, oldest first.
	// +optional
	// +listType=atomic
	History []EndedAttempt `json:"history,omitempty"`
	// withdrawn asks the agent to take back what is in flight and let go of the workload.
	// +optional
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// OutcomeOf returns how an attempt ended, or nothing if that is not known.
func (s *AssignmentSpec) OutcomeOf(attempt string) Outcome {
	for _, ended := range s.History {
		if ended.Attempt == attempt {
			return ended.Outcome
		}
	}
	return ""
}

// LastCompleted returns the last attempt that the fleet completed, if any.
func (s *AssignmentSpec) LastCompleted() string {
	for _, ended := range slices.Backward(s.History) {
		if ended.Outcome.Kept() {
			return ended.Attempt
		}
	}
	return ""
}

// Seat is a member's position in a Plan.
type Seat struct {
	// group is the number of the member's group.
	// +required
	// +kubebuilder:validation:Minimum=0
	Group int32 `json:"group"`
	// index is the number of the member, and of its bit in the Gate.
	// +required
	// +kubebuilder:validation:Minimum=0
	Index int32 `json:"index"`
	// latecomer is the member's number, from 1, among those that joined after the attempt began.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Latecomer int32 `json:"latecomer,omitempty"`
}

// EndedAttempt says how an attempt ended.
type EndedAttempt struct {
	// attempt is the attempt's id.
	// +required
	Attempt string `json:"attempt"`
	// outcome is how it ended.
	// +required
	Outcome Outcome `json:"outcome"`
}

// AssignmentStatus is a member's report.
type AssignmentStatus struct {
	// observedGeneration is the generation that the report answers.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// attempt is the attempt that the report is about.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Attempt string `json:"attempt,omitempty"`
	// state sums the member up in a word.
	// +optional
	State MemberState `json:"state,omitempty"`
	// reason sets some members apart from others of their state: WorkloadMissing,
	// AwaitingChange, AwaitingComparison, Diverged, BrokeGlass, PauseRestarted or AnalysisInconclusive.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Reason MemberReason `json:"reason,omitempty"`
	// step is the step that the member is at.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=51
	Step int32 `json:"step,omitempty"`
	// message names what holds the member up, if anything does.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Message string `json:"message,omitempty"`
	// failure says why the member failed. It stays for the rest of the attempt.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Failure string `json:"failure,omitempty"`
	// notReadySince is when a wait began that the agent's link times against the
	// progress deadline. The local Rollout times the steps themselves.
	// +optional
	NotReadySince *metav1.Time `json:"notReadySince,omitempty"`
	// armed is true once changes to the workload are held.
	// +optional
	Armed bool `json:"armed,omitempty"`
	// onBaseline is true while a rollback would have nothing to do here.
	// +optional
	OnBaseline bool `json:"onBaseline,omitempty"`
	// behind is true if the member has not finished the last attempt that succeeded.
	// +optional
	Behind bool `json:"behind,omitempty"`
	// running holds what a name can be made of, for the template that runs: its
	// images, and its rollout id.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=128
	Running []string `json:"running,omitempty"`
	// containers names those of the workload's template, unless there are too many.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	Containers []string `json:"containers,omitempty"`
	// change is the held change, if it awaits an attempt.
	// +optional
	Change *HeldChange `json:"change,omitempty"`
	// heldRevision is the digest of a pod template that is held without a grant.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	HeldRevision string `json:"heldRevision,omitempty"`
	// fields describes the member's templates, where another tool's changes are released.
	// +optional
	Fields ReportedFields `json:"fields,omitzero"`
	// baselines are the member's last two, newest first. It goes on from them if its own state is deleted.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=2
	Baselines []ReportedBaseline `json:"baselines,omitempty"`
	// interimRevision is the digest of a template that has run on all pods since the baseline.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	InterimRevision string `json:"interimRevision,omitempty"`
	// attemptRevision is the digest of the template that the member's last attempt gave it, until that is rolled back or is the baseline.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	AttemptRevision string `json:"attemptRevision,omitempty"`
	// externalRevision is the template that another tool wrote, if the attempt releases it or has deferred it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	ExternalRevision string `json:"externalRevision,omitempty"`
	// editedConfig names the ConfigMaps and Secrets that another tool's change seems to have edited in place.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	EditedConfig string `json:"editedConfig,omitempty"`
	// missingConfig names a ConfigMap or a Secret that is gone, and that a rollback or an undo needs.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	MissingConfig string `json:"missingConfig,omitempty"`
	// uncheckedConfig says why it is not known whether such an object exists.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	UncheckedConfig string `json:"uncheckedConfig,omitempty"`
	// replicas is the number of pods that the workload wants.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Replicas int32 `json:"replicas,omitempty"`
	// updatedReplicas is the number of pods of the release.
	// +optional
	// +kubebuilder:validation:Minimum=0
	UpdatedReplicas int32 `json:"updatedReplicas,omitempty"`
	// updatedReadyReplicas is the number of pods of the release that are ready.
	// +optional
	// +kubebuilder:validation:Minimum=0
	UpdatedReadyReplicas int32 `json:"updatedReadyReplicas,omitempty"`
	// serial is, in state Ahead, the highest Gate serial that the member has acted on.
	// It stays for as long as the member then cannot see its workload, or save its record.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000000000
	Serial int64 `json:"serial,omitempty"`
	// samples answer the rounds that the Gate names.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5
	Samples []Sample `json:"samples,omitempty"`
}

// ReportedBaseline is a template that a rollback or an undo returns a member to.
type ReportedBaseline struct {
	// template is its digest.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Template string `json:"template"`
	// attempt is the one that made it the baseline, if any did.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Attempt string `json:"attempt,omitempty"`
	// images is the digest of the images that its last release gave it.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Images string `json:"images,omitempty"`
	// releaseSerial is that attempt's.
	// +optional
	ReleaseSerial int64 `json:"releaseSerial,omitempty"`
}

// MemberState sums a member up in a word.
//
// +kubebuilder:validation:Enum=Idle;Blocked;Progressing;Ready;Done;Failed;Returning;Returned;Stuck;Ahead;Withdrawn
type MemberState string

const (
	// MemberIdle means that no step is open to the member.
	MemberIdle MemberState = "Idle"
	// MemberBlocked means that the member cannot take part until someone fixes it.
	MemberBlocked MemberState = "Blocked"
	// MemberProgressing means that the pods are not yet, or no longer, as the step wants them.
	MemberProgressing MemberState = "Progressing"
	// MemberReady means that they are.
	MemberReady MemberState = "Ready"
	// MemberDone means that every pod is updated and available.
	MemberDone MemberState = "Done"
	// MemberFailed means that the member has given the attempt up.
	MemberFailed MemberState = "Failed"
	// MemberReturning means that the member is rolling back, or awaits its turn to.
	MemberReturning MemberState = "Returning"
	// MemberReturned means that the member is on its baseline.
	MemberReturned MemberState = "Returned"
	// MemberStuck means that the member missed its deadline for rolling back.
	MemberStuck MemberState = "Stuck"
	// MemberAhead means that the member has seen a newer Gate than the hub shows, as after a restore of the hub, and holds.
	MemberAhead MemberState = "Ahead"
	// MemberWithdrawn means that the member has let go of the workload.
	MemberWithdrawn MemberState = "Withdrawn"
)

// MemberReason sets a member apart from others of its state.
type MemberReason string

const (
	// MemberWorkloadMissing means that the workload does not exist.
	MemberWorkloadMissing MemberReason = "WorkloadMissing"
	// MemberAwaitingChange means that the member has yet to get the change that the attempt releases.
	MemberAwaitingChange MemberReason = "AwaitingChange"
	// MemberAwaitingComparison means that it has that change, and the hub has yet to allow it.
	MemberAwaitingComparison MemberReason = "AwaitingComparison"
	// MemberDiverged means that it holds or runs something else than the fleet's release, which no attempt will take.
	MemberDiverged MemberReason = "Diverged"
	// MemberBrokeGlass means that its own operator has used break-glass to release past the Gate. It has diverged, and counts as skipped.
	MemberBrokeGlass MemberReason = "BrokeGlass"
	// MemberPauseRestarted means that its pods are ready again after an interruption, but not yet for as long as the step's pause.
	// Of a member that has finished, it means that a crash has left it short of pods.
	MemberPauseRestarted MemberReason = "PauseRestarted"
	// MemberAnalysisInconclusive means that one of its own metric gates has had no data for a whole deadline.
	MemberAnalysisInconclusive MemberReason = "AnalysisInconclusive"
)
