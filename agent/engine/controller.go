// Package engine runs Rollouts. It observes a workload, asks package progress
// what to do, saves the status and then acts. It knows nothing of a hub.
package engine

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/pluginhost"
	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/traffic/network"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload/resource"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=rollouts,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=rollouts/status,verbs=update
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Reconciler runs Rollouts.
type Reconciler struct {
	// rollouts is cached and reads its own writes. direct is not cached.
	rollouts, direct client.Client
	watcher          *watch.Watcher
	runner           *source.Runner
	plugins          *pluginhost.Host
	recorder         events.EventRecorder
	clock            clock.PassiveClock
	states           reconciling.States[reconcileState]
}

// reconcileState is what one pass tells the next. Losing it loses nothing but a little time.
type reconcileState struct {
	lastError    string
	uptime       timing.Uptime
	statusWrites debounce.Timer
	notice       takeover.Notice
	plugin       resource.Session
	stableRefs   stableRefs
}

// Setup adds the controller to a manager. Direct must not be cached.
func Setup(ctx context.Context, manager ctrl.Manager, direct client.Client, pool *watch.Pool, sources source.Sources, plugins *pluginhost.Host) error {
	r := &Reconciler{
		rollouts: client.WithFieldOwner(manager.GetClient(), kube.EngineManager),
		direct:   client.WithFieldOwner(direct, kube.EngineManager),
		watcher:  pool.NewWatcher(),
		runner:   sources.NewRunner(),
		plugins:  plugins,
		recorder: manager.GetEventRecorder(kube.EngineManager),
		clock:    clock.RealClock{},
	}
	err := manager.GetFieldIndexer().IndexField(ctx, &rollouts.Rollout{}, hold.RolloutField, func(object client.Object) []string {
		return []string{asRollout(object).Spec.WorkloadRef.Name}
	})
	if err != nil {
		return fmt.Errorf("indexing Rollouts: %w", err)
	}
	return ctrl.NewControllerManagedBy(manager).
		For(&rollouts.Rollout{}).
		Watches(&rollouts.Rollout{}, handler.Funcs{DeleteFunc: r.wakeClaimants}).
		WatchesRawSource(r.watcher).
		WatchesRawSource(r.runner).
		WithOptions(reconciling.Options(8)).
		Complete(r)
}

// Reconcile makes one pass over a Rollout.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := r.watcher.Begin(request)
	defer pass.End()

	rollout := &rollouts.Rollout{}
	if err := r.rollouts.Get(ctx, request.NamespacedName, rollout); apierrors.IsNotFound(err) {
		r.states.Forget(request)
		r.runner.Sync(ctx, request, nil)
		return ctrl.Result{}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	memory := r.states.For(request)

	access := kube.Access{Pass: pass, Client: r.direct}
	why, err := leftToKruise(ctx, access, rollout)
	if err != nil || why != "" {
		memory.uptime = timing.Uptime{}
		if err != nil {
			return ctrl.Result{}, err
		}
		return r.leaveToKruise(reconciling.WithCause(ctx, "", rollouts.ReasonLeftToKruise), rollout, why, memory)
	}
	memory.notice = takeover.Notice{}
	seen := r.observe(ctx, access, rollout, memory)
	if apierrors.IsConflict(seen.err) {
		return reconciling.Retry(seen.err)
	}
	seen.state.MissingRefs = seen.missingRefs(ctx, rollout, &memory.stableRefs)
	untilWarnings := seen.addWarnings(ctx, &rollout.Status, r.clock.Now())
	if seen.state.Problem != "" {
		memory.uptime = timing.Uptime{}
	} else {
		memory.uptime.Observe(r.clock.Now())
	}
	routes := network.Of(access, rollout)
	plan := progress.Decide(progress.Input{
		Rollout:      rollout,
		Workload:     seen.state,
		Network:      routes.Observe(ctx, rollout.Status.Traffic, seen.state),
		Results:      r.runner.Results(request),
		LastError:    memory.lastError,
		WatchedSince: memory.uptime.Since,
		Now:          r.clock.Now(),
	})
	memory.uptime.Expect(r.clock.Now(), plan.Wait)
	ctx = withPlan(ctx, plan)
	unsaved, err := r.save(ctx, rollout, plan, memory)
	if err != nil {
		return reconciling.Retry(err)
	}
	r.runner.Sync(ctx, request, plan.Queries)

	// A route that cannot be written must not keep the pods from following the plan.
	err = errors.Join(routes.Ensure(ctx, plan.Status.Traffic), act(ctx, rollout, seen, plan))
	if text := reconciling.ErrorText(err); text != memory.lastError && !apierrors.IsConflict(err) {
		memory.lastError, unsaved = text, progressDelay
	}
	if err := errors.Join(seen.err, err); err != nil {
		return reconciling.Retry(err)
	}
	return ctrl.Result{RequeueAfter: timing.Sooner(plan.Wait, unsaved, untilWarnings, routes.RetryAfter())}, nil
}

//nolint:forcetypeassert // Only Rollouts are indexed and watched.
func asRollout(object client.Object) *rollouts.Rollout {
	return object.(*rollouts.Rollout)
}
