// Package link is the bridge between a hub and the engine. It turns each of the
// member's Assignments into a local Rollout with a grant, writes the release's
// template, and reports back. It only ever dials out, and without the hub the
// engine carries on with the grant that it has.
package link

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=rollouts,verbs=get;list;watch;create;update;delete

// Reconciler follows Assignments.
type Reconciler struct {
	hub *Hub
	// rollouts is cached and reads its own writes. direct is not cached.
	rollouts, direct client.Client
	// cache has the names of the ReleaseStates.
	cache   client.Reader
	watcher *watch.Watcher
	runner  *source.Runner
	clock   clock.PassiveClock
	states  reconciling.States[reconcileState]
}

// reconcileState is what one pass over an Assignment tells the next.
type reconcileState struct {
	uid types.UID
	follow.Memory
	// admitted is the template that Memory.Admitted names.
	admitted workload.Template
	// orphan is the withdrawal as its Rollout last described it. If someone deletes that too soon, it is made again.
	orphan *fleet.AssignmentSpec
	// store is nil if the state has to be read again.
	store       *store
	outlines    map[string]outline
	reportTimer debounce.Timer
	uptime      timing.Uptime
}

// resume starts the link's timer anew, after the agent has started or has hung.
func (s *reconcileState) resume(assignment *fleet.Assignment, now time.Time) {
	if s.uid != assignment.UID {
		*s = reconcileState{uid: assignment.UID, outlines: map[string]outline{}, Memory: follow.Memory{LastReport: assignment.Status}}
	}
	s.uptime.Observe(now)
	if s.uptime.Since.Equal(now) {
		s.Timer = follow.Resume(s.LastReport).Timer
	}
}

// Setup adds the link and its heartbeat to a manager. Direct must not be cached.
func Setup(ctx context.Context, manager ctrl.Manager, direct client.Client, pool *watch.Pool, hub *Hub, metrics source.Sources) error {
	r := &Reconciler{
		hub:      hub,
		rollouts: client.WithFieldOwner(manager.GetClient(), kube.LinkManager),
		direct:   client.WithFieldOwner(direct, kube.LinkManager),
		cache:    manager.GetCache(),
		watcher:  pool.NewWatcher(),
		runner:   metrics.NewRunner(),
		clock:    clock.RealClock{},
	}
	builder := ctrl.NewControllerManagedBy(manager).
		Named("link").
		Watches(&rollouts.Rollout{}, handler.EnqueueRequestsFromMapFunc(r.assignmentsNear)).
		WatchesRawSource(deletedStates(manager.GetCache(), handler.EnqueueRequestsFromMapFunc(r.assignmentsNear))).
		WatchesRawSource(r.watcher).
		WatchesRawSource(r.runner).
		WithOptions(reconciling.Options(4))
	hub.rollouts = manager.GetCache()
	sources, err := hub.sources(ctx)
	if err != nil {
		return err
	}
	for _, events := range sources {
		builder.WatchesRawSource(events)
	}
	return errors.Join(manager.Add(hub), builder.Complete(r))
}

// assignmentsNear returns the Assignments that a Rollout or a ReleaseState belongs to, or that a Rollout is in the way of.
func (r *Reconciler) assignmentsNear(ctx context.Context, object client.Object) []ctrl.Request {
	if !r.hub.synced() {
		// Every Assignment gets a pass once the hub has been read.
		return nil
	}
	assignments := &fleet.AssignmentList{}
	if err := r.hub.cache.List(ctx, assignments, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list Assignments")
	}
	var requests []ctrl.Request
	rollout, isRollout := object.(*rollouts.Rollout)
	for i := range assignments.Items {
		spec := &assignments.Items[i].Spec
		isNear := spec.Namespace == object.GetNamespace() && (spec.Name == object.GetName() || isRollout && spec.Rollout.WorkloadRef.SameObject(rollout.Spec.WorkloadRef))
		if isNear || assignments.Items[i].Name == object.GetLabels()[fleet.FleetRolloutLabel] {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&assignments.Items[i])})
		}
	}
	return requests
}

// Reconcile makes one pass over an Assignment.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := r.watcher.Begin(request)
	defer pass.End()

	assignment, gate, err := r.hub.read(ctx, request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, err
	}
	if assignment == nil {
		// Only a withdrawal makes the link let go. The heartbeat asks for one.
		r.states.Forget(request)
		r.runner.Sync(ctx, request, nil)
		return ctrl.Result{}, nil
	}
	last, now := r.states.For(request), r.clock.Now()
	last.resume(assignment, now)
	if assignment.Spec.WithdrawsOrphan() {
		// Nothing that the hub has said of it before still holds, not even its name.
		gate, last.store = nil, nil
		spec, err := describeOrphan(ctx, r.direct, assignment.Name)
		if err != nil {
			return ctrl.Result{}, err
		}
		if last.orphan = cmp.Or(spec, last.orphan); last.orphan == nil {
			return reconciling.Retry(r.forgetOrphan(ctx, assignment))
		}
		assignment.Spec = *last.orphan
	} else {
		last.orphan = nil
	}
	ctx = ctrl.LoggerInto(ctx, ctrl.LoggerFrom(ctx, "Rollout", klog.KRef(assignment.Spec.Namespace, assignment.Spec.Name)))
	in := follow.Input{Assignment: assignment, Gate: gate, Results: r.runner.Results(request), Memory: last.Memory, Now: now}
	local, readErr := r.observe(ctx, pass, &in, last)
	// A Rollout that cannot be read must not be reported as gone.
	if apierrors.IsConflict(readErr) || assignment.Spec.Withdrawn && in.State.Phase == "" {
		return reconciling.Retry(readErr)
	}

	plan := follow.Decide(in)
	r.runner.Sync(ctx, request, plan.Queries)
	ctx = reconciling.WithCause(ctx, cmp.Or(plan.State.Attempt.ID, assignment.Spec.Attempt), plan.Cause)
	writeErr := local.apply(ctx, &in, &plan)
	if last.store != nil {
		last.Remember(&plan, last.store.spec().Target(local.targetName()))
	}
	if errors.Is(writeErr, errChangedByAdmission) {
		return ctrl.Result{RequeueAfter: reconciling.Soon}, nil
	}
	if writeErr != nil {
		last.store = nil
	}
	if apierrors.IsConflict(writeErr) {
		return reconciling.Retry(writeErr)
	}
	last.LastError, last.LastReport, last.Timer = reconciling.ErrorText(writeErr), plan.Report, plan.Timer
	last.uptime.Expect(now, plan.Wait)
	switch isReportable := follow.MayReport(&in, &plan, writeErr != nil); {
	case !isReportable && writeErr != nil:
		return ctrl.Result{}, writeErr
	case !isReportable:
		return ctrl.Result{RequeueAfter: reconciling.Soon}, nil
	}
	delay, reportErr := r.report(ctx, &in, plan.Report, &last.reportTimer)
	if err := errors.Join(readErr, writeErr, reportErr); err != nil {
		return reconciling.Retry(err)
	}
	if plan.Again {
		delay = reconciling.Soon
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(plan.Wait, delay)}, nil
}

// observe fills in the local part of the planner's input. An error is in the input too.
func (r *Reconciler) observe(ctx context.Context, pass *watch.Pass, in *follow.Input, last *reconcileState) (local *member, err error) {
	if last.store == nil || last.store.seemsDeleted(ctx, r.cache) {
		if last.store, err = openStore(ctx, r.direct, in.Assignment); err != nil {
			in.Workload.Problem = err.Error()
			return nil, err
		}
	}
	last.store.inHand = map[string]workload.Template{}
	if last.admitted != nil {
		last.store.add(last.admitted)
	}
	local = &member{
		assignment: in.Assignment, scope: r.hub.scope, rollouts: r.rollouts,
		access: kube.Access{Pass: pass, Client: r.direct}, store: last.store, outlines: last.outlines,
	}
	if in.Assignment.Spec.Withdrawn || last.LastError != "" {
		// The word that the member has let go, or has rolled back, must not rest on a cache that lacks a write whose answer was lost.
		local.rollouts = r.direct
	}
	local.target = &workloadTarget{member: local, last: last}
	if in.Assignment.Spec.Rollout.ResourcePlugin != nil {
		local.target = &pluginTarget{member: local}
	}
	if err := local.observe(ctx, in); err != nil {
		in.Workload.Problem, last.store = err.Error(), nil
		return local, err
	}
	return local, local.observeOnDemand(ctx, in)
}
