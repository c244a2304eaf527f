// Package membership keeps what the hub has for each member: its namespace, its
// narrow identity and its Lease. It says in FleetCluster status whether its
// agent is there, and withdraws what a restore of the hub has orphaned.
package membership

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetclusters/status,verbs=update

// workers is the number of members that each controller works on at once.
const workers = 4

// Reconciler keeps the hub's side of each member.
type Reconciler struct {
	client     client.Client
	heartbeats *Heartbeats
	status     *statusReconciler
	// deadlines are those of the members that have left, for their orphans.
	deadlines reconciling.States[time.Time]
}

// Kinds returns the built-in kinds that are kept for members. All carry
// fleet.ClusterLabel, and the cache should hold no others.
func Kinds() []client.Object {
	return []client.Object{&corev1.Namespace{}, &corev1.ServiceAccount{}, &rbacv1.RoleBinding{}, &rbacv1.ClusterRoleBinding{}, &coordinationv1.Lease{}}
}

// Setup adds the controllers to a manager.
func Setup(manager ctrl.Manager, heartbeats *Heartbeats) error {
	status, err := setupStatus(manager, heartbeats)
	if err := errors.Join(err, setupOrphans(manager, heartbeats), setupGates(manager)); err != nil {
		return err
	}
	controller := ctrl.NewControllerManagedBy(manager).For(&fleet.FleetCluster{}).WithOptions(reconciling.Options(workers))
	for _, kind := range Kinds() {
		controller.Watches(kind, handler.EnqueueRequestsFromMapFunc(toCluster), builder.WithPredicates(predicate.Funcs{UpdateFunc: isMoreThanRenewal}))
	}
	withdrawn := predicate.NewPredicateFuncs(func(object client.Object) bool {
		assignment, isAssignment := object.(*fleet.Assignment)
		return isAssignment && assignment.Spec.Withdrawn
	})
	return controller.Watches(&fleet.Assignment{}, handler.EnqueueRequestsFromMapFunc(toCluster), builder.WithPredicates(withdrawn)).
		Complete(&Reconciler{client: manager.GetClient(), heartbeats: heartbeats, status: status})
}

func toCluster(_ context.Context, object client.Object) []ctrl.Request {
	cluster, inMemberNamespace := strings.CutPrefix(object.GetNamespace(), fleet.ClusterNamespacePrefix)
	if !inMemberNamespace {
		cluster = object.GetLabels()[fleet.ClusterLabel]
	}
	return []ctrl.Request{{NamespacedName: types.NamespacedName{Name: cluster}}}
}

func isMoreThanRenewal(update event.UpdateEvent) bool {
	before, isLease := update.ObjectOld.(*coordinationv1.Lease)
	return !isLease || !ptr.Equal(before.Spec.LeaseDurationSeconds, update.ObjectNew.(*coordinationv1.Lease).Spec.LeaseDurationSeconds)
}

// Reconcile makes one pass over a member, which may have left.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	assignments, err := r.sweep(ctx, request.Name)
	if err != nil {
		return reconciling.Retry(err)
	}
	cluster := &fleet.FleetCluster{}
	switch err := r.client.Get(ctx, request.NamespacedName, cluster); {
	case apierrors.IsNotFound(err) && !slices.ContainsFunc(assignments, isAssigned):
		return r.dismiss(ctx, request, len(assignments))
	case err != nil:
		// A member that has left keeps its identity until it has let go of its workloads.
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	r.deadlines.Forget(request)
	err = r.provision(ctx, cluster.Name)
	r.status.noteProvision(ctx, cluster, err)
	return reconciling.Retry(err)
}

func isAssigned(assignment *fleet.Assignment) bool {
	return !assignment.Spec.WithdrawsOrphan()
}

// dismiss removes a member that has left, and has no workload of the hub's but orphans.
// The wait for those has an end, or a member could make one up to keep its identity.
func (r *Reconciler) dismiss(ctx context.Context, request ctrl.Request, withdrawals int) (ctrl.Result, error) {
	listed, err := listedOrphans(ctx, r.client, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	deadline, now := r.deadlines.For(request), r.heartbeats.clock.Now()
	if deadline.IsZero() {
		*deadline = now.Add(dismissalTimeouts * r.heartbeats.timeout)
	}
	if withdrawals+len(listed) > 0 && now.Before(*deadline) {
		return ctrl.Result{RequeueAfter: r.heartbeats.timeout}, nil
	}
	if err := r.deprovision(ctx, request.Name); err != nil {
		return ctrl.Result{}, err
	}
	r.deadlines.Forget(request)
	r.heartbeats.forget(request.Name)
	r.status.provisions.Delete(request.Name)
	return ctrl.Result{}, nil
}

// sweep deletes the Assignments that the member has let go of, and returns the rest.
func (r *Reconciler) sweep(ctx context.Context, cluster string) (remaining []*fleet.Assignment, err error) {
	list := &fleet.AssignmentList{}
	if err := r.client.List(ctx, list, client.InNamespace(fleet.ClusterNamespace(cluster)), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	for i := range list.Items {
		assignment := &list.Items[i]
		status := assignment.Status
		if !assignment.Spec.Withdrawn || status.State != fleet.MemberWithdrawn || status.ObservedGeneration != assignment.Generation {
			remaining = append(remaining, assignment)
			continue
		}
		err := r.client.Delete(ctx, assignment.DeepCopy(), client.Preconditions{ResourceVersion: &assignment.ResourceVersion})
		if client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("deleting a withdrawn Assignment: %w", err)
		}
	}
	return remaining, nil
}
