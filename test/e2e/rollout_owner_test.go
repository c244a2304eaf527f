package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func withRecreate(deployment *appsv1.Deployment) {
	deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType}
}

var _ = Describe("No change gets past the steps", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	It("from the moment that its Rollout is admitted", func() {
		a.deploy(4)
		running := a.podList().Items[0].Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		Expect(a.Create(ctx, a.rolloutManifest(canary(twoSteps)), client.DryRunAll)).To(Succeed())
		Expect(a.deployment().Labels).To(BeEmpty())

		Expect(a.Create(ctx, a.rolloutManifest(canary(twoSteps)))).To(Succeed())
		Expect(a.Update(ctx, a.manifest(4, withVersion("v2")))).To(Succeed())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 3, "v2": 1}))
		Expect(a.release().StableRevision).To(Equal(running))
	})

	It("and a Rollout that comes before its workload shows the revision that runs", func() {
		Expect(a.Create(ctx, a.rolloutManifest(canary(twoSteps)))).To(Succeed())
		Expect(a.Create(ctx, a.manifest(2))).To(Succeed())
		Eventually(a.pods).Should(Equal(census{"v1": 2}))
		running := a.podList().Items[0].Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		Eventually(a.status).Should(And(HaveField("Phase", rollouts.PhaseHealthy), HaveField("CanaryStatus.StableRevision", running)))
	})

	It("by a later webhook, in a write that changes no template", func() {
		sidecar := a.injectSidecar()
		a.deploy(4)
		a.guard(canary(twoSteps))
		old := a.podNames()
		sidecar.Add(1)
		Expect(a.kubectl("", "annotate", "deployment", appName, "-n", a.namespace, "team=shop")).NotTo(BeEmpty())
		a.awaitPause(1)
		Expect(slices.DeleteFunc(a.podNames(), func(name string) bool { return slices.Contains(old, name) })).To(HaveLen(1))
	})
})

var _ = It("An abort ends though admission has changed the stable template meanwhile", nightly, func() {
	a := newApp(solo())
	sidecar := a.injectSidecar()
	Expect(a.writeManifest(a.manifest(2), "apply")).NotTo(BeEmpty())
	Eventually(a.pods).Should(Equal(census{"v1": 2}))
	a.guard(canary(twoSteps))
	sidecar.Add(1)
	Expect(a.writeManifest(a.manifest(2, withVersion("v2")), "apply")).NotTo(BeEmpty())
	a.awaitPause(1)

	a.request(rollouts.AbortAnnotation)
	Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
	Expect(a.deployment().Spec.Paused).To(BeFalse())
	Eventually(a.pods).Should(Equal(census{"v1": 2}))
})

var _ = Describe("A Deployment with the strategy Recreate", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	It("never runs two revisions at once, forth or back", func() {
		a.deploy(1, withRecreate)
		a.guard(canary("{replicas: 1}"))
		// replace keeps the pod of one version from ending, and sees that the next waits for it.
		replace := func(version, next string, start func()) {
			GinkgoHelper()
			pod := a.podOf(version)
			Expect(a.Patch(ctx, &pod, mergePatch("{metadata: {finalizers: [example.com/slow]}}"))).To(Succeed())
			start()
			Eventually(a.pods).Should(BeEmpty())
			Consistently(a.podList).Should(HaveField("Items", ConsistOf(HaveField("Name", pod.Name))))
			Expect(a.Patch(ctx, &pod, mergePatch("{metadata: {finalizers: null}}"))).To(Succeed())
			Eventually(a.pods).Should(Equal(census{next: 1}))
		}
		replace("v1", "v2", func() { a.setVersion("v2") })
		a.awaitPause(1)
		replace("v2", "v1", func() { a.request(rollouts.AbortAnnotation) })
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))

		a.request(rollouts.RetryAnnotation)
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v2": 1}))
		Expect(a.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Strategy", a.manifest(0, withRecreate).Spec.Strategy)))
	})

	DescribeTable("stays held before a step that would, until it has another strategy",
		func(spec string, atStep census) {
			a.deploy(4, withRecreate)
			a.guard(spec)
			a.setVersion("v2")
			Eventually(a.status).Should(And(beStalledBy(rollouts.ReasonUnsteppable), mention("spec.strategy.type")))
			Expect(a.pods()).To(Equal(census{"v1": 4}))

			a.editDeployment(withLimits("1", "0"))
			a.awaitPause(1)
			Expect(a.pods()).To(Equal(atStep))
		},
		Entry("in partition style", canary(twoSteps), census{"v1": 3, "v2": 1}),
		Entry("in blue-green", nightly, blueGreen, census{"v1": 4, "v2": 2}),
		Entry("with an extra canary", nightly, extraCanary, census{"v1": 4, "v2": 1}),
	)
})

var _ = DescribeTable("An applied template",
	func(verb ...string) {
		a := newApp(solo())
		apply := func(version string, edits ...func(*appsv1.Deployment)) string {
			GinkgoHelper()
			output, err := a.writeManifest(a.manifest(3, append(edits, withLimits("1", "0"), withVersion(version))...), verb...)
			Expect(err).NotTo(HaveOccurred())
			return output
		}
		abort := func() {
			GinkgoHelper()
			a.awaitPause(1)
			a.request(rollouts.AbortAnnotation)
			Eventually(a.status).Should(And(beAt(1, rollouts.StepAborted), beStalledBy(rollouts.ReasonAbortRequested)))
			Expect(a.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Template.Spec.Containers", ConsistOf(HaveField("Image", image("v1"))))))
		}
		apply("v1")
		Eventually(a.pods).Should(Equal(census{"v1": 3}))
		a.guard(canary(twoSteps))

		By("leaving the workload at an abort, and staying out")
		apply("v2")
		abort()
		Expect(apply("v2")).To(warnOf(rollouts.DeferredAnnotation))
		Eventually(a.pods).Should(Equal(census{"v1": 3}))
		Expect(a.status()).To(beAt(1, rollouts.StepAborted))

		By("coming back at a retry, and ending at a revert")
		Expect(a.typed("retry")).NotTo(BeEmpty())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 2, "v2": 1}))
		abort()
		apply("v1")
		a.awaitEnd(false)

		By("making way for a fix, which a wait does not take for failed")
		apply("v2")
		abort()
		Expect(a.patchRollout("{spec: {%s}}", canary("{replicas: 1}, {replicas: 2}, {replicas: 100%}"))).To(Succeed())
		Eventually(a.status).Should(beStalledBy(rollouts.ReasonAbortRequested))
		states := recordStates[*rollouts.Rollout](a, &rollouts.RolloutList{})
		apply("v3")
		Expect(a.kstatus(rollouts.GroupVersion.WithKind("Rollout"))).To(Equal(kstatus.InProgressStatus))
		a.awaitPause(1)
		Expect(states()).To(ContainElement(HaveField("Status", haveCondition(rollouts.ConditionReconciling, metav1.ConditionTrue, HaveField("Reason", rollouts.ReasonWorkloadChanged)))))

		By("keeping an edit to the very value of an override")
		a.awaitDelegated()
		apply("v3", func(d *appsv1.Deployment) { d.Spec.Paused = true })
		a.approve(1)
		Eventually(a.release).Should(beAt(2, rollouts.StepBeforeUpgrade))
		Expect(a.patchRollout("{spec: {disabled: true}}")).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseDisabled))
		Expect(a.deployment().Spec).To(And(HaveField("Paused", true), HaveField("Strategy", a.manifest(0, withLimits("1", "0")).Spec.Strategy)))
	},
	Entry("under kubectl apply", "apply"),
	Entry("under kubectl apply --server-side", "apply", "--server-side"),
)
