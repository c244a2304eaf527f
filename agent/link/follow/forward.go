package follow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// mayBegin reports whether a step of an attempt is open that the target is not in.
func (f facts) mayBegin() bool {
	return f.openStep() > 0 && !f.isInAttempt() && f.obstacle() == noObstacle && !f.awaitsComparison()
}

// isObserved waits for the workload's controller, or under a hold for the engine.
// A workload that was just made has no revision yet, and a release would get all its pods.
func (f facts) isObserved() bool {
	if f.Workload.Hold == nil {
		return f.Workload.Observed
	}
	release, isCurrent := f.engineRelease()
	return f.Workload.Available > 0 || isCurrent && release.StableRevision != ""
}

func (f facts) isEngineReady() bool {
	return f.isObserved() && (f.isIntercepting() || f.isPluginCreating()) && !f.isStrategyFrozen() && !f.hasStrayPods()
}

// hasStrayPods reports whether a member with nothing to release may still have pods of an abandoned revision, and so is not done.
func (f facts) hasStrayPods() bool {
	w := f.Workload
	if f.spec.Change == nil || f.hasChange() || f.lacksChange() || w.Hold == nil {
		return false
	}
	if w.Template == f.State.Stable().Template {
		return !w.AllUpdated
	}
	return !f.isHeldFrom(w.Template) && !f.isDrained()
}

// isPluginCreating reports whether a plugin waits for the first pods of its resource. They may never turn ready, and the release may be the fix.
func (f facts) isPluginCreating() bool {
	answers := f.Rollout.Status.Release().ResourcePluginStatus
	// Until its record has been read, the hub would take it for scaled to zero.
	return f.Rollout.IsActive() && len(f.State.Baselines) > 0 && f.Workload.Replicas > 0 && slices.ContainsFunc(answers, func(answer rollouts.ResourcePluginStatus) bool {
		return answer.Operation == rollouts.PluginCreate && answer.Phase == rollouts.PluginRunning
	})
}

func fromIdle(f facts) state.Target {
	if f.State.Interim.Template != "" && f.hasFleetRolledBack() {
		return startRollback(f, state.ScopeFleet)
	}
	return beginIfOpen(f)
}

// beginIfOpen enters the Assignment's attempt. An engine that is not ready for it has until the deadline.
func beginIfOpen(f facts) state.Target {
	if !f.mayBegin() || !f.isEngineReady() && (f.timeLeft() > 0 || !f.hasTimedOut()) {
		return f.State
	}
	// The hub's copy of the baseline is all that is left if the state is deleted, and goes with the first report of a hold in place.
	// And a rollback need not wait for a member that has never reported on the attempt.
	told := &f.Assignment.Status
	isReported := told.Attempt == f.spec.Attempt && (told.Armed || !f.isIntercepting() && len(told.Baselines) > 0)
	revision, phase := f.release()
	if revision.Template == "" || !isReported {
		return f.State
	}
	s := begin(f, revision, phase)
	if !f.isEngineReady() {
		return fail(s, f.failureToBegin(cmp.Or(f.Rollout.Status.Message, "changes are not held")))
	}
	return s
}

// release returns what the Assignment's attempt releases here, and the phase that it begins in. It is empty if the member lacks that.
func (f facts) release() (state.Revision, state.Phase) {
	w, stable := f.Workload, f.State.Stable()
	external := state.Revision{Template: f.externalChange(), RolloutID: f.rolloutID(), Source: state.SourceExternal}
	switch {
	case f.spec.Change == nil:
		return state.Revision{Template: f.Rendered.Release, RolloutID: f.rolloutID(), Source: state.SourceHub, PluginConfig: state.PluginConfig(&f.spec.Rollout)}, state.Granted
	case f.hasChange() && external.Template == w.Template:
		return external, state.Applied
	case f.hasChange():
		// It is deferred, as after a rollback, and so has to be written.
		return external, state.Granted
	case !f.runsChange() && !f.spec.Change.Unnamed:
		return state.Revision{}, ""
	case w.Hold == nil && w.Template == stable.Template && !f.hasAllPods():
		// The change was not held, as in a new workload, and its pods have yet to come.
		return stable, state.Applied
	default:
		return stable, state.Finished
	}
}

func begin(f facts, revision state.Revision, phase state.Phase) state.Target {
	s, last := keepAsInterim(f.State), f.State.Attempt
	s.Attempt = state.Attempt{
		ReleaseSerial:       f.spec.ReleaseSerial,
		ID:                  f.spec.Attempt,
		Revision:            revision,
		External:            f.externalChange(),
		RollbackInterrupted: s.Phase.IsRollingBack() && !f.hasRollbackReplacedAllPods(),
	}
	if f.hasTemplate(last.Template) || f.defersForAttempt() {
		s.Attempt.External = f.externalOfAttempt()
	} else if s.Interim.Source == state.SourceExternal && f.hasTemplate(s.Interim.Template) {
		s.Attempt.External = cmp.Or(s.Attempt.External, s.Interim.Template)
	}
	s.Attempt.Try = f.nextTry()
	if phase == state.Granted {
		s.Attempt.Replaces, s.Attempt.Deferred = f.Workload.Template, f.changeBesideRelease()
	}
	s.Phase, s.Rollback = phase, ""
	return s
}

// nextTry also counts a try that only the engine or the hold knows of, as after a withdrawal or a deleted state.
func (f facts) nextTry() (try int32) {
	for _, name := range []string{grantName(f.State.Attempt), f.Rollout.Status.Release().Attempt, cmp.Or(f.Workload.Hold, &workload.Hold{}).Attempt} {
		if tried := withGrantName(state.Attempt{}, name); tried.ID == f.spec.Attempt {
			try = max(try, tried.Try+1)
		}
	}
	return try
}

// changeBesideRelease returns what is deferred while a release from the hub runs. Say v2 is released over v1, and a tool
// has added a variable. The cluster runs v2 without it, and then holds v2 with it, for a release of its own.
func (f facts) changeBesideRelease() string {
	change := f.Rendered.Change
	if f.isRejected(f.externalChange()) && f.spec.Change == nil {
		change = f.externalChange()
	}
	if f.isRestartOf(change, f.Rendered.Release) {
		return ""
	}
	return change
}

func fromGranted(f facts) state.Target {
	if w := f.Workload; w.Hold != nil && w.Hold.AsWritten && w.Hold.Attempt == f.State.Attempt.ID && w.Template != f.State.Attempt.Replaces {
		// Admission may have changed between the dry run and the write.
		f.State.Attempt.Template = w.Template
	}
	s := f.State
	isReverted := s.Attempt.Deferred != "" && f.externalOfAttempt() == ""
	switch {
	case f.isGrantBlocked():
		return startRollback(f, f.rollbackScope())
	case f.isWritten():
		s.Phase, s.Attempt.Replaces = state.Applied, ""
		if f.overwritesTool() {
			s.Attempt.External = ""
		}
	case !f.isInAttempt():
		return startRollback(f, f.rollbackScope())
	case f.hasTimedOut():
		return fail(s, f.failureToBegin(cmp.Or(f.LastError, "the workload's controller has yet to see it")))
	case f.Rendered.Release != "" && f.Workload.Template != s.Attempt.Template && (f.Workload.Template != s.Attempt.Replaces || f.Rendered.Release != s.Attempt.Template || isReverted):
		// Another tool has written or reverted since, or admission has changed.
		s.Attempt.Template, s.Attempt.Replaces = f.Rendered.Release, f.Workload.Template
		s.Attempt.External, s.Attempt.Deferred = f.externalChange(), f.changeBesideRelease()
	}
	return s
}

// overwritesTool reports whether another tool had changed only what a release from the hub sets. The release is then the last writer.
func (f facts) overwritesTool() bool {
	attempt := f.State.Attempt
	if attempt.Source != state.SourceHub || attempt.Deferred != "" || f.isRestartOf(attempt.External, attempt.Template) {
		return false
	}
	return f.isPlugin() || differInImagesAlone(f.Templates[f.State.Baseline(0).Template], f.Templates[attempt.External])
}

// isGrantBlocked reports whether the engine has begun a release since the attempt did, and before it got its strategy.
// A grant would then open the steps of the strategy before.
func (f facts) isGrantBlocked() bool {
	return f.storedGrant().Attempt != grantName(f.State.Attempt) && f.isStrategyFrozen()
}

// isWritten reports whether the Rollout has the grant, and the workload has had the template.
func (f facts) isWritten() bool {
	attempt, w := f.State.Attempt, f.Workload
	isUntouched := w.Template == attempt.Replaces && w.Template != f.State.BeforeAttempt().Template
	if attempt.Source == state.SourceExternal && f.deferred() == "" && !isUntouched {
		// Either the link has written the tool's template, or the tool has moved on and must not be overwritten.
		return true
	}
	if f.storedGrant().Attempt != grantName(attempt) {
		return false
	}
	hasStaleMark := attempt.Source == state.SourceHub && f.Deferred != "" && f.Deferred != attempt.Deferred
	// The hold still tells of the link's write after another tool has replaced the template.
	return w.Template == attempt.Template && !hasStaleMark || w.Hold != nil && w.Hold.Attempt == attempt.ID && attempt.Try == 0
}

func fromApplied(f facts) state.Target {
	s, w := f.State, f.Workload
	if f.hasRelease() && w.Hold == nil && f.hasAllPods() {
		s.Phase, s.Attempt.Available = state.Finished, w.Available
		return s
	}
	if !f.isInAttempt() || f.isGrantBlocked() {
		return startRollback(f, f.rollbackScope())
	}
	if failure := f.failure(); failure != "" {
		return fail(s, failure)
	}
	return s
}

// fromFailed waits for the hub: to roll the fleet back, to go on without the member, or for a person.
func fromFailed(f facts) state.Target {
	if f.isInAttempt() {
		return f.State
	}
	return startRollback(f, f.rollbackScope())
}

// fromFinished keeps watch until the fleet has decided. A failure here leaves the pods alone until then.
func fromFinished(f facts) state.Target {
	s := f.State
	switch {
	case s.Attempt.Failure != "" && (f.hasFleetCompleted() || f.isExcluded()):
		// The fleet goes on without the member, so it rolls back alone.
		s.Phase = state.Failed
	case f.hasFleetCompleted():
		return promoteToBaseline(f)
	case f.isInAttempt():
		s.Attempt.Failure = cmp.Or(s.Attempt.Failure, f.failure())
	case f.hasFleetRolledBack():
		return startRollback(f, state.ScopeFleet)
	default:
		// A later attempt has superseded this one. The pods stay until the member's turn in that.
		return beginIfOpen(f)
	}
	return s
}

func fail(s state.Target, failure string) state.Target {
	s.Phase, s.Attempt.Failure = state.Failed, failure
	return s
}

// grantName returns an attempt as the engine knows it. Under the same name, the engine would not start an aborted release again.
func grantName(attempt state.Attempt) string {
	if attempt.Try == 0 {
		return attempt.ID
	}
	return fmt.Sprintf("%s.%d", attempt.ID, attempt.Try)
}
