package custom

import (
	"cmp"
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// For returns the routers of an entry's network objects.
func For(scope traffic.Scope, routing rollouts.TrafficRouting, clock clock.PassiveClock) (all []traffic.Router) {
	var pair bySubset
	bySubsets := scope.CanaryService == scope.StableService
	for _, ref := range routing.CustomNetworkRefs {
		switch r, kind := newRouter(scope, ref), ref.GroupVersionKind().GroupKind(); {
		case bySubsets && kind == istio.DestinationRuleKind:
			pair.rules = append(pair.rules, r)
		case bySubsets && kind == istio.VirtualServiceKind:
			pair.routes = append(pair.routes, r)
		default:
			all = append(all, r)
		}
	}
	if len(pair.routes) > 0 {
		for i := range pair.rules {
			pair.rules[i].pace = &pace{clock: clock, grace: time.Duration(routing.GracePeriod()) * time.Second}
		}
	}
	if len(pair.rules)+len(pair.routes) > 0 {
		all = append(all, pair)
	}
	return all
}

// bySubset routes through DestinationRules and the VirtualServices that name their subset. Proxies learn of
// the two apart, and fail a request for a subset that they do not know. So that comes first, and goes last.
type bySubset struct {
	rules, routes []router
}

// Plan implements traffic.Router.
func (b bySubset) Plan(ctx context.Context, split *rollouts.TrafficSplit) (traffic.Change, error) {
	first, second := b.rules, b.routes
	if split == nil {
		first, second = second, first
	}
	now, err := traffic.PlanAll(ctx, first, split)
	then, thenErr := traffic.PlanAll(ctx, second, split)
	if err != nil || len(now.Writes) > 0 || now.Pending != "" {
		return now, errors.Join(err, thenErr)
	}
	return then, thenErr
}

// pace keeps a grace period between a subset and its route. Its times are in the DestinationRule's history, so they outlast a restart.
type pace struct {
	clock clock.PassiveClock
	grace time.Duration
}

// next returns the share to write in the place of a held one, and how long to wait after that. A nil pace never waits.
func (p *pace) next(wanted, held share) (share, time.Duration) {
	if p == nil {
		return wanted, 0
	}
	now := p.clock.Now()
	switch {
	case wanted.Split != nil && held.Split != nil:
		wanted.AddedAt = held.AddedAt
	case wanted.Split != nil:
		wanted.AddedAt = timing.MicroStamp(now)
	case held.Split != nil:
		held.UnusedSince = cmp.Or(held.UnusedSince, timing.MicroStamp(now))
		if wait := p.left(held.UnusedSince, now); wait > 0 {
			return held, wait
		}
	}
	return wanted, p.left(wanted.AddedAt, now)
}

// left returns what is left of a grace period. It does not wait out a jump of the clock.
func (p *pace) left(since *metav1.MicroTime, now time.Time) time.Duration {
	if since == nil || p.grace == 0 || since.After(now.Add(time.Second)) {
		return 0
	}
	return max(0, since.Add(p.grace).Sub(now))
}
