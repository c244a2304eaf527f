// Package progress is the step planner: the one state machine of a Rollout, for
// every kind of workload and every style.
//
// Decide is a pure function. It passes through as many states as the pods allow,
// so only the state in which it comes to rest is ever written.
package progress

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	// Answers are those that have come to the Probes of earlier Plans.
	Answers analysis.Results
	// Fault is the error of the last action, if it failed.
	Fault string
	// WatchedSince is since when this process has been leading, and able to read the workload. No deadline counts the time before.
	WatchedSince time.Time
	Now          time.Time
}

// Plan is a decision. Its status must be saved before its actions are taken, of
// which the first is to set the network as status.traffic has it.
type Plan struct {
	Status rollouts.RolloutStatus

	// Ensure is what the pods should move toward.
	Ensure *workload.Target
	// Labels puts new pods in their batches.
	Labels []PodLabel
	// HandBack asks to return the workload to its own controller.
	HandBack *workload.Ending
	// Probes are the measurements that are due.
	Probes []analysis.Query
	// Decided is false while the workload cannot be judged, and requests must wait.
	Decided bool
	// Finalized is true once a deleted Rollout may go.
	Finalized bool
	// Wait is the time after which the decision changes by itself, or 0 for never.
	Wait time.Duration
}

// machine is one decision in the making.
type machine struct {
	Input
	spec   *rollouts.RolloutSpec
	steps  []rollouts.Step
	status rollouts.RolloutStatus
	// release is the sub-status, which is put back into status at the end.
	release rollouts.CanaryStatus
	// glassBroken is true if the release runs as if it had no grant.
	glassBroken bool
	// stalled is the reason why nothing moves without a person, if that is so.
	stalled string
	// awaitsConfig is true if the way back waits for a ConfigMap or a Secret.
	awaitsConfig bool
	// undecided is true if the workload's controller has yet to catch up.
	undecided bool
	// unrouted says what the network has yet to do, after the last call of route.
	unrouted string
	// rerouted is true once this decision has changed the network's setting.
	rerouted bool
	// gates is where the current step's analysis stands.
	gates analysis.Verdict
	plan  Plan
}

// Decide returns a Rollout's next status, and what to do to its workload.
func Decide(in Input) Plan {
	in.Workload.RolloutID = cmp.Or(in.Workload.RolloutID, in.Rollout.Annotations[rollouts.SpecRolloutIDAnnotation])
	in, glassBroken := withGlassBroken(in)
	m := &machine{
		glassBroken: glassBroken,
		Input:       in,
		spec:        &in.Rollout.Spec,
		steps:       in.Rollout.Spec.Strategy.Progression().Steps,
		status:      *in.Rollout.Status.DeepCopy(),
		release:     in.Rollout.Status.Release(),
	}
	switch {
	case !in.Rollout.DeletionTimestamp.IsZero():
		m.terminate()
	case m.spec.Disabled:
		m.disable()
	case in.Workload.Problem != "":
		m.reportProblem()
	case !in.Workload.Found:
		m.awaitWorkload()
	case in.Workload.Hold != nil:
		m.drive()
	default:
		m.rest()
	}
	m.reportPlugin()
	m.warnOfShortage()
	m.plan.Status = m.finalStatus()
	m.plan.Decided = !m.undecided && in.Workload.Problem == ""
	return m.plan
}

// InRelease reports whether a Rollout has a release that has not ended, and so
// needs its workload inspected even if that is no longer held.
func InRelease(status *rollouts.RolloutStatus) bool {
	return isTrue(status.Condition(rollouts.ConditionProgressing))
}

func (m *machine) say(format string, args ...any) {
	m.status.Message = fmt.Sprintf(format, args...)
}

func (m *machine) stamp() *metav1.Time {
	return timing.Stamp(m.Now)
}

// elapsed reports whether a period is over, and otherwise plans to look again then.
func (m *machine) elapsed(since *metav1.Time, seconds int32) bool {
	return seconds == 0 || m.reached(after(since, seconds))
}

func (m *machine) reached(moment time.Time) bool {
	left := moment.Sub(m.Now)
	if left <= 0 {
		return true
	}
	m.plan.Wait = timing.Sooner(m.plan.Wait, left)
	return false
}

func after(since *metav1.Time, seconds int32) time.Time {
	return since.Add(time.Duration(seconds) * time.Second)
}
