package ingress

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

type object = *unstructured.Unstructured

// plainSpec has a class with no IngressClass.
const plainSpec = `{ingressClassName: nginx, defaultBackend: {service: {name: web, port: {number: 80}}}}`

func newIngress(t *testing.T, spec string, annotations map[string]string) object {
	t.Helper()
	ingress := kube.Stub(ingressKind, scopetest.Namespace, "front")
	ingress.SetAnnotations(annotations)
	ingress.Object["spec"] = scopetest.Parse[map[string]any](t, spec)
	return ingress
}

// plan takes the split "null" for a restore.
func plan(t *testing.T, class, split string, objects ...object) (traffic.Change, error) {
	t.Helper()
	scope, _ := scopetest.New(t, append(objects, newClass("edge", "k8s.io/ingress-nginx"))...)
	return New(scope, rollouts.IngressRouting{Name: "front", ClassType: class}).Plan(t.Context(), scopetest.Parse[*rollouts.TrafficSplit](t, split))
}

func written(t *testing.T, class, split string, objects ...object) object {
	t.Helper()
	change, err := plan(t, class, split, objects...)
	if err != nil || len(change.Writes) != 1 {
		t.Fatalf("got %+v and %v, want one write", change, err)
	}
	return change.Writes[0].After
}

func annotationsOf(canary object) map[string]string {
	annotations := canary.GetAnnotations()
	delete(annotations, originAnnotation)
	delete(annotations, traffic.OwnerAnnotation)
	return annotations
}

func TestCanaryKeepsOnlyWhatPointsAtTheService(t *testing.T) {
	g := NewWithT(t)
	stable := newIngress(t, `
ingressClassName: edge
tls: [{hosts: [a.example], secretName: a}]
defaultBackend: {service: {name: other, port: {number: 80}}}
rules:
- host: bare.example
- host: a.example
  http:
    paths:
    - {path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
    - {path: /files, pathType: Prefix, backend: {resource: {kind: Bucket, name: web}}}
    - {path: /admin, pathType: Exact, backend: {service: {name: web, port: {number: 81}}}}
- host: b.example
  http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: other, port: {number: 80}}}}]}`,
		map[string]string{
			"team": "a", "kubectl.kubernetes.io/last-applied-configuration": "{}",
			"argocd.argoproj.io/tracking-id": "x", "meta.helm.sh/release-name": "x",
		})
	stable.SetLabels(map[string]string{"app": "web", "app.kubernetes.io/instance": "x", "app.kubernetes.io/managed-by": "Helm"})

	canary := written(t, "", `{weight: 20}`, stable)
	g.Expect(canary.GetName()).To(Equal("front-canary"))
	g.Expect(canary.GetOwnerReferences()).To(ConsistOf(HaveField("Kind", "Rollout"), HaveField("Kind", "Ingress")))
	g.Expect(canary.GetLabels()).To(Equal(map[string]string{"app": "web"}))
	g.Expect(annotationsOf(canary)).To(Equal(map[string]string{"team": "a", nginxPrefix + "canary": "true", nginxPrefix + "canary-weight": "20"}))
	g.Expect(canary.Object["spec"]).To(BeComparableTo(scopetest.Parse[map[string]any](t, `
ingressClassName: edge
tls: [{hosts: [a.example], secretName: a}]
rules:
- host: a.example
  http:
    paths:
    - {path: /, pathType: Prefix, backend: {service: {name: web-canary, port: {name: http}}}}
    - {path: /admin, pathType: Exact, backend: {service: {name: web-canary, port: {number: 81}}}}`)))
}

func TestClasses(t *testing.T) {
	expand := strings.NewReplacer("N/", nginxPrefix, "M/", msePrefix, "A/", albPrefix).Replace
	for name, test := range map[string]struct{ class, stable, split, want string }{
		"a header, a cookie and a weight coexist": {
			split: `{weight: 5, matches: [{headers: [{name: user, value: a}]}, {headers: [{name: canary-by-cookie, value: beta}]}]}`,
			want:  `{N/canary: "true", N/canary-weight: "5", N/canary-by-header: user, N/canary-by-header-value: a, N/canary-by-cookie: beta}`,
		},
		"a later match replaces an earlier one whole": {
			split: `{matches: [{headers: [{name: user, value: a}]}, {headers: [{name: zone, value: "e.*", type: RegularExpression}]}]}`,
			want:  `{N/canary: "true", N/canary-by-header: zone, N/canary-by-header-pattern: "e.*"}`,
		},
		"the owner's canary keys do not count": {
			stable: `{N/canary-weight-total: "1000", M/canary-by-query: q}`, split: `{weight: 5}`,
			want: `{N/canary: "true", N/canary-weight: "5"}`,
		},
		"aliyun-alb goes first": {class: "aliyun-alb", split: `{weight: 5}`, want: `{A/canary: "true", A/canary-weight: "5", A/order: "1"}`},
		"mse": {
			class: "mse", stable: `{M/service-subset: base, M/request-header-control-update: "A old\nkeep 1\n"}`,
			split: `{matches: [{queryParams: [{name: q, value: v}]}], requestHeaderModifier: {set: [{name: a, value: "1"}, {name: b, value: "2"}]}}`,
			want: `{N/canary: "true", N/canary-by-query: q, N/canary-by-query-value: v, M/canary-by-query: q, M/canary-by-query-value: v,
  M/service-subset: gray, M/request-header-control-update: "keep 1\na 1\nb 2"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			stable := newIngress(t, plainSpec, scopetest.Parse[map[string]string](t, expand(test.stable)))
			NewWithT(t).Expect(annotationsOf(written(t, test.class, test.split, stable))).
				To(BeComparableTo(scopetest.Parse[map[string]string](t, expand(test.want))))
		})
	}
}

func TestLifeOfTheCanary(t *testing.T) {
	g := NewWithT(t)
	stable := newIngress(t, plainSpec, map[string]string{"team": "a"})
	g.Expect(plan(t, "", `{weight: 0}`, stable)).To(BeZero(), "0% creates nothing")
	g.Expect(plan(t, "", `null`, stable)).To(BeZero())

	canary := written(t, "", `{weight: 20}`, stable)
	kube.SetAnnotation(canary, "controller/note", "x")
	g.Expect(plan(t, "", `{weight: 20}`, stable, canary)).To(BeZero(), "another's annotation is no drift")

	kube.SetAnnotation(canary, nginxPrefix+"canary-by-header", "drift")
	stable.SetAnnotations(nil)
	canary = written(t, "", `{weight: 0}`, stable, canary)
	g.Expect(annotationsOf(canary)).To(Equal(map[string]string{"controller/note": "x", nginxPrefix + "canary": "true", nginxPrefix + "canary-weight": "0"}))

	g.Expect(written(t, "unknown", `null`, canary)).To(BeNil(), "restoring needs neither the script nor the Ingress")
	canary.SetDeletionTimestamp(new(metav1.Now()))
	g.Expect(plan(t, "", `null`, canary)).To(Equal(traffic.Change{Pending: "Ingress front-canary to be deleted"}))

	canary.SetOwnerReferences(nil)
	canary.SetAnnotations(nil)
	g.Expect(plan(t, "", `null`, stable, canary)).To(BeZero(), "another's Ingress stays")
	g.Expect(plan(t, "", `{weight: 20}`, stable, canary)).Error().To(MatchError(ContainSubstring("does not belong to Rollout web")))
}

func TestTwoServicesOfOneIngressGetACanaryEach(t *testing.T) {
	g := NewWithT(t)
	stable := newIngress(t, plainSpec, nil)
	other := written(t, "", `{weight: 20}`, stable)
	traffic.Remember(other, originAnnotation, origin{Ingress: "front", Service: "api"})

	own := written(t, "", `{weight: 20}`, stable, other)
	g.Expect(own.GetName()).To(Equal("front-web-canary"))
	g.Expect(plan(t, "", `{weight: 20}`, stable, own)).To(BeZero(), "it keeps its name once the other has gone")
	g.Expect(plan(t, "", `null`, stable, other)).To(BeZero())
}

func TestTwoClassesAreSetInTwoWrites(t *testing.T) {
	g := NewWithT(t)
	stable := newIngress(t, plainSpec, map[string]string{classAnnotation: "old"})
	kube.Fields{"spec.ingressClassName": "edge"}.ApplyTo(stable)
	change, err := plan(t, "", `{weight: 20}`, stable)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(change.Writes).To(HaveLen(2))
	g.Expect(kube.Field(change.Writes[0].After, "spec.ingressClassName")).To(BeNil())
	g.Expect(kube.Field(change.Writes[1].After, "spec.ingressClassName")).To(Equal("edge"))
}

func TestAScriptWinsOverTheBuiltInClass(t *testing.T) {
	scripts := scopetest.Scripts("fleetroll-system", "lua.traffic.routing.ingress.nginx", `
		a = obj.annotations or {}
		a.to, a.weight = obj.canaryService, obj.weight
		if obj.weight == "0" then a.started = "yes" end
		if obj.matches then a.header = obj.matches[1].headers[1].name end
		return a`)
	canary := written(t, "", `{matches: [{headers: [{name: user, value: a}]}]}`, newIngress(t, plainSpec, nil), scripts)
	NewWithT(t).Expect(annotationsOf(canary)).To(Equal(map[string]string{"to": "web-canary", "weight": "-1", "started": "yes", "header": "user"}))
}

func TestErrors(t *testing.T) {
	for name, test := range map[string]struct{ spec, script, want string }{
		"another Service": {spec: `{defaultBackend: {service: {name: api}}}`, want: "nothing in Ingress front points at Service web"},
		"no script":       {spec: plainSpec, want: "no script lua.traffic.routing.ingress.edge"},
		"a number":        {spec: plainSpec, script: `return {a = 1}`, want: "wrong shape"},
		"a bad key":       {spec: plainSpec, script: `return {["a b"] = "c"}`, want: `"a b"`},
		"no annotations":  {spec: plainSpec, script: `return {}`, want: "returned no annotations"},
		"no end":          {spec: plainSpec, script: `return {a = (obj.annotations or {a = ""}).a .. "x"}`, want: "still changes"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := plan(t, "edge", `{weight: 20}`, newIngress(t, test.spec, nil),
				scopetest.Scripts("fleetroll-system", "lua.traffic.routing.ingress.edge", test.script))
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring(test.want)))
		})
	}
}

func TestCanaryNamesAreValidAndDistinct(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 1))
	originals := map[string]string{}
	for range 500 {
		name := strings.Repeat("a", 230)
		for len(name) < 240+random.IntN(12) {
			name += []string{"b", ".c", "-d"}[random.IntN(3)]
		}
		canary := canaryName(name)
		g.Expect(validation.IsDNS1123Subdomain(canary)).To(BeEmpty(), name)
		g.Expect(originals[canary]).To(BeElementOf("", name))
		originals[canary] = name
	}
}
