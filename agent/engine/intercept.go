package engine

import (
	"cmp"
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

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
	if !labelled || kube.Annotation(object.Unstructured, rollouts.UnheldAnnotation) != "" {
		kind, err := catalog.Lookup(object.GroupVersionKind().GroupKind())
		if err != nil {
			return err
		}
		changed := object.DeepCopy()
		kube.SetLabel(changed, rollouts.WorkloadTypeLabel, cmp.Or(object.GetLabels()[rollouts.WorkloadTypeLabel], kind.Type))
		kube.SetAnnotation(changed, rollouts.UnheldAnnotation, "")
		// Under this manager our webhook is called, and holds what another one does to the template in this write.
		if err := object.Replace(reconciling.WithCause(ctx, "", "NotIntercepting"), changed, client.FieldOwner(hold.ProbeManager)); err != nil {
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
