// Package waves moves the Gate's cursor through a Plan: (Plan, Gate, members) -> (Gate, Wait).
//
// An Attempt is a value. Its methods and the rules in rules.go only ask, and a transition returns a new Attempt.
package waves

import (
	"bytes"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

type (
	member  = snapshot.Member
	members = snapshot.Members
)

// Stage is where an attempt is. The Plan's outcome and the Gate's direction store it.
type Stage string

// The stages. RolledBack is that of the outcome Failed too.
const (
	Progressing Stage = "Progressing"
	RollingBack Stage = "RollingBack"
	Succeeded   Stage = "Succeeded"
	RolledBack  Stage = "RolledBack"
)

// Result is where one pass leaves the latest attempt.
type Result struct {
	// Attempt has the next Gate, and the next status of the Plan. It is nil before the first release.
	Attempt *Attempt
	// CatchUp is the last completed attempt, if members are admitted to it after a later one was rolled back.
	CatchUp *Attempt
	// Wait is nil if nothing is in flight.
	Wait *Wait
	// Queries are the hub's own measurements that are due.
	Queries []analysis.Query
	// RequeueAfter is the time after which the Result changes by itself, or 0 for never.
	RequeueAfter time.Duration
}

// Steer moves the cursor as far as the reports allow.
func Steer(s *snapshot.Snapshot, h history.History) Result {
	if len(h) == 0 {
		return Result{Wait: awaitAdoption(s)}
	}
	a := openLatest(s, h)
	if wait := awaitRestoreAnswer(a, h); wait != nil {
		return result(a, wait)
	}
	switch a.Stage() {
	case Progressing:
		return progress(withOrders(a))
	case RollingBack:
		return rollBack(a)
	case Succeeded:
		return catchUp(withOrders(a))
	default:
		return catchUpAfterRollback(a, h.LastSucceeded())
	}
}

func result(a Attempt, wait *Wait) Result {
	r := Result{Attempt: &a, Wait: wait}
	if a.measured != nil {
		r.Queries, r.RequeueAfter = a.measured.queries, a.measured.requeueAfter
	}
	if wait != nil && !wait.Until.IsZero() {
		r.RequeueAfter = timing.Sooner(r.RequeueAfter, wait.Until.Sub(a.hub.Now))
	}
	return r
}

// withOrders puts in the Gate what people have asked for, as members behind the cursor time their own steps.
func withOrders(a Attempt) Attempt {
	a.Gate.Paused = a.hub.Spec.Paused || history.Pause(a.Status) != nil
	a.Gate.Expedited = history.Taken(a.Status, fleet.ActionExpedite) != nil
	return a
}

func progress(a Attempt) Result {
	a.Status.Cause = nil
	if a.isAborted() || a.IsChangeWithdrawn() {
		return rollBack(startRollback(a))
	}
	// An excluded member drops its new pods, which onFailure: Pause is to keep for a person to see.
	if first(a, failureRules) == nil {
		a = excludeAbsent(addLateJoiners(a))
	}
	a = measure(a)
	if failure := first(a, failureRules); failure != nil {
		return fail(a, failure)
	}
	if wait := first(a, stopRules); wait != nil {
		return result(a, wait)
	}
	a, wait := advance(a)
	if wait == nil {
		// The outcome must be recorded before anyone is admitted, or Partial would be lost.
		return result(a, nil)
	}
	admitted, nextWindow := admit(a)
	if !bytes.Equal(admitted.Gate.Held, a.Gate.Held) {
		admitted.measured = nil
		a, wait = advance(admitted)
	}
	r := result(a, wait)
	r.RequeueAfter = timing.Sooner(r.RequeueAfter, nextWindow)
	return r
}

func fail(a Attempt, failure *Wait) Result {
	if a.hub.Spec.OnFailure == rollouts.FailurePolicyPause {
		a.Gate.Paused = true
		return result(a, failure)
	}
	if failure.Reason == ClusterFailed {
		a.Status.Cause = new(failure.Members[0].Failure())
	}
	return rollBack(startRollback(a))
}

// advance opens steps until a rule says to wait, or the cursor is past the last group.
func advance(a Attempt) (Attempt, *Wait) {
	for a.Gate.Group < length(a.groups) {
		if a.Gate.Step == 0 {
			if wait := first(a, openingRules); wait != nil {
				return a, wait
			}
			a = nextStep(a)
			continue
		}
		if a.isAtPromotion() && a.Wave().Members.Where(snapshot.In(fleet.MemberProgressing)).Any(a.hasRestartedPause) {
			// A cluster that had finished has crashed. At a step, each member restarts the pause itself.
			a.Gate.PauseStartTime = nil
		}
		if wait := first(a, readyRules); wait != nil {
			return a, wait
		}
		if a.timedPause() > 0 {
			a.Gate.PauseStartTime = a.pauseStart()
		}
		if wait := first(a, leavingRules); wait != nil {
			return a, wait
		}
		a = nextStep(exclude(a, a.NotReady()))
	}
	return exclude(a, a.Members.Where(isUnfinished)), nil
}

func nextStep(a Attempt) Attempt {
	if a.isAtPromotion() {
		return moveTo(a, a.Gate.Group+1, 0)
	}
	a.Gate.Opened = a.Gate.Group + 1
	return moveTo(a, a.Gate.Group, a.Gate.Step+1)
}

// moveTo moves the cursor, and forgets what was timed and measured where it was.
func moveTo(a Attempt, group, step int32) Attempt {
	a.Gate.Group, a.Gate.Step, a.Gate.PauseStartTime, a.Gate.Sampling, a.measured = group, step, nil, nil, nil
	return a
}

// Observe returns what the stored Gate shows of its attempt, if that is running.
func Observe(s *snapshot.Snapshot) history.Progress {
	plan := history.History(s.Plans).Of(s.Gate)
	if plan == nil || plan.Status.Outcome != "" {
		return history.Progress{}
	}
	a := Open(s, plan, *s.Gate)
	if a.Stage() == RollingBack {
		started := fleet.Entry{Type: fleet.EntryRollbackStarted, Reason: a.RollbackReason(), Cause: a.Cause()}
		return history.Progress{Outcome: a.Outcome(), Cause: started.Cause, Transitions: []fleet.Entry{started}}
	}
	seen := history.Progress{Outcome: a.Outcome(), Cause: a.Status.Cause}
	for _, w := range a.Waves[:len(a.Spec.Waves)] {
		if w.lastGroup < a.Gate.Group {
			seen.Transitions = append(seen.Transitions, fleet.Entry{Type: fleet.EntryWaveCompleted, Wave: w.Name})
		}
	}
	return seen
}
