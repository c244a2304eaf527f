package follow

import (
	"cmp"
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// A template of another tool, such as Argo CD, is either held in the workload, or deferred: the workload has
// an earlier template, and the webhook answers each write of the deferred one with that. A template is deferred
// while a rollback is under way, and for good once it is rejected. Left held, a rejected template would keep the
// tool's sync from ending, and so from applying the revert or the fix.

// deferred returns the deferred template, unless its tool has written another since.
func (f facts) deferred() string {
	s, stored := f.State, f.Input.State
	// No webhook removes the mark from a plugin's Rollout.
	isOverwritten := f.isPlugin() && !slices.Contains([]string{stored.Attempt.Template, stored.Interim.Template, stored.Baseline(0).Template}, f.Workload.Template)
	if f.Deferred != s.Deferred && f.Deferred != s.Attempt.Deferred || isOverwritten {
		return ""
	}
	return f.Deferred
}

// defersForAttempt reports whether the workload's mark is a tool's change with the images of a release from the hub.
func (f facts) defersForAttempt() bool {
	return f.Deferred != "" && f.Deferred == f.State.Attempt.Deferred
}

// latestExternal returns the template that another tool last wrote, if no attempt has it in force.
func (f facts) latestExternal() string {
	s, w := f.State, f.Workload
	switch {
	case s.Phase.IsRollingBack():
		return f.externalDuringRollback()
	case s.Phase == state.Granted && s.Attempt.Source == state.SourceExternal && f.deferred() != "":
		// The link is about to put it back, and admission may have given it another digest.
		return s.Attempt.Template
	case w.Hold == nil && (s.IsOnBaseline() || s.Phase == state.Granted && !f.hasRelease()) && !f.hasTemplate(s.Stable().Template):
		// It came before anything could hold it, and the baseline's pods still serve.
		return w.Template
	case w.Hold == nil || slices.Contains([]string{s.Attempt.Template, s.BeforeAttempt().Template, s.Baseline(0).Template}, w.Template):
		// The workload has the release, or a template that needs none.
		return f.deferred()
	case w.Template == s.Attempt.Replaces:
		// The link is about to write over it, and noted whose it was.
		return f.externalOfAttempt()
	default:
		return w.Template
	}
}

// externalDuringRollback also counts the template that is being rolled back, if a tool wrote it.
func (f facts) externalDuringRollback() string {
	s := f.State
	switch {
	case f.hasTemplate(s.RollbackTarget().Template):
		return f.deferred()
	case f.hasTemplate(s.Attempt.Template) || f.Workload.Template == s.Attempt.Replaces:
		return f.externalOfAttempt()
	case !f.hasTemplate(s.Interim.Template):
		// A tool has written it since, which removes the mark. With the mark it is the link's, as admission has changed it.
		return cmp.Or(f.deferred(), f.Workload.Template)
	case s.Interim.Source == state.SourceExternal:
		return cmp.Or(f.deferred(), s.Interim.Template)
	case f.defersForAttempt():
		return s.Attempt.External
	default:
		return f.deferred()
	}
}

// externalOfAttempt returns the template that another tool had written when the attempt began, unless it has reverted that since.
func (f facts) externalOfAttempt() string {
	switch attempt := f.State.Attempt; {
	case attempt.Deferred == "":
		return cmp.Or(f.deferred(), attempt.External)
	case f.hasTemplate(f.State.BeforeAttempt().Template) && f.Deferred == "":
		return ""
	case f.Deferred == attempt.Deferred || f.Workload.Template == attempt.Replaces:
		return attempt.External
	default:
		return ""
	}
}

// holdsChange reports whether another tool's change is in the workload, and not deferred.
func (f facts) holdsChange() bool {
	return f.externalChange() == f.Workload.Template
}

// waitingChange returns the deferred template, if it is due to be put back once no rollback is under way.
// A rejected one is not, nor one that the running attempt will write at the member's turn, or that waits for the attempt's end.
func (f facts) waitingChange() string {
	awaitsTurn := f.hasChange() && f.isGoingForward(f.spec.Attempt) && !f.hasAttemptEnded()
	awaitsEnd := f.State.Attempt.Deferred != "" && !f.spec.Withdrawn
	awaitsStrategy := f.isStrategyFrozen() && !f.spec.Withdrawn
	if deferred := f.deferred(); !awaitsTurn && !awaitsEnd && !awaitsStrategy && !f.isRejected(deferred) {
		return deferred
	}
	return ""
}

// externalChange is latestExternal, but for a revert to the baseline, which needs no release.
func (f facts) externalChange() string {
	if external := f.latestExternal(); external != f.State.Baseline(0).Template {
		return external
	}
	return ""
}

// templateToDefer returns what the workload is marked with, or is about to be.
func (f facts) templateToDefer() string {
	if f.State.Phase == state.Reverting || f.mustDeferHeld() {
		return f.latestExternal()
	}
	return f.deferred()
}

// isRejected reports whether the fleet has rolled a template back, or has gone on to a later change.
// Only a retry releases it again.
func (f facts) isRejected(template string) bool {
	claim := f.State.Claim
	switch {
	case template != claim.Template || claim.Attempt == rollouts.BreakGlassAttempt:
		return false
	case claim.Attempt == f.spec.Attempt:
		return claim.RolledBack
	default:
		return (claim.RolledBack || f.spec.Change != nil) && !f.hasChange()
	}
}

// mustDeferHeld reports whether a held template that has no pods must make way for the stable one. That is so if it is rejected, as in a wave
// that its attempt never reached, or if the style or the routing has changed, which no hold can follow.
// If admission would change the stable template, to write it would replace the pods, so the held one stays.
func (f facts) mustDeferHeld() bool {
	stable := f.State.Stable().Template
	canRestore := f.Rollout.IsActive() && f.Sent != stable
	isInTheWay := f.isRejected(f.Workload.Template) || f.isStrategyFrozen() && !f.spec.Withdrawn && f.State.Phase != state.BrokeGlass
	return f.State.Phase.IsAtRest() && canRestore && f.holdsChange() && isInTheWay
}

// claimExternalChange ties the attempt to the member's template, from when any cluster may have tried that.
// A later template of the same name has passed no canary.
func claimExternalChange(f facts) state.Target {
	s, external := f.State, f.externalChange()
	isFix := s.Phase == state.BrokeGlass && (external == s.BreakGlass.Template || f.isWorkloadNamedByBreakGlass())
	if f.hasChange() && !isFix && (f.gate != nil && f.gate.Opened > 0 || f.hasAttemptEnded()) {
		// A retry claims anew what an earlier attempt has rolled back.
		s.Claim = state.Claim{Template: external, Attempt: f.spec.Attempt}
	}
	s.Claim = f.with(s).claimThroughRestart(external)
	isGone := !slices.Contains([]string{f.Workload.Template, external, s.Attempt.External, s.Stable().Template}, s.Claim.Template)
	switch {
	case isGone && s.Phase == state.Completed && f.hasEndedBefore(s.Claim.Attempt, s.Attempt.ID):
		// No retry could release a rejected template any more, so if it comes again, it starts an attempt.
		s.Claim = state.Claim{}
	case f.wasRolledBack(s.Claim.Attempt):
		s.Claim.RolledBack = true
	case isGone && !s.Claim.RolledBack && f.spec.OutcomeOf(s.Claim.Attempt) != "" && (s.Claim.Attempt != f.spec.Attempt || !f.isBehind()):
		// Should that template come again, it is a change like any other, unless the member has yet to catch up with it.
		s.Claim.Template = ""
	}
	return s
}

// claimThroughRestart returns the claim, moved on to a restart of its template if that is rejected. A restart is no fix.
func (f facts) claimThroughRestart(external string) state.Claim {
	claim := f.State.Claim
	if claim.Template == "" {
		return claim
	}
	claim.WithoutRestart = cmp.Or(f.Templates[claim.Template].WithoutRestart, claim.WithoutRestart)
	isRestart := claim.WithoutRestart != "" && claim.WithoutRestart == f.Templates[external].WithoutRestart
	if isRestart && (f.isRejected(claim.Template) || f.wasRolledBack(claim.Attempt)) {
		claim.Template = external
	}
	return claim
}

// hasChange reports whether the member has the change that the Assignment's attempt releases, held or deferred.
func (f facts) hasChange() bool {
	s, change, external := f.State, f.spec.Change, f.externalChange()
	name := func() string { return f.nameOf(external, s.Baseline(0).Revision) }
	switch {
	case change == nil || external == "" || f.reservedImage(external) != "":
		return false
	case s.Claim.Attempt == f.spec.Attempt:
		return external == s.Claim.Template
	case s.Attempt.ID == f.spec.Attempt && (s.Phase == state.Finished || s.Phase == state.Completed):
		// The member had nothing to release at its turn, so this change came too late for the attempt.
		return false
	case change.Unnamed && (external == s.Claim.Template && !change.Retry || name() == "" && f.hasAttemptEnded() && !f.wasRolledBackWith(external)):
		return false
	default:
		return slices.Contains(change.Names, name())
	}
}

// wasRolledBackWith reports whether the member had offered a template to an attempt that the fleet now rolls back.
// Before any step has opened there is no claim, so only its last report tells that from a later commit.
func (f facts) wasRolledBackWith(template string) bool {
	last := &f.LastReport
	return f.isFleetRollingBack() && last.Attempt == f.spec.Attempt && last.HeldRevision == template && last.Change == nil
}

// runsChange reports whether the member runs the Assignment's change already.
func (f facts) runsChange() bool {
	change := f.spec.Change
	return !change.Unnamed && !f.hasRollingChange() && !f.hasUnfinishedBreakGlass() && slices.ContainsFunc(change.Names, func(name string) bool { return fleet.Runs(f.stableNames(), name) })
}

// hasRollingChange reports whether a change has come before anything could hold it, and has yet to take over.
func (f facts) hasRollingChange() bool {
	return f.Workload.Hold == nil && f.holdsChange()
}

// lacksChange reports whether the member has yet to get the change of an attempt that goes forward.
func (f facts) lacksChange() bool {
	switch s := f.State; {
	case f.spec.Change == nil || f.isFleetRollingBack():
		return false
	case f.isInAttempt():
		return s.Phase == state.Applied && !f.hasRelease()
	default:
		return !f.hasChange() && !f.runsChange()
	}
}

// hasLostChange reports whether a member that had nothing to release at its turn had claimed a change before.
func (f facts) hasLostChange() bool {
	s := f.State
	return f.isInAttempt() && s.Phase.IsAtRest() && s.Claim.Attempt == f.spec.Attempt && !f.isRestartOf(s.Claim.Template, s.Stable().Template)
}

// reservedImage names a container of spec.release whose image a template changes.
func (f facts) reservedImage(template string) string {
	images, stable := f.Templates[template].Images, f.Templates[f.State.Stable().Template].Images
	for _, container := range f.spec.Reserved {
		if images[container] != stable[container] {
			return container
		}
	}
	return ""
}

// unclaimedChange returns another tool's change that may start an attempt, or nil.
func (f facts) unclaimedChange() *fleet.HeldChange {
	claim, external := f.State.Claim, f.externalChange()
	if external == "" || external == claim.Template || f.isPlugin() || f.reservedImage(external) != "" || f.hasChange() {
		return nil
	}
	// An edit in a member that has finished, such as Reloader's, takes nothing from the attempt, and waits for its end.
	amends := claim.Attempt == f.spec.Attempt && claim.Template != "" && f.State.Phase != state.Finished
	change := &fleet.HeldChange{Amends: amends, Rolling: f.hasRollingChange()}
	// Under the name of the release that this member has finished, an attempt would find nothing to do.
	if f.nameOf(external, f.State.Stable()) != "" {
		change.Name = f.nameOf(external, f.State.Baseline(0).Revision)
	}
	return change
}
