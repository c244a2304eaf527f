package simulation

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks judge each step that the Gate's cursor passes.

const noNewPods excuse = "the members had no new pod to watch"

// passed yields each step that one write takes the cursor past.
func (a *attempt) passed(before, after *fleet.GateSpec) iter.Seq2[*group, int32] {
	var fromGroup, fromStep int32
	if before != nil && before.Attempt == after.Attempt {
		fromGroup, fromStep = before.Group, before.Step
	}
	return func(yield func(*group, int32) bool) {
		for i := fromGroup; i <= after.Group && int(i) < len(a.groups); i, fromStep = i+1, 0 {
			g := a.groups[i]
			for step := max(1, fromStep); step <= g.promotion() && (i < after.Group || step < after.Step); step++ {
				if !yield(g, step) {
					return
				}
			}
		}
	}
}

// checkGroupWasReady holds the hub to the pods. A report may be stale by the time it
// is read, but it must have been true during this attempt.
func (w *world) checkGroupWasReady(g *group, step int32, gate *fleet.GateSpec) {
	for _, s := range g.seats {
		if s.held || s.isHeldBy(gate) {
			continue
		}
		c := s.cluster
		hasHad := func(pods func(*deployment) int32) bool {
			return c.wasSince(s.attempt.startedAt, func(d *deployment) bool {
				_, available := d.count(s.isRelease)
				return available >= pods(d)
			})
		}
		ranBefore := s.done && (!s.began || s.hadItAlready)
		s.expect(groupIsReady, (len(s.templates) > 0 || s.done) && hasHad(func(d *deployment) int32 { return g.podsAt(step, d.replicas) })).
			unless("it ran the release before, and is within its maxUnavailable", ranBefore && hasHad((*deployment).floor)).
			unless("it ran the release before, and its cache has yet to show that the pods are lost", ranBefore && s.seemedToServe).
			orFail("the Gate passed step %d of %s, but %s never had its pods available: %s", step, gate.Attempt, c.name, c.deployment.latest())
		s.expect(groupIsReady, w.ledger.shown.Clusters[c.name].Live).
			orFail("the Gate passed step %d on a report of %s, whose Lease has expired", step, c.name)
	}
}

func (w *world) checkPause(a *attempt, g *group, step int32, gate *fleet.GateSpec) {
	pause := g.Pause
	switch {
	case step < g.promotion():
		pause = &g.steps[step-1].Pause
	case !a.endsWave(g):
		return
	case pause != nil && pause.Duration == nil, w.isUnprovenFirstWave(a, g.wave, gate):
		w.expect(pausesAreKept, w.hasDecided(a, fleet.DecisionSpec{Action: fleet.ActionApprove, Wave: g.Name, Step: step})).
			orFail("wave %s was passed with no approval", g.Name)
		return
	}
	// As in Kruise Rollouts, a last step of 100% has no pause.
	isFull := step == g.promotion()-1 && g.style != rollouts.StyleBlueGreen && g.steps[step-1].Replicas.StrVal == "100%"
	taking := g.takingPart(gate)
	if pause == nil || isFull || len(taking) == 0 {
		return
	}
	isKept := w.hasDecided(a, fleet.DecisionSpec{Action: fleet.ActionApprove, Wave: g.Name, Step: step})
	if pause.Duration != nil {
		isKept = isKept || w.hasDecided(a, fleet.DecisionSpec{Action: fleet.ActionExpedite}) || w.now.Sub(a.movedAt) >= time.Duration(*pause.Duration)*time.Second
	}
	w.expect(pausesAreKept, isKept).
		unless(noNewPods, !slices.ContainsFunc(taking, func(s *seat) bool { return s.hasNewPodsAt(step) })).
		orFail("step %d of wave %s was passed after %s, in spite of its pause %s", step, g.Name, w.now.Sub(a.movedAt), describePause(pause))
}

// isUnprovenFirstWave reports whether no cluster of the first wave has run a pod of the release, and the fleet still has some of the Plan.
func (w *world) isUnprovenFirstWave(a *attempt, own *wave, gate *fleet.GateSpec) bool {
	mayHavePods := func(s *seat) bool {
		return !s.isHeldBy(gate) && !saysZeroReplicas(w.shownReport(s))
	}
	isMember := func(s *seat) bool {
		_, exists := w.ledger.shown.Clusters[s.cluster.name]
		return exists
	}
	return own == a.groups[0].wave && !slices.ContainsFunc(own.members, mayHavePods) && slices.ContainsFunc(slices.Collect(maps.Values(a.seats)), isMember)
}

// saysZeroReplicas is false of a member that may have yet to read its workload.
func saysZeroReplicas(report fleet.AssignmentStatus) bool {
	return report.Replicas == 0 && (report.Armed || report.Step > 0)
}

// checkPlanHasEveryWave keeps a wave's approval from being lost with the wave.
func (w *world) checkPlanHasEveryWave(plan *fleet.PlanSpec) {
	for _, wave := range w.ledger.shown.FleetRollout.Spec.Waves {
		isPlanned := slices.ContainsFunc(plan.Waves, func(planned fleet.PlannedWave) bool { return strings.HasPrefix(planned.Name, wave.Name) })
		w.expect(pausesAreKept, isPlanned).orFail("the Plan of %s lacks wave %s", plan.Attempt, wave.Name)
	}
}

func (g *group) takingPart(gate *fleet.GateSpec) []*seat {
	return slices.DeleteFunc(slices.Clone(g.seats), func(s *seat) bool { return s.held || s.isHeldBy(gate) })
}

// hasNewPodsAt reports whether the member is at a step, with pods that it did not have before the attempt.
func (s *seat) hasNewPodsAt(step int32) bool {
	// A wave that starts over may have a member that had finished meanwhile.
	hasPassed := s.done && s.opened == s.wave.promotion() && step < s.opened
	return s.began && !hasPassed && !s.hadItAlready && !s.had(atZeroReplicas, workloadMissing)
}
