// Package release runs FleetRollouts. It reads the hub's objects, asks package
// planner what to write, and writes it in the protocol's order.
package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/resourceversion"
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
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/internal/debounce"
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
	uidIndex      = "uid"
	attemptLength = 5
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
	states   reconciling.States[reconcileState]
	// writeSlots bounds the writes of Assignments that are under way.
	writeSlots chan struct{}
}

// reconcileState is what one pass over a FleetRollout tells the next.
type reconcileState struct {
	lastError   string
	statusTimer debounce.Timer
	// refresh is the request that the members have been asked for.
	refresh string
}

// observation is the planner's input, and its Gate. Apart from the FleetRollout, the objects are shared with the cache.
type observation struct {
	snapshot.Input
	gate *fleet.Gate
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
	indexer, byName := manager.GetFieldIndexer(), func(object client.Object) []string { return []string{object.GetName()} }
	err := errors.Join(
		indexer.IndexField(ctx, &fleet.FleetRollout{}, uidIndex, func(object client.Object) []string { return []string{string(object.GetUID())} }),
		indexer.IndexField(ctx, &fleet.Assignment{}, metav1.ObjectNameField, byName),
		indexer.IndexField(ctx, &fleet.Gate{}, metav1.ObjectNameField, byName),
	)
	if err != nil {
		return fmt.Errorf("indexing the cache: %w", err)
	}
	return ctrl.NewControllerManagedBy(manager).
		For(&fleet.FleetRollout{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Watches(&fleet.FleetRollout{}, debounce.Passes(r.pacer.onFleetRollout)).
		Owns(&fleet.Plan{}).
		WatchesRawSource(eventsource.Kind(manager.GetCache(), &fleet.Assignment{}, debounce.Passes(r.pacer.onAssignment))).
		Watches(&fleet.Gate{}, handler.EnqueueRequestsFromMapFunc(r.gated)).
		WatchesRawSource(eventsource.Kind(manager.GetCache(), &fleet.Decision{}, handler.TypedEnqueueRequestsFromMapFunc(decided))).
		Watches(&fleet.FleetCluster{}, debounce.Passes(r.pacer.onCluster)).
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

func decided(_ context.Context, decision *fleet.Decision) []ctrl.Request {
	return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: decision.Namespace, Name: decision.Spec.FleetRollout}}}
}

// Reconcile makes one pass over a FleetRollout.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	r.pacer.begin(request)
	rollout := &fleet.FleetRollout{}
	if err := r.client.Get(ctx, request.NamespacedName, rollout); apierrors.IsNotFound(err) {
		r.states.Forget(request)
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
	if err := reconciling.EditMetadata(ctx, r.client, rollout, func() { adopt(rollout, seen.Plans) }); err != nil {
		return reconciling.Retry(err)
	}

	state := r.states.For(request)
	seen.LastError, seen.Results = state.lastError, r.runner.Results(request)
	marked := unmarkReports(seen.Assignments)
	changes := planner.Decide(seen.Input)
	isDue := r.pacer.await(request, len(seen.Clusters), changes.Awaited)
	statusDelay, err := r.apply(reconciling.WithCause(ctx, changes.Status.Attempt, changes.Status.Reason), seen, changes, &state.statusTimer)
	if apierrors.IsConflict(err) {
		return reconciling.Retry(err)
	}
	r.runner.Sync(ctx, request, changes.Queries)
	state.lastError = reconciling.ErrorText(err)
	var hasAsked bool
	if err == nil && statusDelay == 0 {
		hasAsked, err = r.refresh(ctx, seen, marked, state)
	}
	switch {
	case err != nil:
		return reconciling.Retry(err)
	case isDue || hasAsked || seen.LastError != "":
		return ctrl.Result{RequeueAfter: reconciling.Soon}, nil
	default:
		return ctrl.Result{RequeueAfter: timing.Sooner(changes.RequeueAfter, statusDelay)}, nil
	}
}

// adopt leaves a restored FleetRollout its old identity until a Plan has recorded that its release is from a backup.
func adopt(rollout *fleet.FleetRollout, plans []fleet.Plan) {
	controllerutil.AddFinalizer(rollout, fleet.Finalizer)
	if !rollout.IsRestored() || rollout.Spec.Release == nil || len(plans) > 0 {
		metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, fleet.IdentityAnnotation, rollout.Identity())
	}
}

func (r *Reconciler) observe(ctx context.Context, reader client.Reader, rollout *fleet.FleetRollout) (observation, error) {
	in, gate, err := observe.Read(ctx, reader, rollout, func(cluster *fleet.FleetCluster) bool { return r.liveness.IsLive(ctx, cluster.Name) })
	var decisions fleet.DecisionList
	err = errors.Join(err, reader.List(ctx, &decisions, client.UnsafeDisableDeepCopy, client.InNamespace(rollout.Namespace)))
	in.Decisions = slices.DeleteFunc(decisions.Items, func(decision fleet.Decision) bool { return decision.Spec.FleetRollout != rollout.Name })
	slices.SortFunc(in.Decisions, func(a, b fleet.Decision) int {
		// Resource versions tell apart the Decisions of one second.
		written, _ := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), written, cmp.Compare(a.Name, b.Name))
	})
	in.FreshAttempt, in.Now = rand.String(attemptLength), r.clock.Now()
	return observation{Input: in, gate: gate}, err
}

// finalize withdraws every Assignment. It does not wait for the agents, which may be down.
func (r *Reconciler) finalize(ctx context.Context, rollout *fleet.FleetRollout) error {
	// No pass follows this one, and the cache may lack what was created by a call that timed out.
	seen, err := r.observe(ctx, r.direct, rollout)
	if err != nil {
		return err
	}
	ctx = reconciling.WithCause(ctx, history.History(seen.Plans).Attempt(), "Deleted")
	if err := r.writeAssignments(ctx, seen, planner.Withdraw(seen.Input)); err != nil {
		return err
	}
	if seen.gate != nil {
		if err := r.client.Delete(ctx, seen.gate); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the Gate: %w", err)
		}
		ctrl.LoggerFrom(ctx).Info("Deleted the Gate")
	}
	return client.IgnoreNotFound(reconciling.EditMetadata(ctx, r.client, rollout, func() { controllerutil.RemoveFinalizer(rollout, fleet.Finalizer) }))
}
