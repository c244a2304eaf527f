// Package network is a Rollout's whole share of the network: its Services, the
// routers in front of them, and any TrafficRouting that it takes part in.
//
// The step planner says what the network should be in a setting, the Rollout's status.traffic.
// A pin narrows the stable Service's selector to the pods of one revision.
package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/traffic/shared"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

const (
	retryInterval  = 5 * time.Second
	maxErrorLength = 1024
)

// Network is a Rollout's share of the network, for one pass.
type Network struct {
	access   kube.Access
	steps    []rollouts.Step
	services []services
	routers  []traffic.Router
	// shared is nil unless the Rollout refers to a TrafficRouting.
	shared traffic.Router
	// failed is true once something could not be read or planned.
	failed bool
}

// Of returns a Rollout's network. It reads nothing yet.
func Of(access kube.Access, rollout *rollouts.Rollout) *Network {
	progression := rollout.Spec.Strategy.Progression()
	n := &Network{access: access, steps: progression.Steps}
	scope := traffic.Scope{Access: access, Namespace: rollout.Namespace, Owner: *metav1.NewControllerRef(rollout, rollouts.GroupVersion.WithKind("Rollout"))}
	if name := rollout.SharedRouting(); name != "" {
		n.shared = shared.NewRouter(scope, name)
	}

	var podLabels map[string]string
	if rollout.Spec.Style() == rollouts.StyleExtraCanary && rollout.Spec.Strategy.Canary.PatchPodTemplateMetadata != nil {
		podLabels = rollout.Spec.Strategy.Canary.PatchPodTemplateMetadata.Labels
	}
	seen := map[string]bool{}
	for _, routing := range progression.TrafficRoutings {
		scope.StableService, scope.CanaryService = routing.Service, routing.Service
		if progression.OwnsServices() {
			scope.CanaryService = canaryName(routing.Service)
		}
		if !seen[routing.Service] {
			n.services = append(n.services, services{Scope: scope, podLabels: podLabels})
		}
		seen[routing.Service] = true
		n.routers = append(n.routers, routers.For(scope, routing)...)
	}
	return n
}

// Observe compares the network with a setting, which may be nil for none. While
// the workload is held, it also tries every step.
func (n *Network) Observe(ctx context.Context, setting *rollouts.TrafficStatus, pods workload.State) workload.Network {
	var state workload.Network
	if pods.Hold != nil {
		state.Unusable = n.outstanding(traffic.Change{}, n.try(ctx, pods.RevisionLabel))
	}
	if setting == nil {
		return state
	}
	state.Services, state.Routes = n.outstanding(n.planServices(ctx, setting)), n.outstanding(n.planRoutes(ctx, setting.Split))
	for _, pair := range n.services {
		lag, err := pair.lag(ctx)
		state.Services = cmp.Or(state.Services, n.outstanding(traffic.Change{Pending: lag}, err))
		if setting.Canary != "" {
			state.CanaryIdle = cmp.Or(state.CanaryIdle, pair.idleCanary(ctx))
		}
	}
	return state
}

// RetryAfter returns when to look again, or 0 if a watch will tell. No watch
// tells of a missing CRD or right that has been added.
func (n *Network) RetryAfter() time.Duration {
	if n.failed {
		return retryInterval
	}
	return 0
}

// try says why some step could not be routed, if that is so, and changes nothing.
func (n *Network) try(ctx context.Context, revisionLabel string) error {
	for _, pair := range n.services {
		stable, canary, err := pair.read(ctx)
		if err := cmp.Or(err, pair.check(stable, canary, revisionLabel)); err != nil {
			return err
		}
	}
	if n.shared != nil {
		if _, err := n.shared.Plan(ctx, &rollouts.TrafficSplit{}); err != nil {
			return err
		}
	}
	for i, step := range n.steps {
		for _, router := range n.routers {
			if _, err := router.Plan(ctx, step.Split()); err != nil {
				return fmt.Errorf("routing step %d: %w", i+1, err)
			}
		}
	}
	return nil
}

// Ensure brings the network to a setting. Services and routes that cannot be
// planned stay as they are, and Observe says why.
func (n *Network) Ensure(ctx context.Context, setting *rollouts.TrafficStatus) error {
	if setting == nil {
		return nil
	}
	var errs []error
	if change, err := n.planServices(ctx, setting); err == nil {
		errs = append(errs, traffic.Apply(ctx, n.access, change.Writes))
	}
	if change, err := n.planRoutes(ctx, setting.Split); err == nil {
		errs = append(errs, traffic.Apply(ctx, n.access, change.Writes))
	}
	return cmp.Or(errs...)
}

func (n *Network) planServices(ctx context.Context, setting *rollouts.TrafficStatus) (traffic.Change, error) {
	var change traffic.Change
	for _, pair := range n.services {
		writes, err := pair.plan(ctx, setting)
		if err != nil {
			return change, err
		}
		change.Writes = append(change.Writes, writes...)
	}
	return change, nil
}

// planRoutes plans every router before any is written, so that a split is set everywhere or nowhere.
func (n *Network) planRoutes(ctx context.Context, split *rollouts.TrafficSplit) (traffic.Change, error) {
	var all traffic.Change
	var errs []error
	add := func(change traffic.Change, err error) {
		all.Add(change)
		errs = append(errs, err)
	}
	if n.shared != nil {
		add(n.shared.Plan(ctx, split))
	}
	if split != nil && split.Weight == nil && len(split.Matches) == 0 {
		// The step only takes part in the TrafficRouting.
		split = nil
	}
	for _, router := range n.routers {
		add(router.Plan(ctx, split))
	}
	return all, errors.Join(errs...)
}

// outstanding says why a change is not yet in effect.
func (n *Network) outstanding(change traffic.Change, err error) string {
	switch {
	case err != nil:
		n.failed = true
		return text.Line(err.Error(), maxErrorLength)
	case len(change.Writes) > 0:
		return change.Writes[0].Subject() + " is being written"
	case change.Pending != "":
		return "waiting for " + change.Pending
	default:
		return ""
	}
}
