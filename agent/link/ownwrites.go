package link

import (
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/event"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// ownWriteFilter spares the link a pass when its report of a ready step comes back through the watch,
// which would be one pass of three. Any other report gets its pass, since the planner reads some back.
type ownWriteFilter struct {
	// expected holds a report for each Assignment's name.
	expected sync.Map
}

// expect must come before the write, whose event may be faster than its answer.
func (e *ownWriteFilter) expect(assignment *fleet.Assignment) {
	if assignment.Status.State == fleet.MemberReady {
		e.expected.Store(assignment.Name, assignment.Status.DeepCopy())
	}
}

// forget must follow a write that failed. It may be stored yet, when the link has moved on.
func (e *ownWriteFilter) forget(assignment *fleet.Assignment) {
	e.expected.Delete(assignment.Name)
}

func (e *ownWriteFilter) isNews(update event.UpdateEvent) bool {
	after, isAssignment := update.ObjectNew.(*fleet.Assignment)
	if !isAssignment {
		return true
	}
	expected, _ := e.expected.LoadAndDelete(after.Name)
	return after.UID != update.ObjectOld.GetUID() || after.Generation != update.ObjectOld.GetGeneration() || !equality.Semantic.DeepEqual(expected, &after.Status)
}
