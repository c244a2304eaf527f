package progress

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

type pods = map[string]int

// outcome is where a release has come to rest.
type outcome struct {
	Message string
	Pods    pods
	Wait    time.Duration
	Stalled bool
}

func isTrue(condition rollouts.Condition) bool {
	return condition.Status == "True"
}

func canary(steps string) string {
	return "strategy: {canary: {steps: [" + steps + "]}}\n"
}

// The actions of a case. The world settles after each.
type action func(*testing.T, *world)

func write(revision string) action { return func(_ *testing.T, w *world) { w.write(revision) } }
func wait(d time.Duration) action  { return func(_ *testing.T, w *world) { w.pass(d) } }
func scale(replicas int32) action  { return func(_ *testing.T, w *world) { w.replicas = replicas } }
func breaks(revision string) action {
	return func(_ *testing.T, w *world) { w.broken = revision; w.runControllers() }
}

func request(annotation string) action { return func(_ *testing.T, w *world) { w.request(annotation) } }
func approve(_ *testing.T, w *world)   { w.approve() }

func edit(spec string) action {
	return func(t *testing.T, w *world) { t.Helper(); w.edit(t, spec) }
}

func breakGlassFor(revision string) action {
	return func(_ *testing.T, w *world) {
		metav1.SetMetaDataAnnotation(&w.rollout.ObjectMeta, rollouts.BreakGlassAnnotation, revision)
	}
}

func jump(step int32) action {
	return func(_ *testing.T, w *world) {
		w.setRelease(func(release *rollouts.ReleaseStatus) { release.NextStepIndex = step })
	}
}

// play takes a workload of 10 pods through some actions.
func play(t *testing.T, spec string, actions []action) outcome {
	t.Helper()
	w := newWorld(t, 10, spec)
	for _, act := range actions {
		act(t, w)
		w.settle(t)
	}
	return outcome{
		Message: w.rollout.Status.Message, Pods: w.census(), Wait: w.plan.Wait,
		Stalled: isTrue(w.rollout.Status.Condition(rollouts.ConditionStalled)),
	}
}

func TestDecide(t *testing.T) {
	const (
		approval = " is ready; waiting for approval"
		complete = "the release is complete"
		granted  = " is ready; waiting for the next step to be granted"
		deadline = "progressDeadlineSeconds: 60\n"
		late     = "step 1 of 3 was not ready within 60s: a pod is not ready"
		remedy   = "; waiting for a revert, a new revision or a retry"
	)
	threeSteps := canary("{replicas: 1}, {replicas: 50%}, {replicas: 100%}")
	timed := canary("{replicas: 1, pause: {duration: 300}}, {replicas: 50%, pause: {duration: 300}}, {replicas: 100%}")
	v2 := write("v2")

	for name, tc := range map[string]struct {
		spec    string
		actions []action
		want    outcome
	}{
		"an idle Rollout waits for a change": {
			threeSteps, nil, outcome{Message: "the next change to Deployment web starts a release", Pods: pods{"v1": 10}},
		},
		"a percentage rounds up": {
			canary("{replicas: 11%}"), []action{v2}, outcome{Message: "step 1 of 1" + approval, Pods: pods{"v1": 8, "v2": 2}},
		},
		"a percentage below 100 spares an old pod": {
			canary("{replicas: 99%}"), []action{v2}, outcome{Message: "step 1 of 1" + approval, Pods: pods{"v1": 1, "v2": 9}},
		},
		"a number is capped at the workload's size, and pauses": {
			canary("{replicas: 50}"), []action{v2}, outcome{Message: "step 1 of 1" + approval, Pods: pods{"v2": 10}},
		},
		"a last step of 100% never pauses": {
			canary("{replicas: 100%, pause: {duration: 300}}"), []action{v2}, outcome{Message: complete, Pods: pods{"v2": 10}},
		},
		"a last blue-green step of 100% does": {
			"strategy: {blueGreen: {steps: [{replicas: 100%}]}}", []action{v2}, outcome{Message: "step 1 of 1" + approval, Pods: pods{"v1": 10, "v2": 10}},
		},
		"a step that adds no pod still waits": {
			canary("{replicas: 1}, {replicas: 2}, {replicas: 2}"), []action{v2, approve, approve}, outcome{Message: "step 3 of 3" + approval, Pods: pods{"v1": 8, "v2": 2}},
		},
		"a timed pause holds until its time is up": {
			timed,
			[]action{v2, wait(4 * time.Minute)},
			outcome{Message: "step 1 of 3 is ready; pausing until 2030-01-01T12:05:00Z", Pods: pods{"v1": 9, "v2": 1}, Wait: time.Minute},
		},
		"and no longer": {
			timed,
			[]action{v2, wait(5 * time.Minute)},
			outcome{Message: "step 2 of 3 is ready; pausing until 2030-01-01T12:10:00Z", Pods: pods{"v1": 5, "v2": 5}, Wait: 5 * time.Minute},
		},
		"a timed pause does not pass pods that have stopped being ready": {
			timed,
			[]action{v2, breaks("v2"), wait(time.Hour)},
			outcome{Message: "step 1 of 3: 0 of 1 new pods are available (a pod is not ready)", Pods: pods{"v1": 9, "v2 unready": 1}},
		},
		"counts follow the size down": {
			threeSteps, []action{v2, approve, scale(4)}, outcome{Message: "step 2 of 3" + approval, Pods: pods{"v1": 2, "v2": 2}},
		},
		"a release at zero replicas keeps its pauses, and wakes at its step": {
			threeSteps, []action{scale(0), v2, approve, scale(4)}, outcome{Message: "step 2 of 3" + approval, Pods: pods{"v1": 2, "v2": 2}},
		},
		"a jump back takes no pod away": {
			threeSteps, []action{v2, approve, jump(1)}, outcome{Message: "step 1 of 3" + approval, Pods: pods{"v1": 5, "v2": 5}},
		},
		"nor does one in the promotion": {
			canary("{replicas: 1}, {replicas: 2}") + deadline,
			[]action{v2, approve, breaks("v2"), approve, jump(1)},
			outcome{Message: "the promotion: 0 of 10 new pods are available (a pod is not ready)", Pods: pods{"v1": 8, "v2 unready": 10}, Wait: time.Minute},
		},
		"a jump out of range is ignored": {
			threeSteps, []action{v2, jump(0), jump(4)}, outcome{Message: "step 1 of 3" + approval, Pods: pods{"v1": 9, "v2": 1}},
		},
		"a jump waits for strategy.paused": {
			threeSteps, []action{v2, edit("strategy: {paused: true}"), jump(3), edit("strategy: {paused: false}")}, outcome{Message: complete, Pods: pods{"v2": 10}},
		},
		"an edit goes on from the first step that covers what is released": {
			threeSteps,
			[]action{v2, approve, edit(canary("{replicas: 1}, {replicas: 2}, {replicas: 6}"))},
			outcome{Message: "step 3 of 3" + approval, Pods: pods{"v1": 4, "v2": 6}},
		},
		"an edit that covers nothing goes to the last step": {
			threeSteps,
			[]action{v2, approve, edit(canary("{replicas: 1}, {replicas: 2}, {replicas: 3}"))},
			outcome{Message: "step 3 of 3" + approval, Pods: pods{"v1": 5, "v2": 5}},
		},
		"an edit of the pause does not restart it": {
			timed,
			[]action{v2, wait(time.Minute), edit(canary("{replicas: 1, pause: {duration: 120}}, {replicas: 50%}, {replicas: 100%}"))},
			outcome{Message: "step 1 of 3 is ready; pausing until 2030-01-01T12:02:00Z", Pods: pods{"v1": 9, "v2": 1}, Wait: time.Minute},
		},
		"a revert needs no step": {
			threeSteps, []action{v2, approve, write("v1")}, outcome{Message: "the release was rolled back", Pods: pods{"v1": 10}},
		},
		"a deadline is timed": {
			threeSteps + deadline,
			[]action{write("broken"), wait(50 * time.Second)},
			outcome{Message: "step 1 of 3: 0 of 1 new pods are available (a pod is not ready)", Pods: pods{"v1": 10, "broken unready": 1}, Wait: 10 * time.Second},
		},
		"a missed deadline stops": {
			threeSteps + deadline,
			[]action{write("broken"), wait(time.Minute)},
			outcome{Message: late + remedy, Pods: pods{"v1": 10, "broken unready": 1}, Stalled: true},
		},
		"or aborts": {
			threeSteps + deadline + "onFailure: Rollback",
			[]action{write("broken"), wait(time.Minute)},
			outcome{Message: "aborted, as " + late + remedy, Pods: pods{"v1": 10}, Stalled: true},
		},
		"a pause for approval uses none of the deadline": {
			threeSteps + deadline, []action{v2, wait(time.Hour), approve}, outcome{Message: "step 2 of 3" + approval, Pods: pods{"v1": 5, "v2": 5}},
		},
		"a promotion can miss the deadline and be aborted": {
			canary("{replicas: 1}") + deadline + "onFailure: Rollback",
			[]action{v2, breaks("v2"), approve, wait(time.Minute)},
			outcome{Message: "aborted, as the promotion was not ready within 60s: a pod is not ready" + remedy, Pods: pods{"v1": 10}, Stalled: true},
		},
		"a retry after an abort starts at step 1": {
			threeSteps,
			[]action{v2, approve, request(rollouts.AbortAnnotation), request(rollouts.RetryAnnotation)},
			outcome{Message: "step 1 of 3" + approval, Pods: pods{"v1": 9, "v2": 1}},
		},
		"another template has a grant of zero": {
			threeSteps + "grant: {attempt: a, revision: v3, step: 9}",
			[]action{v2},
			outcome{Message: "step 1 of 3: revision v2 is held, waiting for a grant", Pods: pods{"v1": 10}},
		},
		"neither an approval nor a jump passes the grant": {
			threeSteps + "grant: {attempt: a, revision: v2, step: 1}",
			[]action{v2, approve, jump(3)},
			outcome{Message: "step 1 of 3" + granted, Pods: pods{"v1": 9, "v2": 1}},
		},
		"a release at the gate keeps no pause of its own": {
			timed + "grant: {attempt: a, revision: v2, step: 1}",
			[]action{v2, edit("grant: {step: 2}")},
			outcome{Message: "step 2 of 3" + granted, Pods: pods{"v1": 5, "v2": 5}},
		},
		"one that is behind the gate does": {
			timed + "grant: {attempt: a, revision: v2, step: 4}",
			[]action{v2},
			outcome{Message: "step 1 of 3 is ready; pausing until 2030-01-01T12:05:00Z", Pods: pods{"v1": 9, "v2": 1}, Wait: 5 * time.Minute},
		},
		"and takes approvals as given": {
			threeSteps + "grant: {attempt: a, revision: v2, step: 4}", []action{v2}, outcome{Message: complete, Pods: pods{"v2": 10}},
		},
		"break-glass takes over from a blue-green release": {
			"strategy: {blueGreen: {steps: [{replicas: 2}]}}\ngrant: {attempt: a, revision: v2, step: 1}",
			[]action{v2, breakGlassFor("v3"), write("v3")},
			outcome{Message: "step 1 of 1" + approval, Pods: pods{"v1": 10, "v3": 2}},
		},
		"a new attempt at the same template starts at step 1": {
			threeSteps + "grant: {attempt: a, revision: v2, step: 2}",
			[]action{v2, edit("grant: {attempt: b, step: 1}")},
			outcome{Message: "step 1 of 3" + granted, Pods: pods{"v1": 9, "v2": 1}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, play(t, tc.spec, tc.actions)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestRollbackInBatches(t *testing.T) {
	w := newWorld(t, 10, canary("{replicas: 20%}, {replicas: 60%}, {replicas: 100%}"))
	w.traits.KeepsOneOldPod, w.traits.RevertsInBatches = false, true
	w.write("v2")
	w.settle(t)
	w.approve()
	w.settle(t)

	w.write(stableRevision)
	metav1.SetMetaDataAnnotation(&w.rollout.ObjectMeta, rollouts.RollbackInBatchAnnotation, "true")
	for _, want := range []pods{{"v1": 6, "v2": 4}, {"v1": 8, "v2": 2}} {
		w.settle(t)
		if diff := cmp.Diff(want, w.census()); diff != "" {
			t.Fatalf("the steps count the six pods that need reverting (-want +got):\n%s", diff)
		}
		w.approve()
	}
	w.settle(t)

	exempt, batches := 0, map[int32]int{}
	for _, pod := range w.pods {
		if batches[pod.Batch]++; pod.ExemptFrom == "rollback-v1" {
			exempt++
		}
	}
	if diff := cmp.Diff(map[int32]int{1: 2, 2: 4, 3: 4}, batches); diff != "" || exempt != 4 {
		t.Errorf("%d pods are exempt, want 4; batches follow the full plan (-want +got):\n%s", exempt, diff)
	}
	if message := w.rollout.Status.Message; message != "the release is complete" {
		t.Errorf("it ended with %q", message)
	}
}
