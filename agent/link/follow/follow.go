// Package follow is the link's planner. From an Assignment, the Gate and the
// local state it decides what the local Rollout is granted, which template the
// workload gets, and what the hub is told. Decide is a pure function.
package follow

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Input is all that a decision depends on.
type Input struct {
	Assignment *fleet.Assignment
	// Gate is nil if the hub shows none.
	Gate *fleet.GateSpec
	// Rollout is the link's own local Rollout, or nil, and Record what is stored on it.
	Rollout *rollouts.Rollout
	Record  Record

	// Workload has no Progress: the link knows of pods only what the engine echoes.
	// Its Problem also covers a Rollout that is in the way.
	Workload workload.State
	// Images are those of the workload's template, by container.
	Images map[string]string
	// ImagesOf holds the same for Running and for the templates that the Record names, by digest.
	ImagesOf map[string]map[string]string
	// ShortageOf holds what the templates lack that the Record could go back to, by digest.
	ShortageOf map[string]workload.MissingRefs
	// SetAside is the digest of a template that the webhook has kept from the workload, if any.
	SetAside string
	// Running is the digest of the template that the stable pods run. It is
	// needed only while the Record is clean.
	Running string
	// HasStrays is true if an abort would leave pods of another template than the one that the
	// workload is held from. It is needed only if the Record IsHeldAfterReturn.
	HasStrays bool
	// Rendered is the digest of the template with the release's images. It is
	// needed only after a Plan has asked for it.
	Rendered string
	// RunningHash is the revision label value of the workload's pods, the stable ones if it is held. It is
	// needed only while the Gate asks for samples.
	RunningHash string
	// Crashes are needed only while the Record IsFinishedButDown.
	Crashes podhealth.Crashes
	// Answers are those that have come to the Probes of earlier Plans.
	Answers analysis.Results
	// LastReport is that of the last pass, whether or not it has reached the hub.
	// After a restart it is the Assignment's status.
	LastReport fleet.AssignmentStatus
	// Fault is the error of the last local write, if it failed.
	Fault string
	Now   time.Time
}

// Plan is a decision. It is carried out in the order of its fields.
type Plan struct {
	// Render asks to decide again, with Input.Rendered. Nothing else is set.
	Render bool
	// Spec is the local Rollout's spec, saved with Record in one write. Nil leaves both alone.
	Spec   *rollouts.RolloutSpec
	Record Record
	// SweepGlass asks to remove a spent break-glass annotation in the same write.
	SweepGlass bool
	// Write is the template that the workload should get.
	Write *Write
	// Delete asks to delete the local Rollout.
	Delete bool
	// Probes are the measurements behind the report's samples.
	Probes []analysis.Query
	// Report is the Assignment's status.
	Report fleet.AssignmentStatus
	// Wait is the time after which the decision changes by itself, or 0 for never.
	Wait time.Duration
}

// Write puts a template on the workload, and holds it.
type Write struct {
	Revision string
	// Attempt is set if the template is a release.
	Attempt string
}

// member is one decision in the making.
type member struct {
	Input
	spec   *fleet.AssignmentSpec
	record Record
	grant  rollouts.Grant
	plan   Plan
	// isTurnedAway is true if a step is open to the member, and it lacks the change.
	isTurnedAway bool
}

// Decide returns what a member should do about an Assignment.
func Decide(in Input) Plan {
	m := &member{Input: in, spec: &in.Assignment.Spec, record: in.Record}
	m.Gate = in.Gate.For(m.spec.Attempt)
	m.plan.Report = fleet.AssignmentStatus{ObservedGeneration: in.Assignment.Generation, Attempt: m.spec.Attempt}

	switch {
	case m.spec.Withdrawn:
		m.withdraw()
	case in.Workload.Problem != "" || !in.Workload.Found:
		m.reportAbsence()
	case in.Rollout == nil && m.wouldStartOnABadTemplate():
		m.plan.Report.Behind = true
		m.report(fleet.MemberReturned, "waiting for the template of the last completed release")
	case in.Rollout == nil:
		// Templates are saved under the Rollout, so nothing is recorded before it exists.
		m.configure()
		m.report(fleet.MemberIdle, "")
		if m.Gate.TurnsBack(m.spec.Attempt) && in.Workload.Hold == nil {
			// Nothing was released here, and the waves before must not wait for it.
			m.report(fleet.MemberReturned, "")
		}
		m.reportFault()
	case m.spec.Attempt != "" && (m.Gate == nil || m.Gate.Attempt != m.spec.Attempt):
		// The hub is between two writes, or one of them has yet to arrive. Absence holds.
		return Plan{Report: in.Assignment.Status}
	case m.isAhead():
		m.plan.Report.Serial = in.Record.Serial
		m.report(fleet.MemberAhead, "it has acted on a newer Gate than the hub shows")
	default:
		m.learn()
		m.claim()
		m.follow()
		m.putBack()
		m.configure()
		m.reportFault()
		m.describeChange()
		m.sample()
	}
	if m.plan.Render {
		return Plan{Render: true}
	}
	m.describe()
	return m.plan
}

// wouldStartOnABadTemplate reports whether a plugin would make its resource of a template that the fleet has gone back from.
func (m *member) wouldStartOnABadTemplate() bool {
	return m.hasPlugin() && m.Gate.TurnsBack(m.spec.Attempt) && m.lastKept() != ""
}

// isAhead reports whether the hub has lost what it once said. A restored hub may
// count up to the same serial again, but no attempt that went back ever goes on.
func (m *member) isAhead() bool {
	gate := m.Gate
	return gate != nil && (gate.Serial < m.Record.Serial || gate.Attempt == m.Record.TurnedBack && gate.Direction == fleet.DirectionForward)
}

// follow obeys a Gate and an Assignment that agree.
func (m *member) follow() {
	switch {
	case m.isOnItsOwn():
		m.reportGlass()
	case m.spec.Attempt == "":
		m.idle()
	case m.Gate.Direction == fleet.DirectionBack:
		m.goBack()
	case m.isInAttempt():
		m.goForward()
	case m.dropEarlierAttempt():
		m.begin()
	}
}

// isInAttempt reports whether the member has begun the Assignment's attempt, and still has a part in it.
func (m *member) isInAttempt() bool {
	r := m.record
	return r.Attempt == m.spec.Attempt && !r.Dropped && (r.Finished || m.openStep() > 0)
}

// configure plans the local Rollout. Whoever deletes it widens nothing, and with
// the hub out of reach it still aborts by itself.
func (m *member) configure() {
	spec := m.spec.Rollout.DeepCopy()
	spec.OnFailure, spec.OnDelete = rollouts.FailurePolicyRollback, rollouts.DeletePolicyHold
	spec.Grant, m.grant.MissingConfig = &m.grant, m.missingConfig()
	if m.isStrategyFrozen() {
		// The grant that ends the release in flight must get through.
		spec.Strategy = *m.Rollout.Spec.Strategy.DeepCopy()
	}
	advances := m.Gate != nil && m.grant.Mode == rollouts.GrantAdvance
	spec.Strategy.Paused = advances && m.Gate.Paused
	if advances && m.Gate.Expedited {
		for i := range spec.Strategy.Progression().Steps {
			spec.Strategy.Progression().Steps[i].Pause.Duration = new(int32(0))
		}
	}
	if m.Rollout != nil {
		// Disabling it is the local operator's right.
		spec.Disabled, m.plan.SweepGlass = m.Rollout.Spec.Disabled, m.isGlassSpent()
		if m.Gate != nil && (m.record != m.Record || !equality.Semantic.DeepEqual(spec.Grant, m.Rollout.Spec.Grant)) {
			m.record.Serial = max(m.record.Serial, m.Gate.Serial)
		}
	}
	m.plan.Spec, m.plan.Record = spec, m.record
}

// isStrategyFrozen reports whether the Assignment has a style or routing that the
// local Rollout cannot take until its release has ended.
func (m *member) isStrategyFrozen() bool {
	if m.Rollout == nil {
		return false
	}
	next := &rollouts.Rollout{ObjectMeta: m.Rollout.ObjectMeta, Spec: m.spec.Rollout}
	return len(next.ValidateChange(m.Rollout)) > 0
}

// overdue times a wait against the progress deadline. The wait starts anew with each step.
func (m *member) overdue() bool {
	report, earlier := &m.plan.Report, m.LastReport
	report.NotReadySince = timing.Stamp(m.Now)
	sameWait := earlier.State == report.State || earlier.State == fleet.MemberStuck && report.State == fleet.MemberReturning
	if earlier.NotReadySince != nil && earlier.Attempt == report.Attempt && earlier.Step == report.Step && sameWait {
		report.NotReadySince = earlier.NotReadySince
	}
	if m.spec.Rollout.ProgressDeadlineSeconds == nil {
		return false
	}
	m.plan.Wait = max(0, report.NotReadySince.Add(m.deadline()).Sub(m.Now))
	return m.plan.Wait == 0
}

func (m *member) deadline() time.Duration {
	return time.Duration(*m.spec.Rollout.ProgressDeadlineSeconds) * time.Second
}

// echo returns the engine's release, if that answers the present spec and template.
func (m *member) echo() (rollouts.CanaryStatus, bool) {
	status := &m.Rollout.Status
	release := status.Release()
	current := status.ObservedGeneration == m.Rollout.Generation && status.Phase == rollouts.PhaseProgressing &&
		m.Workload.Hold != nil && release.Revision == m.Workload.Revision
	return release, current
}
