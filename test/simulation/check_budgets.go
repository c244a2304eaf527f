package simulation

import (
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks hold the hub to what the simulation had shown it when it wrote a Gate.

// shownReport returns the member's last report on the seat's attempt.
func (w *world) shownReport(s *seat) fleet.AssignmentStatus {
	if assignment := w.ledger.shown.Assignments[s.cluster.name]; assignment != nil && assignment.Status.Attempt == s.attempt.spec.Attempt {
		return assignment.Status
	}
	return fleet.AssignmentStatus{}
}

// isTakenOut reports whether a person has put the member outside every budget.
func (w *world) isTakenOut(s *seat) bool {
	shown, report := &w.ledger.shown, w.shownReport(s)
	_, exists := shown.Clusters[s.cluster.name]
	return !exists || w.isSuspended(s) || report.Reason == fleet.MemberBrokeGlass || s.cluster.isSkippedIn(s.attempt) ||
		report.Reason == fleet.MemberWorkloadMissing && shown.FleetRollout.Spec.OnMissingWorkload == fleet.MissingWorkloadSkip
}

func (w *world) isSuspended(s *seat) bool {
	assignment := w.ledger.shown.Assignments[s.cluster.name]
	return w.ledger.shown.Clusters[s.cluster.name].Suspended || assignment != nil && assignment.Spec.Suspended
}

func (c *cluster) isSkippedIn(a *attempt) bool {
	return c.world.hasDecided(a, fleet.DecisionSpec{Action: fleet.ActionSkip, ClusterSelector: selecting(fleet.ClusterLabel, c.name)})
}

// counted returns the members of a wave that are inside its budgets, and meet a condition.
func (w *world) counted(own *wave, meets func(*seat) bool) []*seat {
	return slices.DeleteFunc(slices.Clone(own.members), func(s *seat) bool {
		report := w.shownReport(s)
		return w.isTakenOut(s) || saysZeroReplicas(report) || !meets(s)
	})
}

func (w *world) checkBudgets(a *attempt, g *group, step int32, gate *fleet.GateSpec) {
	hasFailed := func(s *seat) bool { return isFailure(new(w.shownReport(s))) }
	failed := len(w.counted(g.wave, hasFailed))
	var left, newlyLeft int32
	for _, s := range w.counted(g.wave, func(s *seat) bool {
		return a.groups[s.Group] == g && s.Latecomer == 0 && s.isHeldBy(gate) && !hasFailed(s)
	}) {
		isLive := w.ledger.shown.Clusters[s.cluster.name].Live
		s.expect(budgetsAreKept, !isLive || s.held).orFail("%s was left behind at step %d, though it is live and has not failed", s.cluster.name, step)
		if !isLive {
			left++
		}
		if !s.held {
			newlyLeft++
		}
	}
	w.expect(budgetsAreKept, failed <= int(g.MaxFailed) && (newlyLeft == 0 || left <= g.MaxUnreachable)).
		orFail("wave %s passed step %d with %d failed clusters, and %d unreachable ones", g.Name, step, failed, left)
}

func (w *world) checkWaveIsProven(a *attempt, g *group, step int32) {
	if step == g.promotion() && a.endsWave(g) && len(g.members) > 0 {
		w.expect(waveIsProven, slices.ContainsFunc(g.members, func(s *seat) bool { return s.done })).
			unless("each of its clusters is taken out by a person, or at zero replicas", len(w.counted(g.wave, func(s *seat) bool { return s.Latecomer == 0 })) == 0).
			orFail("wave %s was passed with none of its clusters done", g.Name)
	}
}

func (a *attempt) endsWave(g *group) bool {
	next := slices.Index(a.groups, g) + 1
	return next == len(a.groups) || a.groups[next].wave != g.wave
}

// checkOpenings judges each step that a write opens to a member which has work to do.
func (w *world) checkOpenings(a *attempt, gate *fleet.GateSpec) {
	for _, c := range w.clusters {
		s := a.seats[c.name]
		if s == nil || s.done {
			continue
		}
		step, steps := s.stepIn(gate), s.wave.steps
		if step == 0 || s.open && step <= s.opened {
			continue
		}
		isPaused := w.ledger.shown.FleetRollout.Spec.Paused || isPausedByDecision(a)
		lacksApproval := a.spec.Change != nil && a.spec.Change.Unnamed && !a.spec.Change.Retry && !w.hasDecided(a, fleet.DecisionSpec{Action: fleet.ActionApprove})
		isInWindow := w.isInWindow(s.wave) || s.needsNoWindow(gate)
		isIdlePromotion := step == s.wave.promotion() && s.open && s.wave.style == rollouts.StylePartition && steps[len(steps)-1].Replicas.StrVal == "100%"
		s.expect(openingIsDue, !isPaused && !lacksApproval && isInWindow).
			unless("a promotion outside the window changes no pod", isIdlePromotion && !isPaused && !lacksApproval).
			orFail("step %d opened to %s: paused %t, lacks approval %t, in its window %t", step, c.name, isPaused, lacksApproval, isInWindow)
	}
}

// needsNoWindow is also true of a member that is catching up, which needs the window only to begin.
func (s *seat) needsNoWindow(gate *fleet.GateSpec) bool {
	return s.open && s.Group < gate.Group || s.cluster.world.hasDecided(s.attempt, fleet.DecisionSpec{Action: fleet.ActionExpedite})
}

// isPausedByDecision goes by the latest attempt alone, since a new one ends such a pause.
func isPausedByDecision(a *attempt) (paused bool) {
	for _, decision := range a.world.ledger.shown.Decisions {
		spec := &decision.Spec
		if spec.Attempt == a.spec.Attempt && (spec.Action == fleet.ActionPause || spec.Action == fleet.ActionResume) && !a.hasRefused(decision.Name) {
			paused = spec.Action == fleet.ActionPause
		}
	}
	return paused && a == a.world.ledger.latest
}

func (w *world) isInWindow(own *wave) bool {
	clock := w.ledger.shown.Now.Format("15:04")
	return len(own.Windows) == 0 || slices.ContainsFunc(own.Windows, func(window fleet.Window) bool {
		if window.From < window.To {
			return window.From <= clock && clock < window.To
		}
		return window.From <= clock || clock < window.To
	})
}

// checkConcurrency goes by what members have really said, so an old cache is no excuse.
func (w *world) checkConcurrency(a *attempt, gate *fleet.GateSpec) {
	flying := map[*wave]int32{}
	for _, c := range w.clusters {
		if s := a.seats[c.name]; s != nil && s.wave.MaxConcurrent > 0 && s.stepIn(gate) > 0 && !s.done {
			flying[s.wave]++
			s.expect(fewAreInFlight, flying[s.wave] <= s.wave.MaxConcurrent).orFail("wave %s has more than %d clusters in flight", s.wave.Name, s.wave.MaxConcurrent)
		}
	}
}

// hasRefused reports whether a person was told that a Decision has no effect. One that the hub has overlooked still binds it.
func (a *attempt) hasRefused(name string) bool {
	return slices.ContainsFunc(a.status.Decisions, func(decision fleet.TakenDecision) bool {
		return decision.Name == name && decision.Refusal != "" //nolint:forbidigo // Only that there is one counts.
	})
}
