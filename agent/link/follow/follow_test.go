package follow

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestAdoption(t *testing.T) {
	adopting := func() *fixture {
		return waiting().remembers(state.Target{Phase: state.Idle}).with(func(f *fixture) {
			f.Gate, f.Assignment.Spec.Attempt, f.Assignment.Spec.Release, f.Assignment.Spec.Seat = nil, "", nil, nil
		})
	}
	refused := func(f *fixture) { f.LastError = "exceeded quota" }
	cases{
		"the Rollout comes first, and grants nothing": {adopting().withoutRollout(), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberIdle}},
		"a Rollout that cannot be created blocks":     {adopting().withoutRollout().with(refused), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberBlocked}},
		"but does not hold up a rollback": {
			waiting().rollsBack(1).withoutRollout().with(refused), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberReturned},
		},
		"unless the member has a release to roll back": {
			promoted().rollsBack(1).withoutRollout(), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberReturning, Wait: deadline},
		},
		"a missing workload blocks, and keeps no grant": {
			adopting().with(func(f *fixture) { f.Workload = workload.State{} }), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberBlocked},
		},
		"not even that of a rollback, which would pass for one in flight if the state were deleted": {
			adopting().with(func(f *fixture) { f.Workload, f.Rollout.Spec.Grant = workload.State{}, restore }), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberBlocked},
		},
	}.run(t)
	if got := adopting().holds("v7", "v1", "").decide().State.Baselines; !cmp.Equal(got, baselines("v1")) {
		t.Errorf("the baseline is what runs, and not what is held, but got %v", got)
	}
}

func TestDoubtChangesNothing(t *testing.T) {
	unchanged := decision{Phase: state.Applied}
	cases{
		"no Gate":                   {inFlight().with(func(f *fixture) { f.Gate = nil }), unchanged},
		"a Gate of another attempt": {inFlight().rollsBack(0).with(func(f *fixture) { f.Gate.Attempt = "next" }), unchanged},
		"an older Gate":             {inFlight().open(2).with(func(f *fixture) { f.Gate.Serial = 4 }), decision{Phase: state.Applied, Report: fleet.MemberAhead}},
		"but not one of the attempt before, which a retry is about to overtake": {
			inFlight().with(func(f *fixture) { f.Gate.Attempt, f.Gate.Serial = "restored", 4 }), unchanged,
		},
		"a Gate that goes on with an attempt that was rolled back, whatever its serial": {
			waiting().remembers(left, func(s *state.Target) { s.Hub.RolledBack = []string{"try"} }).open(1).with(func(f *fixture) { f.Gate.Serial = 9 }),
			decision{Phase: state.Idle, Report: fleet.MemberAhead},
		},
		"a workload that cannot be read": {inFlight().open(2).unreadable(), decision{Phase: state.Applied, Report: fleet.MemberBlocked}},
		"a state that cannot be read is not taken for rolled back": {
			waiting().remembers(state.Target{}).rollsBack(1).unreadable(), decision{Report: fleet.MemberReturning, Wait: deadline},
		},
	}.run(t)
}

func TestReport(t *testing.T) {
	for name, test := range map[string]struct {
		member *fixture
		want   fleet.AssignmentStatus
	}{
		"of a member that holds another tool's change": {
			waiting().holds("v7", "v1", ""),
			fleet.AssignmentStatus{State: fleet.MemberIdle, Armed: true, OnBaseline: true, HeldRevision: "v7", Change: &fleet.HeldChange{Name: "v7"}},
		},
		"of a member whose engine has yet to hold changes": {
			waiting().with(func(f *fixture) {
				f.Rollout.Status = rollouts.RolloutStatus{Phase: rollouts.PhaseInitial, Message: "no webhook"}
			}),
			fleet.AssignmentStatus{State: fleet.MemberIdle, OnBaseline: true, Message: "no webhook"},
		},
		"of a member that has rolled back keeps its failure": {
			waiting().rollsBack(1).remembers(left, crashed),
			fleet.AssignmentStatus{State: fleet.MemberReturned, Armed: true, OnBaseline: true, Failure: "pods crash"},
		},
		"names the rejected template, until its tool reverts": {
			waiting().byTool("v2").rollsBack(1).remembers(left, rejected).defers("v2"),
			fleet.AssignmentStatus{State: fleet.MemberReturned, Armed: true, OnBaseline: true, HeldRevision: "v2"},
		},
		"leaves out the failure of an earlier attempt": {
			waiting().remembers(left, crashed, func(s *state.Target) { s.Attempt.ID = "earlier" }),
			fleet.AssignmentStatus{State: fleet.MemberIdle, Armed: true, OnBaseline: true},
		},
		"of a member that is ahead has its serial": {
			inFlight().with(func(f *fixture) { f.Gate.Serial = 1 }),
			fleet.AssignmentStatus{State: fleet.MemberAhead, Armed: true, Serial: 5, AttemptRevision: "v2", Message: "it has acted on a newer Gate than the hub shows"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.want.ObservedGeneration, test.want.Attempt, test.want.Replicas, test.want.Containers = 2, "try", 4, []string{"app"}
			test.want.Baselines = []fleet.ReportedBaseline{{Template: "v1"}}
			if test.want.State != fleet.MemberAhead {
				test.want.Running = []string{"v1"}
			}
			if diff := cmp.Diff(test.want, test.member.decide().Report); diff != "" {
				t.Errorf("report (-want +got):\n%s", diff)
			}
		})
	}
}

func TestMessagesNameTheCause(t *testing.T) {
	for want, member := range map[string]*fixture{
		"named ap, only app":                         waiting().with(func(f *fixture) { f.Assignment.Spec.Release.Images["ap"] = "v2" }),
		"namespace shop":                             waiting().with(func(f *fixture) { f.Workload = workload.State{} }),
		"denied by policy":                           waiting().open(1).with(func(f *fixture) { f.RenderError = "denied by policy" }),
		`container app has image "v7"`:               inFlight().holds("v7", "v1", "try"),
		"no webhook":                                 waiting().open(1).with(func(f *fixture) { f.Rollout.Status = rollouts.RolloutStatus{Message: "no webhook"} }).waited(deadline),
		"a rollback needs the missing ConfigMap old": promoted().rollsBack(1).pruned(),
		"template v3 waits":                          waiting().rollsBack(1).remembers(reverting).rolling().defers("v3"),
		"another change, v7":                         waiting().byTool("v2").open(1).holds("v7", "v1", ""),
	} {
		if got := member.decide().Report.Message; !strings.Contains(got, want) {
			t.Errorf("%q does not mention %q", got, want)
		}
	}
	plan := promoted().remembers(completed).ended(fleet.OutcomeCompleted).pruned().decide()
	if want := "an undo needs the missing ConfigMap old"; plan.Report.MissingConfig != want || plan.Spec.Grant.MissingConfig != want {
		t.Errorf("the report says %q, and the grant %q", plan.Report.MissingConfig, plan.Spec.Grant.MissingConfig)
	}
}

func TestLocalRollout(t *testing.T) {
	member := inFlight().with(func(f *fixture) { f.Gate.Paused, f.Rollout.Spec.Disabled = true, true })
	want := member.Assignment.Spec.Rollout.DeepCopy()
	want.OnFailure, want.OnDelete = rollouts.FailurePolicyRollback, rollouts.DeletePolicyHold
	want.Grant, want.Strategy.Paused, want.Disabled = upTo(1), true, true
	if diff := cmp.Diff(want, member.decide().Spec); diff != "" {
		t.Errorf("spec (-want +got):\n%s", diff)
	}
}

func TestAnotherStyleWaitsForTheReleaseInFlight(t *testing.T) {
	blueGreen := func(f *fixture) {
		strategy := &f.Assignment.Spec.Rollout.Strategy
		strategy.BlueGreen, strategy.Canary = &strategy.Canary.Progression, nil
	}
	superseded := inFlight().with(blueGreen).with(func(f *fixture) { f.State.Attempt.ID = "earlier" }).decide()
	if superseded.Spec.Strategy.Canary == nil || superseded.Spec.Grant.Mode != rollouts.GrantAbort {
		t.Errorf("want an abort in the old style, got %+v", superseded.Spec)
	}
	if idle := waiting().with(blueGreen).decide(); idle.Spec.Strategy.BlueGreen == nil {
		t.Errorf("want the new style once idle, got %+v", idle.Spec)
	}
}

func TestAnExpeditedMemberKeepsNoPause(t *testing.T) {
	spec := inFlight().with(func(f *fixture) {
		f.Gate.Expedited, f.Assignment.Spec.Rollout.Strategy.Canary.Steps[0].Pause = true, rollouts.Pause{Duration: new(int32(600))}
	}).decide().Spec
	if seconds := *spec.Strategy.PauseAfter(1).Duration; seconds != 0 {
		t.Errorf("the first step pauses for %ds", seconds)
	}
}

func TestPlugins(t *testing.T) {
	t.Run("make nothing of a template that is rolled back", func(t *testing.T) {
		plan := waiting().underPlugin().ended(fleet.OutcomeCompleted).next().rollsBack(-1).withoutRollout().with(func(f *fixture) {
			f.Workload.NotIntercepting = "it has yet to be created"
		}).decide()
		if plan.Spec != nil || !plan.Report.Behind || plan.Report.State != fleet.MemberReturned {
			t.Errorf("it plans %+v, and reports %+v", plan.Spec, plan.Report)
		}
	})
	// The link itself leaves one held, if a newer template reaches it just as the resource comes up.
	t.Run("take a held template for no change", func(t *testing.T) {
		if plan := waiting().underPlugin().open(promotion).ended(fleet.OutcomeCompleted).holds("v2", "v1", "").decide(); *plan.Spec.Grant != *upTo(promotion) {
			t.Errorf("it grants %+v, and says %q", plan.Spec.Grant, plan.Report.Message)
		}
		if change := waiting().underPlugin().holds("v7", "v1", "").decide().Report.Change; change != nil {
			t.Errorf("it reports %+v", change)
		}
	})
	configs := func(s *state.Target) { s.Baselines[0].PluginConfig, s.Attempt.PluginConfig = `"old"`, `"new"` }
	for name, test := range map[string]struct {
		member        *fixture
		current, want string
	}{
		"keep their config until their turn":   {waiting(), `"old"`, `"old"`},
		"get the attempt's config then":        {waiting().open(1), `"old"`, `"new"`},
		"lose it as soon as the attempt fails": {inFlight().remembers(applied, configs, inPhase(state.Failed), crashed), `"new"`, `"old"`},
		"or is aborted":                        {inFlight().remembers(applied, configs).rollsBack(2), `"new"`, `"old"`},
		"keep it until their turn, once done":  {promoted().remembers(finished, configs).rollsBack(2), `"new"`, `"new"`},
		"roll back a release of config alone":  {waiting().remembers(reverting, configs).rollsBack(1), `"new"`, `"old"`},
	} {
		t.Run(name, func(t *testing.T) {
			f := test.member.underPlugin()
			f.Rollout.Spec.ResourcePlugin.Config = &runtime.RawExtension{Raw: []byte(test.current)}
			f.Assignment.Spec.Rollout.ResourcePlugin.Config = &runtime.RawExtension{Raw: []byte(`"new"`)}
			if plan := f.decide(); state.PluginConfig(plan.Spec) != test.want || plan.Report.State == fleet.MemberReturned {
				t.Errorf("the config is %s, and the report %s", state.PluginConfig(plan.Spec), plan.Report.State)
			}
		})
	}
}

func TestCrashesNeedARollout(t *testing.T) {
	if with, without := promoted().degraded(), promoted().degraded().withoutRollout(); !NeedsPods(&with.Input) || NeedsPods(&without.Input) {
		t.Error("crashes are judged by the Rollout's settings, so only where it exists")
	}
}
