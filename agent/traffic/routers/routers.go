// Package routers knows every traffic provider, so that its callers need know none.
package routers

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom"
	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	"github.com/fleetroll/fleetroll/agent/traffic/gateway"
	"github.com/fleetroll/fleetroll/agent/traffic/ingress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// For returns the routers of an entry, in the order in which they are applied.
func For(scope traffic.Scope, routing rollouts.TrafficRouting) []traffic.Router {
	all := custom.For(scope, routing, clock.RealClock{})
	if routing.Ingress != nil {
		all = append(all, ingress.New(scope, *routing.Ingress))
	}
	if routing.Gateway != nil {
		all = append(all, gateway.New(scope, *routing.Gateway))
	}
	return all
}

// Policies returns the kinds of policy that the proxies behind some entries' routes obey.
func Policies(entries []rollouts.TrafficRouting) (policies []traffic.Policy) {
	for _, entry := range entries {
		for _, ref := range entry.CustomNetworkRefs {
			if kind := ref.GroupVersionKind(); istio.IsBuiltIn(kind.GroupKind()) {
				policies = []traffic.Policy{istio.DestinationRules(kind.Version)}
			}
		}
	}
	if slices.ContainsFunc(entries, func(entry rollouts.TrafficRouting) bool { return entry.Gateway != nil }) {
		policies = append(policies, gateway.BackendTLSPolicies())
	}
	return policies
}

// NeedsCanaryPods reports whether an entry's routes fail the canary's requests while it has no pod. Other proxies may fall back on the stable ones.
func NeedsCanaryPods(routing rollouts.TrafficRouting) bool {
	return slices.ContainsFunc(routing.CustomNetworkRefs, func(ref rollouts.ObjectRef) bool {
		return ref.GroupVersionKind().GroupKind() == istio.VirtualServiceKind
	})
}

// SubsetLabels returns the labels by which an entry's routes find the canary's pods, where those have no Service of their own.
// It is nil if they are not known.
func SubsetLabels(ctx context.Context, scope traffic.Scope, routing rollouts.TrafficRouting) map[string]string {
	if scope.CanaryService != scope.StableService || !NeedsCanaryPods(routing) {
		return nil
	}
	for _, ref := range routing.CustomNetworkRefs {
		if ref.GroupVersionKind().GroupKind() != istio.DestinationRuleKind {
			continue
		}
		// Its router says why it cannot be read.
		if rule, _ := scope.Get(ctx, ref.GroupVersionKind(), ref.Name); rule != nil {
			if labels := istio.CanaryLabels(rule, scope.StableService); labels != nil {
				return labels
			}
		}
	}
	return nil
}

// Records are the annotations of which a route has one while it is edited in place.
var Records = []string{gateway.EditsAnnotation, custom.RewriteAnnotation}

// BuiltIn are the kinds that are edited in place with no script, in any version.
var BuiltIn = []schema.GroupKind{gateway.RouteKind, istio.VirtualServiceKind, istio.DestinationRuleKind}

// Edits reports whether the routers of an entry edit an object in place.
func Edits(routing rollouts.TrafficRouting, kind schema.GroupKind, name string) bool {
	return routing.Gateway != nil && kind == gateway.RouteKind && name == routing.Gateway.HTTPRouteName ||
		slices.ContainsFunc(routing.CustomNetworkRefs, func(ref rollouts.ObjectRef) bool {
			return ref.GroupVersionKind().GroupKind() == kind && ref.Name == name
		})
}

// Keep puts the splits that a stored route has into another's write of it. Direct must not be cached.
func Keep(ctx context.Context, direct client.Client, stored, incoming *unstructured.Unstructured) error {
	return errors.Join(custom.Keep(ctx, direct, stored, incoming), gateway.Keep(stored, incoming))
}

// Warnings names what the providers of an entry cannot express of a step. It reads nothing.
func Warnings(routing rollouts.TrafficRouting, split *rollouts.TrafficSplit, step *field.Path) (warnings []string) {
	for _, ref := range routing.CustomNetworkRefs {
		warnings = append(warnings, custom.Warnings(ref, split, step)...)
	}
	if routing.Ingress != nil {
		warnings = append(warnings, ingress.Warnings(*routing.Ingress, split, step)...)
	}
	if routing.Gateway != nil {
		warnings = append(warnings, gateway.Warnings(split, step)...)
	}
	return warnings
}
