package simulation

import (
	"slices"
	"strings"
)

// A cluster may have a second mutating webhook, such as a sidecar injector. It stamps its version on each template that is written.

// injected returns a template as that webhook leaves it.
func (c *cluster) injected(t template) template {
	return strings.ReplaceAll(t, injection, "") + strings.Repeat(injection, c.injectorVersion)
}

// upgradeInjector installs the webhook, or its next version.
func upgradeInjector(w *world, c *cluster) {
	c.injectorVersion++
	w.tell(c.name, "has version %d of its injector", c.injectorVersion)
	w.reach("an injector is upgraded")
}

// hasOutdatedPods reports whether it has had pods from before the webhook's last upgrade, since the latest attempt began.
func (c *cluster) hasOutdatedPods() bool {
	return c.wasSince(c.world.ledger.latest.startedAt, func(d *deployment) bool {
		return slices.ContainsFunc(d.sets, func(rs replicaSet) bool { return c.isBaseline(rs.template) && c.injected(rs.template) != rs.template })
	})
}

// isHeldInAnotherStyle reports whether it holds a change under a style or routing that has been edited since, and has the webhook.
func (c *cluster) isHeldInAnotherStyle() bool {
	return c.injectorVersion > 0 && c.deployment.latest().paused && c.hasOtherStrategy()
}
