package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Every adapter keeps this one contract.
var _ = Describe("The workload contract", func() {
	for _, s := range []subject{
		aDeployment,
		aDeployment.in(rollouts.StyleExtraCanary),
		aDeployment.in(rollouts.StyleBlueGreen),
		aStatefulSet,
		aDaemonSet,
		aCloneSet,
	} {
		Context("for "+s.name, s.labels(), func() { describeContract(s, Label()) })
	}
	// These are variants of those above, so only their first spec runs on each commit.
	for _, s := range []subject{
		anInPlaceCloneSet,
		aBlueGreenCloneSet,
		anAdvancedStatefulSet,
		anUnorderedStatefulSet,
		anAdvancedDaemonSet,
		aWidget("deployment"),
		aWidget("StatefulSet"),
		aWidget("cloneset"),
		aWidget("DAEMONSET"),
	} {
		Context("for "+s.name, s.labels(), func() { describeContract(s, nightly) })
	}
})

func describeContract(s subject, rest Labels) {
	const all = nodesPerCluster
	var w *specimen
	BeforeEach(func() { w = newSpecimen(newApp(solo()), s) })

	It("goes step by step, and ends as its owner wrote it", func() {
		w.guard(s.rollout("{replicas: 1}, {replicas: 50%}"))
		before, history := w.stored(), w.recordPods()
		w.setVersion("v2")

		w.awaitPause(1)
		Expect(w.pods()).To(Equal(s.at(all, "v2", 1)))
		// The agent knows no revision label of a custom kind that runs an extra canary.
		if release := w.release(); s.like != "deployment" {
			Expect(w.podLabels(s.revisionLabel())).To(And(
				HaveKeyWithValue(HaveSuffix(release.StableRevision), s.at(all, "v2", 1)["v1"]), HaveKeyWithValue(HaveSuffix(release.PodTemplateHash), 1)))
		}
		Expect(w.podLabels(rollouts.BatchIDLabel)).To(HaveKeyWithValue("1", 1))

		By("staying held when the manifest is written again")
		w.replace("v2")
		Expect(w.stored().GetAnnotations()).To(HaveKey(rollouts.InProgressAnnotation))
		Expect(history.mostOf("v2")).To(Equal(1))

		w.approve(1)
		w.awaitPause(2)
		Expect(w.pods()).To(Equal(s.at(all, "v2", 2)))
		Expect(history.mostOf("v2")).To(Equal(2))

		w.approve(2)
		w.awaitEnd(true)
		Eventually(w.pods).Should(Equal(census{"v2": all}))
		Expect(history.fewestReady()).To(BeNumerically(">=", all-1))

		after := w.stored()
		workload.TemplateInForce(before).ApplyTo(after)
		Expect(after.Object["spec"]).To(Equal(s.writtenOut(before).Object["spec"]))
		Expect(after.GetLabels()).To(Equal(before.GetLabels()))
		Expect(after.GetAnnotations()).NotTo(HaveKey(HavePrefix(rollouts.KeyPrefix)))
	})

	It("names a pod that never turns ready, and replaces it on a revert", rest, func() {
		w.guard(s.rollout("{replicas: 1}, {replicas: 100%}"))
		w.setVersion("broken")
		Eventually(w.pods).Should(Equal(s.at(all, "broken unready", 1)))
		Eventually(w.status).Should(And(beAt(1, rollouts.StepUpgrade), mention(w.podOf("broken").Name)))

		w.setVersion("v1")
		w.awaitEnd(false)
		Eventually(w.pods).Should(Equal(census{"v1": all}))
	})

	It("aborts a patched template and keeps it, even once every pod is new", rest, func() {
		w.guard(s.rollout("{replicas: 1}, {replicas: 3}"))
		history := w.recordPods()
		abort := func(step int32) {
			GinkgoHelper()
			w.awaitPause(step)
			revision := w.release().Revision
			w.request(rollouts.AbortAnnotation)
			Eventually(w.release).Should(And(beAt(step, rollouts.StepAborted), HaveField("Revision", revision)))
			Eventually(w.pods).Should(Equal(census{"v1": all}))
			// A DaemonSet would give its template to the next pod that it makes.
			Eventually(w.versionInForce).Should(Equal(map[bool]string{true: "v1", false: "v2"}[s.is("DaemonSet")]))
			Expect(w.pods()).To(Equal(census{"v1": all}))
		}
		w.setVersion("v2")
		abort(1)
		Expect(history.mostOf("v2")).To(Equal(1))

		w.request(rollouts.RetryAnnotation)
		w.approve(1)
		w.awaitPause(2)
		Expect(w.pods()).To(Equal(s.at(all, "v2", all)))
		abort(2)
		Expect(history.fewestReady()).To(BeNumerically(">=", all-1))
	})

	if s.style != rollouts.StyleBlueGreen {
		It("starts a third revision at step 1, though the second is broken", rest, func() {
			w.guard(s.rollout("{replicas: 1}, {replicas: 100%}"))
			history := w.recordPods()
			w.setVersion("broken")
			Eventually(w.pods).Should(Equal(s.at(all, "broken unready", 1)))
			Eventually(w.release).Should(HaveField("Replicas", int32(1)))
			stable := w.release().StableRevision

			w.setVersion("v3")
			w.awaitPause(1)
			Eventually(w.pods).Should(Equal(s.at(all, "v3", 1)))
			Expect(w.release().StableRevision).To(Equal(stable))
			Expect(history.mostOf("v3")).To(Equal(1))
		})
	}

	if s.style == "" && (s.is("StatefulSet") || s.is("CloneSet")) {
		It("takes a revert through the steps on request", rest, func() {
			w.guard(s.rollout("{replicas: 1}, {replicas: 2}"))
			Expect(w.patchRollout(`{metadata: {annotations: {%s: "true"}}}`, rollouts.RollbackInBatchAnnotation)).To(Succeed())
			w.setVersion("v2")
			w.approve(1)
			w.awaitPause(2)

			w.setVersion("v1")
			w.awaitPause(1)
			Expect(w.pods()).To(Equal(census{"v1": 2, "v2": 1}))
			Expect(w.podLabels(rollouts.NoNeedUpdateLabel)).To(HaveKeyWithValue(w.release().ObservedRolloutID, 1))
			w.approve(1)
			w.approve(2)
			w.awaitEnd(true)
			Expect(w.pods()).To(Equal(census{"v1": all}))
		})
	}

	if !s.is("DaemonSet") {
		It("keeps the step through scaling up, to zero and back", rest, func() {
			beAtSize := func(replicas int) OmegaMatcher {
				if s == aBlueGreenCloneSet {
					// Its controller makes no old pod beyond the size, so it matters which it made first.
					return BeElementOf(s.at(replicas, "v2", 1), aCloneSet.at(replicas, "v2", 1))
				}
				return Equal(s.at(replicas, "v2", 1))
			}
			w.guard(s.rollout("{replicas: 1}, {replicas: 100%}"))
			w.setVersion("v2")
			w.awaitPause(1)

			w.scale(5)
			Eventually(w.pods).Should(beAtSize(5))
			w.scale(0)
			Eventually(w.pods).Should(BeEmpty())
			w.scale(2)
			Eventually(w.pods).Should(beAtSize(2))
			Eventually(w.versionInForce).Should(Equal("v2"))
			w.awaitPause(1)
		})
	}
}
