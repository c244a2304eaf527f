package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func has(version string, count int) func(census) bool {
	return func(c census) bool { return c.of(version) >= count }
}

func is(want census) func(census) bool {
	return func(c census) bool { matches, _ := Equal(want).Match(c); return matches }
}

var _ = Describe("A FleetRollout's release", onFleet, func() {
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(4)
	})

	It("adopts a running service without touching a pod", func() {
		names := s.eu.podNames()
		s.adopt(canary("{replicas: 1}"))
		Expect(s.status()).To(And(HaveField("Reason", fleet.ReasonArmed), HaveField("Clusters.Total", int32(3))))
		Expect(meta.IsStatusConditionTrue(s.status().Conditions, fleet.ConditionArmed)).To(BeTrue())
		Expect(s.eu.podNames()).To(Equal(names))

		By("holding any other tool's change at zero new pods")
		s.eu.setVersion("rogue")
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonAwaitingChange), mention("app:rogue"), haveBlockers(blocker("canary-1"), blocker("us-1"))))
		Consistently(s.eu.podNames).Should(Equal(names))

		By("letting a revert and a restart through")
		s.eu.setVersion("v1")
		Eventually(s.eu.deployment).Should(HaveField("Spec.Paused", false))
		Expect(s.eu.kubectl("", "rollout", "restart", "deployment", appName, "-n", s.eu.namespace)).NotTo(BeEmpty())
		Eventually(s.eu.podNames).ShouldNot(ContainElement(BeElementOf(names)))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
	})

	It("moves wave by wave, with one approval for each wave", func() {
		first, eu, us := s.canary.recordPods(), s.eu.recordPods(), s.us.recordPods()
		strategy := s.eu.deployment().Spec.Strategy
		Expect(s.hub.Create(ctx, s.manifest(canary("{replicas: 1, pause: {duration: 0}}, {replicas: 50%, pause: {}}, {replicas: 100%}"), twoWaves, releaseOf("v2")))).To(Succeed())

		s.awaitApproval("canary", 2)
		Consistently(s.pods).Should(Equal([]census{{"v1": 2, "v2": 2}, {"v1": 4}, {"v1": 4}}))
		Expect(s.eu.deployment()).To(And(HaveField("Generation", int64(1)), HaveField("Spec.Paused", false)), "a later wave is untouched")
		Expect(s.hub.kubectl("", "get", "fleetrollouts", "-n", s.hub.namespace)).To(MatchRegexp(
			`NAME +PHASE +RELEASE +WAVE +STEP +UPDATED +CLUSTERS +AGE +MESSAGE\n` +
				`web +Paused +v2 +canary +2 +0 +3 +\w+ +\S`))

		s.approve("canary", 2)
		s.awaitApproval("regions", 2)
		Expect(s.pods()).To(Equal([]census{{"v2": 4}, {"v1": 2, "v2": 2}, {"v1": 2, "v2": 2}}))
		Expect(s.status().Clusters).To(Equal(fleet.ClusterCounts{Total: 3, Updated: 1}))
		Expect(s.hub.plugin("status", appName, "-n", s.hub.namespace)).To(MatchRegexp(`canary .* 1/1 .*\nregions .* 0/2`))

		By("keeping a member's own approval from passing the grant")
		s.eu.patchRelease("currentStepState: StepReady, nextStepIndex: 1")
		Expect(s.eu.plugin("approve", appName, "-n", s.eu.namespace)).Error().To(exitWith(1, "FleetRollout"))
		Eventually(s.eu.release).Should(And(HaveField("CurrentStepIndex", int32(2)), HaveField("NextStepIndex", int32(3))), "the engine has seen the jump, and put it back")
		Consistently(s.eu.pods).Should(Equal(census{"v1": 2, "v2": 2}))

		s.approve("regions", 2)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 4})))
		Expect(s.status()).To(And(HaveField("Reason", fleet.ReasonCompleted), haveBlockers(), HaveField("Clusters", fleet.ClusterCounts{Total: 3, Updated: 3})))
		Expect(s.eu.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Strategy", strategy)))
		Eventually(s.eu.status).Should(HaveField("Phase", rollouts.PhaseHealthy))

		firstDone := first.first(0, is(census{"v2": 4}))
		Expect(eu.first(0, has("v2", 1))).To(BeNumerically(">", firstDone))
		Expect(us.first(0, has("v2", 1))).To(BeNumerically(">", firstDone))
		Eventually(s.plans).Should(ConsistOf(HaveField("Status.Outcome", fleet.OutcomeCompleted)))
		Eventually(s.hub.events).Should(ContainElement(And(HaveField("Reason", fleet.ReasonCompleted), mention("v2"))))

		By("numbering each transition and Decision in the Plan")
		var entries []any
		for i, kind := range []fleet.EntryType{
			"Started", "ApprovalNeeded", "Decided", "WaveCompleted", "ApprovalNeeded", "Decided", "WaveCompleted", "Completed",
		} {
			entries = append(entries, And(HaveField("Number", BeEquivalentTo(i+1)), HaveField("Type", kind)))
		}
		Eventually(s.plans).Should(ConsistOf(HaveField("Status.Entries", HaveExactElements(entries...))))
	})

	It("holds a whole wave at a step for one slow cluster", func() {
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}, {replicas: 2, pause: {duration: 0}}, {replicas: 100%}"))
		first, eu := s.canary.recordPods(), s.eu.recordPods()
		uncordon := s.eu.cordon()
		s.release("v2")

		Eventually(s.status).Should(And(beIn(fleet.PhaseProgressing, fleet.ReasonAwaitingClusters),
			HaveField("Step", int32(1)), haveBlockers(blocker("eu-1", s.eu.podOf("v2").Name, noNodes))))
		Consistently(s.pods, "2s").Should(Equal([]census{{"v1": 3, "v2": 1}, {"v1": 3, "v2 unready": 1}, {"v1": 3, "v2": 1}}))

		uncordon()
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 4})))
		Expect(first.first(0, has("v2", 2))).To(BeNumerically(">", eu.first(0, func(c census) bool { return c["v2"] == 1 })))
	})

	It("keeps timed pauses on the hub, across its restart, and a wave's own steps", func() {
		s.adopt(canary("{replicas: 100%}"), `waves:
- {name: canary, clusterSelector: {matchLabels: {tier: canary}}, pause: {duration: 4}}
- {name: regions, steps: [{replicas: 3}], pause: {}}`)
		states, started := recordStates[*fleet.FleetRollout](s.hub, &fleet.FleetRolloutList{}), time.Now()
		s.release("v2")
		Eventually(states).Should(ContainElement(HaveField("Status",
			And(beIn(fleet.PhaseProgressing, fleet.ReasonSoaking), HaveField("Wave", "canary"), HaveField("Clusters.Updated", int32(1))))))
		s.hub.crash()()

		Eventually(s.eu.pods).Should(Satisfy(has("v2", 1)))
		Expect(time.Since(started)).To(BeNumerically(">=", 4*time.Second))
		s.awaitApproval("regions", 1)
		Expect(s.pods()).To(Equal([]census{{"v2": 4}, {"v1": 1, "v2": 3}, {"v1": 1, "v2": 3}}))
		s.approve("regions", 1)
		s.approve("regions", 2)
		s.awaitEnd("v2", fleet.PhaseHealthy)
	})

	It("goes by its frozen plan when labels and steps change under it", nightly, func() {
		s.adopt(canary("{replicas: 1}, {replicas: 100%}"), twoWaves)
		s.release("v2")
		s.awaitApproval("canary", 1)

		Expect(s.patch("rollout: {strategy: {canary: {steps: [{replicas: 3}]}}}, waves: [{name: one}], clusterSelector: {matchLabels: {region: eu}}")).To(Succeed())
		s.approve("canary", 1)
		s.awaitApproval("regions", 1)
		Expect(s.pods()).To(Equal([]census{{"v2": 4}, {"v1": 3, "v2": 1}, {"v1": 3, "v2": 1}}))
		s.approve("regions", 1)
		s.awaitEnd("v2", fleet.PhaseHealthy)

		By("letting go of the clusters that are no longer selected, once it has ended")
		Eventually(func() error { return s.us.Get(ctx, s.us.key(), &rollouts.Rollout{}) }).Should(Satisfy(apierrors.IsNotFound))
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 4})))
	})

	It("opens no step while it is paused", nightly, func() {
		s.adopt(canary("{replicas: 1}, {replicas: 100%}"))
		s.release("v2")
		s.awaitApproval("all", 1)
		decision := s.approval()
		Expect(s.patch("paused: true")).To(Succeed())
		Eventually(s.status).Should(beIn(fleet.PhasePaused, fleet.ReasonPausedBySpec))
		s.submit(decision)
		Expect(s.status().Step).To(BeEquivalentTo(1))
		Consistently(s.pods).Should(Equal(everywhere(census{"v1": 3, "v2": 1})))

		Expect(s.patch("paused: false")).To(Succeed())
		s.awaitEnd("v2", fleet.PhaseHealthy)
	})

	It("is replaced by a newer one, which starts at step 1 and takes no old approval", func() {
		s.adopt(canary("{replicas: 1}, {replicas: 50%}, {replicas: 100%}"), twoWaves)
		s.release("v2")
		s.approve("canary", 1)
		s.approve("canary", 2)
		s.awaitApproval("regions", 1)

		s.release("v3")
		Eventually(s.status).Should(HaveField("Release", "v3"))
		s.awaitApproval("canary", 1)
		Eventually(s.pods).Should(Equal([]census{{"v2": 3, "v3": 1}, {"v1": 4}, {"v1": 4}}), "the finished cluster keeps v2, and the others drop it")
		Eventually(s.eu.deployment).Should(HaveField("Spec.Paused", false))
		Expect(s.plans()).To(ConsistOf(HaveField("Status.Outcome", fleet.OutcomeSuperseded), HaveField("Status.Outcome", BeEmpty())))
	})
})

func (s *service) plans() []fleet.Plan {
	GinkgoHelper()
	plans := &fleet.PlanList{}
	Expect(s.hub.List(ctx, plans, client.InNamespace(s.hub.namespace))).To(Succeed())
	return plans.Items
}

// approval returns the administrator's Decision on the pause that the status shows.
func (s *service) approval() *fleet.Decision {
	GinkgoHelper()
	status := s.status()
	user, err := s.hub.kubectl("", "auth", "whoami", "-o", "jsonpath={.status.userInfo.username}")
	Expect(err).NotTo(HaveOccurred())
	return &fleet.Decision{ObjectMeta: s.hub.meta(), Spec: fleet.DecisionSpec{
		FleetRollout: appName, Attempt: status.Attempt, Action: fleet.ActionApprove, Wave: status.Wave, Step: status.Step, By: user,
	}}
}
