package progress

import (
	"cmp"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// initial remembers nothing: there is no workload to have a release.
var initial = stage.State{Stage: stage.Idle, Phase: rollouts.PhaseInitial}

// awaitWorkload leaves nothing in the network for a workload that is gone.
func awaitWorkload(in Input, s stage.State) decision {
	if d := restoreNetwork(in, s); d.wait.For != "" {
		return d
	}
	return waitFor(initial, stage.ForWorkload)
}

// awaitUsableWorkload keeps a release where it is while the workload is out of reach.
func awaitUsableWorkload(s stage.State) decision {
	if !s.Stage.InRelease() {
		s = initial
	}
	return waitFor(s, stage.ForUsableWorkload)
}

// decideUnheld handles a workload that is in its owner's hands.
func decideUnheld(in Input, s stage.State) decision {
	s = takeUnhold(in, s)
	if s.Stage.InRelease() {
		d := finishHandBack(in, s)
		if d.wait.For != "" {
			d = timeHandBack(in, d)
			if mayStopAwaitingPlugin(in, d.state) {
				d.actions.Wait = timing.Sooner(d.actions.Wait, untilStableIsDown(in, d.state))
			}
			return d
		}
		if isDeferred(in, d.state) {
			return awaitRetryOfDeferred(in, d.state)
		}
		s = conclude(in, d.state)
	}
	if in.Workload.NotIntercepting != "" {
		return waitFor(initial, stage.ForWebhook)
	}
	s.Phase, s.RolloutHash = rollouts.PhaseHealthy, Hash(&in.Rollout.Spec)
	s.CurrentStepIndex, s.LastUpdateTime = cmp.Or(s.CurrentStepIndex, lastStep(in)), cmp.Or(s.LastUpdateTime, timing.Stamp(in.Now))
	switch w := in.Workload; {
	case !w.Observed:
		return decision{state: s}
	case w.Leftover != "":
		// The generation is not observed until that is gone, so the next pass looks again.
		return decision{state: s, actions: Actions{HandBack: new(workload.Reverted)}}
	default:
		return decision{state: observeRevision(in, observeRunningRevision(in, s))}
	}
}

// takeUnhold tells the grant's writer that the cluster's operator has taken over, as break-glass does. Or it would roll their fix back.
func takeUnhold(in Input, s stage.State) stage.State {
	if w := in.Workload; w.Unheld && w.Observed && in.Rollout.Spec.Grant != nil && (s.Stage.InRelease() || s.Revision != w.Revision) {
		s.Attempt, s.Revision = rollouts.BreakGlassAttempt, w.Revision
	}
	return s
}

// lacksRunningRevision reports whether a Rollout that has not released has yet to show the revision that runs.
// Under a grant, a stable revision in status tells the grant's writer that there is one to protect.
func lacksRunningRevision(rollout *rollouts.Rollout, w workload.State) bool {
	release := rollout.Status.Release()
	isStale := release.StableRevision == "" || release.Revision != w.Revision
	return isStale && w.Replicas > 0 && w.Plugin == nil && rollout.IsActive() && rollout.Spec.Grant == nil && stage.Of(&rollout.Status) == stage.Idle
}

// observeRunningRevision goes by a pod, as the revision label is known only once the controller has made one.
func observeRunningRevision(in Input, s stage.State) stage.State {
	if !lacksRunningRevision(in.Rollout, in.Workload) {
		return s
	}
	s.StableRevision = ""
	if w := in.Workload; len(w.UpdatedPods)+len(w.StablePods) > 0 {
		s.StableRevision = w.StableHash
	}
	s.PodTemplateHash = s.StableRevision
	return s
}

// finishHandBack waits for what a release has left behind in a workload that is no longer held.
func finishHandBack(in Input, s stage.State) decision {
	ending := workload.Reverted
	switch {
	case s.Stage == stage.Finalising && !isCanaryUseless(in):
		ending = workload.Promoted
	case s.Stage != stage.Finalising && mayStopAwaitingPlugin(in, s) && untilStableIsDown(in, s) == 0:
		in.Workload.Leftover = ""
	}
	if d := handBack(in, s, ending); d.wait.For != "" {
		return d
	}
	return restoreNetwork(in, s)
}

// isCanaryUseless reports whether a promoted extra canary has no ready pod, and the grant's writer has taken the grant away.
// The workload's own pods may never take over from it, and a fix of another style would wait for that.
func isCanaryUseless(in Input) bool {
	w := in.Workload
	return w.PromotesByHandBack && w.UpdatedReady+w.Abandoned == 0 && in.Rollout.Spec.Grant != nil && grant(in).Mode != rollouts.GrantAdvance
}

// mayStopAwaitingPlugin reports whether a plugin's rollback ends once its stable pods count as down. The grant's
// writer asks for that by taking the grant away, so that a fix of another style can begin. The plugin goes on trying at rest.
func mayStopAwaitingPlugin(in Input, s stage.State) bool {
	w := in.Workload
	return w.Plugin != nil && w.UpdatedReady < w.Updated && in.Rollout.Spec.Grant != nil && !isRevert(in) && s.NotReadySince != nil
}

func conclude(in Input, s stage.State) stage.State {
	switch {
	case s.Stage == stage.Finalising:
		s.Stage = stage.Succeeded
		return s
	case s.Stage == stage.Reverting, s.Stage.IsAbort(), in.Rollout.Spec.Grant != nil && !in.Workload.Unheld, in.Workload.Plugin != nil:
		return s.Enter(stage.RolledBack, in.Now)
	default:
		// Someone has ended the hold with no agent running, or made the workload anew. That is no rollback, and no success.
		return s.Enter(stage.Idle, in.Now)
	}
}

func disable(in Input, s stage.State) decision {
	s.Phase = rollouts.PhaseDisabling
	if in.Workload.Plugin != nil && hasAbortedTemplate(in, s) && in.Workload.Problem == "" {
		// The template is in the spec, and cannot be deferred. So the abort goes on until another comes.
		d := runAbort(in, s)
		if d.wait.For == stage.ForRetry {
			d.state.Phase, d.wait = rollouts.PhaseDisabled, stage.Wait{}
		}
		return d
	}
	d := dismiss(in, s)
	if d.wait.For == "" {
		d.state.Phase = rollouts.PhaseDisabled
	}
	if w := in.Workload; w.Plugin != nil && w.Observed {
		// The plugin still makes what the spec says, and this tells that its answer is current.
		d.state.ObservedWorkloadGeneration = w.Generation
	}
	return dismissIfDone(d)
}

func terminate(in Input, s stage.State) decision {
	s.Phase = rollouts.PhaseTerminating
	if in.Rollout.Status.Phase != s.Phase {
		// The stable pods get their own time, however late the step was.
		s.NotReadySince = nil
	}
	w := in.Workload
	// New pods stay while stable ones cannot take over, and a Rollout that waited for good would keep the fix out.
	hasGivenUp := int(w.StableReady) < len(w.StablePods) && isStableDown(in, s)
	// Nothing else would ever remove an extra canary or a plugin's, or keep requests from pods that routes have kept them from.
	// With no stable pod ready, they have the requests anyway.
	mustRemovePods := w.PromotesByHandBack && w.Leftover != "" || (w.Plugin != nil || s.Traffic != nil && w.StableReady > 0) && !hasGivenUp
	// Held, a first revision would never get a pod.
	isFirst := w.Observed && w.Problem == "" && w.StableHash == ""
	switch {
	case in.Rollout.Spec.OnDelete == rollouts.DeletePolicyRelease || w.Hold == nil || isRevert(in) || isFirst || hasNothingToHold(in, s):
		return dismissIfDone(dismiss(in, s))
	case mustRemovePods && w.Problem == "":
		s.NotReadySince = cmp.Or(s.NotReadySince, timing.Stamp(in.Now))
		d := rollBack(in, s)
		d.actions.Wait = untilStableIsDown(in, s)
		return dismissIfDone(d)
	default:
		d := restoreNetwork(in, s)
		d.actions.Delegate = d.wait.For == "" && w.Problem == ""
		return dismissIfDone(d)
	}
}

// hasNothingToHold reports whether the held template has passed all its steps, or can be deferred as aborted.
func hasNothingToHold(in Input, s stage.State) bool {
	w := in.Workload
	hasPassed := s.Stage == stage.Finalising && s.Revision == w.Revision
	return defersAborted(in) && w.Problem == "" && (hasPassed || hasAbortedTemplate(in, s))
}

// dismiss hands the workload back for a Rollout that is disabled or deleted. It rolls on, but never to an aborted template.
func dismiss(in Input, s stage.State) decision {
	w := in.Workload
	if w.Hold != nil && w.Plugin == nil && w.Problem == "" && s.Stage.InRelease() && s.Stage != stage.Reverting {
		s = takeAbort(in, s)
	}
	switch {
	case w.Plugin == nil && s.Stage.IsAbort() && w.Hold != nil && !w.Observed && s.Revision != w.Revision && !isRevert(in):
		// Some kinds name a revision only then.
		return waitFor(s, stage.ForController)
	case w.Plugin != nil || !hasAbortedTemplate(in, s):
		return restoreAndHandBack(in, s, workload.Dismissed)
	case w.Problem != "":
		return waitFor(s, stage.ForHandBackAccess)
	case routing.SettingOf(s.Traffic).Split != nil:
		return waitAt(s, route(in, s, withdrawnGoal(in, s)), stage.ForNetworkRestored)
	default:
		return deferAborted(in, s)
	}
}

// dismissIfDone ends a release with no outcome, once nothing is awaited.
func dismissIfDone(d decision) decision {
	if d.wait.For == "" && d.state.Stage.InRelease() {
		d.state.Stage = stage.Idle
	}
	return d
}

func restoreAndHandBack(in Input, s stage.State, ending workload.Ending) decision {
	d := restoreNetwork(in, s)
	if d.wait.For != "" {
		return d
	}
	return handBack(in, d.state, ending)
}

// restoreNetwork gives Services and routes back. It awaits nothing once that is done.
func restoreNetwork(in Input, s stage.State) decision {
	network := route(in, s, routing.Setting{})
	if network.Wait == nil {
		return waitAt(s, network, "")
	}
	return waitAt(s, network, stage.ForNetworkRestored)
}

// handBack returns the workload to its own controller. It awaits nothing once that is done.
func handBack(in Input, s stage.State, ending workload.Ending) decision {
	w := in.Workload
	if w.Hold != nil && w.PromotesByHandBack && w.Hold.Style != in.Rollout.Spec.Style() {
		// The Rollout was made again in another style, in which nothing would remove the extra canary after the hold.
		ending = workload.Dismissed
	}
	switch {
	case w.Hold != nil:
		return decision{state: s, wait: stage.Wait{For: stage.ForHandBack}, actions: Actions{HandBack: &ending}}
	case w.Leftover != "":
		return decision{state: s, wait: stage.Wait{For: stage.ForLeftover}, actions: Actions{HandBack: &ending}}
	case !w.Found && w.Problem != "" && s.Stage.InRelease():
		return waitFor(s, stage.ForHandBackAccess)
	default:
		return decision{state: s}
	}
}
