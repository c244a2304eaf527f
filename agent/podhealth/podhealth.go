// Package podhealth judges the pods of a release by what their kubelets say: whether they
// crash more than the old pods do, and whether they can start at all. It is pure.
package podhealth

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Input is all that a result depends on.
type Input struct {
	// Spec and Stored may be nil.
	Spec   *rollouts.PodHealth
	Stored *rollouts.PodHealthStatus
	// New and Old are the pods of the release and of the stable revision.
	New, Old []workload.Pod
	// Replicas is the size of the workload.
	Replicas int32
	// Tolerated is the number of new pods that failureThreshold allows to be unavailable.
	Tolerated int32
	// Refusal says why new pods cannot be created, if they cannot.
	Refusal string
	Now     time.Time
}

// Result is what the pods have shown.
type Result struct {
	// Status is the next Input.Stored.
	Status *rollouts.PodHealthStatus
	// Failure is nil unless they fail the step.
	Failure *rollouts.Failure
	// Wait is the time after which the result changes by itself, or 0 for never.
	Wait time.Duration
}

// Judge says whether the new pods fail the step.
func Judge(in Input) Result {
	status := statusOf(in)
	learnUsual(status, in)
	countBroken(status, in)
	trackExits(status, in.New)
	judged := withoutInheritedTrouble(status, in)
	if crash, found := worstCrash(in.Spec, status, judged); found {
		if !oldPodsCrashToo(status, in, crash) {
			return Result{Status: status, Failure: &rollouts.Failure{Reason: rollouts.ReasonPodCrashing, Message: crash.String()}}
		}
		ignoreExits(status, in)
	}
	in.New = judged
	return judgeStart(status, in)
}

// Reset returns the status by which nothing that the new pods have done so far counts, for a retry.
func Reset(in Input) *rollouts.PodHealthStatus {
	status := statusOf(in)
	ignoreExits(status, in)
	status.CannotStartSince = nil
	return status
}

// statusOf returns a copy of the stored status, or the first.
func statusOf(in Input) *rollouts.PodHealthStatus {
	status := cmp.Or(in.Stored.DeepCopy(), &rollouts.PodHealthStatus{})
	status.Since = cmp.Or(status.Since, wholeSecond(in.Now))
	return status
}

// wholeSecond rounds down as Kubernetes does, so that a pod made a moment later is not older.
func wholeSecond(moment time.Time) *metav1.Time {
	return &metav1.Time{Time: moment.Truncate(time.Second)}
}

// isFresh reports whether a pod has run nothing but the release.
func isFresh(status *rollouts.PodHealthStatus, pod workload.Pod) bool {
	return !pod.Created.Before(status.Since.Time) && pod.UpdatedInPlace.IsZero()
}

// ranTheRelease reports whether the container that last ended in a pod was one of the release.
func ranTheRelease(status *rollouts.PodHealthStatus, pod workload.Pod, exits workload.Exits) bool {
	return isFresh(status, pod) || !exits.Last.Started.Before(status.Since.Time) && !exits.Last.Started.Before(pod.UpdatedInPlace)
}
