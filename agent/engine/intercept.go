package engine

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// intercept selects the workload for the webhook, and proves that writes reach it.
// Once a Rollout is Healthy, no change may slip past.
func intercept(ctx context.Context, object *adapter.Object, rollout *rollouts.Rollout, w workload.State) error {
	ctx = reconciling.WithCause(ctx, "", "NotIntercepting")
	if _, labelled := object.GetLabels()[rollouts.WorkloadTypeLabel]; !labelled {
		kind, err := catalog.Lookup(object.GroupVersionKind().GroupKind())
		if err != nil {
			return err
		}
		changed := object.DeepCopy()
		kube.SetLabel(changed, rollouts.WorkloadTypeLabel, kind.Type)
		// Under this manager our webhook is called, and holds what another one does to the template in this write.
		if err := object.Replace(ctx, changed, client.FieldOwner(hold.ProbeManager)); err != nil {
			return err
		}
	}
	if isIntercepting(rollout) && !w.Unheld {
		return nil
	}
	// After `unhold`, the workload stays open to a fix for as long as the webhook is out of reach, and until status has that fix.
	err := hold.Probe(ctx, object.Access.Client, object.Unstructured)
	if err != nil || !w.Unheld || !hasTakenUnhold(rollout, w) {
		return err
	}
	return object.Edit(ctx, func(changed *unstructured.Unstructured) { kube.SetAnnotation(changed, rollouts.UnheldAnnotation, "") })
}

// hasTakenUnhold asks for no more than the grant's writer needs to be told.
func hasTakenUnhold(rollout *rollouts.Rollout, w workload.State) bool {
	return rollout.Spec.Grant == nil || w.Hold != nil || !progress.InRelease(&rollout.Status) && rollout.Status.Release().Revision == w.Revision
}

// isIntercepting does not take the word of a status that Kruise Rollouts wrote.
func isIntercepting(rollout *rollouts.Rollout) bool {
	status := &rollout.Status
	ready := status.Condition(rollouts.ConditionReady)
	return (status.Phase == rollouts.PhaseHealthy || status.Phase == rollouts.PhaseProgressing) &&
		ready.Type != "" && ready.Reason != rollouts.ReasonLeftToKruise
}
