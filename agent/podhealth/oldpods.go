package podhealth

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Old pods excuse new ones in three ways. They may have a habit, such as two crashes at each start while a proxy
// comes up. A few may have been broken all along. Or they may be crashing right now, as when the database is down.

// steadyRun is how long a container must run before the kubelet, too, no longer takes it for a crash loop.
const steadyRun = 10 * time.Minute

// isFairSample reports whether enough old pods are left. The last few may be left because they are stuck.
func isFairSample(in Input) bool {
	return len(in.Old) > 0 && 2*len(in.Old) >= int(in.Replicas)
}

// learnUsual stores the habit of the median old pod, for the steps that have none left.
func learnUsual(status *rollouts.PodHealthStatus, in Input) {
	if !isFairSample(in) {
		return
	}
	restarts, oomKills := make([]int32, len(in.Old)), make([]int32, len(in.Old))
	for i, pod := range in.Old {
		for _, exits := range pod.Exits {
			usual := exitsInSteadyRun(pod, exits, in.Now)
			restarts[i] = max(restarts[i], min(usual, exits.Restarts))
			if exits.Last.IsOOMKill() {
				oomKills[i] = max(oomKills[i], usual)
			}
		}
	}
	status.UsualRestarts = max(status.UsualRestarts, lowerMedian(restarts))
	status.UsuallyOOMKilled = status.UsuallyOOMKilled || lowerMedian(oomKills) > 0
}

// exitsInSteadyRun spreads a container's exits evenly from its pod's start to the last of them. So 2 in
// the first minute of a pod that is a month old count as 2, and 50 over that month count as none.
func exitsInSteadyRun(pod workload.Pod, exits workload.Exits, now time.Time) int32 {
	span := cmp.Or(exits.Last.Finished, now).Sub(pod.Created).Abs()
	return int32(float64(exits.Count()) * steadyRun.Seconds() / max(span, steadyRun).Seconds())
}

func lowerMedian(values []int32) int32 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// countBroken stores how many old pods were broken before the first new one came.
func countBroken(status *rollouts.PodHealthStatus, in Input) {
	if len(in.New) > 0 && in.Stored != nil {
		return
	}
	var broken int32
	for _, pod := range in.Old {
		isCrashing := slices.ContainsFunc(pod.Exits, func(exits workload.Exits) bool {
			keepsCrashing := exits.Count() > 1 && in.Now.Sub(exits.Last.Finished) < steadyRun
			return exits.Down || !pod.Ready || keepsCrashing
		})
		if isCrashing || pod.Outlook != workload.MayPass {
			broken++
		}
	}
	status.BrokenOldPods = max(status.BrokenOldPods, broken)
}

// withoutInheritedTrouble leaves out as many troubled new pods as old ones were broken, within failureThreshold.
// If a DaemonSet's image never ran on one node, its new pod there says nothing about the release.
func withoutInheritedTrouble(status *rollouts.PodHealthStatus, in Input) []workload.Pod {
	spare := min(status.BrokenOldPods, in.Tolerated)
	if spare == 0 {
		return in.New
	}
	return slices.DeleteFunc(slices.Clone(in.New), func(pod workload.Pod) bool {
		if pod.Outlook == workload.NeverStarts || pod.Outlook == workload.MayPass && !hasCrashed(status, pod) {
			return false
		}
		spare--
		return spare >= 0
	})
}

// hasCrashed reports whether a new pod has an exit that counts against the release.
func hasCrashed(status *rollouts.PodHealthStatus, pod workload.Pod) bool {
	return slices.ContainsFunc(pod.Exits, func(exits workload.Exits) bool { return exits.Count() > ignoredExits(status, pod, exits) })
}

// oldPodsCrashToo reports whether old pods have crashed as a new one has, and at the same time. Their share
// must be more than half of the share of new pods that have crashed. So a single new pod is excused
// by 3 old pods of 4, and not by one on a bad node. The half leaves room for those that are a moment behind.
func oldPodsCrashToo(status *rollouts.PodHealthStatus, in Input, worst crash) bool {
	since := cmp.Or(status.ResetTime, status.Since).Time
	// With fewer restarts than the limit, it is the kill for memory that needs an excuse.
	needsOOMKill := worst.restarts < restartLimit(in.Spec, status)
	old := countPods(in.Old, func(pod workload.Pod) bool {
		return slices.ContainsFunc(pod.Exits, func(exits workload.Exits) bool {
			isRecent := exits.Down || !exits.Last.Finished.Before(since)
			return isRecent && exits.Count() >= worst.restarts && (exits.Last.IsOOMKill() || !needsOOMKill)
		})
	})
	if !isFairSample(in) {
		old -= int(status.BrokenOldPods)
	}
	crashed := countPods(in.New, func(pod workload.Pod) bool { return hasCrashed(status, pod) })
	return 2*old*len(in.New) > crashed*len(in.Old)
}

func countPods(pods []workload.Pod, counts func(workload.Pod) bool) (count int) {
	for _, pod := range pods {
		if counts(pod) {
			count++
		}
	}
	return count
}
