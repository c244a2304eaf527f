package membership

import (
	"context"
	"fmt"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// gateReconciler deletes a Gate whose FleetRollout is gone. That needs no
// grace period: a UID is never given again, and without a Gate members hold.
type gateReconciler struct {
	client client.Client
	// direct is not cached.
	direct client.Reader
}

func setupGates(manager ctrl.Manager) error {
	toGate := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, rollout client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Name: string(rollout.GetUID())}}}
	})
	return ctrl.NewControllerManagedBy(manager).Named("orphaned-gates").WithOptions(reconciling.Options(1)).
		For(&fleet.Gate{}, builder.WithPredicates(predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }})).
		Watches(&fleet.FleetRollout{}, toGate, builder.WithPredicates(reconciling.OnlyDeletions)).
		Complete(&gateReconciler{client: manager.GetClient(), direct: manager.GetAPIReader()})
}

// Reconcile makes one pass over a Gate.
func (r *gateReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	gate := &fleet.Gate{}
	if err := r.client.Get(ctx, request.NamespacedName, gate); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	isItsOwn := func(rollout fleet.FleetRollout) bool { return string(rollout.UID) == gate.Name }
	for _, reader := range []client.Reader{r.client, r.direct} {
		rollouts := &fleet.FleetRolloutList{}
		if err := reader.List(ctx, rollouts, client.UnsafeDisableDeepCopy); err != nil || slices.ContainsFunc(rollouts.Items, isItsOwn) {
			return ctrl.Result{}, err
		}
	}
	if err := r.client.Delete(ctx, gate); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, fmt.Errorf("deleting the Gate: %w", err)
	}
	ctrl.LoggerFrom(ctx).Info("Deleted a Gate that has no FleetRollout")
	return ctrl.Result{}, nil
}
