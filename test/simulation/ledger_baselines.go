package simulation

import (
	"slices"
)

// arrival is a template that has come to a cluster, and may have pods there.
type arrival struct {
	// template is without restarts.
	template template
	// seat is nil for one that needed no release: the first, a break-glass fix, a revert, or one that no Rollout was there to hold.
	seat *seat
	// isWhole is true once such a one has had all the pods, and isSettled once the member has then said that it is on its baseline.
	isWhole, isSettled bool
	// mayBeAdopted is true once it has had a ready pod or all the pods, even of none, or if the workload was made with it, and so has had no other.
	mayBeAdopted bool
}

func (c *cluster) noteArrival(t template, s *seat) {
	next, arrivals := arrival{template: contentOf(t), seat: s}, c.facts.arrivals
	if len(arrivals) == 0 || arrivals[len(arrivals)-1] != next {
		c.facts.arrivals = append(c.facts.arrivals, next)
	}
}

// notePodsOfArrivals notes how far those that needed no release have taken over.
func (c *cluster) notePodsOfArrivals(d *deployment) {
	arrivals := c.facts.arrivals
	if last := &arrivals[len(arrivals)-1]; last.seat == nil && last.template == contentOf(d.template) && d.replicas > 0 && d.isComplete() {
		last.isWhole = true
	}
	for i, a := range arrivals {
		if a.seat == nil && !a.mayBeAdopted {
			pods, ready := d.count(func(t template) bool { return contentOf(t) == a.template })
			hasAll := pods > 0 && len(d.running()) == 1 || d.replicas == 0 && !d.paused && contentOf(d.template) == a.template
			arrivals[i].mayBeAdopted = ready > 0 || i == 0 || hasAll
		}
	}
}

// noteAdopted notes the member's choice among the templates that may be its baseline, as where none has a ready pod.
func (c *cluster) noteAdopted(t template) {
	for i, a := range c.facts.arrivals {
		if !a.mayBeAdopted && a.seat == nil && a.template == contentOf(t) && c.isBaseline(t) {
			c.facts.arrivals[i].mayBeAdopted = true
		}
	}
}

func (a arrival) String() string {
	if a.seat == nil {
		return a.template
	}
	return a.template + "@" + a.seat.attempt.spec.Attempt
}

// isGrantOf reports whether a release has brought a template, and has not been rolled back here.
func (a arrival) isGrantOf(t template) bool {
	return a.seat != nil && !a.seat.returned && a.template == contentOf(t)
}

func (a arrival) mayStay() bool {
	return a.seat == nil || a.seat.attempt.isKept()
}

// isFirm reports whether the cluster can no longer be on anything older.
func (a arrival) isFirm() bool {
	if s := a.seat; s != nil {
		return s.attempt.isKept() && !s.attempt.rolledBack && s.done && !s.beganAgain && !s.failed && !s.held && (s.hasClosed || !s.hasCauseToFail() && !s.attempt.spansARestore())
	}
	return a.isSettled
}

// recentArrivals returns the last firm one, and those since.
func (c *cluster) recentArrivals() []arrival {
	for i, a := range slices.Backward(c.facts.arrivals) {
		// A workload that is made anew with a release's template still runs that release, which a rollback may take back.
		if a.seat == nil && i > 0 && c.facts.arrivals[i-1].seat != nil && c.facts.arrivals[i-1].seat.hasClosed && c.facts.arrivals[i-1].template == a.template {
			continue
		}
		// A member that had nothing to do may have had pods of several templates.
		if a.isFirm() && (a.seat == nil || a.seat.began || c.facts.arrivals[i-1].seat != a.seat) {
			return c.facts.arrivals[i:]
		}
	}
	return c.facts.arrivals
}

// baselines returns what a rollback may leave the cluster on. That is one template,
// unless the cluster is on its way to another that may stay, as while it catches up.
func (c *cluster) baselines() (templates []template) {
	arrivals := c.recentArrivals()
	for i, a := range arrivals {
		isReplaced := a.seat == nil && !a.mayBeAdopted && slices.ContainsFunc(arrivals[i:], func(later arrival) bool { return later.isWhole })
		if a.mayStay() && !isReplaced {
			templates = append(templates, a.template)
		}
	}
	return templates
}

func (c *cluster) isBaseline(t template) bool {
	return slices.Contains(c.baselines(), contentOf(t))
}

// isRevert reports whether another writer's template is one from before the release that the cluster is still in.
func (c *cluster) isRevert(t template) bool {
	s := c.facts.current
	return c.isBaseline(t) || s != nil && !s.hasClosed && slices.Contains(s.baselinesBefore, contentOf(t))
}
