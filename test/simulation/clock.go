package simulation

import (
	"slices"
	"time"
)

// epoch is off the whole second, because stored times are rounded.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 300e6, time.UTC)

// clock is one machine's wall clock. Timers go by the true time, as monotonic ones do.
type clock struct {
	world  *world
	offset time.Duration
}

func (c *clock) now() time.Time {
	return c.world.now.Add(c.offset)
}

// event is something outside the controllers that takes time.
type event struct {
	at     time.Time
	happen func()
}

// after has something happen once a delay has passed, which may be at once.
func (w *world) after(delay time.Duration, happen func()) {
	if delay <= 0 {
		happen()
		return
	}
	at := w.now.Add(delay)
	place := slices.IndexFunc(w.events, func(e event) bool { return e.at.After(at) })
	if place < 0 {
		place = len(w.events)
	}
	w.events = slices.Insert(w.events, place, event{at, happen})
}

// wait lets time pass, in which no controller moves.
func (w *world) wait(duration time.Duration) {
	end := w.now.Add(duration)
	for len(w.events) > 0 && !w.events[0].at.After(end) {
		next := w.events[0]
		w.now, w.events = next.at, w.events[1:]
		next.happen()
	}
	w.now = end
}

// nextAlarm returns the time until an event, or until a process wakes by itself, if any will.
func (w *world) nextAlarm() (wait time.Duration, isSet bool) {
	if isSet = len(w.events) > 0; isSet {
		wait = w.events[0].at.Sub(w.now)
	}
	for _, p := range w.processes {
		if !p.alarm.IsZero() && (!isSet || p.alarm.Sub(w.now) < wait) {
			wait, isSet = p.alarm.Sub(w.now), true
		}
	}
	return wait, isSet
}

// skewClocks sets every machine's clock wrong by its own amount.
func (w *world) skewClocks() {
	skew := func(machine string, c *clock) {
		c.offset = pick(w, 1500*time.Millisecond, 90*time.Second, 3*time.Hour) * time.Duration(pick(w, -1, 0, 1))
		w.tell(machine, "has a clock that is off by %s", c.offset)
	}
	skew("hub", w.hub.process.clock)
	skew("hub/server", w.hub.serverClock)
	for _, c := range w.clusters {
		skew(c.name, c.clock)
	}
	w.reach("clocks are skewed")
}

// jumpClock is a clock that is set, or a replica with another clock that takes over.
func jumpClock(w *world, c *cluster) {
	jump := pick(w, 5*time.Second, 100*time.Second, 2000*time.Second) * time.Duration(pick(w, -1, 1))
	log := &c.incidents
	if w.chance(0.5) {
		w.tell("hub", "has its clock jump by %s", jump)
		w.hub.process.clock.offset += jump
		w.ledger.noteHubJump(jump)
		log = &w.hub.incidents
	} else {
		w.tell(c.name, "has its clock jump by %s", jump)
		c.clock.offset += jump
	}
	if jump < 0 {
		w.reach("a clock jumps back")
		log.noteComing(clockJumpedBack, -jump)
		return
	}
	w.reach("a clock jumps ahead")
	log.noteLength(clockJumpedAhead, jump)
}
