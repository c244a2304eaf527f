package planner

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// partial has completed v2 without b and c, which are back, idle and held.
func partial(settings ...func(*fleet.Wave)) *fixture {
	f := oneWave(0, 0, settings...).report(done(), "a")
	f.Gate = new(forward(int32(len(f.Plans[0].Spec.Waves[0].Groups)), 0))
	return f.held(1, 2).cut("b").cut("c").apply().join("b", "rest").join("c", "rest").report(done(), "a").report(idle(), "b", "c")
}

func TestAdmissions(t *testing.T) {
	const complete = "Healthy/Partial: release v2 is complete in 1 cluster; "
	counting := func(joiners int32) func(*fleet.GateSpec) {
		return func(g *fleet.GateSpec) { g.Latecomers = joiners }
	}
	restartedForLateJoiner := func() *fixture {
		return releasing(0, timedStep).suspend("a", true).suspend("b", true).join("d", "canary").apply().apply().
			report(idle(), "d").report(saying(fleet.MemberBlocked, "no access"), "c").apply()
	}

	runCursorCases(t, map[string]cursorCase{
		"members that return catch up": {hub: partial(), gate: forward(1, 0), says: complete + "catching up with v2: b, c"},
		"within maxConcurrent": {
			hub:  partial(maxConcurrent(1)),
			gate: gateWith(forward(3, 0), holding(2)),
			says: complete + "catching up with v2: b; waiting to catch up with v2: c (wave rest is at its maxConcurrent)",
		},
		"even if the report of the one in flight is old": {
			hub:  partial(maxConcurrent(1)).apply(),
			says: complete + "catching up with v2: b; waiting to catch up with v2: c (wave rest is at its maxConcurrent)",
		},
		"and within the window": {
			hub:  partial(fromTen),
			says: complete + "waiting to catch up with v2: b, c (the window of wave rest opens at 2030-01-01T10:00:00Z)",
			wait: time.Hour,
		},
		"not while paused": {
			hub:  partial().decide(fleet.ActionPause),
			gate: gateWith(gateWith(forward(1, 0), holding(1, 2)), pausedGate),
			says: complete + "waiting to catch up with v2: b, c (the FleetRollout is paused)",
		},
		"which also stops those on their way": {
			hub:  partial().apply().decide(fleet.ActionPause),
			gate: gateWith(forward(1, 0), pausedGate),
			says: complete + "catching up with v2: b, c (the FleetRollout is paused)",
		},
		"a failure after the end rolls nobody back, and past the budget admits nobody": {
			hub:  partial().report(failed(fleet.MemberIdle), "b"),
			says: complete + "failed, and left until a retry or the next release: b; waiting to catch up with v2: c (more clusters have failed than maxFailed allows)",
		},
		"the release is complete once all have caught up": {
			hub: partial().apply().report(done(), "b", "c"), says: "Healthy/Completed: release v2 is complete in 3 clusters",
		},
		"a late joiner is held from the start": {
			hub:  releasing(0, timedStep).join("d", "canary"),
			gate: gateWith(gateWith(forward(0, timedStep), holding(3)), counting(1)),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
		},
		"it joins the group in flight, whose pause starts anew": {
			hub:  releasing(0, timedStep).report(ready(timedStep), "a", "b").join("d", "canary").apply().apply().report(idle(), "d"),
			gate: gateWith(forward(0, timedStep), counting(1)),
			says: "Progressing/AwaitingClusters: 2 of 3 clusters are ready at step 1 of wave canary; waiting for d",
		},
		"but not before its wave opens": {
			hub:  releasing(0, timedStep).join("d", "rest").apply().apply().report(idle(), "d"),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
		},
		"a wave that had lost all its members starts over when they return": {
			hub: releasing(0, timedStep).suspend("a", true).suspend("b", true).apply().report(idle(), "a", "b").
				suspend("a", false).suspend("b", false),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
			gate: forward(0, timedStep),
		},
		"a late joiner that it starts over for stays, though its first step has to wait": {
			hub:  restartedForLateJoiner(),
			says: "Pending/ClusterBlocked: release v2 cannot start in c (no access)",
		},
		"but makes room for a planned member that returns": {
			hub:  restartedForLateJoiner().suspend("a", false).apply().report(idle(), "a"),
			gate: gateWith(gateWith(gateWith(forward(0, 0), holding(1, 3)), counting(1)), func(g *fleet.GateSpec) { g.Opened = 1 }),
			says: "Pending/ClusterBlocked: release v2 cannot start in c (no access)",
		},
		"the attempt does not end while a member catches up": {
			hub:  releasing(1, promotion).report(done(), "c").report(ready(timedStep), "b"),
			says: "Progressing/AwaitingClusters: all clusters are done in wave rest; waiting for b of an earlier wave",
		},
	})
}

func TestALateJoinerGetsTheSettingsThatThePlanLacks(t *testing.T) {
	hub := completed().edit(func(s *fleet.FleetRolloutSpec) {
		selector := fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": "cn"}}
		s.Waves = append([]fleet.Wave{{Name: "cn", ClusterSelector: &selector, Steps: s.Rollout.Strategy.Canary.Steps[2:]}}, s.Waves...)
		s.Overrides = []fleet.Override{{ClusterSelector: selector, Differences: fleet.Differences{ImageRewrites: []fleet.ImageRewrite{{From: "shop/", To: "cn/"}}}}}
	}).join("d", "cn").apply().edit(func(s *fleet.FleetRolloutSpec) { s.Overrides = nil }).apply()

	spec := hub.Assignments["d"].Spec
	if *spec.Seat != (fleet.Seat{Group: 1, Index: 3, Latecomer: 1}) || spec.Release.Images["app"] != "cn/web:v2" || len(spec.Rollout.Strategy.Canary.Steps) != 1 {
		t.Errorf("the Assignment is %+v", spec)
	}
}

func TestCatchingUpAfterARollback(t *testing.T) {
	behind := saying(fleet.MemberReturned, "")
	behind.Behind = true
	hub := partial(maxFailed(1)).report(failed(fleet.MemberIdle), "c").cut("b").apply().release("v3").fail().join("b", "rest").report(behind, "b", "c")

	attempts := func() []string {
		return []string{hub.Assignments["a"].Spec.Attempt, hub.Assignments["b"].Spec.Attempt, hub.Assignments["c"].Spec.Attempt}
	}
	hub.apply().apply()
	if diff := cmp.Diff([]string{"try-v3", "try-v2", "try-v3"}, attempts()); diff != "" {
		t.Errorf("only the member that was away should follow v2, and not the one that failed it (-want +got):\n%s", diff)
	}
	seat := *hub.Assignments["b"].Spec.Seat
	if step := hub.Gate.For("try-v2").OpenStep(seat, fullStep); step != 0 {
		t.Errorf("step %d is open before its report", step)
	}
	status := hub.report(idle(), "b").apply().FleetRollout.Status
	if step := hub.Gate.For("try-v2").OpenStep(seat, fullStep); step != promotion || status.Phase != fleet.PhaseRolledBack {
		t.Errorf("step %d is open, and status is %s: %s", step, status.Phase, status.Message)
	}
}

func TestAMemberLetsGoOfOneWorkloadBeforeItGetsAnother(t *testing.T) {
	hub := newFleet().apply().edit(func(s *fleet.FleetRolloutSpec) {
		other := s.Rollout.WorkloadRef
		other.Name = "other"
		s.Overrides = []fleet.Override{{Differences: fleet.Differences{WorkloadRef: &other}}}
	}).apply().apply()
	if spec := hub.Assignments["a"].Spec; !spec.Withdrawn || spec.Rollout.WorkloadRef.Name != "web" {
		t.Errorf("the Assignment is %+v", spec)
	}
	delete(hub.Assignments, "a")
	if spec := hub.apply().Assignments["a"].Spec; spec.Withdrawn || spec.Rollout.WorkloadRef.Name != "other" {
		t.Errorf("the next Assignment is %+v", spec)
	}
}

func TestNoMemberCatchesUpWithAnotherWorkload(t *testing.T) {
	behind := saying(fleet.MemberReturned, "")
	behind.Behind = true
	hub := completed().edit(func(s *fleet.FleetRolloutSpec) { s.Rollout.WorkloadRef.Name = "other" }).release("v3").
		with(func(f *fixture) { clear(f.Assignments) }).fail().report(behind, "c").apply()
	if written := Decide(hub.Input).Assignments; len(written) > 0 {
		t.Errorf("it writes %v", summarize(written))
	}
}
