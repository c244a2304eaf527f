package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// addPoolNode adds a node for this spec alone. Its taint keeps the pods of other specs off it.
func (a *app) addPoolNode(name string) *corev1.Node {
	GinkgoHelper()
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: a.namespace + "-" + name, Labels: map[string]string{"pool": a.namespace}},
		Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: "pool", Effect: corev1.TaintEffectNoSchedule}}},
	}
	Expect(a.Create(ctx, node)).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(a.Delete(ctx, node)) })
	return node
}

// newPoolDaemonSet creates a DaemonSet of version v1 for the nodes of addPoolNode.
func newPoolDaemonSet(a *app) *specimen {
	GinkgoHelper()
	w := &specimen{app: a, subject: aDaemonSet}
	manifest := w.written("v1")
	kube.Fields{
		"spec.template.spec.nodeSelector": map[string]any{"pool": a.namespace},
		"spec.template.spec.tolerations":  []any{map[string]any{"key": "pool", "operator": "Exists"}},
	}.ApplyTo(manifest)
	Expect(a.Create(ctx, manifest)).To(Succeed())
	return w
}

var _ = Describe("At zero replicas", func() {
	DescribeTable("an aborted change gets no pod, and the next one passes its steps",
		func(s subject) {
			w := newSpecimen(newApp(solo()), s)
			w.guard(s.rollout(oneThenAll))
			toZero := func() {
				GinkgoHelper()
				w.scale(0)
				Eventually(w.podList).Should(HaveField("Items", BeEmpty()))
			}
			toZero()
			history := w.recordPods()
			w.setVersion("v2")
			w.awaitPause(1)
			w.request(rollouts.AbortAnnotation)
			Eventually(w.release).Should(beAt(1, rollouts.StepAborted))
			if s.kind != "Deployment" {
				Eventually(w.versionInForce).Should(Equal("v1"))
			}
			w.scale(3)
			Eventually(w.pods).Should(Equal(census{"v1": 3}))
			Expect(history.mostOf("v2")).To(BeZero())

			toZero()
			w.setVersion("v3")
			w.approve(1)
			if s.style == rollouts.StyleBlueGreen {
				w.approve(2)
			}
			w.awaitEnd(true)
			w.scale(3)
			Eventually(w.pods).Should(Equal(census{"v3": 3}))
		},
		func(s subject) string { return "of " + s.name },
		Entry(nil, aDeployment),
		Entry(nil, aStatefulSet),
		Entry(nil, nightly, aStatefulSet.with("with no history", "revisionHistoryLimit: 0")),
		Entry(nil, nightly, aDeployment.in(rollouts.StyleExtraCanary)),
		Entry(nil, nightly, aDeployment.in(rollouts.StyleBlueGreen)),
		Entry(nil, nightly, aCloneSet),
	)

	It("a DaemonSet's first node gets the stable revision", nightly, func() {
		w := newPoolDaemonSet(newApp(solo()))
		w.guard(aDaemonSet.rollout(oneThenAll))
		Expect(w.patchRollout("{spec: {strategy: {paused: true}}}")).To(Succeed())
		history := w.recordPods()
		w.setVersion("v2")
		Eventually(w.versionInForce).Should(Equal("v1"))
		w.addPoolNode("a")
		Eventually(w.pods).Should(Equal(census{"v1": 1}))
		Expect(history.mostOf("v2")).To(BeZero())
	})

	It("a write of a template and a size does not wake a revision that was rolled back", nightly, func() {
		a := newApp(solo())
		a.deploy(4)
		a.guard(canary(oneThenAll))
		a.setVersion("v2")
		a.awaitPause(1)
		a.setVersion("v1")
		a.awaitEnd(false)
		a.scale(0)
		a.awaitWorkloadSeen()
		Eventually(a.pods).Should(BeEmpty())

		history := a.recordPods()
		a.editDeployment(func(d *appsv1.Deployment) { withVersion("v3")(d); d.Spec.Replicas = new(int32(4)) })
		a.awaitPause(1)
		// A step waits for its new pods, and not for the stable ones that wake with them.
		Expect(a.pods()).To(HaveKeyWithValue("v3", 1))
		Eventually(a.pods).Should(Equal(census{"v1": 3, "v3": 1}))
		Expect([]int{history.mostOf("v2"), history.mostOf("v3")}).To(Equal([]int{0, 1}))
	})

	It("a member wakes on its baseline, and holds no release up", onFleet, func() {
		s := newService()
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		for _, member := range []*app{s.eu, s.us} {
			member.scale(0)
			Eventually(member.pods).Should(BeEmpty())
		}
		commit := func(version string) {
			for _, member := range []*app{s.us, s.eu, s.canary} {
				member.setVersion(version)
			}
			s.awaitApproval("canary", 2)
		}
		history := s.eu.recordPods()
		commit("v2")
		s.eu.scale(4)
		Eventually(s.pods).Should(Equal([]census{{"v2": 4}, {"v1": 4}, {}}))
		s.order("abort")
		Eventually(s.status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted))
		s.us.scale(4)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
		Expect(history.mostOf("v2")).To(BeZero())

		s.us.scale(0)
		commit("v3")
		s.approve("canary", 2)
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		s.us.scale(4)
		Eventually(s.pods).Should(Equal(everywhere(census{"v3": 4})))
	})
})
