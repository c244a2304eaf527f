package follow

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var rolledBack = decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberReturned}

// reverts is a member whose turn it is to roll back.
func reverts(grant *rollouts.Grant, write *Write) decision {
	return decision{Phase: state.Reverting, Grant: grant, Write: write, Report: fleet.MemberReturning, Wait: deadline}
}

func atItsTurn() *fixture {
	return waiting().rollsBack(1).remembers(reverting)
}

func TestFleetRollback(t *testing.T) {
	stuck := decision{Phase: state.Reverting, Grant: restore, Report: fleet.MemberStuck}
	cases{
		"an untouched member has nothing to do":      {waiting().rollsBack(2), rolledBack},
		"before its turn a member only aborts":       {inFlight().rollsBack(2), decision{Phase: state.Aborting, Grant: abort, Report: fleet.MemberReturning}},
		"in its turn it gets its baseline":           {inFlight().rollsBack(1), reverts(abort, toV1)},
		"and so does a finished one":                 {promoted().rollsBack(1), reverts(restore, toV1)},
		"which needs no steps":                       {atItsTurn().holds("v1", "v2", ""), reverts(restore, nil)},
		"it has not ended while other pods are left": {atItsTurn().rolling(), reverts(restore, nil)},
		"nor while too few are available":            {atItsTurn().degraded(), reverts(restore, nil)},
		"it ends when the baseline serves":           {atItsTurn(), rolledBack},
		"it is stuck at its deadline":                {atItsTurn().degraded().waited(deadline), stuck},
		"and stays so after a restart": {
			atItsTurn().degraded().waited(deadline).waited(0).with(func(f *fixture) { f.Memory = Resume(f.LastReport) }), stuck,
		},
		"a restart of the release is not another tool's template": {promoted().runs("v2-r").rollsBack(1), reverts(restore, toV1)},
		"what admission has made of the baseline is the baseline": {
			atItsTurn().runs("v1-injected").with(func(f *fixture) { f.Sent, f.Admitted = "v1", "v1-injected" }), rolledBack,
		},
		"unless admission makes the release of it": {promoted().rollsBack(1).with(func(f *fixture) { f.Sent, f.Admitted = "v1", "v2" }), reverts(restore, toV1)},
		"and is what the link writes": {
			promoted().rollsBack(1).with(func(f *fixture) { f.Sent, f.Admitted = "v1", "v1-injected" }),
			reverts(&rollouts.Grant{Revision: "v1-injected", Mode: rollouts.GrantRestore}, &Write{Template: "v1-injected"}),
		},
		"a finished member keeps its pods if the baseline's could not start": {
			promoted().rollsBack(1).pruned(), decision{Phase: state.Aborting, Grant: abort, Report: fleet.MemberReturning, Wait: deadline},
		},
		"and lets the waves before roll back at its deadline": {
			promoted().rollsBack(1).pruned().waited(deadline), decision{Phase: state.Aborting, Grant: abort, Report: fleet.MemberStuck},
		},
		"a doubt about that holds nothing up": {
			promoted().rollsBack(1).with(func(f *fixture) { f.missingRefs.Unchecked = "forbidden" }), reverts(restore, toV1),
		},
	}.run(t)
}

func TestLeavingAnAttempt(t *testing.T) {
	superseded := func() *fixture { return inFlight().ended(fleet.OutcomeSuperseded).next() }
	aborts := decision{Phase: state.Aborting, Grant: abort, Report: fleet.MemberIdle}
	revertsAlone := decision{Phase: state.Reverting, Grant: restore, Write: toV1, Report: fleet.MemberIdle}
	beginsAmidRollback := decision{Phase: state.Granted, Grant: nextUpTo1, Write: &Write{Template: "v3", Attempt: "next", FromIsStable: true}, Report: fleet.MemberProgressing, Step: 1}
	beginsNext := decision{Phase: state.Granted, Grant: nextUpTo1, Write: &Write{Template: "v3", Attempt: "next"}, Report: fleet.MemberProgressing, Step: 1}
	revertsFirst := decision{Phase: state.Reverting, Grant: restore, Report: fleet.MemberProgressing, Wait: deadline}
	alone := func(s *state.Target) { s.Rollback = state.ScopeAttempt }
	cases{
		"an unfinished one loses its pods at once": {superseded(), aborts},
		"and then its template": {
			superseded().engineAt(rollouts.StepAborted), decision{Phase: state.Reverting, Grant: abort, Write: toV1, Report: fleet.MemberIdle},
		},
		"the next waits until its pods are gone":                                {superseded().open(1).runs("v1").rolling(), revertsFirst},
		"but not for a baseline that is broken":                                 {superseded().open(1).runs("v1").degraded(), beginsNext},
		"nor for one whose ConfigMap is gone":                                   {superseded().open(1).pruned(), beginsNext},
		"nor beyond the deadline":                                               {superseded().open(1).runs("v1").rolling().waited(deadline), beginsAmidRollback},
		"nor under a hold, where the engine replaces them":                      {superseded().open(1), beginsNext},
		"a finished one stays until the member's next turn":                     {promoted().ended(fleet.OutcomeSuperseded).next(), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberIdle}},
		"one that the fleet rolled back while the member was away goes at once": {promoted().ended(fleet.OutcomeRolledBack).next(), revertsAlone},
		"also if a restored hub says that it was completed": {
			promoted().remembers(finished, func(s *state.Target) { s.Hub.RolledBack = []string{"try"} }).ended(fleet.OutcomeCompleted).next(), revertsAlone,
		},
		"or if the hub has forgotten it, and rolled back since": {
			promoted().next().afterManyAttempts().ended(fleet.OutcomeRolledBack).with(func(f *fixture) { f.Assignment.Spec.Attempt, f.Gate.Attempt = "last", "last" }), revertsAlone,
		},
		"an excluded member does not keep its canary":             {inFlight().excluded(), aborts},
		"a suspended one does not wait to be excluded":            {inFlight().suspended(), aborts},
		"a finished one that fails in the budget reverts alone":   {promoted().remembers(finished, crashed).excluded(), revertsAlone},
		"a rollback runs to its end, though the step opens again": {waiting().open(1).remembers(reverting, alone).holds("v1", "v1", "try"), revertsFirst},
		"and then the attempt begins anew": {
			waiting().open(1).remembers(reverting, alone),
			decision{
				Phase: state.Granted, Grant: &rollouts.Grant{Attempt: "try.1", Revision: "v2", Step: 1, Mode: rollouts.GrantAdvance},
				Write: &Write{Template: "v2", Attempt: "try"}, Report: fleet.MemberProgressing, Step: 1,
			},
		},
	}.run(t)

	if failure := inFlight().remembers(applied, inPhase(state.Failed), crashed).suspended().decide().Report.Failure; failure != "" {
		t.Errorf("a suspended member still reports %q", failure)
	}
	if attempt := superseded().open(1).waited(deadline).waited(0).decide().State.Attempt; attempt.External != "" || !attempt.RollbackInterrupted {
		t.Errorf("an attempt that begins over the link's own template is %+v", attempt)
	}
}

func TestARollbackWhoseWriteNeverLandsIsStuck(t *testing.T) {
	member := waiting().rollsBack(1).remembers(reverting).runs("v2").waited(deadline / 2).waited(deadline / 2)
	if plan := member.decide(); plan.Write == nil || plan.Report.State != fleet.MemberStuck {
		t.Errorf("it writes %+v, and is %s", plan.Write, plan.Report.State)
	}
}

func TestAWithdrawalWithNoRolloutWaitsOnlyForAnError(t *testing.T) {
	for isRefused, want := range map[bool]fleet.MemberState{false: fleet.MemberReturning, true: fleet.MemberWithdrawn} {
		member := inFlight().withdrawn().withoutRollout().unreadable()
		member.IsRefused = isRefused
		if got := member.decide().Report.State; got != want {
			t.Errorf("with IsRefused %t it is %s, want %s", isRefused, got, want)
		}
	}
}

// The member has finished v2, which v3 has superseded, and is at the first step of v3.
func TestAnInterimRevision(t *testing.T) {
	inNext := func() *fixture {
		return promoted().ended(fleet.OutcomeSuperseded).next().open(1).waited(0).holds("v3", "v2", "next").engineAt(rollouts.StepAborted)
	}
	for want, member := range map[string]*fixture{"v2": inNext().excluded(), "v1": inNext().rollsBack(1)} {
		if write := member.decide().Write; write == nil || write.Template != want {
			t.Errorf("want a rollback to %s, got %+v", want, write)
		}
	}
	onInterim := inNext().excluded().waited(0).revoked().runs("v2").waited(0)
	if report := onInterim.decide().Report; onInterim.State.Phase != state.Idle || report.OnBaseline {
		t.Errorf("on v2 it is %s, and reports %+v", onInterim.State.Phase, report)
	}
	if write := onInterim.rollsBack(1).decide().Write; !cmp.Equal(write, toV1) {
		t.Errorf("the fleet's rollback then writes %+v", write)
	}
}

func TestUndo(t *testing.T) {
	undone := func() *fixture { return promoted().remembers(completed).ended(fleet.OutcomeRolledBack).next() }
	cases{
		"a member waits for its turn":        {undone().rollsBack(2), decision{Phase: state.Aborting, Grant: nothing, Report: fleet.MemberReturning}},
		"and then takes the baseline before": {undone().rollsBack(1), reverts(restore, toV1)},
		"and defers another tool's template": {
			undone().rollsBack(1).remembers(completed, func(s *state.Target) { s.Baselines[0].Source = state.SourceExternal }),
			reverts(restore, &Write{Template: "v1", Deferred: "v2"}),
		},
		"it passes every baseline that is undone": {
			undone().rollsBack(1).runs("v4").remembers(completed, func(s *state.Target) {
				s.Baselines = append([]state.Baseline{{Revision: state.Revision{Template: "v4"}, Attempt: "try"}}, s.Baselines...)
			}),
			reverts(restore, toV1),
		},
		"it stays if another attempt gave it its baseline": {
			undone().rollsBack(1).remembers(completed, func(s *state.Target) { s.Baselines[0].Attempt = "earlier" }),
			decision{Phase: state.Completed, Grant: nothing, Report: fleet.MemberReturned},
		},
		"or if a restored hub has lost a later release of the same template": {
			undone().rollsBack(1).remembers(completed, func(s *state.Target) { s.Hub.UpToDateWith = "lost" }),
			decision{Phase: state.Completed, Grant: nothing, Report: fleet.MemberReturned},
		},
		"it has not rolled back while it cannot see the workload": {
			undone().rollsBack(1).unreadable(), decision{Phase: state.Completed, Report: fleet.MemberReturning, Wait: deadline},
		},
	}.run(t)
}

func TestBehind(t *testing.T) {
	after := func(outcome fleet.Outcome, f *fixture) *fixture {
		f.Assignment.Spec.History = []fleet.EndedAttempt{{Attempt: "first", Outcome: fleet.OutcomeCompleted}, {Attempt: "try", Outcome: outcome}}
		return f
	}
	unknown := func(isRestored bool) *fixture {
		return waiting().remembers(idle, func(s *state.Target) { s.Hub.UpToDateWith, s.Hub.Restored = "unknown", isRestored }).rollsBack(0)
	}
	for name, test := range map[string]struct {
		member *fixture
		want   bool
	}{
		"a member that has not finished the completed attempt": {after(fleet.OutcomePartial, waiting()), true},
		"not one that has":                            {after(fleet.OutcomePartial, promoted()), false},
		"nor one whose last attempt was undone":       {after(fleet.OutcomeRolledBack, promoted().remembers(completed).next()), false},
		"one whose last release has left the history": {after(fleet.OutcomeRolledBack, unknown(false)), true},
		"nor if the hub knows only an earlier one of its releases": {
			after(fleet.OutcomeRolledBack, unknown(false).with(func(f *fixture) { f.State.Baselines[0].Attempt = "first" })), false,
		},
		"nor one that saw the completed attempt rolled back": {
			after(fleet.OutcomeRolledBack, waiting().remembers(idle, func(s *state.Target) { s.Hub.RolledBack = []string{"first"} }).rollsBack(0)), false,
		},
		"but not if a restored hub has lost it": {after(fleet.OutcomeRolledBack, unknown(true)), false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := test.member.decide().Report.Behind; got != test.want {
				t.Errorf("behind is %t", got)
			}
		})
	}
}

func TestWithdrawal(t *testing.T) {
	letsGo := func(phase state.Phase) decision {
		return decision{Phase: phase, Delete: true, Report: fleet.MemberReturning, Wait: deadline}
	}
	late := func() *fixture { return inFlight().runs("v1").rolling().withdrawn() }
	cases{
		"an untouched member lets go":      {waiting().withdrawn(), letsGo(state.Idle)},
		"a finished release stays":         {promoted().withdrawn(), letsGo(state.Finished)},
		"unless the Gate is rolling back":  {promoted().rollsBack(2).withdrawn(), reverts(restore, toV1)},
		"or the fleet has rolled back":     {promoted().ended(fleet.OutcomeRolledBack).withdrawn(), reverts(restore, toV1)},
		"what is in flight is rolled back": {inFlight().withdrawn(), reverts(abort, toV1)},
		"and then the member lets go":      {inFlight().revoked().runs("v1").withdrawn(), letsGo(state.Idle)},
		"once its Services are restored": {
			waiting().remembers(left).withdrawn().with(func(f *fixture) { f.Rollout.Status.Traffic = &rollouts.TrafficStatus{Pin: "v1"} }),
			decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberReturning, Wait: deadline},
		},
		"past the deadline, it leaves the rest to the workload's controller": {
			late().revoked().waited(deadline), decision{Phase: state.Idle, Delete: true, Report: fleet.MemberReturning, Wait: deadline},
		},
		"but a plugin's resource has none": {
			late().underPlugin().with(func(f *fixture) { f.Rollout.Status.Phase = rollouts.PhaseProgressing }).waited(deadline),
			decision{Phase: state.Reverting, Grant: restore, Report: fleet.MemberStuck},
		},
		"a rejected template stays deferred": {waiting().remembers(left, rejected).defers("v2").withdrawn(), letsGo(state.Idle)},
		"any other is put back": {
			waiting().remembers(left).defers("v7").withdrawn(),
			decision{Phase: state.Idle, Grant: nothing, Write: &Write{Template: "v7"}, Report: fleet.MemberReturning, Wait: deadline},
		},
		"it is withdrawn with its Rollout": {waiting().withdrawn().withoutRollout(), decision{Phase: state.Idle, Report: fleet.MemberWithdrawn}},
		"a Rollout that is deleted too soon is made again": {
			inFlight().withdrawn().withoutRollout(), decision{Phase: state.Applied, Grant: nothing, Report: fleet.MemberReturning},
		},
		"it does not let go of a release that it cannot see": {inFlight().unreadable().withdrawn(), decision{Phase: state.Applied, Report: fleet.MemberReturning}},
	}.run(t)
}
