package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("What a person types", func() {
	const gate = "analysis: [{name: a, min: 0, max: 0.01, interval: 30, query: up}]"

	It("is stored in a Rollout as the clients of Kruise Rollouts read it", func() {
		a := newApp(solo())
		a.deploy(2)
		written := func(duration string) string {
			return fmt.Sprintf("# YAML\n"+`{apiVersion: rollouts.kruise.io/v1beta1, kind: Rollout, metadata: {namespace: %s, name: web}, spec: {%s,
				workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}, %s}}`, a.namespace, gate, canary("{replicas: 1, pause: {duration: "+duration+"}}, {replicas: 100%}"))
		}
		Expect(a.kubectl(written("ten"), "apply", "-f", "-")).Error().To(mention("spec.strategy.canary.steps[0].pause.duration", "10m"))
		for _, way := range []string{"--server-side=true", "--server-side=true", "--server-side=false"} {
			Expect(a.kubectl(written("10m"), "apply", way, "-f", "-")).NotTo(BeEmpty())
			Expect(a.kubectl("", "get", "rollouts.v1beta1.rollouts.kruise.io", appName, "-n", a.namespace,
				"-o", "jsonpath={.metadata.generation} {.spec.strategy.canary.steps[0].pause}")).To(Equal(`1 {"duration":600}`))
		}
		Expect(a.rollout().Spec.Analysis).To(ConsistOf(And(HaveField("Min", "0"), HaveField("Max", "0.01"), HaveField("Interval", "30s"))))
		a.sync()
		a.setVersion("v2")
		Eventually(a.pods).Should(Equal(census{"v1": 1, "v2": 1}))
	})

	It("paces a fleet, and its mistakes can be corrected", onFleet, func() {
		const (
			steps = "{replicas: 1, pause: {duration: 1h30m}}, {replicas: 100%}"
			waves = "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}, windows: [{from: 0:00, to: 24:00}]}, {name: regions}]"
		)
		s := newService()
		hub := s.hub
		s.deploy(2)

		By("planning")
		plan := func(rollout, line string, flags ...string) (string, error) {
			return hub.plugin(append([]string{"plan", "-f", scratchFile([]byte(toYAML(s.manifest(rollout, line))))}, flags...)...)
		}
		Expect(plan(canary(steps, gate), gate)).To(mention("5400s"))
		Expect(plan(canary("{traffic: 60%}"), "")).Error().To(exitWith(1, "steps[0].replicas", "--partition-percent-limit"))
		Expect(plan(canary("{traffic: 60%}"), "", "--partition-percent-limit=60")).To(mention("60%"))
		Expect(plan(canary(steps), `analysis: [{name: a, max: 1, query: "up /"}]`)).Error().To(exitWith(1, "spec.analysis[0].query"))

		By("correcting what the members refuse, and the workload's name")
		Expect(hub.Create(ctx, s.manifest(canary("{traffic: 60%}")))).To(Succeed())
		Eventually(s.status).Should(HaveField("Blockers", ContainElement(blocker("eu-1", "steps[0].replicas", "--partition-percent-limit"))))
		misnamed := s.manifest(canary(steps, "workloadRef: {apiVersion: apps/v1, kind: Deployment, name: wbe}"), waves, releaseOf("v2"))
		Expect(hub.kubectl(toYAML(misnamed), "apply", "--server-side", "--force-conflicts", "-f", "-")).NotTo(BeEmpty())
		Eventually(s.status).Should(And(beIn(fleet.PhasePending, fleet.ReasonClusterBlocked), HaveField("Release", "v2"), HaveField("Blockers", HaveEach(mention("wbe")))))
		Expect(s.patch("rollout: {workloadRef: {name: web}}")).To(Succeed())
		Expect(hub.typed("retry")).NotTo(BeEmpty())
		Eventually(s.status).Should(HaveField("Reason", fleet.ReasonSoaking))
		Expect(s.pods()).To(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 2}, {"v1": 2}}))
		Expect(s.patch("rollout: {workloadRef: {name: other}}")).To(beRefusedAt("spec.rollout.workloadRef", field.ErrorTypeForbidden))

		By("misspelling a container")
		before := s.fleetRollout().Generation
		Expect(hub.typed("release", "ap="+image("v3"))).Error().To(exitWith(1, "ap,", "app"))
		Expect(s.fleetRollout().Generation).To(Equal(before))
		Expect(s.patch("release: {images: {ap: typo}}")).To(Succeed())
		Eventually(s.status).Should(HaveField("Reason", fleet.ReasonClusterBlocked))
		Expect(hub.typed("release", "app="+image("v3"))).To(mention("v3"))
		Eventually(s.pods).Should(Equal([]census{{"v1": 1, "v3": 1}, {"v1": 2}, {"v1": 2}}))

		By("aborting while the hub is down")
		restart := hub.crash()
		Expect(hub.typed("abort", "--timeout", "200ms")).Error().To(exitWith(8))
		Expect(s.canary.pods()).To(Equal(census{"v1": 1, "v3": 1}))
		restart()
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
	})
})
