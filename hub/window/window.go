// Package window tells when a wave's windows are open. They follow the wall clock:
// a time that daylight saving leaves out never comes, and one that it repeats comes twice.
package window

import (
	"slices"
	"time"
	_ "time/tzdata" // An image may have no zone files.

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// NextOpen returns the first moment from now on at which a window is open. That
// is now if there are no windows, and zero if none of them can be read.
func NextOpen(windows []fleet.Window, now time.Time) (first time.Time) {
	if len(windows) == 0 {
		return now
	}
	for _, window := range windows {
		if opens := nextOpen(window, now); first.IsZero() || !opens.IsZero() && opens.Before(first) {
			first = opens
		}
	}
	return first
}

func nextOpen(window fleet.Window, now time.Time) time.Time {
	zone, err := time.LoadLocation(window.TimeZone)
	if err != nil {
		return time.Time{}
	}
	// Between two changes of a zone's offset, its wall clock runs evenly.
	for moment := now.In(zone); ; {
		wait, opens := untilOpen(window, moment)
		if !opens {
			return time.Time{}
		}
		_, change := moment.ZoneBounds()
		if at := moment.Add(wait); change.IsZero() || at.Before(change) || !change.After(moment) {
			return at
		}
		moment = change
	}
}

// untilOpen returns how far the wall clock has to go from a moment until the window is open.
func untilOpen(window fleet.Window, moment time.Time) (wait time.Duration, opens bool) {
	from, to := sinceMidnight(window.From), sinceMidnight(window.To)
	if to <= from {
		to += day
	}
	hour, minute, second := moment.Clock()
	clock := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(second)*time.Second + time.Duration(moment.Nanosecond())

	// Yesterday's window may still be open.
	for midnight := -day; midnight <= week; midnight += day {
		weekday := (moment.Weekday() + 7 + time.Weekday(midnight/day)) % 7
		listed := len(window.Days) == 0 || slices.Contains(window.Days, fleet.Day(weekday.String()[:3]))
		if listed && clock < midnight+to {
			return max(0, midnight+from-clock), true
		}
	}
	return 0, false
}

// sinceMidnight reads H:MM or HH:MM, which the schema has checked. It takes 24:00 for 00:00.
func sinceMidnight(clock string) time.Duration {
	parsed, _ := time.Parse("15:04", clock)
	return time.Duration(parsed.Hour())*time.Hour + time.Duration(parsed.Minute())*time.Minute
}
