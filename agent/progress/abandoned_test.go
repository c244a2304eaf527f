package progress

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/workload"
)

// In each case v3 is granted its first step, while v2 has 2 pods and the stable revision has 2 that are not ready.
func TestAbandonedPods(t *testing.T) {
	type result struct {
		Updated int32
		Drain   bool
		Wait    time.Duration
	}
	serving, outage := workload.Summary{Available: 2, Serving: true}, workload.Summary{Available: 2}
	for name, tc := range map[string]struct {
		summary workload.Summary
		waited  time.Duration
		want    result
	}{
		"stable pods replace them first":           {serving, time.Minute, result{Drain: true, Wait: 4 * time.Minute}},
		"but get only half the deadline for it":    {serving, 5 * time.Minute, result{Updated: 1, Wait: 10 * time.Minute}},
		"and no time if too few pods serve":        {outage, 0, result{Updated: 1, Wait: 10 * time.Minute}},
		"unless the abandoned pods are broken too": {workload.Summary{}, 0, result{Drain: true, Wait: 5 * time.Minute}},
	} {
		for _, strategy := range []string{canary("{replicas: 1}"), routed("canary", "{replicas: 1, traffic: 20%}")} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, 4, strategy+"progressDeadlineSeconds: 600\ngrant: {attempt: a, revision: v3, step: 1}")
				w.write("v3")
				in := w.observe()
				state := &in.Workload
				state.Available, state.Serving = tc.summary.Available, tc.summary.Serving
				state.Abandoned, state.StableReady, state.StablePods = 2, 0, make([]workload.Pod, 2)
				w.rollout.Status = Decide(in).Status
				in.Now = in.Now.Add(tc.waited)

				plan := Decide(in)
				if diff := cmp.Diff(tc.want, result{plan.Ensure.Updated, plan.Ensure.Drain, plan.Wait}); diff != "" {
					t.Errorf("%s (-want +got):\n%s", plan.Status.Message, diff)
				}
			})
		}
	}
}

func TestAFixShipsIfStablePodsCannotBeCreated(t *testing.T) {
	w := newWorld(t, 4, canary("{replicas: 1}")+"progressDeadlineSeconds: 600\ngrant: {attempt: a, revision: v3, step: 1}")
	w.write("v3")
	in := w.observe()
	in.Workload.Abandoned, in.Workload.StableReady, in.Workload.StablePods = 4, 0, nil
	w.rollout.Status = Decide(in).Status
	if plan := Decide(in); plan.Ensure.Updated != 0 || plan.Wait != 5*time.Minute {
		t.Errorf("at first it asks for %+v, and looks again in %s", plan.Ensure, plan.Wait)
	}
	in.Now = in.Now.Add(5 * time.Minute)
	if plan := Decide(in); plan.Ensure.Updated != 1 {
		t.Errorf("after half the deadline it asks for %+v", plan.Ensure)
	}
}

func TestADeletionGivesStablePodsTheirOwnTime(t *testing.T) {
	w := newWorld(t, 4, routed("canary", "{replicas: 2, traffic: 20%}")+"onDelete: Hold\nprogressDeadlineSeconds: 600")
	w.write("broken")
	w.settle(t)
	w.pass(8 * time.Minute)
	remove(t, w)
	in := w.observe()
	in.Workload.Serving, in.Workload.StableReady, in.Workload.StablePods = true, 2, make([]workload.Pod, 3)
	w.rollout.Status = Decide(in).Status
	in.Now = in.Now.Add(time.Minute)
	if plan := Decide(in); plan.Ensure == nil || !plan.Ensure.Abort || plan.Wait != 4*time.Minute {
		t.Errorf("it asks for %+v, and looks again in %s: %s", plan.Ensure, plan.Wait, plan.Status.Message)
	}
}
