package metrics

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	testingclock "k8s.io/utils/clock/testing"
)

type tally struct{ Series, Rollbacks, Steps, Seconds float64 }

func tallyOf(t *testing.T, releases *Releases) (sum tally) {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(releases)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			sum.Series++
			sum.Rollbacks += metric.GetCounter().GetValue()
			sum.Steps += float64(metric.GetHistogram().GetSampleCount())
			sum.Seconds += metric.GetHistogram().GetSampleSum()
		}
	}
	return sum
}

func TestTransitions(t *testing.T) {
	at := func(attempt, wave string, number int32) Release { return Release{Step: Step{attempt, wave, number}} }
	idle, back := Release{Phase: "Healthy"}, Release{RolledBack: true}
	backFrom := func(attempt string) Release { return Release{RolledBack: true, Attempt: attempt} }
	for name, test := range map[string]struct {
		minutes []Release
		want    tally
	}{
		"counters start at zero": {[]Release{idle}, tally{}},
		"a step lasts until the next, and rests between releases are no steps": {
			[]Release{idle, at("a", "canary", 1), at("a", "canary", 1), at("a", "canary", 2), idle, idle, at("b", "canary", 1)},
			tally{Steps: 2, Seconds: 180},
		},
		"the same number in another wave or attempt is another step": {
			[]Release{idle, at("a", "canary", 1), at("a", "rest", 1), at("b", "rest", 1), idle},
			tally{Steps: 3, Seconds: 180},
		},
		"a step whose start was not seen is not timed": {[]Release{at("a", "", 1), at("a", "", 2), idle}, tally{Steps: 1, Seconds: 60}},
		"a rollback counts once":                       {[]Release{idle, back, back, idle, back}, tally{Rollbacks: 2}},
		"an undo after a rollback is another":          {[]Release{idle, backFrom("a"), backFrom("a"), backFrom("b")}, tally{Rollbacks: 2}},
		"a fixed spec repeats no rollback":             {[]Release{backFrom("a"), {Phase: "Pending", Attempt: "a"}, backFrom("a")}, tally{}},
		"a restart does not count an old rollback":     {[]Release{back, back}, tally{}},
	} {
		t.Run(name, func(t *testing.T) {
			clock := testingclock.NewFakeClock(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
			releases, shop := NewReleases("Rollout", clock), types.NamespacedName{Namespace: "shop", Name: "web"}
			for _, release := range test.minutes {
				releases.Observe(shop, release)
				clock.Step(time.Minute)
			}
			test.want.Series = 4
			if diff := cmp.Diff(test.want, tallyOf(t, releases)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			releases.Forget(shop)
			if left := tallyOf(t, releases); left != (tally{}) {
				t.Errorf("a deleted release left %+v", left)
			}
		})
	}
}
