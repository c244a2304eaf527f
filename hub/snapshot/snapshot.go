// Package snapshot is what one pass of the hub knows: the stored objects, where each cluster
// is placed, and which of the members' reports count.
package snapshot

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/placement"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/analysis/query"
)

// Cluster is a member of the fleet.
type Cluster struct {
	Labels labels.Set
	// Live is true while its agent renews its Lease.
	Live      bool
	Suspended bool
}

// Input is all that a pass depends on. The planner changes none of it.
type Input struct {
	FleetRollout *fleet.FleetRollout
	Clusters     map[string]Cluster
	// Plans are in the order of their sequence.
	Plans []fleet.Plan
	// Gate is nil before the first release.
	Gate *fleet.GateSpec
	// Assignments are by cluster.
	Assignments map[string]*fleet.Assignment
	// Decisions are in the order of their creation.
	Decisions []fleet.Decision
	// Results answer the queries of earlier passes.
	Results analysis.Results
	// FreshAttempt is a random id, for use if an attempt starts.
	FreshAttempt string
	// LastError is the error of the last pass, if it failed.
	LastError string
	Now       time.Time
}

// Snapshot is an Input with its clusters placed. Its FleetRollout has no status, so nothing can depend on that.
type Snapshot struct {
	Input
	Spec   *fleet.FleetRolloutSpec
	Placed placement.Placement
	// Invalid says what is wrong with the spec, which then selects clusters but puts none in a wave. A running attempt goes on regardless.
	Invalid error
}

// New validates the spec, and places the clusters.
func New(in Input) *Snapshot {
	in.FleetRollout = &fleet.FleetRollout{ObjectMeta: in.FleetRollout.ObjectMeta, Spec: in.FleetRollout.Spec}
	s := &Snapshot{Input: in, Spec: &in.FleetRollout.Spec, Invalid: Validate(&in.FleetRollout.Spec)}
	inventory := make(map[string]labels.Set, len(in.Clusters))
	for name, cluster := range in.Clusters {
		inventory[name] = cluster.Labels
	}
	if s.Invalid == nil {
		s.Placed, s.Invalid = placement.Place(s.Spec, inventory)
	}
	if s.Invalid != nil {
		s.Placed.Selected, _ = placement.Select(s.Spec, inventory)
	}
	return s
}

// CanStart reports whether the spec is valid, and puts a cluster in a wave.
func (s *Snapshot) CanStart() bool {
	return len(s.Placed.Waves) > 0
}

// Covers reports whether a member of a Plan is still one. Until the attempt has ended, relabelling removes none.
func (s *Snapshot) Covers(plan *fleet.PlanStatus, cluster string) bool {
	if _, exists := s.Clusters[cluster]; !exists || plan.Outcome == "" || s.Invalid != nil {
		return exists
	}
	_, isSelected := slices.BinarySearch(s.Placed.Selected, cluster)
	return isSelected
}

// MemberRollout returns the spec that members run, before a wave's own steps.
func (s *Snapshot) MemberRollout() rollouts.RolloutSpec {
	rollout := *s.Spec.Rollout.DeepCopy()
	rollout.ProgressDeadlineSeconds = new(s.Spec.ProgressDeadlineSeconds)
	return rollout
}

// maxCauses keeps a refusal quick: joining errors takes the square of their number.
const maxCauses = 20

// Validate says why no release can start from a spec, whatever the clusters are.
func Validate(spec *fleet.FleetRolloutSpec) error {
	root := field.NewPath("spec")
	errs := append(spec.Validate(), analysis.Validate(spec.Rollout.Analysis, root.Child("rollout", "analysis"))...)
	for i, gate := range spec.Analysis {
		path := root.Child("analysis").Index(i)
		errs = append(errs, analysis.ValidateGate(gate.MetricGate, path)...)
		if gate.Ratio == nil {
			errs = append(errs, analysis.ValidateQuery(gate.Query, QueryVariables(&fleet.FleetRollout{}, &fleet.PlanSpec{}, "", nil), path.Child("query"))...)
			continue
		}
		errs = append(errs, analysis.ValidateRolloutQuery(gate.Ratio.Bad, path.Child("ratio", "bad"))...)
		errs = append(errs, analysis.ValidateRolloutQuery(gate.Ratio.Total, path.Child("ratio", "total"))...)
	}
	return errs[:min(len(errs), maxCauses)].ToAggregate()
}

// QueryVariables returns what a query on the hub may name.
func QueryVariables(rollout *fleet.FleetRollout, plan *fleet.PlanSpec, wave string, clusters []string) query.Variables {
	return query.Variables{
		"Namespace": rollout.Namespace, "Name": rollout.Name, "Workload": cmp.Or(plan.Rollout.WorkloadRef.Name, rollout.Name),
		"Release": plan.Release.ID, "Wave": wave, "Clusters": clusters,
	}
}
