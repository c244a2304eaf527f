package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("An abort of a change with no new name", onFleet, func() {
	It("starts no other attempt, wherever the change arrives late, and a retry releases it", func() {
		s := newService()
		s.deploy(2)
		s.adopt(canary("{replicas: 100%}"), twoWaves)
		commit := func(a *app, holders int) {
			GinkgoHelper()
			Expect(a.kubectl("", "set", "env", "deployment/"+appName, "MODE=fast", "-n", a.namespace)).To(ContainSubstring("updated"))
			Eventually(s.reports).Should(WithTransform(func(reports []fleet.AssignmentStatus) []fleet.AssignmentStatus {
				return slices.DeleteFunc(reports, func(report fleet.AssignmentStatus) bool { return report.HeldRevision == "" })
			}, HaveLen(holders)))
		}
		names := s.podNames()
		commit(s.canary, 1)
		s.awaitApproval("", 0)
		commit(s.eu, 2)
		s.order("abort")
		Eventually(s.status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted))
		commit(s.us, 3)
		Eventually(s.status).Should(And(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted), haveBlockers(blocker("us-1"))))
		Expect(s.plans()).To(HaveLen(1))
		Expect(s.podNames()).To(Equal(names))

		s.order("retry")
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 2})))
		for _, member := range s.members() {
			Expect(member.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Template.Spec.Containers", ConsistOf(HaveField("Env", HaveLen(1))))))
		}
	})
})
