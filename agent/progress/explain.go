package progress

import (
	"cmp"
	"fmt"
	"time"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// explain says what a release that has come to rest is waiting for.
func (m *machine) explain() {
	m.release.Message = m.gates.Waiting
	if m.release.NotReadySince != nil {
		m.release.Message = cmp.Or(m.blocker(), m.podCounts())
	}
	step, state := m.stepName(), m.release.CurrentStepState
	switch {
	case m.release.Failure != nil:
		m.stalled = m.release.Failure.Reason
		m.say("%s; %s", m.release.Failure.Message, m.wayOut())
	case m.spec.Strategy.Paused:
		m.say("%s: paused until spec.strategy.paused is cleared", step)
	case state == rollouts.StepBeforeUpgrade && m.Workload.PausedByOwner:
		m.release.Message = fmt.Sprintf("%s is paused by its owner", m.spec.Subject())
		m.say("%s: waiting until it is resumed, as %s", step, m.release.Message)
	case state == rollouts.StepBeforeUpgrade && !m.mayBegin():
		m.say("%s: revision %s is held, waiting for a grant%s", step, m.release.Revision, text.InBrackets(m.Fault))
	case m.isUnroutable():
		m.stalled = rollouts.ReasonUnusableRouting
		m.say("%s cannot begin: %s", step, m.Network.Unusable)
	case m.waitsForNetwork():
		m.say("%s: %s", step, m.blocker())
	case m.isDraining():
		m.say("%s: replacing an earlier revision's pods by stable ones first%s", step, text.InBrackets(m.blocker()))
	case state == rollouts.StepBeforeUpgrade:
		m.say("%s: labelling the pods that need no change%s", step, text.InBrackets(m.Fault))
	case m.release.NotReadySince != nil:
		m.say("%s: %s", step, m.shortfall())
	case m.gates.Waiting != "":
		m.say("%s is ready; %s", step, m.gates.Waiting)
	default:
		m.say("%s is ready; %s", step, m.pauseReason())
	}
}

func (m *machine) pauseReason() string {
	duration := m.spec.Strategy.PauseAfter(m.release.CurrentStepIndex).Duration
	switch {
	case !m.mayEnter(m.release.CurrentStepIndex + 1):
		return "waiting for the next step to be granted"
	case duration == nil:
		return "waiting for approval"
	}
	pausing := "pausing until " + after(m.release.LastUpdateTime, *duration).UTC().Format(time.RFC3339)
	if m.release.InterruptedSince != nil {
		return pausing + ", as the pause began anew after new pods were unready"
	}
	return pausing
}

func (m *machine) stepName() string {
	if m.isPromoting() {
		return "the promotion"
	}
	return fmt.Sprintf("step %d of %d", m.release.CurrentStepIndex, m.lastStep())
}

// shortfall says how the pods differ from what is wanted, and why.
func (m *machine) shortfall() string {
	return m.podCounts() + text.InBrackets(m.blocker())
}

func (m *machine) podCounts() string {
	w, wanted := m.Workload, m.wanted()
	switch {
	case w.UpdatedAvailable < wanted && !m.isPodless():
		return fmt.Sprintf("%d of %d new pods are available", w.UpdatedAvailable, wanted)
	case !m.pluginAgrees():
		return "the plugin has yet to finish"
	case !m.podsReady():
		return "old pods have yet to go"
	default:
		return "new pods have yet to get their batch labels"
	}
}
