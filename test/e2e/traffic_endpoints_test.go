package e2e

import (
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const backendPolicies = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: web}
spec:
  host: web
  trafficPolicy: {tls: {mode: ISTIO_MUTUAL}}
  subsets: [{name: base, labels: {version: base}}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {name: tls}
spec:
  targetRefs: [{group: "", kind: Service, name: web, sectionName: http}, {group: "", kind: Service, name: other}]
  validation: {hostname: web.example, wellKnownCACertificates: System}
`

var _ = Describe("The endpoints of a routed Service", func() {
	var a *app
	apply := func(manifests string) {
		GinkgoHelper()
		Expect(a.kubectl(manifests, "apply", "--server-side", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty())
	}
	selectorOf := func(name string) func() map[string]string {
		return func() map[string]string { return a.service(name).Spec.Selector }
	}
	start := func() {
		GinkgoHelper()
		a.guard(throughEveryRoute)
		a.setVersion("v2")
		a.awaitPause(1)
	}
	BeforeEach(func() {
		a = newApp(solo())
		a.prepareEveryRoute()
		a.deploy(4)
		apply(everyRoute)
	})

	It("keep another Deployment's pods, also when those come later", func() {
		scaleOther := func(replicas int) {
			a.inNamespace("scale", "deployment/web-legacy", "--replicas", strconv.Itoa(replicas))
		}
		Expect(a.Create(ctx, a.manifest(2, func(d *appsv1.Deployment) {
			d.Name, d.Spec.Selector.MatchLabels["track"], d.Spec.Template.Labels["track"] = "web-legacy", "legacy", "legacy"
		}))).To(Succeed())
		a.inNamespace("rollout", "status", "deployment/web-legacy")
		By("taking a pod that runs to its end for no endpoint")
		a.inNamespace("run", "migration", "--image", image("v1"), "--restart=Never", "--labels", "app="+appName)
		a.inNamespace("wait", "pod/migration", "--for=condition=Ready")

		states := a.recordWeb(routedKinds[0])
		a.guard(throughEveryRoute)
		a.setVersion("v2")
		Eventually(a.status).Should(And(beStalledBy(rollouts.ReasonUnusableRouting), mention("Service web", "web-legacy-")))
		Expect(states()).To(HaveEach(WithTransform(shareOf, Equal("Service"))))

		scaleOther(0)
		a.awaitPause(1)
		Expect(selectorOf(appName)()).To(HaveKey(appsv1.DefaultDeploymentUniqueLabelKey))

		scaleOther(1)
		Eventually(selectorOf(appName)).Should(Equal(map[string]string{"app": appName}))
		Eventually(a.status).Should(mention("Service web", "web-legacy-"))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.status).Should(HaveField("CurrentStepState", rollouts.StepAborted))
		Expect(a.backends()).To(Equal("web=1 "))
	})

	It("are not emptied by the pin when the owner selects only new pods", func() {
		a.guard(throughEveryRoute)
		a.editDeployment(func(d *appsv1.Deployment) { d.Spec.Template.Labels["version"] = "2" })
		a.awaitPause(1)
		states := a.recordWeb(routedKinds[0])
		a.inNamespace("patch", "service", appName, "-p", `{"spec":{"selector":{"version":"2"}}}`)
		Eventually(a.status).Should(mention("Service web"))
		Expect(selectorOf(appName)()).To(Equal(map[string]string{"app": appName, "version": "2"}))
		Expect(states()).NotTo(ContainElement(WithTransform(func(state *unstructured.Unstructured) any { return kube.Field(state, "spec.selector") }, HaveLen(3))))
	})

	It("are reached under the stable Service's labels and policies, from before the first route until after the last", func() {
		apply(backendPolicies)
		a.inNamespace("label", "service", appName, "app.kubernetes.io/instance=web", "scraped=", "team=shop")
		rules := &unstructured.UnstructuredList{}
		rules.SetGroupVersionKind(schema.GroupVersionKind{Group: "networking.istio.io", Version: "v1", Kind: "DestinationRule"})
		ruleStates, routeStates := recordStates[*unstructured.Unstructured](a, rules), a.recordWeb(routedKinds[2])
		start()
		Expect(a.inNamespace("get", "destinationrule", "web-canary", "-o", "jsonpath={.spec}")).To(MatchJSON(`{"host": "web-canary", "trafficPolicy": {"tls": {"mode": "ISTIO_MUTUAL"}}}`))
		Expect(a.inNamespace("get", "backendtlspolicy", "tls-web-canary", "-o", "jsonpath={.spec.targetRefs[*].name} {..sectionName} {..hostname}")).To(Equal("web-canary http web.example"))

		a.inNamespace("label", "service", appName, "team-")
		Eventually(func() *corev1.Service { return a.service("web-canary") }).Should(HaveField("Labels", map[string]string{"app.kubernetes.io/instance": "web", "scraped": ""}))

		a.request(rollouts.AbortAnnotation)
		Eventually(a.status).Should(HaveField("CurrentStepState", rollouts.StepAborted))
		Expect(a.inNamespace("get", "destinationrules,backendtlspolicies", "-o", "jsonpath={.items[*].metadata.name}")).To(Equal("web tls"))
		// One etcd numbers all writes.
		versions := func(states []*unstructured.Unstructured, name string) (all []int) {
			for _, state := range states {
				if version, err := strconv.Atoi(state.GetResourceVersion()); err == nil && state.GetName() == name {
					all = append(all, version)
				}
			}
			return all
		}
		Eventually(func() []int { return versions(ruleStates(), "web-canary") }).Should(HaveLen(2), "its creation and its deletion")
		Eventually(func() []int { return versions(routeStates(), appName) }).Should(HaveLen(3), "the owner's, the split, and the owner's again")
		copied, routed := versions(ruleStates(), "web-canary"), versions(routeStates(), appName)
		Expect([]int{copied[0], routed[1], routed[2], copied[1]}).To(Satisfy(slices.IsSorted[[]int]))
	})

	It("are routed to by a subset only once that is known and has one", func() {
		apply(backendPolicies)
		a.guard(`strategy: {canary: {steps: [` + twoWeights + `], disableGenerateCanaryService: true, trafficRoutings: [{service: web, gracePeriodSeconds: 1, customNetworkRefs: [
  {apiVersion: networking.istio.io/v1, kind: VirtualService, name: web}, {apiVersion: networking.istio.io/v1, kind: DestinationRule, name: web}]}]}}`)
		routed := func() string { return a.inNamespace("get", "virtualservice", appName, "-o", "jsonpath={..subset}") }
		a.setVersion("v2")
		Eventually(a.status).Should(mention("istio.service.tag=gray"))
		Expect(routed()).To(BeEmpty())

		labelled := time.Now()
		a.inNamespace("label", "pods", "--selector", "pod-template-hash="+a.release().PodTemplateHash, "istio.service.tag=gray")
		Eventually(routed).Should(ContainSubstring("canary"))
		Expect(time.Since(labelled)).To(BeNumerically(">=", time.Second))
		subsets := func() string {
			return a.inNamespace("get", "destinationrule", appName, "-o", "jsonpath={.spec.subsets[*].name}")
		}
		Expect(subsets()).To(Equal("base canary"))
		a.awaitPause(1)

		aborted := time.Now()
		a.request(rollouts.AbortAnnotation)
		Eventually(subsets).Should(Equal("base"))
		Expect(time.Since(aborted)).To(BeNumerically(">=", time.Second))
		Expect(routed()).To(BeEmpty())
	})

	DescribeTable("are the stable pods after an abort, though one route",
		func(spoil, repair func()) {
			start()
			stable := a.release().StableRevision
			spoil()
			a.request(rollouts.AbortAnnotation)
			Eventually(a.backends).Should(Equal("web=1 "))
			Eventually(func() string { return a.inNamespace("get", "virtualservice", appName, "-o", "jsonpath={.spec}") }).ShouldNot(ContainSubstring("canary"))
			Eventually(selectorOf("web-canary")).Should(HaveKeyWithValue(appsv1.DefaultDeploymentUniqueLabelKey, stable))
			Eventually(a.status).Should(mention("GRPCRoute web"))

			repair()
			Eventually(a.status).Should(HaveField("CurrentStepState", rollouts.StepAborted))
			Expect(a.inNamespace("get", "services,grpcroutes", "-o", "jsonpath={..name}")).NotTo(ContainSubstring("canary"))
		},
		Entry("is forbidden",
			func() {
				a.inNamespace("delete", "rolebinding", "grpc")
				Eventually(func() error {
					_, err := a.kubectl("", "auth", "can-i", "patch", "grpcroutes", "-n", a.namespace, "--as=system:serviceaccount:fleetroll-system:fleetroll-agent")
					return err
				}).Should(exitWith(1))
			},
			func() {
				a.inNamespace("create", "rolebinding", "grpc", "--role=grpc", "--serviceaccount=fleetroll-system:fleetroll-agent")
			}),
		Entry("has a damaged record",
			func() {
				// Any other writer's damage is undone at admission.
				a.inNamespace("annotate", "grpcroute", appName, "--overwrite", "--field-manager", kube.EngineManager, rollouts.KeyPrefix+"original-spec-configuration={")
			},
			func() { Expect(a.kubectl(everyRoute, "replace", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty()) }),
	)
})
