package progress

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestWhatAWorkloadIsLeftWith(t *testing.T) {
	type left struct {
		Template, Deferred string
		Held               bool
		Pods               pods
		Phase              rollouts.Phase
		State              rollouts.StepState
	}
	const healthy, progressing, aborted = rollouts.PhaseHealthy, rollouts.PhaseProgressing, rollouts.StepAborted
	var (
		applied action = func(_ *testing.T, w *world) { w.isApplied = true }
		tracked action = func(_ *testing.T, w *world) {
			w.rollout.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "shop"}
		}
		recreate action = func(_ *testing.T, w *world) { w.unsteppable = "Recreate" }

		v2, abort, retry  = write("v2"), request(rollouts.AbortAnnotation), request(rollouts.RetryAnnotation)
		disable, releases = edit("disabled: true"), edit("onDelete: Release")
		stable, atStep    = pods{"v1": 4}, pods{"v1": 3, "v2": 1}
	)
	for name, tc := range map[string]struct {
		actions []action
		want    left
	}{
		"an abort leaves a patched template held":  {[]action{v2, abort}, left{"v2", "", true, stable, progressing, aborted}},
		"and defers one that was applied":          {[]action{applied, v2, abort, v2}, left{"v1", "v2", false, stable, progressing, aborted}},
		"which Argo CD is shown as an end":         {[]action{applied, tracked, v2, abort}, left{"v1", "v2", false, stable, healthy, aborted}},
		"until a revert":                           {[]action{applied, v2, abort, write("v1")}, left{"v1", "", false, stable, healthy, rollouts.StepCompleted}},
		"a retry":                                  {[]action{applied, tracked, v2, abort, retry}, left{"v2", "", true, atStep, progressing, rollouts.StepPaused}},
		"or a fix":                                 {[]action{applied, v2, abort, write("v3")}, left{"v3", "", true, pods{"v1": 3, "v3": 1}, progressing, rollouts.StepPaused}},
		"under Argo CD a failure aborts":           {[]action{applied, tracked, edit("progressDeadlineSeconds: 5"), write("broken"), wait(time.Minute)}, left{"v1", "broken", false, stable, healthy, aborted}},
		"disabling under a grant defers too":       {[]action{edit("grant: {attempt: a, revision: v2, step: 1}"), v2, abort, disable}, left{"v1", "v2", false, stable, rollouts.PhaseDisabled, rollouts.StepAborting}},
		"disabling rolls on":                       {[]action{v2, disable}, left{"v2", "", false, pods{"v2": 4}, rollouts.PhaseDisabled, rollouts.StepPaused}},
		"but not to an aborted template":           {[]action{v2, abort, disable}, left{"v1", "v2", false, stable, rollouts.PhaseDisabled, rollouts.StepAborting}},
		"deleting leaves it held":                  {[]action{v2, remove}, left{"v2", "", true, atStep, rollouts.PhaseTerminating, rollouts.StepPaused}},
		"unless it is to be released":              {[]action{releases, v2, remove}, left{"v2", "", false, pods{"v2": 4}, rollouts.PhaseTerminating, rollouts.StepPaused}},
		"and never ships an aborted template":      {[]action{releases, v2, abort, remove}, left{"v1", "v2", false, stable, rollouts.PhaseTerminating, rollouts.StepAborting}},
		"a step that would break a strategy waits": {[]action{recreate, v2}, left{"v2", "", true, stable, progressing, rollouts.StepBeforeUpgrade}},
		"unless it replaces every pod":             {[]action{recreate, scale(1), v2}, left{"v2", "", true, pods{"v2": 1}, progressing, rollouts.StepPaused}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 4, canary("{replicas: 1}, {replicas: 100%}"))
			for _, act := range tc.actions {
				act(t, w)
				w.settle(t)
			}
			got := left{w.template, w.deferred, w.held, w.census(), w.rollout.Status.Phase, w.rollout.Status.CurrentStepState}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", w.rollout.Status.Message, diff)
			}
		})
	}
}

func TestRequestsLeaveTheNewPodsWhileTheControllerIsDown(t *testing.T) {
	for name, act := range map[string]action{"an abort": request(rollouts.AbortAnnotation), "a revert": write("v1")} {
		w := newWorld(t, 4, routed("canary", "{replicas: 1, traffic: 50%}"))
		w.write("v2")
		w.settle(t)
		w.isControllerDown = true
		act(t, w)
		w.settle(t)
		if got := describe(w.written); got != "pin v1 canary v2" {
			t.Errorf("after %s the network is at %q: %s", name, got, w.rollout.Status.Message)
		}
	}
}

func TestABlueGreenRolloutThatArgoCDTracksIsSteeredInEitherBlock(t *testing.T) {
	for name, edit := range map[string]func(*rollouts.RolloutStatus){
		"an approval in canaryStatus":    func(s *rollouts.RolloutStatus) { s.CanaryStatus.CurrentStepState = rollouts.StepReady },
		"an approval in blueGreenStatus": func(s *rollouts.RolloutStatus) { s.BlueGreenStatus.CurrentStepState = rollouts.StepReady },
		"a jump in canaryStatus":         func(s *rollouts.RolloutStatus) { s.CanaryStatus.NextStepIndex = 3 },
		"a jump in blueGreenStatus":      func(s *rollouts.RolloutStatus) { s.BlueGreenStatus.NextStepIndex = 3 },
	} {
		w := newWorld(t, 4, "strategy: {blueGreen: {steps: [{replicas: 1}, {replicas: 2}, {replicas: 2}]}}")
		w.rollout.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": "shop"}
		w.write("v2")
		w.settle(t)
		edit(&w.rollout.Status)
		w.settle(t)
		if diff := cmp.Diff(pods{"v1": 4, "v2": 2}, w.census()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
