package hold

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
)

// InVersionOf renames the record's fields to those of an object's API version. A hold is written in the version
// of one request and read in that of another, and a CloneSet's v1beta1 has moved its strategy into rollingUpdate.
func (r *Record) InVersionOf(object *unstructured.Unstructured) {
	if object.GetKind() != "CloneSet" || object.GroupVersionKind().Group != "apps.kruise.io" {
		return
	}
	from, to := "spec.updateStrategy.", "spec.updateStrategy.rollingUpdate."
	if object.GroupVersionKind().Version == "v1alpha1" {
		from, to = to, from
	}
	for _, fields := range []kube.Fields{r.Saved, r.Overrides} {
		for _, name := range []string{"partition", "maxSurge", "maxUnavailable", "paused"} {
			if value, found := fields[from+name]; found {
				fields[to+name] = value
				delete(fields, from+name)
			}
		}
	}
}
