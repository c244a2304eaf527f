package planner

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

const gateInterval = 10 * time.Second

var (
	errorGate = rollouts.MetricGate{Name: "errors", Max: "0.05", Interval: "10s", Successes: 2}
	queried   = fleet.Analysis{MetricGate: errorGate, Query: `errors{cluster=~"{{.Clusters}}",version="{{.Release}}"}`}
	unlisted  = fleet.Analysis{MetricGate: errorGate, Query: "errors"}
	pooled    = fleet.Analysis{MetricGate: errorGate, Ratio: &fleet.PooledRatio{Bad: "bad", Total: "total", MinTotal: 100}}
)

// gated has wave canary ready at a step, under a fleet gate. The wave has a pause of a minute.
func gated(gate fleet.Analysis, step int32) *fixture {
	f := newFleet().edit(func(s *fleet.FleetRolloutSpec) {
		s.Analysis, s.Waves[0].Pause = []fleet.Analysis{gate}, &rollouts.Pause{Duration: new(int32(60))}
	})
	f.release("v2").apply().report(idle(), "c").report(ready(step), "a", "b")
	if step == promotion {
		f.report(done(), "a", "b")
	}
	f.Gate = new(forward(0, step))
	return f.apply()
}

// measured answers the hub's query when it is next due.
func (f *fixture) measured(values ...float64) *fixture {
	if len(Decide(f.Input).Queries) == 0 {
		f.after(gateInterval)
	}
	f.Results = analysis.Results{}
	for _, probe := range Decide(f.Input).Queries {
		var answer analysis.Result
		for _, value := range values {
			answer.Series = append(answer.Series, analysis.Series{Value: value})
		}
		f.Results[probe] = answer
	}
	return f.after(time.Millisecond).apply()
}

// sampled has some clusters answer the Gate's round.
func (f *fixture) sampled(bad, total string, clusters ...string) *fixture {
	for _, cluster := range clusters {
		f.Assignments[cluster].Status.Samples = []fleet.Sample{{Name: "errors", Round: f.Gate.Sampling.Rounds[0], Bad: bad, Total: total}}
	}
	return f.after(time.Millisecond).apply()
}

func (f *fixture) nextRound() *fixture {
	return f.after(gateInterval).apply()
}

func TestFleetGates(t *testing.T) {
	const (
		atFull      = "Progressing/AwaitingAnalysis: all clusters are ready at step 3 of wave canary; analysis errors "
		atTimed     = "Progressing/AwaitingAnalysis: all clusters are ready at step 1 of wave canary; analysis errors "
		promoting   = "Progressing/AwaitingClusters: 0 of 2 clusters are done in wave canary"
		rollingBack = "RollingBack/AnalysisFailed: release v2 is rolling back because analysis errors "
		unsure      = "Progressing/AnalysisInconclusive: all clusters are ready at step 3 of wave canary; analysis errors is inconclusive: "
		noCounts    = unsure + "b: "
	)
	hostile := func(bad, total string) *fixture {
		return gated(pooled, fullStep).sampled("0", "500", "a").sampled(bad, total, "b")
	}
	starved := func() *fixture { return gated(queried, fullStep).measured().after(10 * time.Minute).measured() }
	withoutB := func() *fixture {
		f := gated(unlisted, timedStep)
		f.Plans[0].Spec.Waves[0].MaxUnreachable = 1
		return f.report(idle(), "b").cut("b")
	}
	withoutData := saying(fleet.MemberProgressing, "")
	withoutData.Reason = fleet.MemberAnalysisInconclusive
	pausesOnFailure := func(s *fleet.FleetRolloutSpec) { s.OnFailure = rollouts.FailurePolicyPause }

	for name, tc := range map[string]struct {
		hub  *fixture
		says string
	}{
		"a query holds the step":         {gated(queried, fullStep).measured(0), atFull + "has 1 of 2 good measurements"},
		"until it has passed":            {gated(queried, fullStep).measured(0).measured(0), promoting},
		"a bad value rolls all back":     {gated(queried, fullStep).measured(0.5), rollingBack + "failed at step 3: 0.5 is above the max of 0.05"},
		"or pauses, by onFailure":        {gated(queried, fullStep).edit(pausesOnFailure).measured(0.5).measured(0), "Paused/AnalysisFailed: analysis errors failed at step 3"},
		"even while it is paused":        {gated(queried, fullStep).decide(fleet.ActionPause).measured(0.5), rollingBack},
		"no data pauses at the deadline": {starved(), "Paused/AnalysisInconclusive: analysis errors was inconclusive for 600s"},
		"and goes on once there is some": {starved().measured(0).measured(0), promoting},
		"a member's own gate pauses too": {gated(queried, fullStep).report(withoutData, "b"), "Paused/AnalysisInconclusive: an analysis has had no data past the deadline in b"},
		"but not for a member's sake":    {gated(queried, fullStep).cut("b").measured().after(10 * time.Minute).measured(), "Progressing/AwaitingClusters: 1 of 2"},
		"nor does it pass without it":    {gated(queried, fullStep).cut("b").measured(0).measured(0).join("b", "canary"), atFull + "has 0 of 2"},
		"a pass is in doubt after that":  {gated(queried, timedStep).measured(0).measured(0).cut("b").apply().join("b", "canary"), atTimed + "needs a fresh measurement"},
		"a member that is admitted late is measured in full": {
			gated(unlisted, timedStep).report(idle(), "b").suspend("b", true).apply().measured(0).measured(0).
				report(idle(), "b").suspend("b", false).apply().report(idle(), "b").apply().report(ready(timedStep), "b").measured(0),
			atTimed + "has 1 of 2",
		},
		"so is one that was out of reach before it was ready": {
			withoutB().measured(0).measured(0).join("b", "canary").apply().report(ready(timedStep), "b").measured(0),
			atTimed + "has 1 of 2",
		},
		"so is a wave that starts over": {
			gated(unlisted, timedStep).measured(0).measured(0).suspend("a", true).suspend("b", true).apply().report(idle(), "a", "b").
				suspend("a", false).suspend("b", false).apply().report(idle(), "a", "b").apply().report(ready(timedStep), "a", "b").apply().measured(0),
			atTimed + "has 1 of 2",
		},
		"an approval does not lift it": {
			gated(queried, approvedStep).approve("try-v2", "canary", approvedStep).measured(0), "Progressing/AwaitingAnalysis: all clusters are ready at step 2",
		},
		"nor does expediting":       {gated(queried, promotion).decide(fleet.ActionExpedite).measured(0), "Progressing/AwaitingAnalysis: all clusters are done in wave canary"},
		"the pause runs beside it":  {gated(queried, timedStep).measured(0).measured(0), "Progressing/Soaking: all clusters are ready at step 1 of wave canary; pausing until 2030-01-01T09:01:00Z"},
		"it watches a wave's pause": {gated(queried, promotion).measured(0).measured(0).measured(0.5), rollingBack + "failed in the pause after wave canary"},
		"each step counts anew": {
			gated(queried, approvedStep).approve("try-v2", "canary", approvedStep).measured(0).measured(0).report(ready(fullStep), "a", "b").apply(), atFull + "has 0 of 2",
		},
		"zero pods prove nothing, and hold nothing": {
			gated(queried, promotion).report(scaledToZero(done()), "a", "b"), "Paused/AwaitingApproval: wave canary has no pods",
		},

		"a pool judges the sums": {
			gated(pooled, fullStep).sampled("6", "60", "a").sampled("1", "40", "b"), rollingBack + "failed at step 3: 0.07 is above the max of 0.05 (7 of 100 in 2 clusters)",
		},
		"and not the mean of ratios": {gated(pooled, fullStep).sampled("1", "2", "a").sampled("0", "98", "b"), atFull + "has 1 of 2"},
		"too little traffic is no data": {
			gated(pooled, fullStep).sampled("0", "49", "a", "b"), unsure + "no data: the total is 98 in 2 clusters, below the minTotal of 100",
		},
		"a round waits for every member": {gated(pooled, fullStep).sampled("0", "500", "a"), atFull + "has 0 of 2"},
		"and names a silent one":         {gated(pooled, fullStep).sampled("0", "500", "a").after(time.Minute), unsure + "no data: no sample has come from b"},
		"but for none at zero replicas":  {gated(pooled, fullStep).report(scaledToZero(ready(fullStep)), "b").sampled("0", "500", "a"), atFull + "has 1 of 2"},
		"a sample counts once":           {gated(pooled, fullStep).sampled("0", "500", "a", "b").nextRound().nextRound(), atFull + "has 1 of 2"},
		"even if the clock jumps back": {
			gated(pooled, fullStep).after(-time.Hour).sampled("0", "500", "a", "b").nextRound().nextRound(), atFull + "has 0 of 2",
		},
		"two rounds pass": {gated(pooled, fullStep).sampled("0", "500", "a", "b").nextRound().sampled("0", "500", "a", "b"), promoting},
		"a sample of the step before is old news": {
			gated(pooled, fullStep).sampled("0", "500", "a", "b").nextRound().sampled("0", "500", "a", "b").with(func(f *fixture) {
				f.Assignments["a"].Status.State, f.Assignments["b"].Status.State = fleet.MemberDone, fleet.MemberDone
			}).after(time.Millisecond).apply(),
			"Progressing/AwaitingAnalysis: all clusters are done in wave canary; analysis errors has 0 of 2",
		},
		"so is one that a stopped hub finds later": {
			gated(pooled, fullStep).after(time.Hour).sampled("0", "500", "a", "b"), atFull + "has 0 of 2",
		},
		"NaN is no count":      {hostile("NaN", "1"), noCounts + `"NaN" of "1" are not counts`},
		"nor is a negative":    {hostile("-9", "1"), noCounts},
		"nor a huge total":     {hostile("0", "1e300"), noCounts},
		"nor nothing":          {hostile("", ""), noCounts},
		"bad is at most total": {hostile("1e9", "1"), atFull + "has 1 of 2"},
	} {
		t.Run(name, func(t *testing.T) {
			status := Decide(tc.hub.Input).Status
			NewWithT(t).Expect(string(status.Phase) + "/" + status.Reason + ": " + status.Message).To(HavePrefix(tc.says))
		})
	}
}

func TestFleetQueryNamesTheWaveAndShowsItsValues(t *testing.T) {
	g, f := NewWithT(t), gated(queried, fullStep)
	const sent = `errors{cluster=~"(a|b)",version="v2"}`
	g.Expect(Decide(f.Input).Queries).To(ConsistOf(HaveField("Expr", sent)))
	g.Expect(f.measured(0.01).measured(0.5).apply().FleetRollout.Status.Analysis).To(ConsistOf(And(
		HaveField("Query", sent),
		HaveField("Phase", rollouts.AnalysisFailed),
		HaveField("Measurements", HaveExactElements(HaveField("Value", "0.01"), HaveField("Value", "0.5"))),
	)))
	g.Expect(Decide(f.Input).Queries).To(BeEmpty(), "a rollback runs no analysis")
}

func TestNothingIsMeasuredBeforeTheGroupIsReady(t *testing.T) {
	f := gated(queried, fullStep)
	f.Plans[0].Status.Analysis = nil
	NewWithT(t).Expect(Decide(f.report(saying(fleet.MemberProgressing, ""), "b").Input).Queries).To(BeEmpty())
}

func TestAWaveOutOfReachIsNotPassedUnmeasured(t *testing.T) {
	f := gated(queried, promotion)
	wave := &f.Plans[0].Spec.Waves[0]
	wave.Groups, wave.MaxUnreachable = []fleet.Group{{Members: []string{"a"}}, {Members: []string{"b"}}}, 2
	f.Gate = new(forward(1, promotion))
	f.cut("a").cut("b").apply().measured().after(time.Hour).measured()
	NewWithT(t).Expect(Decide(f.Input).Status).To(HaveField("Reason", fleet.ReasonAnalysisInconclusive))
	f.measured(0).measured(0)
	NewWithT(t).Expect(Decide(f.Input).Status.Message).To(HaveSuffix("until a cluster of the wave that has pods is reachable"))
}

func TestAFailureWithinTheBudgetLeavesThePoolToTheRest(t *testing.T) {
	g, f := NewWithT(t), gated(pooled, fullStep)
	f.Plans[0].Spec.Waves[0].MaxFailed = 1
	failure := saying(fleet.MemberFailed, "")
	failure.Failure = "analysis own failed at step 3"
	f.sampled("400", "500", "b").report(failure, "b").apply()
	g.Expect(f.Gate.Holds(1)).To(BeTrue())

	g.Expect(f.sampled("0", "500", "a").Gate.Step).To(Equal(fullStep))
	g.Expect(f.nextRound().sampled("0", "500", "a").Gate.Step).To(Equal(promotion))
	g.Expect(f.FleetRollout.Status.Clusters.Failed).To(BeEquivalentTo(1))
	g.Expect(f.report(failure, "a").apply().Gate.Direction).To(Equal(fleet.DirectionBack), "a second is past it")
}

func TestABadTemplateStalls(t *testing.T) {
	for field, edit := range map[string]func(*fleet.FleetRolloutSpec){
		"spec.analysis[0].query": func(s *fleet.FleetRolloutSpec) {
			s.Analysis = []fleet.Analysis{{MetricGate: errorGate, Query: "{{.PodTemplateHash}}"}}
		},
		"spec.analysis[0].ratio.total": func(s *fleet.FleetRolloutSpec) {
			s.Analysis = []fleet.Analysis{{MetricGate: errorGate, Ratio: &fleet.PooledRatio{Bad: "bad", Total: "{{.Wave}}"}}}
		},
		"spec.rollout.analysis[0].query": func(s *fleet.FleetRolloutSpec) {
			s.Rollout.Analysis = []rollouts.Analysis{{MetricGate: errorGate, Query: "{{.Namespace"}}
		},
	} {
		t.Run(field, func(t *testing.T) {
			g, changes := NewWithT(t), Decide(newFleet().edit(edit).release("v2").Input)
			g.Expect(changes.NewPlan).To(BeNil())
			g.Expect(changes.Status.Message).To(HavePrefix(field + ": Invalid value"))
			g.Expect(meta.IsStatusConditionTrue(changes.Status.Conditions, fleet.ConditionStalled)).To(BeTrue())
		})
	}
}

func TestAMemberCatchesUpUnderTheFleetsGates(t *testing.T) {
	// leftBehind has b excluded, and back.
	leftBehind := func(gate fleet.Analysis, group, step int32) *fixture {
		f := gated(gate, promotion).report(done(), "a", "c").report(idle(), "b")
		f.Gate = new(gateWith(forward(group, step), holding(1)))
		return f
	}
	admitted := func(gate fleet.Analysis) *fixture {
		return leftBehind(gate, 2, 0).apply().report(done(), "a", "c").report(idle(), "b").apply()
	}
	at := func(step int32, gate fleet.Analysis) *fixture {
		f := admitted(gate)
		f.Gate.Step = step
		return f.report(ready(step), "b").apply()
	}
	afterRollback := func() *fixture {
		behind := saying(fleet.MemberReturned, "")
		behind.Behind = true
		f := admitted(queried).release("v3").apply().decide(fleet.ActionAbort).apply().apply().report(behind, "b").apply().apply()
		return f.report(idle(), "b").apply().report(ready(timedStep), "b").apply()
	}
	for name, want := range map[string]struct {
		hub  *fixture
		step int32
	}{
		"not while the attempt runs":     {leftBehind(queried, 1, timedStep).report(saying(fleet.MemberProgressing, ""), "c").apply(), 0},
		"it gets the first step alone":   {admitted(queried), timedStep},
		"which the gate holds":           {at(timedStep, queried).after(time.Minute).measured(0), timedStep},
		"and the timed pause":            {at(timedStep, queried).measured(0).measured(0), timedStep},
		"until both have passed":         {at(timedStep, queried).after(time.Minute).measured(0).measured(0), approvedStep},
		"an approval is taken as given":  {at(approvedStep, queried).measured(0).measured(0), fullStep},
		"the last step is measured too":  {at(fullStep, queried).measured(0), fullStep},
		"before the promotion":           {at(fullStep, queried).measured(0).measured(0), promotion},
		"a bad value takes it out":       {at(timedStep, queried).measured(0.5).report(idle(), "b").apply(), 0},
		"so does its silence":            {at(timedStep, queried).cut("b").apply(), 0},
		"its wave makes up the minTotal": {at(approvedStep, pooled).sampled("0", "60", "a", "b").nextRound().sampled("0", "60", "a", "b"), fullStep},
		"also after a later rollback":    {afterRollback().after(time.Minute).measured(0).measured(0), approvedStep},
	} {
		t.Run(name, func(t *testing.T) {
			f := want.hub
			if step := f.Gate.For("try-v2").OpenStep(*f.Assignments["b"].Spec.Seat, fullStep); step != want.step {
				t.Errorf("step %d is open to it: %s", step, f.FleetRollout.Status.Message)
			}
		})
	}
}
