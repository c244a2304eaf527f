package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func nameOfSubject(s subject) string {
	return s.name
}

var _ = Describe("Kinds: with OpenKruise,", onOpenKruise, func() {
	DescribeTable("a step is not ready before the workload's own status says so, for",
		func(s subject) {
			w := newSpecimen(newApp(solo()), s)
			w.guard(s.rollout(oneThenAll))
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(w.stub().GroupVersionKind())
			workloads, releases := recordStates[*unstructured.Unstructured](w.app, list), recordStates[*rollouts.Rollout](w.app, &rollouts.RolloutList{})
			w.setVersion("v2")

			var paused []*rollouts.Rollout
			Eventually(releases).Should(ContainElement(HaveField("Status", beAt(1, rollouts.StepPaused)), &paused))
			Eventually(workloads).Should(ContainElement(HaveField("GetResourceVersion()", w.stored().GetResourceVersion())))
			before := slices.DeleteFunc(slices.Clone(workloads()), func(state *unstructured.Unstructured) bool {
				order, err := resourceversion.CompareResourceVersion(state.GetResourceVersion(), paused[0].ResourceVersion)
				Expect(err).NotTo(HaveOccurred())
				return order > 0
			})
			Expect(kube.Field(before[len(before)-1], "status")).To(Or(
				And(HaveKeyWithValue("updatedReplicas", BeEquivalentTo(1)), HaveKeyWithValue("availableReplicas", BeEquivalentTo(nodesPerCluster))),
				And(HaveKeyWithValue("updatedNumberScheduled", BeEquivalentTo(1)), HaveKeyWithValue("numberReady", BeEquivalentTo(nodesPerCluster)))))
		},
		nameOfSubject,
		Entry(nil, anInPlaceCloneSet),
		Entry(nil, nightly, anUnorderedStatefulSet),
		Entry(nil, nightly, anAdvancedDaemonSet),
	)

	DescribeTable("an unchanged manifest replaces, and starts no release of,",
		func(s subject) {
			needOpenKruise()
			w := newSpecimen(newApp(solo()), s)
			w.guard(s.rollout(oneThenAll))
			before := w.stored()
			w.replace("v1")
			Expect(w.stored().GetAnnotations()).NotTo(HaveKey(rollouts.InProgressAnnotation))
			Expect(w.stored().Object["spec"]).To(Equal(s.writtenOut(before).Object["spec"]))
		},
		nameOfSubject,
		Entry(nil, aCloneSet),
		Entry(nil, aBlueGreenCloneSet),
		Entry(nil, anAdvancedStatefulSet),
	)

	const hook = "lifecycle: {preDelete: {labelsHandler: {example.com/registered: 'true'}}}"
	DescribeTable("an abort leaves a pod to its preDelete hook, for",
		func(s subject) {
			w := newSpecimen(newApp(solo()), s.with("with a hook", hook))
			w.guard(s.rollout(oneThenAll))
			w.setVersion("v2")
			w.awaitPause(1)
			pod := w.podOf("v2")
			Expect(w.Patch(ctx, &pod, mergePatch("{metadata: {labels: {example.com/registered: 'true'}}}"))).To(Succeed())

			w.request(rollouts.AbortAnnotation)
			Eventually(w.podLabels).WithArguments("lifecycle.apps.kruise.io/state").Should(HaveKeyWithValue("PreparingDelete", 1))
			w.sync()
			Expect(w.podOf("v2").UID).To(Equal(pod.UID))
			Expect(w.release().CurrentStepState).To(Equal(rollouts.StepAborting))

			Expect(w.Patch(ctx, &pod, mergePatch("{metadata: {labels: {example.com/registered: null}}}"))).To(Succeed())
			Eventually(w.pods).Should(Equal(census{"v1": nodesPerCluster}))
			Eventually(w.release).Should(beAt(1, rollouts.StepAborted))
		},
		nameOfSubject,
		Entry(nil, aCloneSet),
		Entry(nil, nightly, aBlueGreenCloneSet),
		Entry(nil, nightly, anAdvancedStatefulSet),
		Entry(nil, nightly, anAdvancedDaemonSet),
	)

	It("a blue-green CloneSet grows to all its pods, whatever limits its owner has set", func() {
		s := aBlueGreenCloneSet.with("with limits", "{progressDeadlineSeconds: 600, scaleStrategy: {maxUnavailable: 1}}")
		w := newSpecimen(newApp(solo()), s)
		w.guard(s.rollout("{replicas: 1}, {replicas: 2}, {replicas: 100%}"))
		before, old := w.stored(), w.podUIDs()
		w.setVersion("v2")
		w.approve(1)
		w.approve(2)
		w.awaitPause(3)
		Expect(w.pods()).To(Equal(census{"v1": 3, "v2": 3}))

		By("replacing a new pod that is lost")
		pods := w.podList().Items
		for i := range pods {
			if !slices.Contains(old, pods[i].UID) {
				Expect(w.Delete(ctx, &pods[i], client.GracePeriodSeconds(0))).To(Succeed())
				break
			}
		}
		Eventually(w.pods).Should(Equal(census{"v1": 3, "v2": 3}))

		By("keeping the old pods through a revert")
		w.setVersion("v1")
		w.awaitEnd(false)
		Eventually(w.podUIDs).Should(ConsistOf(old))
		Expect(w.podLabels("apps.kruise.io/specified-delete")).To(Equal(map[string]int{"": 3}))
		Expect(w.stored().Object["spec"]).To(Equal(s.writtenOut(before).Object["spec"]))
	})

	It("an Advanced StatefulSet keeps its reserved ordinals, though the Rollout names a version that has none", func() {
		w := newSpecimen(newApp(solo()), anAdvancedStatefulSet.with("with gaps", "reserveOrdinals: [0, 2]"))
		w.guard(anUnorderedStatefulSet.rollout("{replicas: 1}, {replicas: 2}"))
		history := w.recordPods()
		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.podOf("v2").Name).To(Equal("web-4"))
		w.approve(1)
		w.awaitPause(2)
		Expect(history.mostOf("v2")).To(Equal(2))
		Expect(w.podNames()).To(ConsistOf("web-1", "web-3", "web-4"))
	})

	It("an Advanced DaemonSet says that it is not paused, and gets its selector back", func() {
		const rolling = "spec.updateStrategy.rollingUpdate"
		s := anAdvancedDaemonSet.with("with a selector", "updateStrategy: {rollingUpdate: {selector: {matchLabels: {nodes: none}}}}")
		w := newSpecimen(newApp(solo()), s)
		w.guard(s.rollout("{replicas: 1}"))
		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.field(rolling)()).To(And(HaveKeyWithValue("paused", false), HaveKeyWithValue("partition", BeEquivalentTo(2))))

		w.approve(1)
		w.awaitEnd(true)
		Eventually(w.pods).Should(Equal(census{"v2": nodesPerCluster}))
		Expect(w.field(rolling)()).To(And(HaveKeyWithValue("paused", false), HaveKeyWithValue("selector", HaveKey("matchLabels"))))
	})
})
