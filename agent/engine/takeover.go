package engine

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	"github.com/fleetroll/fleetroll/agent/takeover"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// leftToKruise says why a Rollout is still Kruise Rollouts' business, or nothing if it is the agent's.
func leftToKruise(ctx context.Context, access kube.Access, rollout *rollouts.Rollout) (string, error) {
	if rollout.Spec.ResourcePlugin != nil {
		return takeover.Registered(ctx, access.Pass)
	}
	// Observing reports a workload that cannot be read.
	object, _ := access.Find(ctx, rollout.Namespace, rollout.Spec.WorkloadRef)
	obstacle, err := takeover.Obstacle(ctx, access.Pass, object)
	return cmp.Or(obstacle, takeover.Unfinished(rollout, object)), err
}

// leaveToKruise says why in the status, and writes nothing else.
func (r *Reconciler) leaveToKruise(ctx context.Context, rollout *rollouts.Rollout, why string, memory *reconcileState) (ctrl.Result, error) {
	next := status.LeftToKruise(rollout, why, r.clock.Now())
	if equality.Semantic.DeepEqual(rollout.Status, next) {
		return ctrl.Result{}, nil
	}
	wait, err := memory.notice.Post(why, rollout.Generation, r.clock.Now(), func() error { return r.writeStatus(ctx, rollout, next) })
	if err != nil {
		return reconciling.Retry(err)
	}
	return ctrl.Result{RequeueAfter: wait}, nil
}
