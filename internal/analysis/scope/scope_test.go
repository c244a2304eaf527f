package scope

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/VictoriaMetrics/metricsql"
	. "github.com/onsi/gomega"
)

// In these, § is the matcher.
//
//nolint:dupword // A series may have the name of a keyword.
var limited = map[string]string{
	`up`:                              `up{§}`,
	`up{}`:                            `up{§}`,
	`up {a="b", }`:                    `up {a="b",§ }`,
	`{__name__=~".+"}`:                `{__name__=~".+",§}`,
	`job:up:rate5m[5m] offset -1h30m`: `job:up:rate5m{§}[5m] offset -1h30m`,
	`max_over_time(rate(a[1m])[1h:5m] @ 1e9)`: `max_over_time(rate(a{§}[1m])[1h:5m] @ 1e9)`,
	`a[5m:] @ end()`: `a{§}[5m:] @ end()`,
	`sum by (a, "b.c") (x) / SUM(y) WITHOUT (a,)`:      `sum by (a, "b.c") (x{§}) / SUM(y{§}) WITHOUT (a,)`,
	`a > bool on (b) group_left (c) d unless e`:        `a{§} > bool on (b) group_left (c) d{§} unless e{§}`,
	`a * ignoring (b) group_right c`:                   `a{§} * ignoring (b) group_right c{§}`,
	`a + fill(0) or - 1`:                               `a{§} + fill(0) or{§} - 1`,
	`-a ^ -Inf + NaN - .5 * 0x1f`:                      `-a{§} ^ -Inf + NaN - .5 * 0x1f`,
	`label_replace(a, "b", "up{", 'c)', "#")`:          `label_replace(a{§}, "b", "up{", 'c)', "#")`,
	`a_function_to_come(a)`:                            `a_function_to_come(a{§})`,
	`sum + offset offset 1m or or`:                     `sum{§} + offset{§} offset 1m or or{§}`,
	`a @ bool - 1 + group_left - on_call`:              `a{§} @ bool{§} - 1 + group_left{§} - on_call{§}`,
	`1or or - 1`:                                       `1or or{§} - 1`,
	`{"a.b", "c.d"="e"}`:                               `{"a.b", "c.d"="e",§}`,
	`a{b="1" or c="2",or="3"}`:                         `a{b="1",§ or c="2",or="3",§}`,
	"a # it's {\n+ b #\r+ c":                           "a{§} \n+ b{§} \r+ c{§}",
	"a{b=`\\`} + c{d=`\"`}":                            `a{b="\\",§} + c{d="\"",§}`,
	`a{namespace="shop"} + b{'namespace'=~'s.*|bank'}`: `a{namespace="shop",§} + b{'namespace'=~'s.*|bank',§}`,
	`topk(3, a) by (b) limit 1 default c if d`:         `topk(3, a{§}) by (b) limit 1 default c{§} if d{§}`,
	`vector(1) * time()`:                               `vector(1) * time()`,
}

func TestEverySelectorIsLimited(t *testing.T) {
	g := NewWithT(t)
	for query, want := range limited {
		g.Expect(Limit(query, "namespace", "shop")).To(Equal(strings.ReplaceAll(want, "§", `namespace="shop"`)))
	}
	g.Expect(Limit(`up{namespace="bank"}`, "k8s.namespace", "shop")).To(Equal(`up{namespace="bank","k8s.namespace"="shop"}`))
}

func TestWhatCannotBeLimitedIsRefused(t *testing.T) {
	g := NewWithT(t)
	for query, cause := range map[string]string{
		`sum(a{namespace="bank"}) or vector(0)`: `namespace="bank" can match nothing`,
		`a{"namespace"!="shop"}`:                "can match nothing",
		`a{namespace=~"sho"}`:                   "can match nothing",
		`a{namespace!~'s.*'}`:                   "can match nothing",
		`a{namespace=~"("}`:                     "missing closing )",
		`With (f(x) = x) f(a)`:                  "WITH",
		`info(vector(1))`:                       "info()",
		`a{filters}`:                            `"}" cannot follow "a{filters"`,
		`a{b="c" + "d"}`:                        `"+" cannot follow`,
		`a\-b`:                                  `"\\-b" is not PromQL`,
		`a[b]`:                                  `"[b]" is not PromQL`,
		`a b`:                                   `"b" cannot follow`,
		`a by (b)`:                              "ends too soon",
		`a{b="c`:                                "is not PromQL",
		`# a`:                                   "ends too soon",
	} {
		g.Expect(Limit(query, "namespace", "shop")).Error().To(MatchError(ContainSubstring(cause)), query)
	}
	g.Expect(Limit("up", "namespace", "")).Error().To(HaveOccurred())
}

// checkWithMetricsQL has VictoriaMetrics' own parser look for a selector without the matcher. It reports whether there was any selector.
func checkWithMetricsQL(t *testing.T, query string) (hasSelector bool) {
	t.Helper()
	sent, err := Limit(query, "namespace", "shop")
	if err != nil {
		return false
	}
	parsed, err := metricsql.Parse(sent)
	if err != nil {
		return false
	}
	lacksMatcher := func(filters []metricsql.LabelFilter) bool {
		return !slices.Contains(filters, metricsql.LabelFilter{Label: "namespace", Value: "shop"})
	}
	metricsql.VisitAll(parsed, func(part metricsql.Expr) {
		if selector, is := part.(*metricsql.MetricExpr); is {
			hasSelector = true
			if len(selector.LabelFilterss) == 0 || slices.ContainsFunc(selector.LabelFilterss, lacksMatcher) {
				t.Errorf("%q became %q, which selects %s", query, sent, selector.AppendString(nil))
			}
		}
	})
	return hasSelector
}

func TestVictoriaMetricsFindsNoOtherSelector(t *testing.T) {
	//nolint:dupword // A part that is listed twice is picked more often.
	parts := strings.Fields(`a a a sum abs ru ( ( ) ) (a) (a) { } {a="b"} a="b" "a" , + - - > == @ or or if default bool on ignoring group_left
		fill (0) prefix by offset limit keep_metric_names inf 1 1 5m 1e 0x1 [5m] [5m:] # . :`)
	random, checked := rand.New(rand.NewPCG(1, 1)), 0
	for range 100_000 {
		var query strings.Builder
		for range 1 + random.IntN(7) {
			query.WriteString(parts[random.IntN(len(parts))] + []string{"", " ", " ", "\r"}[random.IntN(4)])
		}
		if checkWithMetricsQL(t, query.String()) {
			checked++
		}
	}
	NewWithT(t).Expect(checked).To(BeNumerically(">", 5000))
}

func FuzzLimit(f *testing.F) {
	for query := range limited {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) { checkWithMetricsQL(t, query) })
}
