package progress

import (
	"fmt"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// analyse judges the metric gates of a step, from when it is ready until it is left.
// They run beside its pause, and no approval lifts them.
func (m *machine) analyse() {
	m.gates, m.plan.Probes = analysis.Verdict{}, nil
	state, w := m.release.CurrentStepState, m.Workload
	switch {
	case state != rollouts.StepPaused && state != rollouts.StepReady, m.isPromoting(), m.release.Failure != nil:
	case len(m.spec.Analysis) == 0, m.release.ExemptReplicas != nil:
		// The way back waits for no gate.
		m.release.Analysis = nil
	case w.Replicas == 0 && m.spec.Grant != nil:
		// It is no evidence to the grant's writer, and must not hold up those that are.
		analysis.Suspend(m.release.Analysis)
	case w.Replicas == 0 || w.UpdatedAvailable == 0:
		analysis.Suspend(m.release.Analysis)
		m.gates.Waiting = fmt.Sprintf("%s has no new pods for the analysis to measure", m.spec.Subject())
	default:
		m.measure()
	}
}

func (m *machine) measure() {
	restartGateClocks(m.release.Analysis, m.WatchedSince)
	queries, values := analysis.QueryCache{Results: m.Answers}, analysis.RolloutVariables(m.Rollout, m.release)
	in := analysis.Input{Stored: m.release.Analysis, Step: m.release.CurrentStepIndex, DeadlineSeconds: m.spec.ProgressDeadlineSeconds, Now: m.Now}
	for _, gate := range m.spec.Analysis {
		in.Gates = append(in.Gates, queries.Gate(gate.MetricGate, gate.Query, values))
	}
	verdict := analysis.Judge(in)
	m.release.Analysis = verdict.Statuses
	if verdict.Failure != nil {
		m.fail(verdict.Failure.Reason, verdict.Failure.Message, false)
		return
	}
	m.gates, m.plan.Probes = verdict, queries.Requested
}
