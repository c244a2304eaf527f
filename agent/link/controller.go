// Package link is the bridge between a hub and the engine. It turns each of the
// member's Assignments into a local Rollout with a grant, writes the release's
// template, and reports back. It only ever dials out, and without the hub the
// engine carries on with the grant that it has.
package link

import (
	"cmp"
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/watch"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=rollouts,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=rollouts/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get;create;delete

// Reconciler follows Assignments.
type Reconciler struct {
	hub *Hub
	// rollouts is cached and reads its own writes. direct is not cached.
	rollouts, direct client.Client
	watcher          *watch.Watcher
	runner           *source.Runner
	clock            clock.PassiveClock
	notes            reconciling.States[note]
}

// Setup adds the link and its heartbeat to a manager. Direct must not be cached.
func Setup(ctx context.Context, manager ctrl.Manager, direct client.Client, pool *watch.Pool, hub *Hub, metrics source.Sources) error {
	r := &Reconciler{
		hub:      hub,
		rollouts: client.WithFieldOwner(manager.GetClient(), kube.LinkManager),
		direct:   client.WithFieldOwner(direct, kube.LinkManager),
		watcher:  pool.NewWatcher(),
		runner:   metrics.NewRunner(),
		clock:    clock.RealClock{},
	}
	builder := ctrl.NewControllerManagedBy(manager).
		Named("link").
		Watches(&rollouts.Rollout{}, handler.EnqueueRequestsFromMapFunc(r.assignmentsNear)).
		WatchesRawSource(r.watcher).
		WatchesRawSource(r.runner).
		WithOptions(reconciling.Options(4))
	sources, err := hub.sources(ctx)
	if err != nil {
		return err
	}
	for _, events := range sources {
		builder.WatchesRawSource(events)
	}
	return errors.Join(manager.Add(hub), builder.Complete(r))
}

// assignmentsNear returns the Assignments that a Rollout belongs to, or is in the way of.
func (r *Reconciler) assignmentsNear(ctx context.Context, object client.Object) []ctrl.Request {
	rollout, isRollout := object.(*rollouts.Rollout)
	if !isRollout || !r.hub.synced() {
		// Every Assignment gets a pass once the hub has been read.
		return nil
	}
	assignments := &fleet.AssignmentList{}
	if err := r.hub.cache.List(ctx, assignments, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list Assignments")
	}
	var requests []ctrl.Request
	for i := range assignments.Items {
		spec := &assignments.Items[i].Spec
		if spec.Namespace == rollout.Namespace && (spec.Name == rollout.Name || spec.Rollout.WorkloadRef.SameObject(rollout.Spec.WorkloadRef)) {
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
		// Absence holds: only a withdrawal makes the link let go.
		r.notes.Forget(request)
		r.runner.Sync(ctx, request, nil)
		return ctrl.Result{}, nil
	}
	local := &member{rollouts: r.rollouts, access: kube.Access{Pass: pass, Client: r.direct}, assignment: assignment, scope: r.hub.scope}
	note := r.notes.For(request)
	if note.distrustsCache(&assignment.Spec, gate) {
		local.rollouts = r.direct
	}
	in, readErr := local.observeAfter(ctx, note)
	// A Rollout that cannot be read must not be reported as gone.
	if apierrors.IsConflict(readErr) || readErr != nil && assignment.Spec.Withdrawn && local.rollout == nil {
		return reconciling.Retry(readErr)
	}
	in.Assignment, in.Gate, in.Now = assignment, gate, r.clock.Now()
	in.Fault, in.LastReport = note.fault, *cmp.Or(note.report, &assignment.Status)
	in.Answers = r.runner.Results(request)
	readErr = errors.Join(readErr, local.observeHash(ctx, &in), local.observeCrashes(ctx, &in))

	plan := follow.Decide(in)
	if plan.Render {
		if in.Rendered, readErr = local.render(ctx, in.Record); apierrors.IsConflict(readErr) {
			return reconciling.Retry(readErr)
		} else if readErr != nil {
			in.Workload.Problem = readErr.Error()
		}
		plan = follow.Decide(in)
	}

	r.runner.Sync(ctx, request, plan.Probes)

	// A report must never be ahead of the record, but one that tells of a fault must get out.
	writeErr := local.apply(ctx, plan)
	if apierrors.IsConflict(writeErr) {
		return reconciling.Retry(writeErr)
	}
	note.fault, note.report = reconciling.ErrorText(writeErr), &plan.Report
	note.unanswered = note.unanswered || writeErr != nil && plan.Write != nil
	switch {
	case writeErr == nil && in.Fault != "":
		return ctrl.Result{RequeueAfter: reconciling.Soon}, nil
	case writeErr != nil && (in.Fault == "" || plan.Report.State == fleet.MemberDone):
		return ctrl.Result{}, writeErr
	}
	delay, reportErr := r.report(ctx, in, plan.Report, note)
	if err := errors.Join(readErr, writeErr, reportErr); err != nil {
		return reconciling.Retry(err)
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(plan.Wait, delay)}, nil
}
