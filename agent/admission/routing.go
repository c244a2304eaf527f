package admission

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// routingWarnings names the steps that a Rollout's providers cannot express.
func routingWarnings(rollout *rollouts.Rollout) admission.Warnings {
	progression := rollout.Spec.Strategy.Progression()
	if len(progression.TrafficRoutings) == 0 {
		return nil
	}
	block := "canary"
	if rollout.Spec.Strategy.Canary == nil {
		block = "blueGreen"
	}
	var warnings admission.Warnings
	for i, step := range progression.Steps {
		path := field.NewPath("spec", "strategy", block, "steps").Index(i)
		split := step.Split()
		if split == nil {
			if step.RequestHeaderModifier != nil {
				warnings = append(warnings, fmt.Sprintf("%s has no effect without traffic or matches", path.Child("requestHeaderModifier")))
			}
			continue
		}
		if rollout.Spec.IgnoresSplit(step) {
			warnings = append(warnings, fmt.Sprintf("%s replaces every pod, so all requests reach the new ones, whatever its traffic and matches", path))
			continue
		}
		for _, routing := range progression.TrafficRoutings {
			warnings = append(warnings, routers.Warnings(routing, split, path)...)
		}
	}
	return slices.Compact(warnings)
}
