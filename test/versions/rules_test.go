package versions_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// rule has YAML that the API server must accept, and YAML that it must refuse.
type rule struct {
	accepted, refused []string
}

var (
	stepRule = rule{
		accepted: []string{
			"{replicas: 1}, {replicas: 1}, {replicas: 9}, {replicas: 10}, {replicas: 2147483647}",
			"{replicas: 1%}, {replicas: 9%}, {replicas: 10%}, {replicas: 10%}, {replicas: 99%}, {replicas: 100%}",
			"{replicas: 5}, {replicas: 10%}, {replicas: 3}, {traffic: 20%}, {replicas: 2}",
		},
		refused: append(decreaseAtEachStep(),
			"{replicas: 0}", "{replicas: 2147483648}", `{replicas: "3"}`, "{replicas: 0%}", "{replicas: 05%}", "{replicas: 101%}", "{replicas: 1x%}",
			"{pause: {}}", "{traffic: 0%}", "{replicas: 10%}, {replicas: 9%}", "{replicas: 50%}, {replicas: 20%}",
		),
	}
	groupSizeRule = rule{
		accepted: []string{"1", "2147483647", "1%", "100%"},
		refused:  []string{"0", "2147483648", `"1"`, "0%", "101%"},
	}
	budgetRule = rule{
		accepted: []string{"0", "2147483647", "0%", "100%"},
		refused:  []string{"-1", "2147483648", `"1"`, "00%", "101%"},
	}
	durationRule = rule{
		accepted: []string{"0", "2147483647", `"600"`, "10m", "1h30m", "1.5h", "99999.9h99999h99999h"},
		refused:  []string{"-1", "2147483648", `""`, "ten", "1d", "-5m", "600000h", `"2147483648"`},
	}
	startRule = rule{
		accepted: []string{"0:00", "9:00", "09:00", "23:59"},
		refused:  []string{"9am", "9:00:00", "9:0", "24:00"},
	}
	labelKeyRule = rule{
		accepted: []string{"a", "A_b.c-1", "example.com/tier", strings.Repeat("a", 253) + "/" + strings.Repeat("a", 63)},
		refused:  []string{"", "a b", "-a", "a.", "/a", "a/", "a/b/c", "Example.com/a", "a..b/c", "a-.b/c", strings.Repeat("a", 64), strings.Repeat("a", 254) + "/a"},
	}
)

// decreaseAtEachStep would find an index that a rule's list lacks.
func decreaseAtEachStep() (lists []string) {
	for before := 1; before < rollouts.MaxSteps; before++ {
		lists = append(lists, strings.Repeat("{replicas: 10}, ", before)+"{replicas: 9}")
	}
	return lists
}

// testRules covers the rules that are worded for these versions.
func (s *site) testRules(t *testing.T) {
	const canary, everywhere = "canary: {steps: [{replicas: 1}]}", "clusterSelector: {}"
	g := NewWithT(t)
	create := func(strategy, fields string) error {
		return s.Create(t.Context(), fleetRollout(g, "rules", strategy, fields), client.DryRunAll)
	}
	for _, place := range []struct {
		field, strategy, fields string
		rule                    rule
	}{
		{"spec.rollout.strategy.canary.steps", "canary: {steps: [@]}", everywhere, stepRule},
		{"spec.rollout.strategy.blueGreen.steps", "blueGreen: {steps: [@]}", everywhere, stepRule},
		{"spec.waves[0].steps", canary, everywhere + ", waves: [{name: a, steps: [@]}]", stepRule},
		{"spec.waves[0].maxConcurrent", canary, everywhere + ", waves: [{name: a, maxConcurrent: @}]", groupSizeRule},
		{"spec.waves[0].maxFailed", canary, everywhere + ", waves: [{name: a, maxFailed: @}]", budgetRule},
		{"spec.waves[0].maxUnreachable", canary, everywhere + ", waves: [{name: a, maxUnreachable: @}]", budgetRule},
		{"spec.waves[0].pause.duration", canary, everywhere + ", waves: [{name: a, pause: {duration: @}}]", durationRule},
		{"spec.waves[0].windows[0].from", canary, everywhere + `, waves: [{name: a, windows: [{from: "@", to: "5:00"}]}]`, startRule},
		{"spec.clusterSelector.matchLabels", canary, `clusterSelector: {matchLabels: {"@": a}}`, labelKeyRule},
	} {
		createWith := func(value string) error {
			fill := strings.NewReplacer("@", value).Replace
			return create(fill(place.strategy), fill(place.fields))
		}
		for _, value := range place.rule.accepted {
			g.Expect(createWith(value)).To(Succeed(), "%s: %s", place.field, value)
		}
		for _, value := range place.rule.refused {
			g.Expect(createWith(value)).To(And(
				MatchError(apierrors.IsInvalid, "IsInvalid"),
				MatchError(ContainSubstring(place.field+": ")),
				// A rule that cannot be evaluated refuses too, and says so after the error.
				Not(MatchError(ContainSubstring("rule: "))),
			), "%s: %s", place.field, value)
		}
	}

	// The API server also has a budget for what all the rules cost as they run.
	steps := "steps: [" + repeated(rollouts.MaxSteps, "{replicas: 100%, pause: {duration: 1h30m}}") + "]"
	selector := "clusterSelector: {matchLabels: {" + repeated(32, strings.Repeat("a", 253)+"/"+strings.Repeat("a", 61)+"#: a") + "}}"
	g.Expect(create("canary: {"+steps+"}", fmt.Sprintf("%s, waves: [%s], overrides: [%s]",
		selector, repeated(50, "{name: a#, "+steps+", "+selector+"}"), repeated(50, "{"+selector+"}")))).To(Succeed())
}

// repeated returns the items of a list, each with its number for #.
func repeated(count int, item string) string {
	var items strings.Builder
	for i := range count {
		items.WriteString(strings.ReplaceAll(item, "#", fmt.Sprint(i)) + ", ")
	}
	return items.String()
}
