package deployment

import (
	"context"
	"slices"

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
	all := append([]*ReplicaSet{d.updated}, d.old...)
	for _, rs := range all {
		// The owner may have chosen the strategy at a waiting step. From now on, scaling is the stock controller's.
		if err := d.label(ctx, rs, false); err != nil {
			return err
		}
	}
	overrides := recreate()
	overrides[pausedField] = true
	hasOthers := d.updated.wanted == 0 || slices.ContainsFunc(d.old, func(rs *ReplicaSet) bool { return rs.wanted > 0 })
	if hasOthers && target.Updated > 0 && target.Updated >= d.replicas && !d.runsBeside(target) {
		// Only the stock controller can wait for the old pods. Paused, it fills a ReplicaSet as soon as none is active.
		overrides[pausedField] = nil
	}
	if changed, err := d.object.SetOverrides(ctx, overrides); changed || err != nil || target.Updated > 0 {
		return err
	}
	if pruned, err := d.prune(ctx, target); pruned || err != nil {
		return err
	}
	for _, rs := range all {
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
