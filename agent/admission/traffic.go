package admission

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic/network"
)

// trafficHandler merges a release's share into others' writes to its Services and routes. It refuses none.
type trafficHandler struct {
	client client.Client
}

func (h trafficHandler) Handle(ctx context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Allowed(err.Error())
	}
	if err := network.Keep(ctx, client.WithFieldOwner(h.client, kube.EngineManager), stored, incoming); err != nil {
		return patched(request, incoming).WithWarnings(fmt.Sprintf("%s is stored without the release's share of the traffic: %s", kube.Describe(stored), err))
	}
	return patched(request, incoming)
}

// routeOwnerHandler leaves the fields that the agent writes in a Service or a route to the owner's tool, in the same write.
// A selector and a list of rules are each one field, and the API server finds an apply's conflicts before it calls any webhook.
type routeOwnerHandler struct{}

func (routeOwnerHandler) Handle(_ context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Allowed(err.Error())
	}
	incoming.SetManagedFields(kube.Owners(incoming.GetManagedFields()).Returned(stored.GetManagedFields()))
	return patched(request, incoming)
}
