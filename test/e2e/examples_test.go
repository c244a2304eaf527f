package e2e

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/test/checkout"
)

var _ = DescribeTable("The example",
	func(file string, atStepOne census) {
		a := newApp(solo())
		Expect(a.kubectl("", "apply", "-n", a.namespace, "-f", file)).NotTo(ContainSubstring("Warning"))
		Expect(a.kubectl("", "wait", "-n", a.namespace, "rollout/web", "--for=condition=Ready")).NotTo(BeEmpty())
		Eventually(a.pods).Should(Equal(census{"v1": 4}))
		Expect(a.kubectl("", "set", "image", "-n", a.namespace, "deployment/web", "app="+image("v2"))).NotTo(BeEmpty())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(atStepOne))
	},
	Entry("of partitions", "examples/rollouts/partition.yaml", census{"v1": 3, "v2": 1}),
	Entry("of an extra canary", "examples/rollouts/extra-canary.yaml", census{"v1": 4, "v2": 1}),
	Entry("of blue-green", "examples/rollouts/blue-green.yaml", census{"v1": 4, "v2": 4}),
)

var _ = Describe("The fleet's example", onFleet, func() {
	var s *service
	apply := func(a *app, file string) {
		GinkgoHelper()
		root, err := checkout.Root()
		Expect(err).NotTo(HaveOccurred())
		manifest, err := os.ReadFile(filepath.Join(root, "examples", file))
		Expect(err).NotTo(HaveOccurred())
		// The example's namespace becomes the spec's own.
		own := strings.NewReplacer("namespace: shop", "namespace: "+a.namespace, "kind: Namespace\nmetadata:\n  name: shop", "kind: Namespace\nmetadata:\n  name: "+a.namespace)
		Expect(a.kubectl(own.Replace(string(manifest)), "apply", "--server-side", "-f", "-")).NotTo(BeEmpty())
	}
	status := func() fleet.FleetRolloutStatus { return s.statusOf("shop") }
	BeforeEach(func() {
		s = newService()
		for _, member := range s.members() {
			apply(member, "fleet/deployment.yaml")
		}
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 4})))
	})

	It("of regions adopts every cluster", func() {
		apply(s.hub, "regions/fleetrollout.yaml")
		Eventually(status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonArmed), HaveField("Clusters", fleet.ClusterCounts{Total: 3, Updated: 3})))
	})

	It("reaches its first approval", func() {
		apply(s.hub, "fleet/fleetrollout.yaml")

		Eventually(status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval), HaveField("Wave", "canary"), HaveField("Step", int32(2))))
		Expect(s.pods()).To(Equal([]census{{"v1": 2, "v2": 2}, {"v1": 4}, {"v1": 4}}))
	})
})
