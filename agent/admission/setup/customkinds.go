package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// customKindsManager owns the webhooks on custom kinds. As a field manager of
// its own, it keeps them through the registration that each start makes.
const customKindsManager = "fleetroll-custom-kinds"

// customKinds keeps a webhook rule for each custom kind that a Rollout refers to.
type customKinds struct {
	server   *Server
	rollouts client.Reader
	client   client.Client
	watcher  *watch.Watcher
	// registered is what this process last applied, and found is the configuration that it then saw.
	registered sets.Set[schema.GroupVersionResource]
	found      version
}

func (s *Server) registerCustomKinds(manager ctrl.Manager, direct client.Client, pool *watch.Pool) error {
	c := &customKinds{server: s, rollouts: manager.GetClient(), client: direct, watcher: pool.NewWatcher()}
	return ctrl.NewControllerManagedBy(manager).
		Named("custom-kinds").
		Watches(&rollouts.Rollout{}, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{everything}
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		// The last Rollout may have gone while the agent was down.
		WatchesRawSource(atStartAndElection(manager)).
		WatchesRawSource(c.watcher).
		WithOptions(reconciling.Options(1)).
		Complete(c)
}

// Reconcile registers the kinds that are served, and comes back for the others.
func (c *customKinds) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := c.watcher.Begin(request)
	defer pass.End()
	// Only the registration creates the configuration, because it names the owner.
	found, err := watch.List(ctx, pass, mutatingQuery, versionOf)
	if len(found) == 0 {
		return ctrl.Result{}, err
	}
	list := &rollouts.RolloutList{}
	if err := c.rollouts.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	resources := sets.New[schema.GroupVersionResource]()
	var unserved error
	for kind := range customKindsOf(list.Items) {
		switch mapping, err := c.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); {
		case meta.IsNoMatchError(err):
			unserved = errors.Join(unserved, err)
		case err != nil:
			// Discovery has failed, and the kind may well be served. Without its rule, its changes would not be held.
			return ctrl.Result{}, err
		default:
			resources.Insert(mapping.Resource)
		}
	}
	if c.found != found[0] || !c.registered.Equal(resources) {
		sorted := resources.UnsortedList()
		slices.SortFunc(sorted, func(a, b schema.GroupVersionResource) int { return strings.Compare(a.String(), b.String()) })
		// Another replica may have registered a bundle that this one has yet to read.
		e := *c.server.endpoint.Load()
		e.caBundle = []byte(found[0].caBundle)
		configuration := e.mutatingCustom(sorted).WithUID(found[0].uid)
		if err := c.client.Apply(ctx, configuration, client.FieldOwner(customKindsManager), client.ForceOwnership); err != nil {
			return ctrl.Result{}, fmt.Errorf("registering the webhook on custom kinds: %w", err)
		}
		c.registered, c.found = resources, found[0]
	}
	return ctrl.Result{}, unserved
}

func customKindsOf(items []rollouts.Rollout) sets.Set[schema.GroupVersionKind] {
	refs, custom := sets.New[schema.GroupVersionKind](), sets.New[schema.GroupVersionKind]()
	for i := range items {
		refs.Insert(items[i].Spec.WorkloadRef.GroupVersionKind())
	}
	for ref := range refs {
		if kind, err := catalog.Lookup(ref.GroupKind()); err == nil && kind.IsCustom() {
			custom.Insert(ref)
		}
	}
	return custom
}
