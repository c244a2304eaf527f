package timing

import "time"

// longestLateness is how late a pass may be before the process counts as having hung. It is above the longest backoff.
const longestLateness = 15 * time.Second

// Uptime knows since when this process has watched one workload without a break. Only a leader
// makes passes, so it begins with the first that reads the workload. The zero value is a break.
type Uptime struct {
	Since time.Time
	// due is when the next pass should come at the latest, if that is known.
	due time.Time
}

// Observe takes a pass that has read the workload.
func (u *Uptime) Observe(now time.Time) {
	hasHung := !u.due.IsZero() && now.Sub(u.due) > longestLateness
	if u.Since.IsZero() || hasHung {
		u.Since = now
	}
}

// Expect takes the wait until the next pass, or 0 if none is planned.
func (u *Uptime) Expect(now time.Time, wait time.Duration) {
	u.due = time.Time{}
	if wait > 0 {
		u.due = now.Add(wait)
	}
}
