package podhealth

import (
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Crashes is what the pods of a finished release show.
type Crashes struct {
	// Any is true if a container has crashed, and has yet to be started again.
	Any bool
	// Loop names one that keeps doing so, if there is one.
	Loop string
}

// AfterRelease judges a workload that has no old pods left to tell how many
// restarts are usual in a day. So it takes the kubelet's word for a crash loop.
func AfterRelease(rollout *rollouts.Rollout, pods []workload.Pod) (crashes Crashes) {
	status := new(ptr.Deref(rollout.Status.Release().PodHealth, rollouts.PodHealthStatus{}))
	for _, pod := range pods {
		for _, exits := range pod.Exits {
			if pod.Gone || !exits.Down || exits.Last.IsNodeRestart() || exits.Count() <= status.UsualRestarts {
				continue
			}
			crashes.Any = true
			loop := crash{pod: pod.Name, exits: exits, restarts: exits.Restarts - status.IgnoredExits[keyOf(pod, exits)]}
			if exits.BackingOff && loop.restarts >= restartLimit(rollout.Spec.PodHealth, status) {
				crashes.Loop = loop.String()
				return crashes
			}
		}
	}
	return crashes
}
