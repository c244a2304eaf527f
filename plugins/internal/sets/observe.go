package sets

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// call is a request, and the Rollout's sets and pods when it came.
type call struct {
	plugin.Request
	kind      Kind
	settings  Settings
	setClient dynamic.ResourceInterface
	core      corev1client.CoreV1Interface
	// advancing is true for a call that takes a release forward.
	advancing bool

	sets []set
	pods []pod
	// nodes has at least those of the pods that are not ready. For a DaemonSet in a release it has all.
	nodes map[string]*corev1.Node
	// total is the size of the whole resource.
	total int
}

// set is a StatefulSet or a DaemonSet. One that is yet to be made has no UID.
type set struct {
	kind, name string
	uid        types.UID
	created    time.Time
	// revision is that of the template in force.
	revision string
	observed bool
	// size is the number of pods that it wants, and available its controller's count.
	size, available int
}

func (s set) String() string {
	return s.kind + " " + s.name
}

type pod struct {
	name, node, revision string
	uid, owner           types.UID
	ordinal              int
	// deleted is when its deletion was asked for, if it has been.
	created, deleted time.Time
	// leaving is true for a pod that is being deleted or has ended.
	leaving, ready, available bool
	// stranded is true for a pod on an unreachable node, unless the release may be the cause. It is never waited for.
	stranded bool
}

func (c *call) read(ctx context.Context) error {
	ours := metav1.ListOptions{LabelSelector: rollouts.PluginRolloutLabel + "=" + c.Rollout.Name + "," + setLabel}
	sets, err := c.setClient.List(ctx, ours)
	if err != nil {
		return err
	}
	pods, err := c.core.Pods(c.Rollout.Namespace).List(ctx, ours)
	if err != nil {
		return err
	}
	for i := range pods.Items {
		c.pods = append(c.pods, c.podOf(&pods.Items[i]))
	}
	if err := c.readNodes(ctx); err != nil {
		return err
	}
	for i := range sets.Items {
		c.sets = append(c.sets, c.setOf(&sets.Items[i]))
	}
	return nil
}

func (c *call) setOf(object *unstructured.Unstructured) set {
	number := func(path ...string) int {
		value, _, _ := unstructured.NestedInt64(object.Object, path...)
		return int(value)
	}
	s := set{
		kind: c.kind.Name, name: object.GetName(), uid: object.GetUID(), created: object.GetCreationTimestamp().Time,
		observed: number("status", "observedGeneration") >= number("metadata", "generation"),
		size:     number("spec", "replicas"), available: number("status", "availableReplicas"),
	}
	s.revision, _, _ = unstructured.NestedString(object.Object, "spec", "template", "metadata", "labels", rollouts.PluginRevisionLabel)
	if c.kind.PerNode {
		s.size, s.available = max(0, number("status", "desiredNumberScheduled")-c.lostNodes(object)), number("status", "numberAvailable")
	}
	return s
}

func (c *call) podOf(typed *corev1.Pod) pod {
	p := pod{
		name: typed.Name, node: nodeOf(typed), revision: typed.Labels[rollouts.PluginRevisionLabel], uid: typed.UID, created: typed.CreationTimestamp.Time,
		leaving: typed.DeletionTimestamp != nil || typed.Status.Phase == corev1.PodFailed || typed.Status.Phase == corev1.PodSucceeded,
	}
	if typed.DeletionTimestamp != nil {
		p.deleted = typed.DeletionTimestamp.Add(-time.Duration(ptr.Deref(typed.DeletionGracePeriodSeconds, 0)) * time.Second)
	}
	p.ordinal, _ = strconv.Atoi(typed.Labels[appsv1.PodIndexLabel])
	if owner := metav1.GetControllerOfNoCopy(typed); owner != nil && owner.Kind == c.kind.Name {
		p.owner = owner.UID
	}
	warmUp := time.Duration(c.settings.MinReadySeconds) * time.Second
	for _, condition := range typed.Status.Conditions {
		if condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue && !p.leaving {
			p.ready, p.available = true, warmUp == 0 || time.Since(condition.LastTransitionTime.Time) >= warmUp
		}
	}
	return p
}

// find returns the set that has a revision in force.
func (c *call) find(revision string) (set, bool) {
	if i := slices.IndexFunc(c.sets, func(s set) bool { return s.revision == revision }); i >= 0 {
		return c.sets[i], true
	}
	return set{}, false
}

// podsOf returns a set's pods, from the highest ordinal down, or else by node. A DaemonSet is whole without its stranded ones.
func (c *call) podsOf(s set) []pod {
	pods := where(c.pods, func(p pod) bool { return p.owner == s.uid && s.uid != "" && (!p.stranded || !c.kind.PerNode) })
	slices.SortFunc(pods, func(a, b pod) int { return cmp.Or(cmp.Compare(b.ordinal, a.ordinal), cmp.Compare(a.node, b.node)) })
	return pods
}

// describe adds the node to the name of a daemon pod, since the trouble is often the node's.
func (c *call) describe(p pod) string {
	switch _, isUnreachable := unreachableSince(c.nodes[p.node]); {
	case isUnreachable:
		return "pod " + p.name + " on the unreachable node " + p.node
	case c.kind.PerNode:
		return "pod " + p.name + " on node " + p.node
	default:
		return "pod " + p.name
	}
}

func where(pods []pod, keep func(pod) bool) []pod {
	return slices.DeleteFunc(slices.Clone(pods), func(p pod) bool { return !keep(p) })
}

func isLive(p pod) bool      { return !p.leaving }
func isStranded(p pod) bool  { return p.stranded }
func isAvailable(p pod) bool { return p.available }
