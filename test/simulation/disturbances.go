package simulation

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/kube"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// disturbance is something that people or the world do, at any moment.
type disturbance struct {
	// share is the part of all histories that have it. A history with few kinds
	// of fault gets further, and is easier to read.
	share  float64
	weight int
	strike func(*world, *cluster)
}

var disturbances = []disturbance{
	{1, 6, func(w *world, _ *cluster) { w.approve() }},
	{0.7, 2, releaseAgain},
	{0.5, 3, decideAnything},
	{0.2, 2, deciding(fleet.ActionUndo)},
	{0.2, 2, deciding(fleet.ActionRetry)},
	{0.3, 2, togglePause},
	{0.1, 1, editSteps},
	{0.1, 1, editStrategy},

	{0.4, 4, crash},
	{0.4, 4, freezeCache},
	{0.2, 2, stall},
	{0.4, 4, toggleLink},
	{0.2, 3, toggleAgent},
	{0.15, 5, backUpOrRestore},
	{0.25, 3, jumpClock},
	{0.4, 4, reapplyRoute},

	{0.4, 2, breakPods},
	{0.3, 2, losePod},
	{0.3, 2, writeTemplate},
	{0.2, 2, leaveOrJoin},
	{0.2, 2, relabel},
	{0.3, 3, toggleSuspension},

	{0.1, 2, breakGlass},
	{0.1, 1, abortLocally},
	{0.05, 1, deleteRollout},
	{0.05, 1, deleteState},
}

var deploymentDisturbances = []disturbance{
	{0.1, 2, toggleAccess},
	{0.3, 3, scale},
	{0.1, 2, toggleWorkload},
	{0.1, 2, upgradeInjector},
}

// deck returns the disturbances of one history.
func (w *world) deck() (deck []disturbance) {
	possible := slices.Clone(disturbances)
	if w.isGated() {
		possible = append(possible, disturbance{0.5, 8, toggleSource})
	}
	if w.git != nil {
		possible = append(possible, disturbance{0.3, 2, revertCommit})
	}
	if w.hasPlugins() {
		possible = append(possible, disturbance{0.4, 4, togglePlugin})
	} else {
		possible = append(possible, deploymentDisturbances...)
	}
	for _, d := range possible {
		if w.chance(max(d.share, w.mix.leastShare)) {
			deck = append(deck, slices.Repeat([]disturbance{d}, d.weight)...)
		}
	}
	// This one ends a history, so no mix has more of it.
	if w.chance(0.15) {
		deck = append(deck, disturbance{strike: deleteFleetRollout})
	}
	return deck
}

// disturb plays the part of a history in which things go wrong. It may back the hub up at some moment.
func (w *world) disturb(backsUp bool) {
	deck, unrest := w.deck(), pick(w, w.mix.unrests...)
	w.faults = faults{lag: pick(w, w.mix.lags...), loss: pick(w, w.mix.losses...), delay: pick(w, 0, 0, 0.05, 0.2), spike: pick(w, 0, 0, 0.05)}
	moves := pick(w, w.mix.lengths...) * len(w.clusters) / 2
	backupAt := w.random.IntN(moves)
	for move := range moves {
		if backsUp && move == backupAt {
			w.hub.takeBackup()
		}
		idle := !w.step()
		if idle && w.hub.isDeleted() && w.chance(0.2) {
			return
		}
		if idle {
			w.idle()
		}
		if w.chance(unrest) || idle && w.chance(0.5) {
			pick(w, deck...).strike(w, pick(w, w.clusters...))
		}
	}
}

// idle lets time pass, but not beyond a timer.
func (w *world) idle() {
	wait := pick(w, time.Second, 20*time.Second, 1000*time.Second)
	if alarm, isSet := w.nextAlarm(); isSet {
		wait = min(wait, alarm)
	}
	w.wait(wait)
}

func releaseAgain(w *world, _ *cluster) {
	image := w.fresh("v")
	switch {
	case w.chance(0.15):
		w.badImages[image] = true
	case w.chance(0.25):
		// Earlier waves may finish before this shows.
		c := pick(w, w.clusters...)
		c.brokenImages[image] = true
		w.tell(c.name, "cannot run %s", image)
	case w.chance(0.1):
		w.makeCrash(image, w.clusters[w.random.IntN(len(w.clusters)):]...)
	case w.isGated() && w.chance(0.2):
		w.makeErr(image, w.clusters...)
	case w.isGated() && w.chance(0.15):
		w.makeErr(image, pick(w, w.clusters...))
	case w.hasPlugins() && w.chance(0.2):
		p := pick(w, w.clusters...).plugin
		p.refuses.Insert(image)
		w.tell(p.name, "will refuse %s", image)
	case w.chance(0.2):
		// An image that was released before, or that ran before any release.
		image = pick(w, "v0", "v1", "v2")
	}
	// An image that was released by chance before may turn bad now.
	for _, c := range w.clusters {
		for _, t := range c.deployment.latest().running() {
			c.noteHealth(t)
		}
	}
	w.release(image)
}

func (w *world) release(image string) {
	if w.git != nil {
		w.commit(image)
		return
	}
	w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) {
		spec.Release = &fleet.Release{ID: w.fresh("r"), Images: map[string]fleet.Image{container: fleet.Image(image)}}
		w.ledger.noteRequest(spec.Release.ID)
		w.tell("person", "releases %s as %s", words(image, field("bad", w.badImages[image])), spec.Release.ID)
	})
}

func togglePause(w *world, _ *cluster) {
	w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) {
		spec.Paused = !spec.Paused
		w.tell("person", "sets paused to %t", spec.Paused)
	})
}

func editSteps(w *world, _ *cluster) {
	w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) {
		spec.Rollout.Strategy.Progression().Steps = w.someSteps(len(spec.Rollout.Strategy.Progression().TrafficRoutings) > 0)
		w.tell("person", "sets the strategy to %s", describeStrategy(&spec.Rollout))
	})
}

// editStrategy changes the style and the routing too, which no member can do in mid-release.
func editStrategy(w *world, _ *cluster) {
	w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) {
		spec.Rollout.Strategy = w.someStrategy()
		w.tell("person", "sets the strategy to %s", describeStrategy(&spec.Rollout))
	})
}

func deleteFleetRollout(w *world, _ *cluster) {
	if w.hub.isDeleted() {
		return
	}
	w.tell("person", "deletes the FleetRollout")
	next := *w.hub.rollout.latest()
	next.DeletionTimestamp = new(metav1.NewTime(w.now))
	w.hub.rollout.set(&next)
}

func crash(w *world, c *cluster) {
	if w.chance(0.5) {
		w.tell("hub", "crashes")
		w.hub.process.crash()
		return
	}
	w.tell(c.name, "restarts its agent")
	c.link.crash()
	c.engine.crash()
}

func freezeCache(w *world, c *cluster) {
	p := pick(w, w.hub.process, c.link, c.engine)
	pick(w, p.caches...).frozenUntil = w.moves + pick(w, 10, 50, 150)
}

// stall lets time pass while there is work to do, as when a process hangs or is down.
func stall(w *world, _ *cluster) {
	w.stallFor(pick(w, 5*time.Second, 50*time.Second, 700*time.Second))
}

func (w *world) stallFor(wait time.Duration) {
	w.tell("clock", "everything stalls for %s", wait)
	w.wait(wait)
	w.hub.incidents.noteLength(stalled, wait)
	for _, c := range w.clusters {
		c.incidents.noteLength(stalled, wait)
		c.stallAgent(wait)
	}
}

// toggleLink cuts a member's link, lets its Lease expire, or mends both.
func toggleLink(w *world, c *cluster) {
	switch {
	case !c.isCut():
		w.tell(c.name, "is cut off")
		c.setCut(true)
	case (*w.hub.inventory.latest())[c.name].Live && w.chance(0.7):
		w.tell(c.name, "lets its Lease expire")
		w.setLive(c, false)
	default:
		w.reconnect(c)
	}
}

func (w *world) reconnect(c *cluster) {
	w.tell(c.name, "is connected again")
	c.setCut(false)
	w.setLive(c, !c.engine.isDown)
}

func (w *world) setLive(c *cluster, live bool) {
	w.hub.editInventory(func(clusters map[string]snapshot.Cluster) {
		if member, exists := clusters[c.name]; exists {
			member.Live = live
			clusters[c.name] = member
		}
	})
}

// toggleAccess takes away the agent's right to read the workload, or gives it back.
func toggleAccess(_ *world, c *cluster) {
	d := *c.deployment.latest()
	d.forbidden = !d.forbidden
	c.store(c.name+"/admin", &d)
}

// breakPods makes the pods of an image unready in one cluster, or lets all recover.
func breakPods(w *world, c *cluster) {
	if len(c.brokenImages) > 0 {
		w.tell(c.name, "recovers")
		clear(c.brokenImages)
		return
	}
	if d := c.deployment.latest(); len(d.sets) > 0 {
		c.breakImage(imageOf(pick(w, d.template, d.template, pick(w, d.sets...).template)))
	}
}

func (c *cluster) breakImage(image string) {
	w, d := c.world, new(*c.deployment.latest())
	c.brokenImages[image] = true
	for _, rs := range d.sets {
		if imageOf(rs.template) == image {
			rs.available = 0
			d = d.with(rs)
		}
	}
	w.tell(c.name, "cannot run %s", image)
	c.store(c.name+"/node", d)
}

// losePod makes a pod unready for a moment.
func losePod(w *world, c *cluster) {
	d := c.deployment.latest()
	if len(d.sets) == 0 {
		return
	}
	if rs := pick(w, d.sets...); rs.available > 0 {
		rs.available--
		c.store(c.name+"/node", d.with(rs))
	}
}

func scale(w *world, c *cluster) {
	c.scaleTo(pick[int32](w, 0, 1, 3, 4, 8))
}

// scaleTo writes the scale subresource, which the webhook does not see.
func (c *cluster) scaleTo(replicas int32) {
	if d := c.deployment.latest(); !d.missing && replicas != d.replicas {
		rollout := c.rollout.latest()
		hasNoEngine := c.engine.isDown || d.forbidden || rollout == nil || !rollout.IsActive()
		if pods, _ := d.countAll(); pods > 0 || d.replicas == 0 {
			c.facts.wakesBeforeEngine = d.replicas == 0 && d.paused && (hasNoEngine || c.engine.isDue() || d.synced() != nil)
		}
		scaled := d.manifest.DeepCopy()
		kube.Fields{"spec.replicas": int64(replicas)}.ApplyTo(scaled)
		c.store(c.name+"/scaler", d.withManifest(scaled))
	}
}

// writeTemplate is another tool at work: a restart, a new setting, a new image, or what it has always applied.
func writeTemplate(w *world, c *cluster) {
	d := c.deployment.latest()
	written := pick(w, d.template+"-r", d.template+"-c", withImage(d.template, w.fresh("x")), c.facts.first)
	if written != d.template && !d.missing {
		c.write("tool", written)
	}
}

func leaveOrJoin(w *world, c *cluster) {
	if _, isMember := c.member(); !isMember {
		w.join(c, w.someLabels("prod"))
		return
	}
	w.tell("operator", "removes %s", c.name)
	w.hub.editInventory(func(clusters map[string]snapshot.Cluster) { delete(clusters, c.name) })
}

func toggleSuspension(w *world, c *cluster) {
	w.hub.editInventory(func(clusters map[string]snapshot.Cluster) {
		if member, exists := clusters[c.name]; exists {
			member.Suspended = !member.Suspended
			clusters[c.name] = member
			w.tell("operator", "sets suspended of %s to %t", c.name, member.Suspended)
		}
	})
}

// toggleWorkload deletes a Deployment with its pods, or creates it anew from its owner's manifest. No webhook sees that.
func toggleWorkload(w *world, c *cluster) {
	t := c.facts.first
	if w.git != nil {
		t = cmp.Or(w.git.template, t)
	}
	c.setWorkload(t, c.deployment.latest().missing)
}

func (c *cluster) setWorkload(t template, exists bool) {
	d, t := c.deployment.latest(), c.injected(t)
	next := newDeployment(t, d.replicas, d.limits)
	if next.missing, next.forbidden, next.incarnation = !exists, d.forbidden, d.incarnation+1; exists {
		c.noteCreation(t)
	}
	c.store(c.name+"/admin", next)
}

func relabel(w *world, c *cluster) {
	w.join(c, w.someLabels(pick(w, "prod", "prod", "test")))
}
