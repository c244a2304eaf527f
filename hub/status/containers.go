package status

import (
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/text"
)

// containers returns all names or none, since release takes one that is missing for a mistake.
// It leaves out what could steer a terminal, which is no container's name.
func containers(s *snapshot.Snapshot) (names []string) {
	for _, assignment := range s.Assignments {
		for _, name := range assignment.Status.Containers {
			if !assignment.Spec.Withdrawn && !slices.Contains(names, name) && name == text.Line(name, len(name)) {
				names = append(names, name)
			}
		}
		if len(names) > fleet.MaxContainers {
			return nil
		}
	}
	slices.Sort(names)
	return names
}
