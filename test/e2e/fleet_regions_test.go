package e2e

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// quickSteps need no person.
const quickSteps = "{replicas: 1, pause: {duration: 0}}, {replicas: 100%}"

// editCluster merges YAML into a FleetCluster, and the undo into it when the returned function is called or the spec ends.
func (s *service) editCluster(name, edit, undo string) func() {
	GinkgoHelper()
	patch := func(yaml string) {
		cluster := &fleet.FleetCluster{}
		cluster.Name = name
		Expect(s.hub.Patch(ctx, cluster, mergePatch("%s", yaml))).To(Succeed())
	}
	patch(edit)
	DeferCleanup(patch, undo)
	return func() { patch(undo) }
}

var _ = Describe("A regional release", onFleet, func() {
	var s *service
	BeforeEach(func() { s = newService() })

	It("goes region by region within windows, and takes each cluster back to its own baseline", func() {
		s.canary.deploy(2)
		s.eu.deploy(2, withVersion("v0"))
		renamed := s.us.manifest(2)
		renamed.Name = "web-us"
		Expect(s.us.Create(ctx, renamed)).To(Succeed())
		before := []census{{"v1": 2}, {"v0": 2}, {"v1": 2}}
		Eventually(s.pods).Should(Equal(before))
		names := append(s.eu.podNames(), s.us.podNames()...)

		tokyo := time.FixedZone("Tokyo", 9*60*60)
		opens := time.Now().Add(2 * time.Hour).Truncate(time.Minute).In(tokyo)
		s.adopt(canary(quickSteps), fmt.Sprintf(`waves:
- {name: regions, splitBy: region, splitOrder: [us], clusterSelector: {matchExpressions: [{key: region, operator: Exists}]}}
- {name: last, windows: [{from: %q, to: %q, timeZone: Asia/Tokyo}]}
overrides:
- {clusterSelector: {}, imageRewrites: [{from: shop/, to: first.example/}]}
- {clusterSelector: {matchLabels: {region: eu}}, imageRewrites: [{from: shop/, to: mirror.example/shop/}]}
- {clusterSelector: {matchLabels: {region: us}}, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web-us}}`,
			opens.Format("15:04"), opens.Add(time.Hour).Format("15:04")))
		Expect(append(s.eu.podNames(), s.us.podNames()...)).To(Equal(names), "adoption restarts no pod")

		eu, us := s.eu.recordPods(), s.us.recordPods()
		s.release("v2")
		Eventually(s.status).Should(And(beIn(fleet.PhaseProgressing, fleet.ReasonAwaitingWindow),
			mention("last", opens.UTC().Format(time.RFC3339))))
		Expect(s.pods()).To(Equal([]census{{"v1": 2}, {"v2": 2}, {"v2": 2}}))
		Expect(s.status().Waves).To(HaveExactElements(HaveField("Name", "regions-us"), HaveField("Name", "regions-eu"), HaveField("Name", "last")))
		Expect(eu.first(0, has("v2", 1))).To(BeNumerically(">", us.first(0, is(census{"v2": 2}))))
		Expect(s.eu.deployment().Spec.Template.Spec.Containers[0].Image).To(Equal("mirror.example/shop/app:v2"))
		Expect(s.us.Get(ctx, client.ObjectKeyFromObject(renamed), renamed)).To(Succeed())
		Expect(renamed.Spec.Template.Spec.Containers[0].Image).To(Equal("first.example/app:v2"))

		By("aborting, for which no window has to open")
		s.order("abort")
		Eventually(s.status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted))
		Eventually(s.pods).Should(Equal(before))
		Expect(us.first(us.first(0, is(census{"v2": 2})), has("v1", 1))).
			To(BeNumerically(">", eu.first(eu.first(0, is(census{"v2": 2})), func(c census) bool { return c.of("v2") == 0 })))

		By("retrying under an edited spec")
		Expect(s.patch(`waves: [{name: any, windows: [{from: "00:00", to: "24:00", timeZone: Mars/Olympus}]}]`)).To(Succeed())
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonInvalidSpec), mention("spec.waves[0].windows[0].timeZone")))
		Expect(s.patch(`waves: [{name: any, windows: [{from: "00:00", to: "24:00"}]}]`)).To(Succeed())
		Eventually(s.status).Should(HaveField("Phase", fleet.PhaseRolledBack))
		s.order("retry")
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))

		By("undoing it, once")
		s.order("undo")
		Eventually(s.status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonUndone))
		Eventually(s.pods).Should(Equal(before))
		Expect(s.hub.typed("undo")).Error().To(exitWith(1, "v2"))
		Eventually(s.plans).Should(And(HaveLen(3), HaveEach(HaveField("Status", And(
			HaveField("Outcome", fleet.OutcomeRolledBack), HaveField("EndTime", Not(BeNil())))))))
		Eventually(s.hub.events).Should(ContainElements(
			And(HaveField("Reason", "DecisionTaken"), HaveField("Action", "Undo")), HaveField("Reason", fleet.ReasonAwaitingWindow), HaveField("Reason", fleet.ReasonUndone)))
	})

	It("takes one cluster at a time, and goes on past a failure within its budget", nightly, func() {
		s.deploy(2)
		s.adopt(canary(twoSteps), "waves: [{name: slow, maxConcurrent: 1, maxFailed: 34%}]",
			"overrides: [{clusterSelector: {matchLabels: {region: eu}}, progressDeadlineSeconds: 3}]")
		first, eu, us := s.canary.recordPods(), s.eu.recordPods(), s.us.recordPods()
		uncordon := s.eu.cordon()
		s.release("v2")
		s.awaitApproval("slow", 1)
		Expect(s.plans()[0].Spec.Waves).To(ConsistOf(HaveField("Groups", HaveLen(3))))
		Expect(s.pods()).To(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 2}, {"v1": 2}}))

		By("taking one approval for all its groups")
		s.approve("slow", 1)
		Eventually(s.status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonPartial), HaveField("Clusters.Failed", int32(1)),
			HaveField("Clusters.Updated", int32(2)), haveBlockers(blocker("eu-1"))))
		uncordon()
		Eventually(s.pods).Should(Equal([]census{{"v2": 2}, {"v1": 2}, {"v2": 2}}))
		Expect(eu.first(0, has("v2", 1))).To(BeNumerically(">", first.first(0, is(census{"v2": 2}))))
		Expect(us.first(0, has("v2", 1))).To(BeNumerically(">", eu.first(0, has("v2", 1))))

		By("retrying, which leaves the finished clusters alone")
		names := s.us.podNames()
		Expect(s.patch("overrides: null")).To(Succeed())
		s.order("retry")
		s.approve("slow", 1)
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))
		Expect(s.us.podNames()).To(Equal(names))
	})

	It("leaves behind a cluster that is cut off, and one that is suspended, and both catch up", nightly, func() {
		s.deploy(2)
		s.adopt(canary(twoSteps), "waves: [{name: all, maxUnreachable: 1}]")
		s.release("v2")
		s.awaitApproval("all", 1)
		decision := s.approval()
		mendEU, mendUS := s.eu.cutLink(), s.us.cutLink()
		Eventually(s.status).Should(HaveField("Clusters.Unreachable", int32(2)))
		s.submit(decision)
		Consistently(s.status).Should(And(HaveField("Step", int32(1)), haveBlockers(blocker("eu-1"), blocker("us-1"))), "two are more than the budget")

		resume := s.editCluster("us-1", "{spec: {suspended: true}}", "{spec: {suspended: null}}")
		Eventually(s.status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonPartial), HaveField("Clusters.Skipped", int32(1)), haveBlockers(blocker("eu-1"), blocker("us-1"))))
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v1": 1, "v2": 1}, {"v1": 1, "v2": 1}}))

		By("admitting the first to the completed release")
		mendEU()
		mendUS()
		// An agent that starts anew does not wait out its back-off.
		s.eu.crash()()
		s.us.crash()()
		Eventually(s.pods).Should(Equal([]census{{"v2": 2}, {"v2": 2}, {"v1": 2}}))

		By("admitting the second to it as well, after a later release has been rolled back")
		history := s.us.recordPods()
		s.release("v3")
		Eventually(s.status).Should(HaveField("Release", "v3"))
		s.awaitApproval("all", 1)
		s.order("abort")
		s.awaitEnd("v3", fleet.PhaseRolledBack)
		resume()
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 2})))
		Expect(history.mostOf("v3")).To(BeZero())
		Eventually(s.status).Should(And(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted), haveBlockers()))
	})

	It("admits a cluster that joins late or gets its workload late, and lets go of one that leaves", func() {
		s.canary.deploy(2)
		s.eu.deploy(2)
		join := s.editCluster("eu-1", "{metadata: {labels: {away: x}}}", "{metadata: {labels: {away: null}}}")
		s.adopt(canary(twoSteps), "onMissingWorkload: Skip",
			"clusterSelector: {matchLabels: {env: prod}, matchExpressions: [{key: away, operator: DoesNotExist}]}")
		s.release("v2")
		s.awaitApproval("all", 1)
		Expect(s.status().Clusters).To(Equal(fleet.ClusterCounts{Total: 2, Skipped: 1}))

		By("taking the late joiner to the open step, and no further")
		join()
		Eventually(s.eu.pods).Should(Equal(census{"v1": 1, "v2": 1}))
		s.editCluster("canary-1", "{metadata: {labels: {away: x}}}", "{metadata: {labels: {away: null}}}")
		s.approve("all", 1)
		Eventually(s.status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonPartial), HaveField("Clusters.Updated", int32(1)), haveBlockers(blocker("us-1"))))
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v2": 2}, {}}))

		Expect(s.us.Create(ctx, s.us.manifest(2))).To(Succeed())
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 2})))
	})

	It("pauses, skips and resumes on a person's word", nightly, func() {
		s.deploy(2)
		s.adopt(canary(twoSteps))
		s.release("v2")
		s.awaitApproval("all", 1)
		decision := s.approval()
		s.order("pause")
		s.submit(decision)
		s.order("skip", "-l", "region=eu")
		Eventually(s.pods).Should(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 2}, {"v1": 1, "v2": 1}}))

		By("staying paused when the Decisions are deleted")
		Expect(s.hub.DeleteAllOf(ctx, &fleet.Decision{}, client.InNamespace(s.hub.namespace))).To(Succeed())
		// The status that answers an edit of the spec comes from a later pass.
		Expect(s.patch("progressDeadlineSeconds: 3600")).To(Succeed())
		Eventually(s.status).ShouldNot(BeZero())
		Consistently(s.status).Should(beIn(fleet.PhasePaused, fleet.ReasonPausedByDecision))

		s.order("resume")
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonPartial))
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v1": 2}, {"v2": 2}}))
		Expect(s.plans()[0].Status.Decisions).To(HaveExactElements(
			HaveField("Action", fleet.ActionPause), HaveField("Action", fleet.ActionApprove), HaveField("Action", fleet.ActionSkip), HaveField("Action", fleet.ActionResume)))
	})

	It("takes nothing over from another FleetRollout, until that is gone", nightly, func() {
		s.deploy(2)
		s.adopt(canary(quickSteps), "clusterSelector: {matchLabels: {region: eu}}")
		second := s.manifest(canary(quickSteps), releaseOf("v2"))
		second.SetName("second")
		Expect(s.hub.Create(ctx, second)).To(Succeed())
		secondStatus := func() fleet.FleetRolloutStatus { return s.statusOf("second") }
		Eventually(secondStatus).Should(And(beIn(fleet.PhasePending, fleet.ReasonClusterBlocked), haveBlockers(blocker("eu-1", "Rollout web"))))
		Expect([]*appsv1.Deployment{s.canary.deployment(), s.eu.deployment()}).To(HaveEach(HaveField("Generation", int64(1))))
		Expect(s.status()).To(HaveField("Phase", fleet.PhaseHealthy))

		Expect(s.hub.Delete(ctx, s.fleetRollout())).To(Succeed())
		Eventually(secondStatus).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))
	})
})
