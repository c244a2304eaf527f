package planner

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// summarize gives each Assignment as its attempt, position, number of steps and history.
func summarize(specs map[string]fleet.AssignmentSpec) map[string]string {
	summaries := map[string]string{}
	for cluster, spec := range specs {
		summaries[cluster] = fmt.Sprintf("%q position=%v steps=%d %v", spec.Attempt, spec.Seat, len(spec.Rollout.Strategy.Canary.Steps), spec.History)
		if spec.Withdrawn {
			summaries[cluster] = fmt.Sprint("withdrawn ", spec.History)
		}
	}
	return summaries
}

func breakSteps(spec *fleet.FleetRolloutSpec) {
	spec.Rollout.Strategy.Canary.Steps = nil
}

func TestAssignments(t *testing.T) {
	for name, test := range map[string]struct {
		hub  *fixture
		want map[string]string
	}{
		"adoption gives each selected cluster one, with no attempt": {
			hub:  newFleet().deselect("b"),
			want: map[string]string{"a": `"" position=<nil> steps=3 []`, "c": `"" position=<nil> steps=3 []`},
		},
		"a release places each member, with its wave's steps": {
			hub: newFleet().release("v2").edit(func(s *fleet.FleetRolloutSpec) { s.Waves[1].Steps = s.Rollout.Strategy.Canary.Steps[2:] }),
			want: map[string]string{
				"a": `"try-v2" position=&{0 0 0} steps=3 []`, "b": `"try-v2" position=&{0 1 0} steps=3 []`, "c": `"try-v2" position=&{1 2 0} steps=1 []`,
			},
		},
		"opening a step writes none": {
			hub: releasing(0, 0),
		},
		"the Plan is frozen against labels and steps": {
			hub: releasing(0, timedStep).deselect("a").join("c", "canary").
				edit(func(s *fleet.FleetRolloutSpec) { s.Rollout.Strategy.Canary.Steps = s.Rollout.Strategy.Canary.Steps[1:] }),
		},
		"a late joiner gets its position once its bit is stored": {
			hub:  releasing(0, timedStep).join("d", "canary").apply(),
			want: map[string]string{"d": `"try-v2" position=&{0 3 1} steps=3 []`},
		},
		"and none before": {
			hub:  releasing(0, timedStep).join("d", "canary"),
			want: map[string]string{"d": `"try-v2" position=<nil> steps=3 []`},
		},
		"a removed cluster is withdrawn at once": {
			hub:  releasing(0, timedStep).remove("b"),
			want: map[string]string{"b": "withdrawn []"},
		},
		"a deselected cluster is withdrawn when the attempt has ended": {
			hub:  completed().deselect("b"),
			want: map[string]string{"b": "withdrawn [{try-v2 Completed}]"},
		},
		"a withdrawn member still learns how its attempt ended": {
			hub: returning(0).remove("b").apply().report(saying(fleet.MemberReturned, ""), "a").apply(),
			want: map[string]string{
				"a": `"try-v2" position=&{0 0 0} steps=3 [{try-v2 RolledBack}]`,
				"b": "withdrawn [{try-v2 RolledBack}]",
				"c": `"try-v2" position=&{1 2 0} steps=3 [{try-v2 RolledBack}]`,
			},
		},
		"an invalid spec withdraws nobody": {
			hub: completed().edit(breakSteps),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, summarize(Decide(test.hub.Input).Assignments), cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("Assignments (-want +got):\n%s", diff)
			}
		})
	}
}

func TestWithdrawTellsHowTheAttemptEnded(t *testing.T) {
	for outcome, hub := range map[fleet.Outcome]*fixture{
		fleet.OutcomeSuperseded: releasing(1, timedStep),
		fleet.OutcomeRolledBack: returning(1),
		fleet.OutcomeCompleted:  releasing(2, 0),
	} {
		t.Run(string(outcome), func(t *testing.T) {
			withdrawn := fmt.Sprintf("withdrawn [{try-v2 %s}]", outcome)
			if diff := cmp.Diff(map[string]string{"a": withdrawn, "b": withdrawn, "c": withdrawn}, summarize(Withdraw(hub.Input))); diff != "" {
				t.Errorf("Assignments (-want +got):\n%s", diff)
			}
		})
	}
}

func TestAnInvalidSpecStillHolds(t *testing.T) {
	type spec = fleet.FleetRolloutSpec
	badGate := rollouts.MetricGate{Name: "errors", Max: "1%"}
	badWindow := func(s *spec) { s.Waves[0].Windows = []fleet.Window{{TimeZone: "Mars/Olympus"}} }
	route := func(service string) []rollouts.TrafficRouting {
		return []rollouts.TrafficRouting{{Service: service, Gateway: &rollouts.GatewayRouting{HTTPRouteName: "web"}}}
	}
	inRest := func(differences fleet.Differences) func(*spec) {
		return func(s *spec) {
			s.Overrides = []fleet.Override{{ClusterSelector: fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": "rest"}}, Differences: differences}}
		}
	}
	const plain, routed = "web, 0 routes", "web, 1 routes"
	all := func(holds string) map[string]string { return map[string]string{"a": holds, "b": holds, "c": holds} }
	for name, test := range map[string]struct {
		hub  *fixture
		want map[string]string
	}{
		"with a bad gate of the fleet": {newFleet().edit(func(s *spec) { s.Analysis = []fleet.Analysis{{MetricGate: badGate}} }), all(plain)},
		"with a bad gate of a member":  {newFleet().edit(func(s *spec) { s.Rollout.Analysis = []rollouts.Analysis{{MetricGate: badGate}} }), all(plain)},
		"with a bad wave":              {newFleet().edit(badWindow).release("v2"), all(plain)},
		"with bad steps, and keeps the routing": {
			newFleet().edit(breakSteps).edit(func(s *spec) { s.Rollout.Strategy.Canary.TrafficRoutings = route("web") }), all(routed),
		},
		"with bad routing in some clusters": {newFleet().edit(inRest(fleet.Differences{TrafficRoutings: route("")})), all(plain)},
		"the workload of an override": {
			newFleet().edit(badWindow).edit(inRest(fleet.Differences{WorkloadRef: &rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "www"}})),
			map[string]string{"a": plain, "b": plain, "c": "www, 0 routes"},
		},
		"only where the workloadRef is valid": {
			newFleet().edit(inRest(fleet.Differences{WorkloadRef: &rollouts.ObjectRef{Name: "www"}})), map[string]string{"a": plain, "b": plain},
		},
		"in a cluster that joins, and leaves the others alone": {completed().edit(badWindow).join("d", "rest"), map[string]string{"d": plain}},
	} {
		t.Run(name, func(t *testing.T) {
			changes, got := Decide(test.hub.Input), map[string]string{}
			for cluster, assigned := range changes.Assignments {
				rollout := &assigned.Rollout
				got[cluster] = fmt.Sprintf("%s, %d routes", rollout.WorkloadRef.Name, len(rollout.Strategy.Canary.TrafficRoutings))
				if errs := rollout.Validate(nil); len(errs)+len(rollout.Analysis) > 0 || assigned.Seat != nil {
					t.Errorf("%s gets %+v, with the errors %v", cluster, assigned, errs)
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" || changes.NewPlan != nil || changes.Status.Reason != fleet.ReasonInvalidSpec {
				t.Errorf("the reason is %s, the Plan %v, and Assignments (-want +got):\n%s", changes.Status.Reason, changes.NewPlan, diff)
			}
		})
	}
}
