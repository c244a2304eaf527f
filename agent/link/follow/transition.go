package follow

import (
	"maps"
	"reflect"

	"github.com/fleetroll/fleetroll/agent/link/state"
)

// A rule returns the next state. It returns the same one if it does not apply.
type rule func(facts) state.Target

// observations bring the state up to date with the workload and the hub, in this order, before its phase is acted on.
var observations = []rule{
	acceptAdmission,
	followReplacedWorkload,
	followRunningTemplate,
	followSuspension,
	followBreakGlass,
	followHubRestore,
	followFleetRollback,
	followUndo,
	claimExternalChange,
}

// maxTransitions is more than the longest chain: Applied, Finished, Failed, Aborting, Reverting, Idle, Finished, Completed.
const maxTransitions = 12

// transition returns the target's next state. It passes through as many phases as the facts allow.
func transition(f facts) state.Target {
	switch mode := f.mode(); {
	case mode == hubRestored:
		// The operator's fix may come and go before the hub has overtaken the member.
		f.State = followBreakGlass(f)
		f.State.Deferred, f.State.Hub.Restored = f.deferred(), true
		return f.State
	case mode == withdrawing && f.Rollout.Spec.Disabled:
		// The member's operator has the workload, so nothing is left to roll back.
		return state.Target{Name: f.State.Name, Phase: state.Idle}
	case mode == noRollout && f.isPlugin() && f.State.Phase == state.Applied:
		// The template has gone with the Rollout, so the attempt has to begin again.
		return startRollback(f, state.ScopeAttempt)
	case mode != following && mode != withdrawing:
		return f.State
	}

	for _, observe := range observations {
		f.State = observe(f)
	}
	// Once a revision is forgotten, the next pass asks the pods what the baseline is, before anything begins from it.
	if f.Input.State.IsOnBaseline() || !f.State.IsOnBaseline() {
		f.State = advanceAll(f)
	}
	f.State.Deferred = f.templateToDefer()
	f.State = followHistory(f)
	f.State = keepReportedBaseline(f)
	return recordSerial(f)
}

func advanceAll(f facts) state.Target {
	for range maxTransitions {
		phase := f.State.Phase
		if f.State = acceptAdmission(f.with(advance(f))); f.State.Phase == phase {
			break
		}
	}
	return f.State
}

// advance makes at most one change of phase.
func advance(f facts) state.Target {
	switch f.State.Phase {
	case state.Idle, state.Completed:
		return fromIdle(f)
	case state.Granted:
		return fromGranted(f)
	case state.Applied:
		return fromApplied(f)
	case state.Failed:
		return fromFailed(f)
	case state.Finished:
		return fromFinished(f)
	case state.Aborting:
		return fromAborting(f)
	case state.Reverting:
		return fromReverting(f)
	default:
		return fromBreakGlass(f)
	}
}

// acceptAdmission knows a template by what admission stores, and not by what the link sent. If a sidecar
// injector has been upgraded, a rollback to [app:v1, proxy:1] would store [app:v1, proxy:2].
// That is the baseline now, and must not look like another tool's change.
func acceptAdmission(f facts) state.Target {
	s := f.State
	// At rest the pods say what the baseline is. And a rollback to which admission gives the release's images again has not landed.
	isUndone := s.Phase.IsRollingBack() && f.Admitted == s.Attempt.Template && !maps.Equal(f.Templates[f.Sent].Images, f.Templates[f.Admitted].Images)
	isMoot := s.Phase.IsAtRest() || isUndone
	if f.Sent == f.Admitted || isMoot {
		return s
	}
	return s.Renamed(f.Sent, f.Admitted)
}

// followReplacedWorkload forgets a revision that the workload no longer has, though no release has replaced it. Either nothing held
// the change, as when the workload is made anew, or its tool has gone back to the baseline. The member has to run the attempt again to count as done.
func followReplacedWorkload(f facts) state.Target {
	s, w := f.State, f.Workload
	if s.IsOnBaseline() || !s.Phase.IsAtRest() && !f.isOvertaken() || !f.isStableReplaced() {
		return s
	}
	if f.hasFailed() {
		// At rest it would begin the attempt again.
		s.Phase = state.Failed
		return s
	}
	s.Phase, s.Attempt = state.Idle, withoutRevision(s.Attempt)
	if !f.hasTemplate(s.Interim.Template) {
		s.Interim = state.Revision{}
	}
	if w.Hold != nil && f.isBackOnBaseline() || w.Template == s.Baseline(0).Template && !w.AllUpdated {
		// Pods of the release may be left.
		s.Phase, s.Rollback = state.Aborting, state.ScopeFleet
	}
	return s
}

func (f facts) isStableReplaced() bool {
	w, stable := f.Workload, f.State.Stable().Template
	switch {
	case f.hasTemplate(stable):
		return false
	case f.isBackOnBaseline():
		return true
	case w.Template == f.State.Attempt.External && !w.AllUpdated:
		// It had that template when it began, and its pods have yet to take over.
		return false
	default:
		return w.Hold == nil || NeedsRunningTemplate(f.Input) && !f.isRestartOf(f.Running, stable)
	}
}

// isBackOnBaseline reports whether a tool has reverted a revision that no attempt keeps in force.
func (f facts) isBackOnBaseline() bool {
	s := f.State
	baseline, isCompleted := s.Baseline(0).Template, s.Phase == state.Finished && f.hasFleetCompleted()
	return (f.Workload.Template == baseline || f.isHeldFrom(baseline) && s.Stable().Template != baseline) && !f.isInAttempt() && !isCompleted
}

// isOvertaken reports whether a change that was rolling when the attempt began has taken over before the link's write.
func (f facts) isOvertaken() bool {
	attempt, w := f.State.Attempt, f.Workload
	isUnwritten := f.State.Phase == state.Granted && attempt.Source == state.SourceHub && !attempt.RollbackInterrupted
	return isUnwritten && w.Hold == nil && w.Complete && f.hasTemplate(attempt.External)
}

// followRunningTemplate makes part of the baseline whatever needs no grant, such as a restart.
// A change that nothing has held becomes the baseline only once its pods have taken over.
func followRunningTemplate(f facts) state.Target {
	if !f.Input.State.IsOnBaseline() {
		return f.State
	}
	baseline := f.State.Baseline(0)
	baseline.PluginConfig = state.PluginConfig(&f.Rollout.Spec)
	switch {
	case f.Workload.Hold == nil && f.hasTemplate(f.Running):
		baseline.Template = f.Workload.Template
		if f.deferred() == "" {
			baseline.RolloutID = f.rolloutID()
		}
	case f.isHeldFrom(baseline.Template) && f.isRestartOf(f.Running, baseline.Template):
		// The baseline is a restart that had got no pod when the hold began.
	case f.Workload.Hold != nil || baseline.Template == "":
		baseline.Template = f.Running
	}
	return f.State.WithBaseline(baseline)
}

// followSuspension forgets a failure, so that the member can try again once it is resumed.
func followSuspension(f facts) state.Target {
	s := f.State
	if f.spec.Suspended && s.Attempt.ID == f.spec.Attempt {
		s.Attempt.Failure = ""
	}
	return s
}

// recordSerial saves the Gate's serial with each change that is made on the Gate's word.
func recordSerial(f facts) state.Target {
	s := f.State
	if f.gate == nil || f.gate.Serial <= s.Hub.Serial {
		return s
	}
	if !reflect.DeepEqual(s, f.Input.State) || !reflect.DeepEqual(new(grant(f)), f.Rollout.Spec.Grant) {
		s.Hub.Serial = f.gate.Serial
	}
	return s
}
