package follow

import (
	"time"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// wait is something that the link times against the progress deadline. It times no step: the engine does.
type wait int

const (
	noWait wait = iota
	// waitToBegin is for the engine to be ready.
	waitToBegin
	// waitForEarlierRollback is for one that must end before the attempt begins.
	waitForEarlierRollback
	// waitToWrite is for a write of the release's template that fails, or that the workload is not ready for.
	waitToWrite
	// waitForPods is for the pods of a release that the engine is done with, or never had.
	waitForPods
	// waitForDeletion is for a Rollout that someone has deleted in mid-release to go, so that the link can make it again.
	waitForDeletion
	// waitForSource is for the metric source to answer the hub's request for samples without an error.
	waitForSource
	// waitToRollBack runs from the member's turn in a rollback, or from its withdrawal.
	waitToRollBack
	// waitToLetGo is for the engine to remove the pods that a withdrawal's rollback has left under another tool's change.
	waitToLetGo
)

// Timer times one wait of one attempt.
type Timer struct {
	attempt string
	wait    wait
	since   time.Time
	// isRestarted is true once timerOfPods has had its one turn.
	isRestarted bool
}

// Resume returns the Memory of an agent that has just started. Each wait begins anew, but a rollback that is stuck stays so.
func Resume(report fleet.AssignmentStatus) Memory {
	memory := Memory{LastReport: report}
	if report.State == fleet.MemberStuck && report.NotReadySince != nil {
		memory.Timer = Timer{attempt: report.Attempt, wait: waitToRollBack, since: report.NotReadySince.Time, isRestarted: true}
	}
	return memory
}

// wait returns what the target is waiting for.
func (f facts) wait() wait {
	switch mode := f.mode(); {
	case mode == withdrawing && f.Rollout.IsActive() && f.hasRollbackAhead():
		return waitToRollBack
	case mode == withdrawing && f.Rollout.IsActive():
		return waitToLetGo
	case mode == following:
		return f.waitInPhase()
	case mode != hubRestored && f.isWavesTurn() && f.isRollbackOutOfReach():
		return waitToRollBack
	default:
		return noWait
	}
}

func (f facts) waitInPhase() wait {
	switch phase := f.State.Phase; {
	case phase.IsRollingBack() && f.isWavesTurn():
		return waitToRollBack
	case phase.IsRollingBack() && f.mayBegin():
		return waitForEarlierRollback
	case phase != state.BrokeGlass && f.mayBegin() && !f.isEngineReady() && !f.gate.Paused:
		return waitToBegin
	case f.isInAttempt() && f.State.Attempt.Failure == "":
		return f.waitInAttempt()
	default:
		return noWait
	}
}

func (f facts) waitInAttempt() wait {
	phase := f.State.Phase
	isRollingUnheld := phase == state.Applied && f.hasRelease() && f.Workload.Hold == nil && !f.isTimedByEngine()
	switch {
	case phase == state.Granted && (f.LastError != "" || !f.isObserved()):
		return waitToWrite
	case phase == state.Applied && f.Rollout.Status.Phase == rollouts.PhaseTerminating && !f.gate.Paused:
		return waitForDeletion
	case isRollingUnheld && !f.gate.Paused, f.isDegraded() && !f.spec.Suspended:
		return waitForPods
	case f.isSourceDown():
		return waitForSource
	default:
		return noWait
	}
}

// isTimedByEngine is false while the engine ends an earlier release, whose deadline may have passed before the attempt began.
func (f facts) isTimedByEngine() bool {
	status := &f.Rollout.Status
	return status.Phase == rollouts.PhaseProgressing && status.Release().Attempt == grantName(f.State.Attempt)
}

// isRollbackOutOfReach reports whether the target has to roll back, and lacks its Rollout or access to its workload.
// A workload that does not exist has no pods to roll back.
func (f facts) isRollbackOutOfReach() bool {
	return f.hasRollbackAhead() && !f.isWorkloadMissing()
}

// timer returns the running Timer, which begins anew with each wait.
func (f facts) timer() Timer {
	wait := f.wait()
	switch {
	case wait == noWait:
		return Timer{}
	case f.Timer.attempt == f.spec.Attempt && f.Timer.wait == wait:
		return f.Timer
	default:
		return Timer{attempt: f.spec.Attempt, wait: wait, since: timing.Stamp(f.Now).Time}
	}
}

// timerOfPods gives the pods of a rollback a deadline of their own, however long its template had to wait.
// It does so once, as a write that never lands must still time out.
func (f facts) timerOfPods() Timer {
	timer := f.timer()
	if timer.wait != waitToRollBack || timer.isRestarted || f.LastError != "" || desired(f).Write == nil {
		return f.Timer
	}
	timer.since, timer.isRestarted = timing.Stamp(f.Now).Time, true
	return timer
}

func (f facts) deadline() time.Duration {
	if seconds := f.spec.Rollout.ProgressDeadlineSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return 0
}

// timeLeft is 0 if nothing is timed, or the time is up. After a rollback has used up a deadline, the engine has one of its own to get ready.
func (f facts) timeLeft() time.Duration {
	timer := f.timer()
	if timer.wait == noWait || f.deadline() == 0 {
		return 0
	}
	left := timer.since.Add(f.deadline()).Sub(f.Now)
	if left <= 0 && timer.wait == waitForEarlierRollback {
		left += f.deadline()
	}
	return max(0, left)
}

func (f facts) hasTimedOut() bool {
	timer := f.timer()
	return timer.wait != noWait && f.deadline() > 0 && !f.Now.Before(timer.since.Add(f.deadline()))
}
