// Package progress is the step planner: the one state machine of a Rollout, for
// every kind of workload and every style.
//
// Decide decodes the status into a stage.State, takes in what has happened outside, and passes through as
// many stages as it can, so only the one in which it comes to rest is ever written. Every function
// takes the input and a state by value, and returns what follows from them.
package progress

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Input is all that a decision depends on.
type Input struct {
	Rollout  *rollouts.Rollout
	Workload workload.State
	Network  workload.Network
	// Results are those that have come to the Queries of earlier Plans.
	Results analysis.Results
	// LastError is that of the last action, if it failed.
	LastError string
	// WatchedSince is since when this process has been leading, and able to read the workload. No deadline counts the time before.
	WatchedSince time.Time
	Now          time.Time

	// isBreakGlass is true if Decide has taken the grant out of Rollout.
	isBreakGlass bool
}

// Plan is a decision. Its status must be saved before its actions are taken, of
// which the first is to set the network as status.traffic has it.
type Plan struct {
	Status rollouts.RolloutStatus
	Actions
	// Decided is false while the workload cannot be judged, and requests must wait.
	Decided bool
	// Finalized is true once a deleted Rollout may go.
	Finalized bool
}

// Actions are what to do once the status is saved.
type Actions struct {
	// Ensure is what the pods should move toward.
	Ensure *workload.Target
	// Labels puts new pods in their batches.
	Labels []PodLabel
	// HandBack asks to return the workload to its own controller.
	HandBack *workload.Ending
	// Defer asks to put the stable template in the place of the aborted one, and Undefer to put that back.
	Defer, Undefer bool
	// Delegate asks to let the workload's own controller scale it while the agent is away, and Reclaim to end that if it has had to.
	Delegate, Reclaim bool
	// Queries are the measurements that are due.
	Queries []analysis.Query
	// Wait is the time after which the decision changes by itself, or 0 for never.
	Wait time.Duration
}

// decision is a state in which a Rollout comes to rest, why it does, and what to do there.
type decision struct {
	state   stage.State
	wait    stage.Wait
	actions Actions
}

// Decide returns a Rollout's next status, and what to do to its workload.
func Decide(in Input) Plan {
	in.Workload.RolloutID = cmp.Or(in.Workload.RolloutID, in.Rollout.Annotations[rollouts.SpecRolloutIDAnnotation])
	if in.isBreakGlass = isBreakGlass(in); in.isBreakGlass {
		in.Rollout = in.Rollout.DeepCopy()
		in.Rollout.Spec.Grant, in.Rollout.Spec.Strategy.Paused = nil, false
	}
	stored := stage.Decode(in.Rollout, in.Now)

	var d decision
	switch w := in.Workload; {
	case !in.Rollout.DeletionTimestamp.IsZero():
		d = terminate(in, stored)
	case in.Rollout.Spec.Disabled:
		d = disable(in, stored)
	case w.Problem != "":
		d = awaitUsableWorkload(stored)
	case !w.Found:
		d = awaitWorkload(in, stored)
	case w.Hold == nil:
		d = decideUnheld(in, stored)
	case !w.Observed:
		d = awaitController(in, stored)
		d.actions.Reclaim = true
	default:
		d = decideHeld(in, stored)
	}

	// What a plugin has said outlasts each release, and a pass that cannot see the plugin.
	d.state.ResourcePluginStatus = stored.ResourcePluginStatus
	if plugin := in.Workload.Plugin; plugin != nil {
		d.state.ResourcePluginStatus = plugin.Answers
	}
	if network := d.wait.Network; network != nil {
		d.actions.Wait = timing.Sooner(d.actions.Wait, timeUntil(in, network.Until))
	}
	return Plan{
		Status:    status.Build(report(in, d.state, d.wait)),
		Actions:   d.actions,
		Decided:   d.wait.For != stage.ForController && in.Workload.Problem == "" && !d.actions.Undefer,
		Finalized: d.state.Phase == rollouts.PhaseTerminating && d.wait.For == "",
	}
}

// NeedsProgress reports whether a decision needs the workload inspected. At rest it does once on reaching
// zero replicas, and until it knows the revision that runs before the first release.
func NeedsProgress(rollout *rollouts.Rollout, w workload.State) bool {
	hasReachedZero := w.Replicas == 0 && rollout.IsActive() && w.Generation != rollout.Status.Release().ObservedWorkloadGeneration
	return w.Hold != nil || InRelease(&rollout.Status) || hasReachedZero || lacksRunningRevision(rollout, w)
}

// InRelease reports whether a Rollout has a release that has not ended.
func InRelease(status *rollouts.RolloutStatus) bool {
	return status.Condition(rollouts.ConditionProgressing).Status == corev1.ConditionTrue
}

func waitFor(s stage.State, reason stage.Reason) decision {
	return decision{state: s, wait: stage.Wait{For: reason}}
}

func report(in Input, s stage.State, wait stage.Wait) status.Input {
	return status.Input{Rollout: in.Rollout, Workload: in.Workload, Network: in.Network, LastError: in.LastError, State: s, Wait: wait, Now: in.Now}
}

// timeUntil returns 0 for a moment that has come, and for the zero time.
func timeUntil(in Input, moment time.Time) time.Duration {
	return max(0, moment.Sub(in.Now))
}
