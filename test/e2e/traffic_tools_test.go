package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/crds"
)

// everyRoute is a Service, and a route to it for each provider that edits in place. A script rewrites the GRPCRoute.
const everyRoute = `
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80}, {name: admin, port: 81}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  rules:
  - backendRefs: [{name: web, port: 80}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  http: [{route: [{destination: {host: web, port: {number: 80}}}]}]
  tcp: [{route: [{destination: {host: web}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: web}
spec:
  rules:
  - backendRefs: [{name: web, port: 80}]
`

// everyRouteEdited has another port in each route, and has dropped a whole list that the agent has split.
var everyRouteEdited = strings.NewReplacer("web, port: 80", "web, port: 81", "number: 80", "number: 81", "  tcp: [{route: [{destination: {host: web}}]}]\n", "").Replace(everyRoute)

const throughEveryRoute = `strategy: {canary: {steps: [` + twoWeights + `], trafficRoutings: [{service: web, gracePeriodSeconds: 0, gateway: {httpRouteName: web}, customNetworkRefs: [
  {apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, name: web}, {apiVersion: networking.istio.io/v1, kind: VirtualService, name: web}]}]}}`

const grpcScript = `
apiVersion: v1
kind: ConfigMap
metadata: {name: kruise-rollout-configuration, namespace: fleetroll-system}
data:
  lua.traffic.routing.GRPCRoute.gateway.networking.k8s.io: |
    local backends = obj.data.spec.rules[1].backendRefs
    backends[1].weight = obj.stableWeight
    table.insert(backends, {name = obj.canaryService, port = backends[1].port, weight = obj.canaryWeight})
    return obj.data
`

var routedKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Service"},
	{Group: "gateway.networking.k8s.io", Version: "v1", Kind: "HTTPRoute"},
	{Group: "networking.istio.io", Version: "v1", Kind: "VirtualService"},
	{Group: "gateway.networking.k8s.io", Version: "v1", Kind: "GRPCRoute"},
}

var _ = Describe("An owner's tool in a routed step", func() {
	var a *app
	BeforeEach(func() {
		a = newApp(solo())
		a.prepareEveryRoute()
	})
	// recordShares returns the shares that the Service and the routes have had since, each once.
	recordShares := func() func() []string {
		states := a.recordWeb(routedKinds...)
		return func() (shares []string) {
			for _, state := range states() {
				shares = append(shares, shareOf(state))
			}
			slices.Sort(shares)
			return slices.Compact(shares)
		}
	}
	atFirstStep := func() OmegaMatcher {
		return ConsistOf("Service "+a.release().StableRevision, "HTTPRoute 80 20", "VirtualService 80 20", "GRPCRoute 80 20")
	}
	expectEditedOnly := func() {
		GinkgoHelper()
		Expect(a.inNamespace("get", "service,httproute,virtualservice,grpcroute", "-o", "jsonpath={..spec}{..annotations}")).NotTo(Or(
			ContainSubstring("canary"), ContainSubstring("pod-template-hash"), ContainSubstring("fleetroll"), ContainSubstring(`"tcp"`)))
		Expect(a.inNamespace("get", "httproute,virtualservice,grpcroute", "-o", "jsonpath={..backendRefs[*].port} {..number}")).To(Equal("81 81 81"))
	}

	DescribeTable("upgrades and rolls back with Helm, and moves no traffic:",
		func(mode string) {
			chart := GinkgoT().TempDir()
			upgrade := func(version, routes string) {
				GinkgoHelper()
				Expect(os.MkdirAll(filepath.Join(chart, "templates"), 0o750)).To(Succeed())
				Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: web, version: 1.0.0}"), 0o600)).To(Succeed())
				Expect(os.WriteFile(filepath.Join(chart, "templates", "all.yaml"), []byte(toYAML(a.manifest(4, withVersion(version)))+"---"+routes), 0o600)).To(Succeed())
				a.helm("upgrade", appName, chart, "--install", mode)
			}
			upgrade("v1", everyRoute)
			Eventually(a.deployment).Should(HaveField("Status.ReadyReplicas", int32(4)))
			a.guard(throughEveryRoute)
			upgrade("v2", everyRoute)
			a.awaitPause(1)

			shares := recordShares()
			upgrade("v2", everyRoute)
			upgrade("v2", everyRouteEdited)
			a.helm("rollback", appName, mode)
			Expect(a.inNamespace("get", "httproute", appName, "-o", "jsonpath={..backendRefs[*].port}")).To(Equal("80 80"))
			upgrade("v2", everyRouteEdited)
			a.sync()
			Expect(shares()).To(atFirstStep())

			By("handing back what the last upgrade has written")
			upgrade("v1", everyRouteEdited)
			a.awaitEnd(false)
			expectEditedOnly()
			a.helm("rollback", appName, "1", mode)
		},
		Entry("server-side", "--server-side=true"),
		Entry("client-side", "--server-side=false"),
	)

	DescribeTable("heals without a change, and keeps its real edits:",
		func(verb ...string) {
			write := func(manifests string) (string, error) {
				return a.kubectl(manifests, slices.Concat(verb, []string{"-n", a.namespace, "-f", "-"})...)
			}
			a.deploy(4)
			if verb[0] == "replace" {
				Expect(a.kubectl(everyRoute, "create", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty())
			}
			Expect(write(everyRoute)).NotTo(BeEmpty())
			a.guard(throughEveryRoute)
			a.setVersion("v2")
			a.awaitPause(1)

			shares := recordShares()
			const content = `jsonpath={range .items[*]}{.metadata.generation} {.metadata.labels} {.metadata.annotations} {.spec}{"\n"}{end}`
			stored := a.inNamespace("get", "service/web", "httproute/web", "virtualservice/web", "grpcroute/web", "-o", content)
			Expect(write(everyRoute)).NotTo(BeEmpty())
			Expect(a.inNamespace("get", "service/web", "httproute/web", "virtualservice/web", "grpcroute/web", "-o", content)).To(Equal(stored))
			if verb[0] == "apply" {
				Expect(a.kubectl(everyRoute, slices.Concat([]string{"diff"}, verb[1:], []string{"-n", a.namespace, "-f", "-"})...)).To(BeEmpty())
			}

			Expect(write(everyRouteEdited)).NotTo(BeEmpty())
			a.sync()
			Expect(shares()).To(atFirstStep())
			a.request(rollouts.AbortAnnotation)
			Eventually(a.status).Should(HaveField("CurrentStepState", rollouts.StepAborted))
			expectEditedOnly()
		},
		Entry("a client-side apply", "apply"),
		Entry("a server-side apply", nightly, "apply", "--server-side"),
		Entry("a forced one", "apply", "--server-side", "--force-conflicts", "--field-manager=gitops"),
		Entry("a replace", "replace"),
	)

	It("is not in the way while the agent is down, or once the Rollout is gone", func() {
		apply := func() {
			GinkgoHelper()
			Expect(a.kubectl(everyRoute, "apply", "--server-side", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty())
		}
		a.deploy(4)
		apply()
		a.guard(throughEveryRoute)
		a.setVersion("v2")
		a.awaitPause(1)

		restart := a.crash()
		apply()
		Expect(a.backends()).To(Equal("web=1 "))
		restart()
		Eventually(a.backends).Should(Equal("web=80 web-canary=20 "))

		restart = a.crash()
		a.inNamespace("delete", "rollout", appName, "--wait=false")
		Expect(a.patchRollout("{metadata: {finalizers: null}}")).To(Succeed())
		restart()
		apply()
		Expect(a.backends()).To(Equal("web=1 "))
		Expect(a.service(appName).Spec.Selector).To(Equal(map[string]string{"app": appName}))
	})
})

// inNamespace runs kubectl in the spec's namespace, and returns what it printed.
func (a *app) inNamespace(args ...string) string {
	GinkgoHelper()
	output, err := a.kubectl("", append(args, "--namespace", a.namespace)...)
	Expect(err).NotTo(HaveOccurred())
	return output
}

// prepareEveryRoute installs the kinds of everyRoute, and gives the agent the script and the rights for a GRPCRoute.
func (a *app) prepareEveryRoute() {
	GinkgoHelper()
	a.install(&crds.GatewayAPI)
	a.install(&crds.Istio)
	Expect(a.kubectl(grpcScript, "apply", "-f", "-")).NotTo(BeEmpty())
	a.inNamespace("create", "role", "grpc", "--verb=get,list,watch,patch", "--resource=grpcroutes")
	a.inNamespace("create", "rolebinding", "grpc", "--role=grpc", "--serviceaccount=fleetroll-system:fleetroll-agent")
}

// recordWeb keeps each state of the objects named web of some kinds, from their present ones on.
func (a *app) recordWeb(kinds ...schema.GroupVersionKind) (sofar func() []*unstructured.Unstructured) {
	GinkgoHelper()
	var records []func() []*unstructured.Unstructured
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		record := recordStates[*unstructured.Unstructured](a, list)
		Eventually(record).Should(ContainElement(HaveField("GetName()", appName)))
		records = append(records, record)
	}
	return func() (states []*unstructured.Unstructured) {
		for _, record := range records {
			states = append(states, record()...)
		}
		return slices.DeleteFunc(states, func(state *unstructured.Unstructured) bool { return state.GetName() != appName })
	}
}

// shareOf gives an object's kind, and its pin or the weights of its first rule.
func shareOf(object *unstructured.Unstructured) string {
	share := strings.TrimSpace(object.GetKind() + " " + kube.String(object, "spec.selector.pod-template-hash"))
	for path, key := range map[string]string{"spec.rules": "backendRefs", "spec.http": "route"} {
		if rules, _ := kube.Field(object, path).([]any); len(rules) > 0 {
			for _, backend := range rules[0].(map[string]any)[key].([]any) {
				share += fmt.Sprint(" ", backend.(map[string]any)["weight"])
			}
		}
	}
	return share
}
