package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const noPauses = "{replicas: 1, pause: {duration: 0}}, {replicas: 100%}"

var _ = Describe("GitOps:", onFleet, func() {
	var s *service
	BeforeEach(func() { s = newService() })
	kind := fleet.GroupVersion.WithKind("FleetRollout")

	It("Helm changes every cluster at once, and pods change in wave order", func() {
		differences := map[*app]string{s.canary: "image.tag=v1", s.eu: "sidecars[0].name=mesh,sidecars[0].image=mesh:7", s.us: "image.repository=mirror.example/app"}
		s.atOnce(func(a *app) { a.upgrade(differences[a]) })
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
		Expect(s.hub.kubectl("", "apply", "-n", s.hub.namespace, "-f", "examples/gitops/fleetrollout.yaml")).NotTo(BeEmpty())
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonArmed))
		first, eu, us := s.canary.recordPods(), s.eu.recordPods(), s.us.recordPods()

		By("getting a new image to the last wave first")
		s.us.upgrade("image.tag=v2")
		Expect(s.us.kstatus(appsv1.SchemeGroupVersion.WithKind("Deployment"))).To(Equal(kstatus.InProgressStatus))
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonAwaitingChange), mention("app:v2")))
		Expect(s.hub.kstatus(kind)).To(Equal(kstatus.InProgressStatus))
		s.eu.upgrade("image.tag=v2")
		s.canary.upgrade("image.tag=v2")
		s.awaitApproval("canary", 1)
		Expect(s.pods()).To(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 2}, {"v1": 2}}))

		By("showing no drift to a tool that compares with a dry run")
		manifest := s.canary.helm("get", "manifest", appName)
		Expect(s.canary.kubectl(manifest, append([]string{"diff", "-n", s.canary.namespace, "-f", "-"}, serverSide...)...)).To(BeEmpty())

		By("taking a second commit in mid-release")
		s.atOnce(func(a *app) { a.upgrade("image.tag=v3") })
		Eventually(s.status).Should(HaveField("Release", "app:v3"))
		s.approve("canary", 1)
		s.awaitEnd("app:v3", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v3": 2})))
		for _, later := range []*podHistory{eu, us} {
			Expect(later.made("v2")).To(BeZero())
			Expect(later.first(0, has("v3", 1))).To(BeNumerically(">", first.first(0, is(census{"v3": 2}))))
		}

		By("asking before it releases settings alone")
		before := s.podNames()
		s.atOnce(func(a *app) { a.upgrade("settings.GREETING=hi,env[0].name=DEBUG") })
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval), HaveField("Wave", BeEmpty())))
		Eventually(s.reports).Should(HaveEach(HaveField("HeldRevision", Not(BeEmpty()))))
		Expect(s.podNames()).To(Equal(before))
		s.order("approve")
		s.approve("canary", 1)
		Eventually(s.status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
		for i, names := range s.podNames() {
			Expect(names).To(And(HaveLen(2), Not(ContainElement(BeElementOf(before[i])))))
		}

		By("releasing settings under a rollout id unasked, until Helm rolls them back")
		before = s.podNames()
		s.atOnce(func(a *app) { a.upgrade("settings.GREETING=hey,rolloutID=4f2a9c1") })
		s.awaitApproval("canary", 1)
		Expect(s.status()).To(HaveField("Release", "4f2a9c1"))
		s.atOnce(func(a *app) { a.helm("rollback", appName) })
		s.awaitEnd("4f2a9c1", fleet.PhaseRolledBack)
		Expect(s.podNames()[1:]).To(Equal(before[1:]))
		for _, member := range s.members() {
			Eventually(member.deployment).Should(And(HaveField("Spec.Paused", false), HaveField("Status.UpdatedReplicas", int32(2))))
			Expect(member.deployment().Spec.Strategy.RollingUpdate.MaxUnavailable.String()).To(Equal("0"))
		}
		Expect(min(first.fewestReady(), eu.fewestReady(), us.fewestReady())).To(Equal(2))

		By("undoing the release before, after which Helm's rollback drops the field that it added, and changes no pod")
		s.order("undo")
		Eventually(s.status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonUndone))
		Eventually(s.reports).Should(ContainElement(HaveField("HeldRevision", Not(BeEmpty()))))
		before = s.podNames()
		s.atOnce(func(a *app) { a.helm("rollback", appName, "3") })
		for _, member := range s.members() {
			Eventually(member.deployment).Should(And(HaveField("Spec.Paused", false), Satisfy(isObserved)))
		}
		Consistently(s.podNames).Should(Equal(before))
	})

	DescribeTable("clusters roll back while the tool keeps applying the bad template", func(kind subject) {
		const size = nodesPerCluster
		var members []*specimen
		var healers []*healer
		for i, a := range s.members() {
			w := &specimen{app: a, subject: kind}
			members, healers = append(members, w), append(healers, a.heal(w.written("v1"), [][]string{clientSide, serverSide, serverSide}[i]))
		}
		versions := 1
		commit := func(version string) {
			for i, h := range healers {
				h.commit(members[i].written(version))
			}
		}
		// expectRest proves that a version has come and gone once in each cluster, and that the revert in Git changes no pod.
		expectRest := func(version string, histories ...*podHistory) {
			GinkgoHelper()
			Eventually(s.status).Should(HaveField("Phase", fleet.PhaseRolledBack))
			Eventually(s.reports).Should(ContainElement(HaveField("HeldRevision", Not(BeEmpty()))))
			Eventually(s.pods).Should(Equal(everywhere(census{"v1": size})))
			pods, attempt := s.us.podUIDs(), s.status().Attempt
			versions++
			awaitRound(healers)
			for _, w := range members {
				// A held workload would keep Argo CD's sync from ending.
				Eventually(w.stored).Should(HaveField("GetAnnotations()", And(HaveKey(rollouts.DeferredAnnotation), Not(HaveKey(rollouts.HoldAnnotation)))))
				Expect(w.versionInForce()).To(Equal("v1"))
			}
			commit("v1")
			for _, w := range members {
				Eventually(w.stored).Should(HaveField("GetAnnotations()", Not(Or(HaveKey(rollouts.HoldAnnotation), HaveKey(rollouts.DeferredAnnotation)))))
				Expect(w.versionInForce()).To(Equal("v1"))
				Expect(len(w.replicaSets())).To(BeNumerically("<=", versions), "no version has come in two forms")
			}
			Eventually(s.reports).Should(HaveEach(HaveField("HeldRevision", BeEmpty())))
			Expect(s.status()).To(HaveField("Attempt", attempt))
			Expect(s.us.podUIDs()).To(Equal(pods))
			for _, history := range histories {
				Expect([]int{history.made(version), history.made("v1")}).To(Equal([]int{size, size}), history.app.Name)
				Expect(history.fewestReady()).To(BeNumerically(">=", size-1))
			}
		}
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": size})))
		s.adopt(kind.rollout("{replicas: 100%}"),
			"waves: [{name: first, clusterSelector: {matchExpressions: [{key: region, operator: NotIn, values: [us]}]}}, {name: last, steps: [{replicas: 3, pause: {}}]}]")

		By("failing in the last wave once it has no stable pod, so that a StatefulSet needs the template swap")
		first, eu, us := s.canary.recordPods(), s.eu.recordPods(), s.us.recordPods()
		commit("v2")
		s.awaitApproval("last", 1)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": size})))
		s.us.request(rollouts.AbortAnnotation)
		expectRest("v2", first, eu, us)

		By("undoing a release that has ended")
		first, eu, us = s.canary.recordPods(), s.eu.recordPods(), s.us.recordPods()
		commit("v3")
		s.approve("last", 1)
		s.awaitEnd("app:v3", fleet.PhaseHealthy)
		s.order("undo")
		expectRest("v3", first, eu, us)
	},
		func(kind subject) string { return "of " + kind.name },
		Entry(nil, aDeployment),
		Entry(nil, nightly, aStatefulSet),
	)

	It("each environment has a FleetRollout, and a pipeline waits for the release that it names", nightly, func() {
		s.deploy(2)
		staging := s.manifest(canary(noPauses), "clusterSelector: {matchLabels: {tier: canary}}")
		staging.SetName("staging")
		Expect(s.hub.Create(ctx, staging)).To(Succeed())
		s.adopt(canary(noPauses), "clusterSelector: {matchExpressions: [{key: region, operator: In, values: [eu, us]}]}")
		wait := func(name string, conditions ...string) {
			GinkgoHelper()
			for _, condition := range conditions {
				Expect(s.hub.kubectl("", "wait", "-n", s.hub.namespace, "fleetrollout/"+name, "--for="+condition, "--timeout=1m")).NotTo(BeEmpty())
			}
		}
		wait("staging", "condition=Ready")
		s.canary.setVersion("v2")
		wait("staging", "jsonpath={.status.release}=app:v2", "condition=Ready")
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v1": 2}, {"v1": 2}}))
		Expect(s.status()).To(beIn(fleet.PhaseHealthy, fleet.ReasonArmed))

		By("never reading as current between the commit and the first report")
		Expect(s.patch("expectedRelease: 4f2a9c1")).To(Succeed())
		Expect(s.hub.kstatus(kind)).To(Equal(kstatus.InProgressStatus))
		Eventually(s.status).Should(beIn(fleet.PhasePending, fleet.ReasonAwaitingChange))
		Consistently(s.hub.kstatus, "500ms").WithArguments(kind).Should(Equal(kstatus.InProgressStatus))
		commit := func(id string) {
			for _, member := range []*app{s.eu, s.us} {
				member.editDeployment(func(d *appsv1.Deployment) {
					withVersion("v2")(d)
					d.Annotations[rollouts.RolloutIDKey] = id
				})
			}
		}
		commit("4f2a9c1")
		Eventually(s.hub.kstatus).WithArguments(kind).Should(Equal(kstatus.CurrentStatus))
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 2})))

		By("ending the wait for a commit that changes no pod")
		before := s.podNames()
		Expect(s.patch("expectedRelease: 77b03de")).To(Succeed())
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonAwaitingChange), mention("77b03de", "eu-1", "us-1")))
		commit("77b03de")
		wait(appName, "condition=Ready")
		Expect(s.podNames()).To(Equal(before))
	})
})
