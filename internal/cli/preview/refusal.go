package preview

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Refusal returns what the first cluster to refuse its Rollout would say, if its agent has that limit.
// The hub does not know the limit, and judges a wave's steps and an override each without the other.
func (p *Preview) Refusal(rollout *fleet.FleetRollout, partitionLimit int) error {
	// By cluster, the number of its override, from 1.
	overrides := map[string]int{}
	for i, override := range p.Overrides {
		for _, name := range override.Members {
			overrides[name] = i + 1
		}
	}
	for _, wave := range p.Waves {
		checked := sets.New[int]()
		for _, group := range wave.Groups {
			for _, name := range group.Members {
				number := overrides[name]
				if checked.Has(number) {
					continue
				}
				checked.Insert(number)
				local := rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Name: rollout.Name}, Spec: *fleet.WithSteps(rollout.Spec.Rollout, wave.Steps)}
				if number > 0 {
					local.Spec = p.Overrides[number-1].Rollout(local.Spec)
				}
				if errs := append(local.ValidateSpec(), local.ValidatePartitionLimit(nil, partitionLimit)...); len(errs) > 0 {
					return fmt.Errorf("cluster %s of wave %s would refuse its Rollout: %w", name, wave.Name, errs[0])
				}
			}
		}
	}
	return nil
}
