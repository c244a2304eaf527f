package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rollout releases each change of one workload in steps.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=".spec.workloadRef.name"
// +kubebuilder:printcolumn:name="STATUS",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="CANARY_STEP",type=integer,JSONPath=".status.currentStepIndex"
// +kubebuilder:printcolumn:name="CANARY_STATE",type=string,JSONPath=".status.currentStepState"
// +kubebuilder:printcolumn:name="MESSAGE",type=string,JSONPath=".status.message"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says which workload to release, and how.
	// +required
	Spec RolloutSpec `json:"spec"`
	// status says where the release is.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RolloutStatus `json:"status,omitzero"`
}

// IsActive reports whether the Rollout holds changes to its workload.
func (r *Rollout) IsActive() bool {
	return !r.Spec.Disabled && r.DeletionTimestamp.IsZero()
}

// RolloutList is a list of Rollouts.
//
// +kubebuilder:object:root=true
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Rollout `json:"items"`
}

// RolloutSpec says which workload to release, and how.
type RolloutSpec struct {
	// workloadRef names the workload, in the Rollout's namespace.
	// +optional
	WorkloadRef ObjectRef `json:"workloadRef,omitzero"`
	// resourcePlugin, in place of workloadRef, names the plugin that makes a
	// resource from the template and owns it.
	// +optional
	ResourcePlugin *ResourcePlugin `json:"resourcePlugin,omitempty"`
	// template is what the resourcePlugin releases: a pod template, for a plugin
	// that makes pods. Each change of it is a release.
	// +optional
	Template *runtime.RawExtension `json:"template,omitempty"`
	// strategy holds the steps, in exactly one of canary and blueGreen.
	// +required
	Strategy Strategy `json:"strategy"`
	// disabled hands the workload back, so that it rolls on to its latest
	// template unless that was aborted, and lets later changes through.
	// +optional
	Disabled bool `json:"disabled,omitempty"`
	// analysis lists metric gates. Each is measured at every step, from when the
	// step is ready until it is left, and must pass before it is left.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=10
	Analysis []Analysis `json:"analysis,omitempty"`
	// podHealth says when new pods fail a step by crashing. They are judged without it too.
	// +optional
	PodHealth *PodHealth `json:"podHealth,omitempty"`
	// progressDeadlineSeconds is how long a step that is not ready may go without
	// progress of its pods, and how long its analysis may be inconclusive. Unset, the
	// release waits for ever, unless its pods crash or cannot start.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	ProgressDeadlineSeconds *int32 `json:"progressDeadlineSeconds,omitempty"`
	// onFailure says what follows failing pods, a missed deadline or a failed analysis. Pause, the
	// default, leaves the pods as they are. Rollback returns pods and requests to the stable revision,
	// and is the default for a change that Argo CD has applied together with the Rollout.
	// +optional
	OnFailure FailurePolicy `json:"onFailure,omitempty"`
	// onDelete says what deleting the Rollout does to a held workload. Hold, the default, leaves it held
	// until its owner resumes it. Release hands it back, so that it rolls on to its latest template unless that was aborted.
	// With a resourcePlugin, Release deletes the resource.
	// +optional
	OnDelete DeletePolicy `json:"onDelete,omitempty"`
	// grant, when set, paces the Rollout from outside: no release passes it, and
	// step pauses are kept by whoever writes it. The agent sets it on the Rollouts
	// of a FleetRollout.
	// +optional
	Grant *Grant `json:"grant,omitempty"`
}

// ObjectRef names an object in the Rollout's namespace.
type ObjectRef struct {
	// apiVersion is the object's group and version.
	// +required
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`
	// kind is the object's kind.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// name is the object's name.
	// +required
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// GroupVersionKind parses the reference's type.
func (r ObjectRef) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// SameObject reports whether both references name one object, in whichever API version.
func (r ObjectRef) SameObject(other ObjectRef) bool {
	return r.Name == other.Name && r.GroupVersionKind().GroupKind() == other.GroupVersionKind().GroupKind()
}

// String gives the kind and name, as messages show them.
func (r ObjectRef) String() string {
	return r.Kind + " " + r.Name
}

// FailurePolicy says what follows a failure.
//
// +kubebuilder:validation:Enum=Pause;Rollback
type FailurePolicy string

const (
	// FailurePolicyPause stops where the release is and waits for a person.
	FailurePolicyPause FailurePolicy = "Pause"
	// FailurePolicyRollback returns to the stable revision.
	FailurePolicyRollback FailurePolicy = "Rollback"
)

// DeletePolicy says what deleting a Rollout does to a held workload.
//
// +kubebuilder:validation:Enum=Release;Hold
type DeletePolicy string

const (
	// DeletePolicyRelease hands the workload back, so that it rolls on.
	DeletePolicyRelease DeletePolicy = "Release"
	// DeletePolicyHold leaves the workload held.
	DeletePolicyHold DeletePolicy = "Hold"
)

// Grant says how far one pod template may be released. Any other template is
// held at zero new pods.
type Grant struct {
	// attempt names this try at the template. Status echoes it, and a new one
	// starts at step 1.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Attempt string `json:"attempt,omitempty"`
	// revision is the digest of the granted pod template.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Revision string `json:"revision,omitempty"`
	// step is the last step that may be entered. One more than the number of
	// steps promotes the release.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Step int32 `json:"step,omitempty"`
	// mode says what to do with the template. Advance, the default, runs the steps up to the granted
	// one. Abort takes its pods away again. Restore treats it as a revert, which needs no steps.
	// +optional
	Mode GrantMode `json:"mode,omitempty"`
	// keepUntil has no effect. A workload names the template that it keeps out in the annotation
	// rollouts.kruise.io/fleetroll-deferred.
	// +optional
	KeepUntil *metav1.Time `json:"keepUntil,omitempty"`
	// missingConfig names a ConfigMap or a Secret that is gone, and that a template
	// needs which the grant's writer may roll back to. Status repeats it.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	MissingConfig string `json:"missingConfig,omitempty"`
}

// BreakGlassAttempt is the attempt that status shows for a release which BreakGlassAnnotation has freed from its grant.
const BreakGlassAttempt = "break-glass"

// GrantMode says what to do with a granted template.
//
// +kubebuilder:validation:Enum=Advance;Abort;Restore
type GrantMode string

const (
	// GrantAdvance runs the steps up to the granted one.
	GrantAdvance GrantMode = "Advance"
	// GrantAbort takes the template's pods away again.
	GrantAbort GrantMode = "Abort"
	// GrantRestore treats the template as a revert: it needs no steps.
	GrantRestore GrantMode = "Restore"
)
