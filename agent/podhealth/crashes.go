package podhealth

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// maxIgnored bounds the size of status.
const maxIgnored = 1000

// crash is a container of a new pod, with the restarts that count against the release.
type crash struct {
	pod      string
	exits    workload.Exits
	restarts int32
}

// String leads with the facts, as a report to the hub is cut short.
func (c crash) String() string {
	if c.restarts <= 0 {
		return fmt.Sprintf("container %s of pod %s %s", c.exits.Container, c.pod, c.exits.Last)
	}
	return fmt.Sprintf("container %s of pod %s restarted %s, and %s", c.exits.Container, c.pod, text.Count(int(c.restarts), "time"), c.exits.Last)
}

// worstCrash returns the container with the most restarts among those that have crashed too often.
func worstCrash(spec *rollouts.PodHealth, status *rollouts.PodHealthStatus, pods []workload.Pod) (worst crash, found bool) {
	for _, pod := range pods {
		for _, exits := range pod.Exits {
			ignored := ignoredExits(status, pod, exits)
			next := crash{pod: pod.Name, exits: exits, restarts: exits.Restarts - ignored}
			isOOMKill := exits.Count() > ignored && exits.Last.IsOOMKill() && !status.UsuallyOOMKilled
			isTooOften := next.restarts >= restartLimit(spec, status)
			if (isOOMKill || isTooOften) && (!found || next.restarts > worst.restarts) {
				worst, found = next, true
			}
		}
	}
	return worst, found
}

// restartLimit is the number of restarts that fails a step.
func restartLimit(spec *rollouts.PodHealth, status *rollouts.PodHealthStatus) int32 {
	return max(ptr.Deref(ptr.Deref(spec, rollouts.PodHealth{}).MaxRestarts, rollouts.DefaultMaxRestarts), status.UsualRestarts+1)
}

// ignoredExits returns how many of a container's exits are not the release's doing.
//
// A pod that is updated in place keeps its count. Say that it has 3 restarts, and gets a fourth from
// the update. That run began before the release, so all 4 are ignored. The first run that began
// later and has ended is exit 5, and trackExits then stores the 4, which no later status would tell.
func ignoredExits(status *rollouts.PodHealthStatus, pod workload.Pod, exits workload.Exits) int32 {
	stored, isStored := status.IgnoredExits[keyOf(pod, exits)]
	switch {
	case exits.Last.IsNodeRestart():
		return exits.Count()
	case isStored:
		return stored
	case isFresh(status, pod):
		return 0
	case !ranTheRelease(status, pod, exits):
		return exits.Count()
	default:
		return exits.Count() - 1
	}
}

// trackExits stores what ignoredExits could not work out again, and forgets the pods that are gone.
func trackExits(status *rollouts.PodHealthStatus, pods []workload.Pod) {
	status.IgnoredExits = collect(pods, func(pod workload.Pod, exits workload.Exits) (int32, bool) {
		_, isStored := status.IgnoredExits[keyOf(pod, exits)]
		ignored := ignoredExits(status, pod, exits)
		return ignored, isStored || ignored > 0 && ranTheRelease(status, pod, exits)
	})
}

// ignoreExits starts every count anew.
func ignoreExits(status *rollouts.PodHealthStatus, in Input) {
	status.ResetTime = wholeSecond(in.Now)
	status.IgnoredExits = collect(in.New, func(pod workload.Pod, exits workload.Exits) (int32, bool) {
		return exits.Count(), ranTheRelease(status, pod, exits)
	})
}

func collect(pods []workload.Pod, count func(workload.Pod, workload.Exits) (ignored int32, keep bool)) map[string]int32 {
	var counts map[string]int32
	for _, pod := range pods {
		for _, exits := range pod.Exits {
			if ignored, keep := count(pod, exits); keep && len(counts) < maxIgnored {
				if counts == nil {
					counts = map[string]int32{}
				}
				counts[keyOf(pod, exits)] = ignored
			}
		}
	}
	return counts
}

// keyOf goes by the UID, as a StatefulSet's pod comes back under its name with no restarts.
func keyOf(pod workload.Pod, exits workload.Exits) string {
	return string(pod.UID) + "/" + exits.Container
}
