package decision

import (
	"strings"
	"testing"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestAnApprovalNamesOnlyWhatWasSeen(t *testing.T) {
	for name, test := range map[string]struct {
		wave    string
		step    int32
		request Request
		want    string
	}{
		"the pause that status shows":      {wave: "eu", step: 2, want: "Approved step 2 of wave eu for release v2"},
		"a change with no new name":        {request: Request{Exact: true}, want: "Approved the start of release v2"},
		"such a change, once it has begun": {wave: "eu", step: 2, request: Request{Exact: true}, want: "waits at another pause"},
		"the same step of another wave":    {wave: "us", step: 2, request: Request{Wave: "eu", Step: 2}, want: "waits at another pause"},
		"another attempt":                  {wave: "eu", step: 2, request: Request{Attempt: "older"}, want: `attempt "older" is not the latest`},
	} {
		rollout := &fleet.FleetRollout{Status: fleet.FleetRolloutStatus{Release: "v2", Attempt: "k3x9d", Reason: fleet.ReasonAwaitingApproval, Wave: test.wave, Step: test.step}}
		test.request.Action = fleet.ActionApprove
		var got string
		if decision, err := draft(rollout, test.request); err != nil {
			got = err.Error()
		} else {
			got = describe(&decision.Spec, rollout, rollout)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAStepFlagPassesOnlyItsOwnPause(t *testing.T) {
	type place struct {
		wave      string
		step      int32
		promotion bool
	}
	places := []place{{}, {wave: "eu"}, {wave: "eu", step: 1}, {"eu", 4, true}, {wave: "us"}, {"us", 4, true}}
	waitingAt := func(at place) *fleet.FleetRollout {
		return &fleet.FleetRollout{Status: fleet.FleetRolloutStatus{Attempt: "k3x9d", Reason: fleet.ReasonAwaitingApproval, Wave: at.wave, Step: at.step, Promotion: at.promotion}}
	}
	for _, seen := range places {
		typed, flag := Request{Action: fleet.ActionApprove, Wave: seen.wave}, StepOf(&waitingAt(seen).Status)
		if err := typed.SetStep(flag); err != nil || flag == "4" {
			t.Fatalf("%+v has --step %s: %v", seen, flag, err)
		}
		clicked := Request{Action: fleet.ActionApprove, Wave: seen.wave, Step: seen.step, Exact: true}
		for _, request := range []Request{typed, clicked} {
			for _, now := range places {
				decision, err := draft(waitingAt(now), request)
				if (err == nil) != (now == seen) || err == nil && (decision.Spec.Wave != now.wave || decision.Spec.Step != now.step) {
					t.Errorf("%+v at %+v: got %+v, %v", request, now, decision, err)
				}
			}
		}
	}
}
