package progress

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// steadyReadiness is how long pods must at least stay ready for their next interruption to get a deadline of its own.
const steadyReadiness = time.Minute

// watchReadiness starts a step's pause anew after an interruption: a pod that began the pause has turned unready,
// or none of them is left. Pods that merely come and go are none, or an autoscaler could keep a long pause from ever ending.
func watchReadiness(in Input, s stage.State) stage.State {
	if !s.Stage.IsPastReady() {
		return s
	}
	target := stepTarget(in, s)
	first := slices.DeleteFunc(slices.Clone(in.Workload.UpdatedPods), func(pod workload.Pod) bool { return pod.Created.After(s.LastUpdateTime.Time) })
	switch isReady := newPodsAreReady(in, target); {
	case target.Updated == 0:
		return s
	case isReady && s.Interrupted:
		s.Interrupted, s.LastUpdateTime, s.NotReadySince = false, timing.Stamp(in.Now), nil
	case isReady:
		if moment := lastTurnedReady(in, first); moment.After(s.LastUpdateTime.Time) {
			// It came and went between two passes, or while the agent was down.
			s.InterruptedSince, s.LastUpdateTime = seriesStart(in, s, moment), &metav1.Time{Time: moment}
		}
	case !s.Interrupted && len(readyTimes(first)) < max(1, len(first)-int(tolerated(in))):
		s.Interrupted, s.InterruptedSince = true, seriesStart(in, s, in.Now)
		// The series may take as long as the pause, and then the deadline.
		if due := s.InterruptedSince.Add(pauseLength(&in.Rollout.Spec, s)); due.Before(in.Now) {
			s.NotReadySince = &metav1.Time{Time: due}
		}
	}
	return s
}

// seriesStart returns the start of the series that an interruption belongs to. Without series, a
// pod that is ready for 5 seconds in every minute would get a new deadline each time.
func seriesStart(in Input, s stage.State, moment time.Time) *metav1.Time {
	steady := steadyReadiness
	if deadline := in.Rollout.Spec.ProgressDeadlineSeconds; deadline != nil {
		steady = min(steady, seconds(deadline))
	}
	if s.InterruptedSince == nil || moment.Sub(s.LastUpdateTime.Time) >= max(steady, pauseLength(&in.Rollout.Spec, s)) {
		return timing.Stamp(moment)
	}
	return s.InterruptedSince
}

// lastTurnedReady returns when the pods that began the pause last turned ready, apart from those that
// failureThreshold allows to fail. If all of them have been replaced, it goes by the first of their successors.
func lastTurnedReady(in Input, first []workload.Pod) time.Time {
	moments, skipped := readyTimes(first), int(tolerated(in))
	if len(first) == 0 {
		moments = readyTimes(in.Workload.UpdatedPods)
		skipped = len(moments)
	}
	if len(moments) == 0 {
		return time.Time{}
	}
	return moments[max(0, len(moments)-1-skipped)]
}

// readyTimes returns since when each ready pod has been so, the earliest first.
func readyTimes(pods []workload.Pod) []time.Time {
	var moments []time.Time
	for _, pod := range pods {
		if pod.Ready {
			moments = append(moments, pod.ReadySince)
		}
	}
	slices.SortFunc(moments, time.Time.Compare)
	return moments
}
