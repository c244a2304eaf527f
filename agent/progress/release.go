package progress

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

const rollbackIDPrefix = "rollback-"

// decideHeld takes in what has happened outside, which may move a release to any stage, and then advances it.
func decideHeld(in Input, s stage.State) decision {
	s.Phase = rollouts.PhaseProgressing
	switch {
	case isDeferred(in, s) && s.Stage == stage.Aborting:
		// Admission may have stored the stable template as another revision, as an upgraded sidecar injector does.
		return restoreAndHandBack(in, s, workload.Reverted)
	case isRevert(in) && (!revertsInBatches(in) || isRollbackBlocked(in)):
		return advance(in, beginRevert(in, s))
	case hasThirdRevision(in, s) && !in.isBreakGlass:
		return refuseThirdRevision(in, s)
	case isNewRelease(in, s):
		s = beginRelease(in, s)
	}
	if in.isBreakGlass {
		s = takeBreakGlass(in, s)
	}
	s = takeRequests(in, s)
	s = observePods(in, observeRevision(in, s))
	if in.Workload.StableHash == "" {
		// No revision ran before this one, so there is nothing to protect or return to.
		s = finalise(in, s)
	}
	s, untilHealthChanges := judgePods(in, watchReadiness(in, s))
	d := advance(in, s)
	d.actions.Wait = timing.Sooner(d.actions.Wait, untilHealthChanges)
	return d
}

func isRevert(in Input) bool {
	return in.Workload.Reverted || grant(in).Mode == rollouts.GrantRestore
}

// revertsInBatches reports whether a revert goes through the steps like any release.
func revertsInBatches(in Input) bool {
	isAsked := in.Rollout.Annotations[rollouts.RollbackInBatchAnnotation] == "true"
	return isAsked && in.Workload.Reverted && in.Workload.RevertsInBatches && in.Rollout.Spec.Grant == nil && !in.Rollout.RoutesTraffic()
}

func isBatchRollback(s stage.State) bool {
	return s.ExemptReplicas != nil
}

// hasThirdRevision reports whether another revision has come while blue and green
// both run. Under a grant, the pods of a dropped revision just go.
func hasThirdRevision(in Input, s stage.State) bool {
	if !s.Stage.InRelease() || s.Stage == stage.Finalising || s.Stage == stage.Reverting {
		return false
	}
	w := in.Workload
	return w.Hold.Style == rollouts.StyleBlueGreen && in.Rollout.Spec.Grant == nil && s.Revision != w.Revision && w.Abandoned > 0
}

// refuseThirdRevision leaves the release of the second revision as it is, so that it
// goes on if that template returns. An abort of it makes room for the third.
func refuseThirdRevision(in Input, s stage.State) decision {
	s = takeAbort(in, s)
	if s.Stage.IsAbort() {
		return advance(in, s)
	}
	// The second revision's pods are no longer scaled or watched, so requests leave them.
	network := route(in, s, withdrawnGoal(in, s))
	d := waitAt(s, network, stage.ForOneRevisionLess)
	if !network.Draining {
		d.actions.Ensure = &workload.Target{}
	}
	return d
}

// isNewRelease reports whether the state is about something else than what is held now.
func isNewRelease(in Input, s stage.State) bool {
	switch w, attempt := in.Workload, grant(in).Attempt; {
	case !s.Stage.InRelease(), s.Stage == stage.Reverting, s.Revision != w.Revision, hasReturned(in, s):
		return true
	case attempt != "" && attempt != s.Attempt:
		return true
	default:
		// The owner has named a new release just as the last one was handed back.
		return s.Stage == stage.Finalising && w.RolloutID != "" && s.ObservedRolloutID != w.RolloutID
	}
}

// beginRelease starts the held revision at step 1. Of the release before, only the network stays.
func beginRelease(in Input, before stage.State) stage.State {
	w := in.Workload
	s := startStep(in, stage.State{Phase: before.Phase, Traffic: before.Traffic}, 1)
	s.Attempt, s.RolloutHash, s.Revision = grant(in).Attempt, Hash(&in.Rollout.Spec), w.Revision
	wasAborted := before.Stage.InRelease() && before.Failure != nil && before.Failure.Aborted
	switch {
	case w.Reverted:
		s.ExemptReplicas, s.ObservedRolloutID = new(w.Updated), rollbackIDPrefix+w.Revision
	case in.Rollout.Spec.Grant == nil && w.Updated > 0 && w.StableHash != w.UpdatedHash && !wasAborted:
		// Pods that already run the revision are not taken away to fit the first step.
		s.ReleasedReplicas = new(intstr.FromInt32(w.Updated))
	}
	return s
}

func beginRevert(in Input, s stage.State) stage.State {
	if s.CurrentStepIndex == 0 {
		s = startStep(in, s, 1)
	}
	if s.Stage != stage.Reverting {
		s.Stage, s.NotReadySince = stage.Reverting, nil
	}
	if s.Attempt == rollouts.BreakGlassAttempt && s.Revision != in.Workload.Revision {
		// The fix is gone, and what replaces it must not look like one to the grant's writer.
		s.Attempt = ""
	}
	s.Revision, s.ObservedRolloutID = in.Workload.Revision, rollbackIDPrefix+in.Workload.Revision
	return observeRevision(in, s)
}

// grant returns the grant if it is for the held template, and otherwise a grant of zero.
func grant(in Input) rollouts.Grant {
	if grant := in.Rollout.Spec.Grant; grant != nil && grant.Revision == in.Workload.Template {
		return *grant
	}
	return rollouts.Grant{}
}

// isGranted reports whether a step may be entered. The promotion is one past the last.
func isGranted(in Input, step int32) bool {
	return in.Rollout.Spec.Grant == nil || grant(in).Step >= step
}

func observeRevision(in Input, s stage.State) stage.State {
	w := in.Workload
	isNamedAsRollback := s.Revision == w.Revision && s.ObservedRolloutID == rollbackIDPrefix+w.Revision
	if w.RolloutID != "" || !isNamedAsRollback {
		s.ObservedRolloutID = cmp.Or(w.RolloutID, w.Revision)
	}
	s.Revision, s.ObservedWorkloadGeneration = w.Revision, w.Generation
	return s
}

func observePods(in Input, s stage.State) stage.State {
	w := in.Workload
	s.StableRevision, s.PodTemplateHash, s.Replicas, s.ReadyReplicas = w.StableHash, w.UpdatedHash, w.Updated, w.UpdatedReady
	return s
}
