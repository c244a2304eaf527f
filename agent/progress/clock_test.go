package progress

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestDeadlineCountsFromTheLastProgress(t *testing.T) {
	// after makes a pass once some seconds have gone by, with so many new pods available.
	after := func(seconds int, available int) action {
		return func(_ *testing.T, w *world) {
			w.pass(time.Duration(seconds) * time.Second)
			left := available
			for _, pod := range w.pods {
				if pod.revision == "v2" {
					pod.Ready, left = left > 0, left-1
				}
			}
			// The second pass sees the old pod that the first has removed.
			w.reconcile()
			w.reconcile()
		}
	}
	down := func(_ *testing.T, w *world) { w.pass(time.Hour); w.watchedSince = w.now }
	var steady []action
	for available := 1; available <= 8; available++ {
		steady = append(steady, after(5, available))
	}

	for name, tc := range map[string]struct {
		actions []action
		fails   bool
	}{
		"pods that come one by one take longer than the deadline": {steady, false},
		"and have a whole deadline after the last":                {append(slices.Clip(steady), after(29, 8)), false},
		"but no more":                             {append(slices.Clip(steady), after(30, 8)), true},
		"a pod that flaps is progress only once":  {[]action{after(5, 1), after(10, 0), after(10, 1), after(10, 0)}, true},
		"the time that the agent was down is not": {[]action{after(20, 0), down, after(0, 0), after(29, 0)}, false},
		"the time after its return counts":        {[]action{after(20, 0), down, after(0, 0), after(30, 0)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 10, canary("{replicas: 9}")+"progressDeadlineSeconds: 30")
			w.broken = "v2"
			w.write("v2")
			w.settle(t)
			for _, act := range tc.actions {
				act(t, w)
			}
			if failure := w.rollout.Status.Release().Failure; (failure != nil) != tc.fails {
				t.Errorf("the failure is %+v", failure)
			}
		})
	}
}

func TestAGatesDeadlineLeavesOutTheAgentsAbsence(t *testing.T) {
	w := newWorld(t, 10, canary("{replicas: 1}")+"progressDeadlineSeconds: 120\nanalysis: [{name: errors, query: 'errors{hash=\"{{.PodTemplateHash}}\"}', max: '1'}]")
	w.write("v2")
	w.settle(t)
	measure()(t, w)
	w.settle(t)
	w.pass(time.Hour)
	w.watchedSince = w.now
	w.settle(t)
	measure()(t, w)
	w.settle(t)
	if release := w.rollout.Status.Release(); release.Failure != nil || release.Analysis[0].Phase != rollouts.AnalysisInconclusive {
		t.Errorf("the gate is %s, and the failure is %+v", release.Analysis[0].Phase, release.Failure)
	}
}

func TestPauseEnd(t *testing.T) {
	w := newWorld(t, 10, canary("{replicas: 1, pause: {duration: 300}}, {replicas: 2}"))
	w.write("v2")
	w.settle(t)
	if end := PauseEnd(w.rollout); !end.Equal(start.Add(5 * time.Minute)) {
		t.Errorf("a timed pause ends at %s", end)
	}
	for _, step := range []int32{0, 2, 3} {
		w.setRelease(func(release *rollouts.ReleaseStatus) { release.CurrentStepIndex = step })
		if end := PauseEnd(w.rollout); !end.IsZero() {
			t.Errorf("step %d has no timed pause, but it ends at %s", step, end)
		}
	}
}

func TestBreakGlassNamesARevisionOrATemplate(t *testing.T) {
	for name, want := range map[string]string{"v2": rollouts.BreakGlassAttempt, "digest": rollouts.BreakGlassAttempt, "v3": ""} {
		w := newWorld(t, 10, canary("{replicas: 1}")+"grant: {}")
		w.write("v2")
		metav1.SetMetaDataAnnotation(&w.rollout.ObjectMeta, rollouts.BreakGlassAnnotation, name)
		in := w.observe()
		in.Workload.Template = "digest"
		if plan := Decide(in); plan.Status.Release().Attempt != want {
			t.Errorf("with %s, the attempt is %q", name, plan.Status.Release().Attempt)
		}
	}
}
