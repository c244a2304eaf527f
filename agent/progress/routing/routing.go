// Package routing takes Services and routes toward a goal, one stage at a time. The order of the
// stages keeps requests from failing: a Service is there before a route names it, and until the last route has let go.
package routing

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Setting is how Services and routes should be. The zero value is as their owners wrote them.
type Setting struct {
	// Pin and Canary are the revisions that the stable and the canary Services select.
	Pin, Canary string
	Split       *rollouts.TrafficSplit
}

// SettingOf returns the setting that a status holds. The status may be nil.
func SettingOf(status *rollouts.TrafficStatus) Setting {
	if status == nil {
		return Setting{}
	}
	return Setting{Pin: status.Pin, Canary: status.Canary, Split: status.Split}
}

// Equal reports whether two settings are the same.
func (s Setting) Equal(other Setting) bool {
	return s.Pin == other.Pin && s.Canary == other.Canary && equality.Semantic.DeepEqual(s.Split, other.Split)
}

// Input is all that the next stage depends on.
type Input struct {
	// Current is nil while nothing is set.
	Current *rollouts.TrafficStatus
	Goal    Setting
	// Observed compares the network with Current.
	Observed      workload.Network
	RevisionLabel string
	// GracePeriod is how long proxies may take to follow a change.
	GracePeriod time.Duration
	Now         time.Time
}

// Result is the next status, and what is then left to wait for.
type Result struct {
	Status *rollouts.TrafficStatus
	// Wait is nil once the network has settled at the goal.
	Wait *Wait
	// Draining is true while requests may still depend on pods that the goal lets go of. No pod may be removed until then.
	Draining bool
}

// Wait says why the network has not settled. With only a Stage, that has just begun.
type Wait struct {
	Stage rollouts.TrafficStage
	// Observed is how the network differs from what is set, if it does.
	Observed string
	// Until is the end of the grace period, if that is running.
	Until time.Time
}

// Next begins at most one stage toward the goal.
func Next(in Input) Result {
	status, unsettled := settle(in)
	wait := unsettled
	if current := SettingOf(status); !current.Equal(in.Goal) {
		next, stage := nextStage(current, in.Goal)
		wait = awaitTurn(in, stage, unsettled)
		if wait == nil {
			status = &rollouts.TrafficStatus{Pin: next.Pin, Canary: next.Canary, Split: next.Split, Stage: stage, RevisionLabel: revisionLabel(in)}
			wait = &Wait{Stage: stage}
			unsettled = wait
		}
	} else if wait == nil && status != nil {
		// Another tool may have changed what had settled.
		wait = awaitObserved(in.Observed.Services, in.Observed.Routes)
	}
	if wait == nil && in.Goal.Equal(Setting{}) {
		return Result{}
	}
	return Result{Status: status, Wait: wait, Draining: isDraining(status, in.Goal, unsettled)}
}

// GracePeriod returns the longest of some entries' grace periods.
func GracePeriod(entries []rollouts.TrafficRouting) (longest time.Duration) {
	for _, entry := range entries {
		longest = max(longest, time.Duration(entry.GracePeriod())*time.Second)
	}
	return longest
}

// RestartGrace returns a status that waits once more for proxies to follow the stable Service.
func RestartGrace(status *rollouts.TrafficStatus) *rollouts.TrafficStatus {
	status = status.DeepCopy()
	if status != nil {
		status.Stage, status.InEffectSince = rollouts.StageUnpin, nil
	}
	return status
}

// nextStage returns the first change on the way to a goal. What takes something away comes before what adds.
func nextStage(current, goal Setting) (Setting, rollouts.TrafficStage) {
	next := current
	switch {
	case current.Pin != "" && goal.Pin == "":
		next.Pin = ""
		return next, rollouts.StageUnpin
	case current.Split != nil && (goal.Split == nil || goal.Canary != current.Canary):
		next.Split = nil
		return next, rollouts.StageRestoreRoutes
	case current.Pin == goal.Pin && current.Canary != "" && goal.Canary == "":
		next.Canary = ""
		return next, rollouts.StageRemoveCanary
	case current.Pin != goal.Pin || current.Canary != goal.Canary:
		next.Pin, next.Canary = goal.Pin, goal.Canary
		return next, rollouts.StageSetServices
	default:
		return goal, rollouts.StageRoute
	}
}

// awaitTurn returns what a stage must wait for, given what the last one still does.
func awaitTurn(in Input, stage rollouts.TrafficStage, unsettled *Wait) *Wait {
	switch {
	case stage == rollouts.StageUnpin, stage == rollouts.StageRestoreRoutes && (in.Current.Stage != rollouts.StageUnpin || in.Goal.Canary != ""):
		// These only widen the choice of pods, so a change that never took effect does not hold them up. Only a goal that clears
		// the network waits for the unpinning, as the stable pods may be gone. One that keeps the canary takes requests off its pods.
		return nil
	case stage == rollouts.StageRoute:
		return cmp.Or(unsettled, awaitObserved(in.Observed.Services, in.Observed.CanaryIdle))
	default:
		return unsettled
	}
}

// settle returns the current status with the time at which its stage took effect,
// and a wait unless that stage is past its grace period.
func settle(in Input) (*rollouts.TrafficStatus, *Wait) {
	status := in.Current.DeepCopy()
	if status == nil {
		return nil, nil
	}
	if wait := awaitEffect(status, in.Observed); wait != nil {
		// It may have seemed to be in effect, to a cache that lacked a write of the stage before.
		status.InEffectSince = nil
		return status, wait
	}
	// After the clock has jumped back, the grace period begins anew. To wait out the jump would miss the step's deadline.
	if status.InEffectSince == nil || status.InEffectSince.After(in.Now.Add(time.Second)) {
		status.InEffectSince = timing.MicroStamp(in.Now)
	}
	// A canary Service that is removed has been out of the routes for a grace period already.
	if end := status.InEffectSince.Add(in.GracePeriod); status.Stage != rollouts.StageRemoveCanary && in.Now.Before(end) {
		return status, &Wait{Stage: status.Stage, Until: end}
	}
	return status, nil
}

func awaitEffect(status *rollouts.TrafficStatus, observed workload.Network) *Wait {
	switch {
	case status.Stage == rollouts.StageRoute && observed.Routes != "":
		// A Service that is missing too comes first, as the route needs it.
		return awaitObserved(observed.Services, observed.Routes)
	case status.Stage == rollouts.StageRestoreRoutes && status.Pin == "":
		// It may have overtaken the unpinning.
		return awaitObserved(observed.Routes, observed.Services)
	case status.Stage == rollouts.StageRoute || status.Stage == rollouts.StageRestoreRoutes:
		return awaitObserved(observed.Routes)
	case status.Stage == rollouts.StageUnpin && status.Split == nil:
		// It may have overtaken the restoring of the routes.
		return awaitObserved(observed.Services, observed.Routes)
	default:
		return awaitObserved(observed.Services)
	}
}

func awaitObserved(differences ...string) *Wait {
	if first := cmp.Or(differences...); first != "" {
		return &Wait{Observed: first}
	}
	return nil
}

func isDraining(status *rollouts.TrafficStatus, goal Setting, unsettled *Wait) bool {
	switch {
	case status == nil:
		return false
	case status.Split != nil && goal.Split == nil, status.Pin != "" && goal.Pin == "":
		return true
	default:
		return unsettled != nil && (status.Stage == rollouts.StageUnpin || status.Stage == rollouts.StageRestoreRoutes)
	}
}

func revisionLabel(in Input) string {
	if in.Current == nil {
		return in.RevisionLabel
	}
	return cmp.Or(in.Current.RevisionLabel, in.RevisionLabel)
}
