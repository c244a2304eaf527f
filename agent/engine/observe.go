package engine

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// observation is a workload as one pass saw it.
type observation struct {
	state  workload.State
	object *adapter.Object
	// driver is set only if the decision needs it.
	driver adapter.Driver
	// keep is set for a plugin's resource, which has no controller but the agent's calls.
	keep func(context.Context) error
	// err is shown in state too, and asks for another pass.
	err error
}

func (r *Reconciler) observe(ctx context.Context, access kube.Access, rollout *rollouts.Rollout, memory *reconcileState) observation {
	if rollout.Spec.ResourcePlugin != nil {
		return r.observeResource(ctx, access, rollout, &memory.plugin)
	}
	var seen observation
	if seen.err = r.checkClaim(ctx, rollout); seen.err == nil {
		seen.object, seen.err = catalog.Open(ctx, access, rollout.Namespace, &rollout.Spec)
	}
	if meta.IsNoMatchError(seen.err) && !rollout.IsActive() {
		// The workload has gone with its kind, so there is nothing to hand back.
		seen.err = nil
	}
	if seen.object == nil {
		seen.state.Problem = reconciling.ErrorText(seen.err)
		return seen
	}

	if held := hold.Reimpose(seen.object.Unstructured); held != nil {
		// Until then, the workload's own controller would undo each move.
		if err := seen.object.ReplaceForOwner(reconciling.WithCause(ctx, "", "HoldUndone"), held); err != nil {
			seen.state = seen.object.State()
			return seen.unusable(rollout, err)
		}
	}
	seen.state = seen.object.State()
	if rollout.IsActive() {
		if !isIntercepting(rollout) {
			if err := catalog.Check(ctx, seen.object); err != nil {
				return seen.unusable(rollout, err)
			}
		}
		seen.err = intercept(ctx, seen.object, rollout, seen.state)
		seen.state.NotIntercepting = reconciling.ErrorText(seen.err)
	}
	if !progress.NeedsProgress(rollout, seen.state) {
		return seen
	}
	driver, err := seen.object.Adapter.Inspect(ctx, seen.object)
	if err != nil {
		return seen.unusable(rollout, err)
	}
	seen.driver, seen.state.Progress = driver, driver.Progress()
	seen.state.Replicas -= seen.state.Unreachable
	return seen
}

// unusable reports a workload that cannot be driven. One that its controller has
// yet to look at may turn usable by itself, so it does not stall the Rollout.
func (seen observation) unusable(rollout *rollouts.Rollout, cause error) observation {
	seen.err = fmt.Errorf("cannot drive %s: %w", rollout.Spec.WorkloadRef, cause)
	if seen.state.Hold == nil && kube.Field(seen.object.Unstructured, "status") == nil {
		seen.state.NotIntercepting = cause.Error()
	} else {
		seen.state.Problem = seen.err.Error()
	}
	return seen
}
