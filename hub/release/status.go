package release

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/text"
)

// statusInterval is how long a status may wait if it differs only in counts and messages.
const statusInterval = 500 * time.Millisecond

// isMilestone reports whether a change of status is worth an Event.
func isMilestone(a, b fleet.FleetRolloutStatus) bool {
	return a.Phase != b.Phase || a.Reason != b.Reason || a.Attempt != b.Attempt || a.Wave != b.Wave || a.Step != b.Step
}

func statusChange(stored, next fleet.FleetRolloutStatus) debounce.Change {
	switch {
	case isMilestone(stored, next), stored.ObservedGeneration != next.ObservedGeneration, !equality.Semantic.DeepEqual(stored.LastDecision, next.LastDecision):
		return debounce.Urgent
	case equality.Semantic.DeepEqual(stored, next):
		return debounce.None
	default:
		return debounce.Minor
	}
}

// reportHalt shows an error that kept a pass from being committed.
func (r *Reconciler) reportHalt(ctx context.Context, seen observation, cause error) error {
	halted := status.Halted(seen.FleetRollout.Status, cause)
	if apierrors.IsConflict(cause) || statusChange(seen.FleetRollout.Status, halted) == debounce.None {
		return cause
	}
	return errors.Join(cause, r.writeStatus(ctx, seen.FleetRollout, halted))
}

func (r *Reconciler) writeStatus(ctx context.Context, rollout *fleet.FleetRollout, next fleet.FleetRolloutStatus) error {
	before := rollout.Status
	rollout.Status = next
	if err := r.client.Status().Update(ctx, rollout); err != nil {
		return fmt.Errorf("saving the status: %w", err)
	}
	ctrl.LoggerFrom(ctx).Info("Saved the status", "phase", next.Phase, "message", next.Message)
	if isMilestone(before, next) {
		eventType := corev1.EventTypeNormal
		if next.Phase == fleet.PhaseRollingBack || meta.IsStatusConditionTrue(next.Conditions, fleet.ConditionStalled) {
			eventType = corev1.EventTypeWarning
		}
		reconciling.Announce(r.recorder, rollout, eventType, next.Reason, next.Message)
	}
	return nil
}

// announceEntries logs a write of a Plan's status with its new entries, and records an Event for each Decision among them.
func (r *Reconciler) announceEntries(ctx context.Context, rollout *fleet.FleetRollout, plan *fleet.Plan, entries []fleet.Entry) {
	ctrl.LoggerFrom(ctx).Info("Saved the status of a Plan", "plan", plan.Name, "entries", entries)
	for _, entry := range entries {
		if entry.Type != fleet.EntryDecided {
			continue
		}
		decision := plan.Status.Decisions[entry.Decision-1]
		ctrl.LoggerFrom(ctx).Info("Judged a Decision", "decision", decision.Name, "action", decision.Action, "by", decision.By, "refusal", decision.Refusal)
		eventType, reason := corev1.EventTypeNormal, "DecisionTaken"
		message := fmt.Sprintf("%s by %s on release %s%s", decision.Action, decision.By, plan.Spec.Release.ID, text.InBrackets(decision.Reason))
		if decision.Refusal != "" {
			eventType, reason, message = corev1.EventTypeWarning, "DecisionRefused", message+" has no effect: "+decision.Refusal
		}
		// Naming the Decision keeps the recorder from folding two of them into one Event.
		related := &fleet.Decision{}
		related.Namespace, related.Name = plan.Namespace, decision.Name
		r.recorder.Eventf(rollout, related, eventType, reason, string(decision.Action), "%s", text.Line(message, reconciling.MaxEventLength))
	}
}
