package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("With the agent down", func() {
	var a *app
	BeforeEach(func() {
		a = newApp(solo())
		a.deploy(4, withLimits("1", "0"))
	})
	start := func(spec string) (restart func()) {
		GinkgoHelper()
		a.guard(spec)
		a.setVersion("v2")
		a.awaitPause(1)
		if a.rollout().Spec.Style() != rollouts.StyleExtraCanary {
			a.awaitDelegated()
		}
		return a.crash()
	}
	unhold := func(flags ...string) (string, error) {
		return a.plugin(append([]string{"unhold", "Deployment/" + appName, "-n", a.namespace}, flags...)...)
	}

	DescribeTable("a waiting step is scaled, and keeps a new pod",
		func(spec string, grown, shrunk, returned census) {
			restart := start(spec)
			a.scale(12)
			Eventually(a.pods).Should(Equal(grown))
			a.scale(1)
			Eventually(a.pods).Should(Equal(shrunk))
			restart()
			Eventually(a.deployment).Should(Satisfy(isObserved))
			a.scale(6)
			Eventually(a.pods).Should(Equal(returned))
		},
		Entry("in partition style", canary(twoSteps), census{"v1": 9, "v2": 3}, census{"v1": 1, "v2": 3}, census{"v1": 5, "v2": 1}),
		Entry("in blue-green", nightly, blueGreen, census{"v1": 9, "v2": 5}, census{"v1": 2, "v2": 1}, census{"v1": 6, "v2": 3}),
		Entry("beside an extra canary", nightly, extraCanary, census{"v1": 12, "v2": 1}, census{"v1": 1, "v2": 1}, census{"v1": 6, "v2": 1}),
	)

	It("unhold gives the workload and its routes back, and lets a fix through until the agent returns", func() {
		a.expose()
		restart := start(routedCanary(0, twoWeights))
		history := a.recordPods()
		Expect(a.Update(ctx, a.manifest(4, withVersion("v3")))).NotTo(Succeed())

		Expect(unhold()).To(mention(appName))
		Expect(a.backends()).To(Equal("web=1 "))
		Expect(a.service(appName).Spec.Selector).To(Equal(map[string]string{"app": appName}))
		Expect(a.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: "web-canary"}, a.service(appName))).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Eventually(a.pods).Should(Equal(census{"v2": 4}))
		a.setVersion("v3")
		Eventually(a.pods).Should(Equal(census{"v3": 4}))
		Expect(history.fewestReady()).To(Equal(4))

		restart()
		Eventually(a.status).Should(And(HaveField("Phase", rollouts.PhaseHealthy), HaveField("Conditions", Not(ContainElement(HaveField("Type", rollouts.ConditionSucceeded))))))
		Expect(a.backends()).To(Equal("web=1 "))
		Expect(a.deployment().Annotations).NotTo(HaveKey(rollouts.UnheldAnnotation))
		a.setVersion("v4")
		a.awaitPause(1)
		Expect(unhold()).Error().To(exitWith(1, "spec.disabled"))
		Expect(a.pods()).To(Equal(census{"v3": 3, "v4": 1}))
	})

	DescribeTable("unhold --revert gives the held template no more pods",
		func(spec string) {
			start(spec)
			history := a.recordPods()
			Expect(unhold("--revert")).To(mention(appName))
			Eventually(a.pods).Should(Equal(census{"v1": 4}))
			Expect(a.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Strategy", a.manifest(0, withLimits("1", "0")).Spec.Strategy)))
			Expect(history.mostOf("v2")).To(Equal(1))
		},
		Entry("in partition style", canary(twoSteps)),
		Entry("in an extra canary", nightly, extraCanary),
	)

	It("a resume past a deleted webhook is undone before any pod is moved", func() {
		restart := start(canary(twoSteps))
		for _, configuration := range []client.Object{&admissionregistrationv1.MutatingWebhookConfiguration{}, &admissionregistrationv1.ValidatingWebhookConfiguration{}} {
			configuration.SetName(hold.WebhookName)
			Expect(a.Delete(ctx, configuration)).To(Succeed())
		}
		// The pods that the resume brings stay unready, so it cannot finish.
		uncordon := a.cordon()
		history := a.recordPods()
		Eventually(func() error {
			deployment := a.deployment()
			// The policy lets a write through that changes the record too.
			metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, rollouts.HoldAnnotation, deployment.Annotations[rollouts.HoldAnnotation]+" ")
			deployment.Spec.Paused = false
			return a.Update(ctx, deployment)
		}).Should(Succeed())
		Eventually(a.pods).Should(HaveKey("v2 unready"))

		restart()
		Eventually(a.deployment).Should(HaveField("Spec.Paused", true))
		uncordon()
		Eventually(a.pods).Should(Equal(census{"v1": 3, "v2": 1}))
		Expect(history.mostOf("v2")).To(Equal(2))
		Expect(history.fewestReady()).To(BeNumerically(">=", 3))
	})
})

var _ = It("A fix that unhold has let through outlasts the fleet's rollback", onFleet, nightly, func() {
	s := newService()
	s.deploy(2)
	s.adopt(canary(twoSteps), twoWaves)
	s.release("v2")
	s.awaitApproval("canary", 1)
	member := s.canary
	restart := member.crash()
	Expect(member.plugin("unhold", "deploy/"+appName, "-n", member.namespace, "--revert")).To(mention(appName))
	member.setVersion("fix")
	Eventually(member.pods).Should(Equal(census{"fix": 2}))
	Expect(s.hub.typed("abort")).NotTo(BeEmpty())

	restart()
	s.awaitEnd("v2", fleet.PhaseRolledBack)
	Eventually(member.deployment).ShouldNot(HaveField("Annotations", HaveKey(rollouts.UnheldAnnotation)))
	Consistently(member.pods).Should(Equal(census{"fix": 2}))
})

var _ = It("An abort takes requests off the new pods while the controller manager is down", func() {
	a := newApp(solo())
	a.deploy(4)
	a.expose()
	a.guard(routedCanary(0, twoWeights))
	a.setVersion("v2")
	a.awaitPause(1)
	thaw, err := a.FreezeControllers()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(thaw)
	a.scale(6)

	a.request(rollouts.AbortAnnotation)
	Eventually(a.backends).Should(Equal("web=1 "))
	Expect(thaw()).To(Succeed())
	Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
	Eventually(a.pods).Should(Equal(census{"v1": 6}))
})

// awaitDelegated waits until the Deployment of a waiting step has the strategy under which it can be scaled with no agent.
func (a *app) awaitDelegated() {
	GinkgoHelper()
	Eventually(a.deployment).Should(And(HaveField("Spec.Strategy.Type", appsv1.RollingUpdateDeploymentStrategyType), Satisfy(isObserved)))
}
