package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = DescribeTable("Kinds: a FleetRollout completes a good release and rolls a bad one back", onFleet,
	func(kind subject) {
		s := newService()
		members := []*specimen{newSpecimen(s.canary, kind), newSpecimen(s.eu, kind)}
		s.adopt(kind.rollout("{replicas: 1, pause: {}}"),
			"clusterSelector: {matchExpressions: [{key: region, operator: NotIn, values: [us]}], matchLabels: {env: prod}}",
			"waves: [{name: all}]")
		expectEverywhere := func(pods census, version string) {
			GinkgoHelper()
			for _, w := range members {
				Eventually(w.pods).Should(Equal(pods))
				Expect(w.versionInForce()).To(Equal(version))
			}
		}

		s.release("v2")
		s.awaitApproval("all", 1)
		expectEverywhere(kind.at(nodesPerCluster, "v2", 1), "v2")
		s.approve("all", 1)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		expectEverywhere(census{"v2": nodesPerCluster}, "v2")

		history := s.eu.recordPods()
		s.release("broken")
		// A deadline short enough to wait for would also cut the rollback short.
		Eventually(s.eu.status).Should(mention(s.eu.podOf("broken").Name))
		s.eu.request(rollouts.AbortAnnotation)
		s.awaitEnd("broken", fleet.PhaseRolledBack)
		expectEverywhere(census{"v2": nodesPerCluster}, "v2")
		Expect(history.mostOf("broken")).To(Equal(1))
		for _, w := range members {
			Expect(w.stored().GetAnnotations()).NotTo(HaveKey(rollouts.HoldAnnotation))
		}
	},
	func(kind subject) string { return "of " + kind.name },
	Entry(nil, aStatefulSet),
	Entry(nil, nightly, aDaemonSet),
	Entry(nil, nightly, onOpenKruise, aCloneSet),
	Entry(nil, nightly, onOpenKruise, aBlueGreenCloneSet),
	Entry(nil, nightly, onOpenKruise, anAdvancedStatefulSet),
	Entry(nil, nightly, onOpenKruise, anAdvancedDaemonSet),
	Entry(nil, aWidget("statefulset")),
)
