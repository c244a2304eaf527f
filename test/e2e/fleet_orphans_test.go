package e2e

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("An orphan", onFleet, func() {
	// The hub first waits for five heartbeat timeouts.
	const afterGrace = 2 * time.Minute

	It("is held until the running hub withdraws it, and then keeps only a finished release", func() {
		s := newService()
		s.deploy(2)
		s.adopt(canary(twoSteps), twoWaves)
		s.release("v2")
		s.approve("canary", 1)
		s.awaitApproval("regions", 1)
		midway := []census{{"v2": 2}, {"v1": 1, "v2": 1}, {"v1": 1, "v2": 1}}
		Eventually(s.pods).Should(Equal(midway))
		finished, lost := s.canary.podNames(), s.fleetRollout()
		listed := func() (string, error) {
			return s.hub.kubectl("", "get", "leases", "-A", "-o", "jsonpath={..annotations}")
		}

		By("losing all of the FleetRollout but its Gate and the Assignment of us-1, while the hub is down")
		restart := s.hub.crash()
		Expect(s.hub.Patch(ctx, lost, mergePatch("{metadata: {finalizers: null}}"))).To(Succeed())
		Expect(s.hub.Delete(ctx, lost)).To(Succeed())
		for _, cluster := range []string{"canary-1", "eu-1"} {
			Expect(s.hub.Delete(ctx, &fleet.Assignment{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.ClusterNamespace(cluster), Name: string(lost.UID)}})).To(Succeed())
		}
		Eventually(listed).Should(ContainSubstring(string(lost.UID)))
		Consistently(s.pods).Should(Equal(midway))

		By("starting the hub")
		restart()
		Consistently(s.pods, 10*time.Second).Should(Equal(midway))
		Eventually(s.pods, afterGrace).Should(Equal([]census{{"v2": 2}, {"v1": 2}, {"v1": 2}}))
		for _, member := range s.members() {
			Eventually(member.kubectl).WithArguments("", "get", "rollouts,releasestates", "-n", member.namespace, "-o", "name").Should(BeEmpty())
			Expect(member.deployment().Spec.Paused).To(BeFalse())
		}
		Eventually(s.hub.kubectl).WithArguments("", "get", "assignments,gates", "-A", "-o", "name").ShouldNot(ContainSubstring(string(lost.UID)))
		Eventually(listed).ShouldNot(ContainSubstring(string(lost.UID)))
		Expect(s.canary.podNames()).To(ConsistOf(finished))

		By("giving way to a new FleetRollout of the name")
		s.adopt(canary(twoSteps))
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v1": 2}, {"v1": 2}}))
	})

	It("is withdrawn from a cluster that is no longer selected, and from no other", func() {
		s := newService()
		s.deploy(2)
		s.adopt(canary("{replicas: 100%}"))
		s.release("v2")
		s.awaitEnd("v2", fleet.PhaseHealthy)
		uid, kept := string(s.fleetRollout().UID), s.eu.rollout().UID

		restart := s.hub.crash()
		Expect(s.patch("clusterSelector: {matchLabels: {region: eu}}")).To(Succeed())
		for _, cluster := range []string{"canary-1", "eu-1", "us-1"} {
			Expect(s.hub.Delete(ctx, &fleet.Assignment{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.ClusterNamespace(cluster), Name: uid}})).To(Succeed())
		}
		restart()
		for _, member := range []*app{s.canary, s.us} {
			Eventually(member.kubectl, afterGrace).WithArguments("", "get", "rollouts,releasestates", "-n", member.namespace, "-o", "name").Should(BeEmpty())
		}
		Eventually(s.reports).Should(HaveLen(1))
		Expect(s.eu.rollout().UID).To(Equal(kept))
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))
	})

	It("is listed by its UID, up to a limit", func() {
		g := newGuest()
		agent, uid := g.enrol(), string(uuid.NewUUID())
		annotate := func(key, value string) error {
			return agent.Patch(ctx, leaseIn(g.namespace()), mergePatch("{metadata: {annotations: {%q: %q}}}", key, value), client.DryRunAll)
		}
		most := uid + strings.Repeat(","+uid, fleet.MaxOrphans-1)
		Eventually(annotate).WithArguments(fleet.OrphansAnnotation, most).Should(Succeed())
		Expect([]error{
			annotate(fleet.OrphansAnnotation, most+","+uid),
			annotate(fleet.OrphansAnnotation, "web"),
			annotate("example.com/note", uid),
		}).To(HaveEach(beForbidden))
	})
})
