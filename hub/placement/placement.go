// Package placement decides which clusters a FleetRollout selects, in which wave
// and group each of them goes, and how it differs from the others.
package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// defaultWave is the name of the one wave of a FleetRollout that lists none.
const defaultWave = "all"

// Placement is where a FleetRollout's clusters go. Names are sorted.
type Placement struct {
	// Selected are all clusters that the FleetRollout selects, in a wave or not.
	Selected []string
	// Waves is nil if no cluster is in any. A wave that matches none has one empty group, so that the cursor stops at its approval.
	Waves     []fleet.PlannedWave
	Overrides []fleet.PlannedOverride
}

// EmptyWaves returns the names of the waves that match no cluster.
func (p Placement) EmptyWaves() (names []string) {
	for _, wave := range p.Waves {
		if len(wave.Groups[0].Members) == 0 {
			names = append(names, wave.Name)
		}
	}
	return names
}

// Place puts each selected cluster in the first wave that matches its labels.
func Place(spec *fleet.FleetRolloutSpec, clusters map[string]labels.Set) (Placement, error) {
	selected, err := Select(spec, clusters)
	if err != nil {
		return Placement{}, fmt.Errorf("spec.clusterSelector: %w", err)
	}
	if len(selected) > maxClusters {
		return Placement{}, fmt.Errorf("spec.clusterSelector: it selects %d clusters, and may select %d", len(selected), maxClusters)
	}
	placed, size := Placement{Selected: selected}, new(planSize)

	waves := spec.Waves
	if len(waves) == 0 {
		waves = []fleet.Wave{{Name: defaultWave}}
	}
	rest := selected
	for i := range waves {
		var members []string
		if members, rest, err = partition(waves[i].ClusterSelector, rest, clusters); err != nil {
			return Placement{}, fmt.Errorf("spec.waves[%d].clusterSelector: %w", i, err)
		}
		parts := split(&waves[i], members, clusters)
		if label := waves[i].SplitBy; label != "" && len(members) > 0 && parts[0].Name == waves[i].Name {
			// They would all go at once.
			return Placement{}, fmt.Errorf("spec.waves[%d].splitBy: no cluster of the wave, such as %s, has the label %s", i, members[0], label)
		}
		for _, wave := range parts {
			// Approvals know a wave by its name.
			if slices.ContainsFunc(placed.Waves, func(other fleet.PlannedWave) bool { return other.Name == wave.Name }) {
				return Placement{}, fmt.Errorf("spec.waves[%d].name: with splitBy, two waves would be named %s", i, wave.Name)
			}
			if err := size.add(wave); err != nil {
				return Placement{}, fmt.Errorf("spec.waves[%d]: %w: each value of splitBy gets a copy of its wave's steps and windows", i, err)
			}
			placed.Waves = append(placed.Waves, wave)
		}
	}
	if len(rest) == len(selected) {
		placed.Waves = nil
	}
	if placed.Overrides, err = resolveOverrides(spec.Overrides, selected, clusters, size); err != nil {
		return Placement{}, err
	}
	return placed, nil
}

// Select returns the clusters that spec.clusterSelector matches.
func Select(spec *fleet.FleetRolloutSpec, clusters map[string]labels.Set) ([]string, error) {
	selected, _, err := partition(&spec.ClusterSelector, slices.Sorted(maps.Keys(clusters)), clusters)
	return selected, err
}

// partition returns the clusters that a selector matches, and the others.
func partition(selector *fleet.ClusterSelector, names []string, clusters map[string]labels.Set) (matching, others []string, err error) {
	compiled, err := selector.Selector()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		if compiled.Matches(clusters[name]) {
			matching = append(matching, name)
		} else {
			others = append(others, name)
		}
	}
	return matching, others, nil
}

// split makes a wave for each value of splitBy. Without one, no cluster has a value.
func split(wave *fleet.Wave, members []string, clusters map[string]labels.Set) []fleet.PlannedWave {
	if len(members) == 0 {
		empty := plan(wave, nil)
		empty.Groups = []fleet.Group{{Members: []string{}}}
		return []fleet.PlannedWave{empty}
	}
	byValue := map[string][]string{}
	for _, name := range members {
		value := clusters[name][wave.SplitBy]
		byValue[value] = append(byValue[value], name)
	}
	rank := func(value string) int {
		switch listed := slices.Index(wave.SplitOrder, fleet.LabelValue(value)); {
		case listed >= 0:
			return listed
		case value != "":
			return len(wave.SplitOrder)
		default:
			return len(wave.SplitOrder) + 1
		}
	}
	var waves []fleet.PlannedWave
	for _, value := range slices.SortedFunc(maps.Keys(byValue), func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) }) {
		planned := plan(wave, byValue[value])
		if value != "" {
			planned.Name += "-" + value
		}
		waves = append(waves, planned)
	}
	return waves
}

func plan(wave *fleet.Wave, members []string) fleet.PlannedWave {
	planned := fleet.PlannedWave{
		Name: wave.Name, Steps: wave.Steps, Pause: wave.Pause, Windows: wave.Windows,
		// Of an empty wave, 25% must not come to 0, which would let all its late joiners go at once.
		MaxConcurrent:  share(wave.MaxConcurrent, max(1, len(members)), true),
		MaxFailed:      share(wave.MaxFailed, len(members), false),
		MaxUnreachable: share(wave.MaxUnreachable, len(members), false),
	}
	for group := range slices.Chunk(members, cmp.Or(int(planned.MaxConcurrent), maxClusters)) {
		planned.Groups = append(planned.Groups, fleet.Group{Members: group})
	}
	return planned
}

// share resolves a number or a percentage. Unset, it is 0.
func share(value *intstr.IntOrString, total int, roundUp bool) int32 {
	// The schema refuses every value that would be an error.
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(value, total, roundUp)
	return int32(max(0, scaled)) //nolint:gosec // It is an int32, or at most the number of clusters.
}
