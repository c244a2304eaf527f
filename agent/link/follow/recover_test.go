package follow

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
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

func TestADeletedStateComesBackFromMemory(t *testing.T) {
	f := promoted().remembers(completed, rejected).ended(fleet.OutcomeCompleted)
	plan := f.decide()
	f.Remember(&plan, plan.State)
	f.State = state.Target{Phase: state.Idle}
	if diff := cmp.Diff(plan.State, f.decide().State); diff != "" {
		t.Errorf("state (-before +after):\n%s", diff)
	}
}

func TestAMemberReportsOnAnAttemptBeforeItBegins(t *testing.T) {
	for reported, want := range map[string]state.Phase{"earlier": state.Idle, "try": state.Granted} {
		f := waiting().open(1)
		f.Assignment.Status.Attempt = reported
		if got := f.decide().State.Phase; got != want {
			t.Errorf("after a report on %q it is %s, want %s", reported, got, want)
		}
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

func TestADeletedStateKeepsAttemptsApart(t *testing.T) {
	f := inFlight().waited(0).next().open(1)
	f.Assignment.Status, f.State = f.LastReport, state.Target{Phase: state.Idle}
	f.Rollout.Spec.Grant, f.Workload.Hold.AsWritten = nextUpTo1, true
	if got := f.decide().State.Attempt; got.ID != "try" || got.Template != "v2" {
		t.Errorf("v2 is the template of try, but the attempt is %+v", got)
	}
}

func TestADeletedStateKeepsTheImagesOfItsRelease(t *testing.T) {
	f := promoted().remembers(completed).ended(fleet.OutcomeCompleted).waited(0)
	f.Assignment.Status, f.State = f.LastReport, state.Target{Phase: state.Idle}
	if report := f.waited(0).runs("v9").waited(0).decide().Report; report.Reason != fleet.MemberDiverged {
		t.Errorf("a workload that is made anew with v9 reports %+v", report)
	}
}

func TestATryThatOnlyTheEngineKnowsIsNotUsedAgain(t *testing.T) {
	f := waiting().open(1).remembers(left).holds("v2", "v1", "try.3").engineAt(rollouts.StepAborted)
	if got := f.decide().Spec.Grant.Attempt; got != "try.4" {
		t.Errorf("the grant is named %q", got)
	}
}

func TestAClaimThatARestoreHasLostIsOfferedAgain(t *testing.T) {
	f := waiting().remembers(idle, func(s *state.Target) { s.Claim = state.Claim{Template: "v2", Attempt: "lost"} }).holds("v2", "v1", "")
	f.Assignment.Spec.Attempt, f.Assignment.Spec.Release, f.Gate = "", nil, nil
	if report := f.decide().Report; report.Change == nil {
		t.Errorf("it reports %+v", report)
	}
}

func TestTheHoldTellsTheLinksOwnTemplate(t *testing.T) {
	for asWritten, want := range map[bool]fleet.MemberState{true: fleet.MemberProgressing, false: fleet.MemberFailed} {
		f := waiting().open(1).remembers(granted).holds("v2+env", "v1", "try")
		f.Workload.Hold.AsWritten = asWritten
		if got := f.decide().Report.State; got != want {
			t.Errorf("with AsWritten %t it is %s, want %s", asWritten, got, want)
		}
	}
}
