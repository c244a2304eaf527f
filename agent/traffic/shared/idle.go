package shared

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// withoutIdleEntries returns a TrafficRouting that is in use less the entries whose canary has no pods. Say cart
// is in release, and web, which the rule routes to, is not: the matched requests would go to an empty subset.
func withoutIdleEntries(ctx context.Context, access kube.Access, cache client.Reader, routing *v1alpha1.TrafficRouting) (*v1alpha1.TrafficRouting, error) {
	if !isWanted(routing) {
		return routing, nil
	}
	list := &rollouts.RolloutList{}
	if err := cache.List(ctx, list, client.InNamespace(routing.Namespace)); err != nil {
		return nil, fmt.Errorf("listing Rollouts: %w", err)
	}
	referrers := slices.DeleteFunc(list.Items, func(rollout rollouts.Rollout) bool { return rollout.SharedRouting() != routing.Name })
	scope, due := traffic.Scope{Access: access, Namespace: routing.Namespace}, routing.DeepCopy()
	due.Spec.ObjectRef = slices.DeleteFunc(due.Spec.ObjectRef, func(entry rollouts.TrafficRouting) bool {
		if !routers.NeedsCanaryPods(entry) {
			return false
		}
		behind := slices.DeleteFunc(slices.Clone(referrers), func(rollout rollouts.Rollout) bool { return !isBehind(ctx, scope, entry.Service, &rollout) })
		// The pods of a Service that no Rollout is known to be behind may be released in another way.
		return len(behind) > 0 && !slices.ContainsFunc(behind, func(rollout rollouts.Rollout) bool {
			return slices.Contains(routing.Finalizers, finalizerOf(rollout.Name))
		})
	})
	return due, nil
}

// isBehind reports whether a Service is known to select a Rollout's pods. The statuses of both say what cannot be read.
func isBehind(ctx context.Context, scope traffic.Scope, name string, rollout *rollouts.Rollout) bool {
	service, _ := scope.Get(ctx, corev1.SchemeGroupVersion.WithKind("Service"), name)
	workload, _ := scope.Access.Find(ctx, scope.Namespace, rollout.Spec.WorkloadRef)
	if service == nil || workload == nil {
		return false
	}
	selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	podLabels, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
	return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(podLabels))
}
