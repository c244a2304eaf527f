// Package gateway routes through a Gateway API HTTPRoute, which it edits in place.
//
// Each plan first takes the agent's earlier edits out of the live rules, which
// leaves the owner's, and then derives the wanted rules from those. So no step
// depends on the one before, and an owner may write the route at any time.
//
// A weight adds a canary backend beside each stable one. Matches add a twin of each
// rule: a copy that takes only the matching requests, and has the canary as its backend.
// An annotation on the route holds each Service's split, as a shift, and a mark for each edited rule.
package gateway

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes,verbs=get;list;watch;patch

const group = "gateway.networking.k8s.io"

// RouteKind is the kind that is edited, in any version.
var RouteKind = schema.GroupKind{Group: group, Kind: "HTTPRoute"}

type router struct {
	scope traffic.Scope
	name  string
}

// New returns the router of an HTTPRoute.
func New(scope traffic.Scope, routing rollouts.GatewayRouting) traffic.Router {
	return router{scope: scope, name: routing.HTTPRouteName}
}

// Plan implements traffic.Router.
func (r router) Plan(ctx context.Context, split *rollouts.TrafficSplit) (traffic.Change, error) {
	route, err := r.find(ctx)
	if err == nil && route == nil {
		if split != nil {
			return traffic.Change{}, fmt.Errorf("HTTPRoute %s does not exist", r.name)
		}
		return traffic.Change{}, nil
	}
	var change traffic.Change
	if err == nil && split == nil {
		change = traffic.ChangeTo(route, withoutLeftovers(route, r.scope), true)
	}
	if err == nil && split != nil && len(split.Matches) > 0 {
		if err = r.checkAuth(ctx, route); errors.Is(err, errGuarded) {
			// The policy may have come after the twins. They go first, and the next plan says why.
			if restored, _ := plan(route, r.scope.StableService, r.scope.CanaryService, nil); len(restored.Writes) > 0 {
				return restored, nil
			}
		}
	}
	if err == nil && len(change.Writes) == 0 {
		change, err = plan(route, r.scope.StableService, r.scope.CanaryService, split)
	}
	if err != nil {
		return change, fmt.Errorf("HTTPRoute %s: %w", r.name, err)
	}
	return change, nil
}

// find returns the route in the newest version that is served, or nil.
func (r router) find(ctx context.Context) (*unstructured.Unstructured, error) {
	for _, version := range []string{"v1", "v1beta1", "v1alpha2"} {
		route, err := r.scope.Get(ctx, RouteKind.WithVersion(version), r.name)
		// A version that is no longer served is still mapped, and fails to list.
		if !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			return route, err
		}
	}
	return nil, nil
}

func plan(route *unstructured.Unstructured, stable, canary string, split *rollouts.TrafficSplit) (traffic.Change, error) {
	after, err := rewrite(route, stable, canary, split)
	if err != nil {
		return traffic.Change{}, err
	}
	change := traffic.ChangeTo(route, after, true)
	if len(change.Writes) == 0 {
		change.Pending = awaited(route, split == nil)
	}
	return change, nil
}

// rewrite returns a route with one Service's split changed, and those of others kept.
func rewrite(route *unstructured.Unstructured, stable, canary string, split *rollouts.TrafficSplit) (*unstructured.Unstructured, error) {
	earlier := traffic.Recall[edits](route, EditsAnnotation)
	if split == nil && !earlier.Shifts.has(stable) {
		return route, nil
	}
	known, wanted := earlier.Shifts, earlier.Shifts.without(stable)
	if split != nil {
		if stable == canary {
			return nil, rollouts.ErrNoCanaryService
		}
		ours := shift{Stable: stable, Canary: canary, Split: *split}
		known, wanted = known.with(ours), wanted.with(ours)
	}

	after := route.DeepCopy()
	rules := rulesIn(after).undo(earlier, known)
	if split != nil && !rules.pointAt(stable) {
		return nil, fmt.Errorf("no rule points at Service %s", stable)
	}
	edited, marks, err := rules.apply(wanted)
	if err != nil && split == nil {
		// Restoring must not fail over another Service, whose own plan will say what is wrong.
		edited, marks, wanted, err = rules.rules, nil, nil, nil
	}
	if err != nil {
		return nil, err
	}
	setRules(after, edited, edits{Shifts: wanted, Marks: marks})
	return after, nil
}

// Keep puts the splits that a stored route has into another's write of it. After an error, that has only their record.
func Keep(stored, incoming *unstructured.Unstructured) error {
	made := traffic.Recall[edits](stored, EditsAnnotation)
	if len(made.Shifts) == 0 {
		return nil
	}
	// In a second call for one write, the rules are those of the first call's record.
	carried := traffic.Recall[edits](incoming, EditsAnnotation)
	if len(carried.Shifts) == 0 {
		carried = made
	}
	traffic.Remember(incoming, EditsAnnotation, made)
	rules, marks, err := rulesIn(incoming.DeepCopy()).undo(carried, made.Shifts).apply(made.Shifts)
	if err == nil {
		setRules(incoming, rules, edits{Shifts: made.Shifts, Marks: marks})
	}
	return err
}

func rulesIn(route *unstructured.Unstructured) ruleSet {
	return ruleSet{namespace: route.GetNamespace(), rules: traffic.Objects(kube.Field(route, "spec.rules"))}
}

func setRules(route *unstructured.Unstructured, rules []object, made edits) {
	kube.Fields{"spec.rules": traffic.List(rules)}.ApplyTo(route)
	kube.SetAnnotation(route, EditsAnnotation, "")
	if len(made.Shifts) > 0 {
		traffic.Remember(route, EditsAnnotation, made)
	}
}
