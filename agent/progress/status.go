package progress

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// finalStatus puts the sub-status back and derives the fields that follow from it.
func (m *machine) finalStatus() rollouts.RolloutStatus {
	m.status.CanaryStatus, m.status.BlueGreenStatus = nil, nil
	if m.release.NotReadySince == nil {
		m.release.BestProgress = nil
	}
	switch {
	case m.release.CurrentStepIndex == 0 && len(m.release.ResourcePluginStatus) == 0:
	case m.spec.Strategy.Canary != nil:
		m.status.CanaryStatus = &m.release
	default:
		m.status.BlueGreenStatus = new(rollouts.BlueGreenStatus(m.release))
	}
	if !m.undecided {
		m.status.ObservedGeneration = m.Rollout.Generation
		m.status.CurrentStepIndex = m.release.CurrentStepIndex
		m.status.CurrentStepState = m.release.CurrentStepState
		m.summarize()
		m.setShortageCondition()
	}
	return m.status
}

// summarize derives the conditions that kstatus reads.
func (m *machine) summarize() {
	phase := m.status.Phase
	ready := m.stalled == "" && (phase == rollouts.PhaseHealthy || phase == rollouts.PhaseDisabled)
	summary := rollouts.ConditionReconciling
	reason := string(phase)
	switch {
	case m.stalled != "":
		summary, reason = rollouts.ConditionStalled, m.stalled
	case ready:
		summary = rollouts.ConditionReady
	}
	for _, conditionType := range []rollouts.ConditionType{rollouts.ConditionReady, rollouts.ConditionReconciling, rollouts.ConditionStalled} {
		m.setCondition(conditionType, conditionType == summary, reason)
	}
	for i := range m.status.Conditions {
		condition := &m.status.Conditions[i]
		condition.Message = ""
		if condition.Type == summary || condition.Type == rollouts.ConditionProgressing {
			condition.Message = m.status.Message
		}
	}
}

func (m *machine) setCondition(conditionType rollouts.ConditionType, isSet bool, reason string) {
	next := rollouts.Condition{Type: conditionType, Status: corev1.ConditionFalse, Reason: reason}
	if isSet {
		next.Status = corev1.ConditionTrue
	}
	m.putCondition(next)
}

// putCondition takes its times from the stored condition, so that a decision
// that ends where it began changes nothing.
func (m *machine) putCondition(next rollouts.Condition) {
	next.LastTransitionTime, next.LastUpdateTime = *m.stamp(), *m.stamp()
	if stored := m.Rollout.Status.Condition(next.Type); stored.Status == next.Status {
		next.LastTransitionTime = stored.LastTransitionTime
		if stored.Reason == next.Reason {
			next.LastUpdateTime = stored.LastUpdateTime
		}
	}
	if i := slices.IndexFunc(m.status.Conditions, hasType(next.Type)); i >= 0 {
		m.status.Conditions[i] = next
		return
	}
	m.status.Conditions = append(m.status.Conditions, next)
}

func (m *machine) removeCondition(conditionType rollouts.ConditionType) {
	m.status.Conditions = slices.DeleteFunc(m.status.Conditions, hasType(conditionType))
}

func hasType(conditionType rollouts.ConditionType) func(rollouts.Condition) bool {
	return func(condition rollouts.Condition) bool { return condition.Type == conditionType }
}

func isTrue(condition rollouts.Condition) bool {
	return condition.Status == corev1.ConditionTrue
}

// IsMereProgress reports whether two statuses differ only in counts and
// messages, on which nothing depends, so that writing the later one can wait.
func IsMereProgress(before, after *rollouts.RolloutStatus) bool {
	return equality.Semantic.DeepEqual(withoutCounters(before), withoutCounters(after))
}

func withoutCounters(status *rollouts.RolloutStatus) *rollouts.RolloutStatus {
	release := status.Release()
	release.Message, release.Replicas, release.ReadyReplicas, release.ObservedWorkloadGeneration = "", 0, 0, 0
	if release.BestProgress = nil; release.NotReadySince != nil {
		release.NotReadySince.Reset()
	}
	for i := range release.ResourcePluginStatus {
		release.ResourcePluginStatus[i].Message = ""
	}
	essential := status.DeepCopy()
	essential.Message, essential.CanaryStatus, essential.BlueGreenStatus = "", &release, nil
	for i := range essential.Conditions {
		essential.Conditions[i].Message = ""
	}
	return essential
}
