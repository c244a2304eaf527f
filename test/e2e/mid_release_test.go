package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("In mid-release", nightly, func() {
	It("a revert is held for as long as the Service is narrowed", func() {
		a := newApp(solo())
		a.deploy(4)
		a.expose()
		a.guard(routedCanary(1, twoWeights))
		a.setVersion("v2")
		a.awaitPause(1)

		a.setVersion("v1")
		Eventually(a.deployment).Should(HaveField("Spec.Paused", false))
		Expect(a.service(appName).Spec.Selector).NotTo(HaveKey(appsv1.DefaultDeploymentUniqueLabelKey))
		Expect(a.pods().of("v2")).To(BeZero())
		a.awaitEnd(false)
	})

	It("a break-glass fix takes the place of a blue-green release", onFleet, func() {
		s := newService()
		s.canary.deploy(2)
		s.adopt("strategy: {blueGreen: {steps: [{replicas: 1, pause: {}}]}}", "clusterSelector: {matchLabels: {tier: canary}}", "waves: [{name: all}]", "onFailure: Pause")
		s.release("v2")
		s.awaitApproval("all", 1)

		// The annotation comes first, so that the engine meets the fix while v2 still has its pod.
		fix := s.canary.deployment()
		withVersion("fix")(fix)
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(fix)
		Expect(err).NotTo(HaveOccurred())
		digest := workload.TemplateInForce(&unstructured.Unstructured{Object: content}).Digest()
		Expect(s.canary.patchRollout("{metadata: {annotations: {%s: %q}}}", rollouts.BreakGlassAnnotation, digest)).To(Succeed())
		s.canary.setVersion("fix")
		Eventually(s.canary.pods).Should(Equal(census{"v1": 2, "fix": 1}))
		s.canary.approve(1)
		Eventually(s.canary.pods).Should(Equal(census{"fix": 2}))
	})
})
