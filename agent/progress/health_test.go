package progress

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// restarts gives the pods of v2 so many restarts. They are ready all the same.
func restarts(count int32) action {
	return func(_ *testing.T, w *world) {
		for _, pod := range w.pods {
			if pod.revision == "v2" {
				pod.Exits = []workload.Exits{{Container: "app", Restarts: count}}
			}
		}
	}
}

// blinks has the pods of v2 turn unready and ready again, with no pass between.
func blinks(_ *testing.T, w *world) {
	for _, pod := range w.pods {
		if pod.revision == "v2" {
			pod.ReadySince = w.now
		}
	}
}

// evicts takes one pod of v2 away.
func evicts(_ *testing.T, w *world) {
	i := slices.IndexFunc(w.pods, func(pod *toyPod) bool { return pod.revision == "v2" })
	w.pods = slices.Delete(w.pods, i, i+1)
}

func TestPodHealth(t *testing.T) {
	type result struct {
		Step   int32
		Failed string
		Pods   pods
	}
	var (
		timed     = canary("{replicas: 1, pause: {duration: 300}}, {replicas: 50%}")
		approved  = canary("{replicas: 1}, {replicas: 50%}")
		v2        = write("v2")
		down, up  = breaks("v2"), breaks("")
		one, half = pods{"v1": 9, "v2": 1}, pods{"v1": 5, "v2": 5}
	)
	seconds := func(count int) action { return wait(time.Duration(count) * time.Second) }
	// Each pod is unready for 40 seconds, and then ready for 5.
	flapping := []action{v2, down, seconds(40), up, seconds(5), down, seconds(40), up, seconds(5), down, seconds(40)}
	// The release is a moment into its second step, with one more new pod.
	halfway := func(_ *testing.T, w *world) { w.approve(); w.reconcile(); restarts(2)(t, w) }

	for name, test := range map[string]struct {
		spec    string
		actions []action
		want    result
	}{
		"one restart is let through":   {timed, []action{v2, restarts(1), seconds(300)}, result{2, "", half}},
		"two stop it, with no setting": {timed, []action{v2, restarts(2), seconds(300)}, result{1, rollouts.ReasonPodCrashing, one}},
		"or roll it back":              {timed + "onFailure: Rollback", []action{v2, restarts(2)}, result{1, rollouts.ReasonPodCrashing, pods{"v1": 10}}},
		"maxRestarts allows more":      {timed + "podHealth: {maxRestarts: 3}", []action{v2, restarts(2), seconds(300)}, result{2, "", half}},
		"a stopped step replaces no more pods": {
			approved, []action{v2, halfway}, result{2, rollouts.ReasonPodCrashing, pods{"v1": 8, "v2": 2}},
		},
		"but keeps those of a step that was ready": {
			canary("{replicas: 50%}, {replicas: 100%}"), []action{v2, restarts(2), evicts, scale(20)}, result{1, rollouts.ReasonPodCrashing, pods{"v1": 10, "v2": 10}},
		},
		"a retry goes on":     {timed, []action{v2, restarts(2), request(rollouts.RetryAnnotation), seconds(300)}, result{2, "", half}},
		"so does an approval": {approved, []action{v2, restarts(2), approve}, result{2, "", half}},
		"until two more":      {approved, []action{v2, restarts(2), request(rollouts.RetryAnnotation), restarts(4)}, result{1, rollouts.ReasonPodCrashing, one}},

		"an interruption restarts a pause":     {timed, []action{v2, seconds(290), down, seconds(5), up, seconds(295)}, result{1, "", one}},
		"which then ends":                      {timed, []action{v2, seconds(290), down, seconds(5), up, seconds(300)}, result{2, "", half}},
		"so does one that no pass saw":         {timed, []action{v2, seconds(290), blinks, seconds(295)}, result{1, "", one}},
		"and the eviction of the only new pod": {timed, []action{v2, seconds(290), evicts, seconds(295)}, result{1, "", one}},
		"that of one among several does not": {
			canary("{replicas: 3, pause: {duration: 300}}, {replicas: 50%}"), []action{v2, seconds(290), evicts, seconds(10)}, result{2, "", half},
		},
		"nor does scaling in": {
			canary("{replicas: 40%, pause: {duration: 300}}, {replicas: 50%}"),
			[]action{v2, seconds(290), scale(6), seconds(10)},
			result{2, "", pods{"v1": 3, "v2": 3}},
		},
		"a pause that keeps beginning anew has its own length and the deadline": {
			timed + "progressDeadlineSeconds: 120",
			slices.Concat([]action{v2}, slices.Repeat([]action{down, seconds(10), up, seconds(90)}, 4), []action{down, seconds(30)}),
			result{1, rollouts.ReasonDeadlineExceeded, pods{"v1": 9, "v2 unready": 1}},
		},
		"and no less": {
			timed + "progressDeadlineSeconds: 120",
			slices.Concat([]action{v2}, slices.Repeat([]action{down, seconds(10), up, seconds(90)}, 4), []action{seconds(210)}),
			result{2, "", half},
		},
		"scaling out does not": {
			canary("{replicas: 10%, pause: {duration: 300}}, {replicas: 50%}"),
			[]action{v2, seconds(290), scale(20), seconds(10)},
			result{2, "", pods{"v1": 10, "v2": 10}},
		},
		"pods that are ready now and then reach the deadline": {
			approved + "progressDeadlineSeconds: 120", flapping, result{1, rollouts.ReasonDeadlineExceeded, pods{"v1": 9, "v2 unready": 1}},
		},
		"but an outage after a steady minute has its own": {
			approved + "progressDeadlineSeconds: 120",
			[]action{v2, down, seconds(100), up, seconds(60), down, seconds(100)},
			result{1, "", pods{"v1": 9, "v2 unready": 1}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 10, test.spec)
			for _, act := range test.actions {
				act(t, w)
				w.settle(t)
			}
			got := result{Step: w.rollout.Status.CurrentStepIndex, Pods: w.census()}
			if stalled := w.rollout.Status.Condition(rollouts.ConditionStalled); isTrue(stalled) {
				got.Failed = stalled.Reason
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("result (-want +got):\n%s", diff)
			}
		})
	}
}
