// Package membership keeps what the hub has for each member: its namespace, its
// narrow identity and its Lease, and says in FleetCluster status whether its
// agent is there.
package membership

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetclusters,verbs=get;list;watch
// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetclusters/status,verbs=update

// Reconciler keeps the hub's side of each member.
type Reconciler struct {
	client     client.Client
	heartbeats *Heartbeats
}

// Kinds returns the built-in kinds that are kept for members. All carry
// fleet.ClusterLabel, and the cache should hold no others.
func Kinds() []client.Object {
	return []client.Object{&corev1.Namespace{}, &corev1.ServiceAccount{}, &rbacv1.RoleBinding{}, &rbacv1.ClusterRoleBinding{}, &coordinationv1.Lease{}}
}

// Setup adds the controller to a manager.
func Setup(manager ctrl.Manager, heartbeats *Heartbeats) error {
	controller := ctrl.NewControllerManagedBy(manager).For(&fleet.FleetCluster{}).WithOptions(reconciling.Options(4))
	toCluster := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		cluster, inMemberNamespace := strings.CutPrefix(object.GetNamespace(), fleet.ClusterNamespacePrefix)
		if !inMemberNamespace {
			cluster = object.GetLabels()[fleet.ClusterLabel]
		}
		return []ctrl.Request{{NamespacedName: types.NamespacedName{Name: cluster}}}
	})
	for _, kind := range Kinds() {
		controller.Watches(kind, toCluster)
	}
	withdrawn := predicate.NewPredicateFuncs(func(object client.Object) bool {
		assignment, isAssignment := object.(*fleet.Assignment)
		return isAssignment && assignment.Spec.Withdrawn
	})
	return controller.Watches(&fleet.Assignment{}, toCluster, builder.WithPredicates(withdrawn)).
		Complete(&Reconciler{client: manager.GetClient(), heartbeats: heartbeats})
}

// Reconcile makes one pass over a member, which may have left.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	assignments, err := r.sweep(ctx, request.Name)
	if err != nil {
		return reconciling.Retry(err)
	}
	cluster := &fleet.FleetCluster{}
	switch err := r.client.Get(ctx, request.NamespacedName, cluster); {
	case apierrors.IsNotFound(err) && assignments == 0:
		r.heartbeats.forget(request.Name)
		return ctrl.Result{}, r.deprovision(ctx, request.Name)
	case err != nil:
		// A member that has left keeps its identity until it has let go of its workloads.
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}

	provisionErr := r.provision(ctx, cluster.Name)
	lastSeen := r.heartbeats.lastSeen(ctx, cluster.Name)
	remaining := r.heartbeats.remaining(lastSeen)
	if meta.SetStatusCondition(&cluster.Status.Conditions, readiness(provisionErr, lastSeen, remaining > 0)) {
		if err := r.client.Status().Update(ctx, cluster); err != nil {
			return reconciling.Retry(errors.Join(provisionErr, fmt.Errorf("saving the status: %w", err)))
		}
	}
	if provisionErr != nil {
		return reconciling.Retry(provisionErr)
	}
	return ctrl.Result{RequeueAfter: remaining}, nil
}

// sweep deletes the Assignments that the member has let go of, and counts the rest.
func (r *Reconciler) sweep(ctx context.Context, cluster string) (remaining int, err error) {
	list := &fleet.AssignmentList{}
	if err := r.client.List(ctx, list, client.InNamespace(fleet.ClusterNamespace(cluster)), client.UnsafeDisableDeepCopy); err != nil {
		return 0, err
	}
	for i := range list.Items {
		assignment := &list.Items[i]
		status := assignment.Status
		if !assignment.Spec.Withdrawn || status.State != fleet.MemberWithdrawn || status.ObservedGeneration != assignment.Generation {
			remaining++
			continue
		}
		err := r.client.Delete(ctx, assignment.DeepCopy(), client.Preconditions{ResourceVersion: &assignment.ResourceVersion})
		if client.IgnoreNotFound(err) != nil {
			return 0, fmt.Errorf("deleting a withdrawn Assignment: %w", err)
		}
	}
	return remaining, nil
}

func readiness(provisionErr error, lastSeen time.Time, live bool) metav1.Condition {
	ready := metav1.Condition{Type: fleet.ConditionReady, Status: metav1.ConditionFalse}
	switch {
	// A Lease in a terminating namespace is that of the name's last holder.
	case live && !errors.As(provisionErr, new(namespaceTerminatingError)):
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, fleet.ReasonAgentConnected, "the agent renews its Lease"
	case provisionErr != nil:
		ready.Reason, ready.Message = fleet.ReasonNotProvisioned, provisionErr.Error()
	case lastSeen.IsZero():
		ready.Reason, ready.Message = fleet.ReasonAwaitingAgent, "waiting for the agent to connect"
	default:
		ready.Reason, ready.Message = fleet.ReasonHeartbeatLost, "the agent has stopped renewing its Lease"
	}
	return ready
}
