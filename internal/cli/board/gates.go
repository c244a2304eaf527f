package board

import (
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// MetricGate is a gate's values and its limits.
type MetricGate struct {
	rollouts.AnalysisStatus `json:",inline"`

	Min string `json:"min,omitempty"`
	Max string `json:"max,omitempty"`
}

// RolloutGates returns the gates of a plain Rollout.
func RolloutGates(rollout *rollouts.Rollout) []MetricGate {
	var specs []rollouts.MetricGate
	for _, gate := range rollout.Spec.Analysis {
		specs = append(specs, gate.MetricGate)
	}
	return withLimits(rollout.Status.Release().Analysis, specs)
}

// fleetGates takes the limits from the Plan, which an edit of the spec does not reach.
func fleetGates(in snapshot.Input) []MetricGate {
	gates := in.FleetRollout.Spec.Analysis
	if len(in.Plans) > 0 {
		gates = in.Plans[len(in.Plans)-1].Spec.Analysis
	}
	var specs []rollouts.MetricGate
	for _, gate := range gates {
		specs = append(specs, gate.MetricGate)
	}
	return withLimits(in.FleetRollout.Status.Analysis, specs)
}

func withLimits(statuses []rollouts.AnalysisStatus, specs []rollouts.MetricGate) []MetricGate {
	var gates []MetricGate
	for _, status := range statuses {
		gate := MetricGate{AnalysisStatus: status}
		for _, spec := range specs {
			if spec.Name == status.Name {
				gate.Min, gate.Max = spec.Min, spec.Max
			}
		}
		gates = append(gates, gate)
	}
	return gates
}
