// Package planner is the hub's one pure entry point. It composes history, trigger, waves and status.
//
// The Gate is the only commit point: Plans and Assignments prepare for a Gate write or follow from one.
package planner

import (
	"cmp"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/hub/trigger"
	"github.com/fleetroll/fleetroll/hub/waves"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// Changes is the outcome of a pass. It is carried out in the order of its fields, and each is unset if there is nothing to write.
type Changes struct {
	NewPlan *fleet.PlanSpec
	// PlanStatuses are by sequence.
	PlanStatuses map[int64]fleet.PlanStatus
	// Assignments are by cluster.
	Assignments map[string]fleet.AssignmentSpec
	Gate        *fleet.GateSpec
	Status      fleet.FleetRolloutStatus
	// Expired are the Plans that have dropped out of the history.
	Expired []fleet.Plan
	// Queries are the hub's own measurements that are due.
	Queries []analysis.Query
	// Awaited are the live clusters that the cursor waits for. The last of them to report may move it.
	Awaited []string
	// RequeueAfter is the time after which the outcome changes by itself, or 0 for never.
	RequeueAfter time.Duration
	// Trigger is why NewPlan starts.
	Trigger trigger.Reason
}

// Decide returns the writes that take a FleetRollout forward, or roll it back.
func Decide(in snapshot.Input) Changes {
	s := snapshot.New(in)
	h := history.Record(s, waves.Observe(s))
	h, lastDecision := history.TakeDecisions(s, h, status.Refusal)
	next := trigger.Next(s, h)
	if next.Reason == trigger.PlanDeleted {
		return Changes{Status: status.Of(status.Pass{Hub: s, Trigger: next, LastDecision: lastDecision}, in.FleetRollout.Status.Conditions)}
	}
	if next.Start != nil {
		h = history.Start(s, h, *next.Start)
	}
	h, expired := history.Expire(s, h)
	steered := waves.Steer(s, h)

	changes := Changes{
		NewPlan: next.Start, Trigger: next.Reason, Assignments: assign(s, h, steered), Gate: nextGate(s, steered.Attempt),
		Status:  status.Of(status.Pass{Hub: s, History: h, Trigger: next, LastDecision: lastDecision, Result: steered}, in.FleetRollout.Status.Conditions),
		Expired: expired, Queries: steered.Queries, RequeueAfter: steered.RequeueAfter,
	}
	if steered.Wait != nil {
		changes.Awaited = steered.Wait.Members.Where(func(m *snapshot.Member) bool { return m.Live }).Names()
	}
	changes.PlanStatuses = changedStatuses(s, withSteered(s, h, steered, changes))
	return changes
}

// nextGate returns nil unless the cursor has changed.
func nextGate(s *snapshot.Snapshot, a *waves.Attempt) *fleet.GateSpec {
	if a == nil || isSame(s.Gate, &a.Gate) {
		return nil
	}
	gate := a.Gate.DeepCopy()
	gate.Serial++
	return gate
}

// withSteered puts in the Plans what steering has found, and what people are told of it.
func withSteered(s *snapshot.Snapshot, h history.History, steered waves.Result, changes Changes) history.History {
	if a := steered.CatchUp; a != nil {
		h = h.WithStatus(a.Spec.Attempt, a.Status)
	}
	if steered.Attempt == nil {
		return h
	}
	latest := steered.Attempt.Status
	// While no attempt can start, a release or a retry that came with the backup may be waiting, and would pass for an answer.
	if latest.AheadSerial = 0; changes.Status.Reason == fleet.ReasonClusterAhead && s.CanStart() {
		latest.AheadSerial = steered.Attempt.AheadSerial(h)
	}
	// The Plan is written before the Gate, so a wait is recorded only once the stored cursor is at it.
	if entry := status.Entry(changes.Status); entry != nil && steered.Wait != nil && changes.Gate == nil {
		latest = history.WithEntry(latest, *entry, s.Now)
	}
	return h.WithStatus(h.Attempt(), latest)
}

func changedStatuses(s *snapshot.Snapshot, h history.History) map[int64]fleet.PlanStatus {
	statuses := map[int64]fleet.PlanStatus{}
	for i := range s.Plans {
		stored := &s.Plans[i]
		next := h.Last(func(plan *fleet.Plan) bool { return plan.Spec.Sequence == stored.Spec.Sequence })
		if next != nil && !isSame(&stored.Status, &next.Status) {
			statuses[stored.Spec.Sequence] = next.Status
		}
	}
	return statuses
}

// Withdraw returns the Assignments to write for a FleetRollout that is being deleted.
func Withdraw(in snapshot.Input) map[string]fleet.AssignmentSpec {
	s := snapshot.New(in)
	h := history.End(s, history.Record(s, waves.Observe(s)), len(in.Plans))
	specs := map[string]fleet.AssignmentSpec{}
	for name, stored := range in.Assignments {
		specs[name] = withdrawn(stored.Spec, h)
	}
	return changedAssignments(s, specs)
}

// Latest returns the latest attempt as it is stored, so that a view need not judge reports in a way
// of its own. Before the first release, it has the waves that one would have.
func Latest(in snapshot.Input) waves.Attempt {
	s := snapshot.New(in)
	plan := cmp.Or(history.History(in.Plans).Latest(), &fleet.Plan{Spec: fleet.PlanSpec{Rollout: s.Spec.Rollout, Waves: s.Placed.Waves}})
	if in.Gate.IsOf(plan.Spec.Attempt) {
		return waves.Open(s, plan, *in.Gate)
	}
	return waves.Open(s, plan, fleet.GateSpec{})
}
