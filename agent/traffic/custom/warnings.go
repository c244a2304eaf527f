package custom

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Warnings names the parts of a step that a VirtualService cannot express. None is
// refused, as Kruise Rollouts accepts them all. A script is given the whole step,
// and is not judged.
func Warnings(ref rollouts.ObjectRef, split *rollouts.TrafficSplit, step *field.Path) (warnings []string) {
	if split == nil || ref.GroupVersionKind().GroupKind() != istio.VirtualServiceKind {
		return nil
	}
	for _, err := range istio.ValidateMatches(split.Matches, step.Child("matches")) {
		warnings = append(warnings, err.Error()+"; the release will not get past this")
	}
	switch {
	case len(split.Matches) > 0 && split.Weight != nil:
		warnings = append(warnings, step.Child("traffic").String()+": ignored, because a VirtualService routes a step with matches by them alone")
	case len(split.Matches) == 0 && split.RequestHeaderModifier != nil:
		warnings = append(warnings, step.Child("requestHeaderModifier").String()+": ignored, because a VirtualService edits headers only in a step with matches")
	}
	return warnings
}
