package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DefaultMaxRestarts is PodHealth.MaxRestarts where that is unset.
const DefaultMaxRestarts = 2

// PodHealth says when new pods fail a step by crashing.
type PodHealth struct {
	// maxRestarts is the number of restarts of one container at which a new pod fails
	// the step, unless the old pods restart as often. The default is 2.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	MaxRestarts *int32 `json:"maxRestarts,omitempty"`
}

// PodHealthStatus is what the new pods are judged against.
type PodHealthStatus struct {
	// since is when the judging began. A pod that is older, as after an update in
	// place, is judged only by the containers that it has started since.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
	// usualRestarts is how often a typical old pod restarts within ten minutes.
	// +optional
	UsualRestarts int32 `json:"usualRestarts,omitempty"`
	// usuallyOOMKilled is true if a typical old pod is killed for memory in that time.
	// +optional
	UsuallyOOMKilled bool `json:"usuallyOOMKilled,omitempty"`
	// brokenOldPods is how many old pods were crashing or could not start before any was replaced.
	// +optional
	BrokenOldPods int32 `json:"brokenOldPods,omitempty"`
	// ignoredExits counts the exits of new pods' containers that are not held against
	// the release, by the pod's UID and the container's name.
	// +optional
	IgnoredExits map[string]int32 `json:"ignoredExits,omitempty"`
	// resetTime is when the count of restarts last began anew: at a retry, or because
	// the old pods were crashing too.
	// +optional
	ResetTime *metav1.Time `json:"resetTime,omitempty"`
	// cannotStartSince is set while a new pod lacks something that someone must supply, such as its image.
	// +optional
	CannotStartSince *metav1.Time `json:"cannotStartSince,omitempty"`
}
