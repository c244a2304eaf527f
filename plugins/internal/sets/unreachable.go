package sets

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// readNodes reads none while a resource is whole and at rest. It then marks the pods that are stranded.
func (c *call) readNodes(ctx context.Context) error {
	c.nodes = map[string]*corev1.Node{}
	unready := where(c.pods, func(p pod) bool { return !p.ready && p.node != "" })
	if c.kind.PerNode && (c.advancing || len(unready) > 0) {
		// The API server's cache is fresh enough, as a node takes most of a minute to count as unreachable.
		all, err := c.core.Nodes().List(ctx, metav1.ListOptions{ResourceVersion: "0"})
		if err != nil {
			return err
		}
		for i := range all.Items {
			c.nodes[all.Items[i].Name] = &all.Items[i]
		}
	} else {
		for _, p := range unready {
			if node, err := c.core.Nodes().Get(ctx, p.node, metav1.GetOptions{}); err == nil {
				c.nodes[p.node] = node
			} else if !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	c.markStranded()
	return nil
}

func (c *call) markStranded() {
	for i := range c.pods {
		p := &c.pods[i]
		if since, isUnreachable := unreachableSince(c.nodes[p.node]); isUnreachable {
			// A new pod may have cut its own node off, or an old one as it stopped. To pass it would be to cut off the next, and so all.
			hasStarted := p.revision == c.Updated.Name && !p.leaving && p.created.Before(since)
			isSuspect := c.advancing && (hasStarted || !p.deleted.IsZero() && p.deleted.Before(since))
			p.stranded, p.ready, p.available = !isSuspect, false, false
		}
	}
}

// unreachableSince takes nil for a node that was not read.
func unreachableSince(node *corev1.Node) (time.Time, bool) {
	if node == nil {
		return time.Time{}, false
	}
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown {
			return condition.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, false
}

// isLost reports whether a DaemonSet does without a node.
func (c *call) isLost(node *corev1.Node) bool {
	_, isUnreachable := unreachableSince(node)
	return isUnreachable && !slices.ContainsFunc(c.pods, func(p pod) bool { return p.node == node.Name && !p.stranded })
}

// lostNodes counts those that a DaemonSet's controller still wants a pod on, as it does if the template tolerates every taint.
func (c *call) lostNodes(daemonSet *unstructured.Unstructured) int {
	var spec corev1.PodSpec
	fields, _, _ := unstructured.NestedMap(daemonSet.Object, "spec", "template", "spec")
	// The API server has stored it.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec)
	return len(c.nodesWhere(func(node *corev1.Node) bool { return c.isLost(node) && runsOn(spec, node) }))
}

// nodesWhere returns the names of the nodes that pass a test, in order.
func (c *call) nodesWhere(test func(*corev1.Node) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.nodes)), func(name string) bool { return !test(c.nodes[name]) })
}
