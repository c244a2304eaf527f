package progress

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// lack says what the pods of the way back could not start without, if anything.
func (m *machine) lack() string {
	if m.Workload.MissingRefs.Missing == "" {
		return ""
	}
	return "the stable revision needs the missing " + m.Workload.MissingRefs.Missing
}

// isWayBackShut reports whether going back would trade running pods for ones that cannot start.
func (m *machine) isWayBackShut() bool {
	w := m.Workload
	switch {
	case m.lack() == "":
		return false
	case w.Reverted:
		return w.Outdated > 0 && w.StableReady < w.Replicas
	case m.isRevert():
		return w.Outdated > 0 && w.UpdatedReady < w.Replicas
	default:
		return w.StableReady < w.Replicas && (w.Abandoned > 0 || w.UpdatedReady > 0 && w.UpdatedHash != w.StableHash)
	}
}

// awaitWayBack leaves the pods as they are, until what is missing is back.
func (m *machine) awaitWayBack() {
	m.plan.Ensure, m.awaitsConfig, m.stalled = nil, true, rollouts.ReasonConfigMissing
}

// shortage returns the warning for status. The grant's writer may know of templates that the workload no longer does.
func (m *machine) shortage() string {
	if grant := m.spec.Grant; grant != nil && m.Rollout.IsActive() {
		return cmp.Or(m.lack(), grant.MissingConfig)
	}
	return m.lack()
}

func (m *machine) warnOfShortage() {
	if warning := m.shortage(); warning != "" && !strings.Contains(m.status.Message, warning) {
		m.status.Message += "; " + warning
	}
}

// setShortageCondition leaves the condition out while all is well.
func (m *machine) setShortageCondition() {
	status, reason, message := corev1.ConditionTrue, rollouts.ReasonConfigMissing, m.shortage()
	if message == "" {
		status, reason, message = corev1.ConditionUnknown, rollouts.ReasonUnchecked, m.Workload.MissingRefs.Unchecked
	}
	if message == "" {
		m.removeCondition(rollouts.ConditionConfigMissing)
		return
	}
	m.putCondition(rollouts.Condition{Type: rollouts.ConditionConfigMissing, Status: status, Reason: reason, Message: message})
}
