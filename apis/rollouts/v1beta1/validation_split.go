package v1beta1

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ErrNoCanaryService is why an HTTPRoute cannot go with disableGenerateCanaryService.
var ErrNoCanaryService = errors.New("an HTTPRoute tells revisions apart by their Services, so it needs a canary Service")

var plainPath = regexp.MustCompile(`^/(?:[-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})*$`)

// IgnoresSplit reports whether a step would keep requests for old pods, and leaves no such pod.
func (s *RolloutSpec) IgnoresSplit(step Step) bool {
	split, replacesAll := step.Split(), s.Style() == StylePartition && step.Size() == intstr.FromString("100%")
	return split != nil && replacesAll && (len(split.Matches) > 0 || *split.Weight < 100)
}

func (s *RolloutSpec) validateSplits(steps *field.Path) (errs field.ErrorList) {
	progression := s.Strategy.Progression()
	for i, step := range progression.Steps {
		if s.IgnoresSplit(step) {
			continue
		}
		for _, routing := range progression.TrafficRoutings {
			errs = append(errs, routing.ValidateSplit(step.Split(), progression.OwnsServices(), steps.Index(i))...)
		}
	}
	return errs
}

// ValidateSplit refuses what the built-in providers could not write. OwnService is false if the canary has no Service of its own.
func (t TrafficRouting) ValidateSplit(split *TrafficSplit, ownService bool, step *field.Path) (errs field.ErrorList) {
	if split == nil {
		return nil
	}
	if t.Ingress != nil && t.Ingress.ClassType == "mse" && split.RequestHeaderModifier != nil {
		// That class has a line of one annotation for each header.
		for i, header := range split.RequestHeaderModifier.Set {
			if strings.Contains(header.Value, "\n") {
				errs = append(errs, field.Invalid(step.Child("requestHeaderModifier", "set").Index(i).Child("value"), header.Value, "must be one line"))
			}
		}
	}
	if t.Gateway == nil {
		return errs
	}
	if !ownService {
		errs = append(errs, field.Forbidden(step, ErrNoCanaryService.Error()))
	}
	for i, match := range split.Matches {
		if path := match.Path; path != nil && path.Value != "" && path.Type != MatchRegularExpression && !isPlainPath(path.Value) {
			errs = append(errs, field.Invalid(step.Child("matches").Index(i).Child("path", "value"), path.Value, "an HTTPRoute needs an absolute, normalized and escaped path"))
		}
	}
	return errs
}

func isPlainPath(value string) bool {
	return plainPath.MatchString(value) && !strings.Contains(value, "//") &&
		!slices.ContainsFunc([]string{"/./", "/../", "%2f", "%2F"}, func(part string) bool { return strings.Contains(value+"/", part) })
}
