package stage

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// stepStates has the currentStepState of each stage. The others keep the one that they found.
var stepStates = map[Stage]rollouts.StepState{
	Pending:    rollouts.StepBeforeUpgrade,
	Upgrading:  rollouts.StepUpgrade,
	Routing:    rollouts.StepTrafficRouting,
	Paused:     rollouts.StepPaused,
	Approved:   rollouts.StepReady,
	Promoting:  rollouts.StepReady,
	Switching:  rollouts.StepReady,
	Finalising: rollouts.StepCompleted,
	Aborting:   rollouts.StepAborting,
	Aborted:    rollouts.StepAborted,
}

// Encode returns a Rollout's status at a state. It leaves the messages, and kstatus's conditions, to package status.
func Encode(rollout *rollouts.Rollout, s State, wait Wait, now time.Time) rollouts.RolloutStatus {
	hasEnded := rollout.Status.Condition(rollouts.ConditionProgressing).Status == corev1.ConditionTrue && !s.Stage.InRelease() && s.Phase != rollouts.PhaseInitial
	release := s.CanaryStatus
	release.CurrentStepState, release.FinalisingStep = stepState(s), finalisingStep(s, wait)
	if hasEnded {
		release.FinalisingStep, release.NotReadySince = rollouts.FinalisingEnd, nil
	}
	if hasEnded || release.CurrentStepState == rollouts.StepCompleted {
		release.NextStepIndex = noNextStep
	}
	if release.NotReadySince == nil {
		release.BestProgress = nil
	}

	status := rollouts.RolloutStatus{
		ObservedGeneration: rollout.Generation,
		Phase:              s.Phase,
		CurrentStepIndex:   release.CurrentStepIndex,
		CurrentStepState:   release.CurrentStepState,
		Traffic:            s.Traffic,
		Conditions:         slices.Clone(rollout.Status.Conditions),
	}
	if release.CurrentStepIndex != 0 || len(release.ResourcePluginStatus) > 0 {
		if rollout.Spec.Strategy.Canary != nil {
			status.CanaryStatus = &release
		} else {
			status.BlueGreenStatus = new(rollouts.BlueGreenStatus(release))
		}
	}

	switch {
	case s.Phase == rollouts.PhaseInitial:
		RemoveConditions(&status, rollouts.ConditionProgressing, rollouts.ConditionSucceeded)
	case s.Stage.InRelease():
		RemoveConditions(&status, rollouts.ConditionSucceeded)
		SetCondition(&status, condition(rollouts.ConditionProgressing, true, progressingReason(rollout, s, wait)), now)
	case hasEnded:
		SetCondition(&status, condition(rollouts.ConditionProgressing, false, rollouts.ReasonCompleted), now)
		if s.Stage != Idle {
			SetCondition(&status, condition(rollouts.ConditionSucceeded, s.Stage == Succeeded, ""), now)
		}
	}
	if s.Phase == rollouts.PhaseTerminating {
		terminating := condition(rollouts.ConditionTerminating, true, rollouts.ReasonInTerminating)
		if wait.For == "" {
			terminating = condition(rollouts.ConditionTerminating, false, rollouts.ReasonCompleted)
		}
		SetCondition(&status, terminating, now)
	}
	showToArgoCD(rollout, s, &status)
	return status
}

func stepState(s State) rollouts.StepState {
	if state, isKnown := stepStates[s.Stage]; isKnown {
		return state
	}
	switch {
	case s.Stage == Reverting:
		return cmp.Or(s.CurrentStepState, rollouts.StepBeforeUpgrade)
	case s.Phase == rollouts.PhaseHealthy:
		return rollouts.StepCompleted
	default:
		return s.CurrentStepState
	}
}

func finalisingStep(s State, wait Wait) rollouts.FinalisingStep {
	switch {
	case !s.Stage.InRelease():
		return s.FinalisingStep
	case wait.For == ForHandBack, wait.For == ForLeftover:
		return rollouts.FinalisingResume
	case wait.For == ForNetworkRestored && !s.Stage.IsAbort():
		return rollouts.FinalisingStep(s.Traffic.Stage)
	case s.Stage == Promoting:
		return rollouts.FinalisingPromote
	case s.Stage == Switching:
		return rollouts.FinalisingRouteToNew
	case s.Stage == Finalising, s.Stage == Reverting:
		return s.FinalisingStep
	default:
		return ""
	}
}

func progressingReason(rollout *rollouts.Rollout, s State, wait Wait) string {
	switch {
	case s.Stage == Reverting:
		return rollouts.ReasonCancelling
	case s.Stage == Finalising:
		return rollouts.ReasonFinalising
	case rollout.Spec.Strategy.Paused:
		return rollouts.ReasonPaused
	case wait.Blocker == ForUsableRouting && s.CurrentStepIndex == 1:
		return rollouts.ReasonInitializing
	default:
		return rollouts.ReasonInRolling
	}
}

func condition(conditionType rollouts.ConditionType, isTrue bool, reason string) rollouts.Condition {
	if isTrue {
		return rollouts.Condition{Type: conditionType, Status: corev1.ConditionTrue, Reason: reason}
	}
	return rollouts.Condition{Type: conditionType, Status: corev1.ConditionFalse, Reason: reason}
}

// SetCondition is meta.SetStatusCondition for Kruise's type of condition.
func SetCondition(status *rollouts.RolloutStatus, next rollouts.Condition, now time.Time) {
	next.LastTransitionTime, next.LastUpdateTime = *timing.Stamp(now), *timing.Stamp(now)
	i := slices.IndexFunc(status.Conditions, func(c rollouts.Condition) bool { return c.Type == next.Type })
	if i < 0 {
		status.Conditions = append(status.Conditions, next)
		return
	}
	if stored := status.Conditions[i]; stored.Status == next.Status {
		next.LastTransitionTime = stored.LastTransitionTime
		if stored.Reason == next.Reason {
			next.LastUpdateTime = stored.LastUpdateTime
		}
	}
	status.Conditions[i] = next
}

// RemoveConditions removes the conditions of some types.
func RemoveConditions(status *rollouts.RolloutStatus, types ...rollouts.ConditionType) {
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c rollouts.Condition) bool { return slices.Contains(types, c.Type) })
}
