package metrics

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/metrics"
)

func TestReleaseOf(t *testing.T) {
	const (
		approval = "strategy: {canary: {steps: [{replicas: 1, pause: {}}, {replicas: 2}]}}"
		timed    = "strategy: {canary: {steps: [{replicas: 1, pause: {duration: 60}}, {replicas: 2}]}}"
		rolling  = `{type: Progressing, status: "True", reason: InRolling}`
		stalled  = rolling + `, {type: Stalled, status: "True", reason: ProgressDeadlineExceeded}`
	)
	first := metrics.Step{Attempt: "v2", Number: 1}
	for name, test := range map[string]struct {
		spec, state, conditions string
		want                    metrics.Release
	}{
		"pods":     {approval, "StepUpgrade", rolling, metrics.Release{Reason: "AwaitingPods", Step: first}},
		"approval": {approval, "StepPaused", rolling, metrics.Release{Reason: "AwaitingApproval", Step: first}},
		"a soak":   {timed, "StepPaused", rolling, metrics.Release{Reason: "Soaking", Step: first}},
		"paused":   {"strategy: {paused: true, canary: {}}", "StepUpgrade", rolling, metrics.Release{Reason: "PausedBySpec", Step: first}},
		"approved": {approval, "StepReady, analysis: [{phase: Measuring}]", rolling, metrics.Release{Reason: "AwaitingAnalysis", Step: first}},
		"no data":  {timed, "StepPaused, analysis: [{phase: Inconclusive}]", rolling, metrics.Release{Reason: "AnalysisInconclusive", Step: first}},
		"under a hub, nobody here is to approve": {
			approval + ", grant: {}", "StepPaused", rolling, metrics.Release{Reason: "AwaitingGrant", Step: first},
		},
		"a failure that only stops is no rollback": {
			approval, "StepUpgrade, failure: {}", stalled, metrics.Release{Reason: "ProgressDeadlineExceeded", Step: first, Stalled: true},
		},
		"aborting": {approval, "Aborting, failure: {aborted: true}", rolling, metrics.Release{Reason: "RollingBack", RolledBack: true}},
		"aborted":  {approval, "Aborted, failure: {aborted: true}", stalled, metrics.Release{Reason: "Aborted", Stalled: true, RolledBack: true}},
		"a revert": {
			approval, "StepPaused", `{type: Progressing, status: "True", reason: Cancelling}`, metrics.Release{Reason: "RollingBack", RolledBack: true},
		},
		"the promotion waits for pods": {
			approval + ", grant: {}", "StepReady, finalisingStep: PromoteWorkload", rolling, metrics.Release{Reason: "AwaitingPods", Step: first},
		},
		"ended": {approval, "Completed", `{type: Progressing, status: "False", reason: Completed}`, metrics.Release{Reason: "Completed"}},
	} {
		t.Run(name, func(t *testing.T) {
			rollout := &rollouts.Rollout{}
			err := yaml.UnmarshalStrict(fmt.Appendf(nil,
				"{spec: {%s}, status: {canaryStatus: {canaryRevision: v2, currentStepIndex: 1, currentStepState: %s}, conditions: [%s]}}",
				test.spec, test.state, test.conditions), rollout)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, releaseOf(rollout)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
