package custom

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// content is the part of an object that a rewrite may change. Its JSON form is a
// script's obj.data, and the value of originalAnnotation.
type content struct {
	Spec        any               `json:"spec,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// contentOf returns a copy, without the annotations that hold the history.
func contentOf(object *unstructured.Unstructured) content {
	annotations := object.GetAnnotations()
	delete(annotations, originalAnnotation)
	delete(annotations, RewriteAnnotation)
	return content{Spec: runtime.DeepCopyJSONValue(object.Object["spec"]), Labels: object.GetLabels(), Annotations: annotations}
}

// in returns a copy of an object that has this content.
func (c content) in(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	delete(object.Object, "spec")
	if c.Spec != nil {
		object.Object["spec"] = runtime.DeepCopyJSONValue(c.Spec)
	}
	object.SetLabels(nilIfEmpty(c.Labels))
	object.SetAnnotations(nilIfEmpty(c.Annotations))
	return object
}

func (c content) equal(other content) bool {
	return reflect.DeepEqual(c.Spec, other.Spec) && maps.Equal(c.Labels, other.Labels) && maps.Equal(c.Annotations, other.Annotations)
}

// specCopy returns a spec that may be changed.
func (c content) specCopy() map[string]any {
	if spec, isMap := c.Spec.(map[string]any); isMap {
		return runtime.DeepCopyJSON(spec)
	}
	return map[string]any{}
}

func nilIfEmpty(values map[string]string) map[string]string {
	if len(values) == 0 {
		return nil
	}
	return values
}
