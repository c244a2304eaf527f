package simulation

import (
	"slices"
	"time"
)

// incident is something that happens to a cluster, or to the hub, for a span of time.
type incident int

const (
	// stalled means that no process could move.
	stalled incident = iota
	clockJumpedAhead
	clockJumpedBack
	hubRestored

	cutOff
	forbidden
	workloadMissing
	atZeroReplicas
	// woken is about the template that Kubernetes has given its first pods, while the engine could not have prevented that.
	woken
	// podsBroken is about a template that has pods which cannot turn ready.
	podsBroken

	// otherWriter is about the template that was written.
	otherWriter
	abortedLocally
	rolloutDeleted
	// adopted is about the template that the new Rollout has found.
	adopted

	// slowAnswer is one of the gateway or the plugin.
	slowAnswer
	pluginFailed
	// These two are answers that a gate has really had.
	badMeasurement
	sourceError
)

// span is one incident. It has no end while it lasts.
type span struct {
	incident incident
	about    template
	from, to time.Time
	// skipped is the time that went by at one stroke.
	skipped time.Duration
}

// incidents is a log. It can be asked only about the latest of a kind, or the time since some moment, so that nothing excuses for ever.
type incidents struct {
	world *world
	spans []span
}

func (l *incidents) note(kind incident) {
	l.noteAbout(kind, "")
}

func (l *incidents) noteAbout(kind incident, about template) {
	l.spans = append(l.spans, span{incident: kind, about: about, from: l.world.now, to: l.world.now})
}

// noteLength notes one that has just taken some time.
func (l *incidents) noteLength(kind incident, length time.Duration) {
	l.spans = append(l.spans, span{incident: kind, from: l.world.now, to: l.world.now, skipped: length})
}

// noteComing notes one that begins now, and will take some time.
func (l *incidents) noteComing(kind incident, length time.Duration) {
	l.spans = append(l.spans, span{incident: kind, from: l.world.now, to: l.world.now.Add(length)})
}

// set begins or ends one that lasts.
func (l *incidents) set(kind incident, about template, lasts bool) {
	i := slices.IndexFunc(l.spans, func(s span) bool { return s.incident == kind && s.to.IsZero() && s.about == about })
	if lasts && i < 0 {
		l.spans = append(l.spans, span{incident: kind, about: about, from: l.world.now})
	} else if !lasts && i >= 0 {
		l.spans[i].to = l.world.now
	}
}

func (s span) isSince(moment time.Time) bool {
	return s.to.IsZero() || !s.to.Before(moment)
}

// since reports whether any of these has happened, or has still lasted, since a moment.
func (l *incidents) since(moment time.Time, kinds ...incident) bool {
	return slices.ContainsFunc(l.spans, func(s span) bool { return slices.Contains(kinds, s.incident) && s.isSince(moment) })
}

func (l *incidents) sinceAbout(moment time.Time, kind incident, meets func(template) bool) bool {
	return slices.ContainsFunc(l.spans, func(s span) bool { return s.incident == kind && s.isSince(moment) && meets(s.about) })
}

// lastAbout returns what the latest of a kind was about, if there was one.
func (l *incidents) lastAbout(kind incident) template {
	for _, s := range slices.Backward(l.spans) {
		if s.incident == kind {
			return s.about
		}
	}
	return ""
}

// lengthSince adds up the time that these have taken since a moment.
func (l *incidents) lengthSince(moment time.Time, kinds ...incident) (length time.Duration) {
	for _, s := range l.spans {
		if end := s.to; slices.Contains(kinds, s.incident) && s.isSince(moment) {
			if end.IsZero() {
				end = l.world.now
			}
			length += s.skipped + min(end.Sub(s.from), end.Sub(moment))
		}
	}
	return length
}

// had reports whether any of these has happened to the seat's cluster during its attempt.
func (s *seat) had(kinds ...incident) bool {
	return s.cluster.incidents.since(s.since, kinds...)
}

// lostHalfItsDeadline reports whether these have taken that much of the seat's attempt. A step needs far less than the rest.
func (s *seat) lostHalfItsDeadline(kinds ...incident) bool {
	return s.cluster.incidents.lengthSince(s.attempt.startedAt, kinds...) >= s.attempt.deadline()/2
}

// spansARestore reports whether the hub has been restored since the attempt began.
func (a *attempt) spansARestore() bool {
	return a.world.hub.incidents.since(a.startedAt, hubRestored)
}
