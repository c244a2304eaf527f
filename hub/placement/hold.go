package placement

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// HoldingRollout returns a Rollout that holds a cluster's workload while the rest of the spec is
// invalid. It is nil if the workloadRef is invalid too, or if there is a plugin, which no other tool changes.
//
// It keeps the style and, if that is valid, the routing, as neither can change while a change is held.
func HoldingRollout(full rollouts.RolloutSpec, overrides []fleet.Override, cluster labels.Set) *rollouts.RolloutSpec {
	if full.ResourcePlugin != nil {
		return nil
	}
	steps := []rollouts.Step{{Replicas: new(intstr.FromInt32(1))}}
	holding := *fleet.WithSteps(rollouts.RolloutSpec{WorkloadRef: full.WorkloadRef, Strategy: full.Strategy}, steps)
	for _, override := range overrides {
		if selector, err := override.ClusterSelector.Selector(); err == nil && selector.Matches(cluster) {
			holding = override.Rollout(holding)
		}
	}
	if len(fleet.ValidateRollout(&holding, nil)) > 0 {
		*holding.Strategy.Progression() = rollouts.Progression{Steps: steps}
	}
	if len(fleet.ValidateRollout(&holding, nil)) > 0 {
		return nil
	}
	return &holding
}
