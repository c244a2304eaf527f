package custom

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

var expand = strings.NewReplacer("WEB", "destination: {host: web}", "API", "destination: {host: api}", "CANARY", "destination: {host: web-canary}").Replace

func TestEditsOfAVirtualService(t *testing.T) {
	const plain, shared = `{http: [{route: [{WEB}]}]}`, `{http: [{route: [{WEB, weight: 50}, {API, weight: 50}]}]}`
	const newRule = `{match: [{headers: {user: {exact: a}}}], route: [{API}]}`
	for name, test := range map[string]edit{
		"drift of a weight":  {patch: `[{op: replace, path: /spec/http/0/route/1/weight, value: 90}]`},
		"the canary removed": {original: shared, patch: `[{op: remove, path: /spec/http/0/route/2}]`},
		"a timeout":          {patch: `[{op: add, path: /spec/http/0/timeout, value: 1s}]`, want: `{http: [{route: [{WEB}], timeout: 1s}]}`},
		"a third destination": {
			patch: `[{op: replace, path: /spec/http/0/route/0/weight, value: 70}, {op: add, path: /spec/http/0/route/-, value: {API, weight: 10}}]`,
			want:  `{http: [{route: [{WEB, weight: 90}, {API, weight: 10}]}]}`,
		},
		"another's weight": {
			original: shared, patch: `[{op: replace, path: /spec/http/0/route/1/weight, value: 150}]`,
			want: `{http: [{route: [{WEB, weight: 50}, {API, weight: 150}]}]}`,
		},
		"a copy of a split rule": {
			patch: `[{op: copy, from: /spec/http/0, path: /spec/http/0}, {op: add, path: /spec/http/0/match, value: [{port: 81}]}]`,
			want:  `{http: [{match: [{port: 81}], route: [{WEB}]}, {route: [{WEB}]}]}`,
		},
		"applied again with the very weights of the step": {reapply: `{http: [{route: [{WEB, weight: 80}, {API, weight: 20}]}]}`},
		"applied again with a rule like a twin":           {split: byHeader, reapply: `{http: [` + newRule + `, {route: [{WEB}]}]}`},
		"an edit of a twin":                               {split: byHeader, patch: `[{op: replace, path: /spec/http/0/match/0/headers/user/exact, value: b}]`},
		"the owner's own rule for the canary": {
			original: `{http: [{match: [{port: 81}], route: [{CANARY}]}, {route: [{WEB}]}]}`, split: byHeader,
			patch: `[{op: add, path: /spec/hosts, value: [a]}]`,
			want:  `{hosts: [a], http: [{match: [{port: 81}], route: [{CANARY}]}, {route: [{WEB}]}]}`,
		},
		"the annotations removed": {original: shared, patch: `[{op: remove, path: /metadata/annotations}]`},
	} {
		t.Run(name, func(t *testing.T) {
			original := cmp.Or(test.original, plain)
			edit{
				original: expand(original), split: cmp.Or(test.split, byWeight),
				patch: expand(test.patch), reapply: expand(test.reapply), want: expand(cmp.Or(test.want, test.reapply, original)),
			}.run(t, virtualServiceRef, "")
		})
	}
}

func TestTwinsAreNotDoubledWhenTheAnnotationsAreLost(t *testing.T) {
	b := newBench(t, virtualServiceRef, expand(`{http: [{route: [{WEB}]}]}`))
	b.settle(byHeader)
	before := b.live.DeepCopy()
	b.live.SetAnnotations(nil)
	b.settle(byHeader)
	b.Expect(b.live).To(Equal(before))
}

func TestAnOwnersRuleThatEqualsATwinStays(t *testing.T) {
	const rules = `http: [{match: [{headers: {user: {exact: a}}}], route: [{CANARY}]}, {route: [{WEB}]}]`
	edited := expand(`{hosts: [a], ` + rules + `}`)
	for _, edit := range []func(*bench){
		func(b *bench) { b.reapply(edited) },
		func(b *bench) { b.patch(`[{op: add, path: /spec/hosts, value: [a]}]`) },
	} {
		b := newBench(t, virtualServiceRef, expand(`{`+rules+`}`))
		b.settle(byWeight)
		b.settle(byHeader)
		edit(b)
		b.settle(restore)
		b.expectSpec(edited)
	}
}

func TestEditsOfADestinationRule(t *testing.T) {
	edit{
		original: `{host: web}`, split: byWeight,
		patch: `[{op: add, path: /spec/subsets/-, value: {name: blue, labels: {istio.service.tag: blue}}}]`,
		want:  `{host: web, subsets: [{name: blue, labels: {istio.service.tag: blue}}]}`,
	}.run(t, destinationRuleRef, "")
}

func TestTwoServicesShareAVirtualService(t *testing.T) {
	original := expand(`{http: [{match: [{port: 81}], route: [{API}]}, {route: [{WEB}]}]}`)
	b := newBench(t, virtualServiceRef, original)
	as := func(owner, service string) { b.owner, b.stable, b.canary = owner, service, service+"-canary" }
	b.settle(byWeight)
	as("api", "api")
	b.Expect(b.plan(restore)).To(BeZero())
	b.settle(`{weight: 5}`)

	as("rival", "web")
	b.Expect(b.plan(byWeight)).Error().To(MatchError(ContainSubstring("Rollout web already splits the traffic of Service web")))
	b.Expect(b.plan(restore)).To(BeZero())

	as("web", "web")
	b.Expect(b.plan(byWeight)).To(BeZero())
	b.settle(restore)
	b.expectSpec(expand(`{http: [{match: [{port: 81}], route: [{API, weight: 95}, {destination: {host: api-canary}, weight: 5}]}, {route: [{WEB}]}]}`))
	as("api", "api")
	b.settle(restore)
	b.expectSpec(original)
}

// The owner's edits are made both to the object in release and to one that no router touches.
func TestAnyMixOfStepsAndEditsEndsAsTheOwnerWroteIt(t *testing.T) {
	const appendTwins = `
		rules = {}
		for _, rule in ipairs(obj.data.spec.http) do
		  if rule.route[1].destination.host == "web" then
		    twin = json.decode(json.encode(rule))
		    twin.route, rule.route[1].weight = {{destination = {host = obj.canaryService}, weight = obj.canaryWeight}}, obj.stableWeight
		    table.insert(rules, twin)
		  end
		  table.insert(rules, rule)
		end
		obj.data.spec.http = rules
		return obj.data`
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			ref, original := []rollouts.ObjectRef{virtualServiceRef, scriptedRef}[seed%2], expand(`{http: [{route: [{WEB}]}]}`)
			b, untouched := newBench(t, ref, original), newBench(t, ref, original)
			b.script = appendTwins
			for i := range 12 {
				operation := ""
				switch random.IntN(5) {
				case 0:
					operation = fmt.Sprintf(`[{op: add, path: /spec/http/0, value: {match: [{port: %d}], route: [{%s}]}}]`, i+1, []string{"WEB", "API"}[i%2])
				case 1:
					operation = fmt.Sprintf(`[{op: add, path: /spec/http/-1/timeout, value: %ds}]`, i+1)
				case 2:
					b.live.Object["spec"] = untouched.live.DeepCopy().Object["spec"]
				default:
					b.settle([]string{byHeader, byWeight, `{weight: 100}`}[random.IntN(3)])
				}
				if operation != "" {
					b.patch(expand(operation))
					untouched.patch(expand(operation))
				}
			}
			b.settle(restore)
			b.Expect(b.live.Object).To(BeComparableTo(untouched.live.Object))
		})
	}
}

func TestWarnings(t *testing.T) {
	for split, want := range map[string][]any{
		byWeight:                     {},
		byHeader:                     {},
		`{weight: 5, matches: [{}]}`: {HavePrefix("step.traffic: ignored")},
		`{weight: 5, requestHeaderModifier: {remove: [a]}}`: {HavePrefix("step.requestHeaderModifier: ignored")},
		`{matches: [{headers: [{name: Method, value: a}], path: {type: RegularExpression, value: "(?=a)"}}]}`: {
			HavePrefix("step.matches[0].path.value: "), HavePrefix("step.matches[0].headers[0].name: "),
		},
	} {
		g, parsed := NewWithT(t), scopetest.Parse[*rollouts.TrafficSplit](t, split)
		g.Expect(Warnings(virtualServiceRef, parsed, field.NewPath("step"))).To(ConsistOf(want...), split)
		g.Expect(Warnings(scriptedRef, parsed, field.NewPath("step"))).To(BeEmpty(), split)
	}
}
