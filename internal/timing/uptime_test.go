package timing

import (
	"testing"
	"time"
)

func TestUptimeBeginsAnewAfterAHang(t *testing.T) {
	start := time.Unix(1, 0)
	for name, tc := range map[string]struct{ wait, next, want time.Duration }{
		"a pass on time":               {wait: time.Minute, next: time.Minute},
		"a pass after a backoff":       {wait: time.Minute, next: 70 * time.Second},
		"a pass that nothing planned":  {next: time.Hour},
		"a pass that is long past due": {wait: time.Minute, next: time.Hour, want: time.Hour},
	} {
		var u Uptime
		u.Observe(start)
		u.Expect(start, tc.wait)
		u.Observe(start.Add(tc.next))
		if got := u.Since.Sub(start); got != tc.want {
			t.Errorf("%s: it begins after %s, want %s", name, got, tc.want)
		}
	}
}
