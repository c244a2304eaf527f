package standin

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// syncDaemons is the Advanced DaemonSet's controller. The partition is the number
// of pods to leave on old revisions, but every pod that it makes is of the latest.
func (s *set) syncDaemons(ctx context.Context) error {
	nodes := &corev1.NodeList{}
	if err := s.client.List(ctx, nodes, client.MatchingLabels(s.spec.Template.Spec.NodeSelector)); err != nil {
		return err
	}
	if err := s.reportDaemons(ctx, nodes.Items); err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if len(onNode(s.pods, node.Name)) == 0 {
			return s.create(ctx, s.latest, "", node.Name)
		}
	}
	for _, pod := range s.live() {
		isWanted := slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool { return node.Name == pod.Spec.NodeName })
		isReplaced := slices.ContainsFunc(onNode(s.updated, pod.Spec.NodeName), func(next *corev1.Pod) bool { return s.isAvailable(next) || !isReady(pod) })
		if !isWanted || isReplaced && !s.isUpdated(pod) {
			return s.delete(ctx, pod)
		}
	}
	if err := s.finishDeletions(ctx); err != nil || s.spec.UpdateStrategy.Type == "OnDelete" || s.spec.UpdateStrategy.RollingUpdate.Paused {
		return err
	}
	return s.updateDaemon(ctx, nodes.Items)
}

// updateDaemon takes the selected nodes from the last name to the first. One whose old pod is going counts as updated.
func (s *set) updateDaemon(ctx context.Context, nodes []corev1.Node) error {
	rolling := s.spec.UpdateStrategy.RollingUpdate
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(rolling.Selector, &metav1.LabelSelector{}))
	if err != nil {
		return err
	}
	var due *corev1.Pod
	var waiting int
	for _, node := range nodes {
		if old := onNode(s.old, node.Name); len(old) > 0 && len(onNode(s.updated, node.Name)) == 0 {
			if waiting++; selector.Matches(labels.Set(node.Labels)) {
				due = old[0]
			}
		}
	}
	switch surge := resolve(&rolling.MaxSurge, "0", len(nodes), true); {
	case due == nil || waiting <= rolling.Partition.IntValue():
	case surge > 0 && (len(s.live()) < len(nodes)+surge || !isReady(due)):
		return s.create(ctx, s.latest, "", due.Spec.NodeName)
	case surge == 0 && s.mayDisrupt(due, len(nodes), resolve(rolling.MaxUnavailable, "1", len(nodes), true)):
		return s.delete(ctx, due)
	}
	return nil
}

// reportDaemons counts each node by its oldest pod.
func (s *set) reportDaemons(ctx context.Context, nodes []corev1.Node) error {
	var counted []*corev1.Pod
	for _, node := range nodes {
		if pods := onNode(s.pods, node.Name); len(pods) > 0 {
			counted = append(counted, slices.MinFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }))
		}
	}
	status := map[string]any{
		"desiredNumberScheduled": len(nodes),
		"currentNumberScheduled": len(counted),
		"updatedNumberScheduled": countOf(counted, s.isUpdated),
		"numberReady":            countOf(counted, isReady),
		"numberAvailable":        countOf(counted, s.isAvailable),
		"numberMisscheduled":     0,
	}
	if s.isOpenKruise() {
		status["daemonSetHash"] = hashOf(s.latest)
	} else {
		status["updateRevision"] = s.latest
	}
	return s.writeStatus(ctx, status)
}

func onNode(pods []*corev1.Pod, node string) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != node })
}
