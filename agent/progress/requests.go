package progress

import (
	"cmp"

	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Hash identifies the parts of a strategy whose change re-runs the current step.
func Hash(spec *rollouts.RolloutSpec) string {
	strategy := spec.Strategy.DeepCopy()
	strategy.Paused = false
	progression := strategy.Progression()
	progression.FailureThreshold = nil
	for i := range progression.Steps {
		progression.Steps[i].Pause = rollouts.Pause{}
	}
	return workload.Digest(strategy)
}

// isBreakGlass reports whether the cluster's own operator has freed the held template from its grant.
func isBreakGlass(in Input) bool {
	w, name := in.Workload, in.Rollout.Annotations[rollouts.BreakGlassAnnotation]
	if in.Rollout.Spec.Grant == nil || w.Hold == nil || name == "" {
		return false
	}
	return name == w.Revision || name == w.Template
}

// takeBreakGlass goes on from where the release is, or starts it again if it was aborted. The
// attempt in status tells the grant's writer, even if that looks only when the annotation is gone.
func takeBreakGlass(in Input, s stage.State) stage.State {
	if s.Attempt != rollouts.BreakGlassAttempt && s.Stage.IsAbort() {
		s = beginRelease(in, s)
	}
	s.Attempt = rollouts.BreakGlassAttempt
	return s
}

// takeRequests acts on what people and clients have written since the last pass.
// As long as the workload is held, it is not too late to abort.
func takeRequests(in Input, s stage.State) stage.State {
	if abortReason(in, s) != "" || s.Stage == stage.Finalising {
		return takeAbort(in, s)
	}
	s = takeRetry(in, s)
	if s.Stage.IsAbort() {
		return s
	}
	if s.JustApproved {
		s = clearFailure(in, s)
	}
	return takeJump(in, takeEdit(in, s))
}

func abortReason(in Input, s stage.State) string {
	switch {
	case grant(in).Mode == rollouts.GrantAbort:
		return rollouts.ReasonGrantRevoked
	case in.Rollout.Annotations[rollouts.AbortAnnotation] == s.Revision:
		return rollouts.ReasonAbortRequested
	default:
		return ""
	}
}

// takeAbort keeps the cause of an earlier failure.
func takeAbort(in Input, s stage.State) stage.State {
	reason := abortReason(in, s)
	if reason == "" {
		return s
	}
	s.Failure = cmp.Or(s.Failure, status.Failure(report(in, s, stage.Wait{}), reason))
	return abort(in, s)
}

func takeRetry(in Input, s stage.State) stage.State {
	switch {
	case in.Rollout.Annotations[rollouts.RetryAnnotation] != s.Revision || in.Rollout.Spec.Grant != nil:
		return s
	case s.Stage.IsAbort():
		return beginRelease(in, s)
	default:
		return clearFailure(in, s)
	}
}

// clearFailure lets a failed release go on, on a person's word. Under a grant that word belongs to the grant's writer.
func clearFailure(in Input, s stage.State) stage.State {
	if in.Rollout.Spec.Grant != nil || s.Failure == nil {
		return s
	}
	s.Failure, s.NotReadySince, s.PodHealth = nil, nil, podhealth.Reset(healthInput(in, s))
	return s.ResetChecks()
}

// takeEdit picks the step to go on from after the steps have changed: the current
// one if it covers the pods that are released, or else the first that does, or else the last.
func takeEdit(in Input, s stage.State) stage.State {
	before := s.RolloutHash
	s.RolloutHash = Hash(&in.Rollout.Spec)
	if s.RolloutHash == before || s.Stage.IsPromotion() {
		return s
	}
	covers := func(number int32) bool {
		return s.ReleasedReplicas == nil || count(in, s, stepNumbered(in, number).Size()) >= count(in, s, *s.ReleasedReplicas)
	}
	if covers(s.CurrentStepIndex) {
		return startStep(in, s, s.CurrentStepIndex)
	}
	number := int32(1)
	for number < lastStep(in) && !covers(number) {
		number++
	}
	return startStep(in, s, number)
}

// takeJump follows a nextStepIndex that a client has set, once the strategy is not paused, and resets one that it may not follow.
func takeJump(in Input, s stage.State) stage.State {
	asked, natural := s.NextStepIndex, stage.StepAfter(s.CurrentStepIndex, lastStep(in))
	switch {
	case asked == natural || asked < 1 || asked > lastStep(in), in.Rollout.Spec.Grant != nil, s.Stage.IsPromotion():
		s.NextStepIndex = natural
		return s
	case in.Rollout.Spec.Strategy.Paused, isJumpingAhead(s) && len(in.Rollout.Spec.Analysis) > 0:
		return s
	default:
		return startStep(in, clearFailure(in, s), asked)
	}
}

// isJumpingAhead reports whether a client has asked to skip steps. Like an approval, that ends the pause and lifts no analysis.
func isJumpingAhead(s stage.State) bool {
	return s.NextStepIndex > s.CurrentStepIndex+1
}
