package gateway

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/traffic"
)

// The limits of the HTTPRoute schema.
const (
	maxRules           = 16
	maxMatchesPerRule  = 64
	maxMatchesPerRoute = 128
	maxBackends        = 16
	maxFilters         = 16
	maxConditions      = 16
	maxHeaderEdits     = 16
	maxWeight          = 1_000_000
	maxRuleName        = 253
)

// object is a part of a route. Parts stay untyped, so that the fields of other
// versions and channels of the API are carried along.
type object = map[string]any

func text(part object, key, unset string) string {
	if value, ok := part[key].(string); ok {
		return value
	}
	return unset
}

func backendsOf(rule object) []object {
	return traffic.Objects(rule["backendRefs"])
}

// ruleSet is the rules of a route.
type ruleSet struct {
	namespace string
	rules     []object
}

// service returns the name of the Service that a backend is, if it is one of the route's namespace.
func (s ruleSet) service(backend object) string {
	if text(backend, "group", "") != "" || text(backend, "kind", "Service") != "Service" || text(backend, "namespace", s.namespace) != s.namespace {
		return ""
	}
	return text(backend, "name", "")
}

func (s ruleSet) uses(rule object, isWanted func(service string) bool) bool {
	return slices.ContainsFunc(backendsOf(rule), func(backend object) bool { return isWanted(s.service(backend)) })
}

// backendsAt returns the backends of a rule that are one Service.
func (s ruleSet) backendsAt(rule object, service string) []object {
	return slices.DeleteFunc(backendsOf(rule), func(backend object) bool { return s.service(backend) != service })
}

func (s ruleSet) pointAt(service string) bool {
	return slices.ContainsFunc(s.rules, func(rule object) bool { return len(s.backendsAt(rule, service)) > 0 })
}

// derived is a rule of the edited route.
type derived struct {
	rule object
	// origin is the owner's form of the rule, and nil for a twin.
	origin object
}

// apply returns the owner's rules with shifts made, and the marks that undo them.
func (s ruleSet) apply(all shifts) ([]object, []mark, error) {
	var route []derived
	for _, rule := range s.rules {
		route = append(route, derived{rule: runtime.DeepCopyJSON(rule), origin: rule})
	}
	byMatch, byWeight := all.partition()
	for _, together := range byMatch {
		var err error
		if route, err = s.addTwins(route, together); err != nil {
			return nil, nil, err
		}
	}
	var rules []object
	var marks []mark
	for _, d := range route {
		for _, one := range byWeight {
			if err := s.share(d.rule, one); err != nil {
				return nil, nil, err
			}
		}
		rules = append(rules, d.rule)
		if s.uses(d.rule, all.hasCanary) {
			marks = append(marks, s.mark(d, all))
		}
	}
	return rules, marks, checkLimits(rules)
}

func checkLimits(rules []object) error {
	var backends, matches int
	for _, rule := range rules {
		backends = max(backends, len(backendsOf(rule)))
		matches += len(matchesOf(rule))
	}
	switch {
	case len(rules) > maxRules:
		return overLimit(len(rules), "rules", maxRules)
	case matches > maxMatchesPerRoute:
		return overLimit(matches, "matches", maxMatchesPerRoute)
	case backends > maxBackends:
		return overLimit(backends, "backends in one rule", maxBackends)
	}
	return nil
}

func overLimit(needed int, what string, limit int) error {
	return fmt.Errorf("the step needs %d %s, and Gateway API allows %d", needed, what, limit)
}
