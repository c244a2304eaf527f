package progress

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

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
		New: w.UpdatedPods, Old: w.StablePods, Replicas: w.Replicas, Tolerated: m.tolerated(), Refusal: w.Refusal, Now: m.Now,
	}
}

// stoppedTarget keeps a step that its pods have failed from replacing more old ones, as it would with pods that
// are ready between their crashes. It keeps at least the pods of the step before, whose requests they still get.
func (m *machine) stoppedTarget(target workload.Target) workload.Target {
	failure := m.release.Failure
	if failure == nil || failure.Reason != rollouts.ReasonPodCrashing && failure.Reason != rollouts.ReasonPodCannotStart {
		return target
	}
	target.Promote = false
	kept := m.Workload.Updated
	if before := m.stepIndex() - 1; before > 0 {
		kept = max(kept, m.count(m.steps[before-1].Size()))
	}
	isReplacing := !m.Workload.KeepsOld && (m.release.CurrentStepState == rollouts.StepUpgrade || m.isPromoting())
	if isReplacing && kept < target.Updated {
		target.Updated, target.Size = kept, intstr.FromInt32(kept)
	}
	return target
}
