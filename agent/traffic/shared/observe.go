package shared

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups="",resources=services,verbs=list;watch

// observe only reads. It plans the strategy even while no Rollout uses it, so
// that what would stand in the way is known beforehand.
func observe(ctx context.Context, access kube.Access, routing *v1alpha1.TrafficRouting) observation {
	scopeOf := func(entry rollouts.TrafficRouting) traffic.Scope {
		return traffic.Scope{
			Access: access, Namespace: routing.Namespace, Owner: *metav1.NewControllerRef(routing, kind),
			StableService: entry.Service, CanaryService: entry.Service, Splits: []*rollouts.TrafficSplit{routing.Spec.Strategy.Split()},
		}
	}
	var seen observation
	for _, entry := range retired(routing) {
		seen.restore.plan(ctx, scopeOf(entry), entry, nil)
	}
	if !routing.DeletionTimestamp.IsZero() {
		return seen
	}
	split, strategy := routing.Spec.Strategy.Split(), field.NewPath("spec", "strategy")
	for _, entry := range routing.Spec.ObjectRef {
		scope := scopeOf(entry)
		for _, warning := range routers.Warnings(entry, split, strategy) {
			// Routers name the fields of a step, whose traffic is a strategy's weight.
			seen.ignored = append(seen.ignored, strings.Replace(warning, "spec.strategy.traffic", "spec.strategy.weight", 1))
		}
		if errs := entry.ValidateSplit(split, false, strategy); len(errs) > 0 && seen.apply.err == nil {
			seen.apply.err = errs[0]
		}
		seen.apply.err = cmp.Or(seen.apply.err, checkService(ctx, scope))
		seen.apply.plan(ctx, scope, entry, split)
	}
	return seen
}

func checkService(ctx context.Context, scope traffic.Scope) error {
	service, err := scope.Get(ctx, corev1.SchemeGroupVersion.WithKind("Service"), scope.StableService)
	switch {
	case err != nil:
		return fmt.Errorf("reading Service %s: %w", scope.StableService, err)
	case service == nil:
		return fmt.Errorf("there is no Service %s", scope.StableService)
	default:
		return nil
	}
}

// plan adds what the routers of an entry need for a split.
func (p *proposal) plan(ctx context.Context, scope traffic.Scope, entry rollouts.TrafficRouting, split *rollouts.TrafficSplit) {
	change, err := traffic.PlanAll(ctx, routers.For(scope, entry), split)
	p.Add(change)
	p.err = cmp.Or(p.err, err)
}
