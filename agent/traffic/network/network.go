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
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/traffic/shared"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
	"github.com/fleetroll/fleetroll/internal/timing"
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
	pods   *ownPods
	// retryAfter is set once something waits for a time, or could not be read or planned.
	retryAfter time.Duration
}

// Of returns a Rollout's network. It reads nothing yet.
func Of(access kube.Access, rollout *rollouts.Rollout) *Network {
	progression := rollout.Spec.Strategy.Progression()
	n := &Network{access: access, steps: progression.Steps, pods: &ownPods{rollout: rollout}}
	scope := traffic.Scope{Access: access, Namespace: rollout.Namespace, Owner: *metav1.NewControllerRef(rollout, rollouts.GroupVersion.WithKind("Rollout"))}
	for _, step := range progression.Steps {
		if split := step.Split(); split != nil {
			scope.Splits = append(scope.Splits, split)
		}
	}
	if name := rollout.SharedRouting(); name != "" {
		n.shared = shared.NewRouter(scope, name)
	}

	var podLabels map[string]string
	if rollout.Spec.Style() == rollouts.StyleExtraCanary && rollout.Spec.Strategy.Canary.PatchPodTemplateMetadata != nil {
		podLabels = rollout.Spec.Strategy.Canary.PatchPodTemplateMetadata.Labels
	}
	for _, routing := range progression.TrafficRoutings {
		scope.StableService, scope.CanaryService = routing.Service, routing.Service
		if progression.OwnsServices() {
			scope.CanaryService = canaryName(routing.Service)
		}
		i := slices.IndexFunc(n.services, func(pair services) bool { return pair.StableService == routing.Service })
		if i < 0 {
			i, n.services = len(n.services), append(n.services, services{Scope: scope, podLabels: podLabels, pods: n.pods})
		}
		n.services[i].entries = append(n.services[i].entries, routing)
		n.routers = append(n.routers, routers.For(scope, routing)...)
	}
	return n
}

// Observe compares the network with a setting, which may be nil for none. While
// the workload is held, it also tries every step.
func (n *Network) Observe(ctx context.Context, setting *rollouts.TrafficStatus, pods workload.State) workload.Network {
	var state workload.Network
	n.pods.Progress = pods.Progress
	if pods.Hold != nil {
		state.Unusable = n.outstanding(traffic.Change{}, n.try(ctx, pods))
		for _, pair := range n.services {
			state.CanaryIdle = cmp.Or(state.CanaryIdle, pair.idleSubset(ctx))
		}
	}
	if setting == nil {
		return state
	}
	state.Services, state.Routes = n.outstanding(n.planServices(ctx, setting, false)), n.outstanding(n.planRoutes(ctx, setting.Split))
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
	return n.retryAfter
}

// try says why some step could not be routed, if that is so, and changes nothing.
func (n *Network) try(ctx context.Context, pods workload.State) error {
	for _, pair := range n.services {
		if err := pair.try(ctx, pods); err != nil {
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

// Ensure brings the network to a setting. A split is set everywhere or nowhere, and all else is done
// wherever it can be. Services and routes that cannot be planned stay as they are, and Observe says why.
func (n *Network) Ensure(ctx context.Context, setting *rollouts.TrafficStatus) error {
	if setting == nil {
		return nil
	}
	ensureServices := func(hasRouteLeft bool) error {
		change, _ := n.planServices(ctx, setting, hasRouteLeft)
		return traffic.Apply(ctx, n.access, change.Writes)
	}
	if setting.Split == nil {
		change, unplanned := n.planRoutes(ctx, nil)
		err := traffic.Apply(ctx, n.access, change.Writes)
		// After a conflict the next pass is due at once, which is too soon to divert the canary Service.
		return errors.Join(err, ensureServices(unplanned != nil || err != nil && (setting.Canary == "" || !apierrors.IsConflict(err))))
	}
	err := ensureServices(false)
	if change, unplanned := n.planRoutes(ctx, setting.Split); unplanned == nil {
		err = errors.Join(err, traffic.Apply(ctx, n.access, change.Writes))
	}
	return err
}

func (n *Network) planServices(ctx context.Context, setting *rollouts.TrafficStatus, hasRouteLeft bool) (all traffic.Change, firstErr error) {
	for _, pair := range n.services {
		pair.hasRouteLeft = hasRouteLeft
		change, err := pair.plan(ctx, setting)
		all.Add(change)
		firstErr = cmp.Or(firstErr, err)
	}
	return all, firstErr
}

func (n *Network) planRoutes(ctx context.Context, split *rollouts.TrafficSplit) (all traffic.Change, err error) {
	if n.shared != nil {
		all, err = n.shared.Plan(ctx, split)
	}
	if split != nil && split.Weight == nil && len(split.Matches) == 0 {
		// The step only takes part in the TrafficRouting.
		split = nil
	}
	own, ownErr := traffic.PlanAll(ctx, n.routers, split)
	all.Add(own)
	return all, errors.Join(err, ownErr)
}

// outstanding says why a change is not yet in effect.
func (n *Network) outstanding(change traffic.Change, err error) string {
	n.retryAfter = timing.Sooner(n.retryAfter, change.RetryAfter)
	switch {
	case err != nil:
		n.retryAfter = timing.Sooner(n.retryAfter, retryInterval)
		return text.Line(err.Error(), maxErrorLength)
	case len(change.Writes) > 0:
		return change.Writes[0].Subject() + " is being written"
	case change.Pending != "":
		return "waiting for " + change.Pending
	default:
		return ""
	}
}
