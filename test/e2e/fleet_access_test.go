package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("Approving on the hub", onFleet, func() {
	It("needs the verb approve, and records who did", func() {
		s := newService()
		s.deploy(2)
		s.adopt(canary(twoSteps))
		Expect(s.hub.plugin("approve", appName, "-n", s.hub.namespace)).Error().To(exitWith(1, appName))
		Expect(s.hub.plugin("status", "other", "-n", s.hub.namespace)).Error().To(exitWith(1, `"other"`))
		s.release("v2")
		s.awaitApproval("all", 1)

		forged := s.approval()
		forged.Spec.By = "someone-else"
		Expect(s.hub.Create(ctx, forged)).To(beRefused("spec.by"))

		role := &rbacv1.Role{ObjectMeta: s.hub.meta(), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"fleetroll.io"}, Resources: []string{"fleetrollouts"}, Verbs: []string{"get"}},
			{APIGroups: []string{"fleetroll.io"}, Resources: []string{"decisions"}, Verbs: []string{"create"}},
		}}
		Expect(s.hub.Create(ctx, role)).To(Succeed())
		Expect(s.hub.kubectl("", "create", "rolebinding", appName, "-n", s.hub.namespace, "--role", appName, "--user", "on-call")).NotTo(BeEmpty())
		approve := func() error {
			_, err := s.hub.plugin("approve", appName, "-n", s.hub.namespace, "--as", "on-call")
			return err
		}
		// Until the binding is in force, it is RBAC that refuses.
		Eventually(approve).Should(exitWith(1, decisionPolicy, "approve"))

		role.Rules[0].Verbs = append(role.Rules[0].Verbs, "approve")
		Expect(s.hub.Update(ctx, role)).To(Succeed())
		Eventually(approve).Should(Succeed())
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.hub.kubectl("", "get", "decisions", "-n", s.hub.namespace)).To(MatchRegexp(`web +\w+ +Approve +all +1 +on-call`))
	})
})
