package release

import (
	"testing"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/debounce"
)

func TestOnlyCountsAndMessagesWaitToBeWritten(t *testing.T) {
	for name, test := range map[string]struct {
		next fleet.FleetRolloutStatus
		want debounce.Change
	}{
		"no change":    {want: debounce.None},
		"a message":    {fleet.FleetRolloutStatus{Message: "1 of 2"}, debounce.Minor},
		"a count":      {fleet.FleetRolloutStatus{Clusters: fleet.ClusterCounts{Updated: 1}}, debounce.Minor},
		"a step":       {fleet.FleetRolloutStatus{Step: 2}, debounce.Urgent},
		"a phase":      {fleet.FleetRolloutStatus{Phase: fleet.PhaseRollingBack}, debounce.Urgent},
		"a generation": {fleet.FleetRolloutStatus{ObservedGeneration: 2}, debounce.Urgent},
		"a Decision":   {fleet.FleetRolloutStatus{LastDecision: &fleet.TakenDecision{}}, debounce.Urgent},
	} {
		if got := statusChange(fleet.FleetRolloutStatus{}, test.next); got != test.want {
			t.Errorf("%s is a change of kind %d, want %d", name, got, test.want)
		}
	}
}
