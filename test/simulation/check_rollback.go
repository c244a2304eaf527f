package simulation

import (
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks judge the Gates of a rollback.

// checkRollbackHasCause judges the write that begins one.
func (w *world) checkRollbackHasCause(a *attempt, before *fleet.GateSpec) {
	if before.TurnsBack(a.spec.Attempt) {
		return
	}
	isAsked := len(a.spec.Undoes) > 0 || w.hasDecided(a, fleet.DecisionSpec{Action: fleet.ActionAbort})
	isAutomatic := w.ledger.shown.FleetRollout.Spec.OnFailure != rollouts.FailurePolicyPause
	w.expect(rollbackHasCause, isAsked || isAutomatic && (w.isOverBudget(a) || a.hasFailedItsGate())).
		unless("another tool has taken its change back before any step opened", a.hasLostItsChange()).
		orFail("%s is rolled back within its budgets, and nobody asked for that", a.spec.Attempt)
}

// isOverBudget reports whether more clusters of a wave have failed than may, or all that were left.
func (w *world) isOverBudget(a *attempt) bool {
	for _, s := range a.seats {
		if s.failed && len(w.counted(s.wave, func(other *seat) bool { return !other.failed && other.Latecomer == 0 })) == 0 {
			return true
		}
	}
	return a.exceedsMaxFailed()
}

func (a *attempt) exceedsMaxFailed() bool {
	failed := map[*wave]int32{}
	for _, s := range a.seats {
		if s.failed {
			if failed[s.wave]++; failed[s.wave] > s.wave.MaxFailed {
				return true
			}
		}
	}
	return false
}

// hasFailedItsGate reports whether the fleet's gate has had a bad value.
func (a *attempt) hasFailedItsGate() bool {
	if len(a.spec.Analysis) == 0 {
		return false
	}
	for _, s := range a.seats {
		if s.had(badMeasurement) {
			return true
		}
	}
	return a.world.hub.incidents.since(a.startedAt, badMeasurement)
}

// hasLostItsChange cannot tell which held template a change with no name has meant.
func (a *attempt) hasLostItsChange() bool {
	var isGone bool
	for _, s := range a.seats {
		if s.opened > 0 && !a.spansARestore() {
			return false
		}
		d := s.cluster.deployment.latest()
		isGone = isGone || !d.paused || !s.isRelease(d.template) || s.cluster.isBaseline(d.template) || s.had(otherWriter)
	}
	return a.spec.Change != nil && (isGone || a.spec.Change.Unnamed)
}

// checkLaterGroupsAreBack judges the groups that a write takes the cursor down past.
func (w *world) checkLaterGroupsAreBack(a *attempt, before, after *fleet.GateSpec) {
	from := int32(len(a.groups)) - 1
	if before.TurnsBack(after.Attempt) {
		from = before.Group
	}
	if after.Group < 0 && from >= 0 {
		// The end answers for those that were passed earlier too.
		from = int32(len(a.groups)) - 1
	}
	silent := map[*wave]int32{}
	for i := from; i > after.Group; i-- {
		for _, s := range a.groups[i].seats {
			c := s.cluster
			left, _ := c.deployment.latest().count(func(t template) bool { return !c.isBaseline(t) })
			isTakenOut := w.isTakenOut(s) && !w.isOnlySuspended(s)
			if left > 0 && w.isSilent(s) && !s.stuck && !isTakenOut {
				silent[s.wave]++
			}
			s.expect(rollbackIsInOrder, left == 0).
				unless("it has missed its deadline, and says so", s.stuck).
				unless(wokenEarly, !s.began && left == c.deployment.latest().set(c.incidents.lastAbout(woken)).pods).
				unless("a person has removed it, skipped it or broken its glass", isTakenOut).
				unless("no step was open to it, and its operator's fix has left those pods", s.opened == 0 && len(c.facts.fixes) > 0).
				unless("it is silent, within maxUnreachable", w.isSilent(s) && silent[s.wave] <= s.wave.MaxUnreachable).
				unless("it says that it is ahead, and the rollback does not end", w.shownReport(s).State == fleet.MemberAhead && after.Group >= 0).
				unless("it says that it is ahead, and the restore has lost its seat", w.shownReport(s).State == fleet.MemberAhead && s.isLost()).
				unless("it has left the fleet, and joins as a new member", c.facts.current != nil && c.facts.current.wasWithdrawn).
				unless("a restore has lost what it has done, and the hub cannot know that yet", w.hasYetToHearFrom(s, after)).
				orFail("the rollback of %s has passed %s, which has %s, and had %v", after.Attempt, c.name, c.deployment.latest(), c.recentArrivals())
		}
	}
}

// hasYetToHearFrom reports whether a restored hub has read no report from a member that tells of what it has lost.
func (w *world) hasYetToHearFrom(s *seat, gate *fleet.GateSpec) bool {
	facts, shown := &s.cluster.facts, w.shownReport(s)
	hasLostOpening := s.attempt.spansARestore() && s.opened > 0 && s.Group >= gate.Opened && shown.OnBaseline
	return w.hub.incidents.since(facts.reportedAt, hubRestored) || facts.isAhead && shown.State != fleet.MemberAhead || hasLostOpening
}

func (w *world) isOnlySuspended(s *seat) bool {
	_, exists := w.ledger.shown.Clusters[s.cluster.name]
	return exists && w.isSuspended(s) && !s.cluster.isSkippedIn(s.attempt) && w.shownReport(s).Reason != fleet.MemberBrokeGlass
}

// isSilent reports whether the hub has no answer from a member to its present Assignment.
func (w *world) isSilent(s *seat) bool {
	report := w.shownReport(s)
	return !w.ledger.shown.Clusters[s.cluster.name].Live || report.State == "" || report.ObservedGeneration != w.ledger.shown.Assignments[s.cluster.name].Generation
}
