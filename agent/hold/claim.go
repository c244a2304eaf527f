package hold

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// RolloutField selects Rollouts by their workload's name, on the API server and in the cache.
const RolloutField = "spec.workloadRef.name"

// FollowsRollback reports whether a workload has its template from a rollback. The Rollout may be nil.
func FollowsRollback(rollout *rollouts.Rollout, stored *unstructured.Unstructured) bool {
	if rollout == nil {
		return false
	}
	// A Rollout that was made again in mid-rollback has only its grant to tell.
	if grant := rollout.Spec.Grant; grant != nil && grant.Mode == rollouts.GrantRestore && grant.Revision == TemplateOf(stored).Digest() {
		return true
	}
	return rollout.Status.Condition(rollouts.ConditionProgressing).Reason == rollouts.ReasonCancelling ||
		rollout.Status.Condition(rollouts.ConditionSucceeded).Status == corev1.ConditionFalse
}

// Claimants returns the Rollouts that refer to a workload. It belongs to the first, the oldest.
func Claimants(ctx context.Context, reader client.Reader, namespace string, ref rollouts.ObjectRef) ([]rollouts.Rollout, error) {
	if ref == (rollouts.ObjectRef{}) {
		// A plugin's resource belongs to the Rollout that it is named after.
		return nil, nil
	}
	list := &rollouts.RolloutList{}
	if err := reader.List(ctx, list, client.InNamespace(namespace), client.MatchingFields{RolloutField: ref.Name}); err != nil {
		return nil, fmt.Errorf("listing the Rollouts of %s: %w", ref, err)
	}
	claimants := slices.DeleteFunc(list.Items, func(rollout rollouts.Rollout) bool {
		return !rollout.Spec.WorkloadRef.SameObject(ref)
	})
	slices.SortFunc(claimants, func(a, b rollouts.Rollout) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return claimants, nil
}
