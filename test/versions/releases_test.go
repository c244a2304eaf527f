package versions_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func beIn(phase fleet.Phase, reason string) types.GomegaMatcher {
	return And(HaveField("Phase", phase), HaveField("Reason", reason))
}

// testReleases starts the good release by an edit of the Deployment, so that it passes through the agent's webhook.
func (s *site) testReleases(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	web := manifest(g, `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: default, name: web}, spec: {replicas: 4,
		selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: v1}]}}}}`)
	rollout := fleetRollout(g, "web", "canary: {steps: [{replicas: 1}, {replicas: 100%}]}", "clusterSelector: {matchLabels: {env: prod}}")
	pods := func() (map[string]int, error) { return s.countPods(t) }
	status := func() (fleet.FleetRolloutStatus, error) {
		current := &fleet.FleetRollout{}
		err := s.Get(ctx, client.ObjectKeyFromObject(rollout), current)
		return current.Status, err
	}

	g.Expect(s.Create(ctx, web)).To(Succeed())
	g.Eventually(pods).Should(Equal(map[string]int{"v1": 4}))
	g.Expect(s.Create(ctx, rollout)).To(Succeed())
	g.Eventually(status).Should(HaveField("Phase", fleet.PhaseHealthy))

	g.Expect(s.Patch(ctx, web, mergePatch(g, "spec: {template: {spec: {containers: [{name: app, image: v2}]}}}"))).To(Succeed())
	g.Eventually(status).Should(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval))
	g.Eventually(pods).Should(Equal(map[string]int{"v1": 3, "v2": 1}))
	g.Expect(s.programs.CLI(ctx, s.Kubeconfig, "approve", "web", "-n", "default")).Error().NotTo(HaveOccurred())
	g.Eventually(status).Should(beIn(fleet.PhaseHealthy, fleet.ReasonCompleted))
	g.Eventually(pods).Should(Equal(map[string]int{"v2": 4}))

	// The rollback has the same deadline, and must keep it on a busy machine.
	g.Expect(s.Patch(ctx, rollout, mergePatch(g, "spec: {progressDeadlineSeconds: 8, release: {images: {app: broken}}}"))).To(Succeed())
	g.Eventually(pods).Should(HaveKeyWithValue("broken, unready", 1))
	g.Eventually(status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonClusterFailed))
	g.Eventually(pods).Should(Equal(map[string]int{"v2": 4}))
}

// countPods counts by image.
func (s *site) countPods(t *testing.T) (map[string]int, error) {
	t.Helper()
	pods, counts := &corev1.PodList{}, map[string]int{}
	err := s.List(t.Context(), pods)
	for _, pod := range pods.Items {
		key := pod.Spec.Containers[0].Image
		if !slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool { return container.Ready }) {
			key += ", unready"
		}
		counts[key]++
	}
	return counts, err
}
