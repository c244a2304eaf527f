package progress

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// steadyReadiness is how long pods must at least stay ready for their next interruption to get a deadline of its own.
const steadyReadiness = time.Minute

// watchReadiness starts a step's pause anew after an interruption: a pod that began the pause has turned unready,
// or none of them is left. Pods that merely come and go are none, or an autoscaler could keep a long pause from ever ending.
func (m *machine) watchReadiness() {
	r := &m.release
	if r.CurrentStepState != rollouts.StepPaused && r.CurrentStepState != rollouts.StepReady || m.isPromoting() || m.isAborted() || m.wanted() == 0 {
		return
	}
	first := slices.DeleteFunc(slices.Clone(m.Workload.UpdatedPods), func(pod workload.Pod) bool { return pod.Created.After(r.LastUpdateTime.Time) })
	switch isReady := m.newPodsReady(); {
	case isReady && r.Interrupted:
		r.Interrupted, r.LastUpdateTime, r.NotReadySince = false, m.stamp(), nil
	case isReady:
		if moment := m.lastTurnedReady(first); moment.After(r.LastUpdateTime.Time) {
			// It came and went between two passes, or while the agent was down.
			m.interrupt(moment)
			r.LastUpdateTime = &metav1.Time{Time: moment}
		}
	case !r.Interrupted && len(readyTimes(first)) < max(1, len(first)-int(m.tolerated())):
		m.interrupt(m.Now)
		r.Interrupted = true
		// The series may take as long as the pause, and then the deadline.
		if due := r.InterruptedSince.Add(m.pauseLength()); due.Before(m.Now) {
			r.NotReadySince = &metav1.Time{Time: due}
		}
	}
}

// interrupt keeps the start of a series of interruptions. Otherwise a pod that is ready
// for 5 seconds in every minute would get a new deadline each time.
func (m *machine) interrupt(moment time.Time) {
	steady := steadyReadiness
	if deadline := m.spec.ProgressDeadlineSeconds; deadline != nil {
		steady = min(steady, time.Duration(*deadline)*time.Second)
	}
	if r := &m.release; r.InterruptedSince == nil || moment.Sub(r.LastUpdateTime.Time) >= max(steady, m.pauseLength()) {
		r.InterruptedSince = timing.Stamp(moment)
	}
}

func (m *machine) forgetInterruptions() {
	m.release.Interrupted, m.release.InterruptedSince = false, nil
}

// pauseLength is 0 for a pause that waits for approval.
func (m *machine) pauseLength() time.Duration {
	return time.Duration(ptr.Deref(m.spec.Strategy.PauseAfter(m.release.CurrentStepIndex).Duration, 0)) * time.Second
}

// lastTurnedReady returns when the pods that began the pause last turned ready, apart from those that
// failureThreshold allows to fail. If all of them have been replaced, it goes by the first of their successors.
func (m *machine) lastTurnedReady(first []workload.Pod) time.Time {
	moments, skipped := readyTimes(first), int(m.tolerated())
	if len(first) == 0 {
		moments = readyTimes(m.Workload.UpdatedPods)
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
