package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/validation/spec"
	strictjson "sigs.k8s.io/json"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/internal/crdschema"
)

var (
	schema = sync.OnceValues(func() (*spec.Schema, error) {
		return crdschema.Load(config.Hub, "hub/crd/fleetroll.io_fleetrollouts.yaml", fleet.GroupVersion.Version)
	})
	// embedded matches the names of Go structs in a field's path.
	embedded = regexp.MustCompile(`\b([A-Z]\w*|fields)\.`)
)

func decode(object *unstructured.Unstructured) (Document, error) {
	document := Document{Written: object}
	if object.GroupVersionKind() != fleet.GroupVersion.WithKind(kind) {
		return document, fmt.Errorf("write kind: %s and apiVersion: %s, not %q and %q", kind, fleet.GroupVersion, object.GetKind(), object.GetAPIVersion())
	}
	known, err := schema()
	if err != nil {
		return document, err
	}
	// The decoder would miss those inside a pause or a gate, which read themselves.
	if unknown := crdschema.UnknownFields(known, object.Object); len(unknown) > 0 {
		return document, fmt.Errorf("unknown field %q", unknown[0])
	}
	encoded, err := object.MarshalJSON()
	if err != nil {
		return document, err
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, &document.FleetRollout)
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return document, fmt.Errorf("%s: %s", embedded.ReplaceAllString(mismatch.Field, ""), remedy(mismatch))
	}
	if err == nil && len(unknown) == 0 && document.Name == "" {
		err = errors.New("metadata.name is missing")
	}
	return document, errors.Join(append(unknown, err)...)
}

func remedy(mismatch *json.UnmarshalTypeError) string {
	switch wanted := mismatch.Type.Kind(); {
	case strings.HasSuffix(mismatch.Field, "steps.traffic"):
		return "write a percentage, such as 20%"
	case wanted == reflect.String && (mismatch.Value == "array" || mismatch.Value == "object"):
		return "write one text, in quotes if it has brackets or colons"
	case wanted == reflect.String:
		return "put the value in quotes"
	case wanted == reflect.Bool:
		return "write true or false, without quotes"
	case wanted == reflect.Slice:
		return "write a list, such as [a, b]"
	case wanted == reflect.Struct, wanted == reflect.Map:
		return "write fields under it, each as name: value"
	default:
		return fmt.Sprintf("write a whole number that fits in %d bits, without quotes or a unit", mismatch.Type.Size()*8)
	}
}
