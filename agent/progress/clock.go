package progress

import (
	"cmp"
	"time"

	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// watchDeadline fails a step that has had a blocker, and no progress, for too long,
// whether it never was ready or has stopped being so. It also returns the time that is left.
func watchDeadline(in Input, s stage.State, wait stage.Wait) (stage.State, time.Duration) {
	if wait.Blocker == "" {
		s.NotReadySince = nil
		return s, 0
	}
	s = runClock(in, s)
	// A step that is not allowed its pods cannot be late with them.
	isAllowed := s.Stage != stage.Pending || mayBegin(in, s)
	if in.Rollout.Spec.ProgressDeadlineSeconds == nil || s.Failure != nil || !isAllowed {
		return s, 0
	}
	s, left := timeLeft(in, s)
	if left == 0 {
		s.Failure = status.Failure(report(in, s, wait), rollouts.ReasonDeadlineExceeded)
	}
	return s, left
}

// timeHandBack times what follows a hand-back. It is too late to abort, but not to say so.
func timeHandBack(in Input, d decision) decision {
	s := runClock(in, d.state)
	switch {
	case in.Rollout.Spec.ProgressDeadlineSeconds == nil:
		d.state = s
	case s.WasOverdue && !in.Now.Before(deadline(in, s)):
		// A restart of the agent does not take that back. Only progress does.
		d.state, d.wait.Overdue = s, true
	default:
		d.state, d.actions.Wait = timeLeft(in, s)
		d.wait.Overdue = d.actions.Wait == 0
	}
	return d
}

// runClock starts the clock that a deadline goes by, and restarts it on progress. So 10 pods at 5 s each pass
// a deadline of 30 s. Only a new best is progress: if the available pods go 1, 2, 1, 2, only the first 2 is.
func runClock(in Input, s stage.State) stage.State {
	w := in.Workload
	current := rollouts.PodProgress{Available: w.UpdatedAvailable, Outdated: w.Outdated, Abandoned: w.Abandoned}
	if s.NotReadySince == nil {
		s.NotReadySince, s.BestProgress = timing.Stamp(in.Now), nil
	}
	if in.Rollout.Spec.ProgressDeadlineSeconds == nil {
		return s
	}
	best := *cmp.Or(s.BestProgress, &current)
	s.BestProgress = &rollouts.PodProgress{
		Available: max(best.Available, current.Available),
		Outdated:  min(best.Outdated, current.Outdated),
		Abandoned: min(best.Abandoned, current.Abandoned),
	}
	if *s.BestProgress != best {
		s.NotReadySince = timing.Stamp(in.Now)
	}
	return s
}

// timeLeft returns the time until the deadline. A clock that began before the agent's last outage starts anew.
func timeLeft(in Input, s stage.State) (stage.State, time.Duration) {
	if s.NotReadySince.Time.Before(in.WatchedSince) {
		s.NotReadySince = timing.Stamp(in.WatchedSince)
	}
	return s, timeUntil(in, deadline(in, s))
}

func deadline(in Input, s stage.State) time.Time {
	return s.NotReadySince.Add(seconds(in.Rollout.Spec.ProgressDeadlineSeconds))
}

// PauseEnd returns when the timed pause of the current step ends. It is the zero time
// unless the step is ready, and has a timed pause.
func PauseEnd(rollout *rollouts.Rollout) time.Time {
	s := stage.Decode(rollout, time.Time{})
	if !s.Stage.IsPastReady() || rollout.Spec.Strategy.PauseAfter(s.CurrentStepIndex).Duration == nil {
		return time.Time{}
	}
	return pauseEnd(&rollout.Spec, s)
}

func pauseEnd(spec *rollouts.RolloutSpec, s stage.State) time.Time {
	return s.LastUpdateTime.Add(pauseLength(spec, s))
}

// pauseLength is 0 for a pause that waits for approval.
func pauseLength(spec *rollouts.RolloutSpec, s stage.State) time.Duration {
	return seconds(spec.Strategy.PauseAfter(s.CurrentStepIndex).Duration)
}

func seconds(count *int32) time.Duration {
	return time.Duration(ptr.Deref(count, 0)) * time.Second
}
