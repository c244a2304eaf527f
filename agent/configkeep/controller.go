// Package configkeep keeps the ConfigMaps and Secrets that old pods and a rollback need, when a tool prunes them.
//
// A tool may prune before the change that drops an object is even held, and it waits for a finalizer. So each object
// that a template names is copied beforehand, and one that is deleted while it is needed is put back as a stand-in.
// No tool counts a stand-in among its own objects, and each can take it over again.
//
// A record lists the copies of one Rollout, and owns them and their stand-ins. It lasts until the workload has no more
// need of them, which may be after the Rollout has gone.
package configkeep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Operators grant the rights on Secrets themselves.
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;list;watch;create;patch;delete

const fieldManager = "fleetroll-keep"

// The reasons of a Rollout's Events.
const (
	reasonRestored = "ConfigRestored"
	reasonNotKept  = "ConfigNotKept"
)

// History returns a reader for each template that something other than the engine may roll back to, by its digest.
type History func(context.Context, kube.Access, types.NamespacedName) (map[string]func() (workload.Template, error), error)

type reconciler struct {
	// rollouts is cached, and direct is not.
	rollouts client.Reader
	direct   client.Client
	watcher  *watch.Watcher
	history  History
	rights   secretRights
	recorder events.EventRecorder
	clock    clock.PassiveClock
	states   reconciling.States[memory]
	// enqueue is set before the first pass.
	enqueue func(ctrl.Request)
}

// memory is what one pass tells the next. Losing it costs a few reads.
type memory struct {
	// refs are those of the templates in use, by digest.
	refs   map[string]references
	stable stableRevision
	// handled says how each object stood when it was last copied, and missingSince when it was first found gone.
	handled      map[configref.Ref]string
	missingSince map[configref.Ref]time.Time
}

// Setup adds the controller to a manager. Direct must not be cached, and history is nil in a cluster that stands alone.
func Setup(manager ctrl.Manager, direct client.Client, pool *watch.Pool, history History) error {
	r := &reconciler{
		rollouts: manager.GetClient(),
		direct:   client.WithFieldOwner(direct, fieldManager),
		watcher:  pool.NewWatcher(),
		history:  history,
		rights:   secretRights{client: direct, known: utilcache.NewExpiring()},
		recorder: manager.GetEventRecorder(kube.EngineManager),
		clock:    clock.RealClock{},
	}
	return ctrl.NewControllerManagedBy(manager).Named("configkeep").
		For(&rollouts.Rollout{}).
		WatchesRawSource(r.watcher).
		WatchesRawSource(source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			queue.Add(everyRecord)
			r.enqueue = queue.Add
			return nil
		})).
		WithOptions(reconciling.Options(4)).
		Complete(r)
}

// everyRecord is the request to find the records, as some may have outlasted their Rollouts.
var everyRecord = ctrl.Request{}

func (r *reconciler) enqueueRecords(ctx context.Context) error {
	records := &corev1.ConfigMapList{}
	if err := r.direct.List(ctx, records, client.HasLabels{recordLabel}); err != nil {
		return fmt.Errorf("listing the records of kept objects: %w", err)
	}
	for _, found := range records.Items {
		if name := found.Annotations[rolloutAnnotation]; name != "" {
			r.enqueue(ctrl.Request{NamespacedName: types.NamespacedName{Namespace: found.Namespace, Name: name}})
		}
	}
	return nil
}

// Reconcile makes one pass over what is kept for a Rollout.
func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if request == everyRecord {
		return ctrl.Result{}, r.enqueueRecords(ctx)
	}
	pass := r.watcher.Begin(request)
	defer pass.End()
	k := &keeper{reconciler: r, access: kube.Access{Pass: pass, Client: r.direct}, name: request.NamespacedName, rollout: &rollouts.Rollout{}}
	if err := r.rollouts.Get(ctx, k.name, k.rollout); apierrors.IsNotFound(err) {
		k.rollout = nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	var err error
	if k.record, err = openRecord(ctx, k.access, k.name); err != nil {
		return ctrl.Result{}, err
	}
	if !k.isManaged() && !k.record.exists() {
		r.states.Forget(request)
		pass.Forget()
		return ctrl.Result{}, nil
	}
	if k.memory = r.states.For(request); k.memory.handled == nil {
		k.memory.handled, k.memory.missingSince = map[configref.Ref]string{}, map[configref.Ref]time.Time{}
	}
	if err := k.run(ctx); err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return reconciling.Retry(err)
	}
	return ctrl.Result{RequeueAfter: k.wait}, nil
}

// keeper is one pass over a Rollout.
type keeper struct {
	*reconciler
	access kube.Access
	name   types.NamespacedName
	// rollout is nil once it has gone.
	rollout *rollouts.Rollout
	record  *record
	memory  *memory
	// wait is when the next pass is due, if no event comes first.
	wait time.Duration
}

func (k *keeper) isManaged() bool {
	return k.rollout != nil && k.rollout.IsActive() && k.rollout.Status.Condition(rollouts.ConditionStalled).Reason != rollouts.ReasonLeftToKruise
}

func (k *keeper) run(ctx context.Context) error {
	seen, err := k.observe(ctx)
	if err != nil || seen == nil {
		return err
	}
	if err := k.record.follow(ctx, seen.subject); err != nil {
		return err
	}
	needs := seen.needs(slices.Collect(maps.Keys(k.record.copies)))
	refs := sets.KeySet(needs).Union(sets.KeySet(k.record.copies))
	maps.DeleteFunc(k.memory.handled, func(ref configref.Ref, _ string) bool { return needs[ref] == need{} })
	maps.DeleteFunc(k.memory.missingSince, func(ref configref.Ref, _ time.Time) bool { return needs[ref] == need{} })

	var errs []error
	for _, ref := range slices.SortedFunc(maps.Keys(refs), configref.Compare) {
		_, isInUse := seen.latest[ref]
		if err := k.handle(ctx, ref, needs[ref], isInUse); err != nil {
			errs = append(errs, err)
			if !apierrors.IsConflict(err) {
				k.announce(corev1.EventTypeWarning, reasonNotKept, fmt.Sprintf("cannot keep %s for a rollback: %s", ref, err))
			}
		}
	}
	if len(errs) == 0 && len(k.record.copies) == 0 {
		return k.record.delete(ctx)
	}
	return errors.Join(errs...)
}

// handle brings one object, its copy and its stand-in in line with the need for it.
func (k *keeper) handle(ctx context.Context, ref configref.Ref, wanted need, isInUse bool) error {
	if ref.Kind == configref.SecretKind {
		switch allowed, err := k.rights.allowed(ctx, k.name.Namespace); {
		case err != nil:
			return err
		case !allowed && wanted == need{} && !isInUse:
			// The garbage collector removes the copy with the record. It would take a stand-in too, so one in use keeps the record.
			return k.record.set(ctx, ref, "")
		case !allowed:
			k.wait = timing.Sooner(k.wait, rightsTTL)
			return nil
		}
	}
	if wanted == (need{}) {
		return k.drop(ctx, ref, isInUse)
	}
	version, err := watch.Version(ctx, k.access.Pass, kindOf(ref), types.NamespacedName{Namespace: k.name.Namespace, Name: ref.Name})
	if err != nil {
		return err
	}
	if version == "" {
		return k.handleMissing(ctx, ref, wanted)
	}
	delete(k.memory.missingSince, ref)
	standing := func() string { return fmt.Sprint(version, wanted, k.record.uid(), k.record.copies[ref]) }
	if k.memory.handled[ref] == standing() {
		return nil
	}
	if err := k.handlePresent(ctx, ref, wanted); err != nil {
		return err
	}
	k.memory.handled[ref] = standing()
	return nil
}

func (k *keeper) handleMissing(ctx context.Context, ref configref.Ref, wanted need) error {
	if k.record.copies[ref] == "" {
		return nil
	}
	if _, isKnown := k.memory.missingSince[ref]; !isKnown {
		k.memory.missingSince[ref] = k.clock.Now()
	}
	switch do, after := wanted.whenMissing(); {
	case do == leave:
		return nil
	case k.clock.Since(k.memory.missingSince[ref]) < after:
		k.wait = timing.Sooner(k.wait, max(reconciling.Soon, after-k.clock.Since(k.memory.missingSince[ref])))
		return nil
	case do == forget:
		return k.replaceCopy(ctx, ref, "")
	default:
		return k.restore(ctx, ref)
	}
}

func (k *keeper) announce(eventType, reason, message string) {
	if k.rollout != nil {
		reconciling.Announce(k.recorder, k.rollout, eventType, reason, message)
	}
}
