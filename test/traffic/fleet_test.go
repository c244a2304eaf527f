package traffic

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// fleetRolloutManifest takes a member's name, a Rollout's spec and a version.
const fleetRolloutManifest = `
apiVersion: fleetroll.io/v1alpha1
kind: FleetRollout
metadata: {name: shop}
spec:
  clusterSelector: {matchLabels: {name: %s}}
  rollout: %s
  release: {images: {app: "shop/app:%s"}}`

func TestFleetRollout(t *testing.T) {
	t.Parallel()
	s := newShop(t, gateway)
	const steps = "{replicas: 1, " + forTesters + "}, {replicas: 2, traffic: 20%}"

	s.deploy(4)
	s.open()
	s.releaseFromHub(steps, "v2")
	s.awaitApproval(1)
	s.expectTesters("v1", "v2")
	s.expectNoneReached("v2", s.load.sent().from(anyone, lookalikes))
	s.approveInFleet()
	s.awaitApproval(2)
	s.expectWeight("v2", 20)
	s.approveInFleet()
	s.Eventually(s.fleetStatus).Should(HaveField("Phase", fleet.PhaseHealthy))
	s.expectEnd("v2", 4)

	s.releaseFromHub(steps, "v3")
	s.awaitApproval(1)
	s.expectTesters("v2", "v3")
	s.abort()
	s.Eventually(s.fleetStatus).Should(HaveField("Phase", fleet.PhaseRolledBack))
	s.awaitPods("v2", 4)
	s.expectOnly("v2")
}

// releaseFromHub releases a version in partition style, to the shop's cluster alone.
func (s *shop) releaseFromHub(steps, version string) {
	s.t.Helper()
	s.applyOnHub(fmt.Sprintf(fleetRolloutManifest, s.site.Name, s.rolloutSpec(partition, steps), version))
}

// applyOnHub applies manifests in the hub's namespace of the shop's name.
func (s *shop) applyOnHub(manifests string) {
	s.t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}
	s.Expect(client.IgnoreAlreadyExists(theBench.hub.Create(s.t.Context(), namespace))).To(Succeed())
	s.applyIn(theBench.hub, manifests)
}

func (s *shop) fleetRollout() (*fleet.FleetRollout, error) {
	rollout := &fleet.FleetRollout{ObjectMeta: s.meta()}
	return rollout, theBench.hub.Get(s.t.Context(), client.ObjectKeyFromObject(rollout), rollout)
}

func (s *shop) fleetStatus() (fleet.FleetRolloutStatus, error) {
	rollout, err := s.fleetRollout()
	return rollout.Status, err
}

func (s *shop) awaitApproval(step int32) {
	s.t.Helper()
	s.Eventually(s.fleetStatus).Should(And(HaveField("Reason", fleet.ReasonAwaitingApproval), HaveField("Step", step)))
}

func (s *shop) approveInFleet() {
	s.t.Helper()
	s.note("approving")
	// Another test may be restarting the hub.
	s.Expect(theBench.fleetroll.CLI(s.t.Context(), theBench.hub.Kubeconfig, "approve", shopName, "--namespace", s.namespace, "--timeout", "1m")).Error().NotTo(HaveOccurred())
}
