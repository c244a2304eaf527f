package fuzzing

import (
	"encoding/json"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/internal/crdschema"
)

// Schema loads the schema of one version of a CRD, or that of a field at its top.
func Schema(tb testing.TB, files fs.FS, path, version string, field ...string) *spec.Schema {
	tb.Helper()
	schema, err := crdschema.Load(files, path, version)
	if err != nil {
		tb.Fatal(err)
	}
	for _, name := range field {
		schema = new(schema.Properties[name])
	}
	return schema
}

// Words are, by the name of a field, values that mean something there. Nil leaves the field out.
type Words map[string][]any

// Any is the word that stands for whatever the field's schema allows.
type Any struct{}

// Object returns JSON that a schema accepts, with its defaults, as the API server would pass it
// on. It follows the schema, so fields that are yet to be added are covered too.
func (in *Input) Object(schema *spec.Schema, words Words) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		field, isRequired := schema.Properties[name], slices.Contains(schema.Required, name)
		var value any
		switch known := words[name]; {
		case len(known) > 0 && !in.OneIn(16):
			value = Pick(in, known...)
		case isRequired || in.OneIn(3):
			value = Any{}
		}
		if value == (Any{}) {
			value = in.value(&field, words)
		}
		// Texts are drawn without regard to their patterns.
		if text, isText := value.(string); isText && len(crdschema.Flaws(&field, text)) > 0 {
			if value = nil; isRequired {
				value = "a"
			}
		}
		if value == nil {
			value = field.Default
		}
		if value != nil {
			object[name] = runtime.DeepCopyJSONValue(value)
		}
	}
	return object
}

func (in *Input) value(schema *spec.Schema, words Words) any {
	isOpen, _ := schema.Extensions.GetBool("x-kubernetes-preserve-unknown-fields")
	switch {
	case len(schema.Enum) > 0:
		return Pick(in, schema.Enum...)
	case schema.Format == "date-time":
		return Pick(in, "2030-01-01T09:00:00.000000Z", "0001-01-01T00:00:01.000000Z", "9999-12-31T23:59:59.999999Z")
	case schema.Type.Contains("boolean"):
		return in.OneIn(2)
	case schema.Type.Contains("integer"), schema.Maximum != nil:
		least, most := int64(ptr.Deref(schema.Minimum, math.MinInt32)), int64(ptr.Deref(schema.Maximum, math.MaxInt32))
		return min(max(Pick(in, 0, 1, 2, 3, 50, least, most), least), most)
	case schema.Type.Contains("array"):
		return in.list(schema, words)
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
		return map[string]any{in.Text(): in.value(schema.AdditionalProperties.Schema, words)}
	case isOpen && schema.MaxProperties == nil || schema.AdditionalProperties != nil:
		return map[string]any{in.Text(): in.Text()}
	case schema.Type.Contains("object"):
		return in.Object(schema, words)
	case schema.MaxLength != nil && in.OneIn(8):
		return strings.Repeat(Pick(in, "a", "<", "世"), int(*schema.MaxLength))
	default:
		return in.Text()
	}
}

func (in *Input) list(schema *spec.Schema, words Words) []any {
	listType, _ := schema.Extensions.GetString("x-kubernetes-list-type")
	list := []any{}
	for range Pick(in, 1, 2, 3, 0) {
		item := in.value(schema.Items.Schema, words)
		isTaken := listType != "atomic" && slices.ContainsFunc(list, func(other any) bool { return keyOf(other) == keyOf(item) })
		if !isTaken {
			list = append(list, item)
		}
	}
	return list
}

// keyOf tells the items of a set, or of a list that is a map by name, apart.
func keyOf(item any) any {
	if object, isObject := item.(map[string]any); isObject {
		return object["name"]
	}
	return item
}

// As returns a value in another type, by way of its JSON.
func As[T any](tb testing.TB, value any) (converted T) {
	tb.Helper()
	if err := utiljson.Unmarshal(Encode(tb, value), &converted); err != nil {
		tb.Fatalf("%s is no %T: %v", Encode(tb, value), converted, err)
	}
	return converted
}

// Encode returns a value's JSON.
func Encode(tb testing.TB, value any) []byte {
	tb.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		tb.Fatal(err)
	}
	return encoded
}
