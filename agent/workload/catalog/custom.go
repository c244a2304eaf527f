package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/cloneset"
	"github.com/fleetroll/fleetroll/agent/workload/daemonset"
	"github.com/fleetroll/fleetroll/agent/workload/deployment"
	"github.com/fleetroll/fleetroll/agent/workload/statefulset"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// customType is how an object of a custom kind is driven.
type customType struct {
	adapter adapter.Adapter
	// needs are the fields that it must have, beside those that all types need.
	needs []string
}

func customTypeOf(object *unstructured.Unstructured) (customType, error) {
	switch label := object.GetLabels()[rollouts.WorkloadTypeLabel]; strings.ToLower(label) {
	case typeDeployment:
		return customType{adapter: deployment.ExtraCanary{Reader: deployment.Watches{}}}, nil
	case typeStatefulSet:
		return customType{adapter: statefulset.Partition(), needs: []string{"status.updateRevision"}}, nil
	case typeCloneSet:
		return customType{adapter: cloneset.Partition(), needs: []string{"status.updateRevision"}}, nil
	case typeDaemonSet:
		return customType{adapter: daemonset.For(object), needs: []string{"status.desiredNumberScheduled"}}, nil
	default:
		return customType{}, fmt.Errorf("%s is of a custom kind, so its label %s must be %s, %s, %s or %s, not %q",
			kube.Describe(object), rollouts.WorkloadTypeLabel, typeDeployment, typeStatefulSet, typeCloneSet, typeDaemonSet, label)
	}
}

// Check names what keeps a workload from being held and driven. The fields of a
// custom kind are tried in a dry run, since its schema may drop them.
func Check(ctx context.Context, object *adapter.Object) error {
	kind, err := Lookup(object.GroupVersionKind().GroupKind())
	if err != nil {
		return err
	}
	overrides, err := object.Adapter.Overrides(hold.AsOwnerWrote(object.Unstructured))
	if err != nil || !kind.IsCustom() {
		return err
	}
	custom, err := customTypeOf(object.Unstructured)
	if err != nil {
		return err
	}
	lacking := slices.DeleteFunc(append([]string{"spec.selector", "spec.template", "status.observedGeneration"}, custom.needs...), func(path string) bool {
		return kube.Field(object.Unstructured, path) != nil
	})

	trial := object.DeepCopy()
	overrides.ApplyTo(trial)
	if err := object.Access.Client.Patch(ctx, trial, client.MergeFrom(object.Unstructured), client.DryRunAll); err != nil {
		return explain(err, kind)
	}
	for _, path := range slices.Sorted(maps.Keys(overrides)) {
		if !(kube.Fields{path: overrides[path]}).MatchedBy(trial) {
			lacking = append(lacking, path)
		}
	}
	if len(lacking) > 0 {
		return fmt.Errorf("it lacks %s, which the type %s needs", strings.Join(lacking, ", "), object.GetLabels()[rollouts.WorkloadTypeLabel])
	}
	return nil
}
