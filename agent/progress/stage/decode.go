package stage

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// stepStages are the stages that currentStepState tells by itself.
var stepStages = map[rollouts.StepState]Stage{
	rollouts.StepBeforeUpgrade:  Pending,
	rollouts.StepUpgrade:        Upgrading,
	rollouts.StepTrafficRouting: Routing,
	rollouts.StepPaused:         Paused,
	rollouts.StepReady:          Approved,
}

// Decode reads a Rollout's status. Clients write to it too, so a step that makes no sense starts anew.
func Decode(rollout *rollouts.Rollout, now time.Time) State {
	status := &rollout.Status
	s := State{Stage: Of(status), Phase: status.Phase, Traffic: status.Traffic}
	release := status.Release()
	release.DeepCopyInto(&s.CanaryStatus)
	if !s.Stage.InRelease() {
		return s
	}
	s.JustApproved = s.Stage == Approved && status.CurrentStepState == rollouts.StepPaused
	s.WasOverdue = status.Condition(rollouts.ConditionStalled).Reason == rollouts.ReasonDeadlineExceeded
	s.LastUpdateTime = cmp.Or(s.LastUpdateTime, timing.Stamp(now))

	last := LastStep(rollout)
	step := max(1, min(s.CurrentStepIndex, last))
	switch {
	case s.Stage.IsAbort(), s.Stage == Finalising, s.Stage == Reverting:
		s.CurrentStepIndex = step
	case s.Stage == "" || s.CurrentStepIndex < 1 || s.CurrentStepIndex > last:
		return s.StartStep(step, last, now)
	}
	return s
}

// Of returns the stage that a status tells, or nothing if a client has written an unknown one.
func Of(status *rollouts.RolloutStatus) Stage {
	release, progressing := status.Release(), status.Condition(rollouts.ConditionProgressing)
	isAborted := release.Failure != nil && release.Failure.Aborted
	switch {
	case progressing.Status != corev1.ConditionTrue:
		return outcomeOf(status.Condition(rollouts.ConditionSucceeded))
	case progressing.Reason == rollouts.ReasonCancelling:
		return Reverting
	case progressing.Reason == rollouts.ReasonFinalising:
		return Finalising
	case isAborted && (release.CurrentStepState == rollouts.StepAborted || status.Phase == rollouts.PhaseHealthy):
		return Aborted
	case isAborted:
		return Aborting
	case release.FinalisingStep == rollouts.FinalisingPromote:
		return Promoting
	case release.FinalisingStep == rollouts.FinalisingRouteToNew:
		return Switching
	}
	// Clients approve in the sub-status, and send no resource version. So a second approval of step 1 can land
	// while step 2 is upgrading. The top-level copy, which only the agent writes, shows that it came too early.
	stage, written := stepStages[release.CurrentStepState], stepStages[status.CurrentStepState]
	if stage == Approved && written != "" && !written.IsPastReady() {
		return written
	}
	return stage
}

func outcomeOf(succeeded rollouts.Condition) Stage {
	switch {
	case succeeded.Type == "":
		return Idle
	case succeeded.Status == corev1.ConditionTrue:
		return Succeeded
	default:
		return RolledBack
	}
}
