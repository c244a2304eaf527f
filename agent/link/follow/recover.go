package follow

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Someone may delete the ReleaseState, or its CRD. What runs then may be a release that the fleet has yet to
// complete, and must not pass for the baseline. The link writes back the state that it remembers.
// For an agent that has restarted since, each report carries the baselines, and the link goes on from its last.

// maxReportedBaselines is enough for a rollback and an undo.
const maxReportedBaselines = 2

// reportedBaselines is empty after a withdrawal, whose state is meant to go.
func (f facts) reportedBaselines() (reported []fleet.ReportedBaseline) {
	baselines := f.State.Baselines
	if f.LastError != "" {
		// The next state may never be stored.
		baselines = f.Input.State.Baselines
	}
	switch {
	case f.isWithdrawn():
		return nil
	case len(baselines) == 0:
		return f.Assignment.Status.Baselines
	}
	for _, baseline := range baselines[:min(len(baselines), maxReportedBaselines)] {
		reported = append(reported, fleet.ReportedBaseline{Template: baseline.Template, Attempt: baseline.Attempt, Images: baseline.Images, ReleaseSerial: baseline.ReleaseSerial})
	}
	return reported
}

// keepReportedBaseline saves a baseline that has been replaced, as by a restart, until the hub has heard of that.
func keepReportedBaseline(f facts) state.Target {
	s := f.State
	s.Hub.Baseline = ""
	if reported := f.Assignment.Status.Baselines; len(reported) > 0 && !s.Saves(reported[0].Template) && f.Input.State.Saves(reported[0].Template) {
		s.Hub.Baseline = reported[0].Template
	}
	return s
}

// LostBaseline returns the template that was last known as the baseline of a target that has none.
func LostBaseline(in *Input) string {
	switch reported := lastReport(in).Baselines; {
	case len(in.State.Baselines) > 0:
		return ""
	case in.remembersState():
		return in.LastState.Baseline(0).Template
	case len(reported) > 0:
		return reported[0].Template
	default:
		return ""
	}
}

func (in *Input) remembersState() bool {
	return len(in.LastState.Baselines) > 0 && in.LastState.Name == in.State.Name
}

// lastReport prefers the one in memory, which may be later than the hub's.
func lastReport(in *Input) fleet.AssignmentStatus {
	if len(in.LastReport.Baselines) > 0 {
		return in.LastReport
	}
	return in.Assignment.Status
}

// hasLostState needs the saved copy of the baseline. A withdrawal deletes that too, and a restored hub may have a report from before it.
func (f facts) hasLostState() bool {
	return f.IsLostBaselineSaved && f.mode() != noWorkload
}

// recoverState, with no state in memory, takes the baselines from the last report, and what is in flight from the grant or the hold.
func recoverState(f facts) state.Target {
	if f.remembersState() {
		return f.LastState
	}
	last := lastReport(f.Input)
	f.State = recoverHistory(f, last)
	f.State.Interim = f.recoveredRevision(last.InterimRevision)
	s := recoverPhase(f, last)
	if s.Attempt.Template == "" {
		return s
	}
	s.Attempt.ReleaseSerial, s.Attempt.External, s.Attempt.Deferred = f.spec.ReleaseSerial, f.Deferred, f.Deferred
	if s.Attempt.Source == state.SourceExternal {
		s.Attempt.External = s.Attempt.Template
	} else if f.Deferred != "" {
		s.Attempt.External = f.with(s).originalOfDeferred(last)
	}
	return s
}

// originalOfDeferred returns the change that was held before the release, if it has all that the deferred one adds to the release.
func (f facts) originalOfDeferred(last fleet.AssignmentStatus) string {
	if last.ExternalRevision != "" && last.ExternalRevision != last.AttemptRevision {
		return last.ExternalRevision
	}
	held := cmp.Or(last.HeldRevision, last.ExternalRevision)
	fields := f.Templates[held].fields
	isLacking := func(added fleet.ChangedField) bool { return fields[added.Path] != added.To }
	if fields == nil || slices.ContainsFunc(changedFields(f.Templates[f.State.Attempt.Template], f.Templates[f.Deferred]), isLacking) {
		return f.Deferred
	}
	return held
}

func recoverPhase(f facts, last fleet.AssignmentStatus) state.Target {
	s, grant, held := f.State, f.storedGrant(), f.Workload.Template
	switch name := f.grantNameInFlight(); {
	case last.Reason == fleet.MemberBrokeGlass:
		return recoverBreakGlass(f, last)
	case grant.Mode == rollouts.GrantRestore:
		s.Phase, s.Rollback, s.Interim = state.Reverting, state.ScopeAttempt, f.recoveredRevision(grant.Revision)
		if held != grant.Revision && (held == last.InterimRevision || held == last.AttemptRevision) {
			// The link has yet to write over it, and it must not pass for a tool's.
			s.Attempt.Revision = f.recoveredRevision(held)
		}
	case grant.Mode == rollouts.GrantAbort && held == s.Baseline(0).Template:
		s.Phase, s.Rollback, s.Interim = state.Reverting, state.ScopeAttempt, state.Revision{}
	case grant.Mode == rollouts.GrantAbort && last.State != fleet.MemberFailed && f.Templates[grant.Revision].WithoutRestart != "":
		s.Phase, s.Rollback, s.Attempt = state.Aborting, state.ScopeAttempt, withGrantName(s.Attempt, grant.Attempt)
		s.Attempt.Revision = f.recoveredRevision(grant.Revision)
	case name != "":
		s.Phase, s.Attempt = state.Applied, withGrantName(s.Attempt, name)
		s.Attempt.Revision = f.recoveredRevision(held)
		if last.State == fleet.MemberFailed {
			s.Phase = state.Failed
		}
	default:
		return recoverWithoutGrant(f, last)
	}
	return s
}

// recoverBreakGlass takes the workload's template for the fix only if something says so, as a tool may have written another since.
func recoverBreakGlass(f facts, last fleet.AssignmentStatus) state.Target {
	s, w, fix := f.State, f.Workload, f.breakGlassName()
	if release := cmp.Or(f.Rollout, &rollouts.Rollout{}).Status.Release(); release.Attempt == rollouts.BreakGlassAttempt {
		fix = cmp.Or(fix, release.Revision)
	}
	fix = cmp.Or(fix, s.Baseline(0).Template)
	s.Phase, s.BreakGlass, s.Claim = state.BrokeGlass, state.BreakGlass{Revision: fix, Template: fix, Reported: true, Attempt: last.Attempt}, state.Claim{}
	if fix == w.Revision || fix == w.Template {
		s.BreakGlass.Revision, s.BreakGlass.Template = w.Revision, w.Template
		s.Claim = state.Claim{Template: w.Template, Attempt: rollouts.BreakGlassAttempt}
	}
	return s
}

// recoverWithoutGrant goes by the report, where neither the grant nor the hold tells of the workload's template.
func recoverWithoutGrant(f facts, last fleet.AssignmentStatus) state.Target {
	s, held := f.State, f.Workload.Template
	switch {
	case last.State == fleet.MemberDone && last.OnBaseline:
		s.Phase = state.Completed
	case last.State == fleet.MemberDone && s.Interim.Template != "":
		s.Phase, s.Attempt.Revision, s.Interim = state.Finished, s.Interim, state.Revision{}
	case s.Interim.Template == "" && f.Running != s.Baseline(0).Template && f.mayBeRelease(f.Running, last) && (f.Workload.Hold == nil || f.isHeldFrom(f.Running)):
		// It may have finished the attempt since the report. Under a hold that began before, it has not, even with all the pods.
		s.Interim = f.recoveredRevision(f.Running)
	case s.Interim.Template == "" && !last.OnBaseline && (f.Workload.Hold != nil || held == s.Baseline(0).Template):
		// The attempt's template has been replaced, and its pods may be left.
		s.Phase, s.Rollback = state.Aborting, state.ScopeAttempt
	}
	return s
}

// mayBeRelease reports whether a template was in flight at the last report, or has the images, or the name, of the Assignment's release.
func (f facts) mayBeRelease(template string, last fleet.AssignmentStatus) bool {
	switch change := f.spec.Change; {
	case f.isRestartOf(template, last.AttemptRevision):
		return true
	case change != nil:
		return slices.Contains(change.Names, f.nameOf(template, f.State.Baseline(0).Revision))
	default:
		return f.spec.Release != nil && f.otherImage(template) == ""
	}
}

// grantNameInFlight is empty unless the workload has the template of an attempt.
func (f facts) grantNameInFlight() string {
	grant, w := f.storedGrant(), f.Workload
	switch {
	case w.Template == f.State.Baseline(0).Template:
		return ""
	case grant.Attempt != "" && grant.Revision == w.Template:
		return grant.Attempt
	case w.Hold == nil || !w.Hold.AsWritten:
		return ""
	case withGrantName(state.Attempt{}, grant.Attempt).ID == w.Hold.Attempt:
		return grant.Attempt
	default:
		// The grant is gone, or is a later attempt's, whose template has yet to be written.
		return w.Hold.Attempt
	}
}

// recoveredRevision is empty for the baseline.
func (f facts) recoveredRevision(template string) state.Revision {
	isFromHub := f.spec.Change == nil
	if last := lastReport(f.Input); template == last.AttemptRevision {
		// The Assignment may be of a later attempt.
		isFromHub = template != last.ExternalRevision
	}
	switch baseline := f.State.Baseline(0); {
	case template == baseline.Template || template == "":
		return state.Revision{}
	case isFromHub:
		return state.Revision{Template: template, Source: state.SourceHub, PluginConfig: baseline.PluginConfig}
	default:
		return state.Revision{Template: template, Source: state.SourceExternal, RolloutID: f.rolloutID()}
	}
}

// withGrantName is the reverse of grantName.
func withGrantName(attempt state.Attempt, name string) state.Attempt {
	id, try, _ := strings.Cut(name, ".")
	number, _ := strconv.ParseInt(try, 10, 32)
	attempt.ID, attempt.Try = id, int32(number)
	return attempt
}

// recoverHistory returns an idle state with what a report tells.
func recoverHistory(f facts, last fleet.AssignmentStatus) state.Target {
	s := state.Target{Name: f.State.Name, Phase: state.Idle, Deferred: f.Deferred, Attempt: state.Attempt{ID: last.Attempt, Failure: last.Failure}}
	config := state.PluginConfig(&cmp.Or(f.Rollout, &rollouts.Rollout{Spec: f.spec.Rollout}).Spec)
	for _, baseline := range last.Baselines {
		revision := state.Revision{Template: baseline.Template, PluginConfig: config}
		s.Baselines = append(s.Baselines, state.Baseline{Revision: revision, Attempt: baseline.Attempt, Images: baseline.Images, ReleaseSerial: baseline.ReleaseSerial})
	}
	// A member that follows the hub says what it runs, and which change is unclaimed.
	isClaimed := len(last.Running) > 0 && last.Change == nil && f.with(s).reservedImage(last.HeldRevision) == ""
	if len(last.Running) == 0 && last.State == fleet.MemberReturned && f.Deferred != "" {
		// It could not read its workload. After a rollback, only a rejected template stays deferred.
		last.HeldRevision, isClaimed = f.Deferred, true
	}
	if f.spec.Change != nil && isClaimed && last.HeldRevision == cmp.Or(f.Deferred, f.Workload.Template) {
		s.Claim = state.Claim{Template: last.HeldRevision, Attempt: last.Attempt}
		if last.Reason == fleet.MemberAwaitingChange {
			// It is an earlier attempt's.
			s.Claim.Attempt = ""
		}
	}
	if grant := f.storedGrant(); f.spec.Change != nil && withGrantName(s.Attempt, grant.Attempt).ID == f.spec.Attempt {
		s.Claim = state.Claim{Template: grant.Revision, Attempt: f.spec.Attempt}
	}
	s.Hub.Serial = cmp.Or(f.gate, &fleet.GateSpec{}).Serial
	if !last.Behind {
		s.Hub.UpToDateWith = f.spec.LastCompleted()
	}
	return s
}

func (f facts) storedGrant() rollouts.Grant {
	if f.Rollout == nil || f.Rollout.Spec.Grant == nil {
		return rollouts.Grant{}
	}
	return *f.Rollout.Spec.Grant
}
