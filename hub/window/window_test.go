package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestNextOpen(t *testing.T) {
	const berlin, newYork = "Europe/Berlin", "America/New_York"
	office := fleet.Window{Days: []fleet.Day{"Mon", "Thu"}, From: "09:00", To: "16:00", TimeZone: berlin}
	night := fleet.Window{Days: []fleet.Day{"Fri"}, From: "22:00", To: "04:00"}
	// In 2030, Berlin skips 02:00 to 03:00 on 31 March, and repeats it on 27 October.
	early := func(from, to string) []fleet.Window { return []fleet.Window{{From: from, To: to, TimeZone: berlin}} }

	for name, test := range map[string]struct {
		windows   []fleet.Window
		now, want string
	}{
		"no window is always open":          {nil, "2030-01-01 03:00", "2030-01-01 03:00"},
		"it opens by its own zone's clock":  {[]fleet.Window{office}, "2030-01-07 07:00", "2030-01-07 08:00"},
		"an hour earlier in summer":         {[]fleet.Window{office}, "2030-03-28 15:00", "2030-04-01 07:00"},
		"it is open in its last minute":     {[]fleet.Window{office}, "2030-01-07 14:59", "2030-01-07 14:59"},
		"and closed at its end":             {[]fleet.Window{office}, "2030-01-07 15:00", "2030-01-10 08:00"},
		"the day is its own zone's":         {[]fleet.Window{{Days: []fleet.Day{"Sun"}, From: "20:00", To: "24:00", TimeZone: newYork}}, "2030-01-07 02:00", "2030-01-07 02:00"},
		"over midnight it stays open":       {[]fleet.Window{night}, "2030-01-05 03:00", "2030-01-05 03:00"},
		"but not on its own day's morning":  {[]fleet.Window{night}, "2030-01-04 03:00", "2030-01-04 22:00"},
		"the first of several counts":       {[]fleet.Window{office, night}, "2030-01-04 12:00", "2030-01-04 22:00"},
		"an hour of one digit":              {[]fleet.Window{{From: "9:00", To: "9:30"}}, "2030-01-04 09:30", "2030-01-05 09:00"},
		"a whole day":                       {[]fleet.Window{{From: "00:00", To: "24:00"}}, "2030-01-04 23:59", "2030-01-04 23:59"},
		"a start that is skipped":           {early("02:30", "04:00"), "2030-03-31 00:00", "2030-03-31 01:00"},
		"a window that is skipped whole":    {early("02:10", "02:50"), "2030-03-31 00:00", "2030-04-01 00:10"},
		"a repeated one opens a first time": {early("02:10", "02:50"), "2030-10-26 23:00", "2030-10-27 00:10"},
		"and a second":                      {early("02:10", "02:50"), "2030-10-27 00:55", "2030-10-27 01:10"},
		"an unknown zone never opens":       {[]fleet.Window{{From: "00:00", To: "24:00", TimeZone: "Mars/Olympus"}}, "2030-01-01 03:00", "0001-01-01 00:00"},
	} {
		t.Run(name, func(t *testing.T) {
			const layout = "2006-01-02 15:04"
			now, err := time.Parse(layout, test.now)
			if got := NextOpen(test.windows, now).UTC().Format(layout); got != test.want || err != nil {
				t.Errorf("it opens at %s UTC, want %s; error: %v", got, test.want, err)
			}
		})
	}
}

// The slow way is to look at the clock every quarter of an hour.
func TestNextOpenAgreesWithWatchingTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	quarter := func() string { return fmt.Sprintf("%02d:%02d", random.IntN(24), 15*random.IntN(4)) }
	dayOf := func(moment time.Time) fleet.Day { return fleet.Day(moment.Format("Mon")) }

	for range 3000 {
		name := []string{"Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "UTC"}[random.IntN(5)]
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		now := time.Date(2027+random.IntN(20), time.January, 1, 0, 15*random.IntN(366*96), 0, 0, time.UTC)
		window := fleet.Window{Days: []fleet.Day{dayOf(now.AddDate(0, 0, random.IntN(7)))}, From: quarter(), To: quarter(), TimeZone: name}
		isOpen := func(moment time.Time) bool {
			clock := moment.In(zone).Format("15:04")
			year, month, date := moment.In(zone).Date()
			opened := time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
			if clock < window.From {
				opened = opened.AddDate(0, 0, -1)
			}
			isWithin := window.From <= clock && clock < window.To || window.To <= window.From && (window.From <= clock || clock < window.To)
			return isWithin && slices.Contains(window.Days, dayOf(opened))
		}
		want := now
		for !isOpen(want) {
			want = want.Add(15 * time.Minute)
		}
		if got := NextOpen([]fleet.Window{window}, now); !got.Equal(want) {
			t.Fatalf("from %s, %+v opens at %s, want %s", now, window, got.UTC(), want)
		}
	}
}
