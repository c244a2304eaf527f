package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In their range, one pod has at most 40 requests.
const (
	newRequests = `sum(increase(http_requests_total{pod_template_hash="{{.PodTemplateHash}}"}[4s]))`
	newErrors   = `sum(increase(http_requests_total{pod_template_hash="{{.PodTemplateHash}}",code="500"}[4s]))`
)

// errorGate returns the YAML of a gate that allows 5% of errors, and wants one good measurement.
func errorGate(format string, args ...any) string {
	return fmt.Sprintf(`{name: errors, max: "0.05", interval: 1s, successes: 1, `+format+"}", args...)
}

var _ = Describe("A FleetRollout's analysis", onFleet, func() {
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(2)
	})
	monitorMembers := func() {
		for _, member := range s.members() {
			member.monitor(member)
		}
	}

	It("catches in the pool a regression that no cluster has the traffic to see", func() {
		// A ratio of fewer than 100 requests says too little, whoever judges it.
		own := errorGate("query: '(%s / (%s >= 100)) or 0 * %[2]s'", newErrors, newRequests)
		pooled := errorGate("ratio: {bad: '%s', total: '%s', minTotal: 100}", newErrors, newRequests)
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}, {replicas: 100%}", "analysis: ["+own+"]"), "analysis: ["+pooled+"]", "onFailure: Pause")
		s.release("flaky")

		By("waiting for each member's own analysis")
		Eventually(s.status).Should(And(beIn(fleet.PhaseProgressing, fleet.ReasonAwaitingClusters), HaveField("Step", int32(1)),
			HaveField("Blockers", And(HaveLen(3), HaveEach(mention("errors", "connection refused"))))))
		monitorMembers()

		By("failing in sum, while each member passes")
		Eventually(s.status).Should(beIn(fleet.PhasePaused, fleet.ReasonAnalysisFailed))
		Expect(s.status()).To(And(mention("errors", "0.05"), HaveField("Step", int32(1)), HaveField("Analysis", ConsistOf(HaveField("Phase", rollouts.AnalysisFailed)))))
		Expect(s.status().Clusters.Failed).To(BeZero())
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 1, "flaky": 1})))
		for _, member := range s.members() {
			Eventually(member.release).Should(HaveField("Analysis", ConsistOf(HaveField("Phase", rollouts.AnalysisPassed))))
		}

		By("remembering that over a crash of the hub, and rolling back")
		restart := s.hub.crash()
		Expect(s.patch("onFailure: Rollback")).To(Succeed())
		restart()
		s.awaitEnd("flaky", fleet.PhaseRolledBack)
		Expect(s.status()).To(And(
			HaveField("Reason", fleet.ReasonAnalysisFailed),
			HaveField("Analysis", ConsistOf(HaveField("Measurements", ContainElement(HaveField("Outcome", rollouts.MeasurementBad))))),
		))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))

		By("counting a failure of a member's own gate as that member's")
		Expect(s.patch("rollout: {analysis: [" + errorGate("query: vector(1)") + "]}, " + releaseOf("v3"))).To(Succeed())
		s.awaitEnd("v3", fleet.PhaseRolledBack)
		Expect(s.status()).To(And(HaveField("Reason", fleet.ReasonClusterFailed), HaveField("Blockers", ContainElement(mention("errors", "0.05")))))
	})

	It("measures every step, and the pause after a wave, on the hub and in the pool", func() {
		monitorMembers()
		stranger := newApp(theFleet().eu)
		stranger.deploy(1)
		s.hub.monitor(append(s.members(), stranger)...)
		pooled := errorGate("ratio: {bad: '%s', total: '%s', minTotal: 10}", newErrors, newRequests)
		gates := func(query string) string {
			return fmt.Sprintf(`analysis: [%s, {name: seen, min: "1", interval: 1s, successes: 2, query: '%s'}]`, pooled, query)
		}
		const waves = "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}, pause: {}}, {name: regions}]"

		By("stalling on a template that does not parse")
		Expect(s.hub.Create(ctx, s.manifest("strategy: {canary: {enableExtraWorkloadForCanary: true, steps: [{replicas: 1, pause: {duration: 0}}]}}", waves, gates("{{.Clusters"), releaseOf("v2")))).To(Succeed())
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonInvalidSpec), mention("spec.analysis[1].query")))
		Expect(s.hub.kstatus(fleet.GroupVersion.WithKind("FleetRollout"))).To(Equal(kstatus.FailedStatus))

		Expect(s.patch(gates(`count(count by (cluster, namespace) (up{cluster=~"{{.Clusters}}"}))`))).To(Succeed())
		s.awaitApproval("canary", 2)
		Expect(s.status().Analysis).To(HaveExactElements(
			HaveField("Measurements", ContainElement(And(HaveField("Step", int32(2)), HaveField("Value", "0")))),
			HaveField("Query", ContainSubstring(`cluster=~"(canary-1)"`)),
		))
		s.approve("canary", 2)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.status().Analysis[1].Measurements).To(And(ContainElement(HaveField("Value", "2")), Not(ContainElement(HaveField("Value", "3")))), "the hub sees no other namespace")
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))
	})
})
