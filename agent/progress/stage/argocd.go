package stage

import rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"

const argoCDTrackingAnnotation = "argocd.argoproj.io/tracking-id"

// IsTrackedByArgoCD reports whether a Rollout is part of an Application.
func IsTrackedByArgoCD(rollout *rollouts.Rollout) bool {
	return rollout.Annotations[argoCDTrackingAnnotation] != ""
}

// showToArgoCD keeps the built-in health check of Argo CD from blocking the Application of a Rollout that it tracks.
// With no canaryStatus that check fails, and no commit is applied. And a sync ends only at the phase Healthy with a
// canaryStatus that is Completed, so an abort shows those. The top-level state, the failure and the conditions still tell it.
func showToArgoCD(rollout *rollouts.Rollout, s State, status *rollouts.RolloutStatus) {
	if !IsTrackedByArgoCD(rollout) {
		return
	}
	release := status.Release()
	if s.Phase == rollouts.PhaseProgressing && s.Stage == Aborted {
		status.Phase, release.CurrentStepState = rollouts.PhaseHealthy, rollouts.StepCompleted
	}
	status.CanaryStatus = &release
}
