package planner

import (
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestMissingConfigIsToldUntilItIsBack(t *testing.T) {
	const complete = "release v2 is complete in 3 clusters"
	hub := completed()
	for _, stage := range []struct {
		missing, unchecked, message string
		status                      metav1.ConditionStatus
	}{
		{"an undo\nneeds it", "forbidden", complete + "; in b, an undo needs it (likewise in c)", metav1.ConditionTrue},
		{"", "forbidden", complete, metav1.ConditionUnknown},
		{"", "", complete, ""},
	} {
		report := done()
		report.MissingConfig, report.UncheckedConfig = stage.missing, stage.unchecked
		status := hub.report(report, "b", "c").apply().FleetRollout.Status
		var got metav1.ConditionStatus
		if condition := meta.FindStatusCondition(status.Conditions, fleet.ConditionConfigMissing); condition != nil {
			got = condition.Status
		}
		if got != stage.status || status.Message != stage.message || status.Phase != fleet.PhaseHealthy {
			t.Errorf("the condition is %q, want %q; it is %s: %s", got, stage.status, status.Phase, status.Message)
		}
	}
}
