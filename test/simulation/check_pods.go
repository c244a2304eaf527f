package simulation

import (
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// These checks judge each change of a cluster's pods.

const (
	outdatedRead excuse = "the size changed, or a pod was lost, between the engine's read and its write"
	wokenEarly   excuse = "Kubernetes wakes another ReplicaSet from zero, before the engine can delete it"
)

func (c *cluster) checkNewPods(before, after *deployment) {
	for _, rs := range after.sets {
		had := before.labelled(rs.hash).pods
		if rs.pods <= had || c.isBaseline(rs.template) {
			continue
		}
		granted, s := c.grantOf(rs.template, after.replicas)
		var grantedAsShown int32
		if shown := c.facts.shownPods; shown != nil && shown.replicas != after.replicas {
			grantedAsShown, _ = c.grantOf(rs.template, shown.replicas)
		}
		all, _ := total(before.own())
		// It fills the only one, or gives each its share of a rolling update's size and surge.
		isScaled := c.plugin == nil && (after.paused && had == all || after.isRollingUpdate() && (after.paused || rs.template != after.template || granted == after.replicas))
		isStock := c.world.writer == c.name+"/stock"
		c.expect(podsAreGranted, rs.pods <= granted).
			unless(outdatedRead, c.world.writer == c.engine.name && rs.pods <= grantedAsShown).
			unless("a tool has replaced a break-glass fix between the engine's read and its write, or its plugin's", c.isEngineReleasingFix(rs.template)).
			unless("Kubernetes scales up a ReplicaSet that has pods", isStock && had > 0 && isScaled).
			unless(wokenEarly, isStock && all == 0 && after.paused && c.incidents.since(c.world.now, woken)).
			orFail("%s has %d pods of %s, and %d are granted: it has had %v", c.name, rs.pods, rs.template, granted, c.recentArrivals())
		if had == 0 && s != nil {
			s.checkTemplateIsProven(contentOf(rs.template))
		}
	}
}

func (c *cluster) isEngineReleasingFix(t template) bool {
	isAsked := c.world.writer == c.engine.name && c.facts.shownPods.template == t || c.plugin != nil && c.world.writer == c.plugin.name
	return isAsked && c.facts.fixes.Has(t)
}

// grantOf returns how many pods of a template the open steps allow, and the latest seat that allows so many.
func (c *cluster) grantOf(t template, replicas int32) (pods int32, widest *seat) {
	for _, a := range c.recentArrivals() {
		if s := a.seat; a.isGrantOf(t) && s.wave.podsAt(s.opened, replicas) >= pods {
			pods, widest = s.wave.podsAt(s.opened, replicas), s
		}
	}
	return pods, widest
}

// checkTemplateIsProven judges a template's first pod. Clusters may differ, so only what is new to this one must have run before.
func (s *seat) checkTemplateIsProven(t template) {
	if s.attempt.image != "" {
		s.expect(templateIsProven, imageOf(t) == s.attempt.image).orFail("%s runs %s in a release of %s", s.cluster.name, t, s.attempt.image)
	}
	isNew := func(part func(template) string) bool {
		return !slices.ContainsFunc(s.baselinesBefore, func(baseline template) bool { return part(baseline) == part(t) })
	}
	proves := func(other template) bool {
		return (!isNew(imageOf) || imageOf(other) == imageOf(t)) && (!isNew(settingsOf) || settingsOf(other) == settingsOf(t))
	}
	hasRun := func(earlier *wave) bool { return earlier.hasRun(proves) }
	hasRunImage := func(earlier *wave) bool {
		return earlier.hasRun(func(other template) bool { return !isNew(imageOf) || imageOf(other) == imageOf(t) })
	}
	before := s.attempt.wavesBefore(s)
	isApproved := len(before) > 0 && before[0].isEmpty() &&
		s.cluster.world.hasEverDecided(s.attempt, fleet.DecisionSpec{Action: fleet.ActionApprove, Wave: before[0].Name, Step: before[0].promotion()})
	for _, earlier := range before {
		if len(earlier.members) == 0 {
			// It matches no cluster, and checkPause judges its approval.
			continue
		}
		s.expect(templateIsProven, hasRun(earlier)).
			unless("a person has approved that the wave's change differs", s.cluster.world.hasEverDecided(s.attempt, fleet.DecisionSpec{Action: fleet.ActionApprove, Wave: s.wave.Name})).
			unless("its settings were its own before, so no other cluster could run the new ones", s.attempt.spec.Change != nil && s.hadOwnSettings(earlier) && hasRunImage(earlier)).
			unless("the earlier wave has no pods to try it on, and a person has approved going on without a first wave", earlier.isEmpty() && isApproved).
			unless("the earlier wave has no pods to try it on, and another before this one ran it", earlier.isEmpty() && slices.ContainsFunc(before, hasRun)).
			orFail("%s runs %s, which wave %s did not", s.cluster.name, t, earlier.Name)
	}
}

// hasRun reports whether one of the wave's clusters has had a ready pod of such a template during the attempt.
func (g *wave) hasRun(meets func(template) bool) bool {
	return slices.ContainsFunc(g.members, func(s *seat) bool {
		return s.cluster.wasSince(s.attempt.startedAt, func(d *deployment) bool {
			_, available := d.count(meets)
			return available > 0
		})
	})
}

// hadOwnSettings reports whether the cluster began from settings that no finished cluster of an earlier wave has now.
func (s *seat) hadOwnSettings(earlier *wave) bool {
	return slices.ContainsFunc(s.baselinesBefore, func(own template) bool {
		isShared := func(t template) bool { return settingsOf(t) == settingsOf(own) }
		return !slices.ContainsFunc(earlier.members, func(other *seat) bool {
			before := other.baselinesBefore
			return other.done && (other.cluster.runsOnly(isShared) || len(before) == 1 && isShared(before[0]))
		})
	})
}

// isEmpty reports whether each of the wave's clusters was taken out by a person, or at zero replicas.
func (g *wave) isEmpty() bool {
	return !slices.ContainsFunc(g.members, func(s *seat) bool { return s.Latecomer == 0 && !s.wasTakenOut && !s.had(atZeroReplicas) })
}

// checkFloor judges a write that takes a ready pod away. An extra canary's pods do not count toward the floor.
func (c *cluster) checkFloor(before, after *deployment) {
	_, had := total(before.own())
	_, left := total(after.own())
	// Kubernetes is judged only where the agent has set its strategy.
	isPinned := c.plugin == nil && after.paused && !after.isRollingUpdate()
	if left >= had || c.world.writer != c.engine.name && (c.world.writer != c.name+"/stock" || !isPinned) {
		return
	}
	floor := after.floor()
	if c.isAdvancingBlueGreen(after) {
		floor = after.replicas
	}
	var isOutdated bool
	if shown := c.facts.shownPods; c.world.writer == c.engine.name {
		isOutdated = shown.replicas != before.replicas || slices.ContainsFunc(shown.sets, func(rs replicaSet) bool {
			return c.wasLostSince(shown, rs)
		})
	}
	c.expect(floorIsKept, left >= floor).
		unless(outdatedRead, isOutdated).
		orFail("%s leaves %d ready pods, below its floor of %d: %s", c.world.writer, left, floor, after)
}

// wasLostSince reports whether a ReplicaSet has lost a ready pod, which no controller took, since a version of the workload.
func (c *cluster) wasLostSince(version *deployment, rs replicaSet) bool {
	pods := c.facts.pods
	for i := len(pods) - 1; i > 0 && pods[i].deployment != version; i-- {
		earlier, later := pods[i-1].labelled(rs.hash), pods[i].labelled(rs.hash)
		if later.available < earlier.available && later.pods == earlier.pods {
			return true
		}
	}
	return false
}

func (c *cluster) isAdvancingBlueGreen(d *deployment) bool {
	rollout := c.rollout.latest()
	return d.paused && c.world.writer == c.engine.name && c.style() == rollouts.StyleBlueGreen && c.facts.heldIn == rollouts.StyleBlueGreen &&
		rollout.Status.Phase == rollouts.PhaseProgressing && !isRollingBack(&rollout.Status)
}
