package cmd

import (
	"context"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

// silent is an API server that takes every write, and on which no controller runs.
type silent struct{ client.WithWatch }

func (silent) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}
func (silent) Create(context.Context, client.Object, ...client.CreateOption) error { return nil }
func (silent) Patch(_ context.Context, object client.Object, _ client.Patch, _ ...client.PatchOption) error {
	object.SetGeneration(object.GetGeneration() + 1)
	return nil
}

func TestAnUnansweredRequestHasItsOwnExitCode(t *testing.T) {
	c, ctx, errs := &cluster{WithWatch: silent{}}, t.Context(), map[string]error{}
	waiting := func() *fleet.FleetRollout {
		return &fleet.FleetRollout{Status: fleet.FleetRolloutStatus{Attempt: "k3x9d", Reason: fleet.ReasonAwaitingApproval}}
	}
	for _, action := range actions {
		_, errs[string(action.name)] = decision.Make(ctx, c, waiting(), decision.Request{Action: action.name}, 0)
	}
	_, errs["release"] = c.releaseToFleet(ctx, waiting(), fleet.Release{Images: map[string]fleet.Image{"app": "v2"}}, 0)
	plain := &rollouts.Rollout{}
	plain.Status.Phase, plain.Status.CanaryStatus = rollouts.PhaseProgressing, &rollouts.CanaryStatus{Revision: "a"}
	_, errs["a Rollout's abort"] = c.steer(ctx, plain, decision.Request{Action: fleet.ActionAbort}, 0)

	for name, err := range errs {
		if code := ExitCode(err); code != 8 {
			t.Errorf("%s: got exit code %d, with the error %v", name, code, err)
		}
	}
}
