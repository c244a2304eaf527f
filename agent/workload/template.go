package workload

import (
	"crypto/sha256"
	"encoding/json"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand" //nolint:depguard // SafeEncodeString is an encoding, and draws no random number.

	"github.com/fleetroll/fleetroll/apis/podtemplate"
)

const (
	digestLength          = 10
	restartedAtAnnotation = "kubectl.kubernetes.io/restartedAt"
)

var placementFields = []string{"spec.nodeName", "spec.nodeSelector", "spec.affinity.nodeAffinity", "spec.tolerations", "spec.hostNetwork"}

// Template is a pod template as the API server serves it.
type Template map[string]any

// TemplateInForce returns a copy of an object's spec.template, without the
// revision label that a controller may have added.
func TemplateInForce(object *unstructured.Unstructured) Template {
	template, _, _ := unstructured.NestedMap(object.Object, "spec", "template")
	return Template(template).without("metadata", "labels", appsv1.DefaultDeploymentUniqueLabelKey)
}

// DigestInForce returns the digest of TemplateInForce, and spares the copy.
func DigestInForce(object *unstructured.Unstructured) string {
	template, _ := lookup(object.Object, "spec.template").(map[string]any)
	return Template(template).without("metadata", "labels", appsv1.DefaultDeploymentUniqueLabelKey).Digest()
}

// ApplyTo makes the template an object's spec.template.
func (t Template) ApplyTo(object *unstructured.Unstructured) {
	// It fails only if spec is not a map, and such an object is no workload.
	_ = unstructured.SetNestedMap(object.Object, t, "spec", "template")
}

// Digest identifies the template. It is taken from the served JSON, so it does
// not depend on the version of this program's types.
func (t Template) Digest() string {
	// Servers before 1.34 write this field as null, and later ones omit it.
	return Digest(t.without("metadata", "creationTimestamp"))
}

// Digest returns a short name for a JSON value that is fit for names and labels.
func Digest(value any) string {
	encoded, _ := json.Marshal(value) //nolint:errchkjson // Callers pass what was decoded from JSON.
	sum := sha256.Sum256(encoded)
	for i := range sum {
		// SafeEncodeString reads runes, so each byte must be one.
		sum[i] &= 0x7f
	}
	return rand.SafeEncodeString(string(sum[:digestLength]))
}

// IsRestartOf reports whether only `kubectl rollout restart` tells two templates apart.
func (t Template) IsRestartOf(other Template) bool {
	return t.WithoutRestart().Digest() == other.WithoutRestart().Digest()
}

// WithoutRestart returns the template less the annotation of `kubectl rollout restart`.
func (t Template) WithoutRestart() Template {
	return t.without("metadata", "annotations", restartedAtAnnotation)
}

// Placement returns a digest of the fields that say on which nodes the pods may run.
func (t Template) Placement() string {
	values := make([]any, len(placementFields))
	for i, path := range placementFields {
		values[i] = lookup(t, path)
	}
	return Digest(values)
}

// Images returns the images of the containers and init containers, by name.
func (t Template) Images() map[string]string {
	images := map[string]string{}
	for name, container := range podtemplate.Containers(t) {
		images[name], _ = container["image"].(string)
	}
	return images
}

// WithImages returns a copy in which the named containers have other images.
func (t Template) WithImages(images map[string]string) Template {
	changed := Template(runtime.DeepCopyJSON(t))
	for name, container := range podtemplate.Containers(changed) {
		if image, named := images[name]; named {
			container["image"] = image
		}
	}
	return changed
}

// without returns the template less the field at a path, and less the maps that this leaves empty.
func (t Template) without(path ...string) Template {
	if _, found, _ := unstructured.NestedFieldNoCopy(t, path...); !found {
		return t
	}
	trimmed := runtime.DeepCopyJSON(t)
	for ; len(path) > 0; path = path[:len(path)-1] {
		unstructured.RemoveNestedField(trimmed, path...)
		if parent, _ := lookup(trimmed, strings.Join(path[:len(path)-1], ".")).(map[string]any); len(parent) > 0 {
			break
		}
	}
	return trimmed
}

func lookup(object map[string]any, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, strings.Split(path, ".")...)
	return value
}
