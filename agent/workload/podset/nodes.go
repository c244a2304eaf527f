package podset

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// node is what the agent keeps of one.
type node struct {
	name string
	// died is when its kubelet fell silent, if it has. A node that merely says it is not ready may need the new daemon.
	died time.Time
}

func parseNode(object *unstructured.Unstructured) (node, error) {
	status, err := kube.Decode[struct {
		Conditions []corev1.NodeCondition `json:"conditions"`
	}](object, "status")
	parsed := node{name: object.GetName()}
	for _, condition := range status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown {
			parsed.died = condition.LastTransitionTime.Time
		}
	}
	return parsed, err
}

// readDeadNodes returns when each of them died.
func readDeadNodes(ctx context.Context, object *adapter.Object) (map[string]time.Time, error) {
	nodes, err := watch.List(ctx, object.Access.Pass, watch.Query{Kind: corev1.SchemeGroupVersion.WithKind("Node")}, parseNode)
	if apierrors.IsForbidden(err) {
		// `unhold` runs with the rights of a person, which may end at the namespace. It then takes every node to be alive.
		err = nil
	}
	dead := map[string]time.Time{}
	for _, n := range nodes {
		if !n.died.IsZero() {
			dead[n.name] = n.died
		}
	}
	return dead, err
}

// countPods takes the census, and leaves the dead nodes out of it and of the pods that are wanted.
//
// A node that the release may have killed still counts. Otherwise a network daemon that cuts its
// node off, when its new pod starts or its old one stops, would be taken to each node in turn.
func (d *driver) countPods(pods []workload.Pod, dead map[string]time.Time) {
	isStranded := func(pod workload.Pod) bool {
		switch died, isDead := dead[pod.Node]; {
		case !isDead:
			return false
		case !pod.Deleted.IsZero():
			return pod.Deleted.After(died)
		default:
			return pod.Created.After(died) || d.updated == d.stable || !SameRevision(pod.Revision, d.updated)
		}
	}
	reachable := slices.DeleteFunc(slices.Clone(pods), isStranded)
	if len(reachable) == 0 {
		// With no pod to wait for, every step would pass.
		d.pods = takeCensus(pods, d.updated, d.stable)
		return
	}
	d.pods = takeCensus(reachable, d.updated, d.stable)
	d.pods.Stranded = workload.Where(pods, isStranded)
	// The controller has stopped counting those nodes whose taint the pods do not tolerate.
	d.unreachable = min(max(0, CountNodes(d.pods.Stranded)-d.facts.Misscheduled), max(0, d.facts.Replicas-1))
	d.facts.Replicas -= d.unreachable
}

// CountNodes returns the number of nodes that have any of the pods.
func CountNodes(pods []workload.Pod) int32 {
	nodes := map[string]bool{}
	return count(workload.Where(pods, func(pod workload.Pod) bool {
		isFirst := !nodes[pod.Node]
		nodes[pod.Node] = true
		return isFirst
	}))
}
