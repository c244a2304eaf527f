package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/admission"
	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic/network"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// trafficManager owns the webhooks on Services and routes.
const trafficManager = "fleetroll-traffic"

// registerTraffic keeps the webhooks on Services and routes, with a rule for each kind that is routed by a script.
func (s *Server) registerTraffic(manager ctrl.Manager, direct client.Client, pool *watch.Pool) error {
	kinds := func(ctx context.Context, _ *watch.Pass) (sets.Set[schema.GroupVersionKind], error) {
		return scriptedKinds(ctx, manager.GetClient())
	}
	rules := &kindRules{manager: trafficManager, kinds: kinds, webhooks: endpoint.mutatingTraffic, server: s, client: direct, watcher: pool.NewWatcher()}
	return rules.setup(manager, "routed-kinds", &rollouts.Rollout{}, &v1alpha1.TrafficRouting{})
}

func scriptedKinds(ctx context.Context, cache client.Reader) (sets.Set[schema.GroupVersionKind], error) {
	own, shared := &rollouts.RolloutList{}, &v1alpha1.TrafficRoutingList{}
	err := errors.Join(cache.List(ctx, own, client.UnsafeDisableDeepCopy), cache.List(ctx, shared, client.UnsafeDisableDeepCopy))
	var entries []rollouts.TrafficRouting
	for i := range own.Items {
		entries = append(entries, own.Items[i].Spec.Strategy.Progression().TrafficRoutings...)
	}
	for i := range shared.Items {
		entries = append(entries, shared.Items[i].Spec.ObjectRef...)
	}
	kinds := sets.New[schema.GroupVersionKind]()
	for _, entry := range entries {
		for _, ref := range entry.CustomNetworkRefs {
			if kind := ref.GroupVersionKind(); !slices.Contains(routers.BuiltIn, kind.GroupKind()) {
				kinds.Insert(kind)
			}
		}
	}
	return kinds, err
}

// mutatingTraffic returns the part of the configuration that is for Services and routes. All of it fails open, and is
// called only for an object that has the record of a pin or a split, or for a TrafficRouting that would lose a finalizer.
func (e endpoint) mutatingTraffic(scripted []schema.GroupVersionResource) *admissionapply.MutatingWebhookConfigurationApplyConfiguration {
	resources := append([]schema.GroupVersionResource{corev1.SchemeGroupVersion.WithResource("services")}, scripted...)
	for _, kind := range routers.BuiltIn {
		resource, _ := meta.UnsafeGuessKindToResource(kind.WithVersion("*"))
		resources = append(resources, resource)
	}
	hasRecord := func(object string) string {
		return fmt.Sprintf("['%s'].exists(k, %s.metadata.?annotations[?k].hasValue())", strings.Join(network.Records, "', '"), object)
	}
	const dropsFinalizer = "oldObject.metadata.?finalizers.orValue([]).exists(f, !(f in object.metadata.?finalizers.orValue([])))"
	byAgent := writtenBy(kube.EngineManager)
	failingOpen := func(name, path, writer, condition string, resources ...schema.GroupVersionResource) *admissionapply.MutatingWebhookApplyConfiguration {
		return e.onUpdates(name, path, resources).WithFailurePolicy(admissionregistrationv1.Ignore).WithMatchConditions(
			admissionapply.MatchCondition().WithName("writer").WithExpression(writer),
			admissionapply.MatchCondition().WithName("in-a-release").WithExpression(condition),
		)
	}
	return admissionapply.MutatingWebhookConfiguration(hold.WebhookName).WithWebhooks(
		// It may have to run a script. A later webhook may change the routes too.
		failingOpen("keep-traffic", admission.TrafficPath, "!"+byAgent, hasRecord("oldObject"), resources...).
			WithTimeoutSeconds(5).WithReinvocationPolicy(admissionregistrationv1.IfNeededReinvocationPolicy),
		failingOpen("keep-users", admission.TrafficPath, "!"+byAgent, dropsFinalizer, v1alpha1.GroupVersion.WithResource("trafficroutings")).
			WithTimeoutSeconds(5),
		failingOpen("return-route-fields", admission.RouteOwnerPath, byAgent, hasRecord("oldObject")+" || "+hasRecord("object"), resources...).
			WithTimeoutSeconds(2),
	)
}
