package v1beta1

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ValidateTrafficRoutings checks a list of Services with their routes. Errors name fields under path.
func ValidateTrafficRoutings(routings []TrafficRouting, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	claimed := sets.New[string]()
	for i, routing := range routings {
		entry := path.Index(i)
		// Two routers for one object and Service would overwrite each other.
		claim := func(object string, path *field.Path) {
			if object += " for Service " + routing.Service; claimed.Has(object) {
				errs = append(errs, field.Duplicate(path, object))
			}
			claimed.Insert(object)
		}
		if routing.Service == "" {
			errs = append(errs, field.Required(entry.Child("service"), "name the stable Service"))
		}
		if routing.Ingress == nil && routing.Gateway == nil && len(routing.CustomNetworkRefs) == 0 {
			errs = append(errs, field.Required(entry, "set ingress, gateway or customNetworkRefs"))
		}
		if ingress := routing.Ingress; ingress != nil && ingress.Name == "" {
			errs = append(errs, field.Required(entry.Child("ingress", "name"), ""))
		} else if ingress != nil {
			claim("Ingress "+ingress.Name, entry.Child("ingress", "name"))
		}
		if gateway := routing.Gateway; gateway != nil && gateway.HTTPRouteName == "" {
			errs = append(errs, field.Required(entry.Child("gateway", "httpRouteName"), ""))
		} else if gateway != nil {
			claim("HTTPRoute "+gateway.HTTPRouteName, entry.Child("gateway", "httpRouteName"))
		}
		for j, ref := range routing.CustomNetworkRefs {
			errs = append(errs, ref.validate(entry.Child("customNetworkRefs").Index(j))...)
			claim(ref.GroupVersionKind().GroupKind().String()+" "+ref.Name, entry.Child("customNetworkRefs").Index(j))
		}
	}
	return errs
}

// validateRoutingChange freezes all that the agent needs to give the network back.
func (r *Rollout) validateRoutingChange(old *Rollout) field.ErrorList {
	block := r.progressionPath()
	now, before := r.Spec.Strategy.Progression(), old.Spec.Strategy.Progression()
	// reflect is quicker, and most edits leave the routing as it is.
	isSame := reflect.DeepEqual(now.TrafficRoutings, before.TrafficRoutings) || equality.Semantic.DeepEqual(now.TrafficRoutings, before.TrafficRoutings)
	errs := slices.Concat(
		old.freeze(!isSame, block.Child("trafficRoutings"), "traffic routing"),
		old.freeze(r.SharedRouting() != old.SharedRouting(), block.Child("trafficRoutingRef"), "traffic routing"),
	)
	if len(errs) > 0 || !old.RoutesTraffic() {
		return errs
	}
	errs = old.freeze(now.OwnsServices() != before.OwnsServices(), block.Child("disableGenerateCanaryService"), "traffic routing")
	if r.Spec.Style() == StyleExtraCanary && old.Spec.Style() == StyleExtraCanary {
		changed := !equality.Semantic.DeepEqual(r.Spec.Strategy.Canary.PatchPodTemplateMetadata, old.Spec.Strategy.Canary.PatchPodTemplateMetadata)
		errs = append(errs, old.freeze(changed, block.Child("patchPodTemplateMetadata"), "what routes tell the canary by")...)
	}
	return errs
}
