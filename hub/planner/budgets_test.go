package planner

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// oneWave has a, b and c in wave rest, with settings, and the cursor at a group and a step.
// Earlier groups are done, and all others idle.
func oneWave(group, step int32, settings ...func(*fleet.Wave)) *fixture {
	f := newFleet().edit(func(s *fleet.FleetRolloutSpec) {
		s.Waves = s.Waves[1:]
		for _, set := range settings {
			set(&s.Waves[0])
		}
	}).release("v2").apply().report(idle(), "a", "b", "c")
	for _, g := range f.Plans[0].Spec.Waves[0].Groups[:group] {
		f.report(done(), g.Members...)
	}
	f.Gate = new(forward(group, step))
	return f
}

func maxConcurrent(n int32) func(*fleet.Wave) {
	return func(w *fleet.Wave) { w.MaxConcurrent = new(intstr.FromInt32(n)) }
}

func maxFailed(n int32) func(*fleet.Wave) {
	return func(w *fleet.Wave) { w.MaxFailed = new(intstr.FromInt32(n)) }
}

func maxUnreachable(n int32) func(*fleet.Wave) {
	return func(w *fleet.Wave) { w.MaxUnreachable = new(intstr.FromInt32(n)) }
}

// fromTen opens an hour after the fixture's start.
func fromTen(w *fleet.Wave) {
	w.Windows = []fleet.Window{{From: "10:00", To: "11:00"}}
}

func (f *fixture) suspend(cluster string, suspended bool) *fixture {
	member := f.Clusters[cluster]
	member.Suspended = suspended
	f.Clusters[cluster] = member
	return f
}

func (f *fixture) held(indexes ...int32) *fixture {
	holding(indexes...)(f.Gate)
	return f
}

func TestGroups(t *testing.T) {
	runCursorCases(t, map[string]cursorCase{
		"the next group opens when the one before is done": {
			hub:  oneWave(0, promotion, maxConcurrent(2)).report(done(), "a", "b"),
			gate: forward(1, timedStep),
			says: "Progressing/AwaitingClusters: 0 of 1 clusters are ready at step 1 of wave rest (group 2 of 2); waiting for c",
		},
		"an approval holds for it too": {
			hub:  oneWave(1, approvedStep, maxConcurrent(2)).report(ready(approvedStep), "c").approve("try-v2", "rest", approvedStep),
			gate: forward(1, fullStep),
			says: "Progressing/AwaitingClusters: 0 of 1 clusters are ready at step 3 of wave rest (group 2 of 2); waiting for c",
		},
		"it waits for room while another member catches up": {
			hub:  oneWave(2, 0, maxConcurrent(1)).report(ready(timedStep), "a"),
			says: "Progressing/AwaitingClusters: the next group of wave rest would exceed its maxConcurrent of 1; waiting for a to finish",
		},
	})
}

func TestBudgets(t *testing.T) {
	const twoGoOn = "Progressing/AwaitingClusters: 0 of 2 clusters are done in wave rest; waiting for a and 1 other"
	aAndB := func(settings ...func(*fleet.Wave)) *fixture {
		return oneWave(0, fullStep, settings...).report(ready(fullStep), "a", "b")
	}
	withoutC := gateWith(forward(0, promotion), holding(2))

	runCursorCases(t, map[string]cursorCase{
		"a failure within maxFailed is held": {hub: aAndB(maxFailed(1)).report(failed(fleet.MemberFailed), "c"), gate: withoutC, says: twoGoOn},
		"one more rolls the fleet back": {
			hub:  aAndB(maxFailed(1)).held(2).report(failed(fleet.MemberFailed), "b", "c"),
			gate: gateWith(back(0, 1), holding(2)),
			says: "RollingBack/ClusterFailed: release v2 is rolling back because b failed: pods crash; wave rest is waiting for a and 2 others",
		},
		"so does a wave that fails whole, whatever its budget": {
			hub:  aAndB(maxFailed(3)).report(failed(fleet.MemberFailed), "a", "b", "c"),
			gate: back(0, 1),
			says: "RollingBack/ClusterFailed: release v2 is rolling back because a failed: pods crash; wave rest is waiting for a and 2 others",
		},
		"a suspended cluster is outside the budget": {hub: aAndB().report(failed(fleet.MemberFailed), "c").suspend("c", true), gate: withoutC, says: twoGoOn},
		"also once it is resumed, until it has heard of that": {
			hub:  aAndB().report(failed(fleet.MemberFailed), "c").suspend("c", true).apply().suspend("c", false),
			says: twoGoOn,
		},
		"so is one without pods": {hub: aAndB().report(scaledToZero(idle()), "c").cut("c"), gate: withoutC, says: twoGoOn},
		"and one without the workload, under Skip": {
			hub: aAndB().report(fleet.AssignmentStatus{State: fleet.MemberBlocked, Reason: fleet.MemberWorkloadMissing}, "c").
				edit(func(s *fleet.FleetRolloutSpec) { s.OnMissingWorkload = fleet.MissingWorkloadSkip }),
			gate: withoutC,
			says: twoGoOn,
		},
		"an unreachable cluster is left behind in the write that passes it": {hub: aAndB(maxUnreachable(1)).cut("c"), gate: withoutC, says: twoGoOn},
		"and not before": {
			hub:  oneWave(0, approvedStep, maxUnreachable(1)).report(ready(approvedStep), "a", "b").cut("c"),
			says: "Paused/AwaitingApproval: all clusters but c (unreachable) are ready at step 2 of wave rest; waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"one that was left behind still uses the budget": {
			hub:  aAndB(maxUnreachable(1)).held(2).cut("c").cut("b"),
			says: "Progressing/AwaitingClusters: 1 of 2 clusters are ready at step 3 of wave rest; waiting for b (unreachable)",
		},
		"a wave is never left behind whole": {
			hub:  aAndB(maxUnreachable(3)).cut("a").cut("b").cut("c"),
			says: "Progressing/AwaitingClusters: 0 of 3 clusters are ready at step 3 of wave rest; waiting for a (unreachable) and 2 others",
		},
		"nor passed when the rest of it is suspended": {
			hub:  aAndB(maxUnreachable(1)).held(2).cut("c").suspend("a", true).suspend("b", true),
			gate: gateWith(forward(0, fullStep), holding(0, 1, 2)),
			says: "Paused/WaveUnproven: wave rest needs one cluster to verify the release, and has lost c; skip them, or start again: kubectl fleetroll retry web -n shop",
		},
		"an only wave that is suspended whole needs an approval, as its members would catch up without any": {
			hub:  aAndB().suspend("a", true).suspend("b", true).suspend("c", true),
			gate: gateWith(forward(0, promotion), holding(0, 1, 2)),
			says: "Paused/AwaitingApproval: wave rest has no pods that could verify the release; waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"a suspended later wave is passed over": {
			hub:  releasing(0, promotion).report(done(), "a", "b").cut("c").suspend("c", true),
			gate: gateWith(forward(2, 0), holding(2)),
			says: "Healthy/Partial: release v2 is complete in 2 clusters; left out: c",
		},
	})
}

func TestWindows(t *testing.T) {
	const opens = "Progressing/AwaitingClusters: 0 of 3 clusters are ready at step 1 of wave rest; waiting for a and 2 others"
	runCursorCases(t, map[string]cursorCase{
		"a wave waits for its window": {
			hub:  oneWave(0, 0, fromTen),
			says: "Progressing/AwaitingWindow: step 1 of wave rest is waiting for its window, which opens at 2030-01-01T10:00:00Z",
			wait: time.Hour,
		},
		"and opens with it": {hub: oneWave(0, 0, fromTen).after(time.Hour), gate: forward(0, timedStep), says: opens},
		"or when expedited": {
			hub: oneWave(0, 0, fromTen).decide(fleet.ActionExpedite), gate: gateWith(forward(0, timedStep), func(g *fleet.GateSpec) { g.Expedited = true }), says: opens,
		},
		"each step needs it, and a pause that is over stays so": {
			hub:  oneWave(0, timedStep, fromTen).report(ready(timedStep), "a", "b", "c").apply().after(2 * time.Hour),
			says: "Progressing/AwaitingWindow: step 2 of wave rest is waiting for its window, which opens at 2030-01-02T10:00:00Z",
			wait: 23 * time.Hour,
		},
		"but not a promotion that changes no pod": {
			hub:  oneWave(0, fullStep, fromTen).report(ready(fullStep), "a", "b", "c"),
			gate: forward(0, promotion),
			says: "Progressing/AwaitingClusters: 0 of 3 clusters are done in wave rest; waiting for a and 2 others",
		},
		"nor a rollback": {
			hub:  oneWave(0, timedStep, fromTen).report(failed(fleet.MemberReturned), "a", "b", "c"),
			gate: back(-1, 1),
			says: "RolledBack/ClusterFailed: release v2 was rolled back because a failed: pods crash",
		},
	})
}
