package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
)

var _ = Describe("A wait that begins before the hub has heard of a change", onFleet, func() {
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(2)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), twoWaves)
	})
	// commitAndWait changes a setting everywhere, and lets no report through until the wait has taken its first look.
	commitAndWait := func(flags ...string) *gexec.Session {
		GinkgoHelper()
		var reconnects []func()
		for _, member := range s.members() {
			reconnects = append(reconnects, member.cutLink())
			Expect(member.kubectl("", "set", "env", "deployment/"+appName, "MODE=fast", "-n", member.namespace)).NotTo(BeEmpty())
		}
		pipeline := s.hub.started(append([]string{"status", appName, "--wait"}, flags...)...)
		Eventually(s.fleetRollout).Should(HaveField("Annotations", HaveKey(observe.RefreshAnnotation)))
		Consistently(pipeline).ShouldNot(gexec.Exit())
		for _, reconnect := range reconnects {
			reconnect()
		}
		s.awaitApproval("", 0)
		Eventually(s.reports).Should(HaveEach(HaveField("HeldRevision", Not(BeEmpty()))))
		Eventually(s.status).Should(HaveField("Clusters.Unreachable", BeZero()))
		Eventually(s.fleetRollout).Should(HaveField("Annotations", Not(HaveKey(observe.RefreshAnnotation))))
		Consistently(pipeline).ShouldNot(gexec.Exit())
		return pipeline
	}

	It("does not answer for the release before", func() {
		s.release("v2")
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Eventually(s.hub.started("status", appName, "--wait")).Should(gexec.Exit(0))

		before, pipeline := s.podNames(), commitAndWait()
		s.order("approve", "--step", "start")
		Eventually(pipeline).Should(gexec.Exit(0))
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 2})))
		for i, names := range s.podNames() {
			Expect(names).NotTo(ContainElement(BeElementOf(before[i])))
		}
	})

	It("nor for the commit before, under the same name", func() {
		s.atOnce(func(member *app) { member.setVersion("v2") })
		s.awaitEnd("app:v2", fleet.PhaseHealthy)
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 2})))

		before, pipeline := s.podNames(), commitAndWait("--release", "app:v2")
		s.order("abort")
		Eventually(pipeline).Should(gexec.Exit(4))
		Expect(s.podNames()).To(Equal(before))
	})
})
