package progress

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// measure waits until a measurement is due, and answers it with some series.
func measure(values ...float64) action {
	return func(t *testing.T, w *world) {
		t.Helper()
		if len(w.plan.Queries) == 0 {
			w.pass(w.plan.Wait)
			w.reconcile()
		}
		if len(w.plan.Queries) != 1 || w.plan.Queries[0].Expr != `errors{hash="v2"}` {
			t.Fatalf("it asks for %v, and says %q", w.plan.Queries, w.rollout.Status.Message)
		}
		var answer analysis.Result
		for _, value := range values {
			answer.Series = append(answer.Series, analysis.Series{Value: value})
		}
		w.pass(time.Millisecond)
		// The answer stays, as it does until a decision is saved.
		w.results = analysis.Results{w.plan.Queries[0]: answer}
	}
}

func TestAnalysis(t *testing.T) {
	const (
		gate     = `analysis: [{name: errors, query: 'errors{hash="{{.PodTemplateHash}}"}', max: "1", interval: 10s, successes: 2}]` + "\n"
		rollback = "onFailure: Rollback\n"
		granted  = "grant: {attempt: a, revision: v2, step: 1}"
		failed   = "analysis errors failed at step 1: 2 is above the max of 1"
		remedy   = "; waiting for a revert, a new revision or a retry"
		atFirst  = "step 1 of 2 is ready; "
		atSecond = "step 2 of 2 is ready; "
		none     = "analysis errors has 0 of 2 good measurements"
		half     = "analysis errors has 1 of 2 good measurements"
		interval = 10 * time.Second
	)
	manual := gate + canary("{replicas: 1}, {replicas: 100%}")
	automatic := gate + canary("{replicas: 1, pause: {duration: 0}}, {replicas: 100%}")
	skipping := gate + canary("{replicas: 1}, {replicas: 2}, {replicas: 100%}")
	blueGreen := gate + "strategy: {blueGreen: {steps: [{replicas: 100%}]}}\n"
	v2, good, bad, nothing := write("v2"), measure(0), measure(2), measure()
	one, all, back := pods{"v1": 9, "v2": 1}, pods{"v2": 10}, pods{"v1": 10}

	for name, tc := range map[string]struct {
		spec    string
		actions []action
		want    outcome
	}{
		"an answer counts once":                {automatic, []action{v2, good}, outcome{Message: atFirst + half, Pods: one, Wait: interval}},
		"each step has its own counts":         {automatic, []action{v2, good, good}, outcome{Message: atSecond + none, Pods: all}},
		"the last step is measured too":        {automatic, []action{v2, good, good, good, good}, outcome{Message: "the release is complete", Pods: all}},
		"an approval waits for the analysis":   {manual, []action{v2, approve, good}, outcome{Message: atFirst + half, Pods: one, Wait: interval}},
		"and is not lost":                      {manual, []action{v2, approve, good, good}, outcome{Message: atSecond + none, Pods: all}},
		"a pass is no approval":                {manual, []action{v2, good, good}, outcome{Message: atFirst + "waiting for approval", Pods: one, Wait: interval}},
		"a bad measurement in the pause stops": {manual, []action{v2, good, good, bad}, outcome{Message: failed + remedy, Pods: one, Stalled: true}},
		"or aborts":                            {manual + rollback, []action{v2, bad}, outcome{Message: "aborted, as " + failed + remedy, Pods: back, Stalled: true}},
		"a retry measures anew":                {manual, []action{v2, good, bad, request(rollouts.RetryAnnotation)}, outcome{Message: atFirst + none, Pods: one}},
		"so does an approval of a failure":     {manual, []action{v2, bad, approve}, outcome{Message: atFirst + none, Pods: one}},
		"a gate that is removed holds no more": {manual, []action{v2, approve, edit("analysis: []")}, outcome{Message: "the release is complete", Pods: all}},
		"an abort waits for no answer": {
			manual, []action{v2, request(rollouts.AbortAnnotation)}, outcome{Message: "aborted, as an abort was requested" + remedy, Pods: back, Stalled: true},
		},
		"nor does a revert": {manual, []action{v2, write("v1")}, outcome{Message: "the release was rolled back", Pods: back}},
		"the pause runs beside the analysis": {
			gate + canary("{replicas: 1, pause: {duration: 5}}, {replicas: 100%}"), []action{v2, good, wait(interval), good}, outcome{Message: atSecond + none, Pods: all},
		},
		"no data holds": {
			automatic, []action{v2, nothing}, outcome{Message: atFirst + "analysis errors is inconclusive: no data: the query matches no series", Pods: one, Wait: interval},
		},
		"until the deadline": {
			automatic + rollback + "progressDeadlineSeconds: 5",
			[]action{v2, nothing, wait(5 * time.Second)},
			outcome{Message: "aborted, as analysis errors was inconclusive for 5s at step 1: no data: the query matches no series" + remedy, Pods: back, Stalled: true},
		},
		"or past it, under a grant": {
			automatic + rollback + "progressDeadlineSeconds: 5\n" + granted,
			[]action{v2, nothing, wait(5 * time.Second)},
			outcome{Message: atFirst + "analysis errors is inconclusive: no data: the query matches no series", Pods: one, Wait: interval / 2},
		},
		"good measurements use none of it": {automatic + "progressDeadlineSeconds: 5", []action{v2, good, good}, outcome{Message: atSecond + none, Pods: all}},
		"no gate passes on zero pods": {
			manual + "progressDeadlineSeconds: 5",
			[]action{v2, good, good, scale(0), approve, wait(time.Hour)},
			outcome{Message: atFirst + "Deployment web has no new pods for the analysis to measure", Pods: pods{}},
		},
		"nor on what was measured before that": {
			manual, []action{v2, good, good, scale(0), approve, scale(10)}, outcome{Message: atFirst + "analysis errors needs a fresh measurement", Pods: one},
		},
		"an approval that has waited passes only pods that are still well": {
			gate + canary("{replicas: 2}, {replicas: 100%}"),
			[]action{v2, approve, good, func(t *testing.T, w *world) {
				t.Helper()
				good(t, w)
				w.pods[len(w.pods)-1].Ready = false
				w.reconcile()
				if release := w.rollout.Status.Release(); release.CurrentStepIndex != 1 || release.Analysis[0].Phase != rollouts.AnalysisPassed {
					t.Errorf("with a pod down, it says %q", w.rollout.Status.Message)
				}
			}},
			outcome{Message: atSecond + none, Pods: all},
		},
		"the step that a person jumps to is measured": {manual, []action{v2, good, good, jump(1)}, outcome{Message: atFirst + none, Pods: one}},
		"a jump ahead waits for the analysis":         {skipping, []action{v2, jump(3), good}, outcome{Message: "step 1 of 3 is ready; " + half, Pods: one, Wait: interval}},
		"and is not lost either":                      {skipping, []action{v2, jump(3), good, good}, outcome{Message: "step 3 of 3 is ready; " + none, Pods: all}},
		"it passes no failure":                        {skipping, []action{v2, bad, jump(3)}, outcome{Message: failed + remedy, Pods: one, Stalled: true}},
		"nor does a wider step": {
			manual, []action{v2, bad, edit(canary("{replicas: 100%}, {replicas: 100%}"))}, outcome{Message: failed + remedy, Pods: one, Stalled: true},
		},
		"an edited step is measured too": {
			manual, []action{v2, good, good, edit(canary("{replicas: 2}, {replicas: 100%}"))}, outcome{Message: atFirst + none, Pods: pods{"v1": 8, "v2": 2}},
		},
		"blue stays until green has passed": {
			blueGreen, []action{v2, approve, good}, outcome{Message: "step 1 of 1 is ready; " + half, Pods: pods{"v1": 10, "v2": 10}, Wait: interval},
		},
		"and then goes": {blueGreen, []action{v2, approve, good, good}, outcome{Message: "the release is complete", Pods: all}},
		"a bad green goes instead": {
			blueGreen + rollback, []action{v2, approve, good, bad}, outcome{Message: "aborted, as " + failed + remedy, Pods: back, Stalled: true},
		},
		"a grant does not lift the analysis": {manual + granted, []action{v2, edit("grant: {step: 2}")}, outcome{Message: atFirst + none, Pods: one}},
		"it goes on at the gate": {
			manual + rollback + granted,
			[]action{v2, good, good, bad},
			outcome{Message: "aborted, as " + failed + "; waiting for a new grant or another template", Pods: back, Stalled: true},
		},
		"under a grant, zero replicas hold nobody up": {
			manual + granted, []action{v2, scale(0), edit("grant: {step: 3}")}, outcome{Message: "the release is complete", Pods: pods{}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, play(t, tc.spec, tc.actions)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAPluginsStepIsMeasuredOnceThePluginAgrees(t *testing.T) {
	g := NewWithT(t)
	w := newWorld(t, 10, `analysis: [{name: errors, query: 'errors{hash="{{.PodTemplateHash}}"}', max: "1", successes: 1}]`+"\nonFailure: Rollback\n"+
		canary("{replicas: 1, pause: {duration: 0}}, {replicas: 100%}"))
	w.plugin = &workload.PluginState{Podless: true}
	w.write("v2")
	w.settle(t)
	g.Expect(w.plan.Queries).To(BeEmpty())

	for _, value := range []float64{0, 2} {
		w.plugin.Reached = w.plan.Ensure
		w.settle(t)
		g.Expect(w.rollout.Status.Message).To(HaveSuffix("has 0 of 1 good measurement"))
		measure(value)(t, w)
		w.settle(t)
	}
	g.Expect(w.rollout.Status.Message).To(HavePrefix("aborting, as analysis errors failed at step 2"))
	w.plugin.Reached = w.plan.Ensure
	w.settle(t)
	g.Expect(w.rollout.Status.Message).To(HavePrefix("aborted, as"))
	g.Expect(w.census()).To(Equal(pods{"v1": 10}))
}

func TestRollbackInBatchesRunsNoAnalysis(t *testing.T) {
	w := newWorld(t, 10, `analysis: [{name: errors, query: up, max: "1"}]`+"\n"+canary("{replicas: 50%, pause: {duration: 0}}, {replicas: 100%}"))
	w.traits.RevertsInBatches = true
	w.rollout.Annotations = map[string]string{rollouts.RollbackInBatchAnnotation: "true"}
	for _, revision := range []string{"v2", stableRevision} {
		w.write(revision)
		w.settle(t)
	}
	if message := w.rollout.Status.Message; message != "the release is complete" {
		t.Errorf("it ended with %q", message)
	}
}

func TestOnlyReadyStepsAreMeasured(t *testing.T) {
	w := newWorld(t, 10, `analysis: [{name: errors, query: up, max: "1"}]`+"\n"+canary("{replicas: 2}"))
	w.write("broken")
	w.settle(t)
	if len(w.plan.Queries) > 0 {
		t.Errorf("it asks for %v before the step is ready", w.plan.Queries)
	}
}
