package follow

import (
	"strings"

	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/imageref"
)

const (
	// fieldDepth reaches spec.containers[app].resources, and metadata.labels.app.
	fieldDepth = 3
	// valueDigestLength tells 14 million values apart, and keeps a template's list short.
	valueDigestLength = 5
	imageField        = "].image"
)

// fieldsOf returns a digest of each field and its value, by path. Items with a name, such as containers, variables and
// volumes, are fields of their own. An image counts without its registry, so that clusters with other mirrors agree.
func fieldsOf(t workload.Template) map[string]string {
	fields := map[string]string{}
	for key, value := range t.WithoutRestart() {
		addFields(fields, key, value, 1)
	}
	// Some versions of Kubernetes store it as null, and others leave it out.
	delete(fields, "metadata.creationTimestamp")
	return fields
}

func isImageField(path string) bool {
	return strings.HasSuffix(path, imageField)
}

func addFields(fields map[string]string, path string, value any, depth int) {
	if object, isObject := value.(map[string]any); isObject && depth < fieldDepth {
		for key, child := range object {
			addFields(fields, path+"."+key, child, depth+1)
		}
		return
	}
	if items := namedItems(value); items != nil {
		for name, item := range items {
			addFields(fields, path+"["+name+"]", item, depth)
		}
		return
	}
	if image, isText := value.(string); isText && isImageField(path) {
		value = imageref.Base(image)
	}
	fields[path] = workload.Digest(path)[:fleet.FieldKeyLength] + workload.Digest([]any{path, value})[:valueDigestLength]
}

// namedItems returns nil unless a value is a list whose items each have a name of their own.
func namedItems(value any) map[string]any {
	list, _ := value.([]any)
	if len(list) == 0 {
		return nil
	}
	items := map[string]any{}
	for _, item := range list {
		object, _ := item.(map[string]any)
		name, _ := object["name"].(string)
		if name == "" || items[name] != nil {
			return nil
		}
		items[name] = item
	}
	return items
}
