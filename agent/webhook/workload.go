package webhook

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// workloadHandler holds changes to workloads.
type workloadHandler struct {
	// reader is not cached: a Rollout counts from the moment that it is stored.
	reader client.Reader
}

func (h workloadHandler) Handle(ctx context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if request.DryRun != nil && *request.DryRun && hold.AnswerProbe(incoming) {
		return patched(request, incoming)
	}

	switch theirs, err := takeover.Intercepts(ctx, h.reader, stored, incoming); {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	case theirs:
		return admission.Allowed("left to Kruise Rollouts")
	}

	ref := rollouts.ObjectRef{APIVersion: stored.GetAPIVersion(), Kind: stored.GetKind(), Name: stored.GetName()}
	claimants, err := hold.Claimants(ctx, h.reader, request.Namespace, ref)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	var rollout *rollouts.Rollout
	if len(claimants) > 0 && claimants[0].IsActive() {
		rollout = &claimants[0]
		takeover.Unmark(incoming)
	}

	admitted, warning, err := Admit(rollout, stored, incoming, time.Now())
	if err != nil {
		return invalid(fmt.Sprintf("%s is invalid: %s", ref, err))
	}
	response := patched(request, admitted)
	if warning != "" {
		return response.WithWarnings(warning)
	}
	if len(claimants) == 0 && hold.Of(admitted) != nil {
		return response.WithWarnings(fmt.Sprintf("%s is still held for a deleted Rollout: remove the annotation %s to let it roll",
			ref, rollouts.InProgressAnnotation))
	}
	return response
}

// Admit returns what is to be stored for a write, and any warning for the writer. It may
// change incoming. Rollout is nil if the workload has no active one.
func Admit(rollout *rollouts.Rollout, stored, incoming *unstructured.Unstructured, now time.Time) (admitted *unstructured.Unstructured, warning string, err error) {
	written := workload.TemplateInForce(incoming)
	if hold.AnswerDeferred(stored, incoming) {
		warning = fmt.Sprintf("%s keeps its pod template, because template %s was rolled back or waits for its turn: "+
			"retry the release, or remove the annotation %s", kube.Describe(stored), hold.Deferred(stored), rollouts.DeferredAnnotation)
	} else if warning, err = keepTemplate(rollout, stored, incoming, now); err != nil {
		return nil, "", err
	}
	if admitted, err = intercept(rollout, stored, incoming); err != nil {
		return nil, "", err
	}
	if inForce := workload.TemplateInForce(admitted).Digest(); inForce != written.Digest() && inForce == workload.TemplateInForce(stored).Digest() {
		hold.KeepMergeBase(stored, admitted, written)
	}
	return admitted, warning, nil
}

// intercept holds a write, or ends its hold.
func intercept(rollout *rollouts.Rollout, stored, incoming *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	earlier := hold.Of(stored)
	claim := workload.Hold{Style: rollouts.StylePartition}
	switch {
	case rollout != nil:
		claim = workload.Hold{Rollout: rollout.Name, Style: rollout.Spec.Style()}
	case earlier != nil:
		claim.Rollout = earlier.Rollout
	case hold.Of(incoming) == nil:
		return incoming, nil
	}
	adapter, err := catalog.AdapterFor(stored, claim.Style)
	switch {
	case err != nil && (earlier == nil || hold.Of(incoming) == nil):
		// The Rollout's status says why it cannot drive the workload. This may be the write that mends that.
		return incoming, nil
	case err != nil:
		return nil, fmt.Errorf("metadata.annotations[%s]: %w: remove the annotation", rollouts.HoldAnnotation, err)
	}

	intent := hold.Intent(adapter, stored, incoming)
	var holds bool
	switch {
	case rollout != nil:
		holds = earlier != nil || startsRelease(rollout, adapter, stored, incoming, intent)
		if label, labelled := stored.GetLabels()[rollouts.WorkloadTypeLabel]; labelled && (earlier != nil || intent.GetLabels()[rollouts.WorkloadTypeLabel] == "") {
			kube.SetLabel(intent, rollouts.WorkloadTypeLabel, label)
		}
	case earlier != nil:
		// With no Rollout to end it, a hold ends by a revert or by the removal of its marker.
		holds = isMarked(incoming) && hold.TemplateOf(intent).Digest() != earlier.From
	}
	if !holds {
		return intent, nil
	}
	return hold.Apply(adapter, stored, intent, claim)
}

// startsRelease reports whether a write to a workload that is not held must be.
func startsRelease(rollout *rollouts.Rollout, adapter adapter.Adapter, stored, incoming, intent *unstructured.Unstructured) bool {
	// The status of a write is ignored, so a replaced manifest has none.
	next := intent.DeepCopy()
	kube.Fields{"status": kube.Field(stored, "status")}.ApplyTo(next)
	if !adapter.Summarize(stored).UpdatesPods || !adapter.Summarize(next).UpdatesPods {
		return false
	}
	before, after := hold.TemplateOf(stored), hold.TemplateOf(intent)
	id := incoming.GetAnnotations()[rollouts.RolloutIDKey]
	switch {
	case rollout.Spec.Grant != nil:
		return !after.IsRestartOf(before)
	case hold.Deferred(incoming) != "" && after.Digest() == before.Digest():
		// The deferred template starts no release, even under a new rollout id.
		return false
	case isMarked(incoming) && hold.Of(incoming) == nil:
		return true
	case id != "":
		return id != stored.GetAnnotations()[rollouts.RolloutIDKey]
	default:
		return after.Digest() != before.Digest()
	}
}

func isMarked(object *unstructured.Unstructured) bool {
	_, marked := object.GetAnnotations()[rollouts.InProgressAnnotation]
	return marked
}

// transferSwapped leaves the fields of the agent's own swap of a template to the owner's tool, in the same write.
func transferSwapped(_ context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	incoming.SetManagedFields(hold.TransferSwapped(stored.GetManagedFields(), incoming.GetManagedFields()))
	return patched(request, incoming)
}

func decodeUpdate(request admission.Request) (stored, incoming *unstructured.Unstructured, err error) {
	stored, incoming = &unstructured.Unstructured{}, &unstructured.Unstructured{}
	return stored, incoming, errors.Join(stored.UnmarshalJSON(request.OldObject.Raw), incoming.UnmarshalJSON(request.Object.Raw))
}

func patched(request admission.Request, object *unstructured.Unstructured) admission.Response {
	raw, err := object.MarshalJSON()
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, raw)
}

func invalid(message string) admission.Response {
	response := admission.Denied(message)
	response.Result.Code, response.Result.Reason = http.StatusUnprocessableEntity, "Invalid"
	return response
}
