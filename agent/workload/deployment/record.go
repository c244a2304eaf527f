package deployment

import (
	"context"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// record fixes the stable revision, and shows the release on the Deployment where
// Kruise's clients look for it.
func (d *driver) record(ctx context.Context, target workload.Target) error {
	annotations := d.display(target)
	// Each write raises the generation, so pods that are on their way are not counted one by one.
	if strategy := rollouts.DeploymentStrategyAnnotation; kube.Annotation(d.object.Unstructured, strategy) == annotations[strategy] && d.updated.ready != target.Updated {
		delete(annotations, rollouts.DeploymentExtraStatusAnnotation)
	}
	return d.object.ShowRelease(ctx, d.stableLabel(), annotations)
}

// stableLabel leaves the label as it is while no ReplicaSet is stable.
func (d *driver) stableLabel() string {
	if d.stable == nil {
		return d.object.GetLabels()[rollouts.StableRevisionLabel]
	}
	return d.stable.hash
}

func (d *driver) display(target workload.Target) map[string]string {
	owned := hold.Of(d.object.Unstructured).OwnersView(d.object.Unstructured)
	if d.keepOld {
		return map[string]string{rollouts.OriginalStrategyAnnotation: kube.JSON(map[string]any{
			"maxSurge":                kube.Field(owned, maxSurgeField),
			"maxUnavailable":          kube.Field(owned, maxUnavailableField),
			"minReadySeconds":         kube.Int(owned, "spec.minReadySeconds"),
			"progressDeadlineSeconds": kube.Field(owned, "spec.progressDeadlineSeconds"),
		})}
	}
	return map[string]string{
		rollouts.DeploymentStrategyAnnotation: kube.JSON(map[string]any{
			"rollingStyle":  rollouts.StylePartition,
			"rollingUpdate": kube.Field(owned, rollingUpdateField),
			"paused":        d.paused,
			"partition":     target.Size,
		}),
		rollouts.DeploymentExtraStatusAnnotation: kube.JSON(map[string]any{
			"updatedReadyReplicas":    d.updated.ready,
			"expectedUpdatedReplicas": target.Updated,
		}),
	}
}
