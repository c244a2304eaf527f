package placement

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// resolveOverrides adds up the overrides of each cluster.
func resolveOverrides(overrides []fleet.Override, names []string, clusters map[string]labels.Set, size *planSize) ([]fleet.PlannedOverride, error) {
	sums := map[string]fleet.Differences{}
	for i := range overrides {
		matching, _, err := partition(&overrides[i].ClusterSelector, names, clusters)
		if err != nil {
			return nil, fmt.Errorf("spec.overrides[%d].clusterSelector: %w", i, err)
		}
		for _, name := range matching {
			sums[name] = overlay(sums[name], overrides[i].Differences)
			if count := len(sums[name].ImageRewrites); count > maxImageRewrites {
				return nil, fmt.Errorf("spec.overrides[%d].imageRewrites: with them %s has %d, and may have %d", i, name, count, maxImageRewrites)
			}
		}
	}
	var resolved []fleet.PlannedOverride
	for _, name := range names {
		sum, differs := sums[name]
		if !differs {
			continue
		}
		entries, added := len(resolved), any(name)
		resolved = WithOverride(resolved, name, sum)
		if len(resolved) > entries {
			added = resolved[entries]
		}
		if err := size.add(added); err != nil {
			return nil, fmt.Errorf("spec.overrides: %w: each combination of them that a cluster matches is written out", err)
		}
	}
	return resolved, nil
}

func overlay(earlier, later fleet.Differences) fleet.Differences {
	if len(later.TrafficRoutings) == 0 {
		later.TrafficRoutings = earlier.TrafficRoutings
	}
	later.ImageRewrites = slices.Concat(earlier.ImageRewrites, later.ImageRewrites)
	later.ProgressDeadlineSeconds = cmp.Or(later.ProgressDeadlineSeconds, earlier.ProgressDeadlineSeconds)
	later.WorkloadRef = cmp.Or(later.WorkloadRef, earlier.WorkloadRef)
	return later
}

// WithOverride returns a copy of a list in which a cluster has these differences.
// Clusters that have the same share an entry.
func WithOverride(overrides []fleet.PlannedOverride, cluster string, differences fleet.Differences) []fleet.PlannedOverride {
	overrides = slices.Clone(overrides)
	for i := range overrides {
		if equality.Semantic.DeepEqual(overrides[i].Differences, differences) {
			overrides[i].Members = append(slices.Clip(overrides[i].Members), cluster)
			return overrides
		}
	}
	return append(overrides, fleet.PlannedOverride{Members: []string{cluster}, Differences: differences})
}

// ByCluster indexes overrides. A cluster that has none gives the zero value.
func ByCluster(lists ...[]fleet.PlannedOverride) map[string]fleet.Differences {
	index := map[string]fleet.Differences{}
	for _, override := range slices.Concat(lists...) {
		for _, name := range override.Members {
			index[name] = override.Differences
		}
	}
	return index
}
