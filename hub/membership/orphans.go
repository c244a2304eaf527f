package membership

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

const (
	// graceTimeouts is how many heartbeat timeouts an orphan stays held. A restore, or Git, may yet bring a FleetRollout to take its place.
	graceTimeouts = 5
	// dismissalTimeouts is how many a member that has left keeps its identity for its orphans. It covers two grace periods and a rollback.
	dismissalTimeouts = 30
)

// orphanReconciler withdraws a member's orphans: the Rollouts that no FleetRollout will assign or withdraw, as after a restore of the hub.
// It asks the API server at most once in a grace period for each member, whatever that lists.
type orphanReconciler struct {
	client client.Client
	// direct is not cached.
	direct  client.Reader
	clock   clock.PassiveClock
	grace   time.Duration
	batches reconciling.States[batch]
}

// batch is the candidates that have been such since a grace period began.
type batch struct {
	uids []string
	due  time.Time
}

// candidates may be orphans. Each UID has its Assignment, or nil if the member lists it for having none.
type candidates map[string]*fleet.Assignment

func setupOrphans(manager ctrl.Manager, heartbeats *Heartbeats) error {
	r := &orphanReconciler{client: manager.GetClient(), direct: manager.GetAPIReader(), clock: heartbeats.clock, grace: graceTimeouts * heartbeats.timeout}
	return ctrl.NewControllerManagedBy(manager).Named("orphans").WithOptions(reconciling.Options(workers)).
		Watches(&coordinationv1.Lease{}, handler.EnqueueRequestsFromMapFunc(toCluster), builder.WithPredicates(predicate.AnnotationChangedPredicate{})).
		Watches(&fleet.Assignment{}, handler.EnqueueRequestsFromMapFunc(toCluster), builder.WithPredicates(predicate.Funcs{UpdateFunc: isReplacedOrRewound})).
		Watches(&fleet.FleetRollout{}, handler.EnqueueRequestsFromMapFunc(r.assignedClusters), builder.WithPredicates(reconciling.OnlyDeletions)).
		Complete(r)
}

// isReplacedOrRewound is true of what a restore does to an Assignment under a running hub, and of no report.
func isReplacedOrRewound(update event.UpdateEvent) bool {
	return update.ObjectNew.GetUID() != update.ObjectOld.GetUID() || update.ObjectNew.GetGeneration() < update.ObjectOld.GetGeneration()
}

// assignedClusters needs the cache's index on the names of Assignments.
func (r *orphanReconciler) assignedClusters(ctx context.Context, rollout client.Object) (requests []ctrl.Request) {
	list := &fleet.AssignmentList{}
	named := client.MatchingFields{metav1.ObjectNameField: string(rollout.GetUID())}
	if err := r.client.List(ctx, list, named, client.UnsafeDisableDeepCopy, client.DisableReadYourWritesConsistency); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list Assignments")
	}
	for i := range list.Items {
		requests = append(requests, toCluster(ctx, &list.Items[i])...)
	}
	return requests
}

// Reconcile makes one pass over a member's orphans.
func (r *orphanReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	found, _, err := findCandidates(ctx, r.client, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if len(found) == 0 {
		r.batches.Forget(request)
		return ctrl.Result{}, nil
	}
	waiting, now := r.batches.For(request), r.clock.Now()
	waiting.uids = slices.DeleteFunc(waiting.uids, func(uid string) bool { _, remains := found[uid]; return !remains })
	if len(waiting.uids) > 0 && !now.Before(waiting.due) {
		if err := r.withdraw(ctx, request.Name, waiting.uids); err != nil {
			return reconciling.Retry(err)
		}
		r.batches.Forget(request)
		return ctrl.Result{RequeueAfter: reconciling.Soon}, nil
	}
	if len(waiting.uids) == 0 {
		*waiting = batch{uids: slices.Sorted(maps.Keys(found)), due: now.Add(r.grace)}
	}
	return ctrl.Result{RequeueAfter: waiting.due.Sub(now)}, nil
}

// findCandidates also returns the FleetRollouts by UID. It reads them last, so it cannot miss one that a new Assignment is of.
func findCandidates(ctx context.Context, reader client.Reader, cluster string) (candidates, map[string]*fleet.FleetRollout, error) {
	var (
		assignments fleet.AssignmentList
		rollouts    fleet.FleetRolloutList
	)
	listed, err := listedOrphans(ctx, reader, cluster)
	if err := errors.Join(
		err,
		reader.List(ctx, &assignments, client.InNamespace(fleet.ClusterNamespace(cluster)), client.UnsafeDisableDeepCopy),
		reader.List(ctx, &rollouts, client.UnsafeDisableDeepCopy),
	); err != nil {
		return nil, nil, fmt.Errorf("looking for orphans: %w", err)
	}
	byUID := make(map[string]*fleet.FleetRollout, len(rollouts.Items))
	for i := range rollouts.Items {
		byUID[string(rollouts.Items[i].UID)] = &rollouts.Items[i]
	}

	found, room := candidates{}, fleet.MaxOrphans
	for i := range assignments.Items {
		assignment := &assignments.Items[i]
		listed = slices.DeleteFunc(listed, func(uid string) bool { return uid == assignment.Name })
		if assignment.Spec.WithdrawsOrphan() {
			room = max(0, room-1)
		} else if !assignment.Spec.Withdrawn && byUID[assignment.Name] == nil {
			found[assignment.Name] = assignment
		}
	}
	for _, uid := range listed[:min(len(listed), room)] {
		found[uid] = nil
	}
	return found, byUID, nil
}

// listedOrphans returns the UIDs in a member's Lease.
func listedOrphans(ctx context.Context, reader client.Reader, cluster string) ([]string, error) {
	lease := &coordinationv1.Lease{}
	err := reader.Get(ctx, client.ObjectKey{Namespace: fleet.ClusterNamespace(cluster), Name: fleet.AgentName}, lease)
	return fleet.ParseOrphans(lease.Annotations[fleet.OrphansAnnotation]), client.IgnoreNotFound(err)
}

// withdraw goes by the API server alone, as a restore takes the caches back one kind at a time.
func (r *orphanReconciler) withdraw(ctx context.Context, cluster string, uids []string) error {
	found, rollouts, err := findCandidates(ctx, r.direct, cluster)
	if err != nil {
		return err
	}
	member := &fleet.FleetCluster{}
	if err := r.direct.Get(ctx, client.ObjectKey{Name: cluster}, member); client.IgnoreNotFound(err) != nil {
		return err
	}
	for _, uid := range uids {
		stored, isCandidate := found[uid]
		if !isCandidate {
			continue
		}
		if isCovered, err := r.covers(ctx, rollouts[uid], member); err != nil {
			return err
		} else if isCovered {
			continue
		}
		if err := r.writeWithdrawal(ctx, cluster, uid, stored); err != nil {
			return fmt.Errorf("withdrawing the orphan %s: %w", uid, err)
		}
		ctrl.LoggerFrom(ctx).Info("Withdrew an orphan", "assignment", uid)
	}
	return nil
}

// covers reports whether a FleetRollout, which may be nil, has a say over a member, which may have left. An invalid spec must not undo anything.
func (r *orphanReconciler) covers(ctx context.Context, rollout *fleet.FleetRollout, member *fleet.FleetCluster) (bool, error) {
	if rollout == nil || member.Name == "" {
		return false, nil
	}
	s := snapshot.New(snapshot.Input{FleetRollout: rollout, Clusters: map[string]snapshot.Cluster{member.Name: {Labels: member.Labels}}})
	if isDeselected := s.Invalid == nil && len(s.Placed.Selected) == 0; !isDeselected {
		return true, nil
	}
	plans, err := observe.Plans(ctx, r.direct, rollout)
	return slices.ContainsFunc(plans, func(plan fleet.Plan) bool {
		_, isMember := plan.GroupOf(member.Name)
		return isMember && plan.Status.Outcome == ""
	}), err
}

// writeWithdrawal keeps nothing of a restored spec. Its workload may be out of date, and a
// rollback in its history would count as later than every release that the hub has lost.
func (r *orphanReconciler) writeWithdrawal(ctx context.Context, cluster, uid string, stored *fleet.Assignment) error {
	spec := fleet.AssignmentSpec{Withdrawn: true}
	if stored == nil {
		return r.client.Create(ctx, &fleet.Assignment{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.ClusterNamespace(cluster), Name: uid}, Spec: spec})
	}
	stored.Spec = spec
	return r.client.Update(ctx, stored)
}
