package deployment

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// An owner's strategy Recreate says that two revisions must never run at once, as with a volume that only one pod can mount.

func (d *driver) unsteppable() string {
	if !d.recreates {
		return ""
	}
	return "the strategy Recreate of " + kube.Describe(d.object.Unstructured) + " lets no new pod run beside an old one: " +
		"set spec.strategy.type to RollingUpdate, or use a canary whose first step replaces every pod, with no extra workload"
}

// replaceAll is move under that strategy. The pods of one revision are gone before those of the next are made.
func (d *driver) replaceAll(ctx context.Context, target workload.Target) error {
	isForward := target.Updated > 0 && target.Updated >= d.replicas
	// Only the stock controller can wait for the old pods. Paused, it fills a ReplicaSet as soon as none is active.
	paused := any(true)
	if isForward && d.updated.wanted == 0 {
		paused = nil
	}
	if changed, err := d.object.SetOverrides(ctx, kube.Fields{pausedField: paused}); changed || err != nil || target.Updated > 0 {
		return err
	}
	if pruned, err := d.prune(ctx, target); pruned || err != nil {
		return err
	}
	for _, rs := range append([]*ReplicaSet{d.updated}, d.old...) {
		if rs == d.stable || rs.wanted == 0 || rs.isDeleted || rs != d.updated && !target.Drain {
			continue
		}
		// It counts as active until its last pod has gone, and only then does the stock controller fill the stable one.
		if err := d.object.Access.Delete(ctx, d.stub(rs), rs.uid, client.PropagationPolicy(metav1.DeletePropagationForeground)); err != nil {
			return err
		}
	}
	return nil
}
