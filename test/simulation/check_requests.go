package simulation

import (
	"strings"
)

// These checks hold the routes to the pods, by what the proxies really serve.

// starved returns a Service that gets requests and has no ready pod, and the revision that it selects.
func starved(served routing, d *deployment) (service, revision string) {
	switch {
	case served.weight > 0 && d.labelled(served.canary).available == 0:
		return "canary", served.canary
	case served.weight < 100 && served.pin != "" && d.labelled(served.pin).available == 0:
		return "stable", served.pin
	}
	return "", ""
}

// checkRoutesFindPods judges a change of what the proxies serve.
func (c *cluster) checkRoutesFindPods(before, after routing) {
	if after.weight > 0 {
		c.world.reach("requests are split, " + string(c.style()))
	}
	d := c.deployment.latest()
	if d.replicas == 0 {
		return
	}
	earlier, _ := starved(before, d)
	service, revision := starved(after, d)
	_, ready := d.countAll()
	c.expect(routesFindPods, service == "" || service == earlier).
		unless("no pod of any revision is ready", ready == 0).
		unless("the revision has lost its ready pods by itself", c.facts.accidents.Has(revision)).
		unless("it has just woken from zero, and the revision cannot turn ready", c.incidents.since(c.world.now.Add(-longestRouteDelay), atZeroReplicas) && !c.canRun(imageOf(templateOf(revision)))).
		unless(madeAnew, c.isJustMadeAnew()).
		unless(wokenEarly, c.incidents.since(c.world.now.Add(-longestRouteDelay), woken) && d.labelled(revision).pods == 0).
		unless(graceCutShort, c.hasJustJumped()).
		unless("the size changed as the engine narrowed the Service, and it has taken that back", service == "stable" && c.network.stored.latest().pin != after.pin && c.hasJustShrunk()).
		orFail("the %s Service of %s gets requests with %s, but the pods are %s", service, c.name, after, d)
}

// checkLastPodIsUnused judges a controller's write that leaves a revision with no ready pod.
func (c *cluster) checkLastPodIsUnused(before, after *deployment) {
	served := c.network.served
	if served == (routing{}) || !c.isController(c.world.writer) || after.replicas == 0 {
		return
	}
	earlier, _ := starved(served, before)
	service, revision := starved(served, after)
	c.expect(requestsLeaveFirst, service == "" || service == earlier).
		unless(outdatedRead, c.world.writer == c.engine.name && c.facts.shownPods.replicas == 0).
		unless(graceCutShort, c.hasJustJumped()).
		unless(madeAnew, c.isJustMadeAnew()).
		orFail("%s took the last ready pod of %s, while the proxies serve %s", c.world.writer, templateOf(revision), served)
}

const (
	graceCutShort excuse = "its clock has just jumped over a grace period"
	madeAnew      excuse = "the workload has just been made anew"
)

func (c *cluster) isJustMadeAnew() bool {
	stored := c.network.stored.latest()
	isHeld, isGivenBack := c.deployment.latest().paused, stored.pin == "" && stored.weight == 0
	// An agent that may not read it cannot know, and one that was down may have only just given the network back.
	isRecent := c.incidents.since(c.world.now.Add(-longestRouteDelay), workloadMissing, forbidden)
	return (!isHeld || isGivenBack) && isRecent || !isHeld && isGivenBack && c.incidents.since(c.facts.heldAt, workloadMissing)
}

func (c *cluster) hasJustShrunk() bool {
	next := c.deployment.latest().replicas
	return c.wasSince(c.world.now.Add(-longestRouteDelay), func(d *deployment) bool {
		wasLarger := d.replicas > next
		next = d.replicas
		return wasLarger
	})
}

func (c *cluster) hasJustJumped() bool {
	return c.incidents.since(c.world.now.Add(-longestRouteDelay), clockJumpedAhead)
}

func (c *cluster) isController(actor string) bool {
	return actor == c.engine.name || strings.HasSuffix(actor, "/stock") || strings.HasSuffix(actor, "/plugin")
}
