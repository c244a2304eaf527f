package gateway

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// modifyHeaders adds a step's header edits to a rule or a backend. The filter may
// not be repeated, so they join the owner's, and win for a header that both name.
func modifyHeaders(filtered object, step *rollouts.HeaderModifier) error {
	if step == nil || len(step.Set)+len(step.Add)+len(step.Remove) == 0 {
		return nil
	}
	filters := traffic.Objects(filtered["filters"])
	i := slices.IndexFunc(filters, func(filter object) bool { return filter["type"] == "RequestHeaderModifier" })
	if i < 0 {
		i, filters = len(filters), append(filters, object{"type": "RequestHeaderModifier"})
	}
	if len(filters) > maxFilters {
		return overLimit(len(filters), "filters in one list", maxFilters)
	}
	var merged rollouts.HeaderModifier
	owners, _ := filters[i]["requestHeaderModifier"].(object)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(owners, &merged); err != nil {
		return err
	}
	names := slices.Clone(step.Remove)
	for _, header := range slices.Concat(step.Set, step.Add) {
		names = append(names, string(header.Name))
	}
	named := func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
	}
	replaced := func(header rollouts.Header) bool { return named(string(header.Name)) }
	merged.Set = append(slices.DeleteFunc(merged.Set, replaced), step.Set...)
	merged.Add = append(slices.DeleteFunc(merged.Add, replaced), step.Add...)
	merged.Remove = append(slices.DeleteFunc(merged.Remove, named), step.Remove...)
	if edits := max(len(merged.Set), len(merged.Add), len(merged.Remove)); edits > maxHeaderEdits {
		return overLimit(edits, "header edits of one kind", maxHeaderEdits)
	}
	modifier, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&merged)
	filters[i]["requestHeaderModifier"], filtered["filters"] = modifier, traffic.List(filters)
	return err
}

// prefixRewrites returns the path modifiers of a rule that replace the matched
// prefix. A rule with one must have a single match, by prefix.
func prefixRewrites(rule object) []object {
	var rewrites []object
	for _, filtered := range append(backendsOf(rule), rule) {
		for _, filter := range traffic.Objects(filtered["filters"]) {
			for _, key := range []string{"urlRewrite", "requestRedirect"} {
				value, _, _ := unstructured.NestedFieldNoCopy(filter, key, "path")
				if modifier, _ := value.(object); modifier["type"] == "ReplacePrefixMatch" {
					rewrites = append(rewrites, modifier)
				}
			}
		}
	}
	return rewrites
}

// keepRewrites makes a twin with a longer path rewrite it as its original would.
func keepRewrites(twin object, n narrowed) error {
	have, want := pathOf(n.original), pathOf(n.match)
	for _, modifier := range prefixRewrites(twin) {
		if want.Type == rollouts.MatchRegularExpression {
			return errors.New("a rule that replaces a path prefix cannot match the step's path by a regular expression")
		}
		if n.original == nil {
			have = want
		} else if have == want {
			continue
		}
		rest := strings.TrimPrefix(want.Value, strings.TrimSuffix(have.Value, "/"))
		replacement := cmp.Or(strings.TrimSuffix(text(modifier, "replacePrefixMatch", ""), "/")+rest, "/")
		if want.Type == rollouts.MatchPathPrefix {
			modifier["replacePrefixMatch"] = replacement
			continue
		}
		delete(modifier, "replacePrefixMatch")
		modifier["type"], modifier["replaceFullPath"] = "ReplaceFullPath", replacement
	}
	return nil
}
