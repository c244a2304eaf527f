package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("With no stable pod ready", onFleet, func() {
	const (
		onlyCanary = "clusterSelector: {matchLabels: {tier: canary}}"
		oneWave    = "waves: [{name: all}]"
	)

	It("a second fix takes over from the first, whose pod serves until then", func() {
		s := newService()
		Expect(s.canary.Create(ctx, s.canary.manifest(4, withVersion("broken")))).To(Succeed())
		Eventually(s.canary.pods).Should(Equal(census{"broken unready": 4}))
		s.adopt(canary("{replicas: 1, pause: {}}"), onlyCanary, oneWave)
		s.release("v2")
		s.awaitApproval("all", 1)

		history := s.canary.recordPods()
		s.release("v3")
		Eventually(s.canary.pods).Should(Equal(census{"broken unready": 2, "v2": 1, "v3": 1}))
		Eventually(s.status).Should(HaveField("Release", "v3"))
		s.approve("all", 1)
		s.awaitEnd("v3", fleet.PhaseHealthy)
		Expect(s.canary.pods()).To(Equal(census{"v3": 4}))
		Expect([]int{history.fewestReady(), history.mostOf("v2")}).To(Equal([]int{1, 1}))
	})

	It("a plugin's first pods are replaced by a release, step by step", nightly, func() {
		s := newService()
		manifest := s.manifest(pluginSpec("daemonset", canary("{replicas: 1, pause: {}}")), onlyCanary, oneWave)
		unstructured.RemoveNestedField(manifest.Object, "spec", "rollout", "workloadRef")
		containers := []any{map[string]any{"name": "app", "image": image("broken")}}
		Expect(unstructured.SetNestedSlice(manifest.Object, containers, "spec", "rollout", "template", "spec", "containers")).To(Succeed())
		Expect(s.hub.Create(ctx, manifest)).To(Succeed())
		Eventually(s.canary.pods).Should(Equal(census{"broken unready": 3}))

		s.release("v2")
		s.awaitApproval("all", 1)
		Expect(s.canary.pods()).To(Equal(census{"broken unready": 2, "v2": 1}))
		s.approve("all", 1)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.canary.pods()).To(Equal(census{"v2": 3}))
	})
})
