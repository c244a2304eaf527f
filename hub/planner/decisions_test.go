package planner

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/history"
)

func (f *fixture) skip(tier string) *fixture {
	return f.add(fleet.DecisionSpec{
		Action: fleet.ActionSkip, Attempt: f.Plans[len(f.Plans)-1].Spec.Attempt,
		ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": fleet.LabelValue(tier)}},
	})
}

// undoing has started the attempt "undo" after v2 was completed.
func undoing() *fixture {
	f := completed().decide(fleet.ActionUndo).apply()
	f.FreshAttempt = "undo"
	return f.apply()
}

func TestAnUndoIsNoNewerThanTheLastRelease(t *testing.T) {
	f := completed()
	f.Plans[0].Spec.ReleaseSerial = 7
	f.decide(fleet.ActionUndo).apply().FreshAttempt = "undo"
	if serial := Decide(f.Input).NewPlan.ReleaseSerial; serial != 7 {
		t.Errorf("the undo has the serial %d, and a retry of it would keep that", serial)
	}
}

func TestDecisionsSteer(t *testing.T) {
	const (
		paused    = "Paused/PausedByDecision: release v2 was paused by alice; waiting for: kubectl fleetroll resume web -n shop"
		stepOpens = "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 2 of wave canary; waiting for a and 1 other"
	)
	soaked := func() *fixture {
		return releasing(0, timedStep).report(ready(timedStep), "a", "b").apply().after(time.Minute)
	}
	nobody := &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": "none"}}
	expedited := func(g *fleet.GateSpec) { g.Expedited = true }

	runCursorCases(t, map[string]cursorCase{
		"a pause opens no step": {
			hub: releasing(0, 0).decide(fleet.ActionPause), gate: gateWith(forward(0, 0), pausedGate), says: paused,
		},
		"and holds when its Decision is deleted": {
			hub: soaked().decide(fleet.ActionPause).apply().with(func(f *fixture) { f.Decisions = nil }), says: paused,
		},
		"a resume ends it": {
			hub: soaked().decide(fleet.ActionPause).apply().decide(fleet.ActionResume), gate: forward(0, approvedStep), says: stepOpens,
		},
		"an abort rolls back, whatever is paused": {
			hub:  releasing(1, timedStep).decide(fleet.ActionPause).decide(fleet.ActionAbort),
			gate: back(1, 2),
			says: "RollingBack/Aborted: release v2 is rolling back because alice aborted it; wave rest is waiting for c",
		},
		"an abort that is on record outweighs a cursor that reached the end meanwhile": {
			hub:  releasing(1, timedStep).decide(fleet.ActionAbort).apply().with(func(f *fixture) { f.Gate = new(forward(2, 0)) }),
			gate: back(1, 2),
			says: "RollingBack/Aborted: release v2 is rolling back because alice aborted it; wave rest is waiting for c",
		},
		"and a retry that cannot start does not keep it from being taken": {
			hub:  releasing(1, timedStep).decide(fleet.ActionRetry).apply().edit(func(s *fleet.FleetRolloutSpec) { s.Waves = []fleet.Wave{{Name: "none", ClusterSelector: nobody}} }).decide(fleet.ActionAbort),
			gate: back(1, 2),
			says: "RollingBack/Aborted: release v2 is rolling back because alice aborted it; wave rest is waiting for c",
		},
		"a skip gets past a failure, even if the cluster is relabelled": {
			hub: releasing(0, timedStep).join("b", "odd").report(ready(timedStep), "a").report(failed(fleet.MemberFailed), "b").
				edit(func(s *fleet.FleetRolloutSpec) { s.OnFailure = rollouts.FailurePolicyPause }).apply().skip("odd").apply().join("b", "canary").after(time.Minute),
			gate: gateWith(forward(0, approvedStep), holding(1)),
			says: "Progressing/AwaitingClusters: 0 of 1 clusters are ready at step 2 of wave canary; waiting for a",
		},
		"a skip can name one cluster": {
			hub: releasing(0, timedStep).add(fleet.DecisionSpec{
				Action: fleet.ActionSkip, Attempt: "try-v2", ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{fleet.ClusterLabel: "b"}},
			}),
			gate: gateWith(forward(0, timedStep), holding(1)),
			says: "Progressing/AwaitingClusters: 0 of 1 clusters are ready at step 1 of wave canary; waiting for a",
		},
		"a skipped first wave needs an approval": {
			hub:  releasing(0, timedStep).skip("canary"),
			gate: gateWith(forward(0, promotion), holding(0, 1)),
			says: "Paused/AwaitingApproval: wave canary has no pods that could verify the release; waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"a skip gets a rollback past a cluster": {
			hub:  returning(1).skip("rest"),
			gate: back(0, 2),
			says: "RollingBack/ClusterFailed: release v2 is rolling back because c failed: pods crash; wave canary is waiting for a and 1 other",
		},
		"an expedite lifts a timed pause": {
			hub: releasing(0, timedStep).report(ready(timedStep), "a", "b").decide(fleet.ActionExpedite), gate: gateWith(forward(0, approvedStep), expedited), says: stepOpens,
		},
		"but not an approval": {
			hub:  releasing(0, approvedStep).report(ready(approvedStep), "a", "b").decide(fleet.ActionExpedite),
			gate: gateWith(forward(0, approvedStep), expedited),
			says: "Paused/AwaitingApproval: all clusters are ready at step 2 of wave canary; waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"an undo rolls the last wave back first": {
			hub:  undoing().report(saying(fleet.MemberReturned, ""), "c"),
			gate: gateWith(back(0, 2), func(g *fleet.GateSpec) { g.Attempt, g.PauseStartTime = "undo", new(metav1.NewMicroTime(start)) }),
			says: "RollingBack/Undone: release v2 is rolling back because alice undid it; wave canary is waiting for a (no report yet) and 1 other",
			wait: 10 * time.Minute,
		},
		"and passes a member that never answers at the deadline, within maxUnreachable": {
			hub:  undoing().with(leaving(1)).report(saying(fleet.MemberReturning, ""), "a", "b").after(10 * time.Minute),
			gate: gateWith(back(0, 2), func(g *fleet.GateSpec) { g.Attempt = "undo" }),
			says: "RollingBack/Undone: release v2 is rolling back because alice undid it; wave canary is waiting for a and 1 other",
		},
	})
}

func TestRefusals(t *testing.T) {
	undone := func() *fixture {
		return undoing().report(saying(fleet.MemberReturned, ""), "a", "b", "c").apply().apply()
	}
	for want, hub := range map[string]*fixture{
		"release v2 has completed: undo it instead":                                                   completed().decide(fleet.ActionAbort),
		"release v2 has completed: set spec.paused to stop the next one":                              completed().decide(fleet.ActionPause),
		"release v2 is in flight: abort it instead":                                                   releasing(0, timedStep).decide(fleet.ActionUndo),
		"release v2 has been rolled back":                                                             returning(1).decide(fleet.ActionPause),
		"release v2 is paused already, by alice":                                                      releasing(0, timedStep).decide(fleet.ActionPause).decide(fleet.ActionPause),
		"release v2 was not paused by a Decision":                                                     releasing(0, timedStep).decide(fleet.ActionResume),
		"release v2 is paused by spec.paused, which only an edit can clear":                           releasing(0, 0).edit(func(s *fleet.FleetRolloutSpec) { s.Paused = true }).decide(fleet.ActionResume),
		"no release has completed":                                                                    returning(-1).decide(fleet.ActionUndo),
		"the hub seems restored from an older copy, whose history is not the members': retry instead": completed().report(saying(fleet.MemberAhead, ""), "a").apply().decide(fleet.ActionUndo),

		"the spec is invalid":               returning(-1).edit(breakSteps).decide(fleet.ActionRetry),
		"another attempt is about to start": completed().decide(fleet.ActionUndo).decide(fleet.ActionRetry),
		"release v2 was undone, and members keep no baseline before the present one": undone().decide(fleet.ActionUndo),
		"the selector matches no cluster of the release that is not skipped already": releasing(0, timedStep).skip("rest").skip("rest"),
	} {
		t.Run(want, func(t *testing.T) {
			if got := Decide(hub.Input).Status.LastDecision; got == nil || got.Refusal != want || got.By != "alice" {
				t.Errorf("the last Decision is %+v", got)
			}
		})
	}
}

func TestARefusedUndoNeverFires(t *testing.T) {
	hub := releasing(1, promotion).decide(fleet.ActionUndo).apply().report(done(), "c").apply().apply().apply()
	if len(hub.Plans) != 1 || hub.Plans[0].Status.Outcome != fleet.OutcomeCompleted {
		t.Errorf("the Plans are %+v", hub.Plans)
	}
}

func TestPastTheLimitOnlyAWayOutIsTaken(t *testing.T) {
	hub := releasing(0, timedStep)
	for range history.MaxDecisions {
		hub.decide(fleet.ActionResume)
	}
	if status := hub.decide(fleet.ActionPause).apply().FleetRollout.Status; status.Phase == fleet.PhasePaused || status.LastDecision.Refusal == "" {
		t.Errorf("status is %s, after %+v", status.Phase, status.LastDecision)
	}
	if phase := hub.decide(fleet.ActionAbort).apply().FleetRollout.Status.Phase; phase != fleet.PhaseRollingBack || len(hub.Plans[0].Status.Decisions) != history.MaxDecisions+1 {
		t.Errorf("status is %s, with %d Decisions on record", phase, len(hub.Plans[0].Status.Decisions))
	}
}

// outcomes gives the history as "release outcome".
func (f *fixture) outcomes() (history []string) {
	for _, plan := range f.Plans {
		history = append(history, plan.Spec.Release.ID+" "+string(plan.Status.Outcome))
	}
	return history
}

// next stores a Decision, starts attempt of this name, and makes one more pass.
func (f *fixture) next(action fleet.Action, attempt string) *fixture {
	f.decide(action).apply().FreshAttempt = attempt
	return f.apply().apply()
}

// complete takes the latest attempt to its end.
func (f *fixture) complete() *fixture {
	return f.apply().report(done(), "a", "b", "c").apply().apply().report(done(), "a", "b", "c")
}

// fail has the latest attempt fail, and every cluster return.
func (f *fixture) fail() *fixture {
	return f.apply().report(failed(fleet.MemberReturned), "a", "b", "c").apply().apply().report(failed(fleet.MemberReturned), "a", "b", "c")
}

func TestHistory(t *testing.T) {
	for name, test := range map[string]struct {
		hub  *fixture
		want []string
	}{
		"a retry starts the same release once": {returning(-1).next(fleet.ActionRetry, "again").apply(), []string{"v2 RolledBack", "v2 "}},
		"a new release outweighs a retry":      {returning(-1).decide(fleet.ActionRetry).release("v3").apply().apply(), []string{"v2 RolledBack", "v3 "}},
		"an abort that comes with a new release still counts": {
			releasing(1, timedStep).decide(fleet.ActionAbort).release("v3").apply(), []string{"v2 RolledBack", "v3 "},
		},
		"an earlier release that is named again is new": {
			completed().release("v3").complete().release("v2").with(func(f *fixture) { f.FreshAttempt = "again" }).apply(), []string{"v2 Completed", "v3 Completed", "v2 "},
		},
		"an undo marks the release, and the spec does not start it again": {undoing().apply(), []string{"v2 RolledBack", "v2 "}},
		"after a rollback it undoes the release before": {
			completed().release("v3").fail().next(fleet.ActionUndo, "undo").apply(), []string{"v2 RolledBack", "v3 RolledBack", "v2 "},
		},
		"and from every attempt at that release": {
			completed().release("v3").complete().next(fleet.ActionRetry, "again").complete().next(fleet.ActionUndo, "undo"),
			[]string{"v2 Completed", "v3 RolledBack", "v3 RolledBack", "v3 "},
		},
		"an undo goes before a release that comes with it": {
			completed().decide(fleet.ActionUndo).release("v3").apply().with(func(f *fixture) { f.FreshAttempt = "undo" }).apply().release("v3").apply(),
			[]string{"v2 RolledBack", "v2 RolledBack", "v3 "},
		},
		"a retry follows a deleted Plan": {
			returning(-1).apply().decide(fleet.ActionRetry).with(func(f *fixture) { f.Plans, f.FreshAttempt = nil, "again" }).apply(), []string{"v2 "},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, test.hub.outcomes()); diff != "" {
				t.Errorf("history (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTheLastCompletedPlanNeverExpires(t *testing.T) {
	hub := completed()
	for i := range 2 * historyLimit {
		hub.release("bad" + string(rune('a'+i))).fail()
	}
	if history := hub.outcomes(); len(history) != historyLimit+1 || history[0] != "v2 Completed" {
		t.Errorf("the history is %v", history)
	}
	if outcome := hub.next(fleet.ActionUndo, "undo").Assignments["a"].Spec.OutcomeOf("try-v2"); outcome != fleet.OutcomeRolledBack {
		t.Errorf("after an undo, members are told that v2 is %q", outcome)
	}
}
