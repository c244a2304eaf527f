package progress

import (
	"cmp"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
)

// A rule returns what a step waits for, or nothing.
type rule func(step) stage.Reason

func firstWait(st step, rules ...rule) stage.Reason {
	for _, rule := range rules {
		if reason := rule(st); reason != "" {
			return reason
		}
	}
	return ""
}

func waitIf(waits bool, reason stage.Reason) stage.Reason {
	if waits {
		return reason
	}
	return ""
}

// blocker returns what keeps a step from being ready, whatever else it waits for. The deadline runs while there is one.
func blocker(st step) stage.Reason {
	keepsAbandonedPods := st.target.Updated == 0 && !st.network.Draining && isReplacementBlocked(st.in, st.state)
	return cmp.Or(awaitSteppableStrategy(st), awaitUsableRouting(st), waitIf(keepsAbandonedPods, stage.ForMissingRefs), awaitReady(st), awaitBatchLabels(st))
}

func awaitRetry(st step) stage.Reason {
	return waitIf(st.state.Failure != nil, stage.ForRetry)
}

func awaitResume(st step) stage.Reason {
	return waitIf(st.in.Rollout.Spec.Strategy.Paused, stage.ForResume)
}

func awaitOwner(st step) stage.Reason {
	return waitIf(st.in.Workload.PausedByOwner, stage.ForOwner)
}

func awaitGrant(st step) stage.Reason {
	return waitIf(!isGranted(st.in, st.state.CurrentStepIndex), stage.ForGrant)
}

// mayBegin reports whether a pending step is allowed its pods.
func mayBegin(in Input, s stage.State) bool {
	return !in.Rollout.Spec.Strategy.Paused && !in.Workload.PausedByOwner && isGranted(in, s.CurrentStepIndex)
}

// awaitSteppableStrategy keeps a step from beginning that would break the workload's own strategy.
func awaitSteppableStrategy(st step) stage.Reason {
	// The owner may choose such a strategy while a step lacks pods.
	isDue := st.state.Stage == stage.Pending && mayBegin(st.in, st.state) || st.state.Stage == stage.Upgrading && st.in.Workload.Updated < st.target.Updated
	return waitIf(isDue && isUnsteppable(st.in, st.state), stage.ForSteppableStrategy)
}

func isUnsteppable(in Input, s stage.State) bool {
	w := in.Workload
	changesPods := w.Replicas > 0 && (w.StableHash != w.UpdatedHash || w.Outdated > 0)
	return w.Unsteppable != "" && changesPods && !replacesAll(in, count(in, s, stepNumbered(in, s.CurrentStepIndex).Size()))
}

// awaitUsableRouting keeps a step from beginning while any step could not be routed.
func awaitUsableRouting(st step) stage.Reason {
	return waitIf(st.state.Stage == stage.Pending && mayBegin(st.in, st.state) && st.in.Network.Unusable != "", stage.ForUsableRouting)
}

// awaitDrain comes before any wait for pods, as no pod goes while requests are leaving it.
func awaitDrain(st step) stage.Reason {
	return waitIf(st.network.Draining, stage.ForNetwork)
}

func awaitAbandonedPods(st step) stage.Reason {
	return waitIf(mustReplaceAbandonedFirst(st.in, st.state), stage.ForAbandonedPods)
}

func awaitNetwork(st step) stage.Reason {
	return waitIf(st.network.Wait != nil, stage.ForNetwork)
}

func awaitExemptionLabels(st step) stage.Reason {
	return waitIf(len(exemptionLabels(st.in, st.state)) > 0, stage.ForExemptionLabels)
}

func awaitPods(st step) stage.Reason {
	w := st.in.Workload
	switch {
	case podsAreReady(st):
		return ""
	case st.network.Draining:
		return stage.ForNetwork
	case w.UpdatedAvailable < st.target.Updated && !isPodless(st.in):
		return stage.ForNewPods
	case !pluginHasReached(st.in, st.target):
		return stage.ForPlugin
	default:
		return stage.ForOldPods
	}
}

func awaitBatchLabels(st step) stage.Reason {
	if st.state.Stage != stage.Upgrading || isPodless(st.in) {
		return ""
	}
	return waitIf(len(st.in.Workload.UpdatedPods) < int(st.target.Updated) || len(batchLabels(st)) > 0, stage.ForBatchLabels)
}

// awaitReady does not wait for old pods that stay until the routes are switched.
func awaitReady(st step) stage.Reason {
	if canSwitch(st) {
		return ""
	}
	return firstWait(st, awaitPods, awaitNetwork)
}

func awaitAnalysis(st step) stage.Reason {
	return st.gates.reason
}

func awaitNextGrant(st step) stage.Reason {
	return waitIf(!isGranted(st.in, st.state.CurrentStepIndex+1), stage.ForNextGrant)
}

// awaitPause waits out the step's pause. Under a grant, a release that has waited for the grant has
// had its pause. One that is behind the grant times the pause itself, and takes approvals as given.
func awaitPause(st step) stage.Reason {
	spec := &st.in.Rollout.Spec
	duration := spec.Strategy.PauseAfter(st.state.CurrentStepIndex).Duration
	switch {
	case spec.Grant != nil && (st.state.AwaitedGrant || duration == nil), isJumpingAhead(st.state):
		return ""
	case duration == nil:
		return stage.ForApproval
	default:
		// Stored times are rounded up, which must not make a pause of 0 last a second.
		return waitIf(*duration > 0 && st.in.Now.Before(pauseEnd(spec, st.state)), stage.ForPause)
	}
}

// awaitGates has what no approval lifts. An approval does pass pods that are
// not ready, but not in a step with analysis, which says nothing of pods that are down.
func awaitGates(st step) stage.Reason {
	reason := firstWait(st, awaitAnalysis, awaitNextGrant)
	if reason == "" && len(st.state.Analysis) == 0 {
		return ""
	}
	return cmp.Or(awaitReady(st), reason)
}

// canSwitch reports whether a routed blue-green release has filled its new side.
func canSwitch(st step) bool {
	return st.state.Stage == stage.Promoting && st.in.Workload.KeepsOld && st.network.Status != nil && newPodsAreReady(st.in, st.target)
}
