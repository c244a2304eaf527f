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
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// kindRules keeps a part of the mutating configuration whose rules follow the kinds that users' objects name.
type kindRules struct {
	// manager owns the part. As a field manager of its own, it keeps that through the registration that each start makes.
	manager  string
	kinds    func(context.Context, *watch.Pass) (sets.Set[schema.GroupVersionKind], error)
	webhooks func(endpoint, []schema.GroupVersionResource) *admissionapply.MutatingWebhookConfigurationApplyConfiguration

	server  *Server
	client  client.Client
	watcher *watch.Watcher
	// registered is what this process last applied, and found is the configuration that it then saw.
	registered sets.Set[schema.GroupVersionResource]
	found      version
}

// setup adds the controller to a manager. Referrers are the kinds whose specs name others.
func (c *kindRules) setup(manager ctrl.Manager, name string, referrers ...client.Object) error {
	controller := ctrl.NewControllerManagedBy(manager).Named(name)
	for _, referrer := range referrers {
		controller.Watches(referrer, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
			return []ctrl.Request{everything}
		}), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	}
	// The last referrer may have gone while the agent was down.
	return controller.WatchesRawSource(atStartAndElection(manager)).
		WatchesRawSource(c.watcher).
		WithOptions(reconciling.Options(1)).
		Complete(c)
}

// Reconcile registers the kinds that are served, and comes back for the others.
func (c *kindRules) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := c.watcher.Begin(request)
	defer pass.End()
	// Only the registration creates the configuration, because it names the owner.
	found, err := watch.List(ctx, pass, mutatingQuery, versionOf)
	if len(found) == 0 {
		return ctrl.Result{}, err
	}
	kinds, err := c.kinds(ctx, pass)
	if err != nil {
		return ctrl.Result{}, err
	}
	resources := sets.New[schema.GroupVersionResource]()
	var unserved error
	for kind := range kinds {
		switch mapping, err := c.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); {
		case meta.IsNoMatchError(err):
			unserved = errors.Join(unserved, err)
		case err != nil:
			// Discovery has failed, and the kind may well be served. Without its rule, its writes would pass unseen.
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
		configuration := c.webhooks(e, sorted).WithUID(found[0].uid)
		if err := c.client.Apply(ctx, configuration, client.FieldOwner(c.manager), client.ForceOwnership); err != nil {
			return ctrl.Result{}, fmt.Errorf("registering the webhooks of %s: %w", c.manager, err)
		}
		c.registered, c.found = resources, found[0]
	}
	return ctrl.Result{}, unserved
}
