package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("The steps of a Rollout with no hub", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	It("hold a change in the write that makes it, and hand the Deployment back as it was", func() {
		a.deploy(5, withLimits("2", "1"), func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = new(int32(1)) })
		a.guard(canary("{replicas: 1}, {replicas: 50%}, {replicas: 100%}"))
		Expect(a.release()).To(And(beAt(3, rollouts.StepCompleted), HaveField("NextStepIndex", int32(-1))))
		before := a.deployment()

		stored := a.setVersion("v2")
		Expect(stored.Spec.Paused).To(BeTrue())
		Expect(stored.Annotations).To(HaveKeyWithValue(rollouts.InProgressAnnotation, `{"rolloutName":"web"}`))

		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 1}))
		story := []any{HaveField("Message", a.status().Message)}
		release := a.release()
		Expect(a.podLabels(appsv1.DefaultDeploymentUniqueLabelKey)).To(Equal(map[string]int{release.StableRevision: 4, release.PodTemplateHash: 1}))
		a.sync()
		Consistently(a.pods).Should(Equal(census{"v1": 4, "v2": 1}))

		a.approve(1)
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v1": 2, "v2": 3}))
		story = append(story, HaveField("Message", a.status().Message))
		Expect(a.release()).To(And(HaveField("Replicas", int32(3)), HaveField("ReadyReplicas", int32(3))))
		Eventually(a.deployment).Should(HaveField("Annotations", And(
			HaveKeyWithValue(rollouts.DeploymentStrategyAnnotation,
				MatchJSON(`{"rollingStyle":"Partition","rollingUpdate":{"maxSurge":2,"maxUnavailable":1},"paused":false,"partition":"50%"}`)),
			HaveKeyWithValue(rollouts.DeploymentExtraStatusAnnotation, MatchJSON(`{"updatedReadyReplicas":3,"expectedUpdatedReplicas":3}`)),
		)))

		a.approve(2)
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v2": 5}))
		Expect(a.podLabels(rollouts.BatchIDLabel)).To(Equal(map[string]int{"1": 1, "2": 2, "3": 2}))
		Expect(a.podLabels(rollouts.LegacyBatchIDLabel)).To(Equal(a.podLabels(rollouts.BatchIDLabel)))

		withVersion("v2")(before)
		before.Annotations["deployment.kubernetes.io/revision"] = "2"
		Eventually(a.deployment).Should(And(HaveField("Spec", before.Spec), HaveField("Labels", before.Labels), HaveField("Annotations", before.Annotations)))

		By("leaving ReplicaSets that the stock controller carries on with")
		names := a.podNames()
		Expect(a.kubectl("", "rollout", "status", "deployment", appName, "-n", a.namespace)).To(ContainSubstring("successfully rolled out"))
		Expect(a.podNames()).To(Equal(names))

		By("telling the release's story in Events")
		Eventually(a.events).Should(ContainElements(append(story, HaveField("Message", a.status().Message))...))
	})

	DescribeTable("stay within maxSurge and maxUnavailable",
		func(surge, unavailable string, mostPods, fewestReady int) {
			a.deploy(10, withLimits(surge, unavailable))
			a.guard(canary("{replicas: 30%}, {replicas: 99%}, {replicas: 100%}"))
			history := a.recordPods()
			a.setVersion("v2")

			a.awaitPause(1)
			Expect(a.pods()).To(Equal(census{"v1": 7, "v2": 3}))
			Expect(history.mostOf("v2")).To(Equal(3))
			a.approve(1)
			a.awaitPause(2)
			Expect(a.pods()).To(Equal(census{"v1": 1, "v2": 9}), "a percentage below 100 spares one old pod")
			a.approve(2)
			a.awaitEnd(true)

			Expect(a.pods()).To(Equal(census{"v2": 10}))
			Expect(history.mostPods()).To(BeNumerically("<=", mostPods))
			Expect(history.fewestReady()).To(BeNumerically(">=", fewestReady))
		},
		Entry("with surge alone", "1", "0", 11, 10),
		Entry("with percentages", "25%", "25%", 13, 8),
		Entry("with no surge, but for the first new pod", "0", "2", 11, 8),
	)

	It("go on by themselves after a timed pause, and no sooner", func() {
		a.deploy(4)
		a.guard(canary("{replicas: 1, pause: {duration: 3}}, {replicas: 2, pause: {duration: 0}}, {replicas: 3}"))
		states, started := recordStates[*rollouts.Rollout](a, &rollouts.RolloutList{}), time.Now()
		a.setVersion("v2")
		var paused []*rollouts.Rollout
		Eventually(states).Should(ContainElement(HaveField("Status", beAt(1, rollouts.StepPaused)), &paused))
		Expect(paused[0].Status).To(mention(paused[0].Status.Release().LastUpdateTime.Add(3 * time.Second).UTC().Format(time.DateOnly)))

		Eventually(a.pods).Should(WithTransform(func(c census) int { return c.of("v2") }, BeNumerically(">", 1)))
		Expect(time.Since(started)).To(BeNumerically(">=", 3*time.Second))
		a.approve(3)
		a.awaitEnd(true)
		Eventually(a.pods).Should(Equal(census{"v2": 4}), "leaving the last step promotes the rest")
	})

	It("are approved and shown by the plugin, which also cuts a timed pause short", func() {
		a.deploy(2)
		a.guard(canary("{replicas: 1, pause: {duration: 3600}}, {replicas: 100%}"))
		Expect(a.plugin("approve", appName, "-n", a.namespace)).Error().To(exitWith(1, appName))
		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.plugin("status", appName, "-n", a.namespace)).To(MatchRegexp(`(?m)^1 +1 +3600s +StepPaused$`))
		Expect(a.kubectl("", "get", "rollouts", "-n", a.namespace)).To(MatchRegexp(
			`NAME +STATUS +CANARY_STEP +CANARY_STATE +MESSAGE +AGE\nweb +Progressing +1 +StepPaused +\S+ `))

		Expect(a.plugin("approve", appName, "-n", a.namespace)).To(mention(appName))
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v2": 2}))
	})

	It("replace the only pod without a gap", func() {
		a.deploy(1)
		a.guard(canary("{replicas: 1}"))
		history := a.recordPods()
		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v2": 1}))

		a.setVersion("v1")
		a.awaitEnd(false)
		Eventually(a.pods).Should(Equal(census{"v1": 1}))
		Expect(history.fewestReady()).To(Equal(1))
	})

	It("go on from where they were after the agent is killed", func() {
		a.deploy(4)
		a.guard(canary("{replicas: 1}, {replicas: 2}, {replicas: 100%}"))
		history := a.recordPods()
		a.setVersion("v2")
		a.awaitPause(1)

		restart := a.crash()
		a.patchRelease("currentStepState: StepReady")
		restart()
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v1": 2, "v2": 2}))
		Expect(history.mostOf("v2")).To(Equal(2))
	})

	It("do not take a late approval for one of the next step", func() {
		a.deploy(4)
		a.guard(canary("{replicas: 1}, {replicas: 2}, {replicas: 100%}"))
		a.setVersion("v2")
		a.awaitPause(1)
		a.cordon()
		a.approve(1)
		Eventually(a.release).Should(beAt(2, rollouts.StepUpgrade))

		a.patchRelease("currentStepState: StepReady")
		Eventually(a.release).Should(beAt(2, rollouts.StepUpgrade))
		Eventually(a.pods).Should(HaveKeyWithValue("v2 unready", 1))
		a.sync()
		Expect(a.release()).To(beAt(2, rollouts.StepUpgrade))
		Expect(a.pods().of("v2")).To(Equal(2))
	})

	Describe("name what they wait for:", func() {
		BeforeEach(func() {
			a.deploy(4, withLimits("1", "0"))
			a.guard(canary("{replicas: 1}, {replicas: 100%}"))
		})

		It("a pod that never turns ready", func() {
			a.setVersion("broken")
			Eventually(a.status).Should(And(beAt(1, rollouts.StepUpgrade), mention(a.podOf("broken").Name)))
			Consistently(a.pods).Should(Equal(census{"v1": 4, "broken unready": 1}))
		})

		It("a pod that cannot be scheduled", func() {
			uncordon := a.cordon()
			a.setVersion("v2")
			Eventually(a.status).Should(mention(a.podOf("v2").Name, noNodes))
			uncordon()
			a.awaitPause(1)
		})

		It("a quota that refuses the pod", func() {
			quota := &corev1.ResourceQuota{ObjectMeta: a.meta(), Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("4")}}}
			Expect(a.Create(ctx, quota)).To(Succeed())
			Eventually(func() (corev1.ResourceList, error) {
				err := a.Get(ctx, a.key(), quota)
				return quota.Status.Used, err
			}).ShouldNot(BeEmpty())
			a.setVersion("v2")
			Eventually(a.status).Should(mention("ReplicaSet web-", "exceeded quota"))
		})

		It("the owner's own pause", func() {
			a.editDeployment(func(d *appsv1.Deployment) { d.Spec.Paused = true })
			a.setVersion("v2")
			Eventually(a.release).Should(And(beAt(1, rollouts.StepBeforeUpgrade), mention("Deployment web")))
			Expect(a.pods()).To(Equal(census{"v1": 4}))

			Expect(a.kubectl("", "rollout", "resume", "deployment", appName, "-n", a.namespace)).NotTo(BeEmpty())
			a.awaitPause(1)
			Expect(a.pods()).To(Equal(census{"v1": 3, "v2": 1}))
		})
	})

	It("follow a Rollout that is created before its workload", func() {
		Expect(a.Create(ctx, a.rolloutManifest(canary("{replicas: 1}, {replicas: 100%}")))).To(Succeed())
		Eventually(a.status).Should(And(HaveField("Phase", rollouts.PhaseInitial), mention("Deployment web")))

		By("changing the image before any pod is ready")
		uncordon := a.cordon()
		Expect(a.Create(ctx, a.manifest(3))).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Eventually(a.pods).Should(Equal(census{"v1 unready": 3}))
		a.setVersion("v2")
		uncordon()
		a.awaitPause(1)
		Eventually(a.pods).Should(Equal(census{"v1": 2, "v2": 1}))
	})
})

func (a *app) events() []corev1.Event {
	GinkgoHelper()
	list := &corev1.EventList{}
	Expect(a.List(ctx, list, client.InNamespace(a.namespace))).To(Succeed())
	return list.Items
}
