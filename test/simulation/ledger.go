package simulation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// ledger is what has really happened. It outlasts a restore of the hub, and reads
// Plans and Gates by itself, so that it shares no mistake with the planners.
type ledger struct {
	attempts map[string]*attempt
	// latest is the last attempt that has begun.
	latest *attempt
	// shown is what the simulation gave to the hub's last pass, and shownAt the true time of that.
	shown   snapshot.Input
	shownAt time.Time
	isGated bool
	// progressAt is when a workload, a grant, or the FleetRollout's phase or reason, last changed.
	progressAt time.Time
	// rounds are those of a pooled ratio, by their number.
	rounds map[int64]round
	// askedAt orders what people have asked for: each release by its id, and each retry by the attempt retried.
	askedAt   map[string]int
	requests  int
	decisions []fleet.Decision
}

func (l *ledger) freshAttempt() string {
	return fmt.Sprint("try", len(l.attempts)+1)
}

func (l *ledger) noteRequest(name string) {
	l.requests++
	l.askedAt[name] = l.requests
}

func (l *ledger) noteHubJump(jump time.Duration) {
	for _, a := range l.attempts {
		a.movedAt, a.movedAtBackup = a.movedAt.Add(-max(0, jump)), a.movedAtBackup.Add(-max(0, jump))
	}
}

// noteRollback notes that the fleet rolls back an attempt, and so those that it has superseded, and those after it that a restore has lost.
func (l *ledger) noteRollback(last *attempt) {
	for _, a := range l.attempts {
		a.rolledBack = a.rolledBack || a == last || !a.completed && (a.spec.Sequence < last.spec.Sequence || a.isLost)
	}
}

func (w *world) notePlan(before, after *fleet.Plan) {
	if before == nil {
		w.ledger.latest = w.newAttempt(&after.Spec)
		w.ledger.attempts[after.Spec.Attempt] = w.ledger.latest
		for _, undone := range after.Spec.Undoes {
			a := w.ledger.attempts[undone]
			a.undoneAt, a.rolledBack = w.now, true
		}
		return
	}
	a := w.ledger.attempts[after.Spec.Attempt]
	if a.status = after.Status; a.status.Outcome.TurnedBack() {
		w.ledger.noteRollback(a)
	}
	for i, late := range after.Status.Latecomers {
		if a.seats[late.Cluster] == nil || a.spansARestore() {
			a.seatLatecomer(w.cluster(late.Cluster), late.Wave, int32(i))
		}
	}
	for _, failed := range after.Status.Failed {
		if s := a.seats[failed]; !s.failed {
			s.checkCatchUpFailure()
			s.failed = true
		}
	}
	if after.Status.Outcome.Kept() && !a.completed {
		a.completed = true
		for _, s := range a.seats {
			if a.spec.Change == nil {
				s.cluster.facts.wanted = ""
			}
		}
	}
}

func (w *world) cluster(name string) *cluster {
	return w.clusters[name[0]-'a']
}

func (w *world) noteGate(before, after *fleet.GateSpec) {
	a := w.ledger.attempts[after.Attempt]
	if before == nil || before.Attempt != after.Attempt || before.Group != after.Group || before.Step != after.Step {
		a.movedAt, w.ledger.progressAt = w.ledger.shownAt, w.now
	}
	if after.Direction == fleet.DirectionBack {
		w.ledger.noteRollback(a)
	}
	w.noteRounds(after)
	for _, s := range a.seats {
		step := s.stepIn(after)
		if step != s.openStep {
			w.ledger.progressAt = w.now
		}
		s.held, s.open, s.opened = s.isHeldBy(after), step > 0, max(s.opened, step)
		s.openStep = step
		s.wasHeld, s.wasTakenOut = s.wasHeld || s.held, s.wasTakenOut || s.held && w.isTakenOut(s)
		if !s.recalled && after.Direction == fleet.DirectionBack && s.Group >= after.Group {
			s.recalled, s.recalledAt = true, w.now
		}
	}
}

// noteRestore takes what the ledger knows of the hub back to the copy. What the members have done stays.
func (w *world) noteRestore() {
	w.hub.incidents.note(hubRestored)
	for _, c := range w.clusters {
		c.noteOrphan()
	}
	for _, a := range w.ledger.attempts {
		a.isLost = true
	}
	for _, stored := range w.hub.plans {
		if plan := stored.latest(); plan != nil {
			a := w.ledger.attempts[plan.Spec.Attempt]
			a.isLost = false
			a.status, a.movedAt, w.ledger.latest = plan.Status, a.movedAtBackup, a
		}
	}
	for name, a := range w.ledger.attempts {
		gate := w.hub.gate.latest().For(name)
		if gate == nil || gate.Attempt != name {
			continue
		}
		for _, s := range a.seats {
			s.held, s.open, s.openStep = s.isHeldBy(gate), s.stepIn(gate) > 0, s.stepIn(gate)
		}
	}
}

// hasDecided reports whether the hub has such a Decision on the attempt.
func (w *world) hasDecided(a *attempt, wanted fleet.DecisionSpec) bool {
	return includes(*w.hub.decisions.latest(), a, wanted)
}

// hasEverDecided counts those too that a restore has lost.
func (w *world) hasEverDecided(a *attempt, wanted fleet.DecisionSpec) bool {
	return includes(w.ledger.decisions, a, wanted)
}

func includes(decisions []fleet.Decision, a *attempt, wanted fleet.DecisionSpec) bool {
	return slices.ContainsFunc(decisions, func(decision fleet.Decision) bool {
		spec := decision.Spec
		return spec.Attempt == a.spec.Attempt && spec.Action == wanted.Action && spec.Wave == wanted.Wave && spec.Step == wanted.Step &&
			reflect.DeepEqual(spec.ClusterSelector, wanted.ClusterSelector)
	})
}

// seatIn returns nil if the cluster has no seat in the attempt.
func (c *cluster) seatIn(attempt string) *seat {
	// A grant numbers the rounds of an attempt.
	attempt, _, _ = strings.Cut(attempt, ".")
	if a := c.world.ledger.attempts[attempt]; a != nil {
		return a.seats[c.name]
	}
	return nil
}
