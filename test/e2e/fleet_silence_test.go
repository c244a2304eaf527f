package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("A rollback that a cluster does not answer", onFleet, func() {
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(2)
	})

	It("waits for silent clusters, suspended or not, until they return or are skipped", func() {
		s.adopt(canary("{replicas: 100%}"), twoWaves)
		s.release("v2")
		s.awaitEnd("v2", fleet.PhaseHealthy)
		var reconnects []func()
		for _, member := range s.members() {
			reconnects = append(reconnects, member.cutLink())
		}
		s.editCluster("us-1", "{spec: {suspended: true}}", "{spec: {suspended: null}}")
		Eventually(s.status).Should(HaveField("Clusters.Unreachable", int32(3)))
		s.order("undo")
		Eventually(s.status).Should(And(beIn(fleet.PhaseRollingBack, fleet.ReasonUndone), haveBlockers(blocker("eu-1"), blocker("us-1"))))
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))

		By("keeping the order of waves when two return")
		reconnects[0]()
		reconnects[1]()
		Eventually(s.status).Should(And(HaveField("Clusters.Unreachable", int32(1)), haveBlockers(blocker("us-1"))))
		Consistently(s.pods).Should(Equal([]census{{"v2": 2}, {"v1": 2}, {"v2": 2}}))

		By("going on without the third once it is skipped")
		s.order("skip", "-l", fleet.ClusterLabel+"=us-1")
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Expect(s.pods()).To(Equal([]census{{"v1": 2}, {"v1": 2}, {"v2": 2}}))
		reconnects[2]()
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
	})

	It("goes on for the others while one cluster is ahead of the hub", func() {
		s.adopt(canary(twoSteps), twoWaves)
		s.release("v2")
		s.approve("canary", 1)
		s.awaitApproval("regions", 1)
		restart := s.eu.crash()
		Expect(s.eu.kubectl("", "patch", "releasestate", appName, "-n", s.eu.namespace, "--type=json",
			"-p", `[{"op": "replace", "path": "/spec/targets/0/hub/serial", "value": 900000}]`)).To(ContainSubstring("patched"))
		restart()
		Eventually(s.status).Should(beIn(fleet.PhasePaused, fleet.ReasonClusterAhead))

		s.order("abort")
		Eventually(s.pods).Should(Equal([]census{{"v1": 2}, {"v1": 1, "v2": 1}, {"v1": 2}}))
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonClusterAhead), haveBlockers(blocker("eu-1"))))
		Expect(s.plans()).To(ConsistOf(HaveField("Status.Outcome", BeEmpty())))

		s.release("v1")
		s.awaitEnd("v1", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 2})))
	})
})

var _ = Describe("A fleet's metric gate that cannot be measured", onFleet, func() {
	const pool = "analysis: [{name: errors, max: '0.05', interval: 1s, successes: 1, ratio: {bad: vector(0), total: vector(100), minTotal: %d}}]"
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(2)
		s.canary.monitor(s.canary)
		s.eu.monitor(s.eu)
	})

	It("fails only the cluster whose source is down, and pauses for too little traffic", func() {
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}"), fmt.Sprintf(pool, 100), "waves: [{name: all, maxFailed: 1}]", shortDeadline)
		s.release("v2")
		Eventually(s.status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonPartial), haveBlockers(blocker("us-1", "errors", "connection refused"))))
		Eventually(s.pods).Should(Equal([]census{{"v2": 2}, {"v2": 2}, {"v1": 2}}))

		s.us.monitor(s.us)
		Expect(s.patch(fmt.Sprintf(pool, 1000) + ", " + releaseOf("v3"))).To(Succeed())
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonAnalysisInconclusive), mention("minTotal")))
		Consistently(s.pods).Should(Equal([]census{{"v2": 1, "v3": 1}, {"v2": 1, "v3": 1}, {"v1": 1, "v3": 1}}))
	})

	It("also holds a cluster that catches up, and a bad value fails that alone", func() {
		// Only us-1 has bad requests. A source that has yet to scrape gives no count, which passes nothing.
		gate := errorGate(`ratio: {bad: 'count(up{cluster="us-1"}) or 0 * sum(up)', total: vector(1), minTotal: 1}`)
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}"), "analysis: ["+gate+"]")
		resume := s.editCluster("us-1", "{spec: {suspended: true}}", "{spec: {suspended: null}}")
		s.release("v2")
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonPartial))
		history := s.us.recordPods()
		resume()
		Eventually(s.status).Should(mention("errors", "connection refused"))
		Expect(s.us.pods()).To(Equal(census{"v1": 1, "v2": 1}))

		s.us.monitor(s.us)
		Eventually(s.status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonPartial), HaveField("Clusters.Failed", int32(1)), mention("0.05")))
		Eventually(s.pods).Should(Equal([]census{{"v2": 2}, {"v2": 2}, {"v1": 2}}))
		Expect(history.mostOf("v2")).To(Equal(1))
	})

	It("stalls on a cluster that has no data to catch up with, and lets another wave past it", func() {
		s.us.monitor(s.us)
		gate := errorGate(`ratio: {bad: vector(0), total: 'count(up{cluster!="eu-1"})', minTotal: 1}`)
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}"), "analysis: ["+gate+"]", shortDeadline,
			"waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}}, {name: regions, splitBy: region}]")
		resumeEU := s.editCluster("eu-1", "{spec: {suspended: true}}", "{spec: {suspended: null}}")
		resumeUS := s.editCluster("us-1", "{spec: {suspended: true}}", "{spec: {suspended: null}}")
		s.release("v2")
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonPartial))

		resumeEU()
		beStalled := And(beIn(fleet.PhasePaused, fleet.ReasonAnalysisInconclusive), haveCondition(fleet.ConditionStalled, metav1.ConditionTrue))
		Eventually(s.status).Should(And(beStalled, haveBlockers(blocker("eu-1"), blocker("us-1"))))
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v1": 1, "v2": 1}, {"v1": 2}}))

		resumeUS()
		Eventually(s.pods).Should(Equal([]census{{"v2": 2}, {"v1": 1, "v2": 1}, {"v2": 2}}))
		Eventually(s.status).Should(beStalled)

		s.order("skip", "-l", fleet.ClusterLabel+"=eu-1")
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonPartial))
		Eventually(s.pods).Should(Equal([]census{{"v2": 2}, {"v1": 2}, {"v2": 2}}))
	})

	It("pauses for a member's own gate that has no data", nightly, func() {
		s.us.monitor(s.us)
		s.adopt(canary("{replicas: 1, pause: {duration: 0}}", "analysis: ["+errorGate("query: no_such_series")+"]"), twoWaves, shortDeadline)
		s.release("v2")
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonAnalysisInconclusive), haveBlockers(blocker("canary-1", "errors"))))
		Consistently(s.pods).Should(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 2}, {"v1": 2}}))
	})
})
