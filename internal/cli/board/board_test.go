package board_test

import (
	"testing"

	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/board/boardtest"
)

// atStep has canary-1 done, eu-1 at a step of its three, and us-1 in a wave that has yet to start.
func atStep(step int32, eu fleet.MemberState) snapshot.Input {
	return boardtest.AtStep(3, step, func(_ int, _ *snapshot.Cluster, report *fleet.AssignmentStatus) { report.State = eu })
}

func TestWaveStates(t *testing.T) {
	adopted := snapshot.Input{FleetRollout: boardtest.Rollout(), Clusters: boardtest.Clusters(3), Assignments: map[string]*fleet.Assignment{}}
	adopted.FleetRollout.Spec.Release = nil
	for name, held := range map[string]string{"canary-1": "", "eu-1": "", "us-1": "5d8f"} {
		adopted.Assignments[name] = &fleet.Assignment{Status: fleet.AssignmentStatus{State: fleet.MemberIdle, Armed: true, Replicas: 4, HeldRevision: held}}
	}
	pausing := atStep(4, fleet.MemberDone)
	pausing.Plans[0].Spec.Waves[1].Pause = &rollouts.Pause{}
	rolledBack := atStep(2, fleet.MemberReturned)
	rolledBack.Gate.Direction, rolledBack.Gate.Group = fleet.DirectionBack, -1
	for _, assignment := range rolledBack.Assignments {
		assignment.Status.State = fleet.MemberReturned
	}

	for name, test := range map[string]struct {
		in      snapshot.Input
		updated int32
		states  []string
	}{
		"adopted, but for a cluster that holds a change": {adopted, 2, []string{"adopted", "adopted", "waiting"}},
		"at the promotion":                 {atStep(4, fleet.MemberProgressing), 1, []string{"done", "promoting", "waiting"}},
		"in the pause after a wave":        {pausing, 2, []string{"done", "done, pausing", "waiting"}},
		"rolled back before the last wave": {rolledBack, 0, []string{"rolled back", "rolled back", "not reached"}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			test.in.FleetRollout.Status = planner.Decide(test.in).Status
			g.Expect(test.in.FleetRollout.Status.Clusters.Updated).To(Equal(test.updated))
			boards := []board.Board{board.Build(test.in)}
			if len(test.in.Plans) > 0 {
				boards = append(boards, board.Build(snapshot.Input{FleetRollout: test.in.FleetRollout}))
			}
			for _, b := range boards {
				var states []string
				for _, wave := range b.Waves {
					states = append(states, wave.State)
				}
				g.Expect(states).To(Equal(test.states))
			}
		})
	}
}

func TestTheTimelineNamesThePauseAfterAWave(t *testing.T) {
	in := atStep(2, fleet.MemberReady)
	in.Plans[0].Status.Decisions = []fleet.TakenDecision{
		{Action: fleet.ActionApprove, Wave: "canary", Step: 3}, {Action: fleet.ActionApprove, Wave: "canary", Step: 4},
	}
	NewWithT(t).Expect(board.Build(in).Timeline[1:]).To(HaveExactElements(
		HaveField("Detail", "step 3 of wave canary"), HaveField("Detail", "the pause after wave canary"),
	))
}
