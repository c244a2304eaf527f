package progress

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func lacks(missingRefs workload.MissingRefs) action {
	return func(_ *testing.T, w *world) { w.missingRefs = missingRefs }
}

func TestMissingConfig(t *testing.T) {
	const (
		lack    = "the stable revision needs the missing ConfigMap old"
		aborted = "aborted, as an abort was requested; waiting for a revert, a new revision or a retry"
		granted = "grant: {attempt: a, revision: v2, step: 1}\n"
	)
	steps, blueGreen := canary("{replicas: 3}, {replicas: 100%}"), "strategy: {blueGreen: {steps: [{replicas: 100%}]}}"
	v2, abort := write("v2"), request(rollouts.AbortAnnotation)
	prune, restore := lacks(workload.MissingRefs{Missing: "ConfigMap old"}), lacks(workload.MissingRefs{})
	some, back := pods{"v1": 7, "v2": 3}, pods{"v1": 10}

	for name, tc := range map[string]struct {
		spec    string
		actions []action
		want    outcome
	}{
		"status says so in advance": {steps, []action{v2, prune}, outcome{Message: "step 1 of 2 is ready; waiting for approval; " + lack, Pods: some}},
		"the release goes on":       {steps, []action{v2, prune, approve}, outcome{Message: "the release is complete", Pods: pods{"v2": 10}}},
		"an abort waits": {
			steps, []action{v2, prune, abort}, outcome{Message: "aborting, as an abort was requested; waiting, as " + lack, Pods: some, Stalled: true},
		},
		"until it is back":               {steps, []action{v2, prune, abort, restore}, outcome{Message: aborted, Pods: back, Stalled: true}},
		"but not for a failed check":     {steps, []action{v2, lacks(workload.MissingRefs{Unchecked: "forbidden"}), abort}, outcome{Message: aborted, Pods: back, Stalled: true}},
		"nor for pods that do not serve": {steps, []action{write("broken"), prune, abort}, outcome{Message: aborted + "; " + lack, Pods: back, Stalled: true}},
		"nor if no pod has to start":     {blueGreen, []action{v2, prune, abort}, outcome{Message: aborted + "; " + lack, Pods: back, Stalled: true}},
		"a revert waits":                 {steps, []action{v2, prune, write("v1")}, outcome{Message: "rolling back; waiting, as " + lack, Pods: some, Stalled: true}},
		"and goes on by itself":          {steps, []action{v2, prune, write("v1"), restore}, outcome{Message: "the release was rolled back", Pods: back}},
		"so does a restored template": {
			steps + "grant: {revision: v0, mode: Restore}", []action{prune, write("v0")}, outcome{Message: "rolling back; waiting, as " + lack, Pods: back, Stalled: true},
		},
		"the warning of the grant's writer is repeated": {
			steps + "grant: {missingConfig: an undo needs it}", nil, outcome{Message: "the next change to Deployment web starts a release; an undo needs it", Pods: back},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, play(t, tc.spec, tc.actions)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}

	t.Run("an abandoned revision is not drained", func(t *testing.T) {
		w := newWorld(t, 10, steps+granted)
		v2(t, w)
		w.settle(t)
		prune(t, w)
		w.write("v3")
		plan := Decide(w.observe())
		if plan.Ensure == nil || plan.Ensure.Drain || plan.Status.Release().Message != lack {
			t.Errorf("it wants %+v, and says %q", plan.Ensure, plan.Status.Release().Message)
		}
	})
}
