package deployment

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Delegate implements adapter.Delegator. Under a rolling update the stock controller scales the ReplicaSets of a paused
// Deployment in proportion, to the size plus the surge. So the surge is set to what there is, and nothing changes until the size does.
// While the agent runs, its webhook keeps the labelled ReplicaSets as they are, and the next move sets the strategy Recreate again.
func (d *driver) Delegate(ctx context.Context) error {
	active := slices.DeleteFunc(append([]*ReplicaSet{d.updated}, d.old...), func(rs *ReplicaSet) bool { return rs.wanted == 0 })
	if d.hasMoved || d.recreates || d.isStableAlone() {
		return nil
	}
	surge := -d.replicas
	for _, rs := range active {
		if err := d.label(ctx, rs, true); err != nil {
			return err
		}
		surge += rs.wanted
	}
	// A sole ReplicaSet is scaled under any strategy. Beside a full new one, the stock controller would empty the others.
	if len(active) < 2 || surge < 0 || d.updated.wanted >= d.replicas {
		return nil
	}
	// An edit to the very value that is shown cannot be seen, so these are spelt as few owners would.
	overrides := kube.Fields{strategyTypeField: string(appsv1.RollingUpdateDeploymentStrategyType), maxSurgeField: int64(surge), maxUnavailableField: "1%"}
	if surge == 0 {
		overrides[maxSurgeField] = "0%"
	}
	_, err := d.object.SetOverrides(ctx, overrides)
	return err
}

// Reclaim implements adapter.Delegator.
func (d *driver) Reclaim(ctx context.Context) error {
	if kube.String(d.object.Unstructured, strategyTypeField) != string(appsv1.RollingUpdateDeploymentStrategyType) {
		return nil
	}
	pods := d.updated.wanted
	for _, rs := range d.old {
		pods += rs.wanted
	}
	if pods == d.replicas+kube.Int(d.object.Unstructured, maxSurgeField) {
		return nil
	}
	_, err := d.object.SetOverrides(ctx, recreate())
	return err
}

func (d *driver) isStableAlone() bool {
	return !slices.ContainsFunc(append([]*ReplicaSet{d.updated}, d.old...), func(rs *ReplicaSet) bool { return rs.wanted > 0 && rs != d.stable })
}

// label sets or removes the label by which the webhook is called for a ReplicaSet.
func (d *driver) label(ctx context.Context, rs *ReplicaSet, isWanted bool) error {
	if rs.isLabelled == isWanted {
		return nil
	}
	without, with := d.stub(rs), d.stub(rs)
	// The hash stays in both forms, so that the patch never drops the whole map.
	without.SetLabels(map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: rs.hash})
	with.SetLabels(map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: rs.hash, rollouts.SizedByAgentLabel: "true"})
	if isWanted {
		return d.object.Access.Patch(ctx, without, with)
	}
	return d.object.Access.Patch(ctx, with, without)
}
