package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("A failing release", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })
	kind := rollouts.GroupVersion.WithKind("Rollout")

	It("stops at its deadline, and goes on after a retry", func() {
		a.deploy(4, withLimits("1", "0"))
		a.guard(canary(twoSteps, "progressDeadlineSeconds: 600"))
		Expect(a.kstatus(kind)).To(Equal(kstatus.CurrentStatus))
		uncordon := a.cordon()
		a.setVersion("v2")
		// A failure keeps the words of its moment, so the scheduler must have spoken by then.
		Eventually(a.status).Should(mention(noNodes))
		Expect(a.patchRollout("{spec: {progressDeadlineSeconds: 2}}")).To(Succeed())

		Eventually(a.status).Should(And(beAt(1, rollouts.StepUpgrade), beStalledBy(rollouts.ReasonDeadlineExceeded), mention(a.podOf("v2").Name, noNodes)))
		Expect(a.kstatus(kind)).To(Equal(kstatus.FailedStatus))
		Eventually(a.events).Should(ContainElement(HaveField("Reason", rollouts.ReasonDeadlineExceeded)))

		uncordon()
		Eventually(a.pods).Should(Equal(census{"v1": 3, "v2": 1}))
		Eventually(a.release).Should(HaveField("ReadyReplicas", int32(1)))
		Consistently(a.release).Should(beAt(1, rollouts.StepUpgrade), "a person must say that it may go on")

		a.request(rollouts.RetryAnnotation)
		a.awaitPause(1)
		Expect(a.kstatus(kind)).To(Equal(kstatus.InProgressStatus))
	})

	It("does not count the time that the agent was down toward its deadline", func() {
		a.deploy(4)
		a.guard(canary(twoSteps, "progressDeadlineSeconds: 600", "onFailure: Rollback"))
		uncordon := a.cordon()
		a.setVersion("v2")
		Eventually(a.status).Should(And(beAt(1, rollouts.StepUpgrade), mention(noNodes)))

		restart := a.crash()
		longAgo := time.Now().Add(-time.Hour)
		a.patchRelease("notReadySince: '" + longAgo.UTC().Format(time.RFC3339) + "'")
		restart()
		Eventually(a.release).Should(HaveField("NotReadySince.Time", BeTemporally(">", longAgo.Add(time.Minute))))

		uncordon()
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 3, "v2": 1}))
	})

	It("is aborted by onFailure: Rollback, with the template as its owner wrote it", func() {
		a.deploy(4)
		a.guard(canary(twoSteps, "progressDeadlineSeconds: 2", "onFailure: Rollback"))
		a.setVersion("broken")
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		Eventually(a.pods).Should(Equal(census{"v1": 4}))
		Expect(a.deployment().Spec.Template.Spec.Containers[0].Image).To(Equal(image("broken")))

		By("staying on the stable revision through zero replicas")
		history := a.recordPods()
		a.scale(0)
		Eventually(a.pods).Should(BeEmpty())
		a.scale(3)
		Eventually(a.pods).Should(Equal(census{"v1": 3}))
		Expect(history.mostOf("broken")).To(BeZero())

		By("starting anew with a fixed revision")
		Expect(a.patchRollout("{spec: {progressDeadlineSeconds: 600}}")).To(Succeed())
		a.setVersion("v3")
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v3": 3}))
	})

	It("can be aborted with every pod replaced and no history kept, within its limits", func() {
		a.deploy(4, withLimits("1", "0"), func(d *appsv1.Deployment) { d.Spec.RevisionHistoryLimit = new(int32(0)) })
		a.guard(canary("{replicas: 1, pause: {duration: 0}}, {replicas: 4}"))
		history := a.recordPods()
		a.setVersion("v2")
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v2": 4}))

		a.request(rollouts.AbortAnnotation)
		Eventually(a.release).Should(beAt(2, rollouts.StepAborted))
		Expect(a.pods()).To(Equal(census{"v1": 4}))
		Expect(history.fewestReady()).To(Equal(4))
		Expect(history.mostPods()).To(Equal(5))

		By("ignoring an approval, but not a retry")
		a.patchRelease("currentStepState: StepReady")
		Eventually(a.release).Should(beAt(2, rollouts.StepAborted))
		a.request(rollouts.RetryAnnotation)
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v2": 4}))
	})

	It("does not leave a timed pause while its pods have stopped being ready", func() {
		a.deploy(4)
		a.guard(canary("{replicas: 1, pause: {duration: 3600}}, {replicas: 100%}"))
		a.setVersion("v2")
		a.awaitPause(1)
		uncordon := a.cordon()
		Expect(a.kubectl("", "delete", "pod", "-n", a.namespace, "-l", rollouts.BatchIDLabel)).NotTo(BeEmpty())
		Eventually(a.status).Should(mention(noNodes))

		Expect(a.patchRollout("{spec: {%s}}", canary("{replicas: 1, pause: {duration: 0}}, {replicas: 100%}"))).To(Succeed())
		Eventually(a.release).Should(HaveField("CurrentStepIndex", int32(1)), "the status that answers the edit")
		Consistently(a.pods).Should(Equal(census{"v1": 3, "v2 unready": 1}))
		uncordon()
		a.awaitEnd(true)
	})
})

// request sets the annotation that asks for an abort or a retry, and waits until it is taken.
func (a *app) request(annotation string) {
	GinkgoHelper()
	Expect(a.patchRollout("{metadata: {annotations: {%s: %q}}}", annotation, a.revision())).To(Succeed())
	Eventually(a.rollout).ShouldNot(HaveField("Annotations", HaveKey(annotation)))
}

// kstatus returns what Flux, Helm and others make of the spec's object of a kind.
func (a *app) kstatus(kind schema.GroupVersionKind) kstatus.Status {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	Expect(a.Get(ctx, a.key(), object)).To(Succeed())
	result, err := kstatus.Compute(object)
	Expect(err).NotTo(HaveOccurred())
	return result.Status
}
