package shared

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/kstatus"
	"github.com/fleetroll/fleetroll/internal/text"
)

var kind = v1alpha1.GroupVersion.WithKind("TrafficRouting")

type router struct {
	scope traffic.Scope
	name  string
}

// NewRouter returns a Rollout's side of a TrafficRouting. Any split makes the
// scope's owner one of its users, and the TrafficRouting's own strategy applies.
func NewRouter(scope traffic.Scope, name string) traffic.Router {
	return router{scope: scope, name: name}
}

// Plan implements traffic.Router.
func (r router) Plan(ctx context.Context, split *rollouts.TrafficSplit) (traffic.Change, error) {
	object, err := r.scope.Get(ctx, kind, r.name)
	switch {
	case client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err):
		return traffic.Change{}, fmt.Errorf("reading TrafficRouting %s: %w", r.name, err)
	case object != nil:
		return plan(object, finalizerOf(r.scope.Owner.Name), split != nil)
	case split != nil:
		return traffic.Change{}, fmt.Errorf("TrafficRouting %s does not exist", r.name)
	default:
		return traffic.Change{}, nil
	}
}

// plan relies on its write being conditional, as the controller's are: a Rollout
// cannot join between the decision to restore the routes and its being saved.
func plan(object *unstructured.Unstructured, finalizer string, use bool) (traffic.Change, error) {
	routing := &v1alpha1.TrafficRouting{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, routing); err != nil {
		return traffic.Change{}, fmt.Errorf("reading TrafficRouting %s: %w", object.GetName(), err)
	}
	if use {
		if err := checkUsable(routing); err != nil {
			return traffic.Change{}, err
		}
	}
	after, detail := object.DeepCopy(), text.InBrackets(routing.Status.Message)
	switch {
	case use && controllerutil.AddFinalizer(after, finalizer), !use && controllerutil.RemoveFinalizer(after, finalizer):
		return traffic.Change{Writes: []traffic.Write{{Before: object, After: after}}}, nil
	case use && !isApplied(routing):
		return traffic.Change{Pending: fmt.Sprintf("TrafficRouting %s to apply its strategy%s", routing.Name, detail)}, nil
	case !use && !isWanted(routing) && len(routed(routing)) > 0:
		return traffic.Change{Pending: fmt.Sprintf("TrafficRouting %s to restore its routes%s", routing.Name, detail)}, nil
	default:
		return traffic.Change{}, nil
	}
}

func checkUsable(routing *v1alpha1.TrafficRouting) error {
	switch phase := routing.Status.Phase; {
	case !routing.DeletionTimestamp.IsZero():
		return fmt.Errorf("TrafficRouting %s is being deleted", routing.Name)
	case phase == v1alpha1.TrafficRoutingFinalizing:
		return fmt.Errorf("TrafficRouting %s is still restoring its routes after an earlier release", routing.Name)
	case phase != v1alpha1.TrafficRoutingHealthy && phase != v1alpha1.TrafficRoutingProgressing:
		return fmt.Errorf("TrafficRouting %s is not yet Healthy%s", routing.Name, text.InBrackets(routing.Status.Message))
	default:
		return nil
	}
}

func isApplied(routing *v1alpha1.TrafficRouting) bool {
	status := routing.Status
	return status.Phase == v1alpha1.TrafficRoutingProgressing && status.ObservedGeneration == routing.Generation &&
		meta.IsStatusConditionTrue(status.Conditions, string(kstatus.Ready))
}
