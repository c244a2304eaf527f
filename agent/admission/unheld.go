package admission

import (
	"context"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
)

// unheldHandler has the last word on a change of the template that is about to be stored with no hold.
// Another webhook may have made that change after the last call of ours, or while the agent was out of reach.
type unheldHandler struct {
	workloadHandler
}

func (h unheldHandler) Handle(ctx context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	rollout, isKruises, err := h.rolloutOf(ctx, stored, incoming)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	if rollout == nil || isKruises || hold.Of(incoming) != nil {
		return admission.Allowed("")
	}
	if kind, err := catalog.AdapterFor(stored, rollout.Spec.Style()); err != nil || !startsRelease(rollout, kind, stored, incoming, incoming) {
		return admission.Allowed("")
	}
	return admission.Denied("spec.template: another webhook has changed the template of " + kube.Describe(stored) +
		" too late for it to be held, so it would skip the steps of Rollout " + rollout.Name + ": write again")
}
