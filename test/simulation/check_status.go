package simulation

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// maxStatusSize is far below the limit for 1,000 clusters, so that any growth with time shows.
const maxStatusSize = 4 << 10

// clusterReasons are those for which status must name a cluster.
var clusterReasons = []string{fleet.ReasonClusterBlocked, fleet.ReasonClusterAhead}

func (w *world) checkStatusExplains(status *fleet.FleetRolloutStatus) {
	var conditions int
	for _, condition := range []string{fleet.ConditionReady, fleet.ConditionReconciling, fleet.ConditionStalled} {
		if meta.IsStatusConditionTrue(status.Conditions, condition) {
			conditions++
		}
	}
	hasMessage := status.Message != "" //nolint:forbidigo // Only that there is one counts.
	isNamed := len(status.Blockers) > 0 || !slices.Contains(clusterReasons, status.Reason)
	w.expect(statusExplains, status.Reason != "" && hasMessage && isNamed && conditions == 1).
		orFail("status has reason %q, %d blockers, %d true conditions, and a message: %t", status.Reason, len(status.Blockers), conditions, hasMessage)
}

func (c *cluster) checkRolloutExplains(status *rollouts.RolloutStatus) {
	hasMessage := status.Message != "" //nolint:forbidigo // Only that there is one counts.
	c.expect(statusExplains, status.Phase == "" || hasMessage).orFail("a Rollout is %s, and has no message", status.Phase)
}

func (w *world) checkStatusIsSmall(status *fleet.FleetRolloutStatus) {
	size := len(must(json.Marshal(status)))
	w.expect(statusIsSmall, size <= maxStatusSize).orFail("status has %d bytes", size)
}
