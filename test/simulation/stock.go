package simulation

import (
	"slices"
	"strconv"
)

// This is a model of Kubernetes' Deployment controller, which is taken to be flawless and never to lag.

func (c *cluster) addStockController() {
	var seen, next *deployment
	c.world.addActor(func() bool {
		if d := c.deployment.latest(); d != seen {
			seen, next = d, d.synced()
		}
		return next != nil
	}, func() { c.store(c.name+"/stock", next) })
}

// synced returns the result of one sync, or nil if that changes nothing.
func (d *deployment) synced() *deployment {
	if d.missing {
		return nil
	}
	next := *d.renumbered()
	if d.paused || d.isScaled() {
		next = *next.scaled()
	} else {
		next = *next.rolled()
	}
	if next.observed = d.manifest.GetGeneration(); next.observed == d.observed && slices.Equal(next.sets, d.sets) {
		return nil
	}
	return &next
}

// isScaled reports whether a ReplicaSet was sized for another number of replicas. If it is the only one, and has
// the new number by chance, the controller never notes that, and so never goes on with a rolling update.
func (d *deployment) isScaled() bool {
	return slices.ContainsFunc(d.own(), func(rs replicaSet) bool { return rs.pods > 0 && rs.desired != "" && rs.desired != d.size() })
}

func (d *deployment) size() string {
	return strconv.Itoa(int(d.replicas))
}

// renumbered gives the ReplicaSet of the template the latest revision, even while the Deployment is paused.
func (d *deployment) renumbered() *deployment {
	updated := d.set(d.template)
	if updated.hash == "" {
		return d
	}
	for _, rs := range d.own() {
		if rs.hash != updated.hash {
			updated.revision = max(updated.revision, rs.revision+1)
		}
	}
	return d.with(updated)
}

func (d *deployment) resized(rs replicaSet, pods int32) *deployment {
	rs.pods, rs.desired = pods, d.size()
	return d.with(rs)
}

// scaled follows a change of size, and is all that happens to a paused Deployment.
func (d *deployment) scaled() *deployment {
	own, updated := d.own(), d.set(d.template)
	active := slices.DeleteFunc(slices.Clone(own), func(rs replicaSet) bool { return rs.pods == 0 })
	switch {
	case len(own) == 0:
	case len(active) <= 1:
		sole := own[len(own)-1]
		if len(active) == 1 {
			sole = active[0]
		} else if updated.hash != "" {
			sole = updated
		}
		if sole.pods != d.replicas {
			return d.resized(sole, d.replicas)
		}
	case updated.pods == d.replicas && updated.available == d.replicas && updated.desired == d.size():
		for _, rs := range active {
			if rs != updated {
				d = d.resized(rs, 0)
			}
		}
	case d.isRollingUpdate():
		return d.scaledInProportion(active)
	}
	return d
}

// scaledInProportion fills the size and the surge, and gives the largest ReplicaSet what rounding leaves.
func (d *deployment) scaledInProportion(active []replicaSet) *deployment {
	var allowed int32
	if surge, _ := d.limits.resolve(d.replicas); d.replicas > 0 {
		allowed = d.replicas + surge
	}
	pods, _ := total(active)
	slices.SortStableFunc(active, func(a, b replicaSet) int { return int(b.pods - a.pods) })
	left := allowed
	for _, rs := range active[1:] {
		share := rs.pods * allowed / pods
		d, left = d.resized(rs, share), left-share
	}
	return d.resized(active[0], left)
}

// rolled makes one move of a rolling update.
func (d *deployment) rolled() *deployment {
	surge, _ := d.limits.resolve(d.replicas)
	own, updated := d.own(), d.set(d.template)
	pods, available := total(own)
	size := min(d.replicas, updated.pods+max(0, d.replicas+surge-pods))
	if updated.hash == "" {
		// Kubernetes names revisions in another way than the agent does.
		updated.hash = d.template
		return d.resized(updated, size).renumbered()
	}
	if size != updated.pods {
		return d.resized(updated, size)
	}

	// Old pods go oldest first: the unready ones as far as new ones can stand in, and ready ones down to the floor.
	floor := d.floor()
	spare, spareReady := pods-floor-(updated.pods-updated.available), available-floor
	if spare <= 0 {
		return d
	}
	for _, rs := range own {
		if rs == updated || rs.pods == 0 {
			continue
		}
		unready := min(spare, rs.pods-rs.available)
		ready := max(0, min(spareReady, rs.pods-unready))
		if spare, spareReady = spare-unready, spareReady-ready; unready+ready > 0 {
			d = d.resized(rs, rs.pods-unready-ready)
		}
	}
	return d
}
