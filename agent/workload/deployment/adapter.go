// Package deployment drives Deployments: by scaling their ReplicaSets, or by
// running a second Deployment beside them.
//
// The stock controller keeps scaling a paused Deployment, and the package is
// built around the three things that it still does once the strategy is Recreate:
//
//   - It scales a sole active ReplicaSet to full size. So a second one always
//     starts with a pod, even if that exceeds a surge of zero.
//   - With none active, it scales the newest to full size. So ReplicaSets that
//     would be picked before the stable one are deleted when they are empty.
//   - Once the newest is full and available, it empties the others. So the
//     annotation that marks it as full is left off until that is wanted.
//
// It scales nothing else, so a step that waits gets another strategy: see Delegate.
package deployment

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=apps,resources=deployments/finalizers,verbs=update
// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=get;list;watch;create;patch;delete

const (
	pausedField         = "spec.paused"
	strategyTypeField   = "spec.strategy.type"
	rollingUpdateField  = "spec.strategy.rollingUpdate"
	maxSurgeField       = rollingUpdateField + ".maxSurge"
	maxUnavailableField = rollingUpdateField + ".maxUnavailable"
)

// Adapters returns the adapter of each style.
func Adapters(reader Reader) map[rollouts.Style]adapter.Adapter {
	return map[rollouts.Style]adapter.Adapter{
		rollouts.StylePartition:   byReplicaSets{reader: reader},
		rollouts.StyleBlueGreen:   byReplicaSets{reader: reader, keepOld: true},
		rollouts.StyleExtraCanary: ExtraCanary{Reader: reader},
	}
}

// byReplicaSets makes the new pods in a ReplicaSet of the Deployment itself.
type byReplicaSets struct {
	reader Reader
	// keepOld runs them beside all the old pods until the promotion. Otherwise they replace old ones.
	keepOld bool
}

// Summarize implements adapter.Adapter.
func (byReplicaSets) Summarize(object *unstructured.Unstructured) workload.Summary {
	// Limits that cannot be read allow nothing, and Overrides reports them.
	bounds, _ := limitsOf(object)
	counts := adapter.ReadCounts(object)
	counts.MaxUnavailable = bounds.unavailable
	return counts.Summarize(object)
}

// Overrides implements adapter.Adapter.
func (byReplicaSets) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	if _, err := limitsOf(object); err != nil {
		return nil, err
	}
	overrides := recreate()
	overrides[pausedField] = true
	hold.KeepHistory(overrides, object)
	return overrides, nil
}

// recreate returns the overrides under which the stock controller leaves several active ReplicaSets as they are.
func recreate() kube.Fields {
	return kube.Fields{strategyTypeField: string(appsv1.RecreateDeploymentStrategyType), maxSurgeField: nil, maxUnavailableField: nil}
}

// limits are the owner's bounds on a change of pods.
type limits struct {
	surge, unavailable int32
}

// limitsOf resolves the strategy as the stock controller does. It also checks
// it, because the API server never sees a strategy that is written during a hold.
func limitsOf(object *unstructured.Unstructured) (limits, error) {
	strategy := appsv1.DeploymentStrategyType(kube.String(object, strategyTypeField))
	if strategy != appsv1.RollingUpdateDeploymentStrategyType && strategy != appsv1.RecreateDeploymentStrategyType {
		return limits{}, fmt.Errorf("%s: %q is neither RollingUpdate nor Recreate", strategyTypeField, strategy)
	}
	if strategy == appsv1.RecreateDeploymentStrategyType && kube.Field(object, rollingUpdateField) != nil {
		return limits{}, errors.New(rollingUpdateField + ": may not be set when the strategy type is Recreate")
	}
	if err := adapter.CheckCounts(object, maxSurgeField, maxUnavailableField); err != nil {
		return limits{}, err
	}
	quarter := intstr.FromString("25%")
	surge, unavailable := adapter.Count(object, maxSurgeField, quarter), adapter.Count(object, maxUnavailableField, quarter)
	switch percent, _ := strconv.Atoi(strings.TrimSuffix(unavailable.StrVal, "%")); {
	case percent > 100:
		return limits{}, errors.New(maxUnavailableField + ": may not be more than 100%")
	case workload.Resolve(surge, 100, true) == 0 && workload.Resolve(unavailable, 100, true) == 0:
		return limits{}, errors.New(maxUnavailableField + ": may not be 0 when maxSurge is 0")
	}

	replicas := kube.Int(object, "spec.replicas")
	resolved := limits{surge: workload.Resolve(surge, replicas, true), unavailable: workload.Resolve(unavailable, replicas, false)}
	if resolved == (limits{}) {
		resolved.unavailable = 1
	}
	return resolved, nil
}
