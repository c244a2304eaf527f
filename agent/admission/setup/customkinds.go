package setup

import (
	"context"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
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

// registerCustomKinds keeps a webhook rule for each custom kind that a Rollout refers to, or has left held.
func (s *Server) registerCustomKinds(manager ctrl.Manager, direct client.Client, pool *watch.Pool) error {
	kinds := func(ctx context.Context, pass *watch.Pass) (sets.Set[schema.GroupVersionKind], error) {
		list := &rollouts.RolloutList{}
		if err := manager.GetClient().List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
		return withHeldKinds(ctx, pass, direct, customKindsOf(list.Items))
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

// withHeldKinds adds the registered kinds that still have a held or deferred template. With no rule, the next apply would ship that.
func withHeldKinds(ctx context.Context, pass *watch.Pass, direct client.Client, kinds sets.Set[schema.GroupVersionKind]) (sets.Set[schema.GroupVersionKind], error) {
	registered, err := watch.List(ctx, pass, mutatingQuery, customResourcesOf)
	if err != nil {
		return nil, err
	}
	for _, resource := range slices.Concat(registered...) {
		kind, err := direct.RESTMapper().KindFor(resource)
		if kinds.Has(kind) {
			continue
		}
		workloads := &metav1.PartialObjectMetadataList{}
		if workloads.SetGroupVersionKind(kind); err == nil {
			err = direct.List(ctx, workloads, client.HasLabels{rollouts.WorkloadTypeLabel})
		}
		if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
			return nil, err
		}
		if slices.ContainsFunc(workloads.Items, func(w metav1.PartialObjectMetadata) bool {
			return w.Annotations[rollouts.HoldAnnotation] != "" || w.Annotations[rollouts.DeferredAnnotation] != ""
		}) {
			kinds.Insert(kind)
		}
	}
	return kinds, nil
}

func customResourcesOf(object *unstructured.Unstructured) (resources []schema.GroupVersionResource, err error) {
	configuration := &admissionregistrationv1.MutatingWebhookConfiguration{}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, configuration)
	for _, webhook := range configuration.Webhooks {
		for _, rule := range webhook.Rules {
			if webhook.Name == "hold-custom"+webhookDomain {
				resources = append(resources, schema.GroupVersionResource{Group: rule.APIGroups[0], Version: rule.APIVersions[0], Resource: rule.Resources[0]})
			}
		}
	}
	return resources, err
}
