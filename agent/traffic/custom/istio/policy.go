package istio

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/traffic"
)

// +kubebuilder:rbac:groups=networking.istio.io,resources=destinationrules,verbs=create;delete

// DestinationRules returns the kind that has a host's TLS, load balancing and connection limits.
func DestinationRules(version string) traffic.Policy {
	return traffic.Policy{Kind: DestinationRuleKind.WithVersion(version), Retarget: retarget}
}

func retarget(rule *unstructured.Unstructured, from, to string) map[string]any {
	spec, _, _ := unstructured.NestedMap(rule.Object, "spec")
	host := stringAt(spec, "host")
	if !isHostOf(host, from, rule.GetNamespace()) {
		return nil
	}
	spec["host"] = to + strings.TrimPrefix(host, from)
	// No route names a subset of the canary's host.
	delete(spec, "subsets")
	return spec
}
