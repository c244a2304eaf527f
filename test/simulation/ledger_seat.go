package simulation

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// seat is a cluster's part in an attempt.
type seat struct {
	cluster *cluster
	attempt *attempt
	wave    *wave
	fleet.Seat
	// opened is the last step that any Gate has opened to it.
	opened int32
	// openStep is the last that the latest Gate has open to it.
	openStep int32
	// since is the attempt's start, or an earlier moment if its link has judged it by the workload as it was then.
	since time.Time
	// recalled is true once a Gate has given it its turn to go back.
	recalled   bool
	recalledAt time.Time
	// began is true once its link has granted a template, which is then in templates, without restarts.
	began bool
	// beganAt is the last moment at which the workload was as the link then saw it.
	beganAt   time.Time
	templates sets.Set[template]
	// granted is the last of them, whole.
	granted template
	// baselinesBefore are the cluster's at that time, and hadItAlready is true if it had that template, with no hold.
	baselinesBefore []template
	hadItAlready    bool
	// measured is for its own gate, and sampled for its part in the pooled one.
	measured, sampled tally
	// held is true if the latest Gate has its bit set, and open if that has a step open to it.
	held, open bool
	// wasHeld is true once any Gate of the attempt has held it, and wasTakenOut if that was a person's doing.
	wasHeld, wasTakenOut bool
	// wasWithdrawn is true once the hub has let the cluster go, and until it takes part again.
	wasWithdrawn bool
	// wasToldToLeave is true once its link has read a withdrawal, which a restore may have lost since.
	wasToldToLeave bool
	// knowsOfCompletion is true once its link has read that the fleet keeps the attempt.
	knowsOfCompletion bool
	// These are true once it has said that it has finished, failed, rolled back, or is truly late with that.
	done, failed, returned, stuck bool
	returnedAt                    time.Time
	// seemedToServe is true if the workload that its link was shown had the release above the floor, when it said that it had finished.
	seemedToServe bool
	// beganAgain is true while it runs the attempt once more, as after it has left the fleet and joined again.
	beganAgain bool
	// hasClosed is true once it has finished, and then said that the release is its baseline.
	hasClosed bool
}

// isLost reports whether it is a late joiner's, which a restored Plan lacks.
func (s *seat) isLost() bool {
	return s.Latecomer > 0 && !slices.ContainsFunc(s.attempt.status.Latecomers, func(late fleet.Latecomer) bool { return late.Cluster == s.cluster.name })
}

func (s *seat) isHeldBy(gate *fleet.GateSpec) bool {
	return gate.Holds(s.Index) || s.Latecomer > gate.Latecomers || s.isLost()
}

// stepIn returns the last step that a Gate opens to the seat.
func (s *seat) stepIn(gate *fleet.GateSpec) int32 {
	switch {
	case gate.Direction == fleet.DirectionBack || s.isHeldBy(gate) || s.Group > gate.Group:
		return 0
	case s.Group < gate.Group && !gate.Measures(s.Index):
		return s.wave.promotion()
	default:
		return gate.Step
	}
}

// hasHadTimeToReturn reports whether half the deadline has passed since its turn came, by a clock that may have jumped.
func (s *seat) hasHadTimeToReturn() bool {
	c := s.cluster
	return s.recalled && c.world.now.Sub(s.recalledAt)+c.incidents.lengthSince(s.recalledAt, clockJumpedAhead) >= s.attempt.deadline()/2
}

// isRelease reports whether a template is the attempt's in this cluster. Before the member has begun, only its image is known.
func (s *seat) isRelease(t template) bool {
	if s.began {
		return s.templates.Has(contentOf(t))
	}
	return s.attempt.image == "" || imageOf(t) == s.attempt.image
}

// hasRelease is isRelease, or a later template with the release's image that nothing was there to hold.
func (s *seat) hasRelease(t template) bool {
	return s.isRelease(t) || s.done && imageOf(t) == s.attempt.image && s.cluster.isBaseline(t)
}

func (s *seat) noteGrant(t template) {
	c := s.cluster
	if c.plugin != nil || isRestartOf(c.deployment.latest().template, t) {
		// There is no other write.
		s.noteOverwrite(t)
	}
	begins := !s.began
	if begins {
		s.began, s.beganAt, s.baselinesBefore = true, c.replacedAt(c.facts.shownToLink), c.baselines()
	}
	if t != s.granted || begins || c.facts.current != s || s.wasWithdrawn || !slices.Contains(c.recentArrivals(), arrival{template: contentOf(t), seat: s}) {
		s.hadItAlready = s.hadItAlready || s.needsNoRelease(t)
		c.noteArrival(t, s)
	}
	s.templates.Insert(contentOf(t))
	s.granted = t
	s.beganAgain = s.beganAgain || s.done && !s.hasTakenOver()
	c.facts.current, s.wasWithdrawn, s.wasToldToLeave = s, false, false
}

// hasTakenOver also asks the hold, as at zero replicas there is no pod to tell.
func (s *seat) hasTakenOver() bool {
	c, d := s.cluster, s.cluster.deployment.latest()
	return c.runsOnly(s.isRelease) && s.isRelease(d.template) && (!d.paused || s.isRelease(c.facts.heldFrom))
}

// noteOverwrite notes that a release from the hub is the last writer of the image, or of a plugin's whole template.
func (s *seat) noteOverwrite(t template) {
	c := s.cluster
	if s.attempt.spec.Change != nil {
		return
	}
	if c.facts.wantsNoImage = true; c.plugin != nil || isRestartOf(c.facts.wanted, t) || s.attempt.isKept() {
		c.facts.wanted = ""
	}
}

// needsNoRelease reports whether a template is one that the cluster runs, or that nothing holds, or that it has finished in a superseded attempt.
func (s *seat) needsNoRelease(t template) bool {
	c, d := s.cluster, s.cluster.deployment.latest()
	hasFinishedIt := slices.ContainsFunc(c.facts.seats, func(earlier *seat) bool {
		return earlier != s && earlier.done && earlier.attempt.status.Outcome == fleet.OutcomeSuperseded && earlier.templates.Has(contentOf(t)) &&
			(d.set(t).available > 0 || d.paused && isRestartOf(c.facts.heldFrom, t))
	})
	return hasFinishedIt || slices.Contains(s.baselinesBefore, contentOf(t)) || !d.paused && isRestartOf(d.template, t) ||
		c.runsOnly(func(other template) bool { return isRestartOf(other, t) })
}

func (s *seat) noteDone(report *fleet.AssignmentStatus) {
	c := s.cluster
	shown := c.facts.shownToLink
	_, available := shown.count(s.isRelease)
	s.done, s.seemedToServe = true, available >= shown.floor()
	if c.incidents.since(s.beganAt, otherWriter, workloadMissing) && !s.isRelease(c.deployment.latest().template) && c.runsOnly(c.isBaseline) && !c.runsOnly(s.isRelease) {
		// It has lost the template that it began with, and is now like one that never had it.
		s.began = false
	}
	if last := c.facts.arrivals[len(c.facts.arrivals)-1]; last.seat == nil && s.isRelease(last.template) {
		// It has come again while nothing was there to hold it.
		s.hadItAlready = true
	}
	if s.opened < s.wave.promotion() && c.hasOpenPromotion(shown.template) {
		// An earlier attempt had granted its promotion, which was under way.
		s.hadItAlready = true
	}
	switch d := c.deployment.latest(); {
	case s.began && s.isRelease(d.template):
		c.facts.fixes = c.facts.fixes.Intersection(sets.New(c.namedFix()))
	case !s.began && (s.isRelease(d.template) || report.Reason != fleet.MemberDiverged) && (!d.paused || !c.facts.fixes.Has(d.template)):
		// An unfinished fix is no part of the release.
		s.noteNothingToDo(d)
	}
}

// noteNothingToDo takes what the member runs for its part of the release, but for what Kubernetes has woken under a hold.
func (s *seat) noteNothingToDo(d *deployment) {
	c := s.cluster
	for _, t := range d.running() {
		if !d.paused || t != c.incidents.lastAbout(woken) || c.isBaseline(t) {
			c.noteArrival(t, s)
		}
	}
	if d.replicas == 0 && !d.paused {
		c.noteArrival(d.template, s)
	}
}

func (c *cluster) hasOpenPromotion(t template) bool {
	return slices.ContainsFunc(c.recentArrivals(), func(a arrival) bool {
		return a.isGrantOf(t) && a.seat.opened == a.seat.wave.promotion()
	})
}
