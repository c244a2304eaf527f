// Package workload is what a planner knows of any workload, and what it asks of one. It has no client.
package workload

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Target is what the pods should become.
type Target struct {
	// Step counts from 1, and the promotion is one past the last.
	Step int32
	// Updated is the number of new pods.
	Updated int32
	// Size is that number as the step gave it, for clients that display it.
	Size intstr.IntOrString
	// Drain replaces the pods of abandoned revisions by stable ones. Otherwise
	// they stay until new pods replace them.
	Drain bool
	// Promote lets old pods go, in the styles that keep them.
	Promote bool
	// Abort takes away the new pods that exist, and makes stable ones in their place.
	Abort bool
	// Exempt is, in a rollback in batches, the number of pods that never left the
	// revision. Updated includes them.
	Exempt int32
	// PodMetadata is added to the pods of an extra canary.
	PodMetadata *rollouts.PodTemplateMetadata
}

// Ending says why a workload is handed back.
type Ending int

const (
	// Promoted means that the release passed its steps.
	Promoted Ending = iota
	// Reverted means that the template is a stable one again.
	Reverted
	// Dismissed means that the Rollout was disabled or deleted, and waits for no pod.
	Dismissed
)

// Resolve turns a number or a percentage into pods, at most the total. One that cannot be read is none.
func Resolve(count intstr.IntOrString, total int32, roundUp bool) int32 {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&count, int(total), roundUp)
	return int32(max(0, min(pods, int(total)))) //nolint:gosec // Bounded just here.
}
