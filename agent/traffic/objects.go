package traffic

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
)

// Objects returns a new slice of the objects in a JSON list. They are not copies.
func Objects(list any) (objects []map[string]any) {
	items, _ := list.([]any)
	for _, item := range items {
		if object, isObject := item.(map[string]any); isObject {
			objects = append(objects, object)
		}
	}
	return objects
}

// List returns objects as a JSON list.
func List(objects []map[string]any) []any {
	items := make([]any, len(objects))
	for i, object := range objects {
		items[i] = object
	}
	return items
}

// Recall decodes what Remember has stored. It takes a damaged annotation as a lost one, which the next write replaces.
func Recall[T any](object *unstructured.Unstructured, annotation string) T {
	var value, none T
	if json.Unmarshal([]byte(object.GetAnnotations()[annotation]), &value) != nil {
		return none
	}
	return value
}

// Remember stores plain data in an annotation.
func Remember(object *unstructured.Unstructured, annotation string, value any) {
	encoded, _ := json.Marshal(value) // Plain data always encodes.
	kube.SetAnnotation(object, annotation, string(encoded))
}
