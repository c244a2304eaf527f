package custom

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Validate names the parts of a step that a VirtualService cannot express. It refuses
// none, as Kruise Rollouts accepts them all. A script is given the whole step,
// and is not judged.
func Validate(ref rollouts.ObjectRef, split *rollouts.TrafficSplit, step *field.Path) (warnings []string, errs field.ErrorList) {
	if split == nil || ref.GroupVersionKind().GroupKind() != istio.VirtualServiceKind {
		return nil, nil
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
	return warnings, nil
}
