package v1beta1

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// MaxSteps is the most steps that a strategy may have.
const MaxSteps = 50

// Strategy holds exactly one of canary and blueGreen.
type Strategy struct {
	// paused stops the release after the step in flight. A revert still works.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// canary replaces old pods step by step, or runs new ones in an extra Deployment.
	// +optional
	Canary *CanaryStrategy `json:"canary,omitempty"`
	// blueGreen keeps every old pod until the last step is left.
	// +optional
	BlueGreen *Progression `json:"blueGreen,omitempty"`
	// trafficRoutingRef names a shared TrafficRouting, if canary or blueGreen names none.
	// +optional
	TrafficRoutingRef string `json:"trafficRoutingRef,omitempty"`
}

// Progression returns the block that is set, or an empty one.
func (s *Strategy) Progression() *Progression {
	switch {
	case s.Canary != nil:
		return &s.Canary.Progression
	case s.BlueGreen != nil:
		return s.BlueGreen
	default:
		return &Progression{}
	}
}

// SharedRouting returns the name of the TrafficRouting that the Rollout takes part in, if any.
func (r *Rollout) SharedRouting() string {
	return cmp.Or(r.Spec.Strategy.Progression().TrafficRoutingRef, r.Spec.Strategy.TrafficRoutingRef, r.Annotations[TrafficRoutingAnnotation])
}

// RoutesTraffic reports whether the Rollout's steps move requests, and not just pods.
func (r *Rollout) RoutesTraffic() bool {
	return len(r.Spec.Strategy.Progression().TrafficRoutings) > 0 || r.SharedRouting() != ""
}

// PauseAfter returns how long the release rests once the step, numbered from 1, is ready.
func (s *Strategy) PauseAfter(step int32) Pause {
	steps := s.Progression().Steps
	if s.Canary != nil && int(step) == len(steps) && steps[step-1].Size() == intstr.FromString("100%") {
		// Nothing is left to approve.
		return Pause{Duration: new(int32(0))}
	}
	return steps[step-1].Pause
}

// Progression is what the canary and blue-green strategies share.
type Progression struct {
	// steps run in order and are numbered from 1. There must be at least one.
	// Leaving the last one promotes all remaining pods.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	Steps []Step `json:"steps,omitempty"`
	// trafficRoutings are the Services and routes whose traffic follows the steps.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	TrafficRoutings []TrafficRouting `json:"trafficRoutings,omitempty"`
	// failureThreshold is how many new pods of a step may be unready, as a number
	// or a percentage of the new pods, rounded up. The default is none.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=8
	FailureThreshold *intstr.IntOrString `json:"failureThreshold,omitempty"`
	// trafficRoutingRef names a TrafficRouting that is shared with other Rollouts.
	// +optional
	TrafficRoutingRef string `json:"trafficRoutingRef,omitempty"`
	// disableGenerateCanaryService leaves Services alone, for routers that tell
	// pods apart by their labels.
	// +optional
	DisableGenerateCanaryService bool `json:"disableGenerateCanaryService,omitempty"`
}

// OwnsServices reports whether the release pins Services and makes canary ones.
func (p *Progression) OwnsServices() bool {
	return len(p.TrafficRoutings) > 0 && !p.DisableGenerateCanaryService
}

// CanaryStrategy releases to a growing share of the pods.
type CanaryStrategy struct {
	Progression `json:",inline"`

	// enableExtraWorkloadForCanary runs the new pods of a Deployment in a second
	// Deployment, beside all the old ones.
	// +optional
	EnableExtraWorkloadForCanary bool `json:"enableExtraWorkloadForCanary,omitempty"`
	// patchPodTemplateMetadata is merged into the extra Deployment's pod template.
	// +optional
	PatchPodTemplateMetadata *PodTemplateMetadata `json:"patchPodTemplateMetadata,omitempty"`
}

// PodTemplateMetadata is added to the pods of an extra canary Deployment.
type PodTemplateMetadata struct {
	// labels are set on the pods.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// annotations are set on the pods.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Step is one stage of a release.
type Step struct {
	// replicas is the total of new pods at this step: a number, or a percentage of
	// the workload's pods, rounded up. It may not decrease. The default is the step's traffic.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=8
	Replicas *intstr.IntOrString `json:"replicas,omitempty"`
	// traffic is the percentage of requests for the new pods, such as "20%". Without routing, requests follow the pods.
	// +optional
	// +kubebuilder:validation:MaxLength=8
	Traffic *string `json:"traffic,omitempty"`
	// matches send the requests that meet any of them to the new pods. A request meets
	// a match if it meets all its parts.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Matches []RequestMatch `json:"matches,omitempty"`
	// requestHeaderModifier edits the requests for the new pods.
	// +optional
	RequestHeaderModifier *HeaderModifier `json:"requestHeaderModifier,omitempty"`
	// pause is the rest once the step is ready. Unset or {}, it waits for approval.
	// A last canary step of 100% never pauses.
	// +optional
	Pause Pause `json:"pause"`
}

// Size returns the step's total of new pods, as a number or a percentage.
func (s Step) Size() intstr.IntOrString {
	switch {
	case s.Replicas != nil:
		return *s.Replicas
	case s.Traffic != nil:
		return intstr.FromString(*s.Traffic)
	default:
		return intstr.FromInt32(0)
	}
}

// Split returns the step's share of the requests, or nil if it has neither traffic nor matches.
func (s Step) Split() *TrafficSplit {
	if s.Traffic == nil && len(s.Matches) == 0 {
		return nil
	}
	split := &TrafficSplit{Matches: s.Matches, RequestHeaderModifier: s.RequestHeaderModifier}
	if s.Traffic != nil {
		weight, _ := percentage(*s.Traffic)
		split.Weight = new(int32(weight)) //nolint:gosec // It is at most 255.
	}
	return split
}

// Pause is a rest in a release.
type Pause struct {
	// duration is the length in seconds, or a time such as 10m. Unset, the pause lasts until approval.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Duration *int32 `json:"duration,omitempty"`
}

// Style is the way in which new pods are brought up beside old ones.
type Style string

const (
	// StylePartition replaces the workload's own pods.
	StylePartition Style = "Partition"
	// StyleExtraCanary runs new pods in a second Deployment.
	StyleExtraCanary Style = "Canary"
	// StyleBlueGreen adds new pods to the workload and keeps the old ones.
	StyleBlueGreen Style = "BlueGreen"
)

// Style returns the style that the spec asks for.
func (s *RolloutSpec) Style() Style {
	switch canary := s.Strategy.Canary; {
	case canary == nil:
		return StyleBlueGreen
	case canary.EnableExtraWorkloadForCanary && s.WorkloadRef.GroupVersionKind().GroupKind() == deploymentKind:
		return StyleExtraCanary
	default:
		return StylePartition
	}
}
