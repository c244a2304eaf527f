package gateway

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var (
	errNoCanaryService = errors.New("an HTTPRoute tells revisions apart by their Services, so it needs a canary Service")

	plainPath = regexp.MustCompile(`^/(?:[-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})*$`)
)

// Validate reports what no HTTPRoute can express of a step.
func Validate(split *rollouts.TrafficSplit, ownService bool, step *field.Path) (warnings []string, errs field.ErrorList) {
	if split == nil {
		return nil, nil
	}
	if !ownService {
		errs = append(errs, field.Forbidden(step, errNoCanaryService.Error()))
	}
	switch {
	case len(split.Matches) > 0 && split.Weight != nil:
		warnings = append(warnings, step.Child("traffic").String()+": ignored, because an HTTPRoute routes a step with matches by them alone")
	case len(split.Matches) == 0 && split.RequestHeaderModifier != nil:
		warnings = append(warnings, step.Child("requestHeaderModifier").String()+
			": without matches it becomes a filter on the HTTPRoute's canary backend, which not every gateway supports")
	}
	for i, match := range split.Matches {
		at := step.Child("matches").Index(i).Child("path", "value")
		if p := stepPath(match); p.Type != rollouts.MatchRegularExpression && !isPlainPath(p.Value) {
			errs = append(errs, field.Invalid(at, p.Value, "an HTTPRoute needs an absolute, normalized and escaped path"))
		}
	}
	return warnings, errs
}

func isPlainPath(value string) bool {
	return plainPath.MatchString(value) && !strings.Contains(value, "//") &&
		!slices.ContainsFunc([]string{"/./", "/../", "%2f", "%2F"}, func(part string) bool { return strings.Contains(value+"/", part) })
}
