package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("While the first wave has finished a release,", onFleet, func() {
	const oneStep = "{replicas: 100%, pause: {duration: 0}}"
	var s *service
	BeforeEach(func() {
		s = newService()
		s.deploy(4)
	})
	byTool := func(version string) {
		GinkgoHelper()
		for _, member := range s.members() {
			member.setVersion(version)
		}
	}
	addVariable := func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "NEW", Value: "1"}}
	}
	podsWithVariable := func() (counts []int) {
		for _, member := range s.members() {
			pods, count := &corev1.PodList{}, 0
			Expect(member.List(ctx, pods, client.InNamespace(member.namespace))).To(Succeed())
			for _, pod := range pods.Items {
				count += len(pod.Spec.Containers[0].Env)
			}
			counts = append(counts, count)
		}
		return counts
	}

	It("another tool's change is no part of it in later waves, and goes out after it", func() {
		s.adopt(canary(oneStep), provenFirst)
		s.release("v2")
		s.awaitApproval("canary", 2)
		for _, member := range s.members() {
			member.editDeployment(addVariable)
		}
		s.approve("canary", 2)
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval), HaveField("Wave", BeEmpty())))
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 4})))
		Expect(podsWithVariable()).To(Equal([]int{0, 0, 0}))

		Eventually(s.reports).Should(HaveEach(HaveField("HeldRevision", Not(BeEmpty()))))
		s.order("approve")
		s.awaitApproval("canary", 2)
		Eventually(podsWithVariable).Should(Equal([]int{4, 0, 0}))
		s.approve("canary", 2)
		Eventually(podsWithVariable).Should(Equal([]int{4, 4, 4}))
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 4})))
	})

	It("an edit there starts no second attempt, and pods that it has no room for roll nothing back", func() {
		s.adopt(canary(oneStep), provenFirst, shortDeadline)
		byTool("v2")
		s.awaitApproval("canary", 2)
		attempt := s.status().Attempt
		s.canary.cordon()
		s.canary.scale(8)
		Eventually(s.canary.pods).Should(Equal(census{"v2": 4, "v2 unready": 4}))
		s.canary.editDeployment(addVariable)
		Eventually(s.reports).Should(ContainElement(HaveField("Change", Not(BeNil()))))
		Consistently(s.status, "10s").Should(And(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval), HaveField("Attempt", attempt)))

		s.approve("canary", 2)
		Eventually(s.pods).Should(Equal([]census{{"v2": 4, "v2 unready": 4}, {"v2": 4}, {"v2": 4}}))
	})

	It("an edit of the style does not block the next commit", func() {
		s.adopt(canary(oneStep), provenFirst)
		byTool("v2")
		s.approve("canary", 2)
		s.awaitEnd("app:v2", fleet.PhaseHealthy)
		Expect(s.patch("rollout: {strategy: {canary: {enableExtraWorkloadForCanary: true}}}")).To(Succeed())
		history := s.canary.recordPods()
		byTool("v3")
		s.approve("canary", 2)
		s.awaitEnd("app:v3", fleet.PhaseHealthy)
		Eventually(s.pods).Should(Equal(everywhere(census{"v3": 4})))
		Expect(history.made("v3")).To(Equal(8), "an extra canary's pods, and then the Deployment's own")
	})
})
