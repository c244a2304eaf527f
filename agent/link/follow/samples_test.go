package follow

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// analysing has its pods for step 1, and one gate of its own in a phase.
func analysing(phase rollouts.AnalysisPhase) *fixture {
	f := inFlight()
	f.Assignment.Spec.Rollout.Analysis = []rollouts.Analysis{{Query: "up"}}
	f.Rollout.Status.CanaryStatus.Analysis = []rollouts.AnalysisStatus{{Phase: phase}}
	return f
}

func TestOwnAnalysis(t *testing.T) {
	ready := decision{Grant: upTo(1), Phase: state.Applied, Report: fleet.MemberReady, Step: 1}
	measuring := decision{Grant: upTo(1), Phase: state.Applied, Report: fleet.MemberProgressing, Step: 1}
	cases{
		"a member is ready once it has passed":  {analysing(rollouts.AnalysisPassed), ready},
		"and not before":                        {analysing(rollouts.AnalysisMeasuring), measuring},
		"nor while it is inconclusive":          {analysing(rollouts.AnalysisInconclusive), measuring},
		"nor before the engine has begun":       {analysing("").with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Analysis = nil }), measuring},
		"it may take longer than the deadline":  {analysing(rollouts.AnalysisMeasuring).waited(2 * deadline), measuring},
		"zero replicas have nothing to measure": {analysing(rollouts.AnalysisPending).with(func(f *fixture) { f.Workload.Replicas = 0 }), ready},
		"a failed one is the member's failure": {
			analysing(rollouts.AnalysisFailed).with(func(f *fixture) {
				f.Rollout.Status.CanaryStatus.Failure = &rollouts.Failure{Reason: rollouts.ReasonAnalysisFailed, Message: "too many errors"}
			}),
			decision{Grant: abort, Phase: state.Failed, Report: fleet.MemberFailed},
		},
	}.run(t)
}

// asked is ready at step 1, and the Gate names round 7 of a pooled ratio.
func asked() *fixture {
	f := inFlight()
	f.Rollout.Status.CanaryStatus.PodTemplateHash = "abc"
	f.Assignment.Spec.Ratios = []fleet.Analysis{{
		MetricGate: rollouts.MetricGate{Name: "errors"}, Ratio: &fleet.PooledRatio{Bad: "bad_{{.PodTemplateHash}}", Total: "total"},
	}}
	f.Gate.Sampling, f.Results = &fleet.Sampling{FromGroup: 1, Rounds: []int64{7}}, analysis.Results{}
	return f
}

func (f *fixture) hears(query string, values ...float64) *fixture {
	var answer analysis.Result
	for _, value := range values {
		answer.Series = append(answer.Series, analysis.Series{Value: value})
	}
	f.Results[analysis.Query{Source: "default", Expr: query, Round: 7}] = answer
	return f
}

func TestSamples(t *testing.T) {
	type result struct {
		Queries int
		Samples []fleet.Sample
	}
	sample := func(bad, total, err string) []fleet.Sample {
		return []fleet.Sample{{Name: "errors", Round: 7, Bad: bad, Total: total, Error: err}}
	}
	heard := func() *fixture { return asked().hears("bad_abc", 1, 2).hears("total", 40) }
	for name, tc := range map[string]struct {
		member *fixture
		want   result
	}{
		"a round is measured":                         {asked(), result{Queries: 2}},
		"half an answer is not reported":              {asked().hears("total", 40), result{Queries: 2}},
		"series are summed":                           {heard(), result{2, sample("3", "40", "")}},
		"the next round needs new answers":            {heard().with(func(f *fixture) { f.Gate.Sampling.Rounds[0]++ }), result{Queries: 2}},
		"no traffic adds nothing":                     {asked().hears("bad_abc").hears("total"), result{2, sample("0", "0", "")}},
		"a later wave is not asked during a catch-up": {heard().with(func(f *fixture) { f.Gate.Sampling.FromGroup, f.Gate.Sampling.EndGroup = 0, 1 }), result{}},
		"an earlier wave is not asked":                {heard().with(func(f *fixture) { f.Gate.Group, f.Gate.Sampling.FromGroup = 2, 2 }), result{}},
		"pods on their way are not measured":          {heard().engineAt(rollouts.StepUpgrade), result{}},
		"nor is a rollback":                           {heard().rollsBack(1), result{}},
		"a member that is done measures the pods that it runs now": {
			heard().hears("bad_own", 5).open(promotion).remembers(finished).runs("v2").with(func(f *fixture) { f.RunningHash = "own" }), result{2, sample("5", "40", "")},
		},
		"also while another change waits": {
			heard().hears("bad_own", 5).open(promotion).remembers(finished).runs("v2").with(func(f *fixture) {
				f.RunningHash, f.Workload.Hold = "own", &workload.Hold{From: "v2"}
			}), result{2, sample("5", "40", "")},
		},
		"one in mid-release measures its new pods": {heard().with(func(f *fixture) { f.RunningHash = "old" }), result{2, sample("3", "40", "")}},
		"the last sample stays until the next has come": {
			heard().with(func(f *fixture) { f.LastReport.Samples, f.Gate.Sampling.Rounds[0] = sample("3", "40", ""), 8 }), result{2, sample("3", "40", "")},
		},
		"a missing bad count is not zero": {
			asked().hears("bad_abc").hears("total", 40), result{2, sample("0", "40", "ratio.bad matches no series: if that means none, end it with: or vector(0)")},
		},
		"an error is passed on": {
			heard().with(func(f *fixture) {
				f.Results[analysis.Query{Source: "default", Expr: "total", Round: 7}] = analysis.Result{Error: "it is\ndown"}
			}),
			result{2, sample("3", "0", "it is down")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := tc.member.decide()
			if diff := cmp.Diff(tc.want, result{len(plan.Queries), plan.Report.Samples}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAGateWithNoDataIsReportedAtTheDeadline(t *testing.T) {
	for wait, want := range map[time.Duration]fleet.MemberReason{deadline - time.Second: "", deadline: fleet.MemberAnalysisInconclusive} {
		f := analysing(rollouts.AnalysisInconclusive)
		f.Rollout.Status.CanaryStatus.Analysis[0].InconclusiveSince = new(metav1.NewMicroTime(start))
		if got := f.waited(wait).decide().Report; got.Reason != want || got.State != fleet.MemberProgressing {
			t.Errorf("after %s, the report is %+v", wait, got)
		}
	}
}

func TestASourceThatIsDownFailsItsMember(t *testing.T) {
	round := func(number int64, err string) func(*fixture) {
		return func(f *fixture) {
			f.Gate.Sampling.Rounds[0] = number
			for _, query := range []string{"bad_abc", "total"} {
				f.Results[analysis.Query{Source: "default", Expr: query, Round: number}] = analysis.Result{Error: err}
			}
		}
	}
	downFor := func(wait time.Duration) *fixture { return asked().with(round(7, "503")).waited(0).waited(wait) }
	for name, test := range map[string]struct {
		member *fixture
		want   fleet.MemberState
	}{
		"at the deadline":                              {downFor(deadline).with(round(8, "503")), fleet.MemberFailed},
		"not before":                                   {downFor(deadline - time.Second).with(round(8, "503")), fleet.MemberReady},
		"nor while the hub asks for nothing":           {downFor(deadline), fleet.MemberReady},
		"nor at zero replicas, where no sample counts": {downFor(deadline).with(round(8, "503")).with(func(f *fixture) { f.Workload.Replicas = 0 }), fleet.MemberReady},
		"nor if it has no data":                        {downFor(deadline).with(round(8, "")), fleet.MemberReady},
		"nor if it has answered in between":            {downFor(0).with(round(8, "")).waited(0).waited(deadline).with(round(9, "503")), fleet.MemberReady},
	} {
		if got := test.member.decide().Report; got.State != test.want {
			t.Errorf("%s: the report is %+v", name, got)
		}
	}
}
