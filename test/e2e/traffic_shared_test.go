package e2e

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/crds"
)

var _ = Describe("A TrafficRouting that Rollouts share", func() {
	const webUses, cartUses = v1alpha1.ProgressingFinalizerPrefix + "web", v1alpha1.ProgressingFinalizerPrefix + "cart"
	var a *app
	var original string

	run := func(args ...string) string {
		GinkgoHelper()
		output, err := a.kubectl("", append(args, "--namespace", a.namespace)...)
		Expect(err).NotTo(HaveOccurred())
		return output
	}
	routes := func() string {
		return run("get", "virtualservice/web", "destinationrule/web", "-o", "jsonpath={.items[*].spec}")
	}
	named := func(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: a.namespace, Name: name} }
	lane := func() (*v1alpha1.TrafficRouting, error) {
		routing := &v1alpha1.TrafficRouting{ObjectMeta: named("gray-lane")}
		return routing, a.Get(ctx, client.ObjectKeyFromObject(routing), routing)
	}
	editLane := func(spec string) error {
		return a.Patch(ctx, &v1alpha1.TrafficRouting{ObjectMeta: named("gray-lane")}, mergePatch("{spec: {%s}}", spec))
	}
	cart := func() (rollouts.RolloutStatus, error) {
		rollout := &rollouts.Rollout{ObjectMeta: named("cart")}
		err := a.Get(ctx, client.ObjectKeyFromObject(rollout), rollout)
		return rollout.Status, err
	}

	BeforeEach(func() {
		a = newApp(solo())
		a.install(&crds.Istio)
		a.deploy(1, func(d *appsv1.Deployment) { d.Spec.Template.Labels["istio.service.tag"] = "base" })
		Expect(a.Create(ctx, a.manifest(1, func(d *appsv1.Deployment) {
			d.Name, d.Spec.Selector.MatchLabels["app"], d.Spec.Template.Labels["app"] = "cart", "cart", "cart"
		}))).To(Succeed())
		run("apply", "-f", "examples/traffic/shared.yaml")
		original = routes()
		Eventually(lane).Should(HaveField("Status", And(HaveField("Phase", v1alpha1.TrafficRoutingInitial), mention("Service web"))))

		Expect(a.Create(ctx, &corev1.Service{ObjectMeta: a.meta(), Spec: corev1.ServiceSpec{
			Selector: map[string]string{"app": appName}, Ports: []corev1.ServicePort{{Port: 80}},
		}})).To(Succeed())
		Eventually(lane).Should(HaveField("Status.Phase", v1alpha1.TrafficRoutingHealthy))
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Eventually(cart).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Expect(routes()).To(Equal(original))

		a.setVersion("v2")
		a.awaitPause(1)
		Expect(routes()).To(And(ContainSubstring(`"lane":{"exact":"gray"}`), ContainSubstring(`"name":"canary"`)))
	})

	It("is in effect until the last release has ended", func() {
		applied := routes()
		run("set", "image", "deployment/cart", "app="+image("v2"))
		Eventually(cart).Should(HaveField("CurrentStepState", rollouts.StepPaused))
		Expect(lane()).To(HaveField("Finalizers", ConsistOf(v1alpha1.TrafficRoutingFinalizer, webUses, cartUses)))
		Expect(strings.Fields(run("get", "services", "-o", "name"))).To(ConsistOf("service/web"))

		By("keeping the rule and the users through the owner's writes")
		states := a.recordWeb(routedKinds[2], routedKinds[2].GroupVersion().WithKind("DestinationRule"))
		run("apply", "--server-side", "--force-conflicts", "-f", "examples/traffic/shared.yaml")
		manifests, err := os.ReadFile("../../examples/traffic/shared.yaml")
		Expect(err).NotTo(HaveOccurred())
		withoutRollouts := strings.Join(strings.Split(string(manifests), "\n---\n")[:3], "\n---\n")
		Expect(a.kubectl(withoutRollouts, "replace", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty())
		Expect(lane()).To(HaveField("Finalizers", ConsistOf(v1alpha1.TrafficRoutingFinalizer, webUses, cartUses)))
		a.sync()
		Expect(states()).To(HaveEach(WithTransform(func(state *unstructured.Unstructured) string { return toYAML(state.Object["spec"]) }, ContainSubstring("canary"))))
		Expect(routes()).To(Equal(applied))

		By("keeping it for one release when the other is reverted")
		run("set", "image", "deployment/cart", "app="+image("v1"))
		Eventually(cart).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Expect(lane()).To(HaveField("Finalizers", ConsistOf(v1alpha1.TrafficRoutingFinalizer, webUses)))
		Expect(routes()).To(Equal(applied))

		a.approve(1)
		a.awaitEnd(true)
		Expect(routes()).To(Equal(original))
		Expect(lane()).To(And(HaveField("Status.Phase", v1alpha1.TrafficRoutingHealthy), HaveField("Finalizers", HaveLen(1))))
	})

	It("routes to a subset only while that has pods", func() {
		run("set", "image", "deployment/cart", "app="+image("v2"))
		Eventually(cart).Should(HaveField("CurrentStepState", rollouts.StepPaused))
		a.setVersion("v1")
		a.awaitEnd(false)
		Eventually(routes).Should(Equal(original))
		Expect(lane()).To(HaveField("Finalizers", ContainElement(cartUses)))

		a.setVersion("v3")
		a.awaitPause(1)
		Expect(routes()).To(ContainSubstring(`"subset":"canary"`))
	})

	It("follows edits of its spec, and restores the routes when it is deleted in use", func() {
		Expect(editLane("strategy: {weight: 101}")).To(beRefusedAt("spec.strategy.weight", field.ErrorTypeInvalid))
		Expect(editLane("objectRef: [{service: web}]")).To(beRefusedAt("spec.objectRef[0]", field.ErrorTypeInvalid))
		Expect(editLane("strategy: {matches: null, weight: 30}")).To(Succeed())
		Eventually(routes).Should(And(ContainSubstring(`"weight":30`), Not(ContainSubstring(`"lane"`))))

		By("restoring an object that left the spec while the agent was down")
		restart := a.crash()
		Expect(editLane(`objectRef: [{service: web, gracePeriodSeconds: 1,
			customNetworkRefs: [{apiVersion: networking.istio.io/v1, kind: VirtualService, name: web}]}]`)).To(Succeed())
		restart()
		Eventually(routes).Should(And(ContainSubstring(`"weight":30`), Not(ContainSubstring(`"name":"canary"`))))

		run("delete", "trafficrouting", "gray-lane", "--wait=false")
		Eventually(lane).Should(HaveField("Finalizers", ConsistOf(webUses)))
		Expect(routes()).To(Equal(original))
		Eventually(a.status).Should(mention("TrafficRouting gray-lane"))

		a.setVersion("v1")
		a.awaitEnd(false)
		_, err := lane()
		Expect(err).To(MatchError(apierrors.IsNotFound, "is not found"))
	})
})
