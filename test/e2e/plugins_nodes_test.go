package e2e

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// strand has a pod's node stop answering until the spec ends: the pod is not ready, and cannot finish terminating.
func (a *app) strand(pod *corev1.Pod) {
	GinkgoHelper()
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: pod.Spec.NodeName}}
	setReady := func(status corev1.ConditionStatus) {
		// A real node is given up on some time after its last pod was made.
		since := time.Now().Add(time.Second).UTC().Format(time.RFC3339)
		Expect(a.Status().Patch(ctx, node, mergePatch("{status: {conditions: [{type: Ready, status: %q, lastTransitionTime: %q}]}}", status, since))).To(Succeed())
	}
	setReady(corev1.ConditionUnknown)
	Expect(a.Patch(ctx, pod, mergePatch("{metadata: {finalizers: [example.com/kubelet]}}"))).To(Succeed())
	Expect(a.Status().Patch(ctx, pod, mergePatch(`{status: {conditions: [{type: Ready, status: "False"}]}}`))).To(Succeed())
	DeferCleanup(func() {
		setReady(corev1.ConditionTrue)
		Expect(client.IgnoreNotFound(a.Patch(ctx, pod, mergePatch("{metadata: {finalizers: null}}")))).To(Succeed())
		Eventually(func() ([]corev1.Taint, error) {
			err := a.Get(ctx, client.ObjectKeyFromObject(node), node)
			return node.Spec.Taints, err
		}).Should(BeEmpty())
	})
}

// nodesOf returns the nodes of a version's pods.
func (a *app) nodesOf(version string) (nodes []string) {
	GinkgoHelper()
	for _, pod := range a.podList().Items {
		if takeCensus([]corev1.Pod{pod}).of(version) > 0 {
			nodes = append(nodes, pod.Spec.NodeName)
		}
	}
	return nodes
}

var _ = Describe("Plugins, on nodes that differ:", func() {
	const all = nodesPerCluster
	var a *app
	BeforeEach(func() { a = newApp(solo()) })
	setPod := func(fields string) {
		GinkgoHelper()
		Expect(a.patchRollout("{spec: {template: {spec: {%s, containers: [{name: app, image: %q}]}}}}", fields, image("v2"))).To(Succeed())
	}

	It("a DaemonSet's canary keeps to its step when the new template tolerates more", func() {
		taint := func(taints string) {
			Expect(a.Patch(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}, mergePatch("{spec: {taints: %s}}", taints))).To(Succeed())
		}
		taint("[{key: gpu, effect: NoExecute}]")
		DeferCleanup(taint, "null")
		a.makeResource(pluginSpec("daemonset", canary("{replicas: 1}")))
		Eventually(a.pods).Should(Equal(census{"v1": all - 1}))
		history := a.recordPods()
		setPod("tolerations: [{key: gpu, operator: Exists}]")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": all - 2, "v2": 1}))
		Expect(a.nodesOf("v2")).NotTo(ContainElement("node-1"))
		Expect(history.mostOf("v2")).To(Equal(1))
		a.approve(1)
		a.awaitEnd(true)
		Eventually(a.pods).Should(Equal(census{"v2": all}))
	})

	It("a blue-green DaemonSet picks among the nodes that the new template selects", nightly, func() {
		a.makeResource(pluginSpec("daemonset", "strategy: {blueGreen: {steps: [{replicas: 1}]}}"))
		nodes := slices.Sorted(slices.Values(a.nodesOf("v1")))
		setPod("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: NotIn, values: [" + nodes[0] + "]}]}]}}}")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": all, "v2": 1}))
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.nodesOf("v2")).To(ConsistOf(nodes[1:]))
	})

	It("a DaemonSet's release passes an unreachable node", func() {
		a.makeResource(pluginSpec("daemonset", canary("{replicas: 1}")))
		a.strand(&a.podList().Items[0])
		a.setTemplateVersion("v2")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": all - 2, "v1 unready": 1, "v2": 1}))
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v2": all - 1}))
	})

	It("but not one that a new pod may have cut off", nightly, func() {
		a.makeResource(pluginSpec("daemonset", canary("{replicas: 1}, {replicas: 2}")))
		a.setTemplateVersion("v2")
		a.awaitPause(1)
		pod := a.podOf("v2")
		a.strand(&pod)
		Eventually(a.status).Should(mention(pod.Name, pod.Spec.NodeName))
		Consistently(a.pods).Should(Equal(census{"v1": all - 1, "v2 unready": 1}))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
	})
})

var _ = Describe("Plugins: a StatefulSet", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	It("that is deleted after a change of style comes back under the name that its volumes have", func() {
		a.makeResource(pluginSpec("statefulset", canary("{replicas: 1}")))
		names := a.podNames()
		Expect(a.patchRollout("{spec: {strategy: {canary: null, blueGreen: {steps: [{replicas: 1}]}}}}")).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Expect(a.kubectl("", "delete", "-n", a.namespace, "statefulset/web", "--cascade=foreground")).NotTo(BeEmpty())
		a.sync()
		Eventually(a.podNames).Should(Equal(names))
	})

	It("gets back the pod whose successor is refused, and says why", nightly, func() {
		a.makeResource(strings.Replace(pluginSpec("statefulset", canary("{replicas: 1}")), "replicas: 3", "replicas: 1", 1))
		Expect(a.patchRollout("{spec: {template: {spec: {priorityClassName: absent}}}}")).To(Succeed())
		Eventually(a.status, "90s").Should(And(beStalledBy(rollouts.ReasonPodCannotStart), mention("absent")))
		Eventually(a.pods).Should(Equal(census{"v1": 1}))
		Consistently(a.pods).Should(Equal(census{"v1": 1}))
	})
})
