package simulation

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/fleetroll/fleetroll/agent/kube"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks judge a cluster once the faults have stopped, and all has come to rest.

const (
	cannotRunBaseline excuse = "its baseline cannot turn ready, and status names it"
	stillRollingBack  excuse = "its baseline cannot turn ready, and the agent stays to end the rollback"
)

func (c *cluster) checkEnding() {
	w := c.world
	if member, isMember := c.member(); w.hub.isDeleted() || !isMember || member.Labels["env"] != "prod" {
		c.checkIsLetGo()
		return
	}
	status, assignment := &w.hub.rollout.latest().Status, c.assignment.latest()
	isArmed := assignment != nil && assignment.Status.Armed
	c.expect(endMatchesStatus, isArmed).
		unless("its plugin has nothing to make, or can make no ready pod", c.hasNoResource()).
		orFail("%s is selected, but changes to it are not held", c.name)
	a := w.ledger.attempts[status.Attempt]
	switch {
	case !isArmed:
	case status.Phase == fleet.PhaseHealthy && a != nil:
		c.checkHasRelease(a, status)
	case (status.Phase == fleet.PhaseRolledBack || status.Phase == fleet.PhaseFailed) && a.seats[c.name] != nil:
		a.seats[c.name].checkIsBack(status)
	default:
		c.checkPodsAreAccountedFor()
	}
}

func (c *cluster) hasNoResource() bool {
	if c.plugin == nil {
		return false
	}
	w, d := c.world, c.deployment.latest()
	if c.rollout.latest() != nil {
		return !c.canRun(imageOf(d.template))
	}
	latest := w.ledger.attempts[w.hub.rollout.latest().Status.Attempt]
	member, _ := c.member()
	if gate := w.hub.gate.latest(); gate != nil && gate.CatchUp != nil && (member.Suspended || c.isSkippedIn(w.ledger.attempts[gate.CatchUp.Attempt])) {
		return true
	}
	return latest != nil && (c.isSkippedIn(latest) || latest.rolledBack && !w.hasWaveFor(member))
}

func (c *cluster) isNamedIn(status *fleet.FleetRolloutStatus) bool {
	return slices.ContainsFunc(status.Blockers, func(b fleet.Blocker) bool { return b.Cluster == c.name })
}

// runsOnly reports whether the cluster has its full size, and no pod of another template.
func (c *cluster) runsOnly(meets func(template) bool) bool {
	d := c.deployment.latest()
	all, _ := d.countAll()
	pods, _ := d.count(meets)
	return pods == all && pods >= d.replicas
}

func (c *cluster) hasBrokenBaseline() bool {
	return slices.ContainsFunc(c.baselines(), func(t template) bool { return !c.canRun(imageOf(t)) })
}

func (c *cluster) cannotEndRollback() bool {
	d := c.deployment.latest()
	isStableBroken := d.paused && (c.hasBrokenBaseline() || !c.canRun(imageOf(c.facts.heldFrom)))
	return c.rollout.latest() != nil && (c.hasBrokenResource() || isStableBroken) && len(d.running()) > 1
}

// hasBrokenResource reports whether a plugin can make no ready pod of what it would roll back to.
func (c *cluster) hasBrokenResource() bool {
	return c.plugin != nil && (c.hasBrokenBaseline() || !c.canRun(imageOf(c.resource.latest().stable)))
}

// checkPodsAreAccountedFor judges a cluster of which status says no more than that it waits.
func (c *cluster) checkPodsAreAccountedFor() {
	d := c.deployment.latest()
	for _, t := range d.running() {
		_, s := c.grantOf(t, d.replicas)
		c.expect(endMatchesStatus, c.isBaseline(t) || s != nil).
			unless("Kubernetes has woken it from zero, and the baseline cannot turn ready", t == c.incidents.lastAbout(woken) && c.hasBrokenBaseline()).
			orFail("%s has pods of %s, which no release has left it: %s, and has had %v", c.name, t, d, c.recentArrivals())
	}
}

// checkHasRelease judges a cluster after a completed release, however late it came.
func (c *cluster) checkHasRelease(a *attempt, status *fleet.FleetRolloutStatus) {
	w, d, s := c.world, c.deployment.latest(), a.seats[c.name]
	c.checkPodsAreAccountedFor()
	if member, _ := c.member(); s == nil || s.isLost() {
		c.expect(endMatchesStatus, !w.hasWaveFor(member)).orFail("%s is in a wave, but has no seat in the completed release", c.name)
		return
	}
	isNamed := c.isNamedIn(status)
	s.expect(endMatchesStatus, c.runsOnly(s.hasRelease) && (!d.paused || d.template != s.granted)).
		unless("a tool has dropped the annotation of a restart since, and that change is held", c.runsOnly(s.hasRelease) && s.isHeldAnew()).
		unless("it has failed, or a person has taken it out, and status names it", isNamed && (s.failed || w.isTakenOut(s))).
		unless("it waits to catch up, and status names it", isNamed && (!s.done || !s.began || s.beganAgain) && s.cannotCatchUp()).
		unless("someone has given it another template since it finished, and status names it", isNamed && s.done && c.hasLaterBaseline(s)).
		unless("it has missed a change with no name, and status does not call that complete", isNamed && a.image == "" && status.Reason != fleet.ReasonCompleted).
		unless("it has a later release, which a restore has lost, and status names it", isNamed && !s.done && c.hasLaterRelease(a)).
		unless("its operator has left a fix unfinished, and status names it", isNamed && c.facts.fixes.Has(d.template)).
		orFail("%s is complete, but %s has %s", a.spec.Attempt, c.name, d)
}

// isHeldAnew reports whether the hold began after the release, from another restart of the same template.
func (s *seat) isHeldAnew() bool {
	facts, d := &s.cluster.facts, s.cluster.deployment.latest()
	return facts.heldAt.After(s.beganAt) && facts.heldFrom != d.template && isRestartOf(facts.heldFrom, d.template)
}

// cannotCatchUp reports whether a member that the fleet went on without has a reason to stay behind.
func (s *seat) cannotCatchUp() bool {
	w, d := s.cluster.world, s.cluster.deployment.latest()
	// A tool's apply may have got another sidecar since the grant.
	holdsAnother := d.paused && (!s.templates.Has(contentOf(d.template)) || s.attempt.spec.Change != nil && withoutRestarts(d.template) != withoutRestarts(s.granted))
	lacksChange := s.attempt.spec.Change != nil && !s.isRelease(d.template)
	// A history that keeps measuring is not run on until a window opens.
	_, isMeasuring := w.nextAlarm()
	isPaused := w.hub.rollout.latest().Spec.Paused || isPausedByDecision(s.attempt) || isMeasuring && !w.isInWindow(s.wave)
	return isPaused || s.attempt.exceedsMaxFailed() || holdsAnother || lacksChange || s.holdsUnprovenChange()
}

// holdsUnprovenChange reports whether an earlier wave has no member left that runs the tool's template, whole.
func (s *seat) holdsUnprovenChange() bool {
	d := s.cluster.deployment.latest()
	held := cmp.Or(d.deferred, d.template)
	runsIt := func(other *seat) bool {
		c := other.cluster
		running := c.deployment.latest().running()
		return other.done && c.rollout.latest() != nil && len(running) > 0 && c.runsOnly(func(t template) bool { return withoutRestarts(t) == withoutRestarts(held) })
	}
	return s.attempt.spec.Change != nil && slices.ContainsFunc(s.attempt.wavesBefore(s), func(earlier *wave) bool { return !slices.ContainsFunc(earlier.members, runsIt) })
}

// hasLaterRelease reports whether the cluster runs a completed release that the hub has since lost, or has had a fix in the place of one.
func (c *cluster) hasLaterRelease(a *attempt) bool {
	isLostToFix := func(other *attempt) bool { return other.spec.Release.ID != a.spec.Release.ID && other.spansARestore() }
	return slices.ContainsFunc(c.facts.readUnderFix, isLostToFix) || slices.ContainsFunc(c.facts.seats, func(s *seat) bool {
		hasIt := s.done && s.attempt.completed && (c.runsOnly(s.isRelease) || len(c.facts.fixes) > 0)
		return s.attempt != a && hasIt && s.attempt.spansARestore()
	})
}

func (c *cluster) hasLaterBaseline(s *seat) bool {
	last := c.facts.arrivals[len(c.facts.arrivals)-1]
	return last.seat == nil && c.incidents.since(s.attempt.startedAt, otherWriter, workloadMissing)
}

// checkIsBack judges a cluster after a rollback.
func (s *seat) checkIsBack(status *fleet.FleetRolloutStatus) {
	c := s.cluster
	d, isNamed, wanted := c.deployment.latest(), c.isNamedIn(status), c.facts.wanted
	isBack := c.runsOnly(c.isBaseline)
	s.expect(endMatchesStatus, isBack && !s.isLeftHeld()).
		unless(cannotRunBaseline, isNamed && c.hasBrokenBaseline()).
		orFail("the baseline of %s is %v, but it has %s", c.name, c.baselines(), d)
	kept := imageOf(cmp.Or(d.deferred, d.template))
	if wanted != "" && c.facts.wantsNoImage && slices.ContainsFunc(c.baselines(), func(t template) bool { return imageOf(t) == kept }) {
		wanted = withImage(wanted, kept)
	}
	if wanted != "" {
		// A template that was rolled back or superseded is not left held, as that would keep its tool from applying the next.
		isInPlace := isRestartOf(d.template, wanted) && (!d.paused || !c.isRolledBack(wanted))
		s.expect(lastWriterWins, isInPlace || c.isRightlyDeferred(wanted)).
			unless("admission would change its stable template, so that to write that would replace its pods", isRestartOf(d.template, wanted) && c.hasOutdatedPods()).
			orFail("another writer gave %s template %s, but it has %s", c.name, wanted, d)
	}
}

// isRightlyDeferred reports whether a template is deferred because it is rejected, or because a rollback cannot end.
func (c *cluster) isRightlyDeferred(t template) bool {
	d := c.deployment.latest()
	cannotEnd := (c.hasBrokenBaseline() || !c.canRun(imageOf(d.template))) && !d.isComplete()
	return isRestartOf(d.deferred, t) && (c.isRejected(t) || cannotEnd)
}

// isRejected reports whether a template is the release of an attempt that was rolled back, or that a later one has followed.
func (c *cluster) isRejected(t template) bool {
	for _, a := range c.world.ledger.attempts {
		s := a.seats[c.name]
		isRelease := s != nil && s.templates.Has(contentOf(t)) || a.spec.Change != nil && (a.image == "" || a.image == imageOf(t))
		if isRelease && (a.rolledBack || a != c.world.ledger.latest) {
			return true
		}
	}
	return false
}

// isRolledBack reports whether the cluster has had a grant for a template in the latest attempt, which the fleet has rolled back.
func (c *cluster) isRolledBack(t template) bool {
	a := c.world.ledger.latest
	s := a.seats[c.name]
	isCatchingUp := c.assignment.latest().Spec.Attempt != a.spec.Attempt
	return a.rolledBack && !isCatchingUp && s != nil && s.began && s.templates.Has(contentOf(t)) && !c.isBaseline(t)
}

// isLeftHeld reports whether the workload is held with a template that only the link has written.
func (s *seat) isLeftHeld() bool {
	c := s.cluster
	d := c.deployment.latest()
	isAnothers := s.attempt.spec.Change != nil || isRestartOf(c.incidents.lastAbout(otherWriter), d.template) || isRestartOf(c.facts.applied, d.template)
	return d.paused && s.templates.Has(contentOf(d.template)) && !isAnothers && !c.hasWaitedFor(s.granted, d.template)
}

// checkIsLetGo judges a cluster that the FleetRollout no longer covers. Another writer's template may stay held.
func (c *cluster) checkIsLetGo() {
	d, isStuck := c.deployment.latest(), c.cannotEndRollback()
	c.expect(endMatchesStatus, c.assignment.latest() == nil && c.rollout.latest() == nil).
		unless("the hub changes nothing until a person has seen to its restore", !c.world.hub.isDeleted() && c.world.hub.rollout.latest().Status.Reason == fleet.ReasonClusterAhead).
		unless(stillRollingBack, isStuck).
		orFail("%s is not covered, but still has its Assignment or its Rollout: %s", c.name, d)
	if s := c.facts.current; s != nil {
		isWhole := c.runsOnly(c.isBaseline) || c.runsOnly(func(t template) bool { return isRestartOf(t, d.running()[0]) })
		s.expect(endMatchesStatus, isWhole && !s.isLeftHeld()).
			unless("Kubernetes has had it back, and its template cannot turn ready", !d.paused && !c.canRun(imageOf(d.template)) || c.rollout.latest() == nil && c.incidents.sinceAbout(c.facts.grantAt, podsBroken, c.isBaseline) && !s.isLeftHeld()).
			unless(stillRollingBack, isStuck).
			unless("a restore has lost its Assignment, and its operator has deleted the Rollout", d.paused && d.template == c.facts.leftHeld).
			unless("its operator has left a fix unfinished", c.facts.fixes.HasAny(append(d.running(), d.template)...)).
			orFail("%s was left in the middle of a release: %s", c.name, d)
	}
}

// checkIsHandedBack judges a cluster that is at no step of a release.
func (c *cluster) checkIsHandedBack() {
	d, rollout, network := c.deployment.latest(), c.rollout.latest(), *c.network.stored.latest()
	hasTakenOver := !d.paused && d.set(d.template).available == d.replicas
	if rollout != nil && !hasTakenOver && (rollout.Spec.Grant.Mode == rollouts.GrantAdvance || c.facts.fixes.Has(d.template)) {
		return
	}
	c.expect(allIsHandedBack, network == routing{} && !d.hasCanary()).
		unless("a promoted canary stays, as the workload's own pods cannot turn ready", network == routing{} && rollout != nil && !d.paused && !c.canRun(imageOf(d.template))).
		orFail("%s has no release in flight, but has %s, and its network %s", c.name, d, network)
	if c.plugin == nil && !d.paused {
		c.checkIsAsItsOwnerWrote(d)
	}
}

func (c *cluster) checkIsAsItsOwnerWrote(d *deployment) {
	strategy, annotations := kube.Field(d.manifest, "spec.strategy"), d.manifest.GetAnnotations()
	isTools := settingsOf(d.deferred) == settingsOf(c.facts.applied) || d.deferred == c.incidents.lastAbout(otherWriter) ||
		settingsOf(d.deferred) == settingsOf(c.incidents.lastAbout(adopted))
	_, isMarked := annotations[rollouts.DeferredAnnotation]
	delete(annotations, rollouts.DeferredAnnotation)
	isClean := reflect.DeepEqual(strategy, d.limits.strategy()) && len(annotations)+len(d.manifest.GetLabels()) == 0
	defersTool := isClean && d.deferred != "" && isTools
	c.expect(allIsHandedBack, isClean && !isMarked || defersTool && (c.isRightlyDeferred(d.deferred) || c.facts.isAhead)).
		unless("it has finished a release that was superseded, and a tool's change waits until it takes part again", defersTool && c.restsOnSupersededRelease()).
		orFail("%s has the strategy %v, and the metadata %v", c.name, strategy, d.manifest.Object["metadata"])
}

func (c *cluster) restsOnSupersededRelease() bool {
	s, d := c.facts.current, c.deployment.latest()
	return s != nil && s.done && s.attempt.status.Outcome == fleet.OutcomeSuperseded && s.isRelease(d.template) && c.hasWaitedFor(d.template, d.deferred)
}
