package hold

import (
	"cmp"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// deferral marks a template that a tool still applies, and that must not be stored: it was
// rolled back or superseded, or waits for a rollback to end.
//
// Say Git has v2, and the link has stored v1 and deferred v2. The annotation is in the tool's
// merge base and not in Git, so each apply removes it. For an apply of v2 the webhook puts back
// v1 and the annotation. For an apply of v1 it is not even called, and the link sees the revert.
type deferral struct {
	// Digest is that of the template as it was given, and WithoutRestart the one by which a write is matched.
	Digest         string `json:"digest"`
	WithoutRestart string `json:"withoutRestart"`
	// RolloutID is the workload's when the template was deferred or last written. A tool whose
	// merge base is out of reach, such as client-side Helm, shows a revert only by changing it.
	RolloutID string `json:"rolloutID,omitempty"`
}

// deferralOf returns the zero value if an object has no mark, or a void one.
func deferralOf(object *unstructured.Unstructured) deferral {
	var mark deferral
	encoded := kube.Annotation(object, rollouts.DeferredAnnotation)
	if encoded == "" || json.Unmarshal([]byte(encoded), &mark) != nil || mark.RolloutID != RolloutID(object) {
		return deferral{}
	}
	return mark
}

// applyTo marks an object under its present rollout id. The zero value removes the mark.
func (d deferral) applyTo(object *unstructured.Unstructured) {
	var encoded string
	if d.Digest != "" {
		d.RolloutID = RolloutID(object)
		encoded = kube.JSON(d)
	}
	kube.SetAnnotation(object, rollouts.DeferredAnnotation, encoded)
}

// RolloutID returns the owner's name for a workload's release, if any.
func RolloutID(object metav1.Object) string {
	return cmp.Or(object.GetLabels()[rollouts.RolloutIDKey], object.GetAnnotations()[rollouts.RolloutIDKey])
}

// Deferred returns the digest of an object's deferred template, or nothing.
func Deferred(object *unstructured.Unstructured) string {
	return deferralOf(object).Digest
}

// Defer marks a template as deferred. Nil removes the mark.
func Defer(object *unstructured.Unstructured, template workload.Template) {
	var mark deferral
	if template != nil {
		mark = deferral{Digest: template.Digest(), WithoutRestart: template.WithoutRestart().Digest()}
	}
	mark.applyTo(object)
}

// AnswerDeferred gives a write of the deferred template the stored one, and reports whether it did.
// Any write is left with the stored mark or with none, so that none can forge or resurrect one.
func AnswerDeferred(stored, incoming *unstructured.Unstructured) bool {
	mark, written := deferralOf(stored), workload.TemplateInForce(incoming)
	keepsTemplate := written.IsRestartOf(workload.TemplateInForce(stored))
	if !keepsTemplate && written.WithoutRestart().Digest() == mark.WithoutRestart {
		workload.TemplateInForce(stored).ApplyTo(incoming)
		mark.applyTo(incoming)
		// Without the label, which a replaced manifest lacks, the webhook would not see the next write.
		kube.SetLabel(incoming, rollouts.WorkloadTypeLabel, stored.GetLabels()[rollouts.WorkloadTypeLabel])
		return true
	}
	if !keepsTemplate || Deferred(incoming) == "" {
		mark = deferral{}
	}
	mark.applyTo(incoming)
	return false
}

// WithTemplate returns a workload with another template, held, and with deferred as its
// deferred template, which may be nil. If only the latter changes, no hold starts.
func WithTemplate(adapter Overrider, stored *unstructured.Unstructured, template, deferred workload.Template, claim workload.Hold) (*unstructured.Unstructured, error) {
	intent := AsOwnerWrote(stored)
	template.ApplyTo(intent)
	Defer(intent, deferred)
	if Of(stored) == nil && template.Digest() == TemplateOf(stored).Digest() {
		return intent, nil
	}
	return Apply(adapter, stored, intent, claim)
}
