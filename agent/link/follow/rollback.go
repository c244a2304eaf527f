package follow

import (
	"github.com/fleetroll/fleetroll/agent/link/state"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// rollbackScope also goes past an interim revision if a tool has put the baseline back, as the last writer wins.
func (f facts) rollbackScope() state.Scope {
	s := f.State
	isReverted := s.Interim.Template != "" && f.Workload.Template == s.Baseline(0).Template && f.Workload.Template != s.Attempt.Template
	if f.hasFleetRolledBack() || isReverted {
		return state.ScopeFleet
	}
	return state.ScopeAttempt
}

// startRollback also widens a rollback that is under way.
func startRollback(f facts, scope state.Scope) state.Target {
	s := keepAsInterim(f.State)
	if s.Phase != state.Reverting || s.Interim.Template != "" {
		s.Phase = state.Aborting
	}
	s.Rollback = scope
	// What the fleet has rolled back must not start an attempt by itself when its tool applies it again.
	external := f.with(s).latestExternal()
	if scope == state.ScopeFleet && external != "" && (external == s.Attempt.Template || external == s.Interim.Template) {
		s.Claim = state.Claim{Template: external, Attempt: s.Attempt.ID, RolledBack: true}
	}
	return s
}

func fromAborting(f facts) state.Target {
	s := f.State
	switch {
	case f.isAbortEnough() && f.isDrained() && f.isGrantRevoked():
		return endRollback(s)
	case f.Workload.Template == s.RollbackTarget().Template, f.mustRevert() && f.mayRevert() && !f.isRollbackBlocked():
		s.Phase = state.Reverting
		return s
	default:
		return interruptRollback(f)
	}
}

func fromReverting(f facts) state.Target {
	if f.Workload.Template == f.State.RollbackTarget().Template {
		// The mark may be one that only the attempt names.
		f.State.Deferred = f.deferred()
		f.State = forgetReverted(f.State)
	}
	// Serving, not complete: pods that were missing before the release must not keep earlier waves waiting.
	// Under a Rollout that is being deleted, the hold may end before an extra canary has gone.
	isBack := f.hasRollbackReplacedAllPods() && f.Workload.Serving && f.Rollout.DeletionTimestamp.IsZero()
	// The workload's own controller can finish what a withdrawal has waited for in vain. A plugin's resource has none.
	isLeftToController := f.spec.Withdrawn && f.hasTimedOut() && f.isHandedBack() && (!f.isPlugin() || f.Rollout.Status.Phase != rollouts.PhaseProgressing)
	if (isBack || isLeftToController) && f.isGrantRevoked() {
		return endRollback(f.State)
	}
	return interruptRollback(f)
}

// isGrantRevoked must be true before a rollback ends. Under a grant that is left, the template would be released if its tool wrote it again.
func (f facts) isGrantRevoked() bool {
	return f.storedGrant().Mode != rollouts.GrantAdvance
}

// forgetReverted drops the templates that the workload has lost. If one comes again, another tool has written it.
func forgetReverted(s state.Target) state.Target {
	if s.Rollback == state.ScopeFleet {
		s.Interim = state.Revision{}
	}
	reverted := s.Attempt
	s.Attempt = withoutRevision(reverted)
	if s.Interim.Template != "" && s.Deferred != "" && s.Deferred == reverted.Deferred {
		// After a retry the mark has the interim revision's images, which the fleet may still roll back.
		s.Attempt.External, s.Attempt.Deferred = reverted.External, reverted.Deferred
	}
	return s
}

func endRollback(s state.Target) state.Target {
	s = forgetReverted(s)
	s.Phase, s.Rollback = state.Idle, ""
	return s
}

// interruptRollback begins the next attempt before a rollback has ended, if that may never end. Otherwise it waits, as the next
// release could take the pods that are left for its stable ones. A hold from the rollback's target knows better, and replaces them itself.
func interruptRollback(f facts) state.Target {
	s := f.State
	isLeftToEngine := s.Phase == state.Aborting && s.Attempt.ID != f.spec.Attempt && f.isHeldFrom(s.RollbackTarget().Template) &&
		(f.spec.Change == nil || f.hasChange())
	if isLeftToEngine || f.hasRollbackReplacedAllPods() || f.hasMissingRefs(s.RollbackTarget().Template) || f.hasTimedOut() {
		return beginIfOpen(f)
	}
	return f.State
}

// isAbortEnough reports whether the engine can roll back with the held template left where it is. That is so
// for another tool's change that may still be released: v3, say, which has arrived while v2 was at its first step.
func (f facts) isAbortEnough() bool {
	s, held := f.State, f.Workload.Template
	hasKeptOtherPods := NeedsRunningTemplate(f.Input) && f.isDrained() && !f.isRestartOf(f.Running, s.RollbackTarget().Template)
	return f.isHeldFrom(s.RollbackTarget().Template) && !hasKeptOtherPods && !s.Attempt.RollbackInterrupted && f.latestExternal() == held && !f.isRejected(held)
}

// mustRevert is also true of an abort that does not end, if only a hand-back lets the next attempt have its style or routing.
func (f facts) mustRevert() bool {
	return !f.isAbortEnough() || f.hasTimedOut() && f.isStrategyFrozen()
}

// isDrained reports whether the engine has only stable pods left under the hold.
func (f facts) isDrained() bool {
	release, isCurrent := f.engineRelease()
	if f.Workload.Template == f.State.Attempt.Template {
		return isCurrent && release.CurrentStepState == rollouts.StepAborted
	}
	// Any other template has a grant of zero, under which the engine drains every revision but the stable one.
	return isCurrent && release.NotReadySince == nil
}

// mayRevert reports whether it is time to write the earlier template.
func (f facts) mayRevert() bool {
	s := f.State
	switch {
	case f.spec.Withdrawn:
		return true
	case f.isFleetRollingBack():
		return f.isWavesTurn()
	default:
		// The pods go first, while the hold still knows the stable revision.
		return !f.isHeldFrom(s.RollbackTarget().Template) || f.Workload.Template != s.Attempt.Template || f.isDrained() || f.hasTimedOut()
	}
}

// isRollbackBlocked reports whether the earlier template would trade running pods for ones that cannot start.
// Under a hold from that template, the engine knows whether any pod has to start, and waits if so.
func (f facts) isRollbackBlocked() bool {
	target := f.State.RollbackTarget().Template
	return f.hasMissingRefs(target) && !f.isHeldFrom(target)
}

// isHandedBack reports whether the workload has the revision that the rollback leads to, and no hold.
func (f facts) isHandedBack() bool {
	target := f.State.RollbackTarget()
	return f.Workload.Template == target.Template && f.Workload.Hold == nil && state.PluginConfig(&f.Rollout.Spec) == target.PluginConfig
}

func (f facts) hasRollbackReplacedAllPods() bool {
	return f.isHandedBack() && f.Workload.AllUpdated
}

// hasRollbackAhead reports whether the target would have to roll back, if it had its workload and its Rollout.
func (f facts) hasRollbackAhead() bool {
	s := f.State
	isUnknown := s.Phase == "" || LostBaseline(f.Input) != "" && f.mode() == noWorkload
	return isUnknown || s.Phase.IsInFlight() || s.Phase.IsRollingBack() || !s.IsOnBaseline() && f.hasFleetRolledBack() || f.isBaselineUndone()
}
