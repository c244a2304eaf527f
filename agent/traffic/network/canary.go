package network

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// copiedFields are those that say how a Service reaches its pods. The others say
// how it is reached from outside, and a canary is reached only through routes.
var copiedFields = []string{
	"spec.publishNotReadyAddresses", "spec.sessionAffinity", "spec.sessionAffinityConfig",
	"spec.internalTrafficPolicy", "spec.trafficDistribution",
}

func canaryName(stable string) string {
	return traffic.CanaryName(stable, validation.DNS1035LabelMaxLength)
}

// canaryFor derives the canary Service from the live stable one. Existing is nil at first.
func (s services) canaryFor(stable, existing *unstructured.Unstructured, setting *rollouts.TrafficStatus) *unstructured.Unstructured {
	canary := existing.DeepCopy()
	if existing == nil {
		canary = s.firstCanary(stable)
	}
	traffic.CopyMetadata(stable, canary)
	for _, path := range copiedFields {
		kube.Fields{path: kube.Field(stable, path)}.ApplyTo(canary)
	}
	kube.Fields{"spec.ports": portsFor(stable, canary)}.ApplyTo(canary)

	selector := selectorOf(stable)
	if s.divertsCanary(existing, setting) {
		selector[setting.RevisionLabel] = setting.Pin
		setSelector(canary, selector)
		return canary
	}
	for key := range selector {
		if value, patched := s.podLabels[key]; patched {
			selector[key] = value
		}
	}
	selector[setting.RevisionLabel] = setting.Canary
	setSelector(canary, selector)
	return canary
}

// divertsCanary reports whether the canary Service is to select the stable pods. That takes
// requests off the new ones where a route cannot be restored, and lasts until the Service goes.
func (s services) divertsCanary(existing *unstructured.Unstructured, setting *rollouts.TrafficStatus) bool {
	if setting.Stage != rollouts.StageRestoreRoutes || setting.Pin == "" {
		return false
	}
	return s.hasRouteLeft || existing != nil && selectorOf(existing)[setting.RevisionLabel] == setting.Pin
}

// firstCanary sets the fields that cannot change later. It never orders a load balancer.
func (s services) firstCanary(stable *unstructured.Unstructured) *unstructured.Unstructured {
	canary := s.NewCanary(stable, s.CanaryService)
	fields := kube.Fields{
		"spec.ipFamilies":     kube.Field(stable, "spec.ipFamilies"),
		"spec.ipFamilyPolicy": kube.Field(stable, "spec.ipFamilyPolicy"),
	}
	if kube.Field(stable, "spec.type") == string(corev1.ServiceTypeNodePort) {
		fields["spec.type"], fields["spec.externalTrafficPolicy"] = string(corev1.ServiceTypeNodePort), kube.Field(stable, "spec.externalTrafficPolicy")
	}
	if kube.Field(stable, "spec.clusterIP") == corev1.ClusterIPNone {
		fields["spec.clusterIP"] = corev1.ClusterIPNone
	}
	fields.ApplyTo(canary)
	return canary
}

// portsFor returns the stable Service's ports, with the node ports that the canary has been given.
func portsFor(stable, canary *unstructured.Unstructured) any {
	given := map[any]any{}
	for _, port := range traffic.Objects(kube.Field(canary, "spec.ports")) {
		given[port["name"]] = port["nodePort"]
	}
	ports, found, _ := unstructured.NestedSlice(stable.Object, "spec", "ports")
	if !found {
		return nil
	}
	for _, port := range traffic.Objects(ports) {
		delete(port, "nodePort")
		if given[port["name"]] != nil {
			port["nodePort"] = given[port["name"]]
		}
	}
	return ports
}
