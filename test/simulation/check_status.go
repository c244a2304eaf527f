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

// checkCompletionIsTrue judges the reason and the count of a completed release, once all is at rest.
func (w *world) checkCompletionIsTrue() {
	if w.hub.isDeleted() {
		return
	}
	status := &w.hub.rollout.latest().Status
	a := w.ledger.attempts[status.Attempt]
	if a == nil || status.Phase != fleet.PhaseHealthy {
		return
	}
	var updated int32
	var hasPods, isApplied bool
	for _, s := range a.seats {
		if s.cluster.assignment.latest() != nil && s.cluster.runsOnly(s.hasRelease) {
			updated, hasPods = updated+1, hasPods || len(s.cluster.deployment.latest().running()) > 0
			isApplied = isApplied || s.done
		}
	}
	w.expect(endMatchesStatus, status.Clusters.Updated <= updated).orFail("status counts %d clusters as updated, but %d are", status.Clusters.Updated, updated)
	w.expect(endMatchesStatus, hasPods || updated == 0 || status.Reason != fleet.ReasonCompleted).
		unless("the release has never reached the members at zero replicas", !isApplied).
		orFail("%s is complete, but has no pod", a.spec.Attempt)
}
