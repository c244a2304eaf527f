// Package follow is the link's planner. From an Assignment, the Gate and what the member shows,
// it decides a target's next state, what its Rollout and its workload should be, and what the hub is told.
package follow

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Input is all that a decision depends on. Templates are named by their digests.
type Input struct {
	Assignment *fleet.Assignment
	// Gate is nil if the hub shows none.
	Gate *fleet.GateSpec
	// State has no phase if it could not be read.
	State state.Target
	// Rollout is the link's own local Rollout, or nil.
	Rollout *rollouts.Rollout

	// Workload has no Progress. Its Problem also covers a Rollout that is in the way.
	Workload workload.State
	// IsRefused is true if that Problem is the member's own choice, such as a closed namespace, and no error that may pass.
	IsRefused bool
	// Deferred is the template that the workload is marked with, until its tool writes another.
	Deferred string
	// Templates describes Rendered, and those that TemplatesInUse names.
	Templates map[string]Template
	// IsLostBaselineSaved is true if there is a LostBaseline, and the link's copy of it is still there.
	IsLostBaselineSaved bool
	// Running is the template of the stable pods. Off the baseline, as in a release, it is exact only if NeedsRunningTemplate.
	Running string
	// Rendered is what ToRender names, with the release's images. RenderError is why admission refuses that.
	Rendered    Rendering
	RenderError string
	// RunningHash is the revision label value of the pods, the stable ones if the workload is held. It is empty unless NeedsRunningHash.
	RunningHash string
	// Crashes are empty unless NeedsPods.
	Crashes podhealth.Crashes
	// Results are those of the Queries of earlier Plans.
	Results analysis.Results

	Memory
	Now time.Time
}

// Template is what the planner knows of a pod template.
type Template struct {
	// Images are by container.
	Images map[string]string
	// WithoutRestart is the digest that it has without the annotation of `kubectl rollout restart`.
	WithoutRestart string
	// fields are what fieldsOf returns, and fieldList is their digests as a report has them.
	fields    map[string]string
	fieldList string
	// Refs name the ConfigMaps and Secrets that its pods need.
	Refs        []string
	MissingRefs workload.MissingRefs
}

// Outline returns what a template alone tells. The caller adds Refs and MissingRefs.
func Outline(template workload.Template) Template {
	fields := fieldsOf(template)
	digests := slices.Sorted(maps.Values(fields))
	return Template{
		Images: template.Images(), WithoutRestart: template.WithoutRestart().Digest(),
		fields: fields, fieldList: strings.Join(digests[:min(len(digests), fleet.MaxListedFields)], " "),
	}
}

// Memory is what one pass tells the next. It is not stored, so no deadline runs while the agent is down.
type Memory struct {
	// LastReport is that of the last pass, whether or not it has reached the hub.
	LastReport fleet.AssignmentStatus
	// LastState is what Remember has kept.
	LastState state.Target
	// LastError is that of the last local write, if it failed.
	LastError string
	// Sent is the last template that admission has changed, in a dry run or a write, and Admitted what it made of that.
	Sent, Admitted string
	Timer          Timer
}

// Remember keeps the state that is stored after a Plan's writes. It is written back if someone deletes it.
func (m *Memory) Remember(plan *Plan, stored state.Target) {
	if plan.DeleteState {
		m.LastState = state.Target{}
	} else if len(stored.Baselines) > 0 {
		m.LastState = stored
	}
}

// Plan is a decision. It is carried out in the order of its fields, so a crash leaves nothing that the State does not account for.
type Plan struct {
	State state.Target
	// Cause says why the State has another phase than before, or why there is a Write.
	Cause string
	Desired
	// Queries are the measurements behind the report's samples.
	Queries []analysis.Query
	// Report is the Assignment's status.
	Report fleet.AssignmentStatus
	Timer  Timer
	// Wait is the time after which the decision changes by itself, or 0 for never.
	Wait time.Duration
	// Again asks for another pass, as the Input has left out what only the new phase needs.
	Again bool
}

// Decide returns what a member should do about an Assignment. It is a pure function.
func Decide(in Input) Plan {
	before := factsOf(&in)
	switch {
	case before.hasLostState():
		// The next pass has the templates that this state names.
		return Plan{State: recoverState(before), Cause: "the state was deleted", Report: in.LastReport, Timer: in.Timer, Again: true}
	case before.mode() == betweenWrites:
		return Plan{State: in.State, Report: in.Assignment.Status, Timer: in.Timer}
	}
	after := before.with(transition(before))
	in.Timer = after.timerOfPods()
	plan := Plan{State: after.State, Cause: cause(before, after), Desired: desired(after), Report: report(after), Timer: after.timer()}
	plan.Report.Samples, plan.Queries = samples(after, plan.Report)
	plan.Wait = timing.Sooner(after.timeLeft(), after.restartedPauseLeft())
	hasMoved := plan.State.Phase != in.State.Phase || plan.State.IsOnBaseline() != in.State.IsOnBaseline()
	plan.Again = hasMoved && !plan.State.Phase.IsInFlight() && plan.Write == nil
	return plan
}

// ToTry returns the template of the Write, if the next decision depends on what admission would make of it and has yet to know.
// A release from the hub has had its dry run, and at rest only the stable template must not change.
func (p *Plan) ToTry(known Memory) string {
	w := p.Write
	if w == nil || w.Attempt != "" || w.Template == known.Sent {
		return ""
	}
	// A webhook may stamp each template anew, so a rollback does not try again what admission has made.
	if p.State.Phase.IsAtRest() && w.Template != p.State.Stable().Template || !p.State.Phase.IsAtRest() && w.Template == known.Admitted {
		return ""
	}
	return w.Template
}

// MayReport says whether the hub may be told of a Plan, once its writes have been tried. A report must never be ahead of the
// stored state. So after a first error it waits for the next pass, whose report tells of that error, and claims no success.
func MayReport(in *Input, plan *Plan, hasWriteFailed bool) bool {
	if !hasWriteFailed {
		return in.LastError == ""
	}
	return in.LastError != "" && plan.Report.State != fleet.MemberDone && !plan.DeleteState
}

// TemplatesInUse returns the templates that the planner looks at. Some may be empty.
func TemplatesInUse(in *Input) []string {
	s := in.State
	digests := append(RollbackTemplates(s), s.Attempt.Template, s.Attempt.External, s.Attempt.Deferred, s.Deferred, in.Workload.Template, in.Running, in.Admitted)
	if lost := LostBaseline(in); lost != "" {
		return append(digests, lost, factsOf(in).storedGrant().Revision, in.Deferred, lastReport(in).HeldRevision, lastReport(in).AttemptRevision)
	}
	return digests
}

// RollbackTemplates returns the templates that a rollback or an undo may lead to, nearest first. Only their MissingRefs are needed.
func RollbackTemplates(s state.Target) []string {
	return []string{s.Interim.Template, s.Baseline(0).Template, s.Baseline(1).Template}
}

// Rendering names the templates that get the images of a release from the hub.
type Rendering struct {
	// Release is empty if there is nothing to render.
	Release string
	// Change is another tool's, if one waits. It is no part of the release, as the waves before may not have had it.
	Change string
}

// ToRender returns the templates to render, if the decision may begin a release from the hub.
func ToRender(in *Input) Rendering {
	f := factsOf(in)
	isUnwritten := f.State.Phase == state.Granted && f.Workload.Template != f.State.Attempt.Template
	if f.spec.Change != nil || f.mode() != following || f.openStep() == 0 || f.isInAttempt() && !isUnwritten {
		return Rendering{}
	}
	rendering := Rendering{Release: f.Workload.Template}
	switch {
	case f.State.IsOnBaseline() && (f.Workload.Hold != nil || !f.hasTemplate(f.Running)):
		rendering.Release = f.Running
	case f.Workload.Hold != nil || isUnwritten && !f.hasTemplate(f.State.Stable().Template):
		rendering.Release = f.State.Stable().Template
	}
	if change := f.externalChange(); !f.isPlugin() && !f.isRejected(change) {
		rendering.Change = change
	}
	return rendering
}

// NeedsRunningTemplate reports whether only the pods can tell what is Running. A change may have come before
// anything held it, and the hold may be older than the state, or have begun while pods were being replaced.
func NeedsRunningTemplate(in *Input) bool {
	w, baseline := in.Workload, in.State.Baseline(0).Template
	switch {
	case !in.State.Phase.IsAtRest():
		// The engine goes by the pods for such a hold, and an abort leaves those that it takes for stable.
		return w.Hold != nil && w.Hold.From != "" && !w.Hold.FromIsStable && !w.Hold.AsWritten
	case !in.State.IsOnBaseline():
		// The workload may have been made anew, and been held since, while the link did not look.
		return w.Hold != nil && w.Hold.From != "" && w.Hold.From != in.State.Stable().Template
	case w.Hold == nil:
		return !w.AllUpdated && w.Template != baseline
	default:
		return w.Hold.From != "" && (w.Hold.From != baseline || !w.Hold.FromIsStable) && (w.Template != baseline || in.Deferred == "")
	}
}

// NeedsPods reports whether a release that the fleet may still roll back has too few available pods.
func NeedsPods(in *Input) bool {
	return in.Rollout != nil && in.State.Phase == state.Finished && !in.Workload.Serving
}

// NeedsRunningHash reports whether the hub asks for samples, and the Rollout's status may name other pods
// than those that serve: an extra canary's, those of a change that waits, or none.
func NeedsRunningHash(in *Input) bool {
	position := in.Assignment.Spec.Seat
	return position != nil && in.Gate.Asks(position.Group) && (in.Workload.Hold == nil || !in.State.Phase.IsInFlight())
}
