package deployment

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// record fixes the stable revision, and shows the release on the Deployment where
// Kruise's clients look for it.
func (d *driver) record(ctx context.Context, target workload.Target) error {
	annotations := map[string]string{}
	for key, value := range d.display(target) {
		encoded, err := json.Marshal(value)
		if err != nil {
			return err
		}
		annotations[key] = string(encoded)
	}
	// Each write raises the generation, so pods that are on their way are not counted one by one.
	if strategy := rollouts.DeploymentStrategyAnnotation; d.object.GetAnnotations()[strategy] == annotations[strategy] && d.updated.ready != target.Updated {
		delete(annotations, rollouts.DeploymentExtraStatusAnnotation)
	}
	return d.object.Edit(ctx, func(deployment *unstructured.Unstructured) {
		d.labelStable(deployment)
		for key, value := range annotations {
			kube.SetAnnotation(deployment, key, value)
		}
	})
}

func (d *driver) labelStable(deployment *unstructured.Unstructured) {
	if d.stable != nil {
		kube.SetLabel(deployment, rollouts.StableRevisionLabel, d.stable.hash)
	}
}

func (d *driver) display(target workload.Target) map[string]any {
	owned := hold.AsOwnerWrote(d.object.Unstructured)
	if d.keepOld {
		return map[string]any{rollouts.OriginalStrategyAnnotation: map[string]any{
			"maxSurge":                kube.Field(owned, maxSurgeField),
			"maxUnavailable":          kube.Field(owned, maxUnavailableField),
			"minReadySeconds":         kube.Int(owned, "spec.minReadySeconds"),
			"progressDeadlineSeconds": kube.Field(owned, "spec.progressDeadlineSeconds"),
		}}
	}
	return map[string]any{
		rollouts.DeploymentStrategyAnnotation: map[string]any{
			"rollingStyle":  rollouts.StylePartition,
			"rollingUpdate": kube.Field(owned, rollingUpdateField),
			"paused":        d.paused,
			"partition":     target.Size,
		},
		rollouts.DeploymentExtraStatusAnnotation: map[string]any{
			"updatedReadyReplicas":    d.updated.ready,
			"expectedUpdatedReplicas": target.Updated,
		},
	}
}
