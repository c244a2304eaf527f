package preview

import (
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// overlaps returns, for each cluster that more than one wave would take, the names of those
// waves. It joins the first. A later wave with no selector asks only for the rest.
func overlaps(s *snapshot.Snapshot) map[string][]string {
	wanted := map[string][]string{}
	for _, wave := range s.Spec.Waves {
		// The snapshot has refused any selector that does not compile.
		selector, _ := wave.ClusterSelector.Selector()
		for _, name := range s.Placed.Selected {
			if selector.Matches(s.Clusters[name].Labels) && (wave.ClusterSelector != nil || len(wanted[name]) == 0) {
				wanted[name] = append(wanted[name], wave.Name)
			}
		}
	}
	for name, waves := range wanted {
		if len(waves) < 2 {
			delete(wanted, name)
		}
	}
	return wanted
}
