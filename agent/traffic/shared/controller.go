// Package shared runs TrafficRoutings: routing rules that several Rollouts share.
// A Rollout puts a finalizer on one while it has new pods. The controller keeps the
// strategy applied while there is any such finalizer, and then restores the routes.
package shared

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=trafficroutings,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=trafficroutings/status;trafficroutings/finalizers,verbs=update

type reconciler struct {
	// routings is cached and reads its own writes. direct is not cached.
	routings, direct client.Client
	watcher          *watch.Watcher
	clock            clock.PassiveClock
	states           reconciling.States[reconcileState]
}

// reconcileState is what one pass tells the next.
type reconcileState struct {
	lastError string
	notice    takeover.Notice
}

// Setup adds the controller to a manager. Direct must not be cached.
func Setup(manager ctrl.Manager, direct client.Client, pool *watch.Pool) error {
	r := &reconciler{
		routings: client.WithFieldOwner(manager.GetClient(), kube.EngineManager),
		direct:   client.WithFieldOwner(direct, kube.EngineManager),
		watcher:  pool.NewWatcher(),
		clock:    clock.RealClock{},
	}
	return ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.TrafficRouting{}).
		WatchesRawSource(r.watcher).
		WithOptions(reconciling.Options(2)).
		Complete(r)
}

// Reconcile makes one pass over a TrafficRouting.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := r.watcher.Begin(request)
	defer pass.End()

	routing := &v1alpha1.TrafficRouting{}
	if err := r.routings.Get(ctx, request.NamespacedName, routing); err != nil {
		r.states.Forget(request)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	why, err := takeover.Registered(ctx, pass)
	if err != nil {
		return ctrl.Result{}, err
	}
	memory, access := r.states.For(request), kube.Access{Pass: pass, Client: r.direct}
	if why != "" {
		return r.leaveToKruise(reconciling.WithCause(ctx, "", rollouts.ReasonLeftToKruise), routing, why, &memory.notice)
	}
	memory.notice = takeover.Notice{}

	due, err := withoutIdleEntries(ctx, access, r.routings, routing)
	if err != nil {
		return ctrl.Result{}, err
	}
	seen := observe(ctx, access, due)
	seen.lastError = memory.lastError
	decided := decide(due, seen, r.clock.Now())
	// Several Rollouts share the routes, so they stand for the attempt.
	ctx = reconciling.WithCause(ctx, strings.Join(usersOf(routing), ","), string(decided.status.Phase))
	if err := r.save(ctx, routing, decided); err != nil {
		return reconciling.Retry(client.IgnoreNotFound(err))
	}

	err = traffic.Apply(ctx, access, decided.writes)
	if !apierrors.IsConflict(err) {
		memory.lastError = reconciling.ErrorText(err)
	}
	// Not every fault ends with an event: a kind may be installed, or a right granted.
	if err := cmp.Or(err, seen.restore.err, seen.apply.err); err != nil && decided.wait == 0 {
		return reconciling.Retry(err)
	}
	return ctrl.Result{RequeueAfter: decided.wait}, nil
}

// save conflicts if a Rollout has come or gone since the decision.
func (r *reconciler) save(ctx context.Context, routing *v1alpha1.TrafficRouting, decided decision) error {
	if routing.DeletionTimestamp.IsZero() {
		err := reconciling.EditMetadata(ctx, r.routings, routing, func() { controllerutil.AddFinalizer(routing, v1alpha1.TrafficRoutingFinalizer) })
		if err != nil {
			return err
		}
	}
	if !equality.Semantic.DeepEqual(routing.Status, decided.status) {
		if err := r.writeStatus(ctx, routing, decided.status); err != nil {
			return err
		}
	}
	if !decided.finalized {
		return nil
	}
	return reconciling.EditMetadata(ctx, r.routings, routing, func() { controllerutil.RemoveFinalizer(routing, v1alpha1.TrafficRoutingFinalizer) })
}

func (r *reconciler) writeStatus(ctx context.Context, routing *v1alpha1.TrafficRouting, status v1alpha1.TrafficRoutingStatus) error {
	before := routing.Status.Phase
	routing.Status = status
	if err := r.routings.Status().Update(ctx, routing); err != nil {
		return fmt.Errorf("saving the status: %w", err)
	}
	ctrl.LoggerFrom(ctx).Info("Saved the TrafficRouting's status", "fromPhase", before, "phase", status.Phase, "message", status.Message)
	return nil
}

// leaveToKruise says why in the status, and writes nothing else.
func (r *reconciler) leaveToKruise(ctx context.Context, routing *v1alpha1.TrafficRouting, why string, notice *takeover.Notice) (ctrl.Result, error) {
	status := routing.Status
	if status.Message == why {
		return ctrl.Result{}, nil
	}
	status.Message = why
	wait, err := notice.Post(why, routing.Generation, r.clock.Now(), func() error { return r.writeStatus(ctx, routing, status) })
	if err != nil {
		return reconciling.Retry(client.IgnoreNotFound(err))
	}
	return ctrl.Result{RequeueAfter: wait}, nil
}
