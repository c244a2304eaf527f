package progress

import (
	"cmp"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// advance is the state machine of a held workload. A stage of a step lists
// what it waits for, in order, and names what follows once nothing is left.
func advance(in Input, s stage.State) decision {
	switch s.Stage {
	case stage.Pending:
		return runStep(in, s, startUpgrade, awaitOwner, awaitGrant, awaitSteppableStrategy, awaitUsableRouting, awaitDrain, awaitAbandonedPods, awaitNetwork, awaitExemptionLabels)
	case stage.Upgrading:
		return runStep(in, s, startRouting, awaitSteppableStrategy, awaitPods, awaitBatchLabels)
	case stage.Routing:
		return runStep(in, s, startPause, awaitReady)
	case stage.Paused:
		return runStep(in, s, endPause, awaitReady, awaitAnalysis, awaitNextGrant, awaitPause)
	case stage.Approved:
		return runStep(in, s, leaveStep, awaitGates)
	case stage.Promoting, stage.Switching:
		return runStep(in, s, leavePromotion, awaitReady)
	case stage.Aborting, stage.Aborted:
		return runAbort(in, s)
	case stage.Reverting:
		return runRevert(in, s)
	default:
		// Finalising: a held workload is always in a release.
		return restoreAndHandBack(in, s, workload.Promoted)
	}
}

// step is what follows from the input at one stage of a step, or of the promotion. Rules only read it.
type step struct {
	in Input
	// state has the measurements that have come, and any failure that they show.
	state stage.State
	// target is the pods that the stage wants, and network its next change toward the stage's goal.
	target  workload.Target
	network routing.Result
	gates   gates
}

func stepAt(in Input, s stage.State) step {
	st := step{in: in, target: stepTarget(in, s), network: route(in, s, stepGoal(in, s))}
	st.target.Promote = s.Stage.IsPromotion() && oldPodsMayGo(s, st.network)
	st.state, st.gates = analyse(in, s)
	return st
}

// runStep goes on to the next stage, or stays for the first rule that waits.
func runStep(in Input, s stage.State, next func(step) stage.State, rules ...rule) decision {
	st := stepAt(in, s)
	reason := cmp.Or(awaitRetry(st), awaitResume(st), firstWait(st, rules...))
	if reason == "" {
		return advance(in, next(st))
	}

	wait := stage.Wait{For: reason, Blocker: blocker(st), Pods: st.target.Updated, Network: st.network.Wait, Analysis: st.gates.Waiting}
	s, untilDeadline := watchDeadline(in, watchPlugin(in, st.state), wait)
	if s.Failure != nil {
		if abortsOnFailure(in) && !isBatchRollback(s) {
			return advance(in, abort(in, s))
		}
		wait.For = stage.ForRetry
	}
	if wait.For == stage.ForPause {
		wait.Until = pauseEnd(&in.Rollout.Spec, s)
	}
	if wait.For == stage.ForAbandonedPods && s.NotReadySince != nil {
		untilDeadline = timing.Sooner(untilDeadline, untilStableIsDown(in, s))
	}
	wait.Blocker = cmp.Or(wait.Blocker, st.gates.reason)

	s.Traffic = st.network.Status
	actions := Actions{Queries: st.gates.queries, Wait: timing.Sooner(untilDeadline, st.gates.Wait, timeUntil(in, wait.Until))}
	if mayMovePods(in, st.network) {
		actions.Ensure, actions.Labels = new(podsToEnsure(st)), append(exemptionLabels(in, s), batchLabels(st)...)
		// A step whose pods are on their way would only take it back.
		actions.Delegate = s.Failure != nil || s.Stage.IsPastReady() || s.Stage == stage.Pending && wait.For != stage.ForNetwork && wait.For != stage.ForAbandonedPods
	}
	return decision{state: s, wait: wait, actions: actions}
}

// abortsOnFailure is the default under Argo CD. Its sync would wait for the paused workload, and apply neither a revert nor a fix.
func abortsOnFailure(in Input) bool {
	policy := in.Rollout.Spec.OnFailure
	return policy == rollouts.FailurePolicyRollback || policy == "" && in.Workload.Hold.Applied && stage.IsTrackedByArgoCD(in.Rollout)
}

func startStep(in Input, s stage.State, number int32) stage.State {
	return s.StartStep(number, lastStep(in), in.Now)
}

func startUpgrade(st step) stage.State {
	s := st.state.Enter(stage.Upgrading, st.in.Now)
	s.ReleasedReplicas, s.NotReadySince = new(widestStep(st.in, s)), nil
	return s
}

func startRouting(st step) stage.State {
	return st.state.Enter(stage.Routing, st.in.Now)
}

func startPause(st step) stage.State {
	s := st.state.Enter(stage.Paused, st.in.Now)
	s.AwaitedGrant = !isGranted(st.in, s.CurrentStepIndex+1)
	return s
}

func endPause(st step) stage.State {
	return st.state.Enter(stage.Approved, st.in.Now)
}

// leaveStep starts the next step or the promotion. Where a failure or a grant may
// still roll the release back, the remaining pods are replaced under the hold.
func leaveStep(st step) stage.State {
	in, s, spec := st.in, st.state, &st.in.Rollout.Spec
	mayRollBack := spec.ProgressDeadlineSeconds != nil || spec.OnFailure == rollouts.FailurePolicyRollback || spec.Grant != nil
	needsHold := mayRollBack || in.Workload.KeepsOld || in.Workload.Plugin != nil
	switch {
	case isJumpingAhead(s):
		return startStep(in, s, s.NextStepIndex)
	case s.CurrentStepIndex < lastStep(in):
		return startStep(in, s, s.CurrentStepIndex+1)
	case !needsHold || in.Workload.PromotesByHandBack:
		return finalise(in, s)
	}
	s.NotReadySince, s.Interrupted, s.InterruptedSince = nil, false, nil
	return s.Enter(stage.Promoting, in.Now)
}

func leavePromotion(st step) stage.State {
	if canSwitch(st) {
		return st.state.Enter(stage.Switching, st.in.Now)
	}
	s := finalise(st.in, st.state)
	// The stable Service has only now lost its old pods, and the gateway must learn that before the routes are restored.
	s.Traffic = routing.RestartGrace(st.network.Status)
	return s
}

func finalise(in Input, s stage.State) stage.State {
	s.NotReadySince = nil
	return s.Enter(stage.Finalising, in.Now)
}

func lastStep(in Input) int32 {
	return stage.LastStep(in.Rollout)
}

// stepNumbered counts from 1.
func stepNumbered(in Input, number int32) rollouts.Step {
	return in.Rollout.Spec.Strategy.Progression().Steps[number-1]
}
