package membership

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// statusReconciler writes a FleetCluster's condition Ready. It has a queue of its own:
// 900 new clusters take minutes to provision, and a heartbeat must not wait behind them.
type statusReconciler struct {
	client     client.Client
	heartbeats *Heartbeats
	// provisions has each cluster's last provisionResult, by name.
	provisions  sync.Map
	provisioned chan event.GenericEvent
}

// provisionResult has a UID because a name may be used again.
type provisionResult struct {
	cluster types.UID
	err     error
}

func setupStatus(manager ctrl.Manager, heartbeats *Heartbeats) (*statusReconciler, error) {
	r := &statusReconciler{client: manager.GetClient(), heartbeats: heartbeats, provisioned: make(chan event.GenericEvent)}
	return r, ctrl.NewControllerManagedBy(manager).Named("fleetcluster-status").For(&fleet.FleetCluster{}).WithOptions(reconciling.Options(workers)).
		Watches(&coordinationv1.Lease{}, handler.EnqueueRequestsFromMapFunc(toCluster)).
		WatchesRawSource(source.Channel(r.provisioned, &handler.EnqueueRequestForObject{})).
		Complete(r)
}

func (r *statusReconciler) noteProvision(ctx context.Context, cluster *fleet.FleetCluster, err error) {
	r.provisions.Store(cluster.Name, provisionResult{cluster.UID, err})
	select {
	case r.provisioned <- event.GenericEvent{Object: cluster}:
	case <-ctx.Done():
	}
}

// Reconcile brings the condition up to date.
func (r *statusReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster := &fleet.FleetCluster{}
	if err := r.client.Get(ctx, request.NamespacedName, cluster); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	stored, _ := r.provisions.Load(cluster.Name)
	provision, _ := stored.(provisionResult)
	if provision.cluster != cluster.UID {
		// Any other reason tells join that the cluster is provisioned, which after a restart is all that there is to go by.
		if ready := meta.FindStatusCondition(cluster.Status.Conditions, fleet.ConditionReady); ready == nil || ready.Reason == fleet.ReasonNotProvisioned {
			return ctrl.Result{}, nil
		}
		provision.err = nil
	}
	lastSeen := r.heartbeats.lastSeen(ctx, cluster.Name)
	remaining := r.heartbeats.remaining(lastSeen)
	if meta.SetStatusCondition(&cluster.Status.Conditions, readiness(provision.err, lastSeen, remaining > 0)) {
		if err := r.client.Status().Update(ctx, cluster); err != nil {
			return reconciling.Retry(fmt.Errorf("saving the status: %w", err))
		}
	}
	return ctrl.Result{RequeueAfter: remaining}, nil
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
