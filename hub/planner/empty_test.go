package planner

import (
	"slices"
	"testing"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestEmptyWaves(t *testing.T) {
	const approve = "; waiting for approval: kubectl fleetroll approve web -n shop"
	// withTypo has a wave that matches nothing, before or after the wave canary.
	withTypo := func(index int, pause *rollouts.Pause) *fixture {
		return newFleet().edit(func(s *fleet.FleetRolloutSpec) {
			typo := fleet.Wave{Name: "typo", Pause: pause, ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"teir": "canary"}}}
			s.Waves = slices.Insert(s.Waves, index, typo)
		})
	}
	started := func(f *fixture) *fixture { return f.release("v2").apply().report(idle(), "a", "b", "c") }
	pastCanary := func(f *fixture) *fixture { return started(f).apply().report(done(), "a", "b") }
	approval, timed := &rollouts.Pause{}, &rollouts.Pause{Duration: new(int32(60))}

	runCursorCases(t, map[string]cursorCase{
		"the first needs an approval": {
			hub:  started(withTypo(0, nil)),
			gate: forward(0, promotion),
			says: "Paused/AwaitingApproval: wave typo matches no cluster" + approve,
		},
		"which opens the next": {
			hub:  started(withTypo(0, approval)).apply().approve("try-v2", "typo", promotion),
			gate: forward(1, timedStep),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
		},
		"a later one keeps its approval": {
			hub:  pastCanary(withTypo(1, approval)),
			gate: forward(1, promotion),
			says: "Paused/AwaitingApproval: wave typo matches no cluster" + approve,
		},
		"but has nothing to watch in a timed pause": {
			hub:  pastCanary(withTypo(1, timed)),
			gate: forward(2, timedStep),
			says: "Progressing/AwaitingClusters: 0 of 1 clusters are ready at step 1 of wave rest; waiting for c",
		},
		"a later wave with no pods keeps its approval too": {
			hub:  pastCanary(newFleet().edit(func(s *fleet.FleetRolloutSpec) { s.Waves[1].Pause = approval })).report(scaledToZero(done()), "c"),
			gate: forward(1, promotion),
			says: "Paused/AwaitingApproval: wave rest has no pods that could verify the release" + approve,
		},
		"status names one before any release": {
			hub:  withTypo(0, nil).apply().report(idle(), "a", "b", "c"),
			says: "Healthy/Armed: changes to Deployment web are held in 3 clusters; a change there, or to spec.release, starts a release; waves that match no cluster: typo",
		},
		"a splitBy label that no cluster has starts nothing": {
			hub:  newFleet().edit(func(s *fleet.FleetRolloutSpec) { s.Waves[1].SplitBy = "regoin" }).release("v2"),
			says: "Pending/InvalidSpec: spec.waves[1].splitBy: no cluster of the wave, such as c, has the label regoin",
		},
	})
}

func TestZeroReplicas(t *testing.T) {
	oneWave := func() *fixture {
		f := newFleet().edit(func(s *fleet.FleetRolloutSpec) { s.Waves = nil }).release("v2").apply()
		return f.report(scaledToZero(idle()), "a", "b", "c").apply().report(scaledToZero(done()), "a", "b", "c")
	}
	runCursorCases(t, map[string]cursorCase{
		"a release that no pod has run does not end by itself": {
			hub:  oneWave(),
			gate: forward(0, promotion),
			says: "Paused/AwaitingApproval: wave all has no pods that could verify the release; waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"it ends once a cluster has run it": {
			hub:  oneWave().apply().report(done(), "b"),
			gate: forward(1, 0),
			says: "Healthy/Completed: release v2 is complete in 3 clusters; at zero replicas: a, c",
		},
		"or once it is approved, and status says that it has no pod": {
			hub:  oneWave().apply().approve("try-v2", "all", promotion),
			gate: forward(1, 0),
			says: "Healthy/ScaledToZero: no pod runs release v2: it is applied to 3 clusters at zero replicas",
		},
	})
}

func TestAChangeIsWithdrawnBehindAnEmptyWave(t *testing.T) {
	f := adopted().edit(func(s *fleet.FleetRolloutSpec) {
		s.Waves = slices.Insert(s.Waves, 0, fleet.Wave{Name: "typo", ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"teir": "canary"}}})
	}).report(holdingChange("app:v2", "r2"), "a", "b").apply().report(idle(), "a", "b", "c").apply()
	if reason := f.FleetRollout.Status.Reason; reason != fleet.ReasonAwaitingApproval {
		t.Fatalf("at the empty wave the reason is %s", reason)
	}
	if reason := f.report(lackingChange(), "a", "b", "c").apply().FleetRollout.Status.Reason; reason != fleet.ReasonChangeWithdrawn {
		t.Errorf("after a revert the reason is %s", reason)
	}
}
