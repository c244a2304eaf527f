package sets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

// nodeOf knows that a DaemonSet binds a pod to its node by an affinity to the node's name.
func nodeOf(p *corev1.Pod) string {
	for _, term := range requiredTerms(p.Spec) {
		if p.Spec.NodeName == "" && len(term.MatchFields) > 0 && len(term.MatchFields[0].Values) > 0 {
			return term.MatchFields[0].Values[0]
		}
	}
	return p.Spec.NodeName
}

// confine narrows the nodes that a template selects to some of them.
func confine(template map[string]any, nodes []string) error {
	// Terms are alternatives, and a requirement on a field may have only one value.
	return editTerms(template, func(term map[string]any) (confined []any) {
		for _, node := range nodes {
			confined = append(confined, withNames(term, corev1.NodeSelectorOpIn, node))
		}
		return confined
	})
}

// exclude keeps a template off some nodes.
func exclude(template map[string]any, nodes []string) error {
	if len(nodes) == 0 {
		return nil
	}
	return editTerms(template, func(term map[string]any) []any { return []any{withNames(term, corev1.NodeSelectorOpNotIn, nodes...)} })
}

// editTerms replaces each term of a template's required affinity.
func editTerms(template map[string]any, edit func(term map[string]any) []any) error {
	path := []string{"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"}
	terms, _, err := unstructured.NestedSlice(template, path...)
	if err != nil {
		return err
	}
	if len(terms) == 0 {
		terms = []any{map[string]any{}}
	}
	var edited []any
	for _, item := range terms {
		term, _ := item.(map[string]any)
		edited = append(edited, edit(term)...)
	}
	return unstructured.SetNestedSlice(template, edited, path...)
}

// withNames returns a term with one more requirement for each node.
func withNames(term map[string]any, operator corev1.NodeSelectorOperator, nodes ...string) map[string]any {
	fields, _ := term["matchFields"].([]any)
	fields = slices.Clone(fields)
	for _, node := range nodes {
		fields = append(fields, map[string]any{"key": metav1.ObjectNameField, "operator": string(operator), "values": []any{node}})
	}
	narrowed := map[string]any{}
	maps.Copy(narrowed, term)
	narrowed["matchFields"] = fields
	return narrowed
}

// specOf leaves it to the API server to say what is wrong with a template.
func specOf(revision plugin.Revision) corev1.PodSpec {
	var template corev1.PodTemplateSpec
	_ = json.Unmarshal(revision.Template, &template)
	return template.Spec
}

// keepsNodes reports whether a template is sure to select every node that another does.
func keepsNodes(from, to plugin.Revision) bool {
	return keepsSelection(specOf(from), specOf(to)) && keepsTolerations(specOf(from), specOf(to))
}

func keepsSelection(before, after corev1.PodSpec) bool {
	return (after.NodeName == "" || after.NodeName == before.NodeName) &&
		labels.SelectorFromValidatedSet(after.NodeSelector).Matches(labels.Set(before.NodeSelector)) &&
		(requiredTerms(after) == nil || equality.Semantic.DeepEqual(requiredTerms(after), requiredTerms(before)))
}

func keepsTolerations(before, after corev1.PodSpec) bool {
	return !slices.ContainsFunc(before.Tolerations, func(toleration corev1.Toleration) bool {
		return !slices.ContainsFunc(after.Tolerations, func(other corev1.Toleration) bool {
			return other.MatchToleration(&toleration) || other == corev1.Toleration{Operator: corev1.TolerationOpExists}
		})
	})
}

// selectionOf returns a template's node name, node selector and required affinity as one affinity.
func selectionOf(spec corev1.PodSpec) *corev1.NodeSelector {
	terms := requiredTerms(spec)
	if len(terms) == 0 {
		terms = []corev1.NodeSelectorTerm{{}}
	}
	is := func(key, value string) corev1.NodeSelectorRequirement {
		return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
	}
	for i := range terms {
		for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, is(key, spec.NodeSelector[key]))
		}
		if spec.NodeName != "" {
			terms[i].MatchFields = append(terms[i].MatchFields, is(metav1.ObjectNameField, spec.NodeName))
		}
	}
	return &corev1.NodeSelector{NodeSelectorTerms: terms}
}

// require replaces a template's required affinity. No pod keeps a trace of that, as the
// controller puts an affinity to the pod's own node in its place.
func require(template map[string]any, selection *corev1.NodeSelector) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(selection)
	if err != nil {
		return err
	}
	return unstructured.SetNestedMap(template, fields, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
}

func requiredTerms(spec corev1.PodSpec) []corev1.NodeSelectorTerm {
	affinity := cmp.Or(cmp.Or(spec.Affinity, &corev1.Affinity{}).NodeAffinity, &corev1.NodeAffinity{})
	return cmp.Or(affinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{}).NodeSelectorTerms
}

// sharedHostPort names a port of the node that the pods of both templates need, if there is one.
func sharedHostPort(a, b plugin.Revision) string {
	everyAddress := func(port corev1.ContainerPort) bool { return port.HostIP == "" || port.HostIP == "0.0.0.0" }
	for _, one := range hostPorts(specOf(a)) {
		for _, other := range hostPorts(specOf(b)) {
			if one.HostPort == other.HostPort && one.Protocol == other.Protocol && (one.HostIP == other.HostIP || everyAddress(one) || everyAddress(other)) {
				return fmt.Sprintf("%d/%s", one.HostPort, one.Protocol)
			}
		}
	}
	return ""
}

func hostPorts(spec corev1.PodSpec) (ports []corev1.ContainerPort) {
	sidecars := slices.DeleteFunc(spec.InitContainers, func(c corev1.Container) bool { return c.RestartPolicy == nil })
	for _, container := range slices.Concat(sidecars, spec.Containers) {
		for _, port := range container.Ports {
			if spec.HostNetwork {
				port.HostPort = port.ContainerPort
			}
			port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP)
			if port.HostPort != 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}
