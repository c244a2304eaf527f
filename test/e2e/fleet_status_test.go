package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("A FleetRollout's mistakes and status", onFleet, func() {
	const oneStep = "{replicas: 100%}"
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(2)
	})

	It("holds changes while its spec is invalid, and releases them once it is fixed", func() {
		Expect(s.hub.Create(ctx, s.manifest(canary("{replicas: 1, pause: {}}, {replicas: 100%}"), twoWaves,
			`analysis: [{name: errors, max: "1", query: "{{.Wvae}}"}]`))).To(Succeed())
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonInvalidSpec), haveCondition(fleet.ConditionArmed, metav1.ConditionTrue)))
		s.atOnce(func(member *app) { member.setVersion("v2") })
		Eventually(s.reports).Should(HaveEach(HaveField("HeldRevision", Not(BeEmpty()))))
		Consistently(s.pods).Should(Equal(everywhere(census{"v1": 2})))

		Expect(s.patch("analysis: null")).To(Succeed())
		s.awaitApproval("canary", 1)
		Expect(s.pods()).To(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 2}, {"v1": 2}}))

		By("telling a wave that was never reached from one that was rolled back")
		s.order("abort")
		Eventually(s.status).Should(And(HaveField("Phase", fleet.PhaseRolledBack),
			HaveField("Waves", HaveExactElements(HaveField("Started", true), HaveField("Started", false)))))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
	})

	It("stalls on a misspelt splitBy, and asks before it passes a first wave that matches no cluster", func() {
		Expect(s.hub.Create(ctx, s.manifest(canary(oneStep), "waves: [{name: regions, splitBy: regoin}]", releaseOf("v2")))).To(Succeed())
		Eventually(s.status).Should(And(haveCondition(fleet.ConditionStalled, metav1.ConditionTrue), mention("spec.waves[0].splitBy", "regoin")))

		Expect(s.patch("waves: [{name: canary, clusterSelector: {matchLabels: {teir: canary}}}, {name: edge, clusterSelector: {matchLabels: {teir: edge}}, pause: {}}, {name: regions}]")).To(Succeed())
		s.awaitApproval("canary", 2)
		Expect(s.status()).To(And(HaveField("Promotion", true), HaveField("Waves", ContainElement(fleet.WaveStatus{Name: "canary"}))))
		Consistently(s.pods).Should(Equal(everywhere(census{"v1": 2})))

		Expect(s.hub.typed("status")).To(mention("--wave canary --step end"))
		s.order("approve", "--wave", "canary", "--step", "end")
		s.awaitApproval("edge", 2)
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 2})))
		s.approve("edge", 2)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))

		By("refusing a pause that would not stop the next release")
		Expect(s.hub.typed("pause")).Error().To(exitWith(1, "spec.paused"))

		By("not counting a Deployment that is made anew with a broken image")
		Expect(s.eu.Delete(ctx, s.eu.deployment())).To(Succeed())
		Eventually(s.eu.pods).Should(BeEmpty())
		Expect(s.eu.Create(ctx, s.eu.manifest(2, withVersion("broken")))).To(Succeed())
		Eventually(s.eu.pods).Should(Equal(census{"broken unready": 2}))
		Eventually(s.status).Should(And(HaveField("Reason", fleet.ReasonDiverged), haveBlockers(blocker("eu-1")),
			HaveField("Clusters", fleet.ClusterCounts{Total: 3, Updated: 2, Diverged: 1})))
	})

	It("ends the wait for a commit that changes no pod", func() {
		s.adopt(canary(oneStep), twoWaves)
		Eventually(s.status).Should(HaveField("Clusters", fleet.ClusterCounts{Total: 3, Updated: 3}))
		names, pipeline := s.podNames(), s.hub.started("status", appName, "--wait", "--release", "4f2a9c1")
		commit := func(member *app) {
			member.editDeployment(func(d *appsv1.Deployment) { metav1.SetMetaDataLabel(&d.ObjectMeta, rollouts.RolloutIDKey, "4f2a9c1") })
		}
		commit(s.canary)
		commit(s.eu)
		Eventually(s.reports).Should(ContainElement(HaveField("Running", ContainElement("4f2a9c1"))))
		Consistently(pipeline).ShouldNot(gexec.Exit())

		commit(s.us)
		Eventually(pipeline).Should(gexec.Exit(0))
		Expect(s.podNames()).To(Equal(names))
	})

	It("does not call a release complete that no pod has run", nightly, func() {
		s.adopt(canary(oneStep))
		s.atOnce(func(member *app) { member.scale(0) })
		Eventually(s.reports).Should(HaveEach(HaveField("Replicas", BeZero())))
		s.release("v2")
		s.approve("all", 2)
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonScaledToZero))
		Eventually(s.pods).Should(Equal(everywhere(census{})))

		s.eu.scale(2)
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		Eventually(s.eu.pods).Should(Equal(census{"v2": 2}))
	})
})
