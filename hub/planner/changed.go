package planner

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// changedAssignments drops the specs that are stored already.
//
// Comparing each in full would be most of a pass. So it keeps one pair of each group that was found equal, and first
// compares the next pair with that. reflect.DeepEqual skips shared memory, and the hub's cache shares a group's specs.
func changedAssignments(s *snapshot.Snapshot, specs map[string]fleet.AssignmentSpec) map[string]fleet.AssignmentSpec {
	type pair struct{ stored, wanted fleet.AssignmentSpec }
	equal := map[int32]*pair{}
	maps.DeleteFunc(specs, func(name string, wanted fleet.AssignmentSpec) bool {
		if s.Assignments[name] == nil {
			return false
		}
		next, group := &pair{s.Assignments[name].Spec, wanted}, int32(-1)
		if seat := next.stored.Seat; seat != nil && wanted.Seat != nil && *seat == *wanted.Seat {
			group, next.stored.Seat, next.wanted.Seat = seat.Group, nil, nil
		}
		isEqual := reflect.DeepEqual(equal[group], next) || isSame(&next.stored, &next.wanted)
		if isEqual {
			equal[group] = next
		}
		return isEqual
	})
	return specs
}

// isSame is equality.Semantic, after a try with reflect, which is quicker and skips what the two share.
func isSame[T any](a, b *T) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}
