package simulation

import (
	"time"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	gracePeriod = rollouts.DefaultGracePeriodSeconds * time.Second
	// slowAcceptance is how long a gateway may take to accept a route. No grace period covers that.
	slowAcceptance    = 20 * time.Second
	longestRouteDelay = slowAcceptance + gracePeriod
)

// routing is a stable Service, its canary and the route to both. The zero value is as their owner wrote them.
type routing struct {
	// pin and canary are the revisions that the Services select.
	pin, canary string
	// weight is the percentage of requests that goes to the canary.
	weight int32
	// unaccepted is true until the gateway has reported on the latest route.
	unaccepted bool
}

func (r routing) String() string {
	if r == (routing{}) {
		return "as its owner wrote it"
	}
	return words(field("pin", r.pin), field("canary", r.canary), field("weight", r.weight), field("unaccepted", r.unaccepted))
}

func routingOf(setting *rollouts.TrafficStatus) routing {
	r := routing{pin: setting.Pin, canary: setting.Canary}
	if setting.Split != nil {
		r.weight = *setting.Split.Weight
	}
	return r
}

// network is a cluster's routing as the API has it, and as its proxies do. They
// follow each object at its own pace, within the grace period.
type network struct {
	cluster *cluster
	stored  *object[routing]
	served  routing
	// These are when the latest write to each object takes effect, and when the gateway accepts the latest route.
	pinAt, canaryAt, weightAt, acceptedAt time.Time
	routeWrites                           int
}

func newNetwork(c *cluster) *network {
	n := &network{cluster: c, stored: newObject[routing](&kind{name: "network", isPooled: true}, nil)}
	n.stored.set(&routing{})
	n.stored.onWrite = n.propagate
	return n
}

// observe mirrors agent/traffic/network.
func (n *network) observe(p *process, setting *rollouts.TrafficStatus, pods *deployment) (state workload.Network) {
	if setting == nil {
		return state
	}
	seen, wanted := read(p, n.stored), routingOf(setting)
	if seen.pin != wanted.pin || seen.canary != wanted.canary {
		state.Services = "a Service is being written"
	}
	switch {
	case seen.weight != wanted.weight:
		state.Routes = "the route is being written"
	case seen.unaccepted:
		state.Routes = "waiting for the gateway to accept the route"
	}
	if wanted.canary != "" && pods.labelled(seen.canary).available == 0 {
		state.CanaryIdle = "the canary Service has no ready endpoint"
	}
	return state
}

// ensure writes the canary Service, the stable one and the route, one by one.
func (n *network) ensure(p *process, setting *rollouts.TrafficStatus) error {
	if setting == nil {
		return nil
	}
	seen, wanted := read(p, n.stored), routingOf(setting)
	for _, edit := range []func(*routing){
		func(r *routing) { r.canary = wanted.canary },
		func(r *routing) { r.pin = wanted.pin },
		func(r *routing) { r.weight, r.unaccepted = wanted.weight, r.unaccepted || r.weight != wanted.weight },
	} {
		next := *seen
		if edit(&next); next == *seen {
			continue
		}
		if err := update(p, n.stored, seen, &next); err != nil {
			return err
		}
		seen = read(p, n.stored)
	}
	return nil
}

func (n *network) propagate(before, after *routing) {
	if before.pin != after.pin {
		n.serveLater(&n.pinAt, 0, func(r *routing) { r.pin = after.pin })
	}
	if before.canary != after.canary {
		n.serveLater(&n.canaryAt, 0, func(r *routing) { r.canary = after.canary })
	}
	if before.weight == after.weight {
		return
	}
	w := n.cluster.world
	delay := max(n.acceptedAt.Sub(w.now), 500*time.Millisecond)
	if w.chance(w.faults.delay) {
		delay = slowAcceptance
		n.cluster.incidents.noteComing(slowAnswer, delay)
		w.reach("a gateway is slower than the grace period")
	}
	n.acceptedAt = w.now.Add(delay)
	n.routeWrites++
	write := n.routeWrites
	w.after(delay, func() {
		if accepted := *n.stored.latest(); write == n.routeWrites {
			accepted.unaccepted = false
			n.stored.set(&accepted)
		}
	})
	n.serveLater(&n.weightAt, delay, func(r *routing) { r.weight = after.weight })
}

// serveLater has the proxies follow a write, though not before the last one to that object.
func (n *network) serveLater(last *time.Time, delay time.Duration, follow func(*routing)) {
	c, w := n.cluster, n.cluster.world
	delay = max(last.Sub(w.now), delay+pick(w, time.Millisecond, gracePeriod, time.Second))
	*last = w.now.Add(delay)
	w.after(delay, func() {
		before := n.served
		follow(&n.served)
		w.tell(c.name+"/proxy", "serves %s", n.served)
		c.checkRoutesFindPods(before, n.served)
	})
}

// reapplyRoute is the route's owner, who applies the manifest again.
func reapplyRoute(w *world, _ *cluster) {
	for _, c := range w.clusters {
		r := *c.network.stored.latest()
		if r.weight == 0 {
			continue
		}
		r.weight, r.unaccepted = 0, true
		w.show(c.name+"/owner", c.network.stored.kind, &r)
		c.network.stored.set(&r)
		w.reach("a route drifts")
	}
}
