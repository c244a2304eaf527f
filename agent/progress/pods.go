package progress

import (
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// stepTarget returns the pods that there should be at a stage. The promotion is one more step.
func stepTarget(in Input, s stage.State) workload.Target {
	size := widestStep(in, s)
	target := workload.Target{Step: s.CurrentStepIndex, Updated: count(in, s, size), Size: size, Drain: replacesAbandoned(in, s), Exempt: exempt(in, s)}
	if s.Stage.IsPromotion() {
		target.Step = lastStep(in) + 1
	}
	return target
}

// podsToEnsure is the step's target, less what would do harm now.
func podsToEnsure(st step) workload.Target {
	in, s, target := st.in, st.state, st.target
	// An abandoned revision's pods then stay until new ones replace them.
	target.Drain = target.Drain && !isReplacementBlocked(in, s)
	if canary := in.Rollout.Spec.Strategy.Canary; canary != nil {
		target.PodMetadata = canary.PatchPodTemplateMetadata
	}
	if reason := ptr.Deref(s.Failure, rollouts.Failure{}).Reason; reason != rollouts.ReasonPodCrashing && reason != rollouts.ReasonPodCannotStart {
		return target
	}

	// Pods that are ready between their crashes would go on replacing old ones. So a step from 2 to 10 that
	// fails at 4 stays at 4. It never goes below the 2 of the step before, whose requests they still get.
	target.Promote = false
	kept := in.Workload.Updated
	if target.Step > 1 {
		kept = max(kept, count(in, s, stepNumbered(in, target.Step-1).Size()))
	}
	isReplacing := s.Stage == stage.Upgrading || s.Stage.IsPromotion()
	if isReplacing && !in.Workload.KeepsOld && kept < target.Updated {
		target.Updated, target.Size = kept, intstr.FromInt32(kept)
	}
	return target
}

// widestStep returns the size of the widest step that has been entered.
func widestStep(in Input, s stage.State) intstr.IntOrString {
	if s.Stage.IsPromotion() {
		return intstr.FromString("100%")
	}
	widest, current := ptr.Deref(s.ReleasedReplicas, intstr.IntOrString{}), stepNumbered(in, s.CurrentStepIndex).Size()
	if s.Stage == stage.Pending || count(in, s, current) < count(in, s, widest) {
		return widest
	}
	return current
}

// count turns a step's size into new pods, at the workload's present size.
func count(in Input, s stage.State, size intstr.IntOrString) int32 {
	return exempt(in, s) + share(in, size, in.Workload.Replicas-exempt(in, s))
}

// exempt returns the number of pods that a rollback in batches need not change.
func exempt(in Input, s stage.State) int32 {
	return min(ptr.Deref(s.ExemptReplicas, 0), in.Workload.Replicas)
}

func share(in Input, size intstr.IntOrString, total int32) int32 {
	pods := workload.Resolve(size, total, true)
	isBelowAll := size.Type == intstr.String && workload.Resolve(size, 100, true) < 100
	if in.Workload.KeepsOneOldPod && total > 1 && isBelowAll {
		return min(pods, total-1)
	}
	return pods
}

// podsAreReady reports whether the new pods are available, and have replaced as many old ones.
func podsAreReady(st step) bool {
	in, w, wanted := st.in, st.in.Workload, st.target.Updated
	switch {
	case wanted == 0:
		return (!st.target.Drain || podsAreStable(in, st.state)) && pluginHasReached(in, st.target)
	case w.KeepsOld && !st.state.Stage.IsPromotion():
		return newPodsAreReady(in, st.target)
	default:
		return newPodsAreReady(in, st.target) && w.Outdated <= w.Replicas-min(wanted, w.UpdatedAvailable)
	}
}

func newPodsAreReady(in Input, target workload.Target) bool {
	w := in.Workload
	return w.Updated >= target.Updated && w.UpdatedAvailable >= max(1, target.Updated-tolerated(in)) && pluginHasReached(in, target)
}

func tolerated(in Input) int32 {
	return Tolerated(&in.Rollout.Spec, in.Workload.Updated)
}

// Tolerated returns how many of so many new pods failureThreshold allows to be unavailable.
func Tolerated(spec *rollouts.RolloutSpec, pods int32) int32 {
	if threshold := spec.Strategy.Progression().FailureThreshold; threshold != nil {
		return workload.Resolve(*threshold, pods, true)
	}
	return 0
}

// podsAreStable reports whether only the stable revision has pods, and any plugin has said so too.
func podsAreStable(in Input, s stage.State) bool {
	w := in.Workload
	if w.Plugin != nil && (w.Plugin.Reached == nil || count(in, s, w.Plugin.Reached.Size) > 0) {
		return false
	}
	return w.Abandoned == 0 && (w.Updated == 0 || w.UpdatedHash == w.StableHash)
}

// pluginHasReached reports whether a resource plugin, if there is one, has called a target Successful.
func pluginHasReached(in Input, target workload.Target) bool {
	if in.Workload.Plugin == nil {
		return true
	}
	reached := in.Workload.Plugin.Reached
	return reached != nil && !reached.Abort && reached.Step == target.Step && reached.Size == target.Size && reached.Promote == target.Promote
}

func isPodless(in Input) bool {
	return in.Workload.Plugin != nil && in.Workload.Plugin.Podless
}
