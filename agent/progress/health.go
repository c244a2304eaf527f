package progress

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/podhealth"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// steadyReadiness is how long pods must stay ready for their next outage to get a deadline of its own.
const steadyReadiness = time.Minute

// judgePods fails a release whose new pods crash, or cannot start.
func (m *machine) judgePods() {
	w := m.Workload
	// A rollback waits for nothing, and the first revision has none to go back to.
	if m.release.Failure != nil || m.release.ExemptReplicas != nil || w.StableHash == "" || w.StableHash == w.UpdatedHash {
		return
	}
	verdict := podhealth.Judge(m.healthInput())
	m.release.PodHealth, m.plan.Wait = verdict.Status, timing.Sooner(m.plan.Wait, verdict.Wait)
	if verdict.Failure != nil {
		m.fail(verdict.Failure.Reason, verdict.Failure.Message, false)
	}
}

func (m *machine) healthInput() podhealth.Input {
	w := m.Workload
	return podhealth.Input{
		Spec: m.spec.PodHealth, Stored: m.release.PodHealth,
		New: w.UpdatedPods, Old: w.StablePods, Replicas: w.Replicas, Refusal: w.Refusal, Now: m.Now,
	}
}

// watchReadiness starts a step's pause anew when its pods are ready again after an interruption. Pods that
// are added by scaling are none, or an autoscaler could keep a long pause from ever ending.
func (m *machine) watchReadiness() {
	r := &m.release
	if r.CurrentStepState != rollouts.StepPaused && r.CurrentStepState != rollouts.StepReady || m.isPromoting() || m.isAborted() {
		return
	}
	isInterrupted := r.InterruptedSince != nil && r.InterruptedSince.Equal(r.NotReadySince)
	switch isReady := m.podsReady(); {
	case isReady && isInterrupted:
		r.LastUpdateTime, r.NotReadySince = m.stamp(), nil
	case isReady:
		if moment := m.lastTurnedReady(); moment.After(r.LastUpdateTime.Time) {
			// It came and went between two passes, or while the agent was down.
			m.interrupt(moment)
			r.LastUpdateTime = &metav1.Time{Time: moment}
		}
	case !isInterrupted && m.Workload.UpdatedReady < m.Rollout.Status.Release().ReadyReplicas:
		m.interrupt(m.Now)
		r.NotReadySince = r.InterruptedSince
	}
}

// interrupt keeps the start of a series of interruptions. Otherwise a pod that is ready
// for 5 seconds in every minute would get a new deadline each time.
func (m *machine) interrupt(moment time.Time) {
	steady := steadyReadiness
	if deadline := m.spec.ProgressDeadlineSeconds; deadline != nil {
		steady = min(steady, time.Duration(*deadline)*time.Second)
	}
	if r := &m.release; r.InterruptedSince == nil || moment.Sub(r.LastUpdateTime.Time) >= steady {
		r.InterruptedSince = timing.Stamp(moment)
	}
}

// lastTurnedReady returns when the pods that began the pause last turned ready, apart from those that failureThreshold allows to fail.
func (m *machine) lastTurnedReady() time.Time {
	var moments []time.Time
	for _, pod := range m.Workload.UpdatedPods {
		if pod.Ready && !pod.Created.After(m.release.LastUpdateTime.Time) {
			moments = append(moments, pod.ReadySince)
		}
	}
	if len(moments) == 0 {
		return time.Time{}
	}
	slices.SortFunc(moments, time.Time.Compare)
	return moments[max(0, len(moments)-1-int(m.tolerated()))]
}
