package view

import (
	"cmp"
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/status"
)

// History lists Plans, oldest first, and then the Decisions on them.
func History(plans []fleet.Plan, now time.Time) string {
	if len(plans) == 0 {
		return "There has been no release.\n"
	}
	p := &page{}
	p.table("ATTEMPT", "RELEASE", "OUTCOME", "AGE", "TOOK", "NOTE")
	for i := range plans {
		plan := &plans[i]
		started, took := plan.CreationTimestamp.Time, "-"
		if end := plan.Status.EndTime; end != nil {
			took = span(started, end.Time)
		}
		p.row(plan.Spec.Attempt, plan.Spec.Release.ID, cmp.Or(string(plan.Status.Outcome), "InFlight"), span(started, now), took, note(plan, plans))
	}
	if !slices.ContainsFunc(plans, func(plan fleet.Plan) bool { return len(plan.Status.Decisions) > 0 }) {
		return p.String()
	}
	p.table("ATTEMPT", "DECISION", "BY", "AGE", "REASON")
	for _, plan := range plans {
		for _, taken := range plan.Status.Decisions {
			action, reason := string(taken.Action), taken.Reason
			if taken.Wave != "" {
				action += " " + status.ApprovedPause(&plan, taken)
			}
			if taken.Refusal != "" {
				reason += " (refused: " + taken.Refusal + ")"
			}
			p.row(plan.Spec.Attempt, action, taken.By, span(taken.Time.Time, now), reason)
		}
	}
	return p.String()
}

func note(plan *fleet.Plan, plans []fleet.Plan) string {
	undo := slices.IndexFunc(plans, func(later fleet.Plan) bool { return slices.Contains(later.Spec.Undoes, plan.Spec.Attempt) })
	switch status := &plan.Status; {
	case len(plan.Spec.Undoes) > 0:
		return "undoes " + few(plan.Spec.Undoes)
	case undo >= 0:
		return "completed, then undone by " + plans[undo].Spec.Attempt
	case status.Cause != nil:
		return status.Cause.Cluster + " failed: " + status.Cause.Message
	case len(status.Skipped)+len(status.Failed) > 0:
		return "without " + few(slices.Compact(slices.Sorted(slices.Values(slices.Concat(status.Failed, status.Skipped)))))
	case plan.Spec.Change != nil:
		return "another tool's change"
	default:
		return ""
	}
}
