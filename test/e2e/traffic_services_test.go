package e2e

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/crds"
)

// exposure is a Service with a load balancer, and an HTTPRoute to it. No gateway serves it: package traffic has those runs.
const exposure = `
apiVersion: v1
kind: Service
metadata:
  name: web
  labels: {team: shop, app.kubernetes.io/instance: web, kustomize.toolkit.fluxcd.io/name: web}
  annotations: {external-dns.alpha.kubernetes.io/hostname: shop.example}
spec:
  type: LoadBalancer
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: 8080}, {name: admin, port: 81}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec:
  rules:
  - backendRefs: [{name: web, port: 80}]
`

func routedCanary(graceSeconds int, steps string) string {
	return fmt.Sprintf("strategy: {canary: {trafficRoutings: [{service: web, gracePeriodSeconds: %d, gateway: {httpRouteName: web}}], steps: [%s]}}", graceSeconds, steps)
}

const twoWeights = "{replicas: 1, traffic: 20%}, {replicas: 2, traffic: 50%}"

var _ = Describe("The Services and routes of a release", func() {
	var a *app
	BeforeEach(func() {
		a = newApp(solo())
		a.deploy(4)
		a.expose()
	})
	start := func(graceSeconds int) {
		GinkgoHelper()
		a.guard(routedCanary(graceSeconds, twoWeights))
		a.setVersion("v2")
		a.awaitPause(1)
	}
	untouched := func() {
		GinkgoHelper()
		Expect(a.kubectl("", "get", "-n", a.namespace, "services,httproutes", "-o", "yaml")).NotTo(Or(
			ContainSubstring("canary"), ContainSubstring(appsv1.DefaultDeploymentUniqueLabelKey), ContainSubstring(rollouts.KeyPrefix)))
	}

	It("follow the steps, outlast their owner's apply, and are given back", func() {
		before := a.service(appName).Spec
		start(0)
		release := a.release()
		Expect(a.backends()).To(Equal("web=80 web-canary=20 "))
		Expect(a.service(appName).Spec.Selector).To(Equal(map[string]string{"app": appName, "pod-template-hash": release.StableRevision}))
		Expect(a.service("web-canary")).To(And(
			HaveField("Spec.Selector", map[string]string{"app": appName, "pod-template-hash": release.PodTemplateHash}),
			HaveField("Spec.Type", corev1.ServiceTypeClusterIP),
			HaveField("Spec.Ports", ConsistOf(HaveField("TargetPort.IntVal", int32(8080)), HaveField("Port", int32(81)))),
			HaveField("Labels", map[string]string{"team": "shop", "app.kubernetes.io/instance": "web"}),
			HaveField("Annotations", Not(HaveKey(HavePrefix("external-dns")))),
		))

		By("putting drift right during the pause")
		a.expose("--force-conflicts")
		Expect(a.Delete(ctx, a.service("web-canary"))).To(Succeed())
		Eventually(a.backends).Should(Equal("web=80 web-canary=20 "))
		Eventually(func() (string, error) {
			return a.kubectl("", "get", "-n", a.namespace, "services", "-o", "jsonpath={..selector.pod-template-hash}")
		}).Should(Equal(release.StableRevision + " " + release.PodTemplateHash))

		a.approve(1)
		a.awaitPause(2)
		Expect(a.backends()).To(Equal("web=50 web-canary=50 "))
		a.approve(2)
		a.awaitEnd(true)
		untouched()
		Expect(a.service(appName).Spec).To(Equal(before))
		Expect(a.status().Traffic).To(BeNil())
	})

	It("wait out a grace period across a restart of the agent", func() {
		a.guard(routedCanary(4, twoWeights))
		started := time.Now()
		a.setVersion("v2")
		Eventually(a.status).Should(HaveField("Traffic", And(Not(BeNil()), HaveField("InEffectSince", Not(BeNil())))))
		since := a.status().Traffic.InEffectSince
		a.crash()()

		Expect(a.status().Traffic).To(Or(HaveField("InEffectSince", since), HaveField("Canary", Not(BeEmpty()))))
		Eventually(a.pods).Should(Satisfy(has("v2", 1)))
		Expect(time.Since(started)).To(BeNumerically(">=", 4*time.Second))
	})

	DescribeTable("hold the first pod while they cannot work",
		func(kind, patch, culprit string) {
			Expect(a.kubectl("", "patch", kind, appName, "-n", a.namespace, "--type=json", "-p", patch)).NotTo(BeEmpty())
			a.guard(routedCanary(0, "{replicas: 1}, {replicas: 2, traffic: 50%}"))
			a.setVersion("v2")
			Eventually(a.status).Should(And(beStalledBy(rollouts.ReasonUnusableRouting), mention(culprit)))
			Expect(a.pods()).To(Equal(census{"v1": 4}))

			a.expose("--force-conflicts")
			a.awaitPause(1)
		},
		Entry("no rule for the Service", "httproute", `[{"op":"replace","path":"/spec/rules/0/backendRefs/0/name","value":"other"}]`, "HTTPRoute web"),
		Entry("no selector", "service", `[{"op":"remove","path":"/spec/selector"}]`, "Service web"),
	)

	DescribeTable("leave nothing behind when this goes first:",
		func(kind string) {
			start(0)
			Expect(a.kubectl("", "delete", kind, appName, "-n", a.namespace)).NotTo(BeEmpty())
			if kind == "deployment" {
				Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseInitial))
				untouched()
			}
			Expect(client.IgnoreNotFound(a.Delete(ctx, &rollouts.Rollout{ObjectMeta: a.meta()}))).To(Succeed())
			Eventually(func() error { return a.Get(ctx, a.key(), &rollouts.Rollout{}) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
			untouched()
		},
		Entry("the workload", "deployment"), Entry("the Service", "service"), Entry("the route", "httproute"), Entry("the Rollout", "rollout"),
	)

	DescribeTable("are given back in order when the Rollout is deleted with the cascade",
		func(cascade string) {
			a.awaitGarbageCollector()
			start(2)
			uid := a.service("web-canary").UID
			Expect(a.kubectl("", "delete", "rollout", appName, "-n", a.namespace, "--wait=false", "--cascade="+cascade)).NotTo(BeEmpty())
			Eventually(a.rollout).Should(HaveField("Finalizers", ConsistOf(rollouts.Finalizer)), "the garbage collector has done its part")
			Expect(a.service("web-canary")).To(And(HaveField("UID", uid), HaveField("DeletionTimestamp", BeNil())))
			Eventually(func() error { return a.Get(ctx, a.key(), &rollouts.Rollout{}) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
			untouched()
		},
		Entry("foreground", "foreground"), Entry("orphan", "orphan"),
	)

	It("do not block a rollback when they are gone", func() {
		start(0)
		Expect(a.kubectl("", "delete", "service,httproute", appName, "-n", a.namespace)).NotTo(BeEmpty())
		Eventually(a.status).Should(mention("Service web"))
		a.setVersion("v1")
		a.awaitEnd(false)
		Expect(a.pods().of("v2")).To(BeZero())
		untouched()
		Eventually(a.pods).Should(Equal(census{"v1": 4}))
	})

	It("are frozen in flight, and a step that they cannot express is named", func() {
		start(0)
		Expect(a.patchRollout("{spec: {strategy: {canary: {trafficRoutings: null}}}}")).To(beRefusedAt("spec.strategy.canary.trafficRoutings", field.ErrorTypeForbidden))
		Expect(a.patchRollout("{spec: {strategy: {canary: {disableGenerateCanaryService: true}}}}")).To(beRefusedAt("spec.strategy.canary.disableGenerateCanaryService", field.ErrorTypeForbidden))
		Expect(a.kubectl("", "patch", "rollout", appName, "-n", a.namespace, "--type=json", "--dry-run=server", "-p",
			`[{"op":"replace","path":"/spec/strategy/canary/steps/1","value":{"replicas":2,"requestHeaderModifier":{"remove":["a"]}}}]`)).
			To(warnOf("spec.strategy.canary.steps[1].requestHeaderModifier"))
	})
})

var _ = Describe("A FleetRollout with routes", onFleet, func() {
	It("gates their weights, and gives them back in a rollback", func() {
		s := newService()
		s.deploy(4)
		for _, member := range s.members() {
			member.expose()
		}
		s.adopt(routedCanary(0, twoWeights), twoWaves)
		s.release("v2")
		s.awaitApproval("canary", 1)
		Expect([]string{s.canary.backends(), s.eu.backends()}).To(Equal([]string{"web=80 web-canary=20 ", "web=1 "}))
		s.approve("canary", 1)
		s.approve("canary", 2)
		s.awaitApproval("regions", 1)
		Expect([]string{s.canary.backends(), s.eu.backends()}).To(Equal([]string{"web=1 ", "web=80 web-canary=20 "}))

		s.us.request(rollouts.AbortAnnotation)
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
		for _, member := range s.members() {
			Expect(member.backends()).To(Equal("web=1 "))
			Eventually(member.status).Should(HaveField("Traffic", BeNil()))
		}
	})
})

// expose applies the exposure server-side, with the Gateway API installed only now.
func (a *app) expose(flags ...string) {
	GinkgoHelper()
	a.install(&crds.GatewayAPI)
	Expect(a.kubectl(exposure, append([]string{"apply", "--server-side", "-n", a.namespace, "-f", "-"}, flags...)...)).NotTo(BeEmpty())
}

func (a *app) service(name string) *corev1.Service {
	GinkgoHelper()
	service := &corev1.Service{}
	Expect(a.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: name}, service)).To(Succeed())
	return service
}

// backends lists the HTTPRoute's backends with their weights.
func (a *app) backends() string {
	GinkgoHelper()
	backends, err := a.kubectl("", "get", "httproute", appName, "-n", a.namespace, "-o", "jsonpath={range ..backendRefs[*]}{.name}={.weight} {end}")
	Expect(err).NotTo(HaveOccurred())
	return backends
}

// awaitGarbageCollector waits until it knows of Rollouts, which takes up to 30 seconds after their CRD.
func (a *app) awaitGarbageCollector() {
	GinkgoHelper()
	Expect(a.Create(ctx, a.rolloutManifest(canary(twoSteps)))).To(Succeed())
	Expect(a.kubectl("", "delete", "rollout", appName, "-n", a.namespace, "--cascade=foreground", "--timeout=60s")).NotTo(BeEmpty())
}
