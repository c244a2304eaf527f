package gateway

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	root     = `path: {type: PathPrefix, value: /}`
	api      = `path: {type: PathPrefix, value: /api}`
	tester   = `headers: [{type: Exact, name: user, value: tester}]`
	web      = `backendRefs: [{name: web, port: 80, weight: 1}]`
	canary   = `backendRefs: [{name: web-canary, port: 80, weight: 1}]`
	other    = `backendRefs: [{name: other, port: 80, weight: 1}]`
	byHeader = `matches: [{headers: [{name: user, value: tester}]}]`
	plain    = `{matches: [{` + root + `}], ` + web + `}`
)

func parse(g Gomega, document string) (parsed object) {
	document = "---\n" + strings.ReplaceAll(document, "\t", " ")
	g.Expect(utilyaml.Unmarshal([]byte(document), &parsed)).To(Succeed())
	return parsed
}

func newRoute(g Gomega, rules string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: parse(g, `{kind: HTTPRoute, metadata: {name: web, namespace: shop}, spec: {rules: [`+rules+`]}}`)}
}

// newSplit returns nil for an empty document.
func newSplit(g Gomega, document string) (split *rollouts.TrafficSplit) {
	if document != "" {
		g.Expect(yaml.UnmarshalStrict([]byte("{"+document+"}"), &split)).To(Succeed())
	}
	return split
}

// settle makes a plan's write, and checks that it was all that the split took.
func settle(g Gomega, route *unstructured.Unstructured, service, split string) *unstructured.Unstructured {
	untouched := route.DeepCopy()
	change, err := plan(route, service, service+"-canary", newSplit(g, split))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(route).To(Equal(untouched), "the cached route was changed")
	for _, write := range change.Writes {
		route = write.After
	}
	g.Expect(plan(route, service, service+"-canary", newSplit(g, split))).To(HaveField("Writes", BeEmpty()))
	return route
}

func rulesOf(route *unstructured.Unstructured) []object {
	return traffic.Objects(kube.Field(route, "spec.rules"))
}

func TestASecondCallOfTheWebhookKeepsTheOwnersEdit(t *testing.T) {
	g := NewWithT(t)
	stored := settle(g, newRoute(g, `{backendRefs: [{name: web, weight: 1}, {name: other, weight: 1}]}`), "web", "weight: 20")
	edit := `{backendRefs: [{name: web, weight: 3}, {name: other, weight: 1}]}`
	incoming := newRoute(g, edit)
	for range 2 {
		g.Expect(Keep(stored, incoming)).To(Succeed())
	}
	g.Expect(rulesOf(settle(g, incoming, "web", ""))).To(Equal(rulesOf(newRoute(g, edit))))
}

func TestSplits(t *testing.T) {
	rewriting := func(modifier string) string {
		return `filters: [{type: URLRewrite, urlRewrite: {path: {` + modifier + `}}}], `
	}
	stripsAPI := `{matches: [{` + api + `}], ` + rewriting(`type: ReplacePrefixMatch, replacePrefixMatch: /`) + web + `}`
	for name, c := range map[string]struct{ rules, split, want string }{
		"a sole backend is split in percent": {
			`{` + web + `}`, `weight: 20`,
			`{backendRefs: [{name: web, port: 80, weight: 80}, {name: web-canary, port: 80, weight: 20}]}`,
		},
		"another backend keeps its share of the whole": {
			`{backendRefs: [{name: web, weight: 1}, {name: other, weight: 1}]}`, `weight: 20`,
			`{backendRefs: [{name: web, weight: 4}, {name: other, weight: 5}, {name: web-canary, weight: 1}]}`,
		},
		"weights at the limit are rounded in favour of stable": {
			`{backendRefs: [{name: web, weight: 999999}, {name: other, weight: 1}]}`, `weight: 50`,
			`{backendRefs: [{name: web, weight: 500000}, {name: other, weight: 1}, {name: web-canary, weight: 499999}]}`,
		},
		"a backend that gets nothing gives nothing": {
			`{backendRefs: [{name: web, weight: 0}]}`, `weight: 20`,
			`{backendRefs: [{name: web, weight: 0}, {name: web-canary, weight: 0}]}`,
		},
		"ports are kept, and namesakes and rules without backends left alone": {
			`{backendRefs: [{name: web, namespace: shop, port: 90, weight: 7}]}, {}, {backendRefs: [{name: web, namespace: far}, {name: web, kind: Bucket}]}`,
			`weight: 100`,
			`{backendRefs: [{name: web, namespace: shop, port: 90, weight: 0}, {name: web-canary, namespace: shop, port: 90, weight: 100}]},
			 {}, {backendRefs: [{name: web, namespace: far}, {name: web, kind: Bucket}]}`,
		},
		"header edits of a weight step touch the canary alone": {
			`{` + web + `}`, `weight: 20, requestHeaderModifier: {remove: [debug]}`,
			`{backendRefs: [{name: web, port: 80, weight: 80}, {name: web-canary, port: 80, weight: 20,
			  filters: [{type: RequestHeaderModifier, requestHeaderModifier: {remove: [debug]}}]}]}`,
		},
		"matches take precedence over weight": {
			plain, `weight: 20, ` + byHeader, plain + `, {matches: [{` + root + `, ` + tester + `}], ` + canary + `}`,
		},
		"a twin keeps other backends, and has a name of its own": {
			`{name: a, backendRefs: [{name: web, weight: 1}, {name: other, weight: 3}]}, {name: a-canary}`, byHeader,
			`{name: a, backendRefs: [{name: web, weight: 1}, {name: other, weight: 3}]}, {name: a-canary},
			 {name: a-canary-2, matches: [{` + root + `, ` + tester + `}], backendRefs: [{name: web-canary, weight: 1}, {name: other, weight: 3}]}`,
		},
		"header edits join the owner's": {
			`{filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: a, value: b}], remove: [Lane]}}], ` + web + `}`,
			byHeader + `, requestHeaderModifier: {set: [{name: lane, value: new}]}`,
			`{filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: a, value: b}], remove: [Lane]}}], ` + web + `},
			 {filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: a, value: b}, {name: lane, value: new}]}}],
			  matches: [{` + root + `, ` + tester + `}], ` + canary + `}`,
		},
		"a twin that is no more specific goes first, and a contradicted match gets none": {
			`{matches: [{headers: [{type: RegularExpression, name: User, value: t.*}]}, {headers: [{name: user, value: admin}]}], ` + web + `}`, byHeader,
			`{matches: [{` + tester + `}], ` + canary + `},
			 {matches: [{headers: [{type: RegularExpression, name: User, value: t.*}]}, {headers: [{name: user, value: admin}]}], ` + web + `}`,
		},
		"a path goes with the rule that serves it": {
			plain + `, {matches: [{` + api + `}], backendRefs: [{name: web, port: 90}]}`, `matches: [{path: {value: /api/v2}}]`,
			plain + `, {matches: [{` + api + `}], backendRefs: [{name: web, port: 90}]},
			 {matches: [{path: {type: PathPrefix, value: /api/v2}}], backendRefs: [{name: web-canary, port: 90}]}`,
		},
		"a path that is new to the route stands alone": {
			`{matches: [{` + api + `}], ` + web + `}`, `matches: [{path: {value: /apiary}}]`,
			`{matches: [{` + api + `}], ` + web + `}, {matches: [{path: {type: PathPrefix, value: /apiary}}], ` + canary + `}`,
		},
		"a rule that replaces its prefix gets a twin for each match, with the same result": {
			stripsAPI, `matches: [{path: {value: /api/v2}}, {path: {type: Exact, value: /api/ping}}]`,
			stripsAPI + `, {matches: [{path: {type: PathPrefix, value: /api/v2}}], ` + rewriting(`type: ReplacePrefixMatch, replacePrefixMatch: /v2`) + canary + `},
			 {matches: [{path: {type: Exact, value: /api/ping}}], ` + rewriting(`type: ReplaceFullPath, replaceFullPath: /ping`) + canary + `}`,
		},
		"the owner's own rule for the canary Service stays": {
			plain + `, {matches: [{` + api + `}], ` + canary + `}`, byHeader,
			plain + `, {matches: [{` + api + `}], ` + canary + `}, {matches: [{` + root + `, ` + tester + `}], ` + canary + `}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			original := newRoute(g, c.rules)
			edited := settle(g, original, "web", c.split)
			g.Expect(rulesOf(edited)).To(BeComparableTo(rulesOf(newRoute(g, c.want))))
			g.Expect(settle(g, edited, "web", "")).To(BeComparableTo(original))
		})
	}
}

func TestRefusals(t *testing.T) {
	many := func(n int, format string) string {
		var parts []string
		for i := range n {
			parts = append(parts, fmt.Sprintf(format, i))
		}
		return strings.Join(parts, ", ")
	}
	for want, c := range map[string]struct{ rules, split string }{
		"no rule points at Service web": {`{` + other + `}`, `weight: 20`},
		"18 rules":                      {many(9, `{name: r%d, `+web+`}`), byHeader},
		"17 backends":                   {`{backendRefs: [{name: web}, ` + many(15, `{name: s%d}`) + `]}`, `weight: 20`},
		"129 matches":                   {`{matches: [` + many(43, `{path: {value: /p%d}}`) + `], ` + web + `}`, `matches: [` + many(2, `{headers: [{name: h%d, value: v}]}`) + `]`},
		"17 headers":                    {`{matches: [{headers: [` + many(16, `{name: h%d, value: v}`) + `]}], ` + web + `}`, byHeader},
		"no request":                    {plain + `, {matches: [{` + api + `}], ` + other + `}`, `matches: [{path: {value: /api/v2}}]`},
		"cannot hold both": {
			`{matches: [{headers: [{type: RegularExpression, name: a, value: b.*}]}], ` + web + `}`,
			`matches: [{headers: [{type: RegularExpression, name: a, value: .*c}]}]`,
		},
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(plan(newRoute(g, c.rules), "web", "web-canary", newSplit(g, c.split))).Error().To(MatchError(ContainSubstring(want)))
		})
	}
	g := NewWithT(t)
	g.Expect(plan(newRoute(g, plain), "web", "web", newSplit(g, `weight: 20`))).Error().To(MatchError(rollouts.ErrNoCanaryService))
}

func TestEditsInMidRelease(t *testing.T) {
	const shares = `backendRefs: [{name: web, port: 80, weight: 80}, {name: web-canary, port: 80, weight: 20}]`
	for name, c := range map[string]struct {
		split, edited, owners string
		recordLost            bool
	}{
		"applied again with another weight": {split: `weight: 20`, edited: `{backendRefs: [{name: web, weight: 80}]}`, owners: `{backendRefs: [{name: web, weight: 80}]}`},
		"replaced":                          {split: byHeader, edited: `{` + web + `}`, owners: `{` + web + `}`, recordLost: true},
		"a rule put first and a match changed": {
			split: `weight: 20`, edited: `{` + other + `}, {matches: [{` + api + `}], ` + shares + `}`,
			owners: `{` + other + `}, {matches: [{` + api + `}], ` + web + `}`,
		},
		"a backend added beside the live weights": {
			split:  `weight: 20`,
			edited: `{backendRefs: [{name: web, weight: 80}, {name: web-canary, weight: 20}, {name: other, weight: 50}]}`,
			owners: `{backendRefs: [{name: web, weight: 100}, {name: other, weight: 50}]}`,
		},
		"our weights changed": {
			split: `weight: 20`, owners: plain,
			edited: `{matches: [{` + root + `}], backendRefs: [{name: web, port: 80, weight: 3}, {name: web-canary, port: 80, weight: 9}]}`,
		},
		"a twin changed": {split: byHeader, edited: plain + `, {matches: [{` + api + `}], ` + canary + `}`, owners: plain},
		"the annotation removed from beside a twin": {
			split: byHeader, edited: plain + `, {matches: [{` + root + `, ` + tester + `}], ` + canary + `}`, owners: plain, recordLost: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			route, owners := newRoute(g, c.edited), newRoute(g, c.owners)
			if !c.recordLost {
				route.SetAnnotations(settle(g, newRoute(g, plain), "web", c.split).GetAnnotations())
				g.Expect(settle(g, route, "web", "")).To(BeComparableTo(owners))
			}
			route = settle(g, route, "web", c.split)
			g.Expect(route).To(BeComparableTo(settle(g, owners, "web", c.split)))
			g.Expect(settle(g, route, "web", "")).To(BeComparableTo(owners))
		})
	}
}

func TestTwoServicesShareATwin(t *testing.T) {
	g := NewWithT(t)
	const rule = `{backendRefs: [{name: web, weight: 1}, {name: api, weight: 2}]}`
	route := settle(g, settle(g, newRoute(g, rule), "web", byHeader), "api", byHeader)
	g.Expect(rulesOf(route)).To(BeComparableTo(rulesOf(newRoute(g,
		rule+`, {matches: [{`+root+`, `+tester+`}], backendRefs: [{name: web-canary, weight: 1}, {name: api-canary, weight: 2}]}`))))
}
