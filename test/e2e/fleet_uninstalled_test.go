package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("A member that has lost a CRD", onFleet, nightly, func() {
	var s *service
	BeforeEach(func() { s = newService() })
	// uninstall deletes a CRD while the agent is down. The returned function brings it back.
	uninstall := func(crd, file string) (reinstall func()) {
		GinkgoHelper()
		reinstall = func() { Expect(s.canary.kubectl("", "apply", "--server-side", "-f", file)).NotTo(BeEmpty()) }
		DeferCleanup(reinstall)
		restart := s.canary.crash()
		Expect(s.canary.kubectl("", "delete", "crd", crd)).NotTo(BeEmpty())
		restart()
		return reinstall
	}

	It("lets go of a release whose workload has gone with its kind", func() {
		kind := aWidget("statefulset")
		newSpecimen(s.canary, kind)
		s.adopt(kind.rollout("{replicas: 1, pause: {}}"), "clusterSelector: {matchLabels: {tier: canary}}", "waves: [{name: all}]")
		s.release("v2")
		s.awaitApproval("all", 1)
		uninstall("widgets.example.com", "test/e2e/testdata/custom-kinds.yaml")

		deleted := s.fleetRollout()
		Expect(s.hub.Delete(ctx, deleted)).To(Succeed())
		Eventually(s.hub.Get).WithArguments(ctx, client.ObjectKeyFromObject(deleted), deleted).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Eventually(s.canary.kubectl).WithArguments("", "get", "-n", s.canary.namespace, "releasestates,rollouts", "-o", "name").Should(BeEmpty())
	})

	It("says that it is blocked without that of its state, and rolls back once that has returned", func() {
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.release("v2")
		s.awaitApproval("canary", 2)
		reinstall := uninstall("releasestates.agent.fleetroll.io", "config/agent/crd/agent.fleetroll.io_releasestates.yaml")
		Eventually(s.reports).Should(ContainElement(HaveField("State", fleet.MemberBlocked)))

		reinstall()
		s.order("abort")
		Eventually(s.status, 2*time.Minute).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
	})
})
