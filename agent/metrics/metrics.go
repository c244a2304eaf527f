// Package metrics shows Rollouts to Prometheus.
package metrics

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/metrics"
)

// Setup adds the metrics of Rollouts to a manager.
func Setup(manager ctrl.Manager) error {
	releases := metrics.NewReleases("Rollout", clock.RealClock{})
	observe := func(rollout *rollouts.Rollout) {
		releases.Observe(client.ObjectKeyFromObject(rollout), releaseOf(rollout))
	}
	return metrics.Follow(manager, &rollouts.Rollout{}, observe, releases.Forget, releases)
}

func releaseOf(rollout *rollouts.Rollout) metrics.Release {
	s, stalled := stage.Decode(rollout, time.Time{}), rollout.Status.Condition(rollouts.ConditionStalled)
	release := metrics.Release{
		Phase:      string(s.Phase),
		Reason:     rollout.Status.Condition(rollouts.ConditionProgressing).Reason,
		Stalled:    stalled.Status == corev1.ConditionTrue,
		RolledBack: s.Stage.IsAbort() || s.Stage == stage.Reverting,
	}
	switch {
	case s.Stage == stage.Aborted:
		release.Reason = string(rollouts.StepAborted)
	case release.Stalled:
		release.Reason = stalled.Reason
	case release.RolledBack:
		release.Reason = "RollingBack"
	case s.Stage.InRelease():
		release.Reason = awaited(&rollout.Spec, s)
	}
	if s.Stage.InRelease() && !release.RolledBack {
		release.Step = metrics.Step{Attempt: s.Revision, Number: s.CurrentStepIndex}
	}
	return release
}

// awaited says what a release in flight waits for, in a FleetRollout's words where it has them.
func awaited(spec *rollouts.RolloutSpec, s stage.State) string {
	switch {
	case spec.Strategy.Paused:
		return "PausedBySpec"
	case slices.ContainsFunc(s.Analysis, func(gate rollouts.AnalysisStatus) bool { return gate.Phase == rollouts.AnalysisInconclusive }):
		return "AnalysisInconclusive"
	case spec.Grant != nil && (s.Stage == stage.Pending || s.Stage.IsPastReady()):
		return "AwaitingGrant"
	case s.Stage == stage.Approved:
		return "AwaitingAnalysis"
	case s.Stage != stage.Paused:
		return "AwaitingPods"
	case spec.Strategy.PauseAfter(s.CurrentStepIndex).Duration == nil:
		return "AwaitingApproval"
	default:
		return "Soaking"
	}
}
