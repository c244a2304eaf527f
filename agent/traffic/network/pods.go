package network

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// extraCanaryLabel is on the pods of an extra canary, whose Deployment has a name of its own.
const extraCanaryLabel = rollouts.KeyPrefix + "fleetroll-canary"

// selectedPod is what is kept of a pod that a stable Service's owner selects.
type selectedPod struct {
	name       string
	labels     map[string]string
	controller metav1.OwnerReference
	portNames  []any
	// isLasting is false for a pod that is leaving, and for one that runs to its end. A
	// chart's migration Job often has the Service's labels, and is not there for requests.
	isLasting, isReady bool
}

func selectedPodOf(object *unstructured.Unstructured) (selectedPod, error) {
	parsed, err := workload.ParsePod(object)
	pod := selectedPod{
		name: object.GetName(), labels: object.GetLabels(), controller: ptr.Deref(metav1.GetControllerOfNoCopy(object), metav1.OwnerReference{}),
		isLasting: !parsed.Gone && kube.String(object, "spec.restartPolicy") == string(corev1.RestartPolicyAlways), isReady: parsed.Ready,
	}
	for _, container := range slices.Concat(traffic.Objects(kube.Field(object, "spec.containers")), traffic.Objects(kube.Field(object, "spec.initContainers"))) {
		for _, port := range traffic.Objects(container["ports"]) {
			pod.portNames = append(pod.portNames, port["name"])
		}
	}
	return pod, err
}

// isEndpointOf reports whether a Service that selects the pod sends it requests.
func (p selectedPod) isEndpointOf(service *unstructured.Unstructured) bool {
	ports := traffic.Objects(kube.Field(service, "spec.ports"))
	hasPort := len(ports) == 0 || slices.ContainsFunc(ports, func(port map[string]any) bool {
		_, isNamed := port["targetPort"].(string)
		return !isNamed || slices.Contains(p.portNames, port["targetPort"])
	})
	return hasPort && p.isLasting && (p.isReady || kube.Field(service, "spec.publishNotReadyAddresses") == true)
}

// ownPods tells a Rollout's pods from others.
type ownPods struct {
	rollout *rollouts.Rollout
	workload.Progress
}

// has goes by names too. The pods were counted from another watch, which may lack one that has just come or is just going.
func (o *ownPods) has(pod selectedPod) bool {
	ref, owner := o.rollout.Spec.WorkloadRef, pod.controller
	isCounted := func(own workload.Pod) bool { return own.Name == pod.name || own.Owner != "" && own.Owner == owner.UID }
	return owner.Kind == ref.Kind && owner.Name == ref.Name ||
		owner.Kind == "ReplicaSet" && owner.Name == ref.Name+"-"+pod.labels[appsv1.DefaultDeploymentUniqueLabelKey] ||
		pod.labels[extraCanaryLabel] != "" || pod.labels[rollouts.PluginRolloutLabel] == o.rollout.Name ||
		slices.ContainsFunc(o.StablePods, isCounted) || slices.ContainsFunc(o.UpdatedPods, isCounted)
}

// harmOfPin says why a Service must not be narrowed to a revision, if that is so: it would lose endpoints
// that are not the Rollout's, or all that it has. It goes by pods, as the EndpointSlices of a pinned Service lack the others.
func (s services) harmOfPin(ctx context.Context, stable *unstructured.Unstructured, label, revision string) (harm, err error) {
	if revision == "" {
		return nil, nil
	}
	selector := selectorOf(stable)
	if delete(selector, label); len(selector) == 0 {
		return fmt.Errorf("there is no selector in Service %s", s.StableService), nil
	}
	selected, err := s.selectPods(ctx, selector)
	if err != nil {
		return nil, err
	}
	var kept, dropped int
	var others []string
	for _, pod := range selected {
		switch {
		case !pod.isEndpointOf(stable):
		case pod.labels[label] == revision:
			kept++
		case s.pods.has(pod):
			dropped++
		default:
			others = append(others, pod.name)
		}
	}
	ref := s.pods.rollout.Spec.WorkloadRef
	switch {
	case len(others) > 0:
		return fmt.Errorf("narrowing Service %s would drop pods that are not of %s %s, such as %s: give the workload a Service of its own",
			s.StableService, ref.Kind, ref.Name, slices.Min(others)), nil
	// If no stable pod is ready at all, the planner lifts the pin in its own order.
	case kept == 0 && dropped > 0 && s.pods.StableReady > 0:
		return fmt.Errorf("narrowing Service %s would leave it no endpoint, as it selects no ready pod of the stable revision", s.StableService), nil
	}
	return nil, nil
}

// idleSubset names the canary's subset if the routes would send requests to that, and no endpoint is in it.
func (s services) idleSubset(ctx context.Context) string {
	for _, entry := range s.entries {
		subset := labels.Set(routers.SubsetLabels(ctx, s.Scope, entry))
		stable, _ := s.Get(ctx, serviceKind, s.StableService)
		if len(subset) == 0 || stable == nil || len(selectorOf(stable)) == 0 {
			continue
		}
		selected, err := s.selectPods(ctx, selectorOf(stable))
		if err != nil {
			return err.Error()
		}
		if !slices.ContainsFunc(selected, func(pod selectedPod) bool {
			return pod.isEndpointOf(stable) && subset.AsSelector().Matches(labels.Set(pod.labels))
		}) {
			return fmt.Sprintf("no ready pod of Service %s has the labels of the canary subset, %s", s.StableService, subset)
		}
	}
	return ""
}

func (s services) selectPods(ctx context.Context, selector labels.Set) ([]selectedPod, error) {
	query := watch.Query{Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: s.Namespace, Labels: selector.String()}
	selected, err := watch.List(ctx, s.Access.Pass, query, selectedPodOf)
	if err != nil {
		return nil, fmt.Errorf("cannot read the pods of Service %s: %w", s.StableService, err)
	}
	return selected, nil
}
