package istio

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

var expand = strings.NewReplacer(
	"WEB", "destination: {host: web}", "API", "destination: {host: api}", "CANARY", "destination: {host: web-canary}",
	"USER", "headers: {user: {exact: a}}",
).Replace

const byHeader = `{matches: [{headers: [{name: User, value: a}]}]}`

func TestSplit(t *testing.T) {
	for name, test := range map[string]struct{ canary, spec, split, want, wantErr string }{
		"the canary keeps the port and the headers, but not the subset": {
			spec: `{http: [{timeout: 1s, route: [{destination: {host: web.shop.svc.cluster.local, subset: v1, port: {number: 81}}, headers: {response: {set: {a: b}}}}]}]}`,
			want: `{http: [{timeout: 1s, route: [
  {destination: {host: web.shop.svc.cluster.local, subset: v1, port: {number: 81}}, headers: {response: {set: {a: b}}}, weight: 80},
  {destination: {host: web-canary, port: {number: 81}}, headers: {response: {set: {a: b}}}, weight: 20}]}]}`,
		},
		"equal names make a subset": {
			canary: "web", spec: `{tcp: [{route: [{WEB}]}]}`,
			want: `{tcp: [{route: [{WEB, weight: 80}, {destination: {host: web, subset: canary}, weight: 20}]}]}`,
		},
		"only the Service's share moves": {
			spec: `{http: [{route: [{WEB, weight: 50}, {API, weight: 50}]}]}`,
			want: `{http: [{route: [{WEB, weight: 40}, {API, weight: 50}, {CANARY, weight: 10}]}]}`,
		},
		"small weights are made finer": {
			spec: `{http: [{route: [{WEB, weight: 1}, {API, weight: 2}]}]}`,
			want: `{http: [{route: [{WEB, weight: 80}, {API, weight: 200}, {CANARY, weight: 20}]}]}`,
		},
		"a canary that the owner has prepared is used": {
			spec: `{http: [{route: [{WEB, weight: 100}, {CANARY, weight: 0}]}]}`,
			want: `{http: [{route: [{WEB, weight: 80}, {CANARY, weight: 20}]}]}`,
		},
		"a rule with a match is spared": {
			spec: `{http: [{match: [{USER}], route: [{WEB}]}, {route: [{WEB}]}]}`,
			want: `{http: [{match: [{USER}], route: [{WEB}]}, {route: [{WEB, weight: 80}, {CANARY, weight: 20}]}]}`,
		},
		"unless the Service has no other": {
			spec: `{tls: [{match: [{sniHosts: [a]}], route: [{WEB}]}]}`,
			want: `{tls: [{match: [{sniHosts: [a]}], route: [{WEB, weight: 80}, {CANARY, weight: 20}]}]}`,
		},
		"a namesake is not the Service": {
			spec:    `{http: [{route: [{destination: {host: web.other.svc.cluster.local}}]}, {route: [{destination: {host: web.example.com}}]}]}`,
			wantErr: "no rule sends requests to Service web",
		},
		"matches come in reverse order, and edit headers": {
			spec: `{http: [{timeout: 1s, route: [{WEB}]}]}`,
			split: `{weight: 5, requestHeaderModifier: {set: [{name: s, value: v}], add: [{name: a, value: v}], remove: [r]},
  matches: [{headers: [{name: User, value: a}]}, {path: {type: Exact, value: /x}, queryParams: [{name: q, value: "a+", type: RegularExpression}]}]}`,
			want: `{http: [
  {timeout: 1s, match: [{uri: {exact: /x}, queryParams: {q: {regex: "a+"}}}], route: [{CANARY}], headers: {request: {set: {s: v}, add: {a: v}, remove: [r]}}},
  {timeout: 1s, match: [{USER}], route: [{CANARY}], headers: {request: {set: {s: v}, add: {a: v}, remove: [r]}}},
  {timeout: 1s, route: [{WEB}]}]}`,
		},
		"matches take nothing from another Service": {
			spec: `{http: [{match: [{port: 1}], route: [{API}]}, {match: [{port: 2}, {headers: {user: {exact: b}}}], route: [{WEB}]}]}`, split: byHeader,
			want: `{http: [{match: [{port: 1}], route: [{API}]}, {match: [{port: 2, USER}], route: [{CANARY}]},
  {match: [{port: 2}, {headers: {user: {exact: b}}}], route: [{WEB}]}]}`,
		},
		"a narrower prefix is rewritten to the same path": {
			spec: `{http: [{match: [{uri: {prefix: /shop/}}], rewrite: {uri: /}, route: [{WEB}]}]}`, split: `{matches: [{path: {value: /shop/cart}}]}`,
			want: `{http: [{match: [{uri: {prefix: /shop/cart}}], rewrite: {uri: /cart}, route: [{CANARY}]},
  {match: [{uri: {prefix: /shop/}}], rewrite: {uri: /}, route: [{WEB}]}]}`,
		},
		"two patterns cannot be one": {
			spec: `{http: [{match: [{uri: {regex: ".*a"}}], route: [{WEB}]}]}`, split: `{matches: [{path: {type: RegularExpression, value: ".*b.*"}}]}`,
			wantErr: "http[0]: uri: one match cannot require both",
		},
		"matches need an http rule": {spec: `{tcp: [{route: [{WEB}]}]}`, split: byHeader, wantErr: "no http rule"},
		"a header that Istio ignores": {
			spec: `{http: [{route: [{WEB}]}]}`, split: `{matches: [{headers: [{name: method, value: GET}]}]}`, wantErr: "matches[0].headers[0].name",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			spec := scopetest.Parse[object](t, expand(test.spec))
			backend := Backend{Namespace: "shop", Stable: "web", Canary: cmp.Or(test.canary, "web-canary")}
			err := backend.Split(spec, scopetest.Parse[*rollouts.TrafficSplit](t, cmp.Or(test.split, `{weight: 20}`)))
			if test.wantErr != "" {
				g.Expect(err).To(MatchError(ContainSubstring(test.wantErr)))
				return
			}
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(spec).To(BeComparableTo(scopetest.Parse[object](t, expand(test.want))))
		})
	}
}

func TestWithCanarySubset(t *testing.T) {
	spec := scopetest.Parse[object](t, `{host: web, subsets: [{name: base}]}`)
	WithCanarySubset(spec)
	WithCanarySubset(spec)
	NewWithT(t).Expect(spec).To(Equal(scopetest.Parse[object](t, `{host: web, subsets: [{name: base}, {name: canary, labels: {istio.service.tag: gray}}]}`)))
}

func TestAnyWeightsKeepTheirSharesAndComeBack(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 1))
	backend := Backend{Stable: "web", Canary: "web-canary"}
	shares := func(spec object) map[string]float64 {
		route, byHost := objectsAt(objectsAt(spec, "http")[0], "route"), map[string]float64{}
		var total int64
		for _, target := range route {
			total += weightOf(target)
		}
		for _, target := range route {
			byHost[stringAt(target, "destination", "host")] += float64(weightOf(target)) / float64(total)
		}
		return byHost
	}
	for range 300 {
		first, second, percent := 1+random.IntN(50), random.IntN(50), random.Int32N(101)
		other := []int{100 - first - second, random.IntN(10)}[random.IntN(2)]
		document := fmt.Sprintf(`{http: [{route: [{WEB, weight: %d}, {API, weight: %d}, {destination: {host: web, subset: b}, weight: %d}]}]}`, first, other, second)
		original := scopetest.Parse[object](t, expand(document))
		written := runtime.DeepCopyJSON(original)
		g.Expect(backend.Split(written, &rollouts.TrafficSplit{Weight: &percent})).To(Succeed())

		before, after := shares(original), shares(written)
		ideal, about := before["web"]*float64(percent)/100, fmt.Sprintf("%d%% of %s", percent, document)
		g.Expect(after["api"]).To(BeNumerically("~", before["api"], 1e-9), about)
		g.Expect(ideal-after["web-canary"]).To(And(BeNumerically(">", -1e-9), BeNumerically("<", 0.02)), about)
		g.Expect(after["web-canary"] > 0).To(Equal(percent > 0), about)

		live := runtime.DeepCopyJSON(written)
		Backends{backend}.Revert(live, original, written)
		g.Expect(live).To(Equal(original), about)
	}
}

func TestTwoConditionsAsOneHoldForTheSameStrings(t *testing.T) {
	conditions := []condition{
		{exact, "/a"},
		{exact, "/ab"},
		{prefix, "/"},
		{prefix, "/a"},
		{prefix, "/ab"},
		{prefix, "/b"},
		{regex, "/a.+"},
		{regex, "^/b|/a"},
		{regex, "/.*b"},
	}
	for _, a := range conditions {
		for _, b := range conditions {
			both, possible, err := a.and(b)
			if err != nil {
				if a.kind != regex && b.kind != regex {
					t.Errorf("%s and %s: %v", a, b, err)
				}
				continue
			}
			for _, path := range []string{"/", "/a", "/ab", "/abc", "/ac", "/b", "/bb"} {
				if got, want := possible && both.holdsFor(path), a.holdsFor(path) && b.holdsFor(path); got != want {
					t.Errorf("%s and %s gave %s, which is %t for %s", a, b, both, got, path)
				}
			}
		}
	}
}
