package follow

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestADeletedStateComesBackFromTheLastReport(t *testing.T) {
	for name, test := range map[string]struct {
		member *fixture
		want   state.Phase
	}{
		"at rest":                {waiting(), state.Idle},
		"in flight":              {inFlight(), state.Applied},
		"finished":               {promoted().with(func(f *fixture) { f.Rollout.Spec.Grant = nothing }), state.Finished},
		"in a tool's change":     {inToolsChange(), state.Applied},
		"on its way to baseline": {waiting().rollsBack(1).remembers(reverting).holds("v1", "v2", "").with(func(f *fixture) { f.Rollout.Spec.Grant = restore }), state.Reverting},
	} {
		t.Run(name, func(t *testing.T) {
			f := test.member
			f.Assignment.Status = f.decide().Report
			f.State = state.Target{}
			got := f.decide().State
			if got.Phase != test.want || got.Baseline(0).Template != "v1" {
				t.Errorf("got %s on baseline %q, want %s on v1", got.Phase, got.Baseline(0).Template, test.want)
			}
		})
	}
}

func TestARestoredHubReplaysNoRelease(t *testing.T) {
	member := func(serial int64) *fixture {
		return waiting().open(1).remembers(idle, func(s *state.Target) { s.Baselines[0].ReleaseSerial = 7 }).
			with(func(f *fixture) { f.Assignment.Spec.ReleaseSerial = serial })
	}
	got := []fleet.MemberState{member(6).decide().Report.State, member(7).decide().Report.State}
	if diff := cmp.Diff([]fleet.MemberState{fleet.MemberBlocked, fleet.MemberProgressing}, got); diff != "" {
		t.Errorf("an older release, and the baseline's own (-want +got):\n%s", diff)
	}
	lost := member(7).with(func(f *fixture) { f.State.Baselines[0].Attempt = "lost" })
	if got := lost.decide().Report.State; got != fleet.MemberBlocked {
		t.Errorf("another release with the serial of one that the hub has lost is %s, and not blocked", got)
	}
}
