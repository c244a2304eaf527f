package e2e

import (
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("In the middle of a release", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	// start takes ten pods to the pause of step 1.
	start := func(steps string, lines ...string) {
		GinkgoHelper()
		a.deploy(10)
		a.guard(canary(steps, lines...))
		a.setVersion("v2")
		a.awaitPause(1)
	}

	Describe("a revert", func() {
		It("takes no steps, and restarts no stable pod", func() {
			start("{replicas: 30%}, {replicas: 100%}")
			stable := a.release().StableRevision
			survivors := a.podNamesWith(appsv1.DefaultDeploymentUniqueLabelKey, stable)

			a.setVersion("v1")
			a.awaitEnd(false)
			Eventually(a.pods).Should(Equal(census{"v1": 10}))
			Expect(a.podNames()).To(ContainElements(survivors))
			Expect(a.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Strategy.Type", appsv1.RollingUpdateDeploymentStrategyType)))
			Expect(a.release()).To(And(HaveField("ObservedRolloutID", HavePrefix("rollback-")), HaveField("NextStepIndex", int32(-1))))
		})

		It("waits for neither a pause nor a broken pod", func() {
			a.deploy(4)
			a.guard(canary(twoSteps))
			a.setVersion("broken")
			Eventually(a.pods).Should(HaveKey("broken unready"))
			Expect(a.patchRollout("{spec: {strategy: {paused: true}}}")).To(Succeed())

			a.setVersion("v1")
			a.awaitEnd(false)
			Eventually(a.pods).Should(Equal(census{"v1": 4}))
		})
	})

	Describe("scaling", func() {
		It("keeps the step's count through quick jumps, up and down", func() {
			a.deploy(4, withLimits("6", "0"))
			a.guard(canary("{replicas: 1%}, {replicas: 50%}, {replicas: 100%}"))
			history := a.recordPods()
			a.setVersion("v2")
			a.awaitPause(1)
			for _, replicas := range []int32{9, 17, 28} {
				a.scale(replicas)
			}
			Eventually(a.pods).Should(Equal(census{"v1": 27, "v2": 1}))
			Expect(history.mostOf("v2")).To(Equal(1))

			a.approve(1)
			a.awaitPause(2)
			a.scale(14)
			Eventually(a.pods).Should(Equal(census{"v1": 7, "v2": 7}))
			a.awaitWorkloadSeen()
			Consistently(a.release).Should(beAt(2, rollouts.StepPaused))
		})

		It("keeps the step through zero", func() {
			start(twoSteps)
			history := a.recordPods()
			a.scale(0)
			Eventually(a.pods).Should(BeEmpty())
			a.scale(4)
			Eventually(a.pods).Should(Equal(census{"v1": 3, "v2": 1}))
			Expect(a.release()).To(beAt(1, rollouts.StepPaused))
			Expect(history.mostOf("v2")).To(Equal(1))
		})

		It("brings old pods back when a step that replaced them all no longer does", func() {
			a.deploy(1)
			a.guard(canary("{replicas: 1}"))
			a.setVersion("v2")
			a.awaitPause(1)
			Eventually(a.replicaSets).Should(ContainElement(HaveField("Labels", HaveKey(rollouts.SizedByAgentLabel))))
			history := a.recordPods()
			a.scale(4)
			Eventually(a.pods).Should(Equal(census{"v1": 3, "v2": 1}))
			a.awaitWorkloadSeen()
			Consistently(a.pods).Should(Equal(census{"v1": 3, "v2": 1}))
			Expect(history.mostOf("v2")).To(Equal(1))
		})

		It("follows a real HorizontalPodAutoscaler", func() {
			start("{replicas: 20%}, {replicas: 100%}")
			Expect(a.Create(ctx, a.autoscaler(15))).To(Succeed())
			Eventually(a.pods).Should(Equal(census{"v1": 12, "v2": 3}))
			Eventually(a.podLabels).WithArguments(rollouts.BatchIDLabel).Should(Equal(map[string]int{"": 12, "1": 3}))
		})
	})

	It("a third revision starts at step 1, with the first as its stable one", func() {
		start("{replicas: 1}, {replicas: 4}, {replicas: 100%}")
		a.approve(1)
		a.awaitPause(2)
		stable := a.release().StableRevision

		a.setVersion("v3")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 6, "v2": 3, "v3": 1}), "the abandoned pods are replaced first")
		Expect(a.release().StableRevision).To(Equal(stable))

		a.setVersion("v1")
		a.awaitEnd(false)
		Eventually(a.pods).Should(Equal(census{"v1": 10}))
	})

	It("a restart does not promote the canary", func() {
		start("{replicas: 2}, {replicas: 100%}")
		revision := a.release().Revision
		a.editDeployment(func(d *appsv1.Deployment) {
			metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "kubectl.kubernetes.io/restartedAt", "2030-01-01T00:00:00Z")
		})
		Eventually(a.release).Should(And(beAt(1, rollouts.StepPaused), Not(HaveField("Revision", revision))))
		Expect(a.pods()).To(Equal(census{"v1": 8, "v2": 2}))
	})

	It("strategy.paused holds a release before its first pod, and an approval until it is cleared", func() {
		a.deploy(4)
		a.guard("strategy: {paused: true, canary: {steps: [" + twoSteps + "]}}")
		a.setVersion("v2")
		Eventually(a.status).Should(And(bePausedBySpec(), mention("spec.strategy.paused")))
		Expect(a.pods()).To(Equal(census{"v1": 4}))

		Expect(a.patchRollout("{spec: {strategy: {paused: false}}}")).To(Succeed())
		a.awaitPause(1)
		Expect(a.patchRollout("{spec: {strategy: {paused: true}}}")).To(Succeed())
		a.approve(1)
		a.sync()
		Expect(a.release().CurrentStepIndex).To(BeEquivalentTo(1))
		Consistently(a.pods).Should(Equal(census{"v1": 3, "v2": 1}))
		Expect(a.patchRollout("{spec: {strategy: {paused: false}}}")).To(Succeed())
		a.awaitEnd(true)
	})

	It("nextStepIndex jumps forth and back, and takes no pod away", func() {
		start("{replicas: 1}, {replicas: 2}, {replicas: 6}, {replicas: 100%}")
		a.patchRelease("nextStepIndex: 3")
		a.awaitPause(3)
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 6}))
		Expect(a.podLabels(rollouts.BatchIDLabel)).To(Equal(map[string]int{"": 4, "1": 1, "2": 1, "3": 4}))

		a.patchRelease("nextStepIndex: 1")
		a.awaitPause(1)
		a.patchRelease("nextStepIndex: 9")
		Eventually(a.release).Should(HaveField("NextStepIndex", int32(2)))
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 6}))
	})

	It("edited steps apply at once, but their number is frozen", func() {
		start("{replicas: 2}, {replicas: 100%}")
		Expect(a.patchRollout("{spec: {%s}}", canary("{replicas: 5}, {replicas: 100%}"))).To(Succeed())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 5, "v2": 5}))
		Expect(a.rollout().Annotations).To(HaveKeyWithValue(rollouts.HashAnnotation, a.release().RolloutHash))

		Expect(a.patchRollout("{spec: {%s}}", canary("{replicas: 5}"))).To(beRefusedAt("spec.strategy.canary.steps", field.ErrorTypeForbidden))
		Expect(a.patchRollout("{spec: {%s}}", canary("{replicas: 5, pause: {duration: 0}}, {replicas: 100%}"))).To(Succeed())
		a.awaitEnd(true)
	})

	It("failureThreshold lets a step pass with some pods unready", func() {
		start("{replicas: 3}, {replicas: 4}, {replicas: 100%}")
		a.cordon()
		a.approve(1)
		Eventually(a.release).Should(And(beAt(2, rollouts.StepUpgrade), HaveField("Replicas", int32(4)), HaveField("ReadyReplicas", int32(3))))
		Eventually(a.pods).Should(HaveKeyWithValue("v1", 6))
		Expect(a.patchRollout("{spec: {strategy: {canary: {failureThreshold: 25%%}}}}")).To(Succeed())
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v1": 6, "v2": 3, "v2 unready": 1}))
	})

	It("disabling hands the Deployment back, never unpaused with Recreate, and warns", func() {
		start(twoSteps)
		history := a.recordPods()
		Expect(a.kubectl("", "patch", "rollout", appName, "-n", a.namespace, "--type=merge", "-p", `{"spec":{"disabled":true}}`)).
			To(warnOf("Deployment web"))
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseDisabled))
		Eventually(a.pods).Should(Equal(census{"v2": 10}))
		Expect(history.fewestReady()).To(BeNumerically(">=", 8))

		Expect(a.setVersion("v3").Spec.Paused).To(BeFalse())
		Expect(a.patchRollout("{spec: {disabled: false}}")).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
	})

	Describe("deleting", func() {
		gone := func() bool { return apierrors.IsNotFound(a.Get(ctx, a.key(), &rollouts.Rollout{})) }

		It("the Rollout with onDelete: Release hands the Deployment back, and warns", func() {
			start(twoSteps, "onDelete: Release")
			Expect(a.kubectl("", "delete", "rollout", appName, "-n", a.namespace)).To(warnOf("spec.onDelete"))
			Eventually(a.pods).Should(Equal(census{"v2": 10}))
			Expect(a.deployment().Annotations).To(HaveLen(1), "only the stock controller's revision is left")
		})

		DescribeTable("the Rollout keeps it held through an apply and a scale-up, until its owner",
			func(verb ...string) {
				start(twoSteps)
				Expect(a.kubectl("", "delete", "rollout", appName, "-n", a.namespace)).To(warnOf("spec.onDelete"))
				unpaused := strings.Replace(toYAML(a.manifest(20, withVersion("v2"))), "\nspec:\n", "\nspec:\n  paused: false\n", 1)
				Expect(a.kubectl(unpaused, "apply", "--server-side", "--force-conflicts", "-f", "-")).To(warnOf(rollouts.InProgressAnnotation))
				Eventually(a.pods).Should(Equal(census{"v1": 18, "v2": 2}))
				Expect(a.deployment().Spec.Paused).To(BeTrue())

				history := a.recordPods()
				Expect(a.kubectl("", append(verb, "-n", a.namespace)...)).NotTo(BeEmpty())
				Expect(a.deployment().Spec.Strategy).To(Equal(a.manifest(0, withLimits("25%", "25%")).Spec.Strategy))
				Eventually(a.pods).Should(Equal(census{"v2": 20}))
				Expect(history.fewestReady()).To(BeNumerically(">=", 15))
			},
			Entry("resumes it", "rollout", "resume", "deployment", appName),
			Entry("removes its marker", nightly, "annotate", "deployment", appName, rollouts.InProgressAnnotation+"-"),
		)

		It("the Rollout ships nothing through zero replicas", nightly, func() {
			start(twoSteps)
			a.awaitDelegated()
			Expect(a.kubectl("", "delete", "rollout", appName, "-n", a.namespace)).NotTo(BeEmpty())
			a.scale(0)
			Eventually(a.pods).Should(Equal(census{"v1": 1}))
			a.scale(4)
			Eventually(a.pods).Should(Equal(census{"v1": 4}))
		})

		It("the Rollout ships no aborted template", func() {
			start(twoSteps, "onDelete: Release")
			a.request(rollouts.AbortAnnotation)
			Expect(a.Delete(ctx, a.rollout())).To(Succeed())
			Eventually(gone).Should(BeTrue())
			Expect(a.setVersion("v2").Spec).To(And(HaveField("Paused", false), HaveField("Template.Spec.Containers", ConsistOf(HaveField("Image", image("v1"))))))
			Eventually(a.pods).Should(Equal(census{"v1": 10}))
		})

		It("the workload resets the Rollout, which can then go", func() {
			start(twoSteps)
			Expect(a.Delete(ctx, a.deployment())).To(Succeed())
			Eventually(a.status).Should(And(HaveField("Phase", rollouts.PhaseInitial), HaveField("CanaryStatus", BeNil())))
			Expect(a.Delete(ctx, a.rollout())).To(Succeed())
			Eventually(gone).Should(BeTrue())
			Eventually(a.pods).Should(BeEmpty())
		})
	})

	It("of two Rollouts that are created at once, one alone gets the workload", func() {
		a.deploy(2)
		var creates sync.WaitGroup
		for _, name := range []string{"one", "two"} {
			rollout := a.rolloutManifest(canary(twoSteps))
			rollout.Name = name
			creates.Go(func() { _ = a.Create(ctx, rollout) })
		}
		creates.Wait()
		Eventually(func() (string, error) {
			return a.kubectl("", "get", "rollouts", "-n", a.namespace, "-o", "jsonpath={..status.phase}")
		}).Should(BeElementOf("Healthy", "Healthy Initial", "Initial Healthy"))
	})
})

// autoscaler returns an HPA that needs no metrics: it only enforces its least size.
func (a *app) autoscaler(least int32) *autoscalingv2.HorizontalPodAutoscaler {
	return &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: a.meta(), Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: appName},
		MinReplicas:    &least,
		MaxReplicas:    100,
	}}
}

func (a *app) podNamesWith(key, value string) []string {
	GinkgoHelper()
	pods := a.podList()
	Expect(a.List(ctx, pods, client.InNamespace(a.namespace), client.MatchingLabels{key: value})).To(Succeed())
	var names []string
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil {
			names = append(names, pod.Name)
		}
	}
	Expect(names).NotTo(BeEmpty())
	return names
}
