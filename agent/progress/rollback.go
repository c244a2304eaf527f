package progress

import (
	"cmp"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// abort moves a failed release to Aborting. A rollback in batches and a first revision have none to return to, and stay.
func abort(in Input, s stage.State) stage.State {
	if isBatchRollback(s) {
		return s
	}
	s.Failure = s.Failure.DeepCopy()
	s.Failure.Aborted = true
	if s.Stage == stage.Aborted || in.Workload.StableHash == "" {
		return s
	}
	return s.Enter(stage.Aborting, in.Now)
}

// runAbort keeps the pods on the stable revision. It is Aborting again whenever another pod appears.
func runAbort(in Input, s stage.State) decision {
	s.ReleasedReplicas, s.NextStepIndex = nil, stage.StepAfter(s.CurrentStepIndex, lastStep(in))
	d := rollBack(in, s)
	if d.wait.For != "" {
		d.state = d.state.Enter(stage.Aborting, in.Now)
		d.state.NotReadySince = cmp.Or(s.NotReadySince, timing.Stamp(in.Now))
		return d
	}
	if defersAborted(in) && hasAbortedTemplate(in, d.state) && in.Workload.Hold.Applied {
		return deferAborted(in, d.state)
	}
	d.state = d.state.Enter(stage.Aborted, in.Now)
	d.state.NotReadySince, d.wait.For = nil, stage.ForRetry
	return d
}

// awaitController decides nothing about pods until the workload's controller has seen its latest generation.
// That controller may be down, so an abort or a revert still takes requests off the new pods.
func awaitController(in Input, stored stage.State) decision {
	if !stored.Stage.InRelease() || routing.SettingOf(stored.Traffic).Split == nil {
		return waitFor(stored, stage.ForController)
	}
	s, w := stored, in.Workload
	if s.Stage != stage.Reverting {
		s = takeAbort(in, s)
	}
	if !s.Stage.IsAbort() && w.Hold.From != w.Template && grant(in).Mode != rollouts.GrantRestore {
		return waitFor(stored, stage.ForController)
	}
	goal := routing.SettingOf(s.Traffic)
	goal.Split = nil
	if s.Stage.IsAbort() {
		d := waitAt(s, route(in, s, goal), stage.ForRollback)
		d.wait.Blocker = stage.ForNetwork
		return d
	}
	return waitAt(s, route(in, s, goal), stage.ForController)
}

// rollBack takes requests, then pods, then the Services away from all but
// the stable revision, under the hold. It awaits nothing once that is done.
func rollBack(in Input, s stage.State) decision {
	isStable := podsAreStable(in, s)
	network := route(in, s, withdrawnGoal(in, s))
	if isStable && !network.Draining {
		network = route(in, s, routing.Setting{})
	}
	d := waitAt(s, network, waitIf(!isStable || network.Status != nil, stage.ForRollback))
	if isRollbackBlocked(in) {
		d.wait.Blocker = stage.ForMissingRefs
		return d
	}
	if isStable || mayMovePods(in, network) {
		d.actions.Ensure = &workload.Target{Drain: true, Abort: true}
	}
	if network.Wait != nil && (isStable || network.Draining) {
		d.wait.Blocker = stage.ForNetwork
	}
	return d
}

// runRevert hands back a workload whose template is a stable one again. It waits for no gate or pause.
//
// A pin keeps requests from the new pods until they are gone, and the hold lasts as long as the pin.
// Otherwise a restart, which is not held, could replace the pods that the Service is narrowed to.
func runRevert(in Input, s stage.State) decision {
	w, goal := in.Workload, withdrawnGoal(in, s)
	if w.Reverted && (w.Abandoned == 0 || isStableDown(in, s)) {
		goal.Pin = ""
	}
	network := route(in, s, goal)
	switch {
	case network.Draining:
		return waitAt(s, network, stage.ForNetworkRestored)
	case isRollbackBlocked(in):
		d := waitAt(s, network, stage.ForRollback)
		d.wait.Blocker = stage.ForMissingRefs
		return d
	case !w.Reverted:
		return restoreAndHandBack(in, s, workload.Reverted)
	case goal.Pin != "":
		d := waitAt(s, network, stage.ForRevertedPodsToGo)
		d.state.NotReadySince = cmp.Or(s.NotReadySince, timing.Stamp(in.Now))
		d.actions = Actions{Ensure: &workload.Target{Drain: true, Abort: true}, Wait: untilStableIsDown(in, d.state)}
		return d
	default:
		d := handBack(in, s, workload.Reverted)
		d.state.Traffic = network.Status
		return d
	}
}

// isRollbackBlocked reports whether a rollback would trade running pods for ones that lack a ConfigMap or a Secret.
// The pods then stay as they are, until that is back.
func isRollbackBlocked(in Input) bool {
	switch w := in.Workload; {
	case w.MissingRefs.Missing == "":
		return false
	case w.Reverted:
		return w.Outdated > 0 && w.StableReady < w.Replicas
	case isRevert(in):
		return w.Outdated > 0 && w.UpdatedReady < w.Replicas
	default:
		newPodsServe := w.UpdatedReady > 0 && w.UpdatedHash != w.StableHash
		return w.StableReady < w.Replicas && (w.Abandoned > 0 || newPodsServe)
	}
}
