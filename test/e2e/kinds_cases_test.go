package e2e

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const oneThenAll = "{replicas: 1}, {replicas: 100%}"

func (a *app) podUIDs() []types.UID {
	GinkgoHelper()
	var uids []types.UID
	for _, pod := range a.podList().Items {
		uids = append(uids, pod.UID)
	}
	return uids
}

var _ = Describe("Kinds: a StatefulSet", func() {
	const partition = "spec.updateStrategy.rollingUpdate.partition"

	It("updates its highest ordinals first, by its partition", func() {
		w := newSpecimen(newApp(solo()), aStatefulSet.with("from ordinal 5", "ordinals: {start: 5}"))
		w.guard(aStatefulSet.rollout(oneThenAll))
		Expect(w.patchRollout("{spec: {strategy: {paused: true}}}")).To(Succeed())
		w.setVersion("v2")
		Expect(w.field(partition)()).To(BeEquivalentTo(32767))

		Expect(w.patchRollout("{spec: {strategy: {paused: false}}}")).To(Succeed())
		w.awaitPause(1)
		Expect(w.field(partition)()).To(BeEquivalentTo(2))
		Expect(w.podList().Items).To(ContainElement(And(HaveField("Name", "web-7"), HaveField("Spec.Containers", ContainElement(HaveField("Image", image("v2")))))))
		Expect(w.release()).To(And(HaveField("Revision", w.field("status.updateRevision")()), HaveField("StableRevision", w.field("status.currentRevision")())))
	})

	It("keeps the claim of a broken pod that a revert replaces", func() {
		a := newApp(solo())
		for ordinal := range nodesPerCluster {
			volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{GenerateName: a.namespace + "-"}}
			Expect(yaml.Unmarshal([]byte("{accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}"), &volume.Spec)).To(Succeed())
			volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: a.namespace, Name: fmt.Sprint("data-web-", ordinal)}
			Expect(a.Create(ctx, volume)).To(Succeed())
			DeferCleanup(func() error { return a.Delete(ctx, volume) })
		}
		w := newSpecimen(a, aStatefulSet.with("with a claim",
			"volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]"))
		claim := func() types.UID {
			found := &corev1.PersistentVolumeClaim{}
			Expect(a.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: "data-web-2"}, found)).To(Succeed())
			Expect(found.DeletionTimestamp).To(BeNil())
			return found.UID
		}
		before := claim()
		w.guard(aStatefulSet.rollout(oneThenAll))
		w.setVersion("broken")
		Eventually(w.pods).Should(Equal(census{"v1": 2, "broken unready": 1}))

		w.setVersion("v1")
		w.awaitEnd(false)
		Eventually(w.pods).Should(Equal(census{"v1": 3}))
		Expect(claim()).To(Equal(before))
	})

	It("is not held while its strategy is OnDelete", func() {
		w := newSpecimen(newApp(solo()), aStatefulSet.with("on delete", "updateStrategy: {type: OnDelete}"))
		w.guard(aStatefulSet.rollout(oneThenAll))
		w.setVersion("v2")
		Expect(w.stored().GetAnnotations()).NotTo(HaveKey(rollouts.InProgressAnnotation))
	})

	It("gets its owner's partition back once every pod is promoted", func() {
		w := newSpecimen(newApp(solo()), aStatefulSet.with("with a partition", "updateStrategy: {rollingUpdate: {partition: 2}}"))
		w.guard(aStatefulSet.rollout("{replicas: 1}"))
		w.setVersion("v2")
		w.approve(1)
		w.awaitEnd(true)
		Eventually(w.pods).Should(Equal(census{"v2": 3}))
		Expect(w.field(partition)()).To(BeEquivalentTo(2))
	})

	It("counts a new pod only after minReadySeconds", func() {
		w := newSpecimen(newApp(solo()), aStatefulSet.with("that is slow", "{minReadySeconds: 3, podManagementPolicy: Parallel}"))
		w.guard(aStatefulSet.rollout(oneThenAll))
		Eventually(w.field("status.availableReplicas")).Should(BeEquivalentTo(3))
		states := recordStates[*rollouts.Rollout](w.app, &rollouts.RolloutList{})
		w.setVersion("v2")
		Eventually(states).Should(ContainElement(HaveField("Status", And(beAt(1, rollouts.StepUpgrade), mention("web-2", "minReadySeconds")))))
		w.awaitPause(1)
		Expect(w.field("status.availableReplicas")()).To(BeEquivalentTo(3))
	})
})

var _ = Describe("Kinds: a DaemonSet", func() {
	It("ends a release in which it gains one node and loses another", func() {
		a := newApp(solo())
		nodes := []*corev1.Node{a.addPoolNode("a"), a.addPoolNode("b"), a.addPoolNode("c")}
		w := newPoolDaemonSet(a)
		Eventually(w.pods).Should(Equal(census{"v1": 3}))
		w.guard(aDaemonSet.rollout("{replicas: 1}, {replicas: 50%}, {replicas: 100%}"))
		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.field("spec.updateStrategy.type")()).To(Equal("OnDelete"))

		a.addPoolNode("d")
		Eventually(w.pods).Should(Equal(census{"v1": 2, "v2": 2}))
		pods := w.podList().Items
		old := pods[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Image == image("v1") })]
		Expect(a.Delete(ctx, nodes[slices.IndexFunc(nodes, func(node *corev1.Node) bool { return node.Name == old.Spec.NodeName })])).To(Succeed())
		// No kubelet is left to end the node's pod, and its collection takes a minute.
		DeferCleanup(func() error { return client.IgnoreNotFound(a.Delete(ctx, &old, client.GracePeriodSeconds(0))) })

		w.approve(1)
		w.approve(2)
		w.awaitEnd(true)
		Eventually(w.field("status.updatedNumberScheduled")).Should(BeEquivalentTo(3))
	})

	It("names the node of a pod that holds a step up", func() {
		w := newSpecimen(newApp(solo()), aDaemonSet)
		w.guard(aDaemonSet.rollout(oneThenAll))
		w.setVersion("broken")
		Eventually(func(g Gomega) {
			pod := w.podOf("broken")
			g.Expect(pod.Spec.NodeName).NotTo(BeEmpty())
			g.Expect(w.status()).To(mention(pod.Name, pod.Spec.NodeName))
		}).Should(Succeed())
	})

	It("is reverted in full though its owner's strategy is OnDelete", func() {
		w := newSpecimen(newApp(solo()), aDaemonSet.with("on delete", "updateStrategy: {type: OnDelete}"))
		w.guard(aDaemonSet.rollout(oneThenAll))
		w.setVersion("v2")
		w.awaitPause(1)
		w.setVersion("v1")
		w.awaitEnd(false)
		Eventually(w.pods).Should(Equal(census{"v1": 3}))
	})
})

var _ = Describe("Kinds: a CloneSet", onOpenKruise, func() {
	It("keeps its pods through an update in place and its abort", func() {
		w := newSpecimen(newApp(solo()), anInPlaceCloneSet)
		w.guard(aCloneSet.rollout("{replicas: 50%}"))
		before := w.podUIDs()
		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.field("spec.updateStrategy.partition")()).To(Equal("33%"))
		Expect(w.field("status.updateRevision")()).To(Equal(appName + "-" + w.release().Revision))

		w.request(rollouts.AbortAnnotation)
		Eventually(w.pods).Should(Equal(census{"v1": 3}))
		Expect(w.podUIDs()).To(Equal(before))
	})

	It("stays within its surge", func() {
		w := newSpecimen(newApp(solo()), aCloneSet.with("with surge", "updateStrategy: {maxSurge: 1, maxUnavailable: 0}"))
		w.guard(aCloneSet.rollout("{replicas: 2}"))
		history := w.recordPods()
		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.pods()).To(Equal(census{"v1": 1, "v2": 2}))
		Expect([]int{history.fewestReady(), history.mostPods()}).To(Equal([]int{3, 4}))
	})

	It("waits while its owner has paused it", func() {
		w := newSpecimen(newApp(solo()), aCloneSet.with("that is paused", "updateStrategy: {paused: true}"))
		w.guard(aCloneSet.rollout(oneThenAll))
		w.setVersion("v2")
		Eventually(w.release).Should(And(beAt(1, rollouts.StepBeforeUpgrade), mention("CloneSet web")))
		Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {updateStrategy: {paused: false}}}"))).To(Succeed())
		w.awaitPause(1)
	})

	It("cannot be blue-green if it updates in place", func() {
		w := newSpecimen(newApp(solo()), anInPlaceCloneSet)
		Expect(w.Create(ctx, w.rolloutManifest(aBlueGreenCloneSet.rollout(oneThenAll)))).To(Succeed())
		Eventually(w.status).Should(And(beStalledBy(rollouts.ReasonUnusableWorkload), mention("spec.updateStrategy.type", "ReCreate")))
	})
})

var _ = DescribeTable("Kinds: an example is released",
	func(file string, s subject) {
		w := &specimen{app: newApp(solo()), subject: s}
		if !s.isBuiltIn() {
			w.addKinds()
		}
		Expect(w.kubectl("", "apply", "-n", w.namespace, "-f", "examples/kinds/"+file)).NotTo(BeEmpty())
		Eventually(w.pods).Should(Equal(census{"v1": 3}))
		Eventually(w.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.pods()).To(Equal(census{"v1": 2, "v2": 1}))
	},
	Entry("of a StatefulSet", "statefulset.yaml", aStatefulSet),
	Entry("of a DaemonSet", "daemonset.yaml", aDaemonSet),
	Entry("of a CloneSet", onOpenKruise, "cloneset.yaml", aCloneSet),
)
