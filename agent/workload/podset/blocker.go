package podset

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

func (d *driver) blocker() string {
	cause := d.firstCause()
	if cause == "" || len(d.pods.Stranded) == 0 {
		return cause
	}
	return fmt.Sprintf("%s; node %s is unreachable, and is left out", cause, d.pods.Stranded[0].Node)
}

// firstCause looks at the new pods first. Old ones block too, by using up maxUnavailable.
func (d *driver) firstCause() string {
	if d.latest == "" {
		return kube.Describe(d.owned) + " has no revision for its template yet"
	}
	if refusal := d.refusal(); refusal != "" {
		return refusal
	}
	live := d.pods.Live()
	for _, pods := range [][]workload.Pod{d.pods.Updated, live} {
		if blocker := workload.BlockingPod(d.withNodes(pods)); blocker != "" {
			return blocker
		}
	}
	missing := d.facts.Replicas - count(live)
	sequenced, isSequenced := d.kind.(Sequenced)
	switch available := d.available(); {
	case missing > 0 && len(d.pods.Leaving) > 0:
		return fmt.Sprintf("pod %s has yet to go", withNode(d.pods.Leaving[0]).Name)
	case missing > 0 && isSequenced:
		return fmt.Sprintf("pod %s has not been created", sequenced.Missing(d.owned, d.pods))
	case missing > 0:
		return fmt.Sprintf("%s has not created %d of its pods", kube.Describe(d.owned), missing)
	case len(available) < len(live) && d.facts.Delayed:
		latest := slices.MaxFunc(d.withNodes(live), func(a, b workload.Pod) int { return a.ReadySince.Compare(b.ReadySince) })
		return fmt.Sprintf("pod %s is within minReadySeconds", latest.Name)
	case d.updatedAvailable() < count(d.pods.Updated):
		return kube.Describe(d.owned) + " does not count its new pods as ready yet"
	case d.facts.PausedBy != "":
		return kube.Describe(d.owned) + " is paused by its owner"
	default:
		return ""
	}
}

// refusal reads OpenKruise's conditions, such as FailedScale for a quota. A CloneSet never takes one back,
// so it counts only until a pod is made or updated, and not at all for a write that lost a race.
func (d *driver) refusal() string {
	status, _ := kube.Decode[struct {
		Conditions []metav1.Condition `json:"conditions"`
	}](d.owned, "status")
	for _, condition := range status.Conditions {
		isFailure := strings.HasPrefix(condition.Type, "Failed") && condition.Status == metav1.ConditionTrue
		isOver := func(pod workload.Pod) bool {
			since := condition.LastTransitionTime.Time
			return !since.IsZero() && (!pod.Created.Before(since) || !pod.UpdatedInPlace.Before(since))
		}
		if isFailure && !strings.Contains(condition.Message, "the object has been modified") && !slices.ContainsFunc(d.pods.Live(), isOver) {
			return fmt.Sprintf("%s cannot change its pods: %s", kube.Describe(d.owned), condition.Message)
		}
	}
	return ""
}

// withNodes adds the node to the names of daemon pods, since the trouble is often the node's.
func (d *driver) withNodes(pods []workload.Pod) []workload.Pod {
	if !d.traits.PerNode {
		return pods
	}
	pods = slices.Clone(pods)
	for i, pod := range pods {
		pods[i] = withNode(pod)
	}
	return pods
}

func withNode(pod workload.Pod) workload.Pod {
	if pod.Node != "" {
		pod.Name += " on node " + pod.Node
	}
	return pod
}
