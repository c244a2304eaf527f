package setup

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// customKindsManager owns the webhooks on custom kinds.
const customKindsManager = "fleetroll-custom-kinds"

// registerCustomKinds keeps a webhook rule for each custom kind that a Rollout refers to.
func (s *Server) registerCustomKinds(manager ctrl.Manager, direct client.Client, pool *watch.Pool) error {
	kinds := func(ctx context.Context) (sets.Set[schema.GroupVersionKind], error) {
		list := &rollouts.RolloutList{}
		err := manager.GetClient().List(ctx, list, client.UnsafeDisableDeepCopy)
		return customKindsOf(list.Items), err
	}
	rules := &kindRules{manager: customKindsManager, kinds: kinds, webhooks: endpoint.mutatingCustom, server: s, client: direct, watcher: pool.NewWatcher()}
	return rules.setup(manager, "custom-kinds", &rollouts.Rollout{})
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
