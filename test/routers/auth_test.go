package routers

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// securityPolicyCRD has only the names of Envoy Gateway's.
const securityPolicyCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: securitypolicies.gateway.envoyproxy.io}
spec:
  group: gateway.envoyproxy.io
  names: {kind: SecurityPolicy, plural: securitypolicies}
  scope: Namespaced
  versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`

const securityPolicy = `
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata: {name: login}
spec:
  targetRefs: [{group: gateway.networking.k8s.io, kind: HTTPRoute, name: web, sectionName: pages}]`

func matchesPassNoRulesAuthentication(t *testing.T, s server, httpRoute provider) {
	t.Helper()
	g, matches := NewWithT(t), `{matches: [{headers: [{name: user, value: tester}]}]}`
	create(t, s.client, parse[*unstructured.Unstructured](t, securityPolicyCRD))
	g.Eventually(s.client.RESTMapper().RESTMapping, time.Minute).WithArguments(schema.GroupKind{Group: "gateway.envoyproxy.io", Kind: "SecurityPolicy"}, "v1alpha1").ShouldNot(BeNil())
	site := s.deploy(t, httpRoute)
	site.route(matches)
	g.Expect(toJSON(t, site.routes())).To(ContainSubstring("tester"))

	site.apply(parse[*unstructured.Unstructured](t, securityPolicy))
	site.pass(func(access kube.Access, router traffic.Router) {
		change, err := router.Plan(t.Context(), parse[*rollouts.TrafficSplit](t, matches))
		g.Expect(errors.Join(err, traffic.Apply(t.Context(), access, change.Writes))).To(Succeed())
	})
	g.Expect(toJSON(t, site.routes())).NotTo(ContainSubstring("tester"))
	g.Expect(site.plan(matches)).Error().To(MatchError(And(ContainSubstring("login"), ContainSubstring("pages"))))
	g.Expect(site.plan(`{weight: 20}`)).To(HaveField("Writes", HaveLen(1)))
}
