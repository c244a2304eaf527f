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

// Warnings names what the providers of an entry cannot express of a step. It reads nothing.
func Warnings(routing rollouts.TrafficRouting, split *rollouts.TrafficSplit, step *field.Path) (warnings []string) {
	for _, ref := range routing.CustomNetworkRefs {
		warnings = append(warnings, custom.Warnings(ref, split, step)...)
	}
	if routing.Ingress != nil {
		warnings = append(warnings, ingress.Warnings(*routing.Ingress, split, step)...)
	}
	if routing.Gateway != nil {
		warnings = append(warnings, gateway.Warnings(split, step)...)
	}
	return warnings
}
