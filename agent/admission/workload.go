package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// workloadHandler holds changes to workloads.
type workloadHandler struct {
	client client.Client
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
	rollout, isKruises, err := h.rolloutOf(ctx, stored, incoming)
	if isKruises {
		return admission.Allowed("left to Kruise Rollouts")
	}
	stored, storedErr := hold.Expand(ctx, h.client, stored)
	incoming, incomingErr := hold.Expand(ctx, h.client, incoming)
	if err := errors.Join(err, storedErr, incomingErr); err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}

	write := hold.Write{Stored: stored, Incoming: incoming, Manager: managerOf(request)}
	if isDryRun {
		write.PreviewClientSideApply()
	}
	admitted, warning, err := Admit(rollout, write)
	if err != nil {
		response := admission.Denied(fmt.Sprintf("%s is invalid: %s", kube.Describe(stored), err))
		response.Result.Code, response.Result.Reason = http.StatusUnprocessableEntity, "Invalid"
		return response
	}
	storable, large := hold.Shrink(admitted)
	response := patched(request, storable)
	if !isDryRun {
		if err := hold.SaveTemplates(ctx, h.client, storable, large...); err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		h.clearStalled(ctx, rollout, stored, admitted)
		// A second call for the same write has nothing to patch.
		if len(response.Patches) > 0 {
			logAnswer(ctx, stored, admitted, warning)
		}
	}
	if warning == "" && rollout == nil && hold.Of(admitted) != nil {
		warning = fmt.Sprintf("%s is still held for a deleted Rollout: to let it roll, resume it or set its partition, or remove the annotation %s",
			kube.Describe(stored), rollouts.InProgressAnnotation)
	}
	if warning != "" {
		return response.WithWarnings(warning)
	}
	return response
}

// rolloutOf returns the Rollout that Intercepts a write, if any.
func (h workloadHandler) rolloutOf(ctx context.Context, stored, incoming *unstructured.Unstructured) (rollout *rollouts.Rollout, isKruises bool, err error) {
	if isKruises, err := takeover.Intercepts(ctx, h.client, stored, incoming); isKruises || err != nil {
		return nil, isKruises, err
	}
	claimants, err := hold.Claimants(ctx, h.client, stored.GetNamespace(), refTo(stored))
	if len(claimants) == 0 || !Intercepts(&claimants[0]) {
		return nil, false, err
	}
	return &claimants[0], false, nil
}

// clearStalled takes back a Rollout's failure within the write of a fix or a revert. If the write fails, the engine sets it again.
func (h workloadHandler) clearStalled(ctx context.Context, rollout *rollouts.Rollout, stored, admitted *unstructured.Unstructured) {
	if rollout == nil || rollout.Spec.Grant != nil || rollout.Status.Condition(rollouts.ConditionStalled).Status != corev1.ConditionTrue {
		return
	}
	if hold.TemplateOf(stored).Digest() == hold.TemplateOf(admitted).Digest() && hold.Deferred(stored) == hold.Deferred(admitted) {
		return
	}
	rollout.Status = status.WorkloadChanged(rollout, time.Now())
	if err := h.client.Status().Update(ctx, rollout, client.FieldOwner(kube.EngineManager)); err != nil {
		ctrl.LoggerFrom(ctx).Info("Cannot clear the condition Stalled yet", "cause", err)
	}
}

func refTo(object *unstructured.Unstructured) rollouts.ObjectRef {
	return rollouts.ObjectRef{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()}
}

func managerOf(request admission.Request) string {
	var options metav1.UpdateOptions
	// Without options there is no manager.
	_ = json.Unmarshal(request.Options.Raw, &options)
	return options.FieldManager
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
// change the incoming object. Rollout is nil if the workload has none that Intercepts.
func Admit(rollout *rollouts.Rollout, write hold.Write) (admitted *unstructured.Unstructured, warning string, err error) {
	stored, incoming := write.Stored, write.Incoming
	catalog.SpellAsStored(stored, incoming)
	if err := write.RebasePatch(); err != nil {
		return nil, "", err
	}
	write.TakeStatedValues()
	if rollout == nil {
		write.EndHoldIfLifted()
	} else {
		takeover.Unmark(incoming)
	}
	written := workload.TemplateInForce(incoming)
	if hold.AnswerDeferred(stored, incoming) {
		warning = fmt.Sprintf("%s keeps its pod template, because template %s was rolled back or waits for its turn: "+
			"retry the release, or remove the annotation %s", kube.Describe(stored), hold.Deferred(stored), rollouts.DeferredAnnotation)
	}
	if admitted, err = intercept(rollout, write); err != nil {
		return nil, "", err
	}
	// The stored template stands in for a deferred one, and for the owner's during a hold.TemplateSwap.
	if inForce := workload.TemplateInForce(admitted).Digest(); inForce != written.Digest() && inForce == workload.TemplateInForce(stored).Digest() {
		hold.KeepMergeBase(stored, admitted, written)
	}
	return admitted, warning, nil
}

// intercept holds a write, or ends its hold.
func intercept(rollout *rollouts.Rollout, write hold.Write) (*unstructured.Unstructured, error) {
	stored, incoming := write.Stored, write.Incoming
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
		// With no Rollout to end it, a hold ends by a revert, or by the removal of its marker, which a resume stands for.
		holds = isMarked(incoming) && hold.TemplateOf(intent).Digest() != earlier.From
	}
	if !holds {
		return intent, nil
	}
	claim.FromIsStable, claim.Applied = claim.FromIsStable || kind.Summarize(stored).Complete, write.IsApply()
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
	default:
		return after.Digest() != before.Digest() || id != "" && id != stored.GetAnnotations()[rollouts.RolloutIDKey]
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
