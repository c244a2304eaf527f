package engine

import (
	"context"
	"slices"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// usualStart is how long a step waits for its pods before Events are read, which spares a quick step the watch.
const usualStart = 5 * time.Second

// addWarnings adds the causes that only Events tell: a volume that the kubelet cannot mount, and a pod
// that a StatefulSet or a DaemonSet cannot create. It returns the time until it will look.
func (seen *observation) addWarnings(ctx context.Context, release rollouts.CanaryStatus, now time.Time) time.Duration {
	if seen.driver == nil || seen.state.Hold == nil || release.NotReadySince == nil || release.Failure != nil || release.PodHealth == nil {
		return 0
	}
	if left := release.NotReadySince.Add(usualStart).Sub(now); left > 0 {
		return left
	}
	progress := &seen.state.Progress
	var err error
	if i := slices.IndexFunc(progress.UpdatedPods, isBeingSetUp); i >= 0 {
		err = seen.explainSetUp(ctx, &progress.UpdatedPods[i])
	} else if progress.Refusal == "" && seen.state.Plugin == nil {
		err = seen.explainAbsence(ctx, release.PodHealth)
	}
	if err != nil {
		// The step still has its deadline.
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the Events of a waiting step")
	}
	return 0
}

func isBeingSetUp(pod workload.Pod) bool {
	return pod.Pending && pod.Trouble == ""
}

func (seen *observation) explainSetUp(ctx context.Context, pod *workload.Pod) error {
	event, err := seen.object.LastEvent(ctx, pod.UID)
	if event.IsWarning {
		pod.Trouble, pod.Outlook = "cannot be set up ("+event.Reason+"): "+event.Message, workload.OutlookOf(event.Message)
		seen.state.Blocker = workload.BlockingPod([]workload.Pod{*pod})
	}
	return err
}

func (seen *observation) explainAbsence(ctx context.Context, health *rollouts.PodHealthStatus) error {
	event, err := seen.object.LastEvent(ctx, seen.object.GetUID())
	// An older one is about an earlier template.
	if event.Reason == "FailedCreate" && health.Since != nil && event.Time.After(health.Since.Time) {
		seen.state.Refusal = workload.Describe(seen.object.Unstructured) + " cannot create pods: " + event.Message
		seen.state.Blocker = seen.state.Refusal
	}
	return err
}
