package engine

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// progressDelay is how long counts and messages may lag, which saves a write for each pod.
const progressDelay = 500 * time.Millisecond

// save writes a decision to the Rollout. Every write is conditional, so that an
// approval made meanwhile is never overwritten. It returns the time after which
// anything that it left unsaved is due.
func (r *Reconciler) save(ctx context.Context, rollout *rollouts.Rollout, plan progress.Plan, memory *reconcileState) (time.Duration, error) {
	if rollout.DeletionTimestamp.IsZero() {
		err := reconciling.EditMetadata(ctx, r.rollouts, rollout, func() {
			controllerutil.AddFinalizer(rollout, rollouts.Finalizer)
			metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, rollouts.HashAnnotation, progress.Hash(&rollout.Spec))
		})
		if err != nil {
			return 0, err
		}
	}
	unsaved, err := memory.statusWrites.Write(changeOf(&rollout.Status, &plan.Status), progressDelay, r.clock.Now(), func() error {
		if plan.Finalized {
			// The Rollout is about to go, so no read may wait for this write: see reconciling.EditMetadata.
			return r.writeStatus(ctx, rollout, plan.Status, client.DisableReadYourWritesConsistency)
		}
		return r.writeStatus(ctx, rollout, plan.Status)
	})
	if err != nil {
		return 0, err
	}
	return unsaved, reconciling.EditMetadata(ctx, r.rollouts, rollout, func() {
		if plan.Decided {
			delete(rollout.Annotations, rollouts.AbortAnnotation)
			delete(rollout.Annotations, rollouts.RetryAnnotation)
		}
		if plan.Finalized {
			controllerutil.RemoveFinalizer(rollout, rollouts.Finalizer)
		}
	})
}

func changeOf(stored, next *rollouts.RolloutStatus) debounce.Change {
	switch {
	case equality.Semantic.DeepEqual(stored, next):
		return debounce.None
	case status.IsMinorChange(stored, next):
		return debounce.Minor
	default:
		return debounce.Urgent
	}
}

func (r *Reconciler) writeStatus(ctx context.Context, rollout *rollouts.Rollout, next rollouts.RolloutStatus, options ...client.SubResourceUpdateOption) error {
	before := rollout.Status
	rollout.Status = next
	if err := r.rollouts.Status().Update(ctx, rollout, options...); err != nil {
		return fmt.Errorf("saving the status: %w", err)
	}
	r.announce(ctx, rollout, &before)
	return nil
}
