package follow

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/progress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Desired is what the local Rollout and the workload should be.
type Desired struct {
	// Spec is the local Rollout's. Nil leaves that alone.
	Spec *rollouts.RolloutSpec
	// RemoveBreakGlass asks to remove a stale annotation in the same write.
	RemoveBreakGlass bool
	// Write is nil if the workload has the template and the mark that it should.
	Write *Write
	// DeleteRollout and then DeleteState end a withdrawal.
	DeleteRollout, DeleteState bool
}

// Write puts a template in the workload, and holds it.
type Write struct {
	Template string
	// Attempt is set if the template is a release from the hub. Any other stays the tool's own.
	Attempt string
	// Deferred is what the workload is marked with. Empty removes the mark.
	Deferred string
	// FromIsStable is true if it replaces a template that a rollback has yet to give all pods. The pods that are left must not pass for stable.
	FromIsStable bool
}

// desired returns what the state calls for.
func desired(f facts) Desired {
	switch mode := f.mode(); {
	case f.isWithdrawn():
		return Desired{DeleteState: true}
	case f.mayLetGo():
		return Desired{DeleteRollout: true}
	case mode == following || mode == withdrawing:
		return Desired{Spec: rolloutSpec(f), RemoveBreakGlass: f.isBreakGlassStale(), Write: write(f)}
	case f.hasGrantOutlivedRelease():
		spec := f.Rollout.Spec.DeepCopy()
		spec.Grant = &rollouts.Grant{}
		return Desired{Spec: spec}
	case mode == noRollout && !f.wouldCreateRolledBackResource():
		return Desired{Spec: rolloutSpec(f)}
	default:
		return Desired{}
	}
}

// hasGrantOutlivedRelease reports whether a fix has dropped the attempt, or the workload is gone, where the link
// otherwise changes nothing. The grant would release its template if that came again.
func (f facts) hasGrantOutlivedRelease() bool {
	return f.mode() == hubRestored && f.State.Phase == state.BrokeGlass || f.isWorkloadMissing() && f.storedGrant().Revision != ""
}

// grant returns how far the engine may release which template. The zero grant holds every template at no pods.
func grant(f facts) rollouts.Grant {
	s, w := f.State, f.Workload
	grant := rollouts.Grant{}
	switch {
	case f.mode() == noRollout && (s.Phase != state.Reverting || f.isPlugin()):
		// The Gate may not be one to act on. The next pass has the Rollout, and finds out. A rollback goes on whatever it says.
	case s.Phase == state.Granted || s.Phase == state.Applied:
		grant = rollouts.Grant{Attempt: grantName(s.Attempt), Revision: s.Attempt.Template, Step: f.openStep(), Mode: rollouts.GrantAdvance}
	case s.Phase == state.Reverting && f.isPlugin() && f.isHandedBack() && f.mayBegin() && f.isStrategyFrozen():
		// The plugin may never end its rollback, and the next attempt waits for that.
	case s.Phase == state.Reverting && (w.Hold == nil || w.Template != s.Attempt.Template || w.Template == s.RollbackTarget().Template):
		grant = rollouts.Grant{Revision: s.RollbackTarget().Template, Mode: rollouts.GrantRestore}
	case f.holdsStableTemplate():
		grant = rollouts.Grant{Revision: w.Template, Mode: rollouts.GrantRestore}
	case (f.hasFailed() || s.Phase.IsRollingBack()) && s.Attempt.Template != "":
		grant = rollouts.Grant{Attempt: grantName(s.Attempt), Revision: s.Attempt.Template, Mode: rollouts.GrantAbort}
	case f.hasForgottenRelease():
		grant = rollouts.Grant{Attempt: f.Rollout.Status.Release().Attempt, Revision: w.Template, Mode: rollouts.GrantAbort}
	}
	grant.MissingConfig = f.missingConfig()
	return grant
}

// hasForgottenRelease reports whether the engine is in a release that the link has dropped. Under the zero grant, its pods
// would stay. Say a fix by break-glass takes the place of v2, and Git puts v2 back before the engine has seen the fix.
func (f facts) hasForgottenRelease() bool {
	if f.Rollout == nil || f.Workload.Hold == nil || !f.State.Phase.IsAtRest() {
		return false
	}
	release := f.Rollout.Status.Release()
	isGranted := release.Attempt != "" && release.Attempt != rollouts.BreakGlassAttempt && release.Revision == f.Workload.Revision
	return isGranted && f.Rollout.Status.Phase == rollouts.PhaseProgressing && release.Failure == nil &&
		release.CurrentStepState != rollouts.StepAborted && !f.hasTemplate(f.State.Stable().Template)
}

// holdsStableTemplate reports whether the held template needs no release, though the engine may not know it for a revert.
// It is the stable one, or the member's own operator has reverted the release, which must work with the hub down.
func (f facts) holdsStableTemplate() bool {
	s, w := f.State, f.Workload
	isStable := s.Phase.IsAtRest() && w.Template == s.Stable().Template
	return w.Hold != nil && (isStable || f.hasFailed() && f.isReverted())
}

// write returns the template that the workload should get, or nil.
func write(f facts) *Write {
	s, deferred := f.State, f.deferred()
	var next Write
	switch {
	case f.isNamedByBreakGlass(deferred):
		next = Write{Template: deferred}
	case s.Phase == state.Granted:
		next = releaseWrite(f)
	case s.Phase == state.Reverting && !f.isRollbackBlocked() && f.Workload.Template != s.RollbackTarget().Template:
		next = Write{Template: s.RollbackTarget().Template, Deferred: s.Deferred}
	case f.mustDeferHeld():
		next = Write{Template: s.Stable().Template, Deferred: s.Deferred}
	case deferred == f.Workload.Template:
		// Admission has turned the stable template into the deferred one.
		return &Write{Template: deferred}
	case !s.Phase.IsAtRest():
		return nil
	case deferred != "" && f.Workload.Hold != nil && f.Sent == s.Stable().Template && f.Admitted == f.Workload.Template:
		// Admission has changed the stable template since its dry run. Left held, that would pass for the tool's.
		next = Write{Template: deferred}
	case f.Deferred != deferred && f.isIntercepting():
		// The mark is an earlier FleetRollout's, and no retry could release its template. Without it, that is held like any other.
		return &Write{Template: f.Workload.Template}
	default:
		next = Write{Template: f.waitingChange()}
	}
	if next.Template == "" || next.Template == f.Workload.Template && (next.Attempt == "" || next.Deferred == f.Deferred) {
		return nil
	}
	return &next
}

// releaseWrite is empty while the attempt's template cannot be written.
func releaseWrite(f facts) Write {
	attempt, w := f.State.Attempt, f.Workload
	next := Write{Template: attempt.Template, FromIsStable: attempt.RollbackInterrupted && w.Hold == nil && w.Template == f.State.BeforeAttempt().Template}
	switch {
	case !f.isObserved():
		return Write{}
	case attempt.Source == state.SourceExternal:
		return next
	case f.RenderError != "":
		return Write{}
	default:
		next.Attempt, next.Deferred = attempt.ID, attempt.Deferred
		return next
	}
}

// rolloutSpec returns a spec under which the engine aborts by itself with the hub out of reach, and whose deletion releases nothing.
func rolloutSpec(f facts) *rollouts.RolloutSpec {
	spec := f.spec.Rollout.DeepCopy()
	spec.OnFailure, spec.OnDelete, spec.Grant = rollouts.FailurePolicyRollback, rollouts.DeletePolicyHold, new(grant(f))
	if f.isStrategyFrozen() {
		// The grant that ends the release in flight must get through.
		spec.Strategy = *f.Rollout.Spec.Strategy.DeepCopy()
	}
	isAdvancing := spec.Grant.Mode == rollouts.GrantAdvance
	spec.Strategy.Paused = isAdvancing && f.gate.Paused
	if isAdvancing && f.gate.Expedited {
		for i := range spec.Strategy.Progression().Steps {
			spec.Strategy.Progression().Steps[i].Pause.Duration = new(int32(0))
		}
	}
	// Disabling it is the local operator's right.
	spec.Disabled = f.Rollout != nil && f.Rollout.Spec.Disabled
	if spec.ResourcePlugin != nil && f.hasResource() {
		spec.ResourcePlugin.Config = pluginConfig(f)
	}
	return spec
}

// hasResource is false while a plugin has yet to create one. Until then the Assignment's config applies, so that a bad one can be fixed from the hub.
func (f facts) hasResource() bool {
	return len(f.State.Baselines) > 0 && (f.Workload.NotIntercepting == "" || f.State.Attempt.ID != "")
}

// pluginConfig goes with the revision, and is taken back as soon as that fails: it may be the cause.
func pluginConfig(f facts) *runtime.RawExtension {
	s := f.State
	revision := s.Stable()
	switch {
	case f.hasFailed() || s.Phase == state.Aborting && s.Attempt.Template != "" && !isSameRevision(s.Attempt.Revision, s.Interim):
		revision = s.BeforeAttempt()
	case s.Phase == state.Reverting:
		revision = s.RollbackTarget()
	case s.Phase.IsInFlight():
		revision = s.Attempt.Revision
	}
	if revision.PluginConfig == "" {
		return nil
	}
	return &runtime.RawExtension{Raw: []byte(revision.PluginConfig)}
}

// wouldCreateRolledBackResource reports whether a plugin would make its resource of a template that the fleet is rolling back.
func (f facts) wouldCreateRolledBackResource() bool {
	return f.isPlugin() && f.Workload.NotIntercepting != "" && f.isFleetRollingBack() && f.spec.LastCompleted() != "" && !f.hasRollbackAhead()
}

// isWithdrawn reports whether a withdrawal is over. If someone has deleted the Rollout too soon, it is made again for the rollback.
func (f facts) isWithdrawn() bool {
	return f.spec.Withdrawn && f.Rollout == nil && !f.hasWorkLeft()
}

// hasWorkLeft reports whether a withdrawal has yet to roll back, or to put back a tool's change. A workload that does not exist, or is closed to the link, gets neither.
func (f facts) hasWorkLeft() bool {
	isChangeWaiting := f.State.Deferred != "" && !f.isRejected(f.State.Deferred)
	return (f.hasRollbackAhead() || isChangeWaiting) && (f.mode() != noWorkload || f.isUnreadable())
}

// mayLetGo reports whether a withdrawal has no more use for the Rollout.
func (f facts) mayLetGo() bool {
	w := f.Workload
	switch {
	case !f.spec.Withdrawn || f.Rollout == nil:
		return false
	case !f.Rollout.IsActive():
		return true
	case f.mode() == noWorkload:
		// Without access, only the engine's status tells of pods that it has yet to remove.
		return !f.hasWorkLeft() && !f.isRollbackOutOfReach() && (!f.isUnreadable() || !progress.InRelease(&f.Rollout.Status))
	case f.hasRollbackAhead() || write(f) != nil:
		return false
	case w.Hold != nil:
		// The engine is about to end a hold whose template is the stable one. Under any other, no new pod may be left behind.
		isAtRest := f.isDrained() && f.isGrantRevoked() && !f.hasUnfinishedBreakGlass()
		return !f.isHeldFrom(w.Template) && isAtRest || f.hasTimedOut()
	default:
		// Without the Rollout a change is not held, and could replace the pods that a Service is still narrowed to.
		return f.Rollout.Status.Traffic == nil || f.hasTimedOut()
	}
}
