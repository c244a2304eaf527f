package v1alpha1

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/apis/podtemplate"
)

func readTemplate(raw *runtime.RawExtension) (template map[string]any) {
	if raw != nil {
		// The schema allows only an object.
		_ = json.Unmarshal(raw.Raw, &template)
	}
	return template
}

// template returns a resource plugin's template with its images rewritten.
func (d *Differences) template(raw *runtime.RawExtension) *runtime.RawExtension {
	if raw == nil || len(d.ImageRewrites) == 0 {
		return raw
	}
	template := readTemplate(raw)
	for name, container := range podtemplate.Containers(template) {
		if image, named := container["image"].(string); named {
			container["image"] = d.Release(Release{Images: map[string]Image{name: Image(image)}}).Images[name]
		}
	}
	rewritten, _ := json.Marshal(template) // It came from JSON.
	return &runtime.RawExtension{Raw: rewritten}
}

// Containers returns the names that spec.release may give images to, or nil while they are unknown.
func (r *FleetRollout) Containers() []string {
	if r.Spec.Rollout.ResourcePlugin == nil {
		return r.Status.Containers
	}
	return slices.Sorted(maps.Keys(podtemplate.Containers(readTemplate(r.Spec.Rollout.Template))))
}

// validateImages checks that a resource plugin's template has the containers of the release.
func (s *FleetRolloutSpec) validateImages(path *field.Path) (errs field.ErrorList) {
	if s.Rollout.ResourcePlugin == nil || s.Release == nil {
		return nil
	}
	containers := podtemplate.Containers(readTemplate(s.Rollout.Template))
	for _, name := range slices.Sorted(maps.Keys(s.Release.Images)) {
		if containers[name] == nil {
			errs = append(errs, field.Invalid(path.Key(name), s.Release.Images[name], "spec.rollout.template has no container of this name"))
		}
	}
	return errs
}
