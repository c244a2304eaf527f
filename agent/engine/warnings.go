package engine

import (
	"context"
	"slices"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// usualStart is how long a pod may be missing, or wait for its volumes, before Events are read. To find one
// object's Events, the API server reads all those of its namespace, so a release that is merely slow must not ask.
const usualStart = 5 * time.Second

// addWarnings adds the causes that only Events tell: a volume that the kubelet cannot mount, and a pod
// that a StatefulSet or a DaemonSet cannot create. It returns the time until it will look.
func (seen *observation) addWarnings(ctx context.Context, status *rollouts.RolloutStatus, now time.Time) time.Duration {
	progress := &seen.state.Progress
	mounting := slices.IndexFunc(progress.UpdatedPods, mayAwaitVolume)
	if seen.state.Hold == nil || mounting < 0 && !progress.LacksPods {
		return 0
	}
	release := status.Release()
	if release.NotReadySince == nil || release.Failure != nil || release.PodHealth == nil {
		return 0
	}
	since, explain := release.NotReadySince.Time, func() error { return seen.explainAbsence(ctx, release.PodHealth) }
	if mounting >= 0 {
		pod := &progress.UpdatedPods[mounting]
		since, explain = pod.Created, func() error { return seen.explainSetUp(ctx, pod) }
	}
	if left := since.Add(usualStart).Sub(now); left > 0 {
		return left
	}
	if err := explain(); err != nil {
		// The step still has its deadline.
		ctrl.LoggerFrom(ctx).Error(err, "Cannot read the Events of a waiting step")
	}
	return 0
}

func mayAwaitVolume(pod workload.Pod) bool {
	return pod.Mounting && pod.Trouble == ""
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
		seen.state.Refusal = kube.Describe(seen.object.Unstructured) + " cannot create pods: " + event.Message
		seen.state.Blocker = seen.state.Refusal
	}
	return err
}
