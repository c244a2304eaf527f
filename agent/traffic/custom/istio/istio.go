// Package istio puts a split into the specs of Istio's VirtualService and
// DestinationRule, and takes it out again. It works on plain JSON, so that the
// fields of any Istio version pass through.
//
// A weight adds a canary target to a rule's route. Matches put a twin before the
// rule: a copy that takes only the matching requests, and sends them to the canary.
package istio

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/traffic"
)

const (
	group        = "networking.istio.io"
	canarySubset = "canary"
)

// The kinds that are built in, in any version.
var (
	VirtualServiceKind  = schema.GroupKind{Group: group, Kind: "VirtualService"}
	DestinationRuleKind = schema.GroupKind{Group: group, Kind: "DestinationRule"}
)

// IsBuiltIn reports whether a kind is one of those.
func IsBuiltIn(kind schema.GroupKind) bool {
	return kind == VirtualServiceKind || kind == DestinationRuleKind
}

// protocols are the keys of a VirtualService's lists of rules.
var protocols = []string{"http", "tcp", "tls"}

type object = map[string]any

// WithCanarySubset gives a DestinationRule's spec the subset of the canary pods, unless it has one, and returns it.
func WithCanarySubset(spec map[string]any) map[string]any {
	subsets := objectsAt(spec, "subsets")
	if !slices.ContainsFunc(subsets, isCanarySubset) {
		spec["subsets"] = traffic.List(append(subsets, object{"name": canarySubset, "labels": object{"istio.service.tag": "gray"}}))
	}
	return spec
}

// CanaryLabels returns the labels of the canary subset that a DestinationRule has or would get, or nil if it is not for a Service.
func CanaryLabels(rule *unstructured.Unstructured, service string) map[string]string {
	spec, _, _ := unstructured.NestedMap(rule.Object, "spec")
	if !isHostOf(stringAt(spec, "host"), service, rule.GetNamespace()) {
		return nil
	}
	subsets := objectsAt(WithCanarySubset(spec), "subsets")
	labels, _, _ := unstructured.NestedStringMap(subsets[slices.IndexFunc(subsets, isCanarySubset)], "labels")
	return labels
}

func isCanarySubset(subset object) bool {
	return subset["name"] == canarySubset
}

// Backend is a Service and its canary. If their names are equal, the canary is a subset.
type Backend struct {
	Namespace, Stable, Canary string
}

// isCanary and isStable take an element of a rule's route.
func (b Backend) isCanary(target object) bool {
	return b.isHost(target, b.Canary) && (b.Canary != b.Stable || stringAt(target, "destination", "subset") == canarySubset)
}

func (b Backend) isStable(target object) bool {
	return b.isHost(target, b.Stable) && !b.isCanary(target)
}

// isHost tells a Service from one of the same name in another namespace or outside the cluster.
func (b Backend) isHost(target object, service string) bool {
	return isHostOf(stringAt(target, "destination", "host"), service, b.Namespace)
}

func isHostOf(host, service, namespace string) bool {
	qualified := service + "." + namespace
	return host == service || host == qualified || strings.HasPrefix(host+".", qualified+".svc.")
}

// canaryOf returns a stable target's counterpart, with its port and headers but no weight.
func (b Backend) canaryOf(stable object) object {
	canary := runtime.DeepCopyJSON(stable)
	delete(canary, "weight")
	destination := objectAt(canary, "destination")
	destination["host"] = b.Canary
	// The stable Service's subsets are not defined for another host.
	delete(destination, "subset")
	if b.Canary == b.Stable {
		destination["subset"] = canarySubset
	}
	return canary
}

// served returns the index of the first stable target that gets requests, or -1.
func (b Backend) served(route []object) int {
	return slices.IndexFunc(route, func(target object) bool {
		return b.isStable(target) && (len(route) == 1 || weightOf(target) > 0)
	})
}

func weightOf(target object) int64 {
	weight, _ := target["weight"].(int64)
	return weight
}

func stringAt(parent object, path ...string) string {
	value, _, _ := unstructured.NestedString(parent, path...)
	return value
}

// objectAt returns the object under a key, and creates it if there is none.
func objectAt(parent object, key string) object {
	child, found := parent[key].(object)
	if !found {
		child = object{}
		parent[key] = child
	}
	return child
}

func objectsAt(parent object, key string) []object {
	return traffic.Objects(parent[key])
}
