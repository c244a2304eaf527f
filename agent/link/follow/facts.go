package follow

import (
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/progress"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// facts is an Input with one State. It is passed by value, so no question about it can change it.
type facts struct {
	*Input
	// State hides the Input's, which is the stored one.
	State state.Target
	spec  *fleet.AssignmentSpec
	// gate is the Gate as it stands for the Assignment's attempt.
	gate *fleet.GateSpec
}

func factsOf(in *Input) facts {
	spec := &in.Assignment.Spec
	return facts{Input: in, State: in.State, spec: spec, gate: in.Gate.For(spec.Attempt)}
}

func (f facts) with(s state.Target) facts {
	f.State = s
	return f
}

// mode says how far the link can act. Doubt never starts or undoes anything.
type mode int

const (
	// following obeys an Assignment and a Gate that agree.
	following mode = iota
	// withdrawing rolls back what is in flight, and then lets go of the workload.
	withdrawing
	// noWorkload at most revokes the grant, as the workload is missing or cannot be read.
	noWorkload
	// noRollout only creates the local Rollout.
	noRollout
	// betweenWrites changes and reports nothing, as the Assignment and the Gate name different attempts.
	betweenWrites
	// hubRestored changes nothing, as the hub has lost what it once said.
	hubRestored
)

func (f facts) mode() mode {
	switch {
	case f.Workload.Problem != "" || !f.Workload.Found:
		return noWorkload
	case f.Rollout == nil:
		return noRollout
	case f.spec.Withdrawn:
		return withdrawing
	case f.spec.Attempt != "" && (f.gate == nil || f.gate.Attempt != f.spec.Attempt):
		return betweenWrites
	case f.isAheadOfHub():
		return hubRestored
	default:
		return following
	}
}

// isAheadOfHub has two tests. A restored hub may count up to the same serial again, but an attempt that was rolled back never goes on.
func (f facts) isAheadOfHub() bool {
	seen := f.Input.State.Hub
	return f.gate != nil && (f.gate.Serial < seen.Serial || slices.ContainsFunc(seen.RolledBack, f.isGoingForward))
}

func (f facts) isGoingForward(attempt string) bool {
	return f.gate != nil && f.gate.Attempt == attempt && f.gate.Direction == fleet.DirectionForward && !f.spec.Withdrawn
}

func (f facts) isFleetRollingBack() bool {
	return f.gate.TurnsBack(f.spec.Attempt)
}

// isWavesTurn reports whether the fleet's rollback has reached the member. One with no position has no wave to wait for.
func (f facts) isWavesTurn() bool {
	return f.isFleetRollingBack() && (f.spec.Seat == nil || f.gate.Recalls(*f.spec.Seat))
}

// hasAttemptEnded reports whether the Assignment's attempt has an outcome, or is being rolled back.
func (f facts) hasAttemptEnded() bool {
	return f.spec.OutcomeOf(f.spec.Attempt) != "" || f.isFleetRollingBack()
}

// openStep returns the last step that the member may enter, or 0 for none.
func (f facts) openStep() int32 {
	if !f.isGoingForward(f.spec.Attempt) || f.spec.Seat == nil || f.spec.Release == nil || f.spec.Suspended {
		return 0
	}
	return f.gate.OpenStep(*f.spec.Seat, f.promotionStep()-1)
}

// promotionStep is one past the last step.
func (f facts) promotionStep() int32 {
	return int32(len(f.spec.Rollout.Strategy.Progression().Steps)) + 1 //nolint:gosec // The schema allows 50.
}

// isExcluded reports whether the target's attempt goes on without the member.
func (f facts) isExcluded() bool {
	return f.isGoingForward(f.State.Attempt.ID) && f.spec.Seat != nil && f.gate.Holds(f.spec.Seat.Index)
}

// isInAttempt reports whether the target has begun the Assignment's attempt, and still has a part in it.
func (f facts) isInAttempt() bool {
	s := f.State
	if s.Attempt.ID != f.spec.Attempt || !f.isGoingForward(s.Attempt.ID) {
		return false
	}
	return s.Phase == state.Finished || s.Phase == state.Completed || s.Phase.IsInFlight() && f.openStep() > 0
}

// isIntercepting reports whether changes to the workload are held.
func (f facts) isIntercepting() bool {
	if f.Rollout == nil || !f.Rollout.IsActive() || len(f.State.Baselines) == 0 || !f.Workload.Found || f.Workload.NotIntercepting != "" {
		return false
	}
	phase := f.Rollout.Status.Phase
	return phase == rollouts.PhaseHealthy || phase == rollouts.PhaseProgressing
}

// engineRelease returns the engine's status of the held template, if that answers the Rollout's present spec.
func (f facts) engineRelease() (release rollouts.CanaryStatus, isCurrent bool) {
	status := &f.Rollout.Status
	release = status.Release()
	return release, status.ObservedGeneration == f.Rollout.Generation && status.Phase == rollouts.PhaseProgressing &&
		f.Workload.Hold != nil && release.Revision == f.Workload.Revision
}

// isStrategyFrozen reports whether the Assignment has a style or routing that the Rollout cannot take until its release has ended.
func (f facts) isStrategyFrozen() bool {
	if f.Rollout == nil {
		return false
	}
	// A hold keeps the style in which it began, even if the engine has yet to see it.
	if held := f.Workload.Hold; held != nil && held.Style != f.spec.Rollout.Style() {
		return true
	}
	next := &rollouts.Rollout{ObjectMeta: f.Rollout.ObjectMeta, Spec: f.spec.Rollout}
	return len(next.ValidateChange(f.Rollout)) > 0
}

// isPlugin is true where each release brings its whole template from the hub. Another tool's change starts no attempt there.
func (f facts) isPlugin() bool {
	return f.spec.Rollout.ResourcePlugin != nil
}

func (f facts) isWorkloadMissing() bool {
	return !f.Workload.Found && f.Workload.Problem == ""
}

func (f facts) isUnreadable() bool {
	return f.Workload.Problem != "" && !f.IsRefused
}

func (f facts) isHeldFrom(template string) bool {
	return f.Workload.Hold != nil && f.Workload.Hold.From == template
}

// hasTemplate reports whether the workload has a template, or a restart of it.
func (f facts) hasTemplate(template string) bool {
	return f.isRestartOf(template, f.Workload.Template)
}

func (f facts) isRestartOf(a, b string) bool {
	content := f.Templates[a].WithoutRestart
	return a == b || content != "" && content == f.Templates[b].WithoutRestart
}

// hasRelease reports whether the workload has the attempt's template. A restart is not held, and changes nothing about the release.
func (f facts) hasRelease() bool {
	template := f.State.Attempt.Template
	return f.Workload.Template == template || f.Workload.Hold == nil && f.hasTemplate(template)
}

// hasAllPods reports whether every pod is of the workload's template, and available but for those that failureThreshold allows to fail.
func (f facts) hasAllPods() bool {
	w := f.Workload
	return w.Complete || w.AllUpdated && w.Serving && w.Replicas-w.Available <= progress.Tolerated(&f.spec.Rollout, w.Replicas)
}

// isDegraded reports whether a finished release has lost pods. One that was scaled from 4 to 8, and has no room for the 4 more, has not.
func (f facts) isDegraded() bool {
	had := f.State.Attempt.Available
	return f.State.Phase == state.Finished && !f.Workload.Serving && (had == 0 || f.Workload.Available < had || f.Crashes.Any)
}

// hasMissingRefs reports whether the pods of a template could not start.
func (f facts) hasMissingRefs(template string) bool {
	return f.Templates[template].MissingRefs.Missing != ""
}
