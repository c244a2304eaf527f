package kube

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Fields maps dotted paths to JSON values. Nil stands for an absent field.
type Fields map[string]any

// ApplyTo writes the values into an object.
func (f Fields) ApplyTo(object *unstructured.Unstructured) {
	for path, value := range f {
		set(object.Object, strings.Split(path, "."), runtime.DeepCopyJSONValue(value))
	}
}

// Overlay returns an object as ApplyTo would leave it. That shares all else with the original, so it is only for reading.
func (f Fields) Overlay(object *unstructured.Unstructured) *unstructured.Unstructured {
	content := maps.Clone(object.Object)
	for path, value := range f {
		keys, parent := strings.Split(path, "."), content
		for _, key := range keys[:len(keys)-1] {
			shared, isMap := parent[key].(map[string]any)
			if !isMap {
				break
			}
			child := maps.Clone(shared)
			parent[key], parent = child, child
		}
		set(content, keys, value)
	}
	return &unstructured.Unstructured{Object: content}
}

// MatchedBy reports whether an object has all the values.
func (f Fields) MatchedBy(object *unstructured.Unstructured) bool {
	for path, value := range f {
		if !reflect.DeepEqual(Field(object, path), value) {
			return false
		}
	}
	return true
}

// Field returns the value at a dotted path, or nil. It is not a copy.
func Field(object *unstructured.Unstructured, path string) any {
	var value any = object.Object
	for key := range strings.SplitSeq(path, ".") {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// Int returns the number at a dotted path, or 0.
func Int(object *unstructured.Unstructured, path string) int32 {
	number, _ := Field(object, path).(int64)
	return int32(number) //nolint:gosec // The fields that are read are int32 in their schemas.
}

// String returns the text at a dotted path, or nothing.
func String(object *unstructured.Unstructured, path string) string {
	text, _ := Field(object, path).(string)
	return text
}

// Decode reads the block at a dotted path into a struct. One that is absent gives the zero value.
func Decode[T any](object *unstructured.Unstructured, path string) (decoded T, err error) {
	block, _ := Field(object, path).(map[string]any)
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(block, &decoded)
	return decoded, err
}

// JSON encodes a value that has nothing but JSON's own types, and so cannot fail to be encoded.
func JSON(value any) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // See above.
	return string(encoded)
}

// IsObserved reports whether an object's controller has seen its latest generation.
func IsObserved(object *unstructured.Unstructured) bool {
	observed, _ := Field(object, "status.observedGeneration").(int64)
	return observed >= object.GetGeneration()
}

// ConditionMessage returns the message of the first true condition whose type has a prefix, or nothing.
func ConditionMessage(object *unstructured.Unstructured, typePrefix string) string {
	conditions, _ := Field(object, "status.conditions").([]any)
	for _, item := range conditions {
		condition, _ := item.(map[string]any)
		if conditionType, _ := condition["type"].(string); strings.HasPrefix(conditionType, typePrefix) && condition["status"] == "True" {
			message, _ := condition["message"].(string)
			return message
		}
	}
	return ""
}

// set also drops the maps that a removal leaves empty: an empty block is not
// always as valid as an absent one.
func set(object map[string]any, path []string, value any) {
	key := path[0]
	if len(path) > 1 {
		child, isMap := object[key].(map[string]any)
		if !isMap {
			child = map[string]any{}
		}
		set(child, path[1:], value)
		if len(child) > 0 {
			value = child
		}
	}
	if value == nil {
		delete(object, key)
		return
	}
	object[key] = value
}

// Annotation returns an annotation, or nothing. Unlike GetAnnotations, it does not copy them all.
func Annotation(object *unstructured.Unstructured, key string) string {
	value, _, _ := unstructured.NestedString(object.Object, "metadata", "annotations", key)
	return value
}

// SetAnnotation sets an annotation, or removes it if the value is empty.
func SetAnnotation(object *unstructured.Unstructured, key, value string) {
	set(object.Object, []string{"metadata", "annotations", key}, nilIfEmpty(value))
}

// SetLabel sets a label, or removes it if the value is empty.
func SetLabel(object *unstructured.Unstructured, key, value string) {
	set(object.Object, []string{"metadata", "labels", key}, nilIfEmpty(value))
}

func nilIfEmpty(value string) any {
	if value == "" {
		return nil
	}
	return value
}
