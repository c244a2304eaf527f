package podhealth

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Old pods excuse new ones in two ways. They may have a habit, such as two crashes at each start while
// a proxy comes up. Or they may be crashing right now, as when the database is down for both.

// learnUsual stores the habit of the median old pod, for the steps that have none left.
func learnUsual(status *rollouts.PodHealthStatus, in Input) {
	// The last few old pods are no sample: they may be left because they are stuck.
	if len(in.Old) == 0 || 2*len(in.Old) < int(in.Replicas) {
		return
	}
	restarts, oomKills := make([]int32, len(in.Old)), make([]int32, len(in.Old))
	for i, pod := range in.Old {
		for _, exits := range pod.Exits {
			usual := exitsInSteadyRun(pod, exits, in.Now)
			if restarts[i] = max(restarts[i], min(usual, exits.Restarts)); exits.Last.IsOOMKill() {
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

// oldPodsCrashToo reports whether old pods have crashed as a new one has, and at the same time. Their share
// must be more than half of the share of new pods that have crashed. So a single new pod is excused
// by 3 old pods of 4, and not by one on a bad node. The half leaves room for those that are a moment behind.
func oldPodsCrashToo(status *rollouts.PodHealthStatus, in Input, worst crash) bool {
	since := cmp.Or(status.ResetTime, status.Since).Time
	// With fewer restarts than the limit, it is the kill for memory that needs an excuse.
	needsOOMKill := worst.restarts < restartLimit(in.Spec, status)
	old := countPods(in.Old, func(_ workload.Pod, exits workload.Exits) bool {
		isRecent := exits.Down || !exits.Last.Finished.Before(since)
		return isRecent && exits.Count() >= worst.restarts && (exits.Last.IsOOMKill() || !needsOOMKill)
	})
	crashed := countPods(in.New, func(pod workload.Pod, exits workload.Exits) bool {
		return exits.Count() > ignoredExits(status, pod, exits)
	})
	return 2*old*len(in.New) > crashed*len(in.Old)
}

// countPods counts those that have such a container.
func countPods(pods []workload.Pod, has func(workload.Pod, workload.Exits) bool) (count int) {
	for _, pod := range pods {
		if slices.ContainsFunc(pod.Exits, func(exits workload.Exits) bool { return has(pod, exits) }) {
			count++
		}
	}
	return count
}
