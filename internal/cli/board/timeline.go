package board

import (
	"fmt"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/internal/text"
)

// Moment is something that happened to a FleetRollout.
type Moment struct {
	Time    time.Time `json:"time"`
	Title   string    `json:"title"`
	Detail  string    `json:"detail,omitempty"`
	Warning bool      `json:"warning,omitempty"`
}

// timeline has what the Plans record: starts, Decisions and ends.
func timeline(plans []fleet.Plan) (moments []Moment) {
	for i := range plans {
		spec, stored := &plans[i].Spec, &plans[i].Status
		name := "Release " + spec.Release.ID
		if len(spec.Undoes) > 0 {
			name = "Undo of " + spec.Release.ID
		}
		moments = append(moments, Moment{Time: plans[i].CreationTimestamp.Time, Title: name + " started", Detail: "attempt " + spec.Attempt})
		for _, taken := range stored.Decisions {
			moment := Moment{Time: taken.Time.Time, Title: fmt.Sprintf("%s by %s", taken.Action, taken.By), Detail: taken.Reason, Warning: taken.Refusal != ""}
			if taken.Wave != "" {
				moment.Detail = status.ApprovedPause(&plans[i], taken) + text.InBrackets(taken.Reason)
			}
			if moment.Warning {
				moment.Detail = "refused: " + taken.Refusal
			}
			moments = append(moments, moment)
		}
		if stored.EndTime != nil {
			moment := Moment{Time: stored.EndTime.Time, Title: fmt.Sprintf("%s ended: %s", name, stored.Outcome), Warning: stored.Outcome.TurnedBack()}
			if stored.Cause != nil {
				moment.Detail = stored.Cause.Cluster + ": " + stored.Cause.Message
			}
			moments = append(moments, moment)
		}
	}
	return moments
}
