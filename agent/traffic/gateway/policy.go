package gateway

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/traffic"
)

// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=backendtlspolicies,verbs=list;watch;create;patch;delete

// BackendTLSPolicies returns the kind by which a gateway speaks TLS to a Service.
func BackendTLSPolicies() traffic.Policy {
	return traffic.Policy{Kind: schema.GroupVersionKind{Group: group, Version: "v1", Kind: "BackendTLSPolicy"}, Retarget: retarget}
}

func retarget(policy *unstructured.Unstructured, from, to string) map[string]any {
	spec, _, _ := unstructured.NestedMap(policy.Object, "spec")
	targets := slices.DeleteFunc(traffic.Objects(spec["targetRefs"]), func(target object) bool { return (ruleSet{}).service(target) != from })
	if len(targets) == 0 {
		return nil
	}
	for _, target := range targets {
		target["name"] = to
	}
	spec["targetRefs"] = traffic.List(targets)
	return spec
}
