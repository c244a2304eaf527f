package decision

import (
	"fmt"
	"strconv"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// The values of --step for the approvals before a wave's first step, and after its last.
const stepStart, stepEnd = "start", "end"

// StepOf returns the value of --step that names where a FleetRollout waits.
func StepOf(status *fleet.FleetRolloutStatus) string {
	switch {
	case status.Step == 0:
		return stepStart
	case status.Promotion:
		return stepEnd
	default:
		return strconv.Itoa(int(status.Step))
	}
}

// SetStep ties a request to a value of --step.
func (r *Request) SetStep(value string) error {
	if r.Exact, r.Promotion = value == stepStart, value == stepEnd; r.Exact || r.Promotion {
		return nil
	}
	step, err := strconv.ParseInt(value, 10, 32)
	if err != nil || step < 1 {
		return fmt.Errorf("steps count from 1: write a number, %s or %s, not %q", stepStart, stepEnd, value)
	}
	r.Step = int32(step)
	return nil
}
