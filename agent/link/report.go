package link

import (
	"context"
	"fmt"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/agent/link/follow"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/debounce"
)

// progressDelay is how long mere progress waits to be reported. What ends sooner costs the hub no write.
const progressDelay = 2 * time.Second

// report tells the hub of a status, or returns how long that has yet to wait.
func (r *Reconciler) report(ctx context.Context, in *follow.Input, status fleet.AssignmentStatus, timer *debounce.Timer) (time.Duration, error) {
	assignment, change := in.Assignment, debounce.Urgent
	if equality.Semantic.DeepEqual(assignment.Status, status) {
		change = debounce.None
	} else if isMereProgress(assignment, in.Gate, status) {
		change = debounce.Minor
	}
	return timer.Write(change, progressDelay, in.Now, func() error {
		assignment.Status = status
		if err := r.hub.saveStatus(ctx, assignment); err != nil {
			return fmt.Errorf("reporting on %s/%s: %w", assignment.Spec.Namespace, assignment.Spec.Name, err)
		}
		ctrl.LoggerFrom(ctx).Info("Reported to the hub", "state", status.State, "step", status.Step, "reason", status.Reason, "message", status.Message)
		return nil
	})
}

// isMereProgress reports whether a status says only that the member is on its way, and
// the stored one vouches for nothing that the hub could act on.
func isMereProgress(assignment *fleet.Assignment, gate *fleet.GateSpec, next fleet.AssignmentStatus) bool {
	stored, position := assignment.Status, assignment.Spec.Seat
	if stored.State == "" {
		// To the hub, a hold that is not yet in place is as good as no report.
		return next.State == fleet.MemberIdle && !next.Armed
	}
	if gate = gate.For(assignment.Spec.Attempt); gate == nil || position == nil {
		return false
	}
	var isMinor bool
	switch next.State {
	case fleet.MemberProgressing:
		// Behind the cursor, the hub waits for a member only once it has said that it is on its way.
		isPassed := stored.State == fleet.MemberIdle || stored.State == fleet.MemberReady && stored.Step < gate.OpenStep(*position, math.MaxInt16)
		isMinor = stored.State == next.State || isPassed && position.Group == gate.Group
	case fleet.MemberReturning:
		isMinor = gate.Direction == fleet.DirectionBack && stored.State != fleet.MemberReturned && stored.State != fleet.MemberStuck && !stored.OnBaseline
	}

	stored.State, stored.Step, stored.Message, stored.NotReadySince = next.State, next.Step, next.Message, next.NotReadySince
	stored.UpdatedReplicas, stored.UpdatedReadyReplicas = next.UpdatedReplicas, next.UpdatedReadyReplicas
	stored.OnBaseline, stored.Running = next.OnBaseline, next.Running
	stored.AttemptRevision, stored.ExternalRevision = next.AttemptRevision, next.ExternalRevision
	return isMinor && equality.Semantic.DeepEqual(stored, next)
}
