package follow

import (
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// followBreakGlass drops the attempt and every rollback once the member's operator has used
// break-glass. Nothing that the hub says may undo the operator's release.
func followBreakGlass(f facts) state.Target {
	s := f.State
	if revision := f.breakGlassRevision(); revision != s.BreakGlass.Revision {
		s.BreakGlass = state.BreakGlass{Revision: revision}
		// Another tool may have replaced the fix already.
		if revision == f.Workload.Revision {
			s.BreakGlass.Template, s.Claim = f.Workload.Template, state.Claim{Template: f.Workload.Template, Attempt: rollouts.BreakGlassAttempt}
		}
	} else if told := f.Assignment.Status; revision != "" && told.Reason == fleet.MemberBrokeGlass && told.Attempt == f.spec.Attempt {
		s.BreakGlass.Reported = true
	}
	if !f.with(s).isBreakGlassActive() {
		return s
	}
	s.Phase, s.Rollback, s.Interim, s.Attempt = state.BrokeGlass, "", state.Revision{}, state.Attempt{ID: s.Attempt.ID, Try: s.Attempt.Try}
	// It need not catch up with any release so far, nor may a restored hub replay an earlier one.
	s.Baselines = []state.Baseline{{Revision: s.Baseline(0).Revision, ReleaseSerial: max(s.Baseline(0).ReleaseSerial, f.spec.ReleaseSerial)}}
	s.BreakGlass.Attempt, s.Hub.UpToDateWith = f.spec.Attempt, f.spec.Attempt
	return s
}

func fromBreakGlass(f facts) state.Target {
	s := f.State
	if !f.isBreakGlassActive() {
		s.Phase = state.Idle
	}
	return s
}

// breakGlassRevision returns the last revision that break-glass has freed. The engine's
// status tells of one whose annotation has come and gone while the link did not look.
func (f facts) breakGlassRevision() string {
	isNamed, release, stable := f.isWorkloadNamedByBreakGlass(), f.Rollout.Status.Release(), f.State.Stable().Template
	switch {
	case isNamed && (f.Workload.Hold != nil || f.Workload.Template != f.Input.State.Stable().Template):
		return f.Workload.Revision
	case release.Attempt == rollouts.BreakGlassAttempt && (!isNamed || release.Revision == f.Workload.Revision):
		return release.Revision
	case f.isNamedByBreakGlass(stable) && stable != f.Input.State.Stable().Template:
		// The fix has got all the pods, and a tool has written over it, while the link did not look.
		return stable
	default:
		return f.State.BreakGlass.Revision
	}
}

// isBreakGlassActive is true until the hub has been told, for the rest of that attempt, and while the annotation stays.
func (f facts) isBreakGlassActive() bool {
	last := f.State.BreakGlass
	// A restored hub may name that attempt again after a later one has begun here.
	isSameAttempt := last.Attempt == f.spec.Attempt && f.State.IsOnBaseline()
	isStillNamed := f.isWorkloadNamedByBreakGlass() && last.Revision == f.Workload.Revision
	return last.Revision != "" && (!last.Reported || isSameAttempt || isStillNamed)
}

func (f facts) isWorkloadNamedByBreakGlass() bool {
	return f.isNamedByBreakGlass(f.Workload.Revision) || f.isNamedByBreakGlass(f.Workload.Template)
}

func (f facts) isNamedByBreakGlass(name string) bool {
	return name != "" && f.breakGlassName() == name
}

// breakGlassName also counts what the operator has shipped with `unhold` while the agent was down.
func (f facts) breakGlassName() string {
	if f.Rollout == nil {
		return ""
	}
	if f.Workload.Unheld && f.Workload.Hold == nil {
		return f.Workload.Template
	}
	return f.Rollout.Annotations[rollouts.BreakGlassAnnotation]
}

// isBreakGlassStale reports whether the annotation is left over from before the attempt.
// A rollback to the template that it names would look like the operator's release again.
func (f facts) isBreakGlassStale() bool {
	last := f.State.BreakGlass
	return !f.State.IsOnBaseline() && slices.ContainsFunc([]string{last.Revision, last.Template, f.State.Baseline(0).Template}, f.isNamedByBreakGlass)
}

func (f facts) hasUnfinishedBreakGlass() bool {
	release, isCurrent := f.engineRelease()
	return isCurrent && release.Attempt == rollouts.BreakGlassAttempt && release.Replicas > 0
}
