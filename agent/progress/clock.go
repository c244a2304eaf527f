package progress

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// runClock returns the time that the deadline of a release that is not ready counts from, and the best progress so far.
//
// Progress restarts the clock, so 10 pods at 5 s each pass a deadline of 30 s. Only a new best is progress:
// if the available pods go 1, 2, 1, 2, the clock restarts at the first 2 alone.
func runClock(in Input, release rollouts.CanaryStatus) (*metav1.Time, *rollouts.PodProgress) {
	w, since, best := in.Workload, release.NotReadySince, release.BestProgress
	current := rollouts.PodProgress{Available: w.UpdatedAvailable, Outdated: w.Outdated, Abandoned: w.Abandoned}
	switch {
	case in.Rollout.Spec.ProgressDeadlineSeconds == nil:
		return cmp.Or(since, timing.Stamp(in.Now)), nil
	case since == nil:
		return timing.Stamp(in.Now), &current
	case release.Failure != nil:
		return since, best
	case best == nil:
		best = &current
	}
	next := rollouts.PodProgress{
		Available: max(best.Available, current.Available),
		Outdated:  min(best.Outdated, current.Outdated),
		Abandoned: min(best.Abandoned, current.Abandoned),
	}
	if next != *best {
		since = timing.Stamp(in.Now)
	}
	return since, &next
}

// leaveOutAbsence restarts a clock that began before the agent's last outage.
func leaveOutAbsence(in Input, since *metav1.Time) *metav1.Time {
	if since.Time.Before(in.WatchedSince) {
		return timing.Stamp(in.WatchedSince)
	}
	return since
}

// restartGateClocks keeps the agent's absence from counting as time in which a metric gate was inconclusive.
func restartGateClocks(gates []rollouts.AnalysisStatus, watchedSince time.Time) {
	start := timing.MicroStamp(watchedSince)
	for i := range gates {
		if gates[i].InconclusiveSince.Before(start) {
			gates[i].InconclusiveSince = start
		}
	}
}

// PauseEnd returns when the timed pause of the current step ends. It is the zero time
// unless the step is ready, and has a timed pause.
func PauseEnd(rollout *rollouts.Rollout) time.Time {
	release, strategy := rollout.Status.Release(), &rollout.Spec.Strategy
	isResting := release.CurrentStepState == rollouts.StepPaused || release.CurrentStepState == rollouts.StepReady
	// A client may have written any step into the status.
	isStep := release.CurrentStepIndex >= 1 && int(release.CurrentStepIndex) <= len(strategy.Progression().Steps)
	if !isResting || !isStep || release.LastUpdateTime == nil {
		return time.Time{}
	}
	duration := strategy.PauseAfter(release.CurrentStepIndex).Duration
	if duration == nil {
		return time.Time{}
	}
	return after(release.LastUpdateTime, *duration)
}
