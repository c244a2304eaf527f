package hold

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// SetAside returns the template that was last written while a grant kept another, or nil.
func SetAside(object *unstructured.Unstructured) workload.Template {
	var template map[string]any
	if err := json.Unmarshal([]byte(object.GetAnnotations()[rollouts.SetAsideAnnotation]), &template); err != nil {
		return nil
	}
	return template
}

// KeepTemplate gives a write the stored template, and sets its own aside. It
// reports whether they differed. A write that leaves the template alone sets nothing aside.
func KeepTemplate(stored, incoming *unstructured.Unstructured) (bool, error) {
	kept, written := workload.TemplateInForce(stored), workload.TemplateInForce(incoming)
	kept.ApplyTo(incoming)
	if written.IsRestartOf(kept) {
		return written.Digest() != kept.Digest(), nil
	}
	encoded, err := json.Marshal(written)
	kube.SetAnnotation(incoming, rollouts.SetAsideAnnotation, string(encoded))
	return true, err
}
