package follow

import (
	"testing"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// In these, something happens between two of the link's writes, or between the link's and the engine's.

func TestRaces(t *testing.T) {
	deferring := func(s *state.Target) {
		s.Attempt.External, s.Attempt.Deferred, s.Deferred = "v1+env", "v2+env", "v1+env"
	}
	cases{
		"a workload that is made anew gets no release before it has a revision": {
			waiting().open(1).remembers(granted).with(func(f *fixture) { f.Workload.Observed = false }),
			decision{Phase: state.Granted, Grant: upTo(1), Report: fleet.MemberProgressing, Step: 1, Wait: deadline},
		},
		"a deferred change that its tool has reverted is not deferred again": {
			waiting().open(1).remembers(granted, deferring),
			decision{Phase: state.Granted, Grant: upTo(1), Write: &Write{Template: "v2", Attempt: "try"}, Report: fleet.MemberProgressing, Step: 1},
		},
		"a release that the link has dropped is aborted": {
			waiting().holds("v2", "v1", "try").engineAt(rollouts.StepPaused), decision{Phase: state.Idle, Grant: abort, Report: fleet.MemberIdle},
		},
	}.run(t)
}

func TestARevertToASupersededReleaseMakesItNoBaseline(t *testing.T) {
	interim := func(s *state.Target) { s.Interim = state.Revision{Template: "v0", Source: state.SourceExternal} }
	member := promoted().remembers(finished, fromTool, interim).ended(fleet.OutcomeSuperseded).next().runs("v0")
	if got := member.waited(0).decide().State; got.Baseline(0).Template != "v1" || got.Interim.Template != "v0" {
		t.Errorf("the baseline is %q and the interim revision %q, want v1 and v0", got.Baseline(0).Template, got.Interim.Template)
	}
}

func TestWhatHasTakenOverBeforeTheLinksWrite(t *testing.T) {
	for name, test := range map[string]struct {
		attempt func(*state.Target)
		want    string
	}{
		"a change that nothing has held is the baseline": {func(s *state.Target) { s.Attempt.External = "v7" }, "v7"},
		"a superseded release is not":                    {func(s *state.Target) { s.Attempt.RollbackInterrupted = true }, "v1"},
	} {
		t.Run(name, func(t *testing.T) {
			member := waiting().open(1).remembers(granted, test.attempt, func(s *state.Target) { s.Attempt.Replaces = "v7" }).runs("v7")
			if got := member.waited(0).decide().State.Baseline(0).Template; got != test.want {
				t.Errorf("the baseline is %s, want %s", got, test.want)
			}
		})
	}
}
