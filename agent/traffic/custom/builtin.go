package custom

import (
	"context"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// virtualService rewrites an Istio VirtualService.
type virtualService struct {
	scope traffic.Scope
	// split is the one that is being planned, or nil.
	split *rollouts.TrafficSplit
}

func (v virtualService) rewrite(_ context.Context, data content, next *rewriteState) (content, error) {
	spec := data.specCopy()
	for _, backend := range v.backends(*next) {
		if err := backend.Split(spec, next.Shares[backend.Stable].Split); err != nil {
			return content{}, err
		}
	}
	data.Spec = spec
	return data, nil
}

func (v virtualService) revert(live content, last history) content {
	if live.Spec == nil || last.original != nil && (len(last.Shares) == 0 || live.equal(last.written)) {
		return undoChanges(live, last)
	}
	spec := live.specCopy()
	if last.original == nil {
		istio.Backend{Namespace: v.scope.Namespace, Stable: v.scope.StableService, Canary: v.scope.CanaryService}.DropLeftovers(spec, v.split)
	} else {
		v.backends(last.rewriteState).Revert(spec, last.original.specCopy(), last.written.specCopy())
	}
	live.Spec = spec
	return live
}

func (v virtualService) backends(r rewriteState) istio.Backends {
	var backends istio.Backends
	for _, service := range r.services() {
		backends = append(backends, istio.Backend{Namespace: v.scope.Namespace, Stable: service, Canary: r.Shares[service].CanaryService})
	}
	return backends
}

// destinationRule rewrites an Istio DestinationRule.
type destinationRule struct{}

func (destinationRule) rewrite(_ context.Context, data content, _ *rewriteState) (content, error) {
	spec := data.specCopy()
	istio.AddCanarySubset(spec)
	data.Spec = spec
	return data, nil
}

func (destinationRule) revert(live content, last history) content {
	return undoChanges(live, last)
}
