package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// interceptedResources returns the resources that the agent's webhooks have rules for.
func (s *site) interceptedResources() []string {
	GinkgoHelper()
	configuration := &admissionregistrationv1.MutatingWebhookConfiguration{}
	Expect(s.Get(ctx, client.ObjectKey{Name: "fleetroll-agent"}, configuration)).To(Succeed())
	var resources []string
	for _, webhook := range configuration.Webhooks {
		for _, rule := range webhook.Rules {
			resources = append(resources, rule.Resources...)
		}
	}
	return resources
}

var _ = Describe("Kinds: a Rollout", func() {
	DescribeTable("is refused for",
		func(s subject, datum string) {
			a := newApp(solo())
			Expect(a.Create(ctx, a.rolloutManifest(s.rollout(oneThenAll)))).To(beRefused(datum))
		},
		Entry("a Job", subject{apiVersion: "batch/v1", kind: "Job"}, "Job.batch"),
		Entry("a blue-green StatefulSet", aStatefulSet.in(rollouts.StyleBlueGreen), string(rollouts.StyleBlueGreen)),
	)

	It("waits for its kind to be installed, and says what a custom kind lacks", onOpenKruise, func() {
		s, err := startMember("bare", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(s.server.Stop)
		clones := &specimen{app: newApp(s), subject: aCloneSet}
		gadget := &specimen{app: newApp(s), subject: subject{apiVersion: "example.com/v1", kind: "Gadget", like: "statefulset"}}
		for _, w := range []*specimen{clones, gadget} {
			Expect(w.Create(ctx, w.rolloutManifest(w.subject.rollout(oneThenAll)))).To(Succeed())
			Eventually(w.status).Should(And(HaveField("Phase", rollouts.PhaseInitial), mention(w.stub().GroupVersionKind().GroupKind().String())))
		}

		newSpecimen(clones.app, aCloneSet)
		Eventually(clones.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		clones.setVersion("v2")
		clones.awaitPause(1)
		Expect(clones.pods()).To(Equal(census{"v1": 2, "v2": 1}))

		By("naming the rights that the agent lacks")
		Eventually(gadget.status).Should(And(beStalledBy(rollouts.ReasonUnusableWorkload), mention("RBAC", "Gadget.example.com")))
		Expect(s.kubectl("", "patch", "clusterrole", "fleetroll-agent-widgets", "--type=json", "-p",
			`[{"op": "add", "path": "/rules/0/resources/-", "value": "gadgets"}]`)).NotTo(BeEmpty())

		By("naming the label, and then the field")
		manifest := gadget.written("v1")
		manifest.SetLabels(nil)
		Expect(s.Create(ctx, manifest)).To(Succeed())
		Eventually(gadget.status).Should(mention(rollouts.WorkloadTypeLabel, "deployment", "statefulset", "cloneset", "daemonset"))
		Expect(s.Patch(ctx, gadget.stub(), mergePatch("{metadata: {labels: {%s: statefulset}}}", rollouts.WorkloadTypeLabel))).To(Succeed())
		Eventually(gadget.status).Should(And(beStalledBy(rollouts.ReasonUnusableWorkload), mention("spec.updateStrategy.rollingUpdate.partition")))

		By("intercepting a custom kind only while a Rollout refers to it")
		Eventually(s.interceptedResources).Should(ContainElement("gadgets"))
		Expect(s.Delete(ctx, gadget.rollout())).To(Succeed())
		Eventually(s.interceptedResources).ShouldNot(ContainElement("gadgets"))
	})
})

var _ = It("Kinds: a custom workload stays held after its Rollout has gone, also over a restart of the agent", nightly, func() {
	w := newSpecimen(newApp(solo()), aWidget("statefulset"))
	w.guard(w.subject.rollout(oneThenAll))
	w.setVersion("v2")
	w.awaitPause(1)
	Expect(w.kubectl("", "delete", "rollout", appName, "-n", w.namespace)).NotTo(BeEmpty())
	w.crash()()

	Consistently(w.interceptedResources).Should(ContainElement("widgets"))
	w.setVersion("v3")
	Consistently(w.pods).ShouldNot(HaveKey(HavePrefix("v3")))
})

var _ = Describe("Kinds: with the agent down", func() {
	It("workloads can be scaled, and those without a Rollout changed", onOpenKruise, func() {
		var managed, bystanders []*specimen
		for _, s := range []subject{aStatefulSet, aCloneSet, aWidget("statefulset")} {
			w := newSpecimen(newApp(solo()), s)
			w.guard(s.rollout(oneThenAll))
			w.setVersion("v2")
			w.awaitPause(1)
			managed = append(managed, w)
		}
		for _, s := range []subject{aStatefulSet, aDaemonSet, aCloneSet, anAdvancedStatefulSet, anAdvancedDaemonSet} {
			bystanders = append(bystanders, newSpecimen(newApp(solo()), s))
		}
		vela := newSpecimen(newApp(solo()), aStatefulSet)
		solo().crash()

		for _, w := range managed {
			w.scale(4)
			Expect(w.trySetVersion("v3")).To(MatchError(ContainSubstring("failed calling webhook")))
		}
		for _, w := range bystanders {
			w.setVersion("v2")
		}

		By("sending changes to the webhook on KubeVela's label alone")
		Expect(vela.Patch(ctx, vela.stub(), mergePatch(`{metadata: {labels: {kruise-rollout.oam.dev/webhook: "true"}}}`))).To(Succeed())
		Expect(vela.trySetVersion("v2")).To(MatchError(ContainSubstring(`failed calling webhook "hold-kubevela.fleetroll.io"`)))
	})
})
