package sets

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/klog/v2"
)

var operators = map[corev1.NodeSelectorOperator]selection.Operator{
	corev1.NodeSelectorOpIn: selection.In, corev1.NodeSelectorOpNotIn: selection.NotIn,
	corev1.NodeSelectorOpExists: selection.Exists, corev1.NodeSelectorOpDoesNotExist: selection.DoesNotExist,
	corev1.NodeSelectorOpGt: selection.GreaterThan, corev1.NodeSelectorOpLt: selection.LessThan,
}

// runsOn reports whether a DaemonSet makes a pod for a node.
func runsOn(spec corev1.PodSpec, node *corev1.Node) bool {
	terms := requiredTerms(spec)
	return (spec.NodeName == "" || spec.NodeName == node.Name) &&
		labels.SelectorFromValidatedSet(spec.NodeSelector).Matches(labels.Set(node.Labels)) &&
		(len(terms) == 0 || slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool { return matches(term, node) })) &&
		tolerates(spec, node)
}

func matches(term corev1.NodeSelectorTerm, node *corev1.Node) bool {
	for _, wanted := range term.MatchExpressions {
		requirement, err := labels.NewRequirement(wanted.Key, operators[wanted.Operator], wanted.Values)
		if err != nil || !requirement.Matches(labels.Set(node.Labels)) {
			return false
		}
	}
	for _, wanted := range term.MatchFields {
		if wanted.Key != metav1.ObjectNameField || slices.Contains(wanted.Values, node.Name) != (wanted.Operator == corev1.NodeSelectorOpIn) {
			return false
		}
	}
	return len(term.MatchExpressions)+len(term.MatchFields) > 0
}

// tolerates reports whether a node's taints let a daemon pod be created there.
func tolerates(spec corev1.PodSpec, node *corev1.Node) bool {
	return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		isTolerated := func(toleration corev1.Toleration) bool {
			return toleration.ToleratesTaint(klog.Background(), &taint, true)
		}
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !isToleratedByDaemons(taint, spec.HostNetwork) && !slices.ContainsFunc(spec.Tolerations, isTolerated)
	})
}

// isToleratedByDaemons knows the tolerations that the controller gives each daemon pod.
func isToleratedByDaemons(taint corev1.Taint, hostNetwork bool) bool {
	switch taint.Key {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable:
		return taint.Effect == corev1.TaintEffectNoExecute
	case corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable:
		return taint.Effect == corev1.TaintEffectNoSchedule
	default:
		return hostNetwork && taint.Key == corev1.TaintNodeNetworkUnavailable && taint.Effect == corev1.TaintEffectNoSchedule
	}
}
