package trigger

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/waves"
)

// maxNames is more than the names that one commit can have in a fleet.
const maxNames = 16

// heldChange starts an attempt for what another tool has changed. The first group that holds a new name decides.
func heldChange(s *snapshot.Snapshot, h history.History) *Result {
	latest := cmp.Or(h.Latest(), &fleet.Plan{})
	isRunning := len(h) > 0 && latest.Status.Outcome == ""
	releasesSpec := isRunning && latest.Spec.Change == nil && !s.Gate.TurnsBack(h.Attempt())
	if releasesSpec || len(s.Ahead(h.Attempt())) > 0 {
		return nil
	}
	var unnamed snapshot.Members
	rolledBack := rolledBackRevisions(s, latest)
	for _, group := range s.Reporting(h.Attempt()) {
		for _, m := range group {
			// A change that was held before the latest attempt began starts nothing.
			if m.Report.Change == nil || m.Report.Change.Rolling || len(h) > 0 && latest.Spec.EarlierChanges[m.Name] == m.Report.HeldRevision {
				continue
			}
			if isNewName(h, m.Report.Change.Name) {
				return namedChange(s, h, m.Report.Change.Name, group)
			}
			if !rolledBack.Has(m.Report.HeldRevision) {
				unnamed = append(unnamed, m)
			}
		}
	}
	if len(unnamed) == 0 || isRunning && !isReplaced(s, h, unnamed) {
		return nil
	}
	return unnamedChange(s, h, unnamed)
}

// rolledBackRevisions returns those of a change with no new name that was rolled back. A slow tool may yet bring one to more clusters.
func rolledBackRevisions(s *snapshot.Snapshot, latest *fleet.Plan) sets.Set[string] {
	change := latest.Spec.Change
	// One that was withdrawn before it began may be committed again.
	wasRejected := history.Taken(latest.Status, fleet.ActionAbort) != nil || s.Gate.TurnsBack(latest.Spec.Attempt) && s.Gate.Opened > 0
	if change == nil || !change.Unnamed || !wasRejected {
		return nil
	}
	return sets.New(slices.Collect(maps.Values(latest.Spec.EarlierChanges))...)
}

// isNewName is also true of a release that completed before the latest, so that a revert in Git needs no approval.
func isNewName(h history.History, name string) bool {
	plan := h.Last(func(plan *fleet.Plan) bool { return plan.Spec.Release.ID == name })
	if plan == nil {
		// An attempt with no new name may have released it beside others.
		plan = h.Last(func(plan *fleet.Plan) bool {
			return plan.Spec.Change != nil && slices.Contains(plan.Spec.Change.Names, name)
		})
	}
	if plan == nil || name == "" {
		return name != ""
	}
	return plan != h.Latest() && plan.Status.Outcome.Kept()
}

// namedChange starts once the whole group holds the change, or runs it.
func namedChange(s *snapshot.Snapshot, h history.History, name string, group snapshot.Members) *Result {
	skipped := cmp.Or(h.Latest(), &fleet.Plan{}).Status.Skipped
	lacking := group.Where(func(m *snapshot.Member) bool {
		isLeftOut := m.Exempt != "" || m.Report.State == fleet.MemberBlocked || slices.Contains(skipped, m.Name)
		return !isLeftOut && !holds(s, m, name) && !fleet.Runs(m.Report.Running, name)
	})
	if len(lacking) > 0 {
		return &Result{Reason: ChangeMissing, Release: name, Members: lacking}
	}
	return start(s, h, HeldChange, fleet.PlanSpec{Release: fleet.Release{ID: name}, Change: &fleet.Change{Names: []string{name}}})
}

// holds also counts a change that the member keeps for the attempt that it has yet to catch up with.
func holds(s *snapshot.Snapshot, m *snapshot.Member, name string) bool {
	if m.Report.Change != nil {
		return m.Report.Change.Name == name
	}
	assigned := s.Assignments[m.Name]
	isKept := assigned != nil && m.Report.HeldRevision != "" && m.Report.Reason != fleet.MemberAwaitingChange
	return isKept && assigned.Spec.Change != nil && slices.Equal(assigned.Spec.Change.Names, []string{name})
}

// isReplaced reports whether the change that the running attempt releases is gone. Only then does that give way to one with no new name.
func isReplaced(s *snapshot.Snapshot, h history.History, holders snapshot.Members) bool {
	if !s.Gate.IsOf(h.Attempt()) {
		return false
	}
	if s.Gate.TurnsBack(h.Attempt()) {
		// A fix must not wait for a cluster that may never answer.
		return waves.Open(s, h.Latest(), *s.Gate).IsRollbackStalled()
	}
	return holders.Any(func(m *snapshot.Member) bool { return m.Report.Change.Amends }) || waves.Open(s, h.Latest(), *s.Gate).IsChangeWithdrawn()
}

func unnamedChange(s *snapshot.Snapshot, h history.History, holders snapshot.Members) *Result {
	// Members on different baselines may know one commit by its images, or by none.
	names, id := sets.New(""), ""
	if latest := h.Latest(); latest != nil && latest.Spec.Change != nil {
		names.Insert(latest.Spec.Release.ID)
	}
	for _, m := range holders {
		id = cmp.Or(id, m.Report.Change.Name)
		if names.Len() < maxNames {
			names.Insert(m.Report.Change.Name)
		}
	}
	id = cmp.Or(id, "config-"+unfitForID.ReplaceAllString(holders[0].Report.HeldRevision, ""))
	return start(s, h, HeldChange, fleet.PlanSpec{Release: fleet.Release{ID: id}, Change: &fleet.Change{Names: sets.List(names), Unnamed: true}})
}

// earlierChanges returns the revisions that members hold, but for those that an attempt releases by their name.
func earlierChanges(s *snapshot.Snapshot, change *fleet.Change) map[string]string {
	held := map[string]string{}
	for name, assignment := range s.Assignments {
		report := &assignment.Status
		isReleased := change != nil && !change.Unnamed && report.Change != nil && slices.Contains(change.Names, report.Change.Name)
		if report.HeldRevision != "" && !isReleased && !assignment.Spec.WithdrawsOrphan() {
			held[name] = report.HeldRevision
		}
	}
	return held
}
