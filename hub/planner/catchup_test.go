package planner

import (
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// endedWithout has completed v2 under a fleet gate, in all but some clusters. Those are suspended.
// Besides a, b and c it has e in wave rest, and d and f in a wave between the two.
func endedWithout(absent ...string) *fixture {
	f := newFleet().join("d", "edge").join("f", "edge").join("e", "rest").edit(func(s *fleet.FleetRolloutSpec) {
		edge := fleet.Wave{Name: "edge", ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": "edge"}}}
		s.Analysis, s.Waves = []fleet.Analysis{queried}, slices.Insert(s.Waves, 1, edge)
	})
	f.release("v2").apply()
	f.Gate = new(forward(3, 0))
	for _, cluster := range absent {
		f.suspend(cluster, true).held(f.Assignments[cluster].Spec.Seat.Index)
	}
	for range 3 {
		f.report(done(), "a", "b", "c", "d", "e", "f").report(idle(), absent...).apply()
	}
	return f
}

// resumed has a cluster return, and ask to be admitted.
func (f *fixture) resumed(cluster string) *fixture {
	return f.suspend(cluster, false).report(idle(), cluster).apply().report(idle(), cluster).apply()
}

// starved has a cluster ready at the first step for a whole deadline, with no data.
func (f *fixture) starved(cluster string) *fixture {
	return f.report(ready(timedStep), cluster).apply().measured().after(10 * time.Minute).measured()
}

// passing takes a cluster through the steps with good measurements.
func (f *fixture) passing(cluster string) *fixture {
	for step := timedStep; step < promotion; step++ {
		f.report(ready(step), cluster).apply().after(time.Minute).measured(0).measured(0)
	}
	return f.report(done(), cluster).apply()
}

func TestACatchUpWithNoData(t *testing.T) {
	type steps = map[string]int32
	stalled := func() *fixture { return endedWithout("b", "d", "e").resumed("b").starved("b") }
	setAside := func() *fixture { return stalled().resumed("d").report(idle(), "b").apply() }
	ownGate := saying(fleet.MemberProgressing, "")
	ownGate.Reason = fleet.MemberAnalysisInconclusive
	skip := func(f *fixture) *fixture {
		only := &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{fleet.ClusterLabel: "b"}}
		return f.add(fleet.DecisionSpec{Action: fleet.ActionSkip, Attempt: f.Gate.Attempt, ClusterSelector: only}).apply()
	}
	afterRollback := func() *fixture {
		behind := saying(fleet.MemberReturned, "")
		behind.Behind = true
		f := endedWithout("b").resumed("b").release("v3").apply().decide(fleet.ActionAbort).apply().apply().report(behind, "b").apply().apply()
		return f.report(idle(), "b").apply().starved("b")
	}
	const inconclusive, partial = fleet.ReasonAnalysisInconclusive, fleet.ReasonPartial

	for name, test := range map[string]struct {
		hub    *fixture
		reason string
		// open has the clusters that are unfinished and have a step, with that step.
		open steps
	}{
		"holds within the deadline":         {endedWithout("b", "d").resumed("b").report(ready(timedStep), "b").apply().measured().resumed("d"), partial, steps{"b": timedStep}},
		"stalls at it, and keeps its pods":  {stalled(), inconclusive, steps{"b": timedStep}},
		"goes on once there is data":        {stalled().measured(0).measured(0), partial, steps{"b": approvedStep}},
		"ends by a skip":                    {skip(stalled()), partial, steps{}},
		"or a suspension":                   {stalled().suspend("b", true).apply(), partial, steps{}},
		"gives its turn to another wave":    {setAside(), inconclusive, steps{"d": timedStep}},
		"but not while paused":              {stalled().edit(func(s *fleet.FleetRolloutSpec) { s.Paused = true }).resumed("d"), inconclusive, steps{"b": timedStep}},
		"gets it back afterwards":           {setAside().passing("d"), partial, steps{"b": timedStep}},
		"or if that has no data either":     {setAside().starved("d"), inconclusive, steps{"b": timedStep}},
		"after a third that waits":          {setAside().resumed("e").starved("d"), inconclusive, steps{"e": timedStep}},
		"can be skipped while it waits":     {skip(setAside()), partial, steps{"d": timedStep}},
		"is not taken for one that was cut": {endedWithout("b", "d").resumed("b").resumed("d").cut("b").apply().join("b", "canary").apply(), partial, steps{"d": timedStep}},
		"stalls for a cluster's own gate":   {endedWithout("b", "d").resumed("b").report(ownGate, "b").apply(), inconclusive, steps{"b": timedStep}},
		"which gives up its turn too":       {endedWithout("b", "d").resumed("b").report(ownGate, "b").resumed("d"), inconclusive, steps{"d": timedStep}},
		"leaves a rollback its reason":      {afterRollback(), fleet.ReasonAborted, steps{"b": timedStep}},
		"and ends by a skip there too":      {skip(afterRollback()), fleet.ReasonAborted, steps{}},
	} {
		t.Run(name, func(t *testing.T) {
			g, f, open := NewWithT(t), test.hub, steps{}
			for cluster, assignment := range f.Assignments {
				if assignment.Spec.Attempt == "try-v2" && assignment.Status.State != fleet.MemberDone {
					open[cluster] = f.Gate.For("try-v2").OpenStep(*assignment.Spec.Seat, fullStep)
				}
			}
			maps.DeleteFunc(open, func(_ string, step int32) bool { return step == 0 })
			status := f.FleetRollout.Status
			g.Expect(open).To(Equal(test.open), status.Message)
			g.Expect(status.Reason).To(Equal(test.reason), status.Message)
			g.Expect(meta.IsStatusConditionTrue(status.Conditions, fleet.ConditionStalled)).To(Equal(test.reason != partial))
			if test.reason == inconclusive {
				g.Expect(status.Blockers[0].Cluster).To(BeElementOf("b", "d"))
			}
		})
	}

	t.Run("a retry starts a new attempt", func(t *testing.T) {
		f := stalled().decide(fleet.ActionRetry).apply()
		f.FreshAttempt = "again"
		NewWithT(t).Expect(f.apply().Gate).To(And(HaveField("Attempt", "again"), HaveField("Measured", BeEmpty())))
	})
}
