package link

import (
	"context"
	"errors"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=agent.fleetroll.io,resources=releasestates,verbs=list

// listOrphans tells the hub of the link's Rollouts that have no Assignment. Only the hub knows whether they will get one.
// It is a write of its own, so that a hub that refuses it still gets the heartbeat.
func (h *Hub) listOrphans(ctx context.Context, lease *coordinationv1.Lease) error {
	if !h.synced() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	own, assignments := &rollouts.RolloutList{}, &fleet.AssignmentList{}
	if err := errors.Join(
		h.rollouts.List(ctx, own, client.HasLabels{fleet.FleetRolloutLabel}, client.UnsafeDisableDeepCopy),
		h.cache.List(ctx, assignments, client.UnsafeDisableDeepCopy),
	); err != nil {
		return err
	}
	value := fleet.FormatOrphans(unassigned(own.Items, assignments.Items))
	if value == lease.Annotations[fleet.OrphansAnnotation] {
		return nil
	}
	before := lease.DeepCopy()
	if value == "" {
		delete(lease.Annotations, fleet.OrphansAnnotation)
	} else {
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, fleet.OrphansAnnotation, value)
	}
	if err := h.direct.Patch(ctx, lease, client.MergeFrom(before)); err != nil {
		return err
	}
	ctrl.LoggerFrom(ctx).Info("Listed the Rollouts that have no Assignment", "uids", value)
	return nil
}

func unassigned(own []rollouts.Rollout, assignments []fleet.Assignment) (uids []string) {
	assigned := make(map[string]bool, len(assignments))
	for i := range assignments {
		assigned[assignments[i].Name] = true
	}
	for i := range own {
		if uid := own[i].Labels[fleet.FleetRolloutLabel]; !assigned[uid] {
			uids = append(uids, uid)
		}
	}
	return uids
}

// describeOrphan returns an orphan's withdrawal from its Rollout, or nil if it has none. It leaves out
// any history: that is a restored hub's, and a rollback in it would count as later than what the member has finished.
func describeOrphan(ctx context.Context, direct client.Reader, uid string) (*fleet.AssignmentSpec, error) {
	own := &rollouts.RolloutList{}
	if err := direct.List(ctx, own, client.MatchingLabels{fleet.FleetRolloutLabel: uid}); err != nil || len(own.Items) == 0 {
		return nil, err
	}
	rollout := &own.Items[0]
	return &fleet.AssignmentSpec{Namespace: rollout.Namespace, Name: rollout.Name, Rollout: rollout.Spec, Withdrawn: true}, nil
}

// forgetOrphan ends the withdrawal of an orphan whose Rollout is gone, and with it the name of its state.
func (r *Reconciler) forgetOrphan(ctx context.Context, assignment *fleet.Assignment) error {
	if assignment.Status.State == fleet.MemberWithdrawn && assignment.Status.ObservedGeneration == assignment.Generation {
		return nil
	}
	states := &state.ReleaseStateList{}
	if err := r.direct.List(ctx, states); err != nil {
		return fmt.Errorf("listing ReleaseStates: %w", err)
	}
	for _, stored := range slices.DeleteFunc(states.Items, func(s state.ReleaseState) bool { return s.Spec.Assignment != assignment.Name }) {
		if err := (&store{client: r.direct, name: client.ObjectKeyFromObject(&stored), stored: &stored}).delete(ctx); err != nil {
			return err
		}
	}
	assignment.Status = fleet.AssignmentStatus{ObservedGeneration: assignment.Generation, State: fleet.MemberWithdrawn}
	if err := r.hub.saveStatus(ctx, assignment); err != nil {
		return fmt.Errorf("reporting on the orphan %s: %w", assignment.Name, err)
	}
	ctrl.LoggerFrom(ctx).Info("Let go of an orphan")
	return nil
}
