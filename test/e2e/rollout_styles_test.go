package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	extraCanary = `strategy:
  canary:
    enableExtraWorkloadForCanary: true
    patchPodTemplateMetadata: {labels: {example.com/track: canary}, annotations: {note: trial}}
    steps: [{replicas: 1}, {replicas: 50%}]`
	blueGreen = "strategy: {blueGreen: {steps: [{replicas: 50%}, {replicas: 100%}]}}"
)

var _ = It("An extra canary whose hold has met a rolling update leaves only stable pods at an abort", func() {
	a := newApp(solo())
	a.deploy(4, withLimits("1", "1"))
	strategy := a.deployment().Spec.Strategy
	uncordon := a.cordon()
	a.setVersion("v2")
	Eventually(a.pods).Should(Equal(census{"v1": 3, "v2 unready": 2}))
	a.guard(extraCanary)
	a.setVersion("v3")
	Eventually(a.deployment).Should(HaveField("Labels", HaveKey(rollouts.StableRevisionLabel)))
	uncordon()
	Eventually(a.pods).Should(Equal(census{"v1": 3, "v2": 2, "v3": 1}))

	history := a.recordPods()
	a.request(rollouts.AbortAnnotation)
	Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
	// An abort waits for the other pods to go, and not for the stable ones that replace them.
	Expect(a.pods()).NotTo(HaveKey(Not(HavePrefix("v1"))))
	Eventually(a.pods).Should(Equal(census{"v1": 4}))
	Expect(history.fewestReady()).To(BeNumerically(">=", 3))

	a.setVersion("v1")
	a.awaitEnd(false)
	Expect(a.deployment().Spec.Strategy).To(Equal(strategy))
})

var _ = Describe("An extra canary Deployment", func() {
	var a *app
	var old []string
	BeforeEach(func() {
		a = newApp(solo())
		a.deploy(4)
		a.guard(extraCanary)
		old = a.podNames()
		a.setVersion("v2")
		a.awaitPause(1)
	})

	It("runs beside every old pod, with its own metadata, until the workload has taken over", func() {
		history := a.recordPods()
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 1}))
		Expect(a.podLabels("example.com/track")).To(Equal(map[string]int{"": 4, "canary": 1}))
		Expect(a.podLabels(appsv1.DefaultDeploymentUniqueLabelKey)).To(Equal(map[string]int{a.release().StableRevision: 4, a.release().PodTemplateHash: 1}))
		Expect(a.canaries()).To(ConsistOf(And(HaveField("Name", HavePrefix("web-")), HaveField("Spec.Template.Annotations", HaveKeyWithValue("note", "trial")))))
		Expect(a.deployment()).To(And(HaveField("Spec.Paused", true), HaveField("Annotations", Not(HaveKey(rollouts.DeploymentStrategyAnnotation)))))

		a.approve(1)
		a.awaitPause(2)
		Expect(a.podNames()).To(And(HaveLen(6), ContainElements(old)))
		Expect(a.podLabels(rollouts.BatchIDLabel)).To(Equal(map[string]int{"": 4, "1": 1, "2": 1}))

		By("following the workload's size, down as well as up")
		a.scale(8)
		Eventually(a.pods).Should(Equal(census{"v1": 8, "v2": 4}))
		a.scale(4)
		Eventually(a.pods).Should(Equal(census{"v1": 4, "v2": 2}))

		uncordon := a.cordon()
		a.approve(2)
		Eventually(a.status).Should(And(HaveField("CanaryStatus.FinalisingStep", rollouts.FinalisingResume), mention(a.canaries()[0].Name, noNodes)))
		Expect(a.pods()).To(HaveKeyWithValue("v2", 2))
		uncordon()
		a.awaitEnd(true)
		Eventually(a.pods).Should(Equal(census{"v2": 4}))
		Eventually(a.canaries).Should(BeEmpty())
		Expect(a.podLabels("example.com/track")).To(Equal(map[string]int{"": 4}))
		Expect(history.fewestReady()).To(BeNumerically(">=", 3))
	})

	It("is replaced for a third revision, and goes at a revert with no old pod restarted", func() {
		a.approve(1)
		a.awaitPause(2)
		a.setVersion("v3")
		a.awaitPause(1)
		Eventually(a.pods).Should(Equal(census{"v1": 4, "v3": 1}))

		a.setVersion("v1")
		a.awaitEnd(false)
		Eventually(a.podNames).Should(Equal(old))
		Expect(a.deployment().Spec.Paused).To(BeFalse())
	})

	It("keeps its step through zero replicas, with no history kept", func() {
		a.editDeployment(func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = new(int32(0)) })
		a.scale(0)
		Eventually(a.podList).Should(HaveField("Items", BeEmpty()))
		a.scale(4)
		Eventually(a.pods).Should(Equal(census{"v1": 4, "v2": 1}))
		Expect(a.release()).To(beAt(1, rollouts.StepPaused))
	})

	It("goes at an abort, and returns at a retry", func() {
		a.request(rollouts.AbortAnnotation)
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		Expect(a.podNames()).To(Equal(old))
		a.request(rollouts.RetryAnnotation)
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 1}))
	})

	DescribeTable("is not left behind by deleting",
		func(remove func(), want census) {
			remove()
			Eventually(a.canaries).Should(BeEmpty())
			Eventually(a.pods).Should(Equal(want))
		},
		Entry("the workload", func() { Expect(a.Delete(ctx, a.deployment())).To(Succeed()) }, census{}),
		Entry("the Rollout", func() { Expect(a.Delete(ctx, a.rollout())).To(Succeed()) }, census{"v1": 4}),
		Entry("the Rollout, with onDelete: Release", func() {
			Expect(a.patchRollout("{spec: {onDelete: Release}}")).To(Succeed())
			Expect(a.Delete(ctx, a.rollout())).To(Succeed())
		}, census{"v2": 4}),
	)
})

var _ = Describe("A blue-green release of a Deployment", func() {
	var a *app
	var old []string
	var history *podHistory
	BeforeEach(func() {
		a = newApp(solo())
		a.deploy(4)
		a.guard(blueGreen)
		old, history = a.podNames(), a.recordPods()
		a.setVersion("v2")
		a.awaitPause(1)
	})

	It("keeps every old pod through a full step, and never goes below full size", func() {
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 2}))
		Expect(a.status()).To(And(HaveField("CanaryStatus", BeNil()), HaveField("BlueGreenStatus.ReadyReplicas", int32(2))))
		Expect(a.deployment().Annotations).To(HaveKeyWithValue(rollouts.OriginalStrategyAnnotation, ContainSubstring(`"maxSurge":"25%"`)))

		Expect(a.kubectl("", "get", "replicasets", "-n", a.namespace, "-l", "pod-template-hash="+a.release().StableRevision, "-o", "yaml")).
			NotTo(ContainSubstring("desired-replicas"), "at a revert, the stock controller would empty the new side before requests have left it")

		a.approve(1)
		a.awaitPause(2)
		Consistently(a.podNames).Should(And(HaveLen(8), ContainElements(old)))

		a.approve(2)
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v2": 4}))
		Expect(a.deployment().Annotations).To(HaveLen(1), "only the stock controller's revision is left")
		Expect(history.fewestReady()).To(Equal(4))
	})

	It("follows an autoscaler, which it neither renames nor feeds", func() {
		a.approve(1)
		a.awaitPause(2)
		autoscaler := a.autoscaler(6)
		Expect(a.Create(ctx, autoscaler)).To(Succeed())
		Eventually(a.pods).Should(Equal(census{"v1": 6, "v2": 6}))
		a.awaitWorkloadSeen()
		Consistently(a.deployment).Should(HaveField("Spec.Replicas", HaveValue(Equal(int32(6)))))
		Expect(a.Get(ctx, a.key(), autoscaler)).To(Succeed())
		Expect(autoscaler.Spec.ScaleTargetRef.Name).To(Equal(appName))

		a.scale(8)
		Eventually(a.pods).Should(Equal(census{"v1": 8, "v2": 8}))
		Expect(a.Delete(ctx, autoscaler)).To(Succeed())
		a.scale(3)
		Eventually(a.pods).Should(Equal(census{"v1": 3, "v2": 3}))
	})

	It("holds a third revision, and can return to either of the others", func() {
		a.setVersion("v3")
		Eventually(a.status).Should(beStalledBy(rollouts.ReasonThirdRevision))
		Consistently(a.pods).Should(Equal(census{"v1": 4, "v2": 2}))

		a.setVersion("v2")
		Eventually(a.status).Should(And(beAt(1, rollouts.StepPaused), Not(beStalledBy(rollouts.ReasonThirdRevision))))
		a.setVersion("v1")
		a.awaitEnd(false)
		Eventually(a.podNames).Should(Equal(old))
		Expect(history.mostOf("v3")).To(BeZero())
	})

	It("is not promoted by a return from a third revision to a full second one", func() {
		a.approve(1)
		a.awaitPause(2)
		a.setVersion("v3")
		Eventually(a.status).Should(beStalledBy(rollouts.ReasonThirdRevision))
		a.setVersion("v2")
		Eventually(a.status).Should(And(beAt(2, rollouts.StepPaused), Not(beStalledBy(rollouts.ReasonThirdRevision))))
		Consistently(a.podNames).Should(And(HaveLen(8), ContainElements(old)))
	})

	It("is aborted although an old pod cannot come back", func() {
		a.cordon()
		Expect(a.kubectl("", "delete", "pod", old[0], "-n", a.namespace)).NotTo(BeEmpty())
		Eventually(a.pods).Should(HaveKey("v1 unready"))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		Expect(a.pods()).To(Equal(census{"v1": 3, "v1 unready": 1}))
	})

	It("starts a third revision once the second is aborted", func() {
		a.setVersion("v3")
		Eventually(a.status).Should(beStalledBy(rollouts.ReasonThirdRevision))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.pods).Should(Equal(census{"v1": 4, "v3": 2}))
		Expect(a.podNames()).To(ContainElements(old))
	})
})

var _ = DescribeTable("A FleetRollout runs and rolls back the style", onFleet,
	func(strategy string, atStepOne census) {
		s := newService()
		s.deploy(4)
		s.adopt(strategy, twoWaves)
		s.release("v2")
		s.approve("canary", 1)
		s.approve("canary", 2)
		s.awaitApproval("regions", 1)
		Eventually(s.pods).Should(Equal([]census{{"v2": 4}, atStepOne, atStepOne}))

		s.eu.request(rollouts.AbortAnnotation)
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
	},
	Entry("extra canary", nightly, extraCanary, census{"v1": 4, "v2": 1}),
	Entry("blue-green", blueGreen, census{"v1": 4, "v2": 2}),
)

var _ = Describe("A FleetRollout's next release", onFleet, nightly, func() {
	It("may come in another style while one is in flight", func() {
		s := newService()
		s.deploy(4)
		s.adopt(canary(twoSteps))
		s.release("v2")
		s.awaitApproval("all", 1)

		Expect(s.patch("rollout: {strategy: {canary: null, blueGreen: {steps: [{replicas: 100%}]}}}, " + releaseOf("v3"))).To(Succeed())
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4, "v3": 4})))
	})
})

func (a *app) canaries() []appsv1.Deployment {
	GinkgoHelper()
	list := &appsv1.DeploymentList{}
	Expect(a.List(ctx, list, client.InNamespace(a.namespace), client.MatchingLabels{rollouts.CanaryDeploymentLabel: appName})).To(Succeed())
	return list.Items
}
