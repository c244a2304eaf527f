package link

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetroll/fleetroll/agent/link/credential"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconnect"
)

// hubTimeout bounds a call to a hub that may have gone silent.
const hubTimeout = 10 * time.Second

// Hub is a member's connection to its hub. Nothing in it needs the hub to be up:
// the agent must start, and serve its webhook, while it is cut off.
type Hub struct {
	// namespace is the member's own, on the hub.
	namespace string
	scope     Scope
	keeper    *credential.Keeper
	// connected says how the last heartbeat went. It is nil in a replica that has sent none.
	connected atomic.Pointer[bool]
	cache     cache.Cache
	// client is cached and reads its own writes. direct is not cached.
	client, direct client.Client
	informers      []cache.Informer
	// rollouts is the member's cache.
	rollouts client.Reader
	// reporting lets one report be under way at a time. However many FleetRollouts move
	// at once, a busy hub then has one of each member to answer, before the member gives up on it.
	reporting *semaphore.Weighted
	ownWrites ownWriteFilter
}

// NewHub reads the kubeconfig that `kubectl fleetroll join` wrote.
func NewHub(kubeconfig string, scope Scope, scheme *runtime.Scheme) (*Hub, error) {
	keeper, err := credential.Load(kubeconfig, clock.RealClock{})
	if err != nil {
		return nil, err
	}
	config, namespace := keeper.Config(), keeper.Namespace()
	config.Wrap(reconnect.Watches)

	// Discovery would need the hub.
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(fleet.GroupVersion.WithKind("Assignment"), meta.RESTScopeNamespace)
	mapper.Add(fleet.GroupVersion.WithKind("AssignmentList"), meta.RESTScopeNamespace)
	mapper.Add(fleet.GroupVersion.WithKind("Gate"), meta.RESTScopeRoot)
	mapper.Add(coordinationv1.SchemeGroupVersion.WithKind("Lease"), meta.RESTScopeNamespace)

	hub := &Hub{namespace: namespace, scope: scope, keeper: keeper, reporting: semaphore.NewWeighted(1)}
	hub.cache, err = cache.New(config, cache.Options{
		Scheme:            scheme,
		Mapper:            mapper,
		DefaultNamespaces: map[string]cache.Config{namespace: {}},
		DefaultTransform:  cache.TransformStripManagedFields(),
		NewInformer:       newListingInformer,
	})
	if err != nil {
		return nil, err
	}
	if hub.direct, err = client.New(config, client.Options{Scheme: scheme, Mapper: mapper}); err != nil {
		return nil, err
	}
	hub.client, err = client.New(config, client.Options{
		Scheme: scheme, Mapper: mapper,
		Cache: &client.CacheOptions{Reader: hub.cache, EnableReadYourWritesConsistency: new(true)},
	})
	return hub, err
}

// KeepCredential has a manager keep the member's credential in one of its
// namespaces. No call reaches the hub without that. Direct must not be cached.
func (h *Hub) KeepCredential(manager ctrl.Manager, direct client.Client, namespace string) error {
	return errors.Join(manager.Add(h.keeper.In(direct, namespace)), ctrlmetrics.Registry.Register(prometheus.CollectorFunc(h.collect)))
}

// Start watches the hub and renews the member's Lease.
func (h *Hub) Start(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return h.cache.Start(ctx) })
	group.Go(func() error { h.beat(ctx); return nil })
	return group.Wait()
}

// sources returns the events of the hub. Unlike source.Kind, they do not make a
// controller wait for the first list.
func (h *Hub) sources(ctx context.Context) ([]source.Source, error) {
	// A Gate has the name of its Assignment.
	toAssignment := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: h.namespace, Name: object.GetName()}}}
	})
	var sources []source.Source
	for _, kind := range []client.Object{&fleet.Assignment{}, &fleet.Gate{}} {
		informer, err := h.cache.GetInformer(ctx, kind, cache.BlockUntilSynced(false))
		if err != nil {
			return nil, fmt.Errorf("watching the hub: %w", err)
		}
		h.informers = append(h.informers, informer)
		sources = append(sources, &source.Informer{Informer: informer, Handler: toAssignment, Predicates: []predicate.Predicate{predicate.Funcs{UpdateFunc: h.ownWrites.isNews}}})
	}
	return sources, nil
}

func (h *Hub) synced() bool {
	return h.informers[0].HasSynced() && h.informers[1].HasSynced()
}

// read returns an Assignment and its Gate. Either is nil if the hub shows none.
func (h *Hub) read(ctx context.Context, name types.NamespacedName) (*fleet.Assignment, *fleet.GateSpec, error) {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	if !toolscache.WaitForCacheSync(ctx.Done(), h.synced) {
		return nil, nil, fmt.Errorf("reading the hub: %w", ctx.Err())
	}
	assignment, gate := &fleet.Assignment{}, &fleet.Gate{}
	if err := h.client.Get(ctx, name, assignment); err != nil {
		return nil, nil, client.IgnoreNotFound(err)
	}
	if err := h.client.Get(ctx, types.NamespacedName{Name: name.Name}, gate); client.IgnoreNotFound(err) != nil {
		return nil, nil, err
	} else if err != nil {
		return assignment, nil, nil
	}
	return assignment, &gate.Spec, nil
}

// saveStatus writes an Assignment's status, unless the Assignment is gone.
func (h *Hub) saveStatus(ctx context.Context, assignment *fleet.Assignment) error {
	waiting, stopWaiting := context.WithTimeout(ctx, hubTimeout)
	defer stopWaiting()
	if err := h.reporting.Acquire(waiting, 1); err != nil {
		return fmt.Errorf("waiting for earlier reports: %w", err)
	}
	defer h.reporting.Release(1)
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	h.ownWrites.expect(assignment)
	err := h.client.Status().Update(ctx, assignment)
	if err != nil {
		h.ownWrites.forget(assignment)
	}
	return client.IgnoreNotFound(err)
}
