// Package status turns the step planner's state and wait into a Rollout's status: its messages and its conditions.
package status

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/kstatus"
)

// Input is a decision, and the observations that its words quote.
type Input struct {
	Rollout   *rollouts.Rollout
	Workload  workload.State
	Network   workload.Network
	LastError string
	State     stage.State
	Wait      stage.Wait
	Now       time.Time
}

// Build returns the status to save.
func Build(in Input) rollouts.RolloutStatus {
	if in.Wait.For == stage.ForController {
		// Nothing is decided, so observedGeneration and any approval stay as they are.
		status := *in.Rollout.Status.DeepCopy()
		status.Message, status.Traffic = message(in), in.State.Traffic
		return status
	}
	s := in.State
	s.Message = releaseMessage(in)
	status := stage.Encode(in.Rollout, s, in.Wait, in.Now)
	status.Message = message(in)
	if progressing := status.Condition(rollouts.ConditionProgressing); progressing.Type != "" {
		progressing.Message = status.Message
		stage.SetCondition(&status, progressing, in.Now)
	}

	summary := kstatus.Summary{State: kstatus.Reconciling, Reason: string(s.Phase), Message: status.Message}
	if reason := stalledReason(in); reason != "" {
		summary.State, summary.Reason = kstatus.Stalled, reason
	} else if s.Phase == rollouts.PhaseHealthy || s.Phase == rollouts.PhaseDisabled {
		summary.State = kstatus.Ready
	}
	for _, condition := range conditionsOf(summary) {
		stage.SetCondition(&status, condition, in.Now)
	}
	if condition := configMissing(in); condition.Message != "" {
		stage.SetCondition(&status, condition, in.Now)
	} else {
		stage.RemoveConditions(&status, condition.Type)
	}
	return status
}

// stalledReason says why nothing moves without a person, if that is so.
func stalledReason(in Input) string {
	switch wait := in.Wait; {
	case describesResource(in) && in.Workload.Plugin.Stuck:
		return rollouts.ReasonPluginFailed
	case wait.For == stage.ForUsableWorkload, wait.For == stage.ForHandBackAccess:
		return rollouts.ReasonUnusableWorkload
	case wait.For == stage.ForUsableRouting:
		return rollouts.ReasonUnusableRouting
	case wait.For == stage.ForSteppableStrategy:
		return rollouts.ReasonUnsteppable
	case wait.For == stage.ForOneRevisionLess:
		return rollouts.ReasonThirdRevision
	case wait.For == stage.ForRetry:
		return in.State.Failure.Reason
	case isRollbackBlocked(wait):
		return rollouts.ReasonConfigMissing
	case wait.Overdue:
		return rollouts.ReasonDeadlineExceeded
	default:
		return ""
	}
}

func isRollbackBlocked(wait stage.Wait) bool {
	return wait.For == stage.ForRollback && wait.Blocker == stage.ForMissingRefs
}

// configMissing has no message while all is well.
func configMissing(in Input) rollouts.Condition {
	condition := rollouts.Condition{Type: rollouts.ConditionConfigMissing, Status: corev1.ConditionTrue, Reason: rollouts.ReasonConfigMissing, Message: configWarning(in)}
	if condition.Message == "" {
		condition.Status, condition.Reason, condition.Message = corev1.ConditionUnknown, rollouts.ReasonUnchecked, in.Workload.MissingRefs.Unchecked
	}
	return condition
}

func conditionsOf(summary kstatus.Summary) (conditions []rollouts.Condition) {
	for _, c := range summary.Conditions() {
		conditions = append(conditions, rollouts.Condition{Type: rollouts.ConditionType(c.Type), Status: corev1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message})
	}
	return conditions
}

// LeftToKruise returns the status of a Rollout that is left to Kruise Rollouts. All that Kruise goes by stays as it is.
func LeftToKruise(rollout *rollouts.Rollout, why string, now time.Time) rollouts.RolloutStatus {
	status := *rollout.Status.DeepCopy()
	status.Phase, status.ObservedGeneration, status.Message = cmp.Or(status.Phase, rollouts.PhaseInitial), rollout.Generation, why
	for _, condition := range conditionsOf(kstatus.Summary{State: kstatus.Stalled, Reason: rollouts.ReasonLeftToKruise, Message: why}) {
		// The lack of Ready is what shows a status to be Kruise's.
		if condition.Type == rollouts.ConditionStalled || status.Condition(condition.Type).Type != "" {
			stage.SetCondition(&status, condition, now)
		}
	}
	return status
}

// WorkloadChanged returns the status of a stalled Rollout whose workload is about to change. A tool that waits
// for its apply reads the conditions at once, and would take the old failure for that of its fix.
func WorkloadChanged(rollout *rollouts.Rollout, now time.Time) rollouts.RolloutStatus {
	status := *rollout.Status.DeepCopy()
	summary := kstatus.Summary{State: kstatus.Reconciling, Reason: rollouts.ReasonWorkloadChanged, Message: rollout.Spec.Subject() + " has just been changed"}
	for _, condition := range conditionsOf(summary) {
		stage.SetCondition(&status, condition, now)
	}
	return status
}

// IsMinorChange reports whether two statuses differ only in the pods' progress and in
// messages, so that writing the later one can wait.
func IsMinorChange(before, after *rollouts.RolloutStatus) bool {
	if before.Condition(rollouts.ConditionReconciling).Reason == rollouts.ReasonWorkloadChanged {
		// The cache may not show that change yet.
		return after.Condition(rollouts.ConditionStalled).Status == corev1.ConditionTrue && stage.Of(after) == stage.Of(before)
	}
	before, after = withoutCounters(before), withoutCounters(after)
	// reflect is quicker, and skips what the two share.
	return reflect.DeepEqual(before, after) || equality.Semantic.DeepEqual(before, after)
}

func withoutCounters(status *rollouts.RolloutStatus) *rollouts.RolloutStatus {
	release := status.Release()
	release.Message, release.Replicas, release.ReadyReplicas, release.ObservedWorkloadGeneration, release.BestProgress = "", 0, 0, 0, nil
	if release.NotReadySince != nil {
		release.NotReadySince = &metav1.Time{}
	}
	release.ResourcePluginStatus = slices.Clone(release.ResourcePluginStatus)
	for i := range release.ResourcePluginStatus {
		release.ResourcePluginStatus[i].Message = ""
	}
	rest := new(*status)
	rest.Message, rest.CanaryStatus, rest.BlueGreenStatus, rest.Conditions = "", &release, nil, slices.Clone(status.Conditions)
	for i := range rest.Conditions {
		rest.Conditions[i].Message = ""
	}
	return rest
}
