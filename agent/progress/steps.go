package progress

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// noNextStep is the nextStepIndex of the last step, and of a release that has ended.
const noNextStep = -1

// advance moves through the states until something has to be waited for.
func (m *machine) advance() {
	reason := rollouts.ReasonInRolling
	if m.spec.Strategy.Paused {
		reason = rollouts.ReasonPaused
	}
	m.setCondition(rollouts.ConditionProgressing, true, reason)

	if m.Workload.StableHash == "" {
		// No revision ran before this one, so there is nothing to protect or return to.
		m.finalise()
		return
	}
	for moved := !m.isAborted(); moved; {
		m.route(m.stepGoal())
		m.analyse()
		moved = !m.spec.Strategy.Paused && m.release.Failure == nil && m.transition()
	}
	// This only plans the pass for the next measurement.
	m.reached(m.Now.Add(m.gates.Wait))
	if m.isUnroutable() && !m.spec.Strategy.Paused && m.release.CurrentStepIndex == 1 {
		m.setCondition(rollouts.ConditionProgressing, true, rollouts.ReasonInitializing)
	}
}

// transition leaves the current state if it can.
func (m *machine) transition() bool {
	step := m.release.CurrentStepIndex
	if m.isPromoting() {
		return m.advancePromotion()
	}
	switch m.release.CurrentStepState {
	case rollouts.StepBeforeUpgrade:
		if !m.mayBegin() || m.isUnroutable() || m.isDraining() || m.unrouted != "" || len(m.exemptionLabels()) > 0 {
			return false
		}
		m.enter(rollouts.StepUpgrade)
		m.release.ReleasedReplicas = new(m.widestStep())
		m.release.NotReadySince = nil

	case rollouts.StepUpgrade:
		if !m.podsReady() || !m.podsLabelled() {
			return false
		}
		m.enter(rollouts.StepTrafficRouting)

	case rollouts.StepTrafficRouting:
		if !m.isReady() {
			return false
		}
		m.enter(rollouts.StepPaused)
		m.release.AwaitedGrant = !m.mayEnter(step + 1)

	case rollouts.StepPaused:
		// A pause that runs out passes only pods that are still well.
		if !m.pauseIsOver() || !m.mayLeave() || !m.isReady() {
			return false
		}
		m.enter(rollouts.StepReady)

	case rollouts.StepReady:
		switch {
		case !m.mayLeave():
			return false
		case step < m.lastStep():
			m.goTo(step + 1)
		default:
			m.promote()
		}

	default:
		return false
	}
	return true
}

func (m *machine) advancePromotion() bool {
	switch {
	case m.Workload.KeepsOld && m.status.Traffic != nil && m.release.FinalisingStep == rollouts.FinalisingPromote && m.newPodsReady():
		m.release.FinalisingStep = rollouts.FinalisingRouteToNew
		return true
	case m.isReady():
		if t := m.status.Traffic; t != nil {
			// The stable Service has only now lost its old pods, and the gateway must learn that first.
			t.Stage, t.InEffectSince = rollouts.StageUnpin, nil
		}
		m.finalise()
	}
	return false
}

// isReady reports whether pods and network are as the step wants them.
func (m *machine) isReady() bool {
	return m.podsReady() && m.unrouted == ""
}

// mayBegin reports whether the current step is allowed its pods.
func (m *machine) mayBegin() bool {
	return !m.spec.Strategy.Paused && !m.Workload.PausedByOwner && m.mayEnter(m.release.CurrentStepIndex)
}

// mayLeave reports whether the next step is granted, and this one's analysis has passed.
// That says nothing of pods that are down, and an approval may be older than their trouble.
func (m *machine) mayLeave() bool {
	return m.mayEnter(m.release.CurrentStepIndex+1) && m.gates.Waiting == "" && (len(m.release.Analysis) == 0 || m.isReady())
}

// isUnroutable reports whether a step is about to begin although some step could not be routed.
func (m *machine) isUnroutable() bool {
	return m.release.CurrentStepState == rollouts.StepBeforeUpgrade && m.mayBegin() && m.Network.Unusable != ""
}

// pauseIsOver reports whether the step has had its rest. Under a grant, a release
// that has waited at the gate has had it. One that is behind the gate times the
// pause itself, and takes approvals as given.
func (m *machine) pauseIsOver() bool {
	duration := m.spec.Strategy.PauseAfter(m.release.CurrentStepIndex).Duration
	if m.spec.Grant != nil && (m.release.AwaitedGrant || duration == nil) {
		return true
	}
	return duration != nil && m.elapsed(m.release.LastUpdateTime, *duration)
}

// goTo makes a step the current one, from its start.
func (m *machine) goTo(step int32) {
	m.release.CurrentStepIndex = step
	m.release.CurrentStepState = rollouts.StepBeforeUpgrade
	m.release.NextStepIndex = m.stepAfter(step)
	m.release.FinalisingStep = ""
	m.release.AwaitedGrant = false
	m.forgetInterruptions()
	analysis.Reset(m.release.Analysis)
	m.release.LastUpdateTime = m.stamp()
}

func (m *machine) enter(state rollouts.StepState) {
	if m.release.CurrentStepState != state {
		m.release.CurrentStepState = state
		m.release.LastUpdateTime = m.stamp()
	}
}

func (m *machine) lastStep() int32 {
	return int32(len(m.steps)) //nolint:gosec // The schema allows 50.
}

func (m *machine) stepAfter(step int32) int32 {
	if step >= m.lastStep() {
		return noNextStep
	}
	return step + 1
}

// widestStep returns the size of the widest step that has been entered.
func (m *machine) widestStep() intstr.IntOrString {
	if m.isPromoting() {
		return intstr.FromString("100%")
	}
	var widest intstr.IntOrString
	if m.release.ReleasedReplicas != nil {
		widest = *m.release.ReleasedReplicas
	}
	if m.release.CurrentStepState == rollouts.StepBeforeUpgrade {
		return widest
	}
	if current := m.steps[m.release.CurrentStepIndex-1].Size(); m.count(current) >= m.count(widest) {
		return current
	}
	return widest
}

// stepIndex numbers the promotion as one more step.
func (m *machine) stepIndex() int32 {
	if m.isPromoting() {
		return m.lastStep() + 1
	}
	return m.release.CurrentStepIndex
}
