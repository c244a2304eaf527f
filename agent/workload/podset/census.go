package podset

import (
	"cmp"
	"slices"

	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// Census is a workload's pods by revision.
type Census struct {
	// Updated pods are of the owner's template. If that is the stable one, Stable is empty.
	Updated, Stable, Abandoned []workload.Pod
	// Leaving pods are being deleted or have ended, and are in no other list.
	Leaving []workload.Pod
	// Stranded pods are daemons on dead nodes, which the release leaves out. They are in no other list.
	Stranded []workload.Pod
}

// Live returns the pods that are not leaving, the updated ones first.
func (c Census) Live() []workload.Pod {
	return slices.Concat(c.Updated, c.Abandoned, c.Stable)
}

func takeCensus(pods []workload.Pod, updated, stable string) Census {
	var c Census
	for _, pod := range pods {
		switch {
		case pod.Gone:
			c.Leaving = append(c.Leaving, pod)
		case SameRevision(pod.Revision, updated):
			c.Updated = append(c.Updated, pod)
		case SameRevision(pod.Revision, stable):
			c.Stable = append(c.Stable, pod)
		default:
			c.Abandoned = append(c.Abandoned, pod)
		}
	}
	return c
}

// trim splits off the pods beyond a number.
func trim(pods []workload.Pod, keep int32) (excess, kept []workload.Pod) {
	pods = inDeletionOrder(pods)
	cut := max(0, count(pods)-keep)
	return pods[:cut], pods[cut:]
}

// inDeletionOrder puts pending pods first, then unready ones, and then goes group
// by group. Among equals, the cheapest and then the newest come first.
func inDeletionOrder(groups ...[]workload.Pod) []workload.Pod {
	var pods []workload.Pod
	for _, group := range groups {
		pods = append(pods, slices.SortedFunc(slices.Values(group), func(a, b workload.Pod) int {
			return cmp.Or(cmp.Compare(a.DeletionCost, b.DeletionCost), b.Created.Compare(a.Created), cmp.Compare(b.Name, a.Name))
		})...)
	}
	slices.SortStableFunc(pods, func(a, b workload.Pod) int {
		return cmp.Or(adapter.TrueFirst(a.Pending, b.Pending), adapter.TrueFirst(!a.Ready, !b.Ready))
	})
	return pods
}

// Serving returns up to a number of pods: those that are least likely to go.
func Serving(pods []workload.Pod, keep int32) []workload.Pod {
	_, kept := trim(pods, keep)
	return kept
}

func count(pods []workload.Pod) int32 {
	return int32(len(pods)) //nolint:gosec // No cluster has that many.
}

func ready(pods []workload.Pod) []workload.Pod {
	return workload.Where(pods, func(pod workload.Pod) bool { return pod.Ready })
}
