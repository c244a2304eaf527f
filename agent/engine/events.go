package engine

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// withPlan gives a plan's failure as the cause, or else its stage. With no grant, the rollout id names the attempt.
func withPlan(ctx context.Context, plan progress.Plan) context.Context {
	release, cause := plan.Status.Release(), string(stage.Of(&plan.Status))
	switch {
	case plan.Status.Phase != rollouts.PhaseProgressing:
		cause = string(plan.Status.Phase)
	case release.Failure != nil:
		cause = release.Failure.Reason
	}
	return reconciling.WithCause(ctx, cmp.Or(release.Attempt, release.ObservedRolloutID), cause)
}

// milestone is the part of a status whose change is worth an Event.
type milestone struct {
	phase       rollouts.Phase
	stage       stage.Stage
	progressing string
	stalled     corev1.ConditionStatus
	revision    string
	step        int32
	cleanUp     rollouts.FinalisingStep
}

func milestoneOf(status *rollouts.RolloutStatus) milestone {
	reached := milestone{
		phase:       status.Phase,
		stage:       stage.Of(status),
		progressing: status.Condition(rollouts.ConditionProgressing).Reason,
		stalled:     status.Condition(rollouts.ConditionStalled).Status,
	}
	if status.Phase == rollouts.PhaseProgressing {
		release := status.Release()
		reached.revision, reached.step, reached.cleanUp = release.Revision, release.CurrentStepIndex, release.FinalisingStep
	}
	return reached
}

// announce logs a saved status. A transition is an Event too, so that `kubectl describe` reads as the release's history.
func (r *Reconciler) announce(ctx context.Context, rollout *rollouts.Rollout, before *rollouts.RolloutStatus) {
	status := &rollout.Status
	from, to := milestoneOf(before), milestoneOf(status)
	log := ctrl.LoggerFrom(ctx).WithValues("stage", to.stage, "step", to.step, "revision", to.revision, "message", status.Message)
	if from == to {
		log.Info("Saved the Rollout's status")
		return
	}
	log.Info("Saved a transition", "phase", to.phase, "fromStage", from.stage, "fromStep", from.step)
	eventType, reason := corev1.EventTypeNormal, string(status.Phase)
	if stalled := status.Condition(rollouts.ConditionStalled); stalled.Status == corev1.ConditionTrue {
		eventType, reason = corev1.EventTypeWarning, stalled.Reason
	}
	reconciling.Announce(r.recorder, rollout, eventType, reason, status.Message)
}
