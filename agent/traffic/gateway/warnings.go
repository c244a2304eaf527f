package gateway

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Warnings names what no HTTPRoute can express of a step.
func Warnings(split *rollouts.TrafficSplit, step *field.Path) (warnings []string) {
	if split == nil {
		return nil
	}
	switch {
	case len(split.Matches) > 0 && split.Weight != nil:
		warnings = append(warnings, step.Child("traffic").String()+": ignored, because an HTTPRoute routes a step with matches by them alone")
	case len(split.Matches) == 0 && split.RequestHeaderModifier != nil:
		warnings = append(warnings, step.Child("requestHeaderModifier").String()+
			": without matches it becomes a filter on the HTTPRoute's canary backend, which not every gateway supports")
	}
	return warnings
}
