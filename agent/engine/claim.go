package engine

import (
	"context"
	"fmt"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/fleetroll/fleetroll/agent/hold"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// checkClaim catches what admission cannot: a spec that was stored without it,
// and two Rollouts for one workload that were created at the same moment.
func (r *Reconciler) checkClaim(ctx context.Context, rollout *rollouts.Rollout) error {
	if errs := rollout.ValidateSpec(); len(errs) > 0 && rollout.IsActive() {
		return errs.ToAggregate()
	}
	claimants, err := hold.Claimants(ctx, r.rollouts, rollout.Namespace, rollout.Spec.WorkloadRef)
	if err != nil {
		return err
	}
	if len(claimants) > 0 && claimants[0].Name != rollout.Name {
		return fmt.Errorf("%s belongs to Rollout %s: delete one of the two", rollout.Spec.WorkloadRef, claimants[0].Name)
	}
	return nil
}

// wakeClaimants lets a second Rollout for a workload take over from a deleted one.
func (r *Reconciler) wakeClaimants(ctx context.Context, deleted event.DeleteEvent, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) {
	// Each retries by itself if this fails.
	claimants, _ := hold.Claimants(ctx, r.rollouts, deleted.Object.GetNamespace(), asRollout(deleted.Object).Spec.WorkloadRef)
	for i := range claimants {
		queue.Add(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&claimants[i])})
	}
}
