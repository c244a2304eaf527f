package stage

import rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"

const argoCDTrackingAnnotation = "argocd.argoproj.io/tracking-id"

// showEndToArgoCD lets the sync of a Rollout that Argo CD tracks end, so that the next commit is applied.
// Its built-in health check knows one end: the phase Healthy, with a canaryStatus that is Completed.
// The top-level state, the failure and the conditions still tell an abort.
func showEndToArgoCD(rollout *rollouts.Rollout, s State, status *rollouts.RolloutStatus) {
	hasEnded := s.Phase == rollouts.PhaseHealthy || s.Phase == rollouts.PhaseProgressing && s.Stage == Aborted
	if rollout.Annotations[argoCDTrackingAnnotation] == "" || !hasEnded {
		return
	}
	release := status.Release()
	release.CurrentStepState = rollouts.StepCompleted
	status.Phase, status.CanaryStatus = rollouts.PhaseHealthy, &release
}
