package simulation

import (
	"slices"
	"time"

	"github.com/fleetroll/fleetroll/agent/workload"
)

// loopRestarts is how often a crashing image ends in each pod, before that stays down.
const loopRestarts = 3

// makeCrash has an image's pods turn ready, and then end again and again.
func (w *world) makeCrash(image string, clusters ...*cluster) {
	for _, c := range clusters {
		c.crashingImages.Insert(image)
		w.tell(c.name, "will see %s crash", image)
	}
}

// crashSoon follows a start of a ReplicaSet's pods.
func (c *cluster) crashSoon(hash string) {
	w := c.world
	w.after(pick(w, time.Second, 20*time.Second, 200*time.Second), func() {
		d := c.deployment.latest()
		rs := d.labelled(hash)
		if rs.available == 0 || !c.crashingImages.Has(imageOf(rs.template)) {
			return
		}
		times := slices.Clone(rs.times())
		for i := range rs.available {
			times[i].exits, times[i].exited = times[i].exits+1, c.clock.now().Truncate(time.Second)
		}
		rs.available, rs.started = 0, &times
		w.reach("pods crash")
		c.incidents.noteAbout(podsBroken, rs.template)
		if c.store(c.name+"/node", d.with(rs)); times[0].exits >= loopRestarts {
			c.breakImage(imageOf(rs.template))
		}
	})
}

// exitsOf returns what a kubelet says of a pod's container.
func exitsOf(times podTimes, isReady bool) []workload.Exits {
	if times.exits == 0 {
		return nil
	}
	exits := workload.Exits{Container: container, Restarts: times.exits, Last: workload.Exit{Code: 1, Started: times.created, Finished: times.exited}}
	if !isReady {
		exits.Restarts, exits.Down, exits.BackingOff = times.exits-1, true, times.exits > 1
	}
	return []workload.Exits{exits}
}
