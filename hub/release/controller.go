// Package release runs FleetRollouts. It reads the hub's objects, asks package
// waves what to write, and writes it in the protocol's order.
package release

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	eventsource "sigs.k8s.io/controller-runtime/pkg/source"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/waves"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetrollouts,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetrollouts/status;fleetrollouts/finalizers;plans/status,verbs=update
// +kubebuilder:rbac:groups=fleetroll.io,resources=plans,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=fleetroll.io,resources=assignments;gates,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=fleetroll.io,resources=decisions,verbs=list;watch;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

const (
	// uidIndex finds FleetRollouts by their UID.
	uidIndex = "uid"
	// nameField finds a FleetRollout's Assignments, in the cache and on the API server.
	nameField = metav1.ObjectNameField
	// workers is generous, so that an abort does not wait behind passes that write a thousand Assignments each.
	workers = 32
)

// Liveness tells whether a member's agent is there.
type Liveness interface {
	IsLive(ctx context.Context, cluster string) bool
}

// Reconciler runs FleetRollouts.
type Reconciler struct {
	// client is cached and reads its own writes.
	client client.Client
	// direct is not cached.
	direct   client.Reader
	liveness Liveness
	runner   *source.Runner
	recorder events.EventRecorder
	clock    clock.PassiveClock
	pacer    *pacer
	notes    reconciling.States[note]
	// writeSlots bounds the writes of Assignments that are under way.
	writeSlots chan struct{}
}

// note is what one pass over a FleetRollout tells the next.
type note struct {
	// fault is its error.
	fault         string
	statusWritten time.Time
}

// Setup adds the controller to a manager.
func Setup(ctx context.Context, manager ctrl.Manager, liveness Liveness, sources source.Sources) error {
	r := &Reconciler{
		client:   manager.GetClient(),
		direct:   manager.GetAPIReader(),
		liveness: liveness,
		runner:   sources.NewRunner(),
		recorder: manager.GetEventRecorder("fleetroll-hub"),
		clock:    clock.RealClock{},
		pacer:    newPacer(clock.RealClock{}),

		writeSlots: make(chan struct{}, parallelWrites),
	}
	indexer := manager.GetFieldIndexer()
	err := errors.Join(
		indexer.IndexField(ctx, &fleet.FleetRollout{}, uidIndex, func(object client.Object) []string { return []string{string(object.GetUID())} }),
		indexer.IndexField(ctx, &fleet.Assignment{}, nameField, func(object client.Object) []string { return []string{object.GetName()} }),
	)
	if err != nil {
		return fmt.Errorf("indexing the cache: %w", err)
	}
	return ctrl.NewControllerManagedBy(manager).
		For(&fleet.FleetRollout{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&fleet.FleetRollout{}, r.pacer.onFleetRollouts()).
		Owns(&fleet.Plan{}).
		WatchesRawSource(eventsource.Kind(manager.GetCache(), &fleet.Assignment{}, r.pacer.onAssignments())).
		Watches(&fleet.Gate{}, handler.EnqueueRequestsFromMapFunc(r.gated)).
		Watches(&fleet.Decision{}, handler.EnqueueRequestsFromMapFunc(decided)).
		Watches(&fleet.FleetCluster{}, r.pacer.onClusters()).
		WatchesRawSource(r.runner).
		WithOptions(reconciling.Options(workers)).
		Complete(r)
}

// gated returns the FleetRollout of a Gate.
func (r *Reconciler) gated(ctx context.Context, gate client.Object) []ctrl.Request {
	list := &fleet.FleetRolloutList{}
	if err := r.client.List(ctx, list, client.MatchingFields{uidIndex: gate.GetName()}, client.UnsafeDisableDeepCopy, client.DisableReadYourWritesConsistency); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list FleetRollouts")
	}
	requests := make([]ctrl.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

func decided(_ context.Context, object client.Object) []ctrl.Request {
	decision, isDecision := object.(*fleet.Decision)
	if !isDecision {
		return nil
	}
	return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: decision.Namespace, Name: decision.Spec.FleetRollout}}}
}

// Reconcile makes one pass over a FleetRollout.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	r.pacer.begin(request)
	rollout := &fleet.FleetRollout{}
	if err := r.client.Get(ctx, request.NamespacedName, rollout); apierrors.IsNotFound(err) {
		r.notes.Forget(request)
		r.pacer.forget(request)
		r.runner.Sync(ctx, request, nil)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if !rollout.DeletionTimestamp.IsZero() {
		return reconciling.Retry(r.finalize(ctx, rollout))
	}
	seen, err := r.observe(ctx, r.client, rollout)
	if err != nil {
		return ctrl.Result{}, err
	}
	if err := r.editFinalizer(ctx, rollout, controllerutil.AddFinalizer); err != nil {
		return reconciling.Retry(err)
	}

	seen.note = r.notes.For(request)
	seen.Fault, seen.Answers = seen.note.fault, r.runner.Results(request)
	changes := waves.Decide(seen.Input)
	if delay := statusDelay(rollout.Status, changes.Status, seen.Now.Sub(seen.note.statusWritten)); delay > 0 {
		changes.Status, changes.Wait = rollout.Status, timing.Sooner(changes.Wait, delay)
	}
	isDue := r.pacer.await(request, len(seen.Clusters), changes.Awaited)
	err = r.apply(ctx, seen, changes)
	if apierrors.IsConflict(err) {
		return reconciling.Retry(err)
	}
	r.runner.Sync(ctx, request, changes.Probes)
	if seen.note.fault = reconciling.ErrorText(err); err == nil && seen.Fault != "" || isDue {
		changes.Wait = reconciling.Soon
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: changes.Wait}, nil
}

// finalize withdraws every Assignment. It does not wait for the agents, which may be down.
func (r *Reconciler) finalize(ctx context.Context, rollout *fleet.FleetRollout) error {
	// No pass follows this one, and the cache may lack what was created by a call that timed out.
	seen, err := r.observe(ctx, r.direct, rollout)
	if err != nil {
		return err
	}
	if err := r.writeAssignments(ctx, seen, waves.Withdraw(seen.Input)); err != nil {
		return err
	}
	if seen.gate != nil {
		if err := r.client.Delete(ctx, seen.gate); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the Gate: %w", err)
		}
	}
	return client.IgnoreNotFound(r.editFinalizer(ctx, rollout, controllerutil.RemoveFinalizer))
}

func (r *Reconciler) editFinalizer(ctx context.Context, rollout *fleet.FleetRollout, edit func(client.Object, string) bool) error {
	before := rollout.DeepCopy()
	if !edit(rollout, fleet.Finalizer) {
		return nil
	}
	if err := r.client.Patch(ctx, rollout, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("saving the finalizer: %w", err)
	}
	return nil
}
