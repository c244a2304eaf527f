package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("GitOps: in an emergency", onFleet, func() {
	It("a release is expedited, and with the hub down each member's operator acts alone", func() {
		s := newService()
		s.deploy(2)
		s.adopt(canary("{replicas: 1, pause: {duration: 3600}}, {replicas: 100%}"), "onFailure: Pause")
		s.atOnce(func(a *app) { a.setVersion("v2") })
		Eventually(s.status).Should(beIn(fleet.PhaseProgressing, fleet.ReasonSoaking))
		s.order("expedite", "--reason", "checkout is down")
		s.awaitEnd("app:v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))

		By("pausing again in the next release")
		s.atOnce(func(a *app) { a.setVersion("v3") })
		Eventually(s.status).Should(And(HaveField("Release", "app:v3"), beIn(fleet.PhaseProgressing, fleet.ReasonSoaking)))
		restart := s.hub.crash()
		var reconnects []func()
		for _, member := range s.members() {
			reconnects = append(reconnects, member.cutLink())
		}

		By("reverting, aborting, and using break-glass for a fix")
		Expect(s.eu.kubectl("", "set", "image", "deployment/"+appName, "app="+image("v2"), "-n", s.eu.namespace)).To(ContainSubstring("updated"))
		Expect(s.us.plugin("abort", appName, "-n", s.us.namespace)).NotTo(BeEmpty())
		s.canary.setVersion("fix")
		Eventually(s.canary.status).Should(beAt(1, rollouts.StepBeforeUpgrade))
		Expect(s.canary.kubectl("", "annotate", "rollout", appName, "-n", s.canary.namespace, rollouts.BreakGlassAnnotation+"="+s.canary.revision())).NotTo(BeEmpty())
		s.canary.awaitPause(1)
		Expect(s.canary.pods()).To(Equal(census{"v2": 1, "fix": 1}))
		Expect(s.canary.plugin("approve", appName, "-n", s.canary.namespace)).NotTo(BeEmpty())
		alone := []census{{"fix": 2}, {"v2": 2}, {"v2": 2}}
		Eventually(s.pods).Should(Equal(alone))
		s.canary.awaitEnd(true)
		Expect(s.canary.kubectl("", "annotate", "rollout", appName, "-n", s.canary.namespace, rollouts.BreakGlassAnnotation+"-")).NotTo(BeEmpty())
		pods := s.podNames()

		By("telling the hub, which undoes none of it even by a rollback")
		for _, reconnect := range reconnects {
			reconnect()
		}
		restart()
		Eventually(s.status).Should(And(
			beIn(fleet.PhasePaused, fleet.ReasonClusterFailed),
			HaveField("Clusters.Diverged", int32(1)),
			haveBlockers(blocker("eu-1"), blocker("us-1")),
		))
		s.order("abort")
		Eventually(s.status).Should(And(HaveField("Phase", fleet.PhaseRolledBack), HaveField("Clusters.Diverged", int32(1)), HaveField("Blockers", ContainElement(blocker("canary-1")))))
		Consistently(s.podNames).Should(Equal(pods))
		Expect(s.pods()).To(Equal(alone))
	})
})
