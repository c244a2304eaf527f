package admission

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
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
	reader client.Reader
}

func (h workloadHandler) Handle(ctx context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	isDryRun := ptr.Deref(request.DryRun, false)
	if isDryRun && hold.AnswerProbe(incoming) {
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
	if len(claimants) > 0 && Intercepts(&claimants[0]) {
		rollout = &claimants[0]
		takeover.Unmark(incoming)
	}

	admitted, warning, err := Admit(rollout, stored, incoming)
	if err != nil {
		response := admission.Denied(fmt.Sprintf("%s is invalid: %s", ref, err))
		response.Result.Code, response.Result.Reason = http.StatusUnprocessableEntity, "Invalid"
		return response
	}
	response := patched(request, admitted)
	// A second call for the same write has nothing to patch.
	if !isDryRun && len(response.Patches) > 0 {
		logAnswer(ctx, stored, admitted, warning)
	}
	if warning != "" {
		return response.WithWarnings(warning)
	}
	if len(claimants) == 0 && hold.Of(admitted) != nil {
		return response.WithWarnings(fmt.Sprintf("%s is still held for a deleted Rollout: remove the annotation %s to let it roll",
			ref, rollouts.InProgressAnnotation))
	}
	return response
}

// logAnswer logs a deferral, or the start or end of a hold. The request's logger has the object and the user.
func logAnswer(ctx context.Context, stored, admitted *unstructured.Unstructured, warning string) {
	before, after, template := hold.Of(stored), hold.Of(admitted), hold.TemplateOf(admitted).Digest()
	log := ctrl.LoggerFrom(ctx).WithValues("revision", template)
	switch {
	case warning != "":
		log.Info("Kept the stored template", "cause", "the written one is deferred", "deferred", hold.Deferred(admitted))
	case after != nil && (before == nil || template != hold.TemplateOf(stored).Digest()):
		log.Info("Held a change", "attempt", after.Attempt, "cause", "it starts a release", "rollout", after.Rollout, "from", after.From)
	case after == nil && before != nil:
		log.Info("Ended a hold", "attempt", before.Attempt, "cause", "no Rollout drives the workload")
	}
}

// Intercepts reports whether writes to a Rollout's workload are held. That lasts until a deleted or disabled
// Rollout has given its routes back, or a revert could take away the pods that they lead to.
func Intercepts(rollout *rollouts.Rollout) bool {
	return rollout.IsActive() || rollout.Status.Traffic != nil
}

// Admit returns what is to be stored for a write, and any warning for the writer. It may
// change incoming. Rollout is nil if the workload has none that Intercepts.
func Admit(rollout *rollouts.Rollout, stored, incoming *unstructured.Unstructured) (admitted *unstructured.Unstructured, warning string, err error) {
	written := workload.TemplateInForce(incoming)
	if hold.AnswerDeferred(stored, incoming) {
		warning = fmt.Sprintf("%s keeps its pod template, because template %s was rolled back or waits for its turn: "+
			"retry the release, or remove the annotation %s", kube.Describe(stored), hold.Deferred(stored), rollouts.DeferredAnnotation)
	}
	if admitted, err = intercept(rollout, stored, incoming); err != nil {
		return nil, "", err
	}
	// The stored template stands in for a deferred one, and for the owner's during a hold.TemplateSwap.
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
		claim = workload.Hold{Rollout: rollout.Name, Style: rollout.Spec.Style(), FromIsStable: hold.FollowsRollback(rollout, stored)}
	case earlier != nil:
		claim.Rollout = earlier.Rollout
	case hold.Of(incoming) == nil:
		return incoming, nil
	}
	kind, err := catalog.AdapterFor(stored, claim.Style)
	if err != nil && earlier != nil && hold.Of(incoming) != nil {
		return nil, fmt.Errorf("metadata.annotations[%s]: %w: remove the annotation", rollouts.HoldAnnotation, err)
	}
	if err != nil {
		return incoming, nil //nolint:nilerr // The Rollout's status says why it cannot drive the workload, and this write may fix that.
	}

	intent := hold.Intent(kind, stored, incoming)
	var holds bool
	switch {
	case rollout != nil:
		holds = earlier != nil || startsRelease(rollout, kind, stored, incoming, intent)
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
	claim.FromIsStable = claim.FromIsStable || kind.Summarize(stored).Complete
	return hold.Apply(kind, stored, intent, claim)
}

// startsRelease reports whether a write to a workload that is not held must be.
func startsRelease(rollout *rollouts.Rollout, kind adapter.Adapter, stored, incoming, intent *unstructured.Unstructured) bool {
	if kind.Summarize(stored).UpdatedByOwner || kind.Summarize(intent).UpdatedByOwner {
		return false
	}
	before, after := hold.TemplateOf(stored), hold.TemplateOf(intent)
	id := incoming.GetAnnotations()[rollouts.RolloutIDKey]
	switch {
	case rollout.Spec.Grant != nil:
		return !after.IsRestartOf(before)
	case stored.GetGeneration() == 1 && hold.IsAtZero(stored):
		// It was created at zero replicas, perhaps with a placeholder image, so no revision has run.
		return false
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

// swapHandler leaves the fields of the agent's own swap of a template to the owner's tool, in the same write.
type swapHandler struct{}

func (swapHandler) Handle(_ context.Context, request admission.Request) admission.Response {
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
