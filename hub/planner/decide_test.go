package planner

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// cursorCase is a hub, the Gate that it should write if any, and what it should say.
type cursorCase struct {
	hub  *fixture
	gate fleet.GateSpec
	// says is "phase/reason: message".
	says string
	wait time.Duration
}

func runCursorCases(t *testing.T, cases map[string]cursorCase) {
	t.Helper()
	for name, want := range cases {
		t.Run(name, func(t *testing.T) {
			changes := Decide(want.hub.Input)
			got := cursorCase{says: string(changes.Status.Phase) + "/" + changes.Status.Reason + ": " + changes.Status.Message, wait: changes.RequeueAfter}
			if changes.Gate != nil {
				// TestSerial covers the serial.
				got.gate = *changes.Gate
				got.gate.Serial = 0
			}
			want.hub = nil
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(cursorCase{})); diff != "" {
				t.Errorf("decision (-want +got):\n%s", diff)
			}
		})
	}
}

func gateWith(gate fleet.GateSpec, change func(*fleet.GateSpec)) fleet.GateSpec {
	change(&gate)
	return gate
}

func pausedGate(gate *fleet.GateSpec) { gate.Paused = true }

func TestBeforeTheFirstStep(t *testing.T) {
	runCursorCases(t, map[string]cursorCase{
		"adoption waits for every live cluster": {
			hub:  newFleet().apply().report(idle(), "a", "b"),
			says: "Pending/AwaitingClusters: waiting for c (no report yet) to hold changes to Deployment web",
		},
		"adoption names an unreachable cluster, and does not wait for it": {
			hub:  newFleet().apply().report(idle(), "a", "b").cut("c"),
			says: "Healthy/Armed: changes to Deployment web are held in 2 clusters; a change there, or to spec.release, starts a release; out of reach: c",
		},
		"adoption names a blocked cluster": {
			hub:  newFleet().apply().report(saying(fleet.MemberBlocked, "no workload"), "b"),
			says: "Pending/ClusterBlocked: cannot adopt b (no workload)",
		},
		"a selector that matches nothing starts nothing": {
			hub:  newFleet().deselect("a").deselect("b").deselect("c").release("v2"),
			says: "Pending/NoClusters: spec.clusterSelector matches none of the fleet's 3 clusters",
		},
		"waves that match nothing start nothing": {
			hub:  newFleet().remove("a").remove("b").edit(func(s *fleet.FleetRolloutSpec) { s.Waves = s.Waves[:1] }).release("v2"),
			says: "Pending/NoClusters: no wave matches any selected cluster, such as c",
		},
		"a release begins with a wait for every report": {
			hub:  newFleet().release("v2"),
			gate: forward(0, 0),
			says: "Pending/AwaitingClusters: release v2 is about to start; waiting for a (no report yet) and 2 others",
			wait: startupWait,
		},
		"a silent cluster of a later wave holds nothing after the startup wait": {
			hub:  releasing(0, 0).report(fleet.AssignmentStatus{}, "c").after(startupWait),
			gate: forward(0, timedStep),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
		},
		"a blocked cluster in any wave keeps the first one closed": {
			hub:  releasing(0, 0).report(saying(fleet.MemberBlocked, "no such container"), "c"),
			says: "Pending/ClusterBlocked: release v2 cannot start in c (no such container)",
		},
	})
}

func TestDeletedPlanStartsNothing(t *testing.T) {
	lost := func() *fixture {
		return returning(-1).with(func(f *fixture) { f.Plans = nil })
	}
	changes := Decide(lost().Input)
	if diff := cmp.Diff(Changes{Status: changes.Status}, changes); diff != "" || changes.Status.Reason != fleet.ReasonPlanDeleted || changes.Status.Release != "v2" {
		t.Errorf("status is %+v, and writes are (-want +got):\n%s", changes.Status, diff)
	}
	if Decide(lost().release("v3").Input).NewPlan == nil {
		t.Error("a release with a new id does not start")
	}
	if Decide(lost().with(func(f *fixture) { clear(f.Assignments) }).Input).NewPlan != nil {
		t.Error("the release starts again once no Assignment names it")
	}
}

func TestGoingForward(t *testing.T) {
	const (
		waitsForB = "Progressing/AwaitingClusters: 1 of 2 clusters are ready at step 2 of wave canary; waiting for b "
		soaking   = "Progressing/Soaking: all clusters are ready at step 1 of wave canary; pausing until 2030-01-01T09:01:00Z"
		approval  = "Paused/AwaitingApproval: all clusters are ready at step 2 of wave canary; waiting for approval: kubectl fleetroll approve web -n shop"
		restOpens = "Progressing/AwaitingClusters: 0 of 1 clusters are ready at step 1 of wave rest; waiting for c"
	)
	atApproval := func() *fixture { return releasing(0, approvedStep).report(ready(approvedStep), "a", "b") }
	approved := func() *fixture { return atApproval().approve("try-v2", "canary", approvedStep) }
	atSoak := func() *fixture { return releasing(0, timedStep).report(ready(timedStep), "a", "b") }

	runCursorCases(t, map[string]cursorCase{
		"one slow cluster holds its wave": {
			hub:  approved().report(saying(fleet.MemberProgressing, "pod x is unschedulable"), "b"),
			says: waitsForB + "(pod x is unschedulable)",
		},
		"a report on an earlier generation opens nothing": {
			hub:  approved().with(func(f *fixture) { f.Assignments["b"].Generation++ }),
			says: waitsForB + "(no report yet)",
		},
		"a report on another attempt opens nothing": {
			hub:  approved().with(func(f *fixture) { f.Assignments["b"].Status.Attempt = "try-v1" }),
			says: waitsForB + "(no report yet)",
		},
		"a report whose Lease has expired opens nothing": {
			hub:  approved().cut("b"),
			says: waitsForB + "(unreachable)",
		},
		"a missing Assignment is not ready": {
			hub:  approved().with(func(f *fixture) { delete(f.Assignments, "b") }),
			says: waitsForB + "(no report yet)",
		},
		"a timed pause starts when the wave is ready": {
			hub:  atSoak(),
			gate: gateWith(forward(0, timedStep), func(g *fleet.GateSpec) { g.PauseStartTime = new(metav1.NewMicroTime(start)) }),
			says: soaking,
			wait: time.Minute,
		},
		"a timed pause holds until its time is up": {
			hub:  atSoak().apply().after(59 * time.Second),
			says: soaking,
			wait: time.Second,
		},
		"a timed pause ends by itself": {
			hub:  atSoak().apply().after(time.Minute),
			gate: forward(0, approvedStep),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 2 of wave canary; waiting for a and 1 other",
		},
		"an approval of another attempt, wave or step opens nothing": {
			hub:  atApproval().approve("try-v1", "canary", approvedStep).approve("try-v2", "rest", approvedStep).approve("try-v2", "canary", timedStep),
			says: approval,
		},
		"one approval moves the whole wave": {
			hub:  approved(),
			gate: forward(0, fullStep),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 3 of wave canary; waiting for a and 1 other",
		},
		"spec.paused outweighs an approval": {
			hub:  approved().edit(func(s *fleet.FleetRolloutSpec) { s.Paused = true }),
			gate: gateWith(forward(0, approvedStep), pausedGate),
			says: "Paused/PausedBySpec: release v2 is paused until spec.paused is cleared",
		},
		"the next wave waits for the promotion": {
			hub:  releasing(0, fullStep).report(ready(fullStep), "a", "b"),
			gate: forward(0, promotion),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are done in wave canary; waiting for a and 1 other",
		},
		"a wave that runs the release already is passed in one write": {
			hub:  releasing(0, timedStep).report(done(), "a", "b"),
			gate: forward(1, timedStep),
			says: restOpens,
		},
		"a first wave without pods proves nothing, and needs an approval": {
			hub:  releasing(0, timedStep).report(scaledToZero(done()), "a", "b"),
			gate: forward(0, promotion),
			says: "Paused/AwaitingApproval: wave canary has no pods that could verify the release; waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"an earlier wave that is unwell holds a later one": {
			hub:  releasing(1, timedStep).report(ready(timedStep), "c").report(saying(fleet.MemberProgressing, "too few pods"), "a"),
			says: "Progressing/AwaitingClusters: all clusters are ready at step 1 of wave rest; waiting for a (too few pods) of an earlier wave",
		},
		"a blocked cluster keeps its wave closed": {
			hub:  releasing(1, 0).report(saying(fleet.MemberBlocked, "no workload"), "c"),
			says: "Progressing/ClusterBlocked: wave rest cannot start in c (no workload)",
		},
		"a removed cluster is held in the write that passes it": {
			hub:  releasing(0, promotion).report(done(), "a").remove("b"),
			gate: gateWith(forward(1, timedStep), func(g *fleet.GateSpec) { g.Hold(1) }),
			says: restOpens,
		},
		"the last wave completes the release": {
			hub:  releasing(1, promotion).report(done(), "c"),
			gate: forward(2, 0),
			says: "Healthy/Completed: release v2 is complete in 3 clusters",
		},
		"a release without a removed cluster is partial": {
			hub:  releasing(1, timedStep).remove("c"),
			gate: gateWith(forward(2, 0), func(g *fleet.GateSpec) { g.Hold(2) }),
			says: "Healthy/Partial: release v2 is complete in 2 clusters; waves that match no cluster: rest",
		},
		"a lost Gate does not start a completed release again": {
			hub:  completed().with(func(f *fixture) { f.Gate = nil }),
			gate: forward(2, 0),
			says: "Healthy/Completed: release v2 is complete in 3 clusters",
		},
		"a retry that was restored with the hub is no answer to a member that is ahead": {
			hub:  approved().report(saying(fleet.MemberAhead, ""), "c").decide(fleet.ActionRetry),
			says: "Pending/AwaitingClusters: another attempt is about to start",
		},
		"a member that is ahead stops every write to the Gate": {
			hub:  approved().report(saying(fleet.MemberAhead, ""), "c").remove("b"),
			says: "Paused/ClusterAhead: the hub seems restored from an older copy, says c; check spec.release, and then: kubectl fleetroll retry web -n shop",
		},
	})
}

func TestRollingBack(t *testing.T) {
	const (
		rollingBack = "RollingBack/ClusterFailed: release v2 is rolling back because c failed: pods crash; "
		rolledBack  = "RolledBack/ClusterFailed: release v2 was rolled back because c failed: pods crash"
	)
	returned := saying(fleet.MemberReturned, "")
	cFails := func() *fixture { return releasing(1, timedStep).report(failed(fleet.MemberFailed), "c") }

	runCursorCases(t, map[string]cursorCase{
		"a failure rolls the last wave back first": {
			hub:  cFails(),
			gate: back(1, 2),
			says: rollingBack + "wave rest is waiting for c",
		},
		"spec.paused does not stop that": {
			hub:  cFails().edit(func(s *fleet.FleetRolloutSpec) { s.Paused = true }),
			gate: back(1, 2),
			says: rollingBack + "wave rest is waiting for c",
		},
		"onFailure Pause waits for a person": {
			hub:  cFails().edit(func(s *fleet.FleetRolloutSpec) { s.OnFailure = rollouts.FailurePolicyPause }),
			gate: gateWith(forward(1, timedStep), pausedGate),
			says: "Paused/ClusterFailed: c failed: pods crash; waiting for a person to skip it, retry, or roll back: kubectl fleetroll abort web -n shop",
		},
		"a failure is not one of the next attempt": {
			hub:  cFails().cut("c").release("v3").apply().report(idle(), "a", "b"),
			gate: gateWith(forward(0, timedStep), func(g *fleet.GateSpec) { g.Attempt = "try-v3" }),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
		},
		"a wave that was never opened is passed at once": {
			hub:  releasing(0, timedStep).report(failed(fleet.MemberFailed), "a"),
			gate: back(0, 1),
			says: "RollingBack/ClusterFailed: release v2 is rolling back because a failed: pods crash; wave canary is waiting for a and 1 other",
		},
		"a member of an opened wave may yet begin, so being idle is not being back": {
			hub:  returning(1).apply().report(idle(), "c"),
			says: rollingBack + "wave rest is waiting for c",
		},
		"the cursor descends once a wave is back": {
			hub:  returning(1).report(failed(fleet.MemberReturned), "c"),
			gate: back(0, 2),
			says: rollingBack + "wave canary is waiting for a and 1 other",
		},
		"an unreachable member is waited for": {
			hub: returning(0).report(failed(fleet.MemberReturned), "c").report(returned, "a").cut("b"),
			says: rollingBack + "wave canary has more silent clusters than its maxUnreachable of 0; waiting for b (unreachable), " +
				"or for: kubectl fleetroll skip web -n shop -l fleetroll.io/cluster=b",
		},
		"and passed within maxUnreachable": {
			hub:  returning(0).with(leaving(1)).report(failed(fleet.MemberReturned), "c").report(returned, "a").cut("b"),
			gate: back(-1, 2),
			says: rolledBack + "; out of reach: b",
		},
		"a member that was passed is named until it is back": {
			hub:  returning(-1).apply().report(returned, "a", "c").report(saying(fleet.MemberStuck, "no nodes"), "b"),
			says: rolledBack + "; still rolling back: b",
		},
		"a stuck member is passed, and fails the rollback": {
			hub:  returning(0).report(returned, "a").report(saying(fleet.MemberStuck, "no nodes"), "b"),
			gate: back(-1, 2),
			says: "Failed/RollbackStuck: not every cluster met the deadline for rolling back release v2, which was rolled back because c failed: pods crash; waiting for b (no nodes)",
		},
	})
}

func TestSerial(t *testing.T) {
	at := func(serial int64) func(*fixture) { return func(f *fixture) { f.Gate.Serial = serial } }
	ahead := func(serial int64) *fixture {
		return releasing(0, timedStep).with(at(7)).report(fleet.AssignmentStatus{State: fleet.MemberAhead, Serial: serial}, "b")
	}
	told := func(f *fixture) { f.apply() }
	for name, test := range map[string]struct {
		hub  *fixture
		want int64
	}{
		"starts at 1":               {newFleet().release("v2"), 1},
		"rises with each write":     {releasing(0, 0).with(at(7)), 8},
		"leaps in the next attempt": {releasing(0, timedStep).with(at(7)).release("v3"), serialStride + 1},
		"leaps for an attempt that never got a Gate": {
			releasing(0, timedStep).with(func(f *fixture) {
				stored := f.Gate
				f.release("v3").apply().Gate = stored
			}).release("v4"), 2*serialStride + 1,
		},
		"is not used up by one report": {ahead(1e15).with(told).release("v3"), maxLead + serialStride + 1},
		"overtakes a member that is ahead, in an attempt that a person starts after being told": {
			ahead(3*serialStride + 40).with(told).release("v3"), 4*serialStride + 1,
		},
		"stays behind it in an attempt that the restored copy was about to start": {
			ahead(3*serialStride + 40).release("v3"), serialStride + 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if gate := Decide(test.hub.Input).Gate; gate == nil || gate.Serial != test.want {
				t.Errorf("the Gate is %+v, want serial %d", gate, test.want)
			}
		})
	}
}

func TestARestoredReleaseIsOlderThanAny(t *testing.T) {
	for identity, isRestored := range map[string]bool{"": false, "OWN/another-uid": true, "shop/other/another-uid": false} {
		hub := newFleet().release("v2")
		rollout := hub.FleetRollout
		rollout.Annotations = map[string]string{fleet.IdentityAnnotation: strings.Replace(identity, "OWN", rollout.Namespace+"/"+rollout.Name, 1)}
		if serial := Decide(hub.Input).NewPlan.ReleaseSerial; (serial == fleet.RestoredReleaseSerial) != isRestored {
			t.Errorf("with the identity %q, the release has the serial %d", identity, serial)
		}
	}
}

func TestAPauseCountsOnlyUnbrokenReadiness(t *testing.T) {
	restarted := ready(timedStep)
	restarted.Reason = fleet.MemberPauseRestarted
	afterStepPause := func() *fixture {
		return releasing(0, timedStep).report(ready(timedStep), "a", "b").apply().after(time.Minute).report(restarted, "b")
	}
	inWavePause := func() *fixture {
		f := releasing(0, promotion).report(done(), "a", "b")
		f.Plans[0].Spec.Waves[0].Pause = &rollouts.Pause{Duration: new(int32(60))}
		return f.apply().after(50 * time.Second)
	}
	interrupted := func(reason fleet.MemberReason) *fixture {
		short := saying(fleet.MemberProgressing, "")
		short.Reason = reason
		return inWavePause().report(short, "b").apply().report(done(), "b").apply()
	}
	for name, test := range map[string]struct {
		hub         *fixture
		group, step int32
	}{
		"a step waits for a member whose pause began anew": {afterStepPause(), 0, timedStep},
		"until that is over":              {afterStepPause().apply().report(ready(timedStep), "b"), 0, approvedStep},
		"or someone approves early":       {afterStepPause().approve("try-v2", "canary", timedStep), 0, approvedStep},
		"a wave's pause ends by itself":   {inWavePause().after(10 * time.Second), 1, 1},
		"also if a cluster has scaled up": {interrupted("").after(10 * time.Second), 1, 1},
		"begins anew after a crash":       {interrupted(fleet.MemberPauseRestarted).after(59 * time.Second), 0, promotion},
		"and then ends":                   {interrupted(fleet.MemberPauseRestarted).after(time.Minute), 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			if gate := test.hub.apply().Gate; gate.Group != test.group || gate.Step != test.step {
				t.Errorf("the cursor is at group %d, step %d, want %d, %d", gate.Group, gate.Step, test.group, test.step)
			}
		})
	}
}
