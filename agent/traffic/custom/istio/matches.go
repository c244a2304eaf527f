package istio

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// ignoredHeaders are left out of a match by Istio, so that it would hold for every request.
var ignoredHeaders = []string{"uri", "scheme", "method", "authority"}

// ValidateMatches returns the conditions that Istio would refuse or ignore.
func ValidateMatches(matches []rollouts.RequestMatch, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	validatePattern := func(kind rollouts.MatchType, value string, path *field.Path) {
		if kind != rollouts.MatchRegularExpression {
			return
		}
		if _, err := regexp.Compile(value); err != nil {
			errs = append(errs, field.Invalid(path.Child("value"), value, "Istio takes only RE2 patterns"))
		}
	}
	for i, match := range matches {
		if match.Path != nil {
			validatePattern(match.Path.Type, match.Path.Value, path.Index(i).Child("path"))
		}
		for j, header := range match.Headers {
			at := path.Index(i).Child("headers").Index(j)
			validatePattern(header.Type, header.Value, at)
			if slices.Contains(ignoredHeaders, strings.ToLower(string(header.Name))) {
				errs = append(errs, field.Invalid(at.Child("name"), header.Name, "Istio cannot match a header of this name"))
			}
		}
		for j, param := range match.QueryParams {
			validatePattern(param.Type, param.Value, path.Index(i).Child("queryParams").Index(j))
		}
	}
	return errs
}

// splitByMatches puts twins before each rule of the stable Service. So the canary
// gets only requests that the Service would have got, and gets them in the same way.
func (b Backend) splitByMatches(spec object, split *rollouts.TrafficSplit) error {
	if errs := ValidateMatches(split.Matches, field.NewPath("matches")); len(errs) > 0 {
		return errs.ToAggregate()
	}
	originals := objectsAt(spec, "http")
	var rules []object
	for i, rule := range originals {
		twins, err := b.twinsOf(rule, split)
		if err != nil {
			return fmt.Errorf("http[%d]: %w", i, err)
		}
		rules = append(append(rules, twins...), rule)
	}
	if len(rules) == len(originals) {
		return fmt.Errorf("no http rule sends requests to Service %s that could meet the step's matches", b.Stable)
	}
	spec["http"] = traffic.List(rules)
	return nil
}

// twinsOf returns a copy of a rule for each pair of its own matches and the step's.
func (b Backend) twinsOf(rule object, split *rollouts.TrafficSplit) ([]object, error) {
	route := objectsAt(rule, "route")
	served := b.served(route)
	if served < 0 {
		return nil, nil
	}
	ownMatches := objectsAt(rule, "match")
	if len(ownMatches) == 0 {
		ownMatches = []object{{}}
	}
	var twins []object
	// The last match comes first, as with Kruise Rollouts.
	for _, asked := range slices.Backward(split.Matches) {
		for _, own := range ownMatches {
			match, err := narrow(own, asked)
			if err != nil {
				return nil, err
			}
			if match == nil {
				continue
			}
			twin := runtime.DeepCopyJSON(rule)
			twin["route"] = []any{b.canaryOf(route[served])}
			if len(match) > 0 {
				twin["match"] = []any{match}
			}
			if err := keepRewrite(twin, conditionOf(own["uri"]), conditionOf(match["uri"])); err != nil {
				return nil, err
			}
			editHeaders(twin, split.RequestHeaderModifier)
			twins = append(twins, twin)
		}
	}
	return twins, nil
}

// narrow returns the match of the requests that meet both, or nil if none can.
func narrow(own object, asked rollouts.RequestMatch) (object, error) {
	match := runtime.DeepCopyJSON(own)
	type demand struct {
		parent object
		key    string
		condition
	}
	var demands []demand
	if asked.Path != nil {
		demands = append(demands, demand{match, "uri", pathCondition(*asked.Path)})
	}
	for _, header := range asked.Headers {
		// Istio wants header names in lower case.
		demands = append(demands, demand{objectAt(match, "headers"), strings.ToLower(string(header.Name)), valueCondition(header)})
	}
	for _, param := range asked.QueryParams {
		demands = append(demands, demand{objectAt(match, "queryParams"), string(param.Name), valueCondition(param)})
	}
	for _, d := range demands {
		both, possible, err := conditionOf(d.parent[d.key]).and(d.condition)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.key, err)
		}
		if !possible {
			return nil, nil
		}
		d.parent[d.key] = object{both.kind: both.value}
	}
	return match, nil
}

// keepRewrite keeps the paths that a rule sends on. Its rewrite replaces the
// matched prefix, so it must put back what a narrower match takes away.
func keepRewrite(twin object, before, after condition) error {
	replacement := stringAt(twin, "rewrite", "uri")
	if before == (condition{}) {
		before = condition{prefix, "/"}
	}
	if replacement == "" || before.kind != prefix || after == (condition{}) {
		return nil
	}
	if after.kind == regex {
		return fmt.Errorf("its rewrite of the prefix %s cannot be kept for %s", before.value, after)
	}
	objectAt(twin, "rewrite")["uri"] = replacement + strings.TrimPrefix(after.value, before.value)
	return nil
}

func editHeaders(rule object, modifier *rollouts.HeaderModifier) {
	if modifier == nil {
		return
	}
	request := func() object { return objectAt(objectAt(rule, "headers"), "request") }
	for operation, headers := range map[string][]rollouts.Header{"set": modifier.Set, "add": modifier.Add} {
		for _, header := range headers {
			objectAt(request(), operation)[string(header.Name)] = header.Value
		}
	}
	for _, name := range modifier.Remove {
		if removed, _ := request()["remove"].([]any); !slices.Contains(removed, any(name)) {
			request()["remove"] = append(removed, name)
		}
	}
}
