package shared

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// KeepUsers leaves a TrafficRouting the finalizers of the Rollouts that take part, in a write such as a replace, which has none.
// Routing are the Rollouts of its namespace that have a setting.
func KeepUsers(routing []rollouts.Rollout, stored, incoming *unstructured.Unstructured) {
	for _, finalizer := range stored.GetFinalizers() {
		isNeeded := slices.ContainsFunc(routing, func(rollout rollouts.Rollout) bool {
			return rollout.SharedRouting() == stored.GetName() && (finalizer == finalizerOf(rollout.Name) || finalizer == v1alpha1.TrafficRoutingFinalizer)
		})
		if isNeeded && stored.GetDeletionTimestamp() == nil {
			controllerutil.AddFinalizer(incoming, finalizer)
		}
	}
}

// Routed returns the entries whose routes the TrafficRoutings of a namespace may have changed.
func Routed(ctx context.Context, reader client.Reader, namespace string) (entries []rollouts.TrafficRouting, err error) {
	list := &v1alpha1.TrafficRoutingList{}
	err = reader.List(ctx, list, client.InNamespace(namespace))
	for i := range list.Items {
		entries = append(entries, routed(&list.Items[i])...)
	}
	return entries, err
}
