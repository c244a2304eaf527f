package board

import (
	"fmt"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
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
		spec, status := &plans[i].Spec, &plans[i].Status
		name := "Release " + spec.Release.ID
		if len(spec.Undoes) > 0 {
			name = "Undo of " + spec.Release.ID
		}
		moments = append(moments, Moment{Time: plans[i].CreationTimestamp.Time, Title: name + " started", Detail: "attempt " + spec.Attempt})
		for _, taken := range status.Decisions {
			moment := Moment{Time: taken.Time.Time, Title: fmt.Sprintf("%s by %s", taken.Action, taken.By), Detail: taken.Reason, Warning: taken.Refusal != ""}
			if taken.Wave != "" {
				moment.Detail = fmt.Sprintf("step %d of wave %s%s", taken.Step, taken.Wave, text.InBrackets(taken.Reason))
			}
			if moment.Warning {
				moment.Detail = "refused: " + taken.Refusal
			}
			moments = append(moments, moment)
		}
		if status.EndTime != nil {
			moment := Moment{Time: status.EndTime.Time, Title: fmt.Sprintf("%s ended: %s", name, status.Outcome), Warning: status.Outcome.TurnedBack()}
			if status.Cause != nil {
				moment.Detail = status.Cause.Cluster + ": " + status.Cause.Message
			}
			moments = append(moments, moment)
		}
	}
	return moments
}
