package view

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// Clusters lists the fleet's members.
func Clusters(members []fleet.FleetCluster, now time.Time) string {
	if len(members) == 0 {
		return "No clusters found. Add one with: kubectl fleetroll join\n"
	}
	p := &page{}
	p.table("NAME", "STATUS", "AGE", "LABELS", "MESSAGE")
	for _, member := range members {
		state, message := "Unreachable", "the hub has yet to see it"
		if ready := meta.FindStatusCondition(member.Status.Conditions, fleet.ConditionReady); ready != nil && ready.Status == metav1.ConditionTrue {
			state, message = "Ready", ""
		} else if ready != nil {
			message = ready.Message
		}
		if member.Spec.Suspended {
			state += ",Suspended"
		}
		p.row(member.Name, state, span(member.CreationTimestamp.Time, now), labels.FormatLabels(member.Labels), message)
	}
	return p.String()
}
