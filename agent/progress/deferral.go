package progress

import (
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// The abort of a template that a tool has applied ends with the workload handed back: it has the stable template, and the aborted one
// is deferred. Left held, it would keep Argo CD's sync or Flux's wait from ending, and so keep the fix out.
//
// Any other stays held, or a revert by `kubectl set image` would change nothing and so send nothing. It is deferred only if its Rollout lets go.

// defersAborted reports whether that is the engine's job. A grant's writer does it for itself, and a plugin's template is in the Rollout's spec.
func defersAborted(in Input) bool {
	return in.Rollout.Spec.Grant == nil && in.Workload.Plugin == nil && !in.isBreakGlass
}

// hasAbortedTemplate reports whether the workload is held with the template that was aborted.
func hasAbortedTemplate(in Input, s stage.State) bool {
	w := in.Workload
	return s.Stage.IsAbort() && w.Hold != nil && !isRevert(in) && !hasReturned(in, s) && s.Revision == w.Revision
}

// isDeferred reports whether the aborted template has left the workload.
func isDeferred(in Input, s stage.State) bool {
	return s.Stage.IsAbort() && s.Failure.Template != "" && s.Failure.Template == in.Workload.Deferred
}

// hasReturned reports whether a template is held again after an abort has ended, as by a retry.
func hasReturned(in Input, s stage.State) bool {
	return s.Stage == stage.Aborted && s.Failure.Template != "" && in.Workload.Hold != nil
}

// deferAborted has the workload's template replaced by the stable one. A release that changed no template is just handed back.
func deferAborted(in Input, s stage.State) decision {
	w := in.Workload
	if w.Hold.From == "" {
		return handBack(in, s, workload.Reverted)
	}
	s = s.Enter(stage.Aborting, in.Now)
	s.Failure = s.Failure.DeepCopy()
	s.Failure.Template = w.Template
	return decision{state: s, wait: stage.Wait{For: stage.ForHandBack}, actions: Actions{Defer: true}}
}

// awaitRetryOfDeferred rests until a retry, a revert or another template.
func awaitRetryOfDeferred(in Input, s stage.State) decision {
	s = s.Enter(stage.Aborted, in.Now)
	s.Phase, s.NotReadySince, s.ObservedWorkloadGeneration = rollouts.PhaseProgressing, nil, in.Workload.Generation
	d := waitFor(s, stage.ForRetry)
	d.actions.Undefer = in.Rollout.Annotations[rollouts.RetryAnnotation] == s.Revision
	return d
}
