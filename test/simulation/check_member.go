package simulation

import (
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks judge what a member grants, writes and reports.

const (
	renumbered       excuse = "a restored hub, or a later attempt, has sent other steps, in which the same pods have another number"
	abandoned        excuse = "status only: the workload was deleted, and the end of its release looks like a promotion"
	noStableRevision excuse = "no revision has run before, so no pod is left to protect"
)

// checkStepIsOpen judges a status that the engine writes.
func (c *cluster) checkStepIsOpen(rollout *localRollout) {
	status := &rollout.Status
	release := status.Release()
	if status.Phase != rollouts.PhaseProgressing || isRollingBack(status) || c.facts.fixes.Has(templateOf(release.Revision)) {
		return
	}
	step := stepOf(status)
	if release.CurrentStepState == rollouts.StepBeforeUpgrade {
		step--
	}
	var opened int32
	s := c.seatIn(release.Attempt)
	if s != nil {
		opened = s.opened
	}
	c.expect(stepIsOpen, step <= opened).
		unless(noStableRevision, c.hasNoStablePods(release)).
		unless(renumbered, s != nil && s.isRenumbered(rollout)).
		unless("status only: the workload of a fix was deleted", release.Attempt == rollouts.BreakGlassAttempt && !c.facts.shownPods.paused && c.incidents.since(c.facts.heldAt, workloadMissing)).
		orFail("%s is in step %d of attempt %q, which is open to step %d", c.name, step, release.Attempt, opened)
}

// hasNoStablePods holds the engine's word to the pods that it was shown.
func (c *cluster) hasNoStablePods(release rollouts.CanaryStatus) bool {
	_, others := c.facts.shownPods.count(func(t template) bool { return t != templateOf(release.Revision) })
	return release.StableRevision == "" && others == 0
}

func (c *cluster) isAbandoning(status *rollouts.RolloutStatus) bool {
	wasDeleted := c.incidents.since(c.facts.heldAt, workloadMissing) || c.incidents.since(c.world.now.Add(-longestRouteDelay), workloadMissing)
	return status.Release().FinalisingStep != "" && wasDeleted && !c.facts.shownPods.paused
}

func (s *seat) isRenumbered(rollout *localRollout) bool {
	return (s.attempt.spansARestore() || s.cluster.seatIn(rollout.Spec.Grant.Attempt) != s) && !slices.EqualFunc(s.wave.steps, rollout.Spec.Strategy.Progression().Steps, func(a, b rollouts.Step) bool { return a.Size() == b.Size() })
}

// stepOf numbers the promotion as one more step.
func stepOf(status *rollouts.RolloutStatus) int32 {
	release := status.Release()
	isPromoting := release.FinalisingStep == rollouts.FinalisingPromote || release.FinalisingStep == rollouts.FinalisingRouteToNew
	if isPromoting && status.Phase == rollouts.PhaseProgressing || release.CurrentStepState == rollouts.StepCompleted {
		return release.CurrentStepIndex + 1
	}
	return release.CurrentStepIndex
}

func isRollingBack(status *rollouts.RolloutStatus) bool {
	return status.Condition(rollouts.ConditionProgressing).Reason == rollouts.ReasonCancelling || status.Release().Failure != nil
}

// checkGrant judges a new grant to advance.
func (c *cluster) checkGrant(before, after *localRollout) {
	grant := after.Spec.Grant
	s := c.seatIn(grant.Attempt)
	if s == nil || grant.Mode != rollouts.GrantAdvance || before != nil && *before.Spec.Grant == *grant {
		return
	}
	s.expect(rollbackIsFinal, !s.returned).orFail("%s has rolled back from %s, and grants it again", c.name, grant.Attempt)
	if before != nil && before.Spec.Grant.Attempt == grant.Attempt {
		return
	}
	// After a release that it has finished, only one may come that a person has asked for since. A cluster that was let go, or whose workload was replaced, starts anew.
	for _, other := range slices.Backward(c.facts.seats) {
		if other.wasWithdrawn || other.hasClosed && other.isReplacedUnheld() {
			break
		}
		if other != s && other.stands() {
			s.expect(noReplay, other.attempt.askedAt <= s.attempt.askedAt || other.isRelease(templateOf(grant.Revision))).
				unless("a restore has lost that the later one was completed, before the member had heard of it", other.attempt.completed && !other.attempt.status.Outcome.Kept() && !other.knowsOfCompletion).
				orFail("%s has finished %s, and grants the older %s", c.name, other.attempt.spec.Attempt, grant.Attempt)
		}
	}
}

// stands reports whether the member has finished the attempt, and has had no cause to leave it.
func (s *seat) stands() bool {
	return s.done && s.began && (!s.wasHeld || s.hasClosed) && !s.failed && !s.attempt.rolledBack && !s.isReplacedUnheld()
}

// isReplacedUnheld reports whether another image has since taken over with no release, as in a workload that was made anew.
func (s *seat) isReplacedUnheld() bool {
	for _, a := range slices.Backward(s.cluster.facts.arrivals) {
		if a.seat == s {
			break
		}
		if a.seat == nil && a.mayBeAdopted {
			return imageOf(a.template) != s.attempt.image
		}
	}
	return false
}

// checkLinksTemplate judges a template that the link writes.
func (c *cluster) checkLinksTemplate(before, after template) {
	rollout := c.rollout.latest()
	if shown := c.facts.shownRollout; c.facts.fixes.Has(before) && shown != nil {
		c.expect(fixStays, templateOf(shown.Annotations[rollouts.BreakGlassAnnotation]) != before || isRestartOf(after, c.facts.applied) || isRestartOf(after, before)).
			orFail("the link of %s wrote %s over %s", c.name, after, before)
	}
	if rollout == nil {
		return
	}
	if grant := rollout.Spec.Grant; grant.Mode == rollouts.GrantAdvance && templateOf(grant.Revision) == after {
		s := c.seatIn(grant.Attempt)
		c.expect(templateIsDue, s != nil && s.opened > 0).orFail("%s got template %s in %s, which has opened no step to it", c.name, after, grant.Attempt)
		s.noteOverwrite(after)
		return
	}
	if s := c.facts.current; s != nil && s.done && !s.beganAgain && (s.began || !s.wasWithdrawn) {
		s.checkLeavingARelease(before, after)
	}
}

// checkLeavingARelease judges a template that the link writes in a cluster that has finished.
func (s *seat) checkLeavingARelease(before, after template) {
	c := s.cluster
	if !s.templates.Has(contentOf(before)) || isRestartOf(before, after) || s.isToolsTemplate(before, after) || s.hasLeftAlready(before) {
		return
	}
	// A member that has failed, or that the fleet goes on without, rolls back alone. The hub may not have heard of that yet.
	const alone excuse = "the member has failed or is left out, and rolls back alone"
	isAlone := s.failed || !s.hasClosed && (s.wasHeld || s.hasCauseToFail())
	isAborted := slices.ContainsFunc(c.facts.seats, func(other *seat) bool { return other.attempt.rolledBack && other.isSince(s) })
	// A restore may have lost that it was completed, and a member follows a rollback in which it has no seat.
	isAborted = isAborted || !s.hasClosed && s.attempt.spansARestore() && c.world.ledger.latest.rolledBack
	s.expect(finishedStays, isAborted).unless(alone, isAlone).
		orFail("%s has finished %s, which nobody has rolled back, and goes from %s to %s", c.name, s.attempt.spec.Attempt, before, after)
	if isAborted {
		s.expect(rollbackIsInOrder, slices.ContainsFunc(c.facts.seats, func(other *seat) bool { return other.recalled && other.isSince(s) })).
			unless(alone, isAlone).
			unless("the rollback is over for it: it has left the fleet, or a later attempt has begun", s.wasToldToLeave || s.attempt != c.world.ledger.latest).
			unless("a restore has lost the later attempt that ended the rollback", c.facts.seats[len(c.facts.seats)-1] != s && s.attempt.spansARestore()).
			orFail("%s went from %s to %s before its turn", c.name, before, after)
	}
}

// hasLeftAlready reports whether the cluster has gone on to other pods, and a tool has since written the release's template again.
func (s *seat) hasLeftAlready(release template) bool {
	d := s.cluster.deployment.latest()
	pods, _ := d.count(func(t template) bool { return isRestartOf(t, release) })
	return pods == 0 && (len(d.running()) > 0 || d.paused && !isRestartOf(s.cluster.facts.heldFrom, release))
}

// isToolsTemplate reports whether the link puts back what another tool wrote after the release began, or what has waited for the release.
func (s *seat) isToolsTemplate(before, after template) bool {
	c := s.cluster
	return c.hasWaitedFor(before, after) || isRestartOf(after, c.facts.applied) && c.facts.wantedAt.After(s.beganAt)
}

// hasWaitedFor reports whether a template has another tool's settings, which a release lacks, and that release's image.
func (c *cluster) hasWaitedFor(release, t template) bool {
	return settingsOf(t) != settingsOf(release) && settingsOf(t) == settingsOf(c.facts.applied) && imageOf(t) == imageOf(release)
}

func (s *seat) isSince(other *seat) bool {
	return !s.attempt.startedAt.Before(other.attempt.startedAt)
}

func (c *cluster) checkFailureHasCause(report *fleet.AssignmentStatus) {
	s := c.seatIn(report.Attempt)
	if !isFailure(report) || s == nil || s.failed {
		return
	}
	d := c.deployment.latest()
	s.expect(failureHasCause, s.hasCauseToFail()).
		unless("its clock has jumped by half the deadline", s.lostHalfItsDeadline(clockJumpedAhead, clockJumpedBack)).
		unless("its gateway or its plugin has taken half the deadline", s.lostHalfItsDeadline(slowAnswer)).
		unless("Kubernetes is stuck on a change of size, in a rolling update that nothing has held", !d.paused && d.isScaled() && d.synced() == nil).
		orFail("%s has failed in %s, though nothing was wrong with the release there: %s", c.name, report.Attempt, d)
}

// hasCauseToFail reports whether the release itself has gone wrong in the cluster, or someone has ended it there.
func (s *seat) hasCauseToFail() bool {
	log, start := &s.cluster.incidents, s.since
	return s.had(abortedLocally, pluginFailed, workloadMissing) || s.had(rolloutDeleted) && s.had(podsBroken) || len(s.attempt.spec.Rollout.Analysis) > 0 && s.had(badMeasurement, sourceError) ||
		len(s.attempt.spec.Analysis) > 0 && s.attempt.spec.Analysis[0].Ratio != nil && s.had(sourceError) ||
		log.sinceAbout(start, podsBroken, s.isRelease) || s.cluster.plugin != nil && s.cluster.plugin.refuses.Has(s.attempt.image) ||
		s.began && log.since(s.beganAt, otherWriter) ||
		(s.began || s.attempt.spec.Change != nil) && log.sinceAbout(start, otherWriter, func(t template) bool { return !s.isRelease(t) || !s.began && s.attempt.image == "" })
}

// checkManagesAlone judges a cluster that is cut off, and has nothing to do.
func (c *cluster) checkManagesAlone() {
	rollout, d := c.rollout.latest(), c.deployment.latest()
	if rollout == nil || !rollout.IsActive() || rollout.Spec.Strategy.Paused || !d.paused || d.forbidden || c.facts.fixes.Has(d.template) {
		return
	}
	grant, failure := rollout.Spec.Grant, rollout.Status.Release().Failure
	if failure != nil {
		c.expect(managesAlone, failure.Aborted).orFail("%s has failed for %s, and does not abort", c.name, failure.Reason)
		if failure.Reason == rollouts.ReasonDeadlineExceeded {
			c.world.reach("a member that is cut off aborts at its deadline")
		}
		return
	}
	if grant.Mode != rollouts.GrantAdvance || templateOf(grant.Revision) != d.template {
		return
	}
	s := c.seatIn(grant.Attempt)
	// The margin is for grace periods, and for measurements of the step before.
	due := c.world.now.Add(-time.Duration(*rollout.Spec.ProgressDeadlineSeconds)*time.Second - 20*time.Minute)
	if c.facts.grantAt.Before(due) && c.engine.startedAt.Before(due) {
		hasStep := c.wasSince(due, func(d *deployment) bool {
			_, available := d.count(s.isRelease)
			return available >= s.wave.podsAt(grant.Step, d.replicas) || d.forbidden || d.template != templateOf(grant.Revision)
		})
		s.expect(managesAlone, hasStep).
			unless("its clock has jumped back", s.had(clockJumpedBack)).
			orFail("%s lacks the pods of step %d past its deadline, and does not abort", c.name, grant.Step)
	}
}
