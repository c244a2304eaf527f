package simulation

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetroll/fleetroll/agent/link/state"
	adapters "github.com/fleetroll/fleetroll/agent/workload/deployment"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// cluster is a member, or one that may join.
type cluster struct {
	world *world
	name  string

	deployment *object[deployment]
	rollout    *object[localRollout]
	state      *object[state.Target]
	// assignment is stored on the hub.
	assignment *object[fleet.Assignment]

	// resource is used only under a plugin.
	resource *object[resourceRecord]
	network  *network
	source   *source
	// plugin is nil if the workload is a Deployment.
	plugin *plugin

	// clock is the agent's.
	clock        *clock
	link, engine *process
	// brokenImages are those whose pods are not ready here.
	brokenImages map[string]bool
	// crashingImages are those whose pods turn ready, and then crash.
	crashingImages sets.Set[string]
	// saved are the digests of the templates that the link has copies of. They outlast a state that someone else deletes.
	saved []string
	// injectorVersion is 0 unless it has a second mutating webhook.
	injectorVersion int

	// These keep what is costly to make again.
	views   map[viewKey]*view
	digests map[replicaSet]*adapters.ReplicaSet

	// applied is the last apply of the tool that follows Git.
	applied apply

	facts     clusterFacts
	incidents incidents
}

// localRollout is a Rollout in a member.
type localRollout struct {
	rollouts.Rollout
	// template stands for spec.template, under a plugin.
	template template
	// byLink is true if the link wrote this version, and false if the engine did.
	byLink bool
}

// annotated returns a copy with an annotation, or without it if the value is empty.
func (r *localRollout) annotated(key, value string) *localRollout {
	if r == nil {
		return nil
	}
	next := *r
	next.Annotations = map[string]string{key: value}
	maps.Insert(next.Annotations, maps.All(r.Annotations))
	if next.Annotations[key] = value; value == "" {
		delete(next.Annotations, key)
	}
	return &next
}

// addCluster adds one that runs a Deployment.
func (w *world) addCluster(name string, first template, replicas int32, bounds limits) *cluster {
	d := newDeployment(first, replicas, bounds).synced()
	d.sets[0] = d.sets[0].ready(epoch.Add(-24 * time.Hour))
	c := w.newCluster(name, d)
	c.addStockController()
	w.tell(name, "runs %s, with maxSurge %s and maxUnavailable %s", d, bounds.surge, bounds.unavailable)
	return c
}

// addPluginCluster adds one that has a plugin, and as yet no pods.
func (w *world) addPluginCluster(name string, replicas int32) *cluster {
	c := w.newCluster(name, &deployment{template: firstTemplate, replicas: replicas, limits: limits{"100%", "0"}})
	c.plugin = &plugin{cluster: c, name: name + "/plugin", refuses: sets.New[string]()}
	c.link.cacheOf(c.deployment.kind).concerns = func(int, int) bool { return false }
	w.addActor(c.plugin.hasCall, c.plugin.serve)
	w.tell(name, "has a plugin that makes %d pods", replicas)
	return c
}

func (w *world) newCluster(name string, first *deployment) *cluster {
	c := &cluster{
		world: w, name: name, clock: &clock{world: w}, incidents: incidents{world: w}, brokenImages: map[string]bool{},
		crashingImages: sets.New[string](),
		views:          map[viewKey]*view{}, digests: map[replicaSet]*adapters.ReplicaSet{},
		facts: clusterFacts{first: first.template, fixes: sets.New[template](), accidents: sets.New[string]()},
	}
	c.source = newSource(name, &c.incidents)
	c.noteArrival(first.template, nil)
	c.deployment = newObject(&kind{name: "workload", isPooled: true}, c.onDeploymentWrite)
	c.rollout = newObject(&kind{name: "Rollout"}, c.onRolloutWrite)
	c.state = newObject(&kind{name: "state"}, c.noteState)
	c.assignment = newObject(w.hub.assignments, c.onAssignmentWrite)
	c.resource = newObject[resourceRecord](&kind{name: "record", isPooled: true}, nil)
	c.network = newNetwork(c)
	c.deployment.set(first)
	c.resource.set(&resourceRecord{})
	c.resource.onWrite = func(_, _ *resourceRecord) { c.mirrorResource() }

	c.link = w.start(name+"/link", c.clock, c.reconcileLink, c.rollout.kind, c.deployment.kind, w.hub.assignments, w.hub.gate.kind, c.resource.kind, c.state.kind)
	// Of its own state, the link hears only of a deletion.
	c.link.cacheOf(c.state.kind).concerns = func(from, to int) bool { return c.state.at(from) != nil && c.state.at(to) == nil }
	c.link.cacheOf(w.hub.assignments).concerns = c.assignment.changedBetween
	c.engine = w.start(name+"/engine", c.clock, c.reconcileEngine, c.rollout.kind, c.deployment.kind, c.network.stored.kind, c.resource.kind)
	w.addActor(func() bool { return slices.ContainsFunc(c.deployment.latest().sets, c.canStart) }, c.startPods)
	w.clusters = append(w.clusters, c)
	return c
}

func (c *cluster) store(actor string, d *deployment) {
	c.world.show(actor, c.deployment.kind, d)
	c.deployment.set(d)
}

func (c *cluster) canStart(rs replicaSet) bool {
	return rs.available < rs.pods && c.canRun(imageOf(rs.template))
}

// startPods is the kubelets, which make all pods of one ReplicaSet ready.
func (c *cluster) startPods() {
	d := c.deployment.latest()
	rs := d.sets[slices.IndexFunc(d.sets, c.canStart)]
	c.store(c.name+"/kubelet", d.with(rs.ready(c.clock.now().Truncate(time.Second))))
	if c.crashingImages.Has(imageOf(rs.template)) {
		c.crashSoon(rs.hash)
	}
}

func (c *cluster) canRun(image string) bool {
	return !c.brokenImages[image] && !c.world.badImages[image]
}

// write is someone else's write of a template.
func (c *cluster) write(actor string, t template) {
	if c.refusesChanges() {
		return
	}
	if c.plugin == nil {
		t = c.injected(t)
		next := c.admitted(t)
		// To apply a deferred template once more is no new wish, nor is it with the image of a release that it waits for.
		if next != c.deployment.latest() || !isRestartOf(withImage(c.facts.applied, imageOf(t)), t) || !isRestartOf(t, next.deferred) && !isRestartOf(t, c.facts.wanted) {
			c.noteWrite(t)
		}
		if next != c.deployment.latest() {
			c.store(c.name+"/"+actor, next)
		} else {
			c.world.tell(c.name+"/"+actor, "applies %s, which changes nothing", t)
		}
	} else if rollout := c.rollout.latest(); rollout != nil && c.hasResource() {
		next := *rollout
		next.template, next.Generation = t, rollout.Generation+1
		c.noteWrite(t)
		c.world.writer = actor
		c.world.tell(c.name+"/"+actor, "sets spec.template to %s", t)
		c.rollout.set(&next)
	}
}

// hasResource reports whether the member says that its plugin has made the resource.
func (c *cluster) hasResource() bool {
	assignment, rollout := c.assignment.latest(), c.rollout.latest()
	return assignment != nil && assignment.Status.Armed && (rollout.Status.Phase == rollouts.PhaseHealthy || rollout.Status.Phase == rollouts.PhaseProgressing)
}

// revisionOf returns the agent's name for a template.
func (c *cluster) revisionOf(t template) string {
	if c.plugin != nil {
		return t
	}
	return digestOf(t)
}

// style returns the one in force.
func (c *cluster) style() rollouts.Style {
	if rollout := c.rollout.latest(); rollout != nil {
		return rollout.Spec.Style()
	}
	return ""
}

// hasOtherStrategy reports whether its Assignment has a style or routing that its Rollout or its hold lacks.
func (c *cluster) hasOtherStrategy() bool {
	rollout, assignment := c.rollout.latest(), c.assignment.latest()
	if rollout == nil || assignment == nil {
		return false
	}
	wanted := &assignment.Spec.Rollout
	isHeldOtherwise := c.plugin == nil && c.view(c.deployment.latest(), wanted.Style()).style != wanted.Style()
	return isHeldOtherwise || wanted.Style() != rollout.Spec.Style() || len(wanted.Strategy.Progression().TrafficRoutings) != len(rollout.Spec.Strategy.Progression().TrafficRoutings)
}

// member returns the cluster's FleetCluster, and whether it has one.
func (c *cluster) member() (snapshot.Cluster, bool) {
	member, exists := (*c.world.hub.inventory.latest())[c.name]
	return member, exists
}

func (c *cluster) isCut() bool {
	return c.link.cacheOf(c.assignment.kind).cut
}

func (c *cluster) setCut(cut bool) {
	c.link.cacheOf(c.assignment.kind).cut, c.link.cacheOf(c.world.hub.gate.kind).cut = cut, cut
	if c.link.isBlind && !cut {
		c.link.restart()
	}
	c.link.retry = true
	c.incidents.set(cutOff, "", cut)
}
