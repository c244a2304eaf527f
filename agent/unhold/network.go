package unhold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/traffic/network"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	pollInterval = 100 * time.Millisecond
	// effectTimeout is how long a gateway or the controller manager may take to follow a change. Either may be down too.
	effectTimeout = 15 * time.Second
)

// restoreNetwork restores the routes, and then the Services. Status follows, or the returning agent would set them again.
func restoreNetwork(ctx context.Context, access kube.Access, rollout *rollouts.Rollout) error {
	setting := rollout.Status.Traffic.DeepCopy()
	if setting == nil {
		return nil
	}
	setting.Split, setting.Stage, setting.InEffectSince = nil, rollouts.StageRestoreRoutes, nil
	routesErr := set(ctx, access, rollout, setting)
	select {
	case <-time.After(routing.GracePeriod(rollout.Spec.Strategy.Progression().TrafficRoutings)):
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := set(ctx, access, rollout, &rollouts.TrafficStatus{Stage: rollouts.StageUnpin, RevisionLabel: setting.RevisionLabel}); err != nil {
		return fmt.Errorf("the network is not yet as its owner wrote it, so look at it and run this again: %w", cmp.Or(routesErr, err))
	}
	return save(ctx, access, rollout, nil)
}

// set brings the network to a setting, and waits until that is in effect.
func set(ctx context.Context, access kube.Access, rollout *rollouts.Rollout, setting *rollouts.TrafficStatus) error {
	if err := save(ctx, access, rollout, setting); err != nil {
		return err
	}
	var outstanding error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, effectTimeout, true, func(context.Context) (bool, error) {
		routes := network.Of(access, rollout)
		if outstanding = routes.Ensure(ctx, setting); outstanding == nil {
			if state := routes.Observe(ctx, setting, workload.State{}); state.Routes != "" || state.Services != "" {
				outstanding = errors.New(cmp.Or(state.Routes, state.Services))
			}
		}
		return outstanding == nil, nil
	})
	return cmp.Or(outstanding, err)
}

func save(ctx context.Context, access kube.Access, rollout *rollouts.Rollout, setting *rollouts.TrafficStatus) error {
	before := rollout.DeepCopy()
	rollout.Status.Traffic = setting
	if err := access.Client.Status().Patch(ctx, rollout, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("saving the status of Rollout %s: %w", rollout.Name, err)
	}
	return nil
}
