package v1alpha1

import (
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Analysis is a metric gate over many clusters at once.
//
// +kubebuilder:validation:XValidation:rule="has(self.query) != has(self.ratio)",message="set exactly one of query and ratio"
type Analysis struct {
	rollouts.MetricGate `json:",inline"`

	// query is PromQL for one of the hub's sources. It may name {{.Namespace}},
	// {{.Name}}, {{.Workload}}, {{.Release}}, {{.Wave}} and {{.Clusters}}.
	// +optional
	Query rollouts.Query `json:"query,omitempty"`
	// ratio is measured by each cluster on a source of its own, and judged as the sum of bad
	// over the sum of total. Its queries have the variables of a Rollout's.
	// +optional
	Ratio *PooledRatio `json:"ratio,omitempty"`
}

// PooledRatio is the sum of the clusters' bad counts, over the sum of their totals.
type PooledRatio struct {
	// bad is PromQL for a count, such as that of the requests which failed lately.
	// +required
	Bad rollouts.Query `json:"bad"`
	// total is PromQL for the count that bad is a part of.
	// +required
	Total rollouts.Query `json:"total"`
	// minTotal is the least sum of totals that is judged. Less is no data.
	// +required
	// +kubebuilder:validation:Minimum=1
	MinTotal int64 `json:"minTotal"`
}

// Sampling asks the members of a wave to measure the pooled ratios.
type Sampling struct {
	// fromGroup is the first group that is asked. The last is the one at the cursor.
	// +optional
	FromGroup int32 `json:"fromGroup,omitempty"`
	// endGroup is one past the last group that is asked, if that comes before the cursor, as while a cluster catches up.
	// +optional
	EndGroup int32 `json:"endGroup,omitempty"`
	// rounds has a number for each of an Assignment's ratios. A member measures
	// once for each new number but 0.
	// +optional
	// +listType=atomic
	Rounds []int64 `json:"rounds,omitempty"`
}

// Sample is a member's part of a pooled ratio.
type Sample struct {
	// name is the gate's name.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// round is the number that the Gate asked with, at one step of one attempt.
	// +required
	Round int64 `json:"round"`
	// bad is the bad count.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Bad string `json:"bad,omitempty"`
	// total is the total count.
	// +optional
	// +kubebuilder:validation:MaxLength=32
	Total string `json:"total,omitempty"`
	// error says why there are no counts.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Error string `json:"error,omitempty"`
}

// AnalysisRecord is where an attempt's fleet gates stand.
type AnalysisRecord struct {
	// group is the group that the counts belong to.
	// +required
	Group int32 `json:"group"`
	// step is the step of that group.
	// +required
	Step int32 `json:"step"`
	// gates are in the order of the spec.
	// +optional
	// +listType=atomic
	Gates []rollouts.AnalysisStatus `json:"gates,omitempty"`
	// absent are the clusters that went out of reach before they were ready at the step. The good measurements start anew when one is.
	// +optional
	// +listType=atomic
	Absent []string `json:"absent,omitempty"`
	// failure says which gate failed, and why. It stays until the attempt has ended and another cluster catches up.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// Asks reports whether there is a Gate, and it asks the members of a group for samples.
func (g *GateSpec) Asks(group int32) bool {
	if g == nil || g.Sampling == nil || g.Direction != DirectionForward {
		return false
	}
	return group >= g.Sampling.FromGroup && group <= g.Group && (g.Sampling.EndGroup == 0 || group < g.Sampling.EndGroup)
}

// CanSample reports whether a member has pods of the release that are fit to be measured.
func (s *AssignmentStatus) CanSample() bool {
	return s.State == MemberReady || s.State == MemberDone
}
