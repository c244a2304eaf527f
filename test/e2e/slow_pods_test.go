package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("A good release does not fail", func() {
	It("for a node that could never run the DaemonSet, within failureThreshold", onFleet, func() {
		s := newService()
		s.canary.addPoolNode("a")
		s.canary.addPoolNode("b")
		full := s.canary.addPoolNode("full")
		Eventually(func() (corev1.ResourceList, error) {
			err := s.canary.Get(ctx, client.ObjectKeyFromObject(full), full)
			return full.Status.Allocatable, err
		}).ShouldNot(BeEmpty())
		Expect(s.canary.Status().Patch(ctx, full, mergePatch(`{status: {allocatable: {pods: "0"}}}`))).To(Succeed())
		w := newPoolDaemonSet(s.canary)
		Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 2}}}}"))).To(Succeed())
		Eventually(w.pods).Should(Equal(census{"v1": 2, "v1 unready": 1}))
		s.adopt(`{workloadRef: {apiVersion: apps/v1, kind: DaemonSet, name: web}, strategy: {canary: {failureThreshold: 1, steps: [{replicas: 1, pause: {}}]}}}`,
			"clusterSelector: {matchLabels: {tier: canary}}", "waves: [{name: all}]")

		s.release("v2")
		s.awaitApproval("all", 1)
		Expect(w.pods()).To(Equal(census{"v1": 1, "v1 unready": 1, "v2": 1}))
		s.approve("all", 1)
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		Expect(w.pods()).To(Equal(census{"v2": 2, "v2 unready": 1}))
	})

	It("for a StatefulSet whose pods together take longer than the deadline", onFleet, nightly, func() {
		s := newService()
		w := newSpecimen(s.canary, aStatefulSet.with("in parallel", "podManagementPolicy: Parallel"))
		w.scale(6)
		Eventually(w.pods).Should(Equal(census{"v1": 6}))
		Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {minReadySeconds: 2}}"))).To(Succeed())
		s.adopt(aStatefulSet.rollout("{replicas: 100%}"), "clusterSelector: {matchLabels: {tier: canary}}", shortDeadline)
		s.release("v2")
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		Expect(w.pods()).To(Equal(census{"v2": 6}))
	})

	It("for an agent that is down for longer than the deadline, while its new pod turns ready", onFleet, nightly, func() {
		s := newService()
		s.deploy(4)
		s.adopt(canary(twoSteps), twoWaves, shortDeadline)
		uncordon := s.canary.cordon()
		s.release("v2")
		Eventually(s.canary.pods).Should(HaveKey("v2 unready"))
		restart := s.canary.crash()
		uncordon()
		Eventually(s.canary.pods).Should(HaveKey("v2"))
		Consistently(s.status, "10s").Should(HaveField("Phase", BeElementOf(fleet.PhaseProgressing, fleet.PhasePaused)))

		restart()
		s.awaitApproval("canary", 1)
		Expect(s.pods()).To(Equal([]census{{"v1": 3, "v2": 1}, {"v1": 4}, {"v1": 4}}))
	})
})
