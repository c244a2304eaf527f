// Package shared runs TrafficRoutings: routing rules that several Rollouts share.
// A Rollout puts a finalizer on one while it has new pods. The controller keeps the
// strategy applied while there is any such finalizer, and then restores the routes.
package shared

import (
	"cmp"
	"context"
	"fmt"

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
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=trafficroutings,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=trafficroutings/status;trafficroutings/finalizers,verbs=update

type reconciler struct {
	// routings is cached and reads its own writes. direct is not cached.
	routings, direct client.Client
	watcher          *watch.Watcher
	clock            clock.PassiveClock
	// refusals holds why the last writes failed, for the next pass to report.
	refusals reconciling.States[string]
	notices  reconciling.States[takeover.Notice]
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
		r.refusals.Forget(request)
		r.notices.Forget(request)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if why, err := takeover.Registered(ctx, pass); err != nil {
		return ctrl.Result{}, err
	} else if why != "" {
		return r.standAside(ctx, routing, why)
	}
	r.notices.Forget(request)
	access, refusal := kube.Access{Pass: pass, Client: r.direct}, r.refusals.For(request)

	seen := observe(ctx, access, routing)
	seen.refusal = *refusal
	decided := decide(routing, seen, r.clock.Now())
	if err := r.save(ctx, routing, decided); err != nil {
		return reconciling.Retry(client.IgnoreNotFound(err))
	}

	err := traffic.Apply(ctx, access, decided.writes)
	if !apierrors.IsConflict(err) {
		*refusal = reconciling.ErrorText(err)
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
		if err := r.editFinalizer(ctx, routing, controllerutil.AddFinalizer); err != nil {
			return err
		}
	}
	if !equality.Semantic.DeepEqual(routing.Status, decided.status) {
		routing.Status = decided.status
		if err := r.routings.Status().Update(ctx, routing); err != nil {
			return fmt.Errorf("saving the status: %w", err)
		}
	}
	if !decided.finalized {
		return nil
	}
	return r.editFinalizer(ctx, routing, controllerutil.RemoveFinalizer)
}

func (r *reconciler) editFinalizer(ctx context.Context, routing *v1alpha1.TrafficRouting, edit func(client.Object, string) bool) error {
	before := routing.DeepCopy()
	if !edit(routing, v1alpha1.TrafficRoutingFinalizer) {
		return nil
	}
	if err := r.routings.Patch(ctx, routing, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("saving the finalizers: %w", err)
	}
	return nil
}
