package engine

import (
	"context"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/resource"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// observeResource is observe for a Rollout that has a plugin in place of a workload.
func (r *Reconciler) observeResource(ctx context.Context, access kube.Access, rollout *rollouts.Rollout, session *resource.Session) observation {
	err := r.checkClaim(ctx, rollout)
	var opened *resource.Resource
	if err == nil {
		opened, err = resource.Open(ctx, access, rollout)
	}
	var driver *resource.Driver
	if err == nil {
		driver, err = opened.Inspect(ctx, r.plugins, session)
	}
	if err != nil {
		return observation{state: workload.State{Problem: err.Error()}, err: err}
	}
	return observation{state: driver.State(), object: opened.Object, driver: driver, keep: driver.Maintain}
}
