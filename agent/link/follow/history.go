package follow

import (
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// followFleetRollback remembers the fleet's rollback, which a restored hub may forget, and widens the member's own to it.
func followFleetRollback(f facts) state.Target {
	s := f.State
	if slices.Contains(s.Hub.RolledBack, f.spec.LastCompleted()) {
		// A restored hub has completed it after all. That is no reason to catch up with it.
		s.Hub.UpToDateWith = f.spec.LastCompleted()
	}
	if seen := s.Hub.RolledBack; f.isFleetRollingBack() && !slices.Contains(seen, f.spec.Attempt) {
		s.Hub.RolledBack = append([]string{f.spec.Attempt}, seen[:min(len(seen), fleet.MaxHistory-1)]...)
	}
	if s.Rollback == state.ScopeAttempt && f.rollbackScope() == state.ScopeFleet {
		return startRollback(f.with(s), state.ScopeFleet)
	}
	return s
}

// followUndo rolls back to the baseline before those that the fleet has undone.
func followUndo(f facts) state.Target {
	for f.isBaselineUndone() {
		if f.State.Interim.Template == "" {
			f.State.Interim = f.State.Baseline(0).Revision
		}
		f.State.Baselines = f.State.Baselines[1:]
		f.State = startRollback(f, state.ScopeFleet)
	}
	return f.State
}

// isBaselineUndone waits for the undo's own attempt, whose Gate has the order of the waves.
// A workload that was made anew with other images does not run what is undone.
func (f facts) isBaselineUndone() bool {
	attempt := f.State.Baseline(0).Attempt
	return len(f.State.Baselines) > 1 && f.spec.OutcomeOf(attempt).TurnedBack() && !f.isGoingForward(attempt) && !f.hasOtherImages()
}

// hasOtherImages reports whether the baseline has lost the images that its release gave it.
func (f facts) hasOtherImages() bool {
	baseline := f.State.Baseline(0)
	images := f.Templates[baseline.Template].Images
	return baseline.Images != "" && images != nil && baseline.Images != workload.Digest(images)
}

// followHubRestore goes on from where a restored hub is, once a person has had it overtake the member.
// What the member has finished since the backup stays, as if a later attempt had superseded it.
// To catch up with the last release that the hub knows would be to replay an older one.
func followHubRestore(f facts) state.Target {
	s := f.State
	if !s.Hub.Restored && !f.hasMissedRestore() {
		return s
	}
	s.Hub.Restored = false
	if s.Hub.UpToDateWith != "" && f.spec.OutcomeOf(s.Hub.UpToDateWith) == "" {
		s.Hub.UpToDateWith = f.spec.LastCompleted()
		if baseline := s.Baseline(0); f.spec.OutcomeOf(baseline.Attempt).TurnedBack() {
			// The lost release had the same template, and the hub's abort of an earlier one does not undo that.
			baseline.Attempt = ""
			s = s.WithBaseline(baseline)
		}
	}
	if f.hasLostClaim() {
		// The change has lost its attempt, so it may start another.
		s.Claim = state.Claim{}
	}
	if f.isForgotten(s.Attempt.ID) && (s.Phase == state.Finished || s.Phase == state.Idle) {
		lost := s.Attempt
		s = keepAsInterim(s)
		s.Phase, s.Attempt = state.Idle, state.Attempt{ID: f.spec.Attempt}
		if lost.Deferred != "" && s.Interim.Template != "" {
			// A tool's change still waits with the lost release's images, which a rollback must take out of it.
			s.Attempt.External, s.Attempt.Deferred = lost.External, lost.Deferred
		}
	}
	return s
}

// hasMissedRestore reports whether the hub knows an earlier attempt of the member, and not its last.
// History drops the oldest first, so the hub was restored, and has counted past the member's serial while that was away.
func (f facts) hasMissedRestore() bool {
	// Undos outlast later attempts, and so prove nothing.
	recent := fleet.AssignmentSpec{History: f.spec.History[max(0, len(f.spec.History)-fleet.MaxHistory+1):]}
	hasEnded := func(attempt string) bool { return recent.OutcomeOf(attempt) != "" || f.spec.OutcomeOf(attempt).Kept() }
	isKnown := func(baseline state.Baseline) bool { return hasEnded(baseline.Attempt) }
	s := f.State
	// A member that has been away for longer than the history lasts may have seen those rollbacks since its return.
	hasDroppedNone := len(f.spec.History) < fleet.MaxHistory-1 || slices.ContainsFunc(s.Hub.RolledBack, hasEnded) && !f.isForgotten(s.Hub.UpToDateWith)
	hasLostAttempt := f.isForgotten(s.Attempt.ID) && s.Phase.IsAtRest() || f.hasLostClaim()
	return f.isForgotten(s.Hub.UpToDateWith) && slices.ContainsFunc(s.Baselines, isKnown) || hasLostAttempt && hasDroppedNone
}

func (f facts) hasLostClaim() bool {
	claim := f.State.Claim
	return f.isForgotten(claim.Attempt) && claim.Attempt != rollouts.BreakGlassAttempt && !claim.RolledBack
}

// followHistory names the last completed attempt while the member has it, as the hub's history never drops that one.
func followHistory(f facts) state.Target {
	s := f.State
	if last := f.spec.LastCompleted(); last != "" && f.spec.OutcomeOf(s.Hub.UpToDateWith) != "" && !f.isBehind() {
		s.Hub.UpToDateWith = last
	}
	return s
}

// promoteToBaseline ends a finished attempt that the fleet has completed.
func promoteToBaseline(f facts) state.Target {
	s := f.State
	baseline := s.Baseline(0)
	if isSameRevision(s.Attempt.Revision, baseline.Revision) {
		baseline.RolloutID = s.Attempt.RolloutID
		if f.hasOtherImages() {
			// The workload was made anew with these, so an undo of the attempt that it had before has no say over them.
			baseline.Attempt = ""
		}
	} else {
		s.Baselines = slices.Concat([]state.Baseline{{}}, s.Baselines[:min(len(s.Baselines), state.MaxBaselines-1)])
		baseline = state.Baseline{Revision: s.Attempt.Revision, Attempt: s.Attempt.ID}
	}
	baseline.ReleaseSerial = max(baseline.ReleaseSerial, s.Attempt.ReleaseSerial)
	baseline.Images = workload.Digest(f.Templates[baseline.Template].Images)
	s.Phase, s.Interim, s.Attempt, s.Hub.UpToDateWith = state.Completed, state.Revision{}, withoutRevision(s.Attempt), s.Attempt.ID
	return s.WithBaseline(baseline)
}

// keepAsInterim remembers a finished revision that the fleet has not completed.
func keepAsInterim(s state.Target) state.Target {
	if s.Phase != state.Finished {
		return s
	}
	s.Interim = s.Attempt.Revision
	if isSameRevision(s.Interim, s.Baseline(0).Revision) {
		s.Interim = state.Revision{}
	}
	return s
}

func isSameRevision(a, b state.Revision) bool {
	return a.Template == b.Template && a.PluginConfig == b.PluginConfig
}

func withoutRevision(attempt state.Attempt) state.Attempt {
	return state.Attempt{ID: attempt.ID, Try: attempt.Try, Failure: attempt.Failure}
}

// isBehind reports whether the fleet has completed an attempt since the member's last.
func (f facts) isBehind() bool {
	for _, ended := range slices.Backward(f.spec.History) {
		if ended.Attempt == f.State.Hub.UpToDateWith {
			return false
		}
		if ended.Outcome.Kept() {
			return true
		}
	}
	return false
}

// hasFleetCompleted reports whether the target's attempt is the fleet's release. An unknown outcome is never a success.
func (f facts) hasFleetCompleted() bool {
	attempt := f.State.Attempt.ID
	return f.spec.OutcomeOf(attempt).Kept() && !slices.Contains(f.State.Hub.RolledBack, attempt)
}

// isForgotten reports whether the hub no longer knows an attempt.
func (f facts) isForgotten(attempt string) bool {
	return attempt != "" && attempt != f.spec.Attempt && f.spec.OutcomeOf(attempt) == ""
}

func (f facts) wasRolledBack(attempt string) bool {
	return attempt != "" && (slices.Contains(f.State.Hub.RolledBack, attempt) || f.spec.OutcomeOf(attempt).TurnedBack())
}

// hasFleetRolledBack reports whether the fleet has rolled back the target's attempt, or a later one.
// If the member was cut off for so long that its attempt has left the history, every entry is later.
func (f facts) hasFleetRolledBack() bool {
	attempt, later := f.State.Attempt.ID, f.spec.History
	if i := slices.IndexFunc(later, func(ended fleet.EndedAttempt) bool { return ended.Attempt == attempt }); i >= 0 {
		later = later[i:]
	} else if !f.isForgotten(attempt) {
		later = nil
	}
	isRolledBack := func(ended fleet.EndedAttempt) bool { return ended.Outcome.TurnedBack() }
	return f.isFleetRollingBack() || f.wasRolledBack(attempt) || slices.ContainsFunc(later, isRolledBack)
}

func (f facts) hasEndedBefore(earlier, later string) bool {
	position := func(attempt string) int {
		return slices.IndexFunc(f.spec.History, func(ended fleet.EndedAttempt) bool { return ended.Attempt == attempt })
	}
	return position(earlier) >= 0 && position(earlier) < position(later)
}
