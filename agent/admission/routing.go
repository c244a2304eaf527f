package admission

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// validateRouting reports the steps that a Rollout's providers cannot express.
func validateRouting(rollout *rollouts.Rollout) (admission.Warnings, field.ErrorList) {
	progression := rollout.Spec.Strategy.Progression()
	if len(progression.TrafficRoutings) == 0 {
		return nil, nil
	}
	block := "canary"
	if rollout.Spec.Strategy.Canary == nil {
		block = "blueGreen"
	}
	var warnings admission.Warnings
	var errs field.ErrorList
	for i, step := range progression.Steps {
		path := field.NewPath("spec", "strategy", block, "steps").Index(i)
		split := step.Split()
		if split == nil {
			if step.RequestHeaderModifier != nil {
				warnings = append(warnings, fmt.Sprintf("%s has no effect without traffic or matches", path.Child("requestHeaderModifier")))
			}
			continue
		}
		replacesAll := rollout.Spec.Style() == rollouts.StylePartition && step.Size() == intstr.FromString("100%")
		if replacesAll && (len(split.Matches) > 0 || *split.Weight < 100) {
			warnings = append(warnings, fmt.Sprintf("%s replaces every pod, so all requests reach the new ones, whatever its traffic and matches", path))
			continue
		}
		for _, routing := range progression.TrafficRoutings {
			providerWarnings, refusals := routers.Validate(routing, split, progression.OwnsServices(), path)
			warnings, errs = append(warnings, providerWarnings...), append(errs, refusals...)
		}
	}
	return slices.Compact(warnings), errs
}
