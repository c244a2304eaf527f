package hold

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
)

// Defaulter is an Overrider of a kind whose defaults the API server does not fill in before the webhook is called.
//
// Say a CloneSet is replaced by a manifest with no partition. OpenKruise's webhook comes after ours, finds the
// override, and so adds no default. A hold that saved no partition would hand back an object that OpenKruise refuses.
type Defaulter interface {
	// Defaults returns the values that absent fields stand for. A hold writes them out, and they stay after it.
	Defaults(object *unstructured.Unstructured) kube.Fields
}

// WithDefaults returns an object with its kind's defaults. It shares memory with the original.
func WithDefaults(adapter Overrider, object *unstructured.Unstructured) *unstructured.Unstructured {
	defaulter, hasDefaults := adapter.(Defaulter)
	if !hasDefaults {
		return object
	}
	absent := kube.Fields{}
	for path, value := range defaulter.Defaults(object) {
		if kube.Field(object, path) == nil {
			absent[path] = value
		}
	}
	return absent.Overlay(object)
}
