package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// shortDeadline is long enough for healthy clusters on a busy machine.
const shortDeadline = "progressDeadlineSeconds: 8"

var _ = Describe("A FleetRollout that goes wrong", onFleet, func() {
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(4)
	})
	kind := fleet.GroupVersion.WithKind("FleetRollout")

	It("rolls back every cluster that was touched, the latest wave first", func() {
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}, {replicas: 100%}"), twoWaves, shortDeadline)
		before := s.canary.deployment().Spec
		first, eu, us := s.canary.recordPods(), s.eu.recordPods(), s.us.recordPods()
		uncordon := s.eu.cordon()
		s.release("v2")
		Eventually(s.pods).Should(Equal([]census{{"v2": 4}, {"v1": 3, "v2 unready": 1}, {"v1": 3, "v2": 1}}))
		Expect(s.hub.kstatus(kind)).To(Equal(kstatus.InProgressStatus))

		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Expect(s.status()).To(And(
			HaveField("Reason", fleet.ReasonClusterFailed),
			HaveField("Clusters.Failed", int32(1)),
			haveBlockers(blocker("eu-1", "8s", noNodes)),
		))
		Expect(s.hub.kstatus(kind)).To(Equal(kstatus.FailedStatus))
		uncordon()
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
		for _, member := range s.members() {
			Expect(member.deployment().Spec).To(Equal(before))
		}

		firstTurns := first.first(first.first(0, is(census{"v2": 4})), has("v1", 1))
		for _, later := range []*podHistory{eu, us} {
			Expect(later.first(later.first(0, has("v2", 1)), func(c census) bool { return c.of("v2") == 0 })).To(BeNumerically("<", firstTurns))
			Expect(later.mostOf("v2")).To(Equal(1))
		}
		Expect(min(first.fewestReady(), eu.fewestReady(), us.fewestReady())).To(BeNumerically(">=", 3))

		By("releasing the same images again under a new id")
		Expect(s.patch("release: {id: again}, progressDeadlineSeconds: 600")).To(Succeed())
		s.awaitEnd("again", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 4})))
		Expect(s.hub.kstatus(kind)).To(Equal(kstatus.CurrentStatus))
	})

	It("rolls back to the last good release, and leaves later waves untouched", nightly, func() {
		s.adopt(canary("{replicas: 100%}"), twoWaves)
		s.release("v2")
		s.awaitEnd("v2", fleet.PhaseHealthy)
		untouched := s.eu.deployment().Generation

		Expect(s.patch("progressDeadlineSeconds: 3, " + releaseOf("broken"))).To(Succeed())
		Eventually(s.status).Should(And(HaveField("Release", "broken"), HaveField("Phase", BeElementOf(fleet.PhaseRolledBack, fleet.PhaseFailed))))
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 4})))
		Expect(s.eu.deployment().Generation).To(Equal(untouched))
	})

	It("stops for a person under onFailure: Pause, while the failed cluster aborts", nightly, func() {
		s.adopt(canary(twoSteps), shortDeadline, "onFailure: Pause")
		uncordon := s.eu.cordon()
		s.release("v2")
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonClusterFailed), haveBlockers(blocker("eu-1"))))
		uncordon()
		Eventually(s.pods).Should(Equal([]census{{"v1": 3, "v2": 1}, {"v1": 4}, {"v1": 3, "v2": 1}}))

		Expect(s.patch("onFailure: Rollback")).To(Succeed())
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
	})

	It("takes another tool's image for a failure, and does not fight over it", func() {
		s.adopt(canary(twoSteps))
		s.release("v2")
		s.awaitApproval("all", 1)
		history := s.us.recordPods()
		s.us.setVersion("rogue")

		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Expect(s.status()).To(And(HaveField("Reason", fleet.ReasonClusterFailed), HaveField("Clusters.Failed", int32(1)), HaveField("Blockers", ContainElement(blocker("us-1")))))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
		Expect(s.us.deployment().Spec.Template.Spec.Containers[0].Image).To(Equal(image("rogue")))
		Expect(history.mostOf("rogue")).To(BeZero())
	})

	It("holds for a cluster that is cut off, which obeys the rollback on its return", func() {
		s.adopt(canary(twoSteps))
		s.release("v2")
		s.awaitApproval("all", 1)
		decision, history := s.approval(), s.eu.recordPods()
		reconnect := s.eu.cutLink()
		Eventually(s.status).Should(And(haveBlockers(blocker("eu-1")), HaveField("Clusters.Unreachable", int32(1))))

		By("opening nothing on its old report, even when approved")
		s.submit(decision)
		Expect(s.status().Step).To(BeEquivalentTo(1))
		Consistently(s.pods).Should(Equal(everywhere(census{"v1": 3, "v2": 1})))

		By("restarting its agent, which must hold changes without the hub")
		s.eu.crash()()
		Expect(s.eu.Update(ctx, s.eu.manifest(4, withVersion("v9")), client.DryRunAll)).To(Succeed())

		s.us.request(rollouts.AbortAnnotation)
		Eventually(s.status).Should(And(beIn(fleet.PhaseRollingBack, fleet.ReasonClusterFailed), HaveField("Clusters.Unreachable", int32(1)), haveBlockers(blocker("us-1"), blocker("eu-1"))))
		Eventually(s.pods).Should(Equal([]census{{"v1": 4}, {"v1": 3, "v2": 1}, {"v1": 4}}))

		reconnect()
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
		Expect(history.mostOf("v2")).To(Equal(1))
	})

	It("is still aborted by a member while the hub is down", func() {
		s.adopt(canary(twoSteps), shortDeadline)
		uncordon := s.eu.cordon()
		s.release("v2")
		Eventually(s.eu.pods).Should(HaveKey("v2 unready"))
		restart, reconnect := s.hub.crash(), s.eu.cutLink()

		Eventually(s.eu.release).Should(beAt(1, rollouts.StepAborted))
		uncordon()
		reconnect()
		restart()
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
	})

	It("takes back what is in flight when it is deleted, also from an agent that is down", func() {
		s.adopt(canary(twoSteps), twoWaves)
		s.release("v2")
		s.approve("canary", 1)
		s.awaitApproval("regions", 1)
		uid := string(s.fleetRollout().UID)
		restart := s.eu.crash()

		Expect(s.hub.kubectl("", "delete", "fleetrollout", appName, "-n", s.hub.namespace, "--timeout=30s")).NotTo(BeEmpty())
		Eventually(s.pods).Should(Equal([]census{{"v2": 4}, {"v1": 3, "v2": 1}, {"v1": 4}}))
		restart()
		Eventually(s.pods).Should(Equal([]census{{"v2": 4}, {"v1": 4}, {"v1": 4}}))

		Eventually(func() (string, error) { return s.hub.kubectl("", "get", "-A", "assignments,gates", "-o", "name") }).ShouldNot(ContainSubstring(uid))
		for _, member := range s.members() {
			Expect(member.deployment().Spec.Paused).To(BeFalse())
			Eventually(func() (string, error) {
				return member.kubectl("", "get", "-n", member.namespace, "rollouts,controllerrevisions", "-o", "name")
			}).Should(BeEmpty())
		}
	})

	Describe("changes nothing, and names the cluster, for", func() {
		changesNothing := func(reason string, cause OmegaMatcher, members ...*app) {
			GinkgoHelper()
			Eventually(s.status).Should(And(beIn(fleet.PhasePending, reason), cause))
			Expect(s.hub.kstatus(kind)).To(Equal(kstatus.FailedStatus))
			for _, member := range members {
				Consistently(member.deployment, "300ms").Should(HaveField("Generation", int64(1)))
			}
		}

		It("a missing workload, until it is there", func() {
			Expect(s.us.Delete(ctx, s.us.deployment())).To(Succeed())
			Expect(s.hub.Create(ctx, s.manifest(canary(twoSteps), twoWaves, releaseOf("v2")))).To(Succeed())
			changesNothing(fleet.ReasonClusterBlocked, haveBlockers(blocker("us-1", "Deployment web", s.us.namespace)), s.canary, s.eu)

			s.us.deploy(4)
			s.awaitApproval("canary", 1)
		})

		It("an unknown container", nightly, func() {
			s.us.editDeployment(func(d *appsv1.Deployment) {
				d.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: image("v1")}}
			})
			Expect(s.hub.Create(ctx, s.manifest(canary(twoSteps), twoWaves, releaseOf("v2")))).To(Succeed())
			changesNothing(fleet.ReasonClusterBlocked, haveBlockers(blocker("us-1", "app", "main")), s.canary, s.eu)
		})

		It("a cluster's own Rollout in the way", func() {
			s.eu.guard(canary("{replicas: 3}"))
			Expect(s.hub.Create(ctx, s.manifest(canary(twoSteps), releaseOf("v2")))).To(Succeed())
			changesNothing(fleet.ReasonClusterBlocked, haveBlockers(blocker("eu-1", "Rollout web")), s.members()...)
			Expect(s.eu.rollout().Generation).To(Equal(int64(1)))
		})

		It("no matching cluster", nightly, func() {
			Expect(s.hub.Create(ctx, s.manifest(canary(twoSteps), releaseOf("v2"), "clusterSelector: {matchLabels: {env: moon}}"))).To(Succeed())
			changesNothing(fleet.ReasonNoClusters, mention("spec.clusterSelector"), s.members()...)
			Expect(s.plans()).To(BeEmpty())
		})
	})
})
