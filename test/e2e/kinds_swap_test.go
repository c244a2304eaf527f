package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// writtenWith returns the manifest of a version whose container has the variable SETTING.
func (w *specimen) writtenWith(version, setting string) *unstructured.Unstructured {
	GinkgoHelper()
	manifest := w.written(version)
	kube.Fields{"spec.template.spec.containers": []any{map[string]any{
		"name": "app", "image": image(version), "env": []any{map[string]any{"name": "SETTING", "value": setting}},
	}}}.ApplyTo(manifest)
	return manifest
}

func (w *specimen) applyManifest(manifest *unstructured.Unstructured) {
	GinkgoHelper()
	Expect(w.kubectl(toYAML(manifest), "apply", "-f", "-")).NotTo(BeEmpty())
}

func (w *specimen) setImage(version string) {
	GinkgoHelper()
	Expect(w.kubectl("", "set", "image", "-n", w.namespace, strings.ToLower(w.subject.kind)+"/"+appName, "app="+image(version))).NotTo(BeEmpty())
}

func (w *specimen) abortAt(step int32) {
	GinkgoHelper()
	w.awaitPause(step)
	w.request(rollouts.AbortAnnotation)
	Eventually(w.release).Should(beAt(step, rollouts.StepAborted))
	Eventually(w.pods).Should(Equal(census{"v1": nodesPerCluster}))
}

var _ = DescribeTable("Kinds: a template of 140 KiB is aborted and tried again",
	func(s subject, isApplied bool) {
		w, large := &specimen{app: newApp(solo()), subject: s}, strings.Repeat("x", 140<<10)
		w.applyManifest(w.writtenWith("v1", large))
		Eventually(w.pods).Should(Equal(census{"v1": nodesPerCluster}))
		// Once every pod is new, a StatefulSet needs the swap too.
		w.guard(s.rollout("{replicas: 3}"))
		if isApplied {
			w.applyManifest(w.writtenWith("v2", large))
		} else {
			w.setImage("v2")
		}
		w.abortAt(1)

		w.request(rollouts.RetryAnnotation)
		w.awaitPause(1)
		Expect(w.pods()).To(Equal(census{"v2": nodesPerCluster}))
		Expect(w.podList().Items[0].Spec.Containers[0].Env).To(ConsistOf(HaveField("Value", HaveLen(len(large)))))
	},
	Entry("in a DaemonSet that is patched", aDaemonSet, false),
	Entry("in a DaemonSet that is applied", nightly, aDaemonSet, true),
	Entry("in a StatefulSet that is patched", nightly, aStatefulSet, false),
	Entry("in a StatefulSet that is applied", aStatefulSet, true),
)

var _ = DescribeTable("Kinds: a pod that is lost after an abort comes back stable",
	func(s subject, isApplied bool) {
		w := newSpecimen(newApp(solo()), s)
		w.guard(s.rollout(oneThenAll))
		write := w.setVersion
		if isApplied {
			write = func(version string) { w.applyManifest(w.written(version)) }
		}
		write("v2")
		w.abortAt(1)
		write("v2")

		history := w.recordPods()
		Expect(w.Delete(ctx, &w.podList().Items[0])).To(Succeed())
		Eventually(w.pods).Should(Equal(census{"v1": nodesPerCluster}))
		Expect(history.mostOf("v2")).To(BeZero())
		if isApplied {
			Expect(w.stored().GetAnnotations()).To(And(HaveKey(rollouts.DeferredAnnotation), Not(HaveKey(rollouts.HoldAnnotation))))
		}
	},
	Entry("in a DaemonSet that is patched", aDaemonSet, false),
	Entry("in a DaemonSet that is applied", aDaemonSet, true),
	Entry("in an Advanced DaemonSet that is patched", nightly, onOpenKruise, anAdvancedDaemonSet, false),
	Entry("in an Advanced DaemonSet that is applied", nightly, onOpenKruise, anAdvancedDaemonSet, true),
	Entry("in a CloneSet that is applied", nightly, onOpenKruise, aCloneSet, true),
	Entry("in an Advanced StatefulSet that is applied", nightly, onOpenKruise, anAdvancedStatefulSet, true),
)

var _ = Describe("Kinds: while the stable template stands in for the owner's", func() {
	var w *specimen
	replace := func(manifest *unstructured.Unstructured) {
		GinkgoHelper()
		// kubectl replace loses to any write of the status.
		Eventually(w.kubectl).WithArguments(toYAML(manifest), "replace", "-f", "-").ShouldNot(BeEmpty())
	}
	BeforeEach(func() {
		w = &specimen{app: newApp(solo()), subject: aDaemonSet}
		w.applyManifest(w.writtenWith("v1", "old"))
		Eventually(w.pods).Should(Equal(census{"v1": 3}))
		w.guard(aDaemonSet.rollout(oneThenAll))
		// A template that was applied would be deferred, and the swap would be over at once.
		Expect(w.Patch(ctx, w.writtenWith("v2", "new"), client.Merge)).To(Succeed())
		w.abortAt(1)
		Expect(w.versionInForce()).To(Equal("v1"))
	})

	It("the same manifest, or a patch of another field, changes nothing", func() {
		revision := w.revision()
		replace(w.writtenWith("v2", "new"))
		Expect(w.versionInForce()).To(Equal("v1"))
		Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {minReadySeconds: 1}}"))).To(Succeed())
		Eventually(w.release).Should(And(
			beAt(1, rollouts.StepAborted), HaveField("Revision", revision), HaveField("ObservedWorkloadGeneration", w.stored().GetGeneration())))
		Expect(w.pods()).To(Equal(census{"v1": 3}))
	})

	DescribeTable("a revert is seen",
		func(write func(*unstructured.Unstructured)) {
			write(w.writtenWith("v1", "old"))
			w.awaitEnd(false)
			Expect(w.pods()).To(Equal(census{"v1": 3}))
			Expect(w.stored().GetAnnotations()).NotTo(Or(HaveKey(rollouts.HoldAnnotation), HaveKey(rollouts.DeferredAnnotation)))
		},
		Entry("if it is applied", func(manifest *unstructured.Unstructured) { w.applyManifest(manifest) }),
		Entry("if it replaces the workload", nightly, replace),
	)

	It("kubectl set image changes the owner's template", func() {
		w.setImage("v3")
		w.awaitPause(1)
		Expect(w.podOf("v3").Spec.Containers[0].Env).To(ConsistOf(corev1.EnvVar{Name: "SETTING", Value: "new"}))
	})
})
