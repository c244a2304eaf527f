package wait

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Rollout judges a plain Rollout. The workload's generation must be read before the Rollout,
// so that a status which has yet to see a change is not taken for that change's end.
func (w *Tracker) Rollout(rollout *rollouts.Rollout, workloadGeneration int64) (*Result, error) {
	status, release := &rollout.Status, rollout.Status.Release()
	if status.Phase == rollouts.PhaseDisabled {
		return nil, fmt.Errorf("the Rollout %s is disabled", rollout.Name)
	}
	inFlight, succeeded := status.InFlight(), status.Condition(rollouts.ConditionSucceeded)
	isCurrent := status.ObservedGeneration == rollout.Generation && release.ObservedWorkloadGeneration >= workloadGeneration
	if !isCurrent || !inFlight && status.Phase != rollouts.PhaseHealthy {
		return nil, nil
	}
	if w.Release == "" {
		if !inFlight && succeeded.Type == "" {
			return nil, fmt.Errorf("the Rollout %s has had no release: name one to wait for with --release", rollout.Name)
		}
		w.Release = release.ObservedRolloutID
	}
	return w.judge(rollout), nil
}

func (w *Tracker) judge(rollout *rollouts.Rollout) *Result {
	status, release := &rollout.Status, rollout.Status.Release()
	inFlight := status.InFlight()
	isShown := w.Release == release.ObservedRolloutID || w.Release == release.Revision
	w.seen = w.seen || isShown
	revertsInBatches := !isShown && release.ExemptReplicas != nil
	switch reverting := revertsInBatches || status.Condition(rollouts.ConditionProgressing).Reason == rollouts.ReasonCancelling; {
	case !w.seen, inFlight && reverting:
		return nil
	case !inFlight && (revertsInBatches || status.Condition(rollouts.ConditionSucceeded).Status == corev1.ConditionFalse):
		return w.End(RolledBack)
	case !isShown:
		return w.End(Superseded)
	case !inFlight:
		return w.End(Done)
	case status.CurrentStepState == rollouts.StepAborted, release.CurrentStepState == rollouts.StepAborted:
		return w.End(RolledBack)
	default:
		return nil
	}
}
