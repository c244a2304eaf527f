package simulation

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// decide goes by status, which may be old, as the CLI does.
func (w *world) decide(spec fleet.DecisionSpec) {
	if w.hub.isDeleted() || w.hub.rollout.latest().Status.Attempt == "" {
		return
	}
	spec.Attempt, spec.By = w.hub.rollout.latest().Status.Attempt, "person"
	w.tell("person", "decides %s", words(spec.Action, "in", spec.Attempt, field("wave", spec.Wave), field("step", spec.Step), field("of", spec.ClusterSelector)))
	if spec.Action == fleet.ActionRetry {
		w.ledger.noteRequest(spec.Attempt)
	}
	decision := fleet.Decision{ObjectMeta: metav1.ObjectMeta{Name: w.fresh("decision")}, Spec: spec}
	w.ledger.decisions = append(w.ledger.decisions, decision)
	w.hub.decisions.set(new(append(slices.Clone(*w.hub.decisions.latest()), decision)))
}

func deciding(action fleet.Action) func(*world, *cluster) {
	return func(w *world, _ *cluster) { w.decide(fleet.DecisionSpec{Action: action}) }
}

func decideAnything(w *world, c *cluster) {
	if w.chance(0.3) {
		w.skip(c.name)
		return
	}
	w.decide(fleet.DecisionSpec{Action: pick(w, fleet.ActionPause, fleet.ActionResume, fleet.ActionResume, fleet.ActionAbort, fleet.ActionExpedite)})
}

func (w *world) skip(cluster string) {
	w.decide(fleet.DecisionSpec{Action: fleet.ActionSkip, ClusterSelector: selecting(fleet.ClusterLabel, cluster)})
}

func (w *world) approve() {
	if !w.hub.isDeleted() && w.hub.rollout.latest().Status.Reason == fleet.ReasonAwaitingApproval {
		status := w.hub.rollout.latest().Status
		w.decide(fleet.DecisionSpec{Action: fleet.ActionApprove, Wave: status.Wave, Step: status.Step})
	}
}

// breakGlass is a member's operator, who releases a fix past the Gate, or tidies up afterwards.
func breakGlass(w *world, c *cluster) {
	rollout, d := c.rollout.latest(), c.deployment.latest()
	switch {
	case rollout == nil || d.missing || c.refusesChanges() || c.plugin != nil && !c.hasResource():
	case rollout.Annotations[rollouts.BreakGlassAnnotation] != "":
		c.annotate(rollouts.BreakGlassAnnotation, "")
	default:
		fix := c.injected(withImage(d.template, w.fresh("fix")))
		c.noteFix(fix)
		c.annotate(rollouts.BreakGlassAnnotation, c.revisionOf(fix))
		c.write("admin", fix)
	}
}

// approveFix is a member's operator, who sees a fix through its steps. It reports whether one waited.
func (c *cluster) approveFix() bool {
	rollout := c.rollout.latest()
	if rollout == nil || !rollout.IsActive() {
		return false
	}
	release, steps := rollout.Status.Release(), rollout.Spec.Strategy.Progression().Steps
	if release.Attempt != rollouts.BreakGlassAttempt || release.CurrentStepState != rollouts.StepPaused || release.Failure != nil ||
		release.NotReadySince != nil || int(release.CurrentStepIndex) > len(steps) || steps[release.CurrentStepIndex-1].Pause.Duration != nil {
		return false
	}
	next := *rollout
	next.Status = *rollout.Status.DeepCopy()
	if next.Status.CanaryStatus != nil {
		next.Status.CanaryStatus.CurrentStepState = rollouts.StepReady
	} else {
		next.Status.BlueGreenStatus.CurrentStepState = rollouts.StepReady
	}
	c.world.writer = "admin"
	c.world.tell(c.name+"/admin", "approves")
	c.rollout.set(&next)
	return true
}

func abortLocally(_ *world, c *cluster) {
	if d := c.deployment.latest(); c.rollout.latest() != nil && d.paused && !c.facts.fixes.Has(d.template) {
		c.incidents.note(abortedLocally)
		c.annotate(rollouts.AbortAnnotation, c.revisionOf(d.template))
	}
}

func (c *cluster) annotate(key, value string) {
	c.world.writer = "admin"
	c.world.tell(c.name+"/admin", "sets %s to %q", key, value)
	c.rollout.set(c.rollout.latest().annotated(key, value))
}

// deleteRollout is a member's operator, or a tool that prunes, who deletes the local Rollout.
func deleteRollout(w *world, c *cluster) {
	if rollout := c.rollout.latest(); rollout != nil && rollout.IsActive() {
		next := *rollout
		next.DeletionTimestamp = new(metav1.NewTime(w.now))
		w.writer = "admin"
		w.tell(c.name+"/admin", "deletes the Rollout")
		c.incidents.note(rolloutDeleted)
		c.rollout.set(&next)
		c.noteOrphan()
	}
}

// asksAPerson reports whether status waits for something that a person may do.
func (w *world) asksAPerson() bool {
	if w.hub.isDeleted() {
		return false
	}
	status := &w.hub.rollout.latest().Status
	return status.Phase == fleet.PhasePaused || status.Reason == fleet.ReasonAwaitingChange ||
		status.Reason == fleet.ReasonAwaitingWindow && w.now.Sub(w.ledger.progressAt) > 20*time.Minute
}

// answer does what the phase and the reason ask of a person, and reports whether they ask anything.
func (w *world) answer() bool {
	if w.hub.isDeleted() {
		return false
	}
	switch status := w.hub.rollout.latest().Status; {
	case status.Reason == fleet.ReasonAwaitingApproval:
		w.approve()
	case status.Reason == fleet.ReasonPausedBySpec, status.Reason == fleet.ReasonPartial && w.hub.rollout.latest().Spec.Paused:
		togglePause(w, nil)
	case status.Reason == fleet.ReasonPausedByDecision:
		w.decide(fleet.DecisionSpec{Action: fleet.ActionResume})
	case status.Reason == fleet.ReasonClusterAhead || status.Reason == fleet.ReasonWaveUnproven:
		return w.startOver(&status)
	case status.Reason == fleet.ReasonClusterFailed && status.Phase == fleet.PhasePaused:
		w.answerFailure(status.Blockers[0].Cluster)
	case status.Reason == fleet.ReasonAnalysisFailed && status.Phase == fleet.PhasePaused:
		w.decide(fleet.DecisionSpec{Action: pick(w, fleet.ActionAbort, fleet.ActionRetry)})
	case status.Reason == fleet.ReasonAwaitingWindow:
		// Only gated histories get here. A day of measurements would cost more than all the rest.
		w.decide(fleet.DecisionSpec{Action: fleet.ActionExpedite})
	default:
		return w.unblock(&status)
	}
	return true
}

// unblock answers a status that waits for a cluster, if a person can.
func (w *world) unblock(status *fleet.FleetRolloutStatus) bool {
	switch {
	case status.Reason == fleet.ReasonClusterBlocked && w.cluster(status.Blockers[0].Cluster).isHeldInAnotherStyle():
		// It holds a change in the style before, and cannot write its stable template to end that hold.
		w.skip(status.Blockers[0].Cluster)
	case status.Reason == fleet.ReasonClusterBlocked && w.git == nil && w.hub.incidents.since(epoch, hubRestored):
		// A cluster has completed a later release than the hub knows of.
		if !w.hasWaves() {
			return w.startOver(status)
		}
		w.release(w.fresh("good"))
	case status.Reason == fleet.ReasonAwaitingChange && status.Phase == fleet.PhasePending && w.git != nil && slices.ContainsFunc(w.clusters, (*cluster).keepsGitOut):
		// A cluster has rolled the commit back, and the hub has no such attempt to retry, as after a restore.
		w.release(w.fresh("good"))
	case status.Reason == fleet.ReasonAwaitingChange && status.Phase != fleet.PhasePending:
		w.skip(status.Blockers[0].Cluster)
	default:
		return false
	}
	return true
}

func (c *cluster) keepsGitOut() bool {
	d := c.deployment.latest()
	kept := d.deferred
	if kept == "" && d.paused && c.isRejected(d.template) && c.hasOutdatedPods() {
		// It cannot write its stable template, so the rejected one stays held.
		kept = d.template
	}
	return kept != "" && c.assignment.latest() != nil && contentOf(kept) == contentOf(c.facts.applied)
}

// startOver retries. With no cluster left to release to, it aborts, and skips those that hold that up. It reports whether any can be done.
func (w *world) startOver(status *fleet.FleetRolloutStatus) bool {
	switch {
	case w.hasWaves():
		w.decide(fleet.DecisionSpec{Action: fleet.ActionRetry})
	case w.ledger.attempts[status.Attempt].status.Outcome != "":
		return false
	case w.hub.gate.latest().TurnsBack(status.Attempt):
		w.skip(status.Blockers[0].Cluster)
	default:
		w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
	}
	return true
}

func (w *world) answerFailure(cluster string) {
	switch w.random.IntN(4) {
	case 0:
		w.tell("person", "sets onFailure to Rollback")
		w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) { spec.OnFailure = rollouts.FailurePolicyRollback })
	case 1:
		w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
	case 2:
		w.decide(fleet.DecisionSpec{Action: fleet.ActionRetry})
	default:
		w.skip(cluster)
	}
}
