package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const surgingDaemons = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"

var _ = Describe("Kinds: a workload that may lose no pod", func() {
	It("stays held if it is a DaemonSet, until its owner allows a step", func() {
		w := newSpecimen(newApp(solo()), aDaemonSet.with("that surges", surgingDaemons))
		w.guard(aDaemonSet.rollout(oneThenAll))
		before := w.podUIDs()
		w.setVersion("v2")
		Eventually(w.status).Should(And(haveCondition(rollouts.ConditionStalled, metav1.ConditionTrue), mention("maxSurge", "maxUnavailable")))
		Expect(w.podUIDs()).To(Equal(before))

		Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {updateStrategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}"))).To(Succeed())
		w.awaitPause(1)
		Expect(w.pods()).To(Equal(census{"v1": 2, "v2": 1}))
	})

	DescribeTable("loses none in a step or its abort, as",
		func(s subject, step string, updated int, paused string) {
			w := newSpecimen(newApp(solo()), s)
			w.guard(s.rollout(step))
			history := w.recordPods()
			w.setVersion("v2")
			w.awaitPause(1)
			Expect(w.pods()).To(Equal(s.at(nodesPerCluster, "v2", updated)))

			if paused != "" {
				pausing := w.stub()
				kube.Fields{paused: true}.ApplyTo(pausing)
				Expect(w.Patch(ctx, pausing, client.Merge)).To(Succeed())
			}
			w.request(rollouts.AbortAnnotation)
			Eventually(w.release).Should(beAt(1, rollouts.StepAborted))
			Eventually(w.pods).Should(Equal(census{"v1": nodesPerCluster}))
			Expect(history.fewestReady()).To(Equal(nodesPerCluster))
			if paused != "" {
				Eventually(w.field(paused)).Should(BeTrue())
			}
		},
		Entry("a DaemonSet", aDaemonSet.with("that surges", surgingDaemons), "{replicas: 3}", 3, ""),
		Entry("a CloneSet that is then paused", onOpenKruise,
			aCloneSet.with("that surges", "updateStrategy: {maxSurge: 1, maxUnavailable: 0}"), "{replicas: 1}", 1, "spec.updateStrategy.paused"),
		Entry("an Advanced DaemonSet that is then paused", nightly, onOpenKruise,
			anAdvancedDaemonSet.with("that surges", surgingDaemons), "{replicas: 1}", 1, "spec.updateStrategy.rollingUpdate.paused"),
	)
})

// loseNode does what Kubernetes does to a node whose kubelet is silent, and keeps its pod from going, as only a kubelet can end it.
func (a *app) loseNode(node *corev1.Node) {
	GinkgoHelper()
	const longAgo = "2020-01-01T00:00:00Z"
	pods := a.podList().Items
	pod := &pods[slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name })]
	Expect(a.Patch(ctx, pod, mergePatch("{metadata: {finalizers: [example.com/keep]}}"))).To(Succeed())
	DeferCleanup(func() error {
		return client.IgnoreNotFound(a.Patch(ctx, pod, mergePatch("{metadata: {finalizers: null}}")))
	})
	Expect(a.Status().Patch(ctx, node, mergePatch("{status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: %q}]}}", longAgo))).To(Succeed())
	Expect(a.Patch(ctx, node, mergePatch("{spec: {taints: [{key: pool, effect: NoSchedule}, {key: %s, effect: NoSchedule}]}}", corev1.TaintNodeUnreachable))).To(Succeed())
	Expect(a.Status().Patch(ctx, pod, mergePatch("{status: {conditions: [{type: Ready, status: 'False'}]}}"))).To(Succeed())
}

var _ = DescribeTable("Kinds: a release goes past a dead node, and names it, for",
	func(s subject, toleration map[string]any) {
		w := &specimen{app: newApp(solo()), subject: s}
		if !s.isBuiltIn() {
			w.addKinds()
		}
		w.addPoolNode("a")
		w.addPoolNode("b")
		w.addPoolNode("c")
		// Both controllers would begin with this one: it is unready, and last by name.
		dead := w.addPoolNode("d")
		manifest := w.written("v1")
		kube.Fields{"spec.template.spec.nodeSelector": map[string]any{"pool": w.namespace}, "spec.template.spec.tolerations": []any{toleration}}.ApplyTo(manifest)
		Expect(w.Create(ctx, manifest)).To(Succeed())
		Eventually(w.pods).Should(Equal(census{"v1": 4}))
		w.guard(s.rollout("{replicas: 1}, {replicas: 2}"))
		w.loseNode(dead)
		history := w.recordPods()

		w.setVersion("broken")
		Expect(w.podOf("broken").Spec.NodeName).NotTo(Equal(dead.Name))
		Eventually(w.status).Should(mention(dead.Name))

		w.setVersion("v2")
		w.awaitPause(1)
		Expect(w.pods()).To(And(HaveKeyWithValue("v1", 2), HaveKeyWithValue("v2", 1)))
		w.approve(1)
		w.approve(2)
		w.awaitEnd(true)
		Eventually(w.pods).Should(HaveKeyWithValue("v2", 3))
		Expect(history.fewestReady()).To(Equal(2))
	},
	Entry("a DaemonSet", aDaemonSet, map[string]any{"key": "pool", "operator": "Exists"}),
	Entry("a DaemonSet that tolerates everything", aDaemonSet, map[string]any{"operator": "Exists"}),
	Entry("an Advanced DaemonSet that tolerates everything", nightly, onOpenKruise, anAdvancedDaemonSet, map[string]any{"operator": "Exists"}),
)

var _ = It("Kinds: a dead node uses up no surge of a DaemonSet, forth or back", nightly, func() {
	w := &specimen{app: newApp(solo()), subject: aDaemonSet}
	dead := w.addPoolNode("dead")
	w.addPoolNode("b")
	w.addPoolNode("c")
	manifest := w.written("v1")
	kube.Fields{
		"spec.template.spec.nodeSelector":   map[string]any{"pool": w.namespace},
		"spec.template.spec.tolerations":    []any{map[string]any{"operator": "Exists"}},
		"spec.updateStrategy.rollingUpdate": map[string]any{"maxSurge": int64(1), "maxUnavailable": int64(0)},
	}.ApplyTo(manifest)
	Expect(w.Create(ctx, manifest)).To(Succeed())
	Eventually(w.pods).Should(Equal(census{"v1": 2, "v1 unready": 1}))
	w.guard(w.subject.rollout("{replicas: 3}"))
	w.loseNode(dead)
	history := w.recordPods()

	w.setVersion("v2")
	w.awaitPause(1)
	Expect(w.pods()).To(HaveKeyWithValue("v2", 2))
	w.request(rollouts.AbortAnnotation)
	Eventually(w.release).Should(beAt(1, rollouts.StepAborted))
	Eventually(w.pods).Should(And(HaveKeyWithValue("v1", 2), Not(HaveKey("v2"))))
	Expect(history.fewestReady()).To(Equal(2))
})
