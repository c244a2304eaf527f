package gateway

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
)

// awaited says which parent has yet to take in the route's generation. One that
// writes no status is not waited for. When restoring, any answer will do, since
// what is wrong with the owner's route is not the agent's to fix.
func awaited(route *unstructured.Unstructured, restoring bool) string {
	for _, status := range traffic.Objects(kube.Field(route, "status.parents")) {
		parent, _ := status["parentRef"].(object)
		// The entry of a former parent may stay for ever.
		if !slices.ContainsFunc(traffic.Objects(kube.Field(route, "spec.parentRefs")), func(ref object) bool {
			return parentKey(ref, route.GetNamespace()) == parentKey(parent, route.GetNamespace())
		}) {
			continue
		}
		if settled, detail := acceptance(traffic.Objects(status["conditions"]), route.GetGeneration(), restoring); !settled {
			return fmt.Sprintf("%s %s to accept HTTPRoute %s%s", text(parent, "kind", "Gateway"), parent["name"], route.GetName(), detail)
		}
	}
	return ""
}

func parentKey(ref object, namespace string) [5]any {
	return [5]any{text(ref, "kind", "Gateway"), text(ref, "namespace", namespace), ref["name"], ref["sectionName"], ref["port"]}
}

// acceptance reports whether a parent's conditions need no more waiting for, and what it has objected to.
func acceptance(conditions []object, generation int64, restoring bool) (settled bool, detail string) {
	var reported, current, met int
	for _, condition := range conditions {
		if condition["type"] != "Accepted" && condition["type"] != "ResolvedRefs" {
			continue
		}
		reported++
		if observed, stated := condition["observedGeneration"].(int64); stated && observed < generation {
			continue
		}
		current++
		if condition["status"] == "True" {
			met++
		} else if detail == "" {
			detail = fmt.Sprintf(" (%s: %s)", condition["reason"], condition["message"])
		}
	}
	// An entry with neither condition is that of a policy's controller.
	return reported == 0 || met == 2 || restoring && current > 0, detail
}
