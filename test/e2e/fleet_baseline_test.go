package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = DescribeTable("A broken change from before the FleetRollout is no baseline", onFleet,
	func(kind subject) {
		s := newService()
		w := newSpecimen(s.canary, kind)
		w.setVersion("broken")
		Eventually(w.pods).Should(HaveKey("broken unready"))
		Expect(s.hub.Create(ctx, s.manifest(kind.rollout("{replicas: 1, pause: {}}"), "clusterSelector: {matchLabels: {tier: canary}}", "waves: [{name: all}]"))).To(Succeed())
		Eventually(s.status).Should(And(beIn(fleet.PhaseHealthy, fleet.ReasonArmed), HaveField("Clusters.Updated", BeZero())))

		s.release("v2")
		s.awaitApproval("all", 1)
		s.order("abort")
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Eventually(w.pods).Should(Equal(census{"v1": nodesPerCluster}))
	},
	func(kind subject) string { return "of " + kind.name },
	Entry(nil, aDeployment),
	Entry(nil, aStatefulSet),
	Entry(nil, nightly, aDaemonSet),
)

var _ = Describe("A fleet's release of another tool's change", onFleet, func() {
	const oneStep = "{replicas: 100%, pause: {duration: 0}}"
	const twoWaves = "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}}, {name: regions}]"
	var s *service
	BeforeEach(func() { s = newService() })
	withEnv := func(env ...corev1.EnvVar) func(*appsv1.Deployment) {
		return func(d *appsv1.Deployment) { d.Spec.Template.Spec.Containers[0].Env = env }
	}
	commit := func(a *app, version string, edit func(*appsv1.Deployment)) {
		GinkgoHelper()
		a.editDeployment(func(d *appsv1.Deployment) {
			withVersion(version)(d)
			edit(d)
		})
	}

	It("asks before a wave runs a setting that the first did not, but not for values that each cluster has of its own", func() {
		region := func(a *app, suffix string) corev1.EnvVar {
			return corev1.EnvVar{Name: "REGION", Value: a.Name + suffix}
		}
		for _, member := range s.members() {
			member.deploy(2, withEnv(region(member, "")))
		}
		s.adopt(canary(oneStep), twoWaves)
		for _, member := range s.members() {
			commit(member, "v2", withEnv(region(member, "-b"), corev1.EnvVar{Name: "SHARED", Value: "1"}))
		}
		s.awaitEnd("app:v2", fleet.PhaseHealthy)

		By("giving one cluster of the second wave another value")
		for member, value := range map[*app]string{s.canary: "2", s.eu: "2", s.us: "unproven"} {
			commit(member, "v3", withEnv(region(member, "-b"), corev1.EnvVar{Name: "SHARED", Value: value}))
		}
		s.awaitApproval("regions", 0)
		Expect(s.status().Blockers).To(ConsistOf(And(HaveField("Cluster", s.us.Name), HaveField("Message", ContainSubstring("env[SHARED]")))))
		Expect(s.pods()).To(Equal([]census{{"v3": 2}, {"v2": 2}, {"v2": 2}}))
		s.approve("regions", 0)
		s.awaitEnd("app:v3", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v3": 2})))
	})

	It("names, when it is aborted, the ConfigMap that was edited in place", func() {
		withChecksum := func(sum string) func(*appsv1.Deployment) {
			return func(d *appsv1.Deployment) {
				d.Spec.Template.Annotations = map[string]string{"checksum/config": sum}
				d.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}}}
			}
		}
		for _, member := range s.members() {
			Expect(member.Create(ctx, member.configMap("settings"))).To(Succeed())
			member.deploy(2, withChecksum("1"))
		}
		s.adopt(canary(oneStep), provenFirst)
		for _, member := range s.members() {
			commit(member, "v2", withChecksum("2"))
		}
		s.awaitApproval("canary", 2)
		Expect(s.hub.typed("abort")).To(ContainSubstring("ConfigMap settings"))
		s.awaitEnd("app:v2", fleet.PhaseRolledBack)
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 2})))
		Expect(s.status().Message).To(ContainSubstring("ConfigMap settings"))

		By("no longer once the commit is reverted")
		for _, member := range s.members() {
			Expect(member.writeManifest(member.manifest(2, withChecksum("1")), "replace")).NotTo(BeEmpty())
		}
		Eventually(s.status).Should(HaveField("Conditions", Not(ContainElement(HaveField("Type", fleet.ConditionConfigEdited)))))
	})
})
