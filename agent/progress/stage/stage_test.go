package stage

import (
	"fmt"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var now = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

func rolloutWith(t *testing.T, status string) *rollouts.Rollout {
	t.Helper()
	rollout := &rollouts.Rollout{}
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "{spec: {strategy: {canary: {steps: [{replicas: 1}, {replicas: 2}]}}}, status: {%s}}", status), rollout); err != nil {
		t.Fatal(err)
	}
	return rollout
}

func inRelease(reason, written, release string) string {
	return fmt.Sprintf(`conditions: [{type: Progressing, status: "True", reason: %s}], currentStepState: %s, canaryStatus: {%s}`, reason, written, release)
}

func TestDecode(t *testing.T) {
	type result struct {
		Stage        Stage
		Step         int32
		JustApproved bool
	}
	const second = "currentStepIndex: 2, currentStepState: "
	for name, tc := range map[string]struct {
		status string
		want   result
	}{
		"a new Rollout": {"", result{Stage: Idle}},
		"an approval":   {inRelease("InRolling", "StepPaused", second+"StepReady"), result{Approved, 2, true}},
		"an approval that has been seen": {
			inRelease("InRolling", "StepReady", second+"StepReady"), result{Approved, 2, false},
		},
		"an approval that comes before the step is ready": {
			inRelease("InRolling", "StepUpgrade", second+"StepReady"), result{Upgrading, 2, false},
		},
		"an approval of an aborted release": {
			inRelease("InRolling", "Aborted", second+"StepReady, failure: {aborted: true}"), result{Aborting, 2, false},
		},
		"a revert after an abort": {
			inRelease("Cancelling", "Aborted", second+"Aborted, failure: {aborted: true}"), result{Reverting, 2, false},
		},
		"an unknown state starts the step anew": {inRelease("InRolling", "StepPaused", second+"Nonsense"), result{Pending, 2, false}},
		"a step past the last starts the last anew": {
			inRelease("InRolling", "StepPaused", "currentStepIndex: 7, currentStepState: StepPaused"), result{Pending, 2, false},
		},
		"but does not end an abort": {
			inRelease("InRolling", "Aborted", "currentStepIndex: 7, currentStepState: Aborted, failure: {aborted: true}"), result{Aborted, 2, false},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := Decode(rolloutWith(t, tc.status), now)
			if got := (result{s.Stage, s.CurrentStepIndex, s.JustApproved}); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestEveryStageIsReadBackAfterAnyOther(t *testing.T) {
	during := []Stage{Pending, Upgrading, Routing, Paused, Promoting, Switching, Finalising, Aborting, Aborted, Reverting, Approved}
	save := func(rollout *rollouts.Rollout, stage Stage) {
		s := Decode(rollout, now)
		s.Stage, s.Phase, s.CurrentStepIndex, s.Failure = stage, rollouts.PhaseProgressing, 2, nil
		if stage.IsAbort() {
			s.Failure = &rollouts.Failure{Aborted: true}
		}
		rollout.Status = Encode(rollout, s, Wait{}, now)
	}
	for _, before := range during {
		for _, stage := range append([]Stage{Idle, Succeeded, RolledBack}, during...) {
			rollout := rolloutWith(t, "")
			save(rollout, before)
			save(rollout, stage)
			if got := Decode(rollout, now).Stage; got != stage {
				t.Errorf("after %s, %s is read as %s", before, stage, got)
			}
		}
	}
}
