package ingress

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

func newClass(name, controller string, annotation ...string) object {
	class := kube.Stub(classKind, "", name)
	class.Object["spec"] = map[string]any{"controller": controller}
	if len(annotation) > 0 {
		kube.SetAnnotation(class, annotation[0], annotation[1])
	}
	return class
}

func refusal(cause string) OmegaMatcher {
	return MatchError(ContainSubstring(cause))
}

func TestTheIngressClassDecides(t *testing.T) {
	const traefik, alb = "traefik.io/ingress-controller", "ingress.k8s.alibabacloud/alb"
	const isDefault = networkingv1.AnnotationIsDefaultIngressClass
	for name, test := range map[string]struct {
		named, annotated, classType string
		class                       object
		prefix, refused             string
	}{
		"another controller":               {named: "a", class: newClass("a", traefik), refused: traefik},
		"whatever classType says":          {named: "a", classType: "nginx", class: newClass("a", traefik), refused: traefik},
		"by the older annotation":          {annotated: "a", class: newClass("a", traefik), refused: traefik},
		"as the default":                   {class: newClass("a", traefik, isDefault, "true"), refused: traefik},
		"F5's nginx, under the usual name": {named: "nginx", class: newClass("nginx", "nginx.org/ingress-controller"), refused: "nginx.org"},
		"one that is vouched for":          {named: "a", class: newClass("a", traefik, classTypeAnnotation, "nginx"), prefix: nginxPrefix},
		"a second ingress-nginx":           {named: "a", class: newClass("a", "k8s.io/internal-ingress-nginx"), prefix: nginxPrefix},
		"ingress-nginx as the default":     {class: newClass("a", "k8s.io/ingress-nginx", isDefault, "true"), prefix: nginxPrefix},
		"no classType":                     {named: "a", class: newClass("a", alb), prefix: albPrefix},
		"the wrong classType":              {named: "a", classType: "nginx", class: newClass("a", alb), refused: "of the type aliyun-alb"},
		"one that promises more":           {named: "edge", classType: "mse", refused: "of the type nginx"},
		"one that Higress reads":           {named: "a", classType: "nginx", class: newClass("a", "higress.io/higress-controller"), prefix: nginxPrefix},
		"no class at all":                  {refused: "ingressClassName"},
		"a name with no IngressClass":      {annotated: "gce", refused: "ingress.classType"},
		"the name of a built-in one":       {annotated: "nginx", prefix: nginxPrefix},
		"only a classType":                 {classType: "aliyun-alb", prefix: albPrefix},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			stable := newIngress(t, strings.Replace(plainSpec, "nginx", cmp.Or(test.named, "null"), 1), map[string]string{classAnnotation: test.annotated})
			objects := []object{stable, cmp.Or(test.class, newClass("unused", traefik))}
			if test.refused != "" {
				g.Expect(plan(t, test.classType, `{weight: 20}`, objects...)).Error().To(refusal(test.refused))
				g.Expect(plan(t, test.classType, `null`, objects...)).To(BeZero(), "a restore checks nothing")
				return
			}
			change, err := plan(t, test.classType, `{weight: 20}`, objects...)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(change.Writes[0].After.GetAnnotations()).To(HaveKeyWithValue(test.prefix+"canary-weight", "20"))
		})
	}
}

func matching(name, value string, kind rollouts.MatchType) string {
	return fmt.Sprintf(`{matches: [{headers: [{name: %q, value: %q, type: %q}]}]}`, name, value, kind)
}

func TestAHeaderMatchesWhatTheStepSays(t *testing.T) {
	const pattern = rollouts.MatchRegularExpression
	for _, test := range []struct {
		class, value string
		kind         rollouts.MatchType
		hits, misses []string
	}{
		{"nginx", "ann+test@shop.example", "Exact", []string{"ann+test@shop.example"}, []string{"annntest@shop.example", "joann+test@shop.example", "ann+test@shop.example.org"}},
		{"nginx", `a, "b"; \c=d`, "Exact", []string{`a, "b"; \c=d`}, []string{"a"}},
		{"nginx", `^(?P<user>[a-z#]{1,3})\@shop\.example$`, pattern, []string{"a@shop.example", "a#c@shop.example"}, []string{"abcd@shop.example", "@shop.example"}},
		{"nginx", `(?i)[^,]+, beta`, pattern, []string{"a, BETA"}, []string{",, beta"}},
		{"higress", "1.2", "Exact", []string{"1.2"}, []string{"1-2", "11.2", "always"}},
		{"mse", "a|b", "Exact", []string{"a|b"}, []string{"a"}},
	} {
		t.Run(test.value, func(t *testing.T) {
			g := NewWithT(t)
			annotations := written(t, test.class, matching("user", test.value, test.kind), newIngress(t, plainSpec, nil)).GetAnnotations()
			g.Expect(annotations).NotTo(HaveKey(nginxPrefix + "canary-by-header-value"))
			sent := annotations[nginxPrefix+"canary-by-header-pattern"]
			if test.class == "nginx" {
				g.Expect(strings.ContainsAny(sent, `@,;"#<> `)).To(BeFalse(), sent)
			} else {
				// Higress puts it between these, and Envoy matches the whole value.
				sent = "^.*" + sent + ".*$"
			}
			g.Expect(test.hits).To(HaveEach(Satisfy(regexp.MustCompile(sent).MatchString)), sent)
			g.Expect(test.misses).NotTo(ContainElement(Satisfy(regexp.MustCompile(sent).MatchString)), sent)
		})
	}
}

func TestWhatIngressNginxWouldDropIsRefused(t *testing.T) {
	for split, cause := range map[string]string{
		matching("a!b", "c", "Exact"):                              `header "a!b"`,
		matching(cookieHeader, "a@b", "Exact"):                     `cookie "a@b"`,
		matching("a", "(?!b)", rollouts.MatchRegularExpression):    "pattern for the header a",
		matching("a", "é+", rollouts.MatchRegularExpression):       "ASCII",
		matching("a", "b{1,900}", rollouts.MatchRegularExpression): "too long",
	} {
		NewWithT(t).Expect(plan(t, "", split, newIngress(t, plainSpec, nil))).Error().To(refusal(cause))
	}
}

func TestStickySessionsPassNoMatchBy(t *testing.T) {
	g := NewWithT(t)
	sticky := newIngress(t, plainSpec, map[string]string{nginxPrefix + "affinity": "cookie"})
	g.Expect(plan(t, "", matching("user", "a", "Exact"), sticky)).Error().To(refusal("affinity"))
	g.Expect(written(t, "", `{weight: 20}`, sticky).GetAnnotations()).To(HaveKeyWithValue(nginxPrefix+"affinity", "cookie"), "a new session stays on the canary")
}

func TestAnotherIngressOfTheBackendIsNotSplitUnasked(t *testing.T) {
	const named = `{service: web, ingress: {name: admin}}`
	for name, test := range map[string]struct {
		classType, spec, entry string
		refused                bool
	}{
		"the same port":      {spec: plainSpec, refused: true},
		"in a rule":          {spec: `{ingressClassName: nginx, rules: [{http: {paths: [{backend: {service: {name: web, port: {number: 80}}}}]}}]}`, refused: true},
		"named for another":  {spec: plainSpec, entry: strings.Replace(named, "web", "api", 1), refused: true},
		"named too":          {spec: plainSpec, entry: named},
		"the port by name":   {spec: strings.Replace(plainSpec, "number: 80", "name: http", 1)},
		"another Service":    {spec: strings.Replace(plainSpec, "web", "api", 1)},
		"another controller": {spec: strings.Replace(plainSpec, "nginx", "edge", 1)},
		"Higress":            {spec: plainSpec, classType: "higress"},
	} {
		t.Run(name, func(t *testing.T) {
			other := newIngress(t, test.spec, nil)
			other.SetName("admin")
			rollout := kube.Stub(rollouts.GroupVersion.WithKind("Rollout"), scopetest.Namespace, "web")
			rollout.Object["spec"] = scopetest.Parse[map[string]any](t, `{strategy: {canary: {trafficRoutings: [{service: web, ingress: {name: front}}, `+test.entry+`]}}}`)
			_, err := plan(t, test.classType, `{weight: 20}`, newIngress(t, plainSpec, nil), other, rollout)
			NewWithT(t).Expect(err).To(map[bool]OmegaMatcher{true: refusal("Ingress admin"), false: Succeed()}[test.refused])
		})
	}
}
