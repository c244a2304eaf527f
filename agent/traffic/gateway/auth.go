package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/watch"
)

// +kubebuilder:rbac:groups=gateway.envoyproxy.io,resources=securitypolicies,verbs=list;watch
// +kubebuilder:rbac:groups=kuadrant.io,resources=authpolicies,verbs=list;watch

// authPolicies are the kinds by which gateways authenticate the requests of one rule.
var authPolicies = []schema.GroupVersionKind{
	{Group: "gateway.envoyproxy.io", Version: "v1alpha1", Kind: "SecurityPolicy"},
	{Group: "kuadrant.io", Version: "v1", Kind: "AuthPolicy"},
}

var errGuarded = errors.New("which a step's matches would pass by: attach it to the whole route, or route by weight")

// checkAuth refuses to twin a rule that a policy guards by its name. The twin has
// another name, so anyone who sent the step's header would pass unauthenticated.
func (r router) checkAuth(ctx context.Context, route *unstructured.Unstructured) error {
	var names []string
	rules := rulesIn(route)
	for _, rule := range rules.rules {
		if name := text(rule, "name", ""); name != "" && len(rules.backendsAt(rule, r.scope.StableService)) > 0 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	for _, kind := range authPolicies {
		policies, err := watch.List(ctx, r.scope.Access.Pass, watch.Query{Kind: kind, Namespace: r.scope.Namespace}, watch.Whole)
		if err != nil && !meta.IsNoMatchError(err) {
			return fmt.Errorf("cannot tell whether a %s guards one of its rules: %w", kind.Kind, err)
		}
		for _, policy := range policies {
			for _, target := range append(traffic.Objects(kube.Field(policy, "spec.targetRefs")), traffic.Objects([]any{kube.Field(policy, "spec.targetRef")})...) {
				if rule := text(target, "sectionName", ""); target["kind"] == RouteKind.Kind && target["name"] == r.name && slices.Contains(names, rule) {
					return fmt.Errorf("%s guards the rule %s by sectionName, %w", kube.Describe(policy), rule, errGuarded)
				}
			}
		}
	}
	return nil
}
