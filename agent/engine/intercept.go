package engine

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// intercept selects the workload for the webhook, and proves that writes reach it.
// Once a Rollout is Healthy, no change may slip past.
func intercept(ctx context.Context, object *adapter.Object, rollout *rollouts.Rollout) error {
	_, labelled := object.GetLabels()[rollouts.WorkloadTypeLabel]
	if !labelled {
		kind, err := catalog.Lookup(object.GroupVersionKind().GroupKind())
		err = errors.Join(err, object.Edit(reconciling.WithCause(ctx, "", "NotIntercepting"), func(changed *unstructured.Unstructured) {
			kube.SetLabel(changed, rollouts.WorkloadTypeLabel, kind.Type)
		}))
		if err != nil {
			return err
		}
	}
	if isIntercepting(rollout) {
		return nil
	}
	return hold.Probe(ctx, object.Access.Client, object.Unstructured)
}

// isIntercepting does not take the word of a status that Kruise Rollouts wrote.
func isIntercepting(rollout *rollouts.Rollout) bool {
	status := &rollout.Status
	ready := status.Condition(rollouts.ConditionReady)
	return (status.Phase == rollouts.PhaseHealthy || status.Phase == rollouts.PhaseProgressing) &&
		ready.Type != "" && ready.Reason != rollouts.ReasonLeftToKruise
}
