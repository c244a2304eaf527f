package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("Plugins: a FleetRollout", onFleet, func() {
	It("makes the resource, releases images, template and config in waves, and takes each back", func() {
		s := newService()
		create := func(sizeField string) {
			GinkgoHelper()
			manifest := s.manifest(pluginSpec("statefulset", canary("{replicas: 1, pause: {}}")), twoWaves,
				"clusterSelector: {matchExpressions: [{key: region, operator: NotIn, values: [us]}], matchLabels: {env: prod}}")
			unstructured.RemoveNestedField(manifest.Object, "spec", "rollout", "workloadRef")
			Expect(unstructured.SetNestedField(manifest.Object, map[string]any{sizeField: int64(3)}, "spec", "rollout", "resourcePlugin", "config")).To(Succeed())
			Expect(s.hub.Create(ctx, manifest)).To(Succeed())
		}
		inBoth := func(c census) []census { return []census{c, c, {}} }
		create("size")
		Eventually(s.status).Should(mention(`"size"`))
		Expect(s.patch("rollout: {resourcePlugin: {config: {size: null, replicas: 3}}}")).To(Succeed())
		Eventually(s.status).Should(HaveField("Phase", fleet.PhaseHealthy))
		Expect(s.pods()).To(Equal(inBoth(census{"v1": 3})))
		Expect(s.patch("rollout: {resourcePlugin: {name: daemonset}}")).To(beRefusedAt("spec.rollout.resourcePlugin.name", field.ErrorTypeForbidden))

		By("holding an edit of the config and the template until a member's wave opens")
		Expect(s.patch("rollout: {resourcePlugin: {config: {replicas: 2}}, template: {metadata: {labels: {edited: once}}}}")).To(Succeed())
		s.release("v2")
		s.awaitApproval("canary", 1)
		Expect(s.pods()).To(Equal([]census{{"v1": 1, "v2": 1}, {"v1": 3}, {}}))
		Expect(s.canary.podLabels("edited")).To(Equal(map[string]int{"": 1, "once": 1}))
		s.approve("canary", 1)
		s.approve("regions", 1)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(inBoth(census{"v2": 2})))

		By("taking back a config that its plugin refuses")
		Expect(s.patch("rollout: {resourcePlugin: {config: {replica: 1}}, template: {metadata: {labels: {edited: twice}}}}")).To(Succeed())
		Eventually(s.status).Should(And(HaveField("Release", "v2"), mention("spec.release.id")))
		Expect(s.patch("release: {id: typo}")).To(Succeed())
		s.awaitEnd("typo", fleet.PhaseRolledBack)
		Expect(s.status()).To(mention(`"replica"`))
		Expect(s.canary.podLabels("edited")).To(Equal(map[string]int{"once": 2}))

		By("returning a finished wave to its baseline when a later one fails")
		Expect(s.patch(`release: {id: v3, images: null},
rollout: {resourcePlugin: {config: {replica: null, replicas: 1}}, template: {spec: {containers: [{name: app, image: "shop/app:v3"}]}}}`)).To(Succeed())
		s.approve("canary", 1)
		s.awaitApproval("regions", 1)
		Expect(s.pods()).To(Equal(inBoth(census{"v3": 1})))
		s.eu.request(rollouts.AbortAnnotation)
		s.awaitEnd("v3", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(inBoth(census{"v2": 2})))

		By("bringing a member that joins to the release that the fleet kept")
		joiner := s.us.recordPods()
		Expect(s.patch("clusterSelector: {matchExpressions: null}")).To(Succeed())
		Eventually(s.pods).Should(Equal(everywhere(census{"v2": 2})))
		Expect(joiner.mostOf("v3")).To(BeZero())

		By("leaving the resource to a later FleetRollout")
		history := s.eu.recordPods()
		Expect(s.hub.Delete(ctx, s.fleetRollout())).To(Succeed())
		Eventually(func() error { return s.eu.Get(ctx, s.eu.key(), &rollouts.Rollout{}) }).Should(Satisfy(apierrors.IsNotFound))
		Eventually(func() error { return s.hub.Get(ctx, s.hub.key(), &fleet.FleetRollout{}) }).Should(Satisfy(apierrors.IsNotFound))
		create("replicas")
		Eventually(s.status).Should(HaveField("Phase", fleet.PhaseHealthy))
		Eventually(s.eu.pods).Should(Equal(census{"v2": 3}))
		Expect(history.mostOf("v1")).To(BeZero())
	})
})
