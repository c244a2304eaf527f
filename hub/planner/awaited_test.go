package planner

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestWhoseReportsAreAwaited(t *testing.T) {
	for name, test := range map[string]struct {
		hub  *fixture
		want []string
	}{
		"all, at the start":                {newFleet().release("v2").apply(), []string{"a", "b", "c"}},
		"the group at the cursor":          {releasing(0, timedStep), []string{"a", "b"}},
		"but for those that are ready":     {releasing(0, timedStep).report(ready(timedStep), "a"), []string{"b"}},
		"or unreachable":                   {releasing(0, timedStep).cut("b"), []string{"a"}},
		"nobody's during a pause":          {releasing(0, timedStep).report(ready(timedStep), "a", "b"), nil},
		"those that have yet to come back": {returning(0).report(saying(fleet.MemberReturned, ""), "a", "c"), []string{"b"}},
	} {
		if diff := cmp.Diff(test.want, Decide(test.hub.Input).Awaited); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// The time for each cluster should not grow with the fleet.
func BenchmarkDecideInMidStep(b *testing.B) {
	for _, size := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			hub, names := newFleet().remove("a").remove("b").remove("c"), make([]string, size)
			for i := range names {
				names[i] = fmt.Sprint("member-", i)
				hub.join(names[i], "rest")
			}
			hub.release("v2").apply().report(idle(), names...).apply().report(ready(timedStep), names[:size/2]...)
			// In the hub's cache, Assignments share memory with each other but not with the Plan.
			hub.Plans[0] = *hub.Plans[0].DeepCopy()
			b.ReportAllocs()
			for b.Loop() {
				Decide(hub.Input)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/cluster")
		})
	}
}
