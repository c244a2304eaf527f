// Package routers knows every traffic provider, so that its callers need know none.
package routers

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom"
	"github.com/fleetroll/fleetroll/agent/traffic/gateway"
	"github.com/fleetroll/fleetroll/agent/traffic/ingress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// For returns the routers of an entry, in the order in which they are applied.
func For(scope traffic.Scope, routing rollouts.TrafficRouting) []traffic.Router {
	var all []traffic.Router
	for _, ref := range routing.CustomNetworkRefs {
		all = append(all, custom.New(scope, ref))
	}
	if routing.Ingress != nil {
		all = append(all, ingress.New(scope, *routing.Ingress))
	}
	if routing.Gateway != nil {
		all = append(all, gateway.New(scope, *routing.Gateway))
	}
	return all
}

// Validate reports what the providers of an entry cannot express of a step. It reads
// nothing. OwnService is false if the canary has no Service of its own.
func Validate(routing rollouts.TrafficRouting, split *rollouts.TrafficSplit, ownService bool, step *field.Path) (warnings []string, errs field.ErrorList) {
	add := func(moreWarnings []string, moreErrs field.ErrorList) {
		warnings, errs = append(warnings, moreWarnings...), append(errs, moreErrs...)
	}
	for _, ref := range routing.CustomNetworkRefs {
		add(custom.Validate(ref, split, step))
	}
	if routing.Ingress != nil {
		add(ingress.Validate(*routing.Ingress, split, step))
	}
	if routing.Gateway != nil {
		add(gateway.Validate(split, ownService, step))
	}
	return warnings, errs
}
