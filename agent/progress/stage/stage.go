// Package stage names the states of a Rollout. Kruise's status spreads one state over
// several fields: Decode reads them into a Stage, and Encode writes it back.
package stage

import (
	"slices"
	"time"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Stage is where a Rollout's release is. docs/architecture.md has the diagram.
type Stage string

// The stages outside a release.
const (
	// Idle has had no release, or was disabled during the last.
	Idle       Stage = "Idle"
	Succeeded  Stage = "Succeeded"
	RolledBack Stage = "RolledBack"
)

// The stages of each step, in order.
const (
	// Pending has yet to be allowed its pods.
	Pending   Stage = "Pending"
	Upgrading Stage = "Upgrading"
	Routing   Stage = "Routing"
	// Paused is ready, and waits out its pause or for approval.
	Paused Stage = "Paused"
	// Approved is past its pause, and may still wait for its analysis or the next step's grant.
	Approved Stage = "Approved"
)

// The stages after the last step, in order.
const (
	// Promoting replaces the remaining pods under the hold, so that it can still be aborted.
	Promoting Stage = "Promoting"
	// Switching moves all requests to the new side of a blue-green release, and then lets the old pods go.
	Switching Stage = "Switching"
	// Finalising restores the network, and hands the workload back.
	Finalising Stage = "Finalising"
)

// The stages of a rollback.
const (
	// Aborting returns requests and pods to the stable revision. The template stays, and so does the hold.
	Aborting Stage = "Aborting"
	Aborted  Stage = "Aborted"
	// Reverting hands back a workload whose template is a stable one again.
	Reverting Stage = "Reverting"
)

// InRelease reports whether a release has begun and not ended.
func (s Stage) InRelease() bool { return s != Idle && s != Succeeded && s != RolledBack }

// IsPastReady reports whether the current step has been ready, and is not yet left.
func (s Stage) IsPastReady() bool { return s == Paused || s == Approved }

// IsPromotion reports whether the steps are over, and the workload is yet to be handed back.
func (s Stage) IsPromotion() bool { return s == Promoting || s == Switching }

// IsAbort reports whether the release has been aborted.
func (s Stage) IsAbort() bool { return s == Aborting || s == Aborted }

// State is a Rollout's status, decoded. It is passed by value, and what it points to is replaced, never changed.
type State struct {
	Stage Stage
	// Phase follows from the spec and the workload. Nothing is decided by it.
	Phase rollouts.Phase
	// CanaryStatus has the release's step, times and counts. Encode fills in the fields that tell the stage.
	rollouts.CanaryStatus
	Traffic *rollouts.TrafficStatus
	// JustApproved is true if a person has approved the step since the last pass.
	JustApproved bool
	// WasOverdue is the last pass's Wait.Overdue.
	WasOverdue bool
}

// Enter returns the state at another stage, from now.
func (s State) Enter(stage Stage, now time.Time) State {
	if s.Stage != stage {
		s.Stage, s.LastUpdateTime = stage, timing.Stamp(now)
	}
	return s
}

// StartStep returns the state at the start of one of so many steps.
func (s State) StartStep(step, last int32, now time.Time) State {
	s.Stage, s.LastUpdateTime = Pending, timing.Stamp(now)
	s.CurrentStepIndex, s.NextStepIndex, s.AwaitedGrant = step, StepAfter(step, last), false
	return s.ResetChecks()
}

// ResetChecks returns the state with nothing counted for or against the step: no measurement, and no interruption.
func (s State) ResetChecks() State {
	s.Interrupted, s.InterruptedSince = false, nil
	s.Analysis = slices.Clone(s.Analysis)
	analysis.Reset(s.Analysis)
	return s
}

// noNextStep is the nextStepIndex of the last step, and of a release that has ended.
const noNextStep = -1

// StepAfter returns the nextStepIndex of a step, where no client has asked for a jump.
func StepAfter(step, last int32) int32 {
	if step >= last {
		return noNextStep
	}
	return step + 1
}

// LastStep returns the number of a Rollout's steps.
func LastStep(rollout *rollouts.Rollout) int32 {
	return int32(len(rollout.Spec.Strategy.Progression().Steps)) //nolint:gosec // The schema allows 50.
}
