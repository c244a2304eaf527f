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
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/debounce"
)

// progressDelay is how long counts and messages may lag, which saves a write for each pod.
const progressDelay = 500 * time.Millisecond

// save writes a decision to the Rollout. Every write is conditional, so that an
// approval made meanwhile is never overwritten. It returns the time after which
// anything that it left unsaved is due.
func (r *Reconciler) save(ctx context.Context, rollout *rollouts.Rollout, plan progress.Plan, note *note) (time.Duration, error) {
	if rollout.DeletionTimestamp.IsZero() {
		err := r.editMetadata(ctx, rollout, func() {
			controllerutil.AddFinalizer(rollout, rollouts.Finalizer)
			metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, rollouts.HashAnnotation, progress.Hash(&rollout.Spec))
		})
		if err != nil {
			return 0, err
		}
	}
	unsaved, err := r.saveStatus(ctx, rollout, plan.Status, note)
	if err != nil {
		return 0, err
	}
	return unsaved, r.editMetadata(ctx, rollout, func() {
		if plan.Decided {
			delete(rollout.Annotations, rollouts.AbortAnnotation)
			delete(rollout.Annotations, rollouts.RetryAnnotation)
		}
		if plan.Finalized {
			controllerutil.RemoveFinalizer(rollout, rollouts.Finalizer)
		}
	})
}

func (r *Reconciler) saveStatus(ctx context.Context, rollout *rollouts.Rollout, status rollouts.RolloutStatus, note *note) (time.Duration, error) {
	change := debounce.Urgent
	if equality.Semantic.DeepEqual(rollout.Status, status) {
		change = debounce.None
	} else if progress.IsMereProgress(&rollout.Status, &status) {
		change = debounce.Minor
	}
	return note.statusWrites.Write(change, progressDelay, r.clock.Now(), func() error { return r.writeStatus(ctx, rollout, status) })
}

func (r *Reconciler) writeStatus(ctx context.Context, rollout *rollouts.Rollout, status rollouts.RolloutStatus) error {
	before := rollout.Status
	rollout.Status = status
	if err := r.rollouts.Status().Update(ctx, rollout); err != nil {
		return fmt.Errorf("saving the status: %w", err)
	}
	r.announce(rollout, &before)
	return nil
}

func (r *Reconciler) editMetadata(ctx context.Context, rollout *rollouts.Rollout, edit func()) error {
	before := rollout.DeepCopy()
	if edit(); equality.Semantic.DeepEqual(before.ObjectMeta, rollout.ObjectMeta) {
		return nil
	}
	if err := r.rollouts.Patch(ctx, rollout, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("saving the metadata: %w", err)
	}
	return nil
}
