package engine

import (
	"context"

	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// act does to the workload what a plan asks.
func act(ctx context.Context, rollout *rollouts.Rollout, seen observation, plan progress.Plan) error {
	claim := workload.Hold{Rollout: rollout.Name, Style: rollout.Spec.Style(), Applied: true}
	switch {
	case plan.HandBack != nil && seen.driver == nil:
		// The pods cannot be read, and the hand-back must not depend on that.
		return seen.object.Unhold(ctx)
	case plan.HandBack != nil:
		return seen.driver.HandBack(ctx, *plan.HandBack)
	case plan.Defer:
		return seen.object.Defer(ctx, seen.driver, claim)
	case plan.Undefer:
		return seen.object.Undefer(ctx, claim)
	case plan.Ensure != nil:
		if err := ensure(ctx, seen, plan); err != nil {
			return err
		}
	case seen.keep != nil:
		return seen.keep(ctx)
	}
	switch delegator, delegates := seen.driver.(adapter.Delegator); {
	case delegates && plan.Delegate:
		return delegator.Delegate(ctx)
	case delegates && plan.Reclaim:
		return delegator.Reclaim(ctx)
	default:
		return nil
	}
}

func ensure(ctx context.Context, seen observation, plan progress.Plan) error {
	if err := seen.driver.Ensure(ctx, *plan.Ensure); err != nil {
		return err
	}
	for _, label := range plan.Labels {
		if err := seen.object.LabelPod(ctx, label.Pod, label.Labels); err != nil {
			return err
		}
	}
	return nil
}
