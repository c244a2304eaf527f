package progress

import (
	"cmp"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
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
	d.state = d.state.Enter(stage.Aborted, in.Now)
	d.state.NotReadySince, d.wait.For = nil, stage.ForRetry
	return d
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
	if isStable || !network.Draining {
		d.actions.Ensure = &workload.Target{Drain: true, Abort: true}
	}
	if network.Wait != nil && (isStable || network.Draining) {
		d.wait.Blocker = stage.ForNetwork
	}
	return d
}

// runRevert hands back a workload whose template is a stable one again. It waits for no gate, pause or pod.
func runRevert(in Input, s stage.State) decision {
	network := route(in, s, withdrawnGoal(in, s))
	switch {
	case network.Draining:
		return waitAt(s, network, stage.ForNetworkRestored)
	case isRollbackBlocked(in):
		d := waitAt(s, network, stage.ForRollback)
		d.wait.Blocker = stage.ForMissingRefs
		return d
	case in.Workload.Reverted:
		// The template is the pinned one, so the pin stays until the new pods are gone.
		d := handBack(in, s, workload.Reverted)
		d.state.Traffic = network.Status
		return d
	default:
		return restoreAndHandBack(in, s, workload.Reverted)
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
