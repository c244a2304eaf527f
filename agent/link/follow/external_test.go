package follow

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestNames(t *testing.T) {
	baseline := map[string]string{"app": "shop/app:v1", "proxy": "eu.example/proxy:1"}
	for name, test := range map[string]struct {
		images   map[string]string
		id, want string
	}{
		"the images that differ, without registries": {images: map[string]string{"app": "localhost:5000/mirror/shop/app:v2", "proxy": "us.example/proxy:1"}, want: "app:v2"},
		"in order":                     {images: map[string]string{"app": "web:v2", "proxy": "envoy:2"}, want: "envoy:2+web:v2"},
		"the start of a digest":        {images: map[string]string{"app": "app@sha256:" + strings.Repeat("0123456789abcdef", 4)}, want: "app@0123456789ab"},
		"none for configuration alone": {images: baseline},
		"a rollout id goes first":      {images: map[string]string{"app": "app:v2"}, id: "build-7", want: "build-7"},
		"unless the baseline has it":   {images: map[string]string{"app": "app:v2"}, id: "build-6"},
	} {
		t.Run(name, func(t *testing.T) {
			in := waiting().remembers(idle, func(s *state.Target) { s.Baselines[0].RolloutID = "build-6" }).Input
			in.Templates, in.Workload.RolloutID = map[string]Template{"v1": {Images: baseline}, "held": {Images: test.images}}, test.id
			if got := factsOf(&in).nameOf("held", in.State.Baseline(0).Revision); got != test.want {
				t.Errorf("the name is %q", got)
			}
		})
	}
}

func TestUnfitNamesStayApart(t *testing.T) {
	seen := map[string]bool{}
	for _, id := range []string{"a b", "ab", "-ab", "ä", "ö", strings.Repeat("x", 200), strings.Repeat("x", 201)} {
		name := fitName(id)
		if seen[name] || name == "" || len(name) > fleet.MaxNameLength || unfitForName.MatchString(name) {
			t.Errorf("%q becomes %q", id, name)
		}
		seen[name] = true
	}
}

func inToolsChange() *fixture {
	return inFlight().byTool("v2").remembers(applied, fromTool)
}

func TestReleasingAChange(t *testing.T) {
	started := decision{Phase: state.Applied, Grant: upTo(1), Report: fleet.MemberProgressing, Step: 1}
	cases{
		"it is granted, and nothing is written": {waiting().byTool("v2").open(1).holds("v2", "v1", ""), started},
		"another name is not":                   {waiting().byTool("v2").open(1).holds("v7", "v1", ""), untouched},
		"nor is one that the hub has yet to compare": {
			waiting().byTool("v2").open(1).holds("v2", "v1", "").with(func(f *fixture) { f.Assignment.Spec.AllowedRevision = "" }), untouched,
		},
		"a later commit neither fails the member nor is granted": {inToolsChange().holds("v3", "v1", "").waited(deadline), started},
		"a release that only restarts the baseline is done on the baseline": {
			promoted().byTool("v2").remembers(finished, fromTool, func(s *state.Target) { s.Attempt.Template = "v1-r" }).runs("v1"),
			decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion},
		},
		"a revert fails it, and needs no hub": {inToolsChange().holds("v1", "v1", ""), decision{Phase: state.Failed, Grant: restore, Report: fleet.MemberFailed}},
		"a member that runs it already is done": {
			waiting().byTool("v1").open(1), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion},
		},
		"a change whose abort cannot end is released again at the deadline": {
			inToolsChange().remembers(applied, fromTool, inPhase(state.Aborting)).waited(deadline),
			decision{Phase: state.Applied, Grant: &rollouts.Grant{Attempt: "try.1", Revision: "v2", Step: 1, Mode: rollouts.GrantAdvance}, Report: fleet.MemberProgressing, Step: 1},
		},
	}.run(t)
}

func TestRejectedTemplates(t *testing.T) {
	rejectV2 := &Write{Template: "v1", Deferred: "v2"}
	claimed := func(s *state.Target) { s.Claim = state.Claim{Template: "v2", Attempt: "try"} }
	afterRollback := func() *fixture {
		return waiting().remembers(left, rejected).defers("v2").ended(fleet.OutcomeRolledBack).next()
	}
	cases{
		"a member in flight stores its baseline": {inToolsChange().rollsBack(1), reverts(abort, rejectV2)},
		"so does a finished one":                 {promoted().byTool("v2").remembers(finished, fromTool).rollsBack(1), reverts(restore, rejectV2)},
		"also if it has been restarted since":    {promoted().byTool("v2").remembers(finished, fromTool).runs("v2-r").rollsBack(1), reverts(restore, rejectV2)},
		"and one that the attempt has never reached": {
			waiting().byTool("v2").holds("v2", "v1", "").rollsBack(2), decision{Phase: state.Idle, Grant: nothing, Write: rejectV2, Report: fleet.MemberReturned},
		},
		"a superseded template makes way for the next commit": {
			waiting().remembers(idle, claimed).holds("v2", "v1", "").ended(fleet.OutcomeSuperseded).next().byTool("v3"),
			decision{Phase: state.Idle, Grant: nothing, Write: rejectV2, Report: fleet.MemberIdle},
		},
		"one that may still be released stays held": {
			inToolsChange().suspended().revoked().engineAt(rollouts.StepAborted), untouched,
		},
		"so does one whose baseline admission would change, as that would replace pods": {
			waiting().byTool("v2").holds("v2", "v1", "").rollsBack(2).with(func(f *fixture) { f.Sent, f.Admitted = "v1", "v1-injected" }), rolledBack,
		},
		"an earlier FleetRollout's mark is removed": {
			waiting().with(func(f *fixture) { f.Deferred = "v7" }), decision{Phase: state.Idle, Grant: nothing, Write: toV1, Report: fleet.MemberIdle},
		},
		"a rejected one stays deferred": {afterRollback().byTool("v3"), untouched},
		"until its turn in a retry":     {afterRollback().byTool("v2"), untouched},
		"which writes it as the tool's own": {
			afterRollback().byTool("v2").open(1),
			decision{
				Phase: state.Granted, Grant: &rollouts.Grant{Attempt: "next", Revision: "v2", Step: 1, Mode: rollouts.GrantAdvance},
				Write: &Write{Template: "v2"}, Report: fleet.MemberProgressing, Step: 1,
			},
		},
		"unless the tool has reverted": {afterRollback().byTool("v2").open(1).with(func(f *fixture) { f.Deferred = "" }), untouched},
	}.run(t)
}

func TestAChangeThatArrivesDuringARollback(t *testing.T) {
	waits := func() *fixture { return atItsTurn().byTool("v2").defers("v3") }
	cases{
		"stays held if an abort is enough": {
			inToolsChange().holds("v3", "v1", "").rollsBack(1).revoked().engineAt(rollouts.StepBeforeUpgrade), rolledBack,
		},
		"and the grant has gone, or v2 would be released if its tool wrote it again": {
			inToolsChange().holds("v3", "v1", "").rollsBack(1).engineAt(rollouts.StepBeforeUpgrade),
			decision{Phase: state.Aborting, Grant: abort, Report: fleet.MemberReturning, Wait: deadline},
		},
		"but not over the pods of an interrupted rollback": {
			inToolsChange().remembers(applied, fromTool, func(s *state.Target) { s.Attempt.RollbackInterrupted = true }).
				holds("v3", "v1", "").rollsBack(1).engineAt(rollouts.StepBeforeUpgrade),
			reverts(restore, &Write{Template: "v1", Deferred: "v3"}),
		},
		"is deferred while pods are replaced": {atItsTurn().holds("v3", "v1", ""), reverts(restore, &Write{Template: "v1", Deferred: "v3"})},
		"is deferred even if it was not held": {atItsTurn().runs("v3"), reverts(restore, &Write{Template: "v1", Deferred: "v3"})},
		"is put back once they are": {
			waits(), decision{Phase: state.Idle, Grant: nothing, Write: &Write{Template: "v3"}, Report: fleet.MemberReturned},
		},
		"unless its tool has reverted": {waits().with(func(f *fixture) { f.Deferred = "" }), rolledBack},
		"ships if the baseline is broken": {
			waits().degraded().ended(fleet.OutcomeFailed).next().byTool("v3").open(1),
			decision{Phase: state.Granted, Grant: nextUpTo1, Write: &Write{Template: "v3"}, Report: fleet.MemberProgressing, Step: 1},
		},
		"is put back at once by break-glass": {waits().degraded().breakGlass("v3"), reverts(restore, &Write{Template: "v3"})},
		"one that a release from the hub replaced is deferred too": {
			promoted().remembers(finished, func(s *state.Target) { s.Attempt.External = "v7" }).rollsBack(1), reverts(restore, &Write{Template: "v1", Deferred: "v7"}),
		},
	}.run(t)
}

func TestWhatIsReportedOfAChange(t *testing.T) {
	reserved := func(f *fixture) { f.Assignment.Spec.Reserved = []string{"app"} }
	for name, test := range map[string]struct {
		member *fixture
		change *fleet.HeldChange
		reason fleet.MemberReason
	}{
		"the attempt's own is not news":    {member: waiting().byTool("v2").holds("v2", "v1", "")},
		"its absence is":                   {member: waiting().byTool("v2"), reason: fleet.MemberAwaitingChange},
		"unless it runs already":           {member: waiting().byTool("v2").runs("v2")},
		"or is deferred":                   {member: waiting().remembers(reverting).byTool("v2").rolling().defers("v2")},
		"a deferred one starts an attempt": {member: atItsTurn().rolling().defers("v3"), change: &fleet.HeldChange{Name: "v3"}},
		"one that replaces it amends it": {
			waiting().byTool("v2").remembers(idle, func(s *state.Target) { s.Claim = state.Claim{Template: "v2-first", Attempt: "try"} }).holds("v2", "v1", ""),
			&fleet.HeldChange{Name: "v2", Amends: true}, fleet.MemberAwaitingChange,
		},
		"in a member that has finished it neither amends nor has a name": {
			member: promoted().byTool("v2").remembers(finished, fromTool).holds("v2+env", "v2", ""), change: &fleet.HeldChange{},
		},
		"one that was rolled back is not news": {member: waiting().remembers(left, rejected).ended(fleet.OutcomeRolledBack).next().holds("v2", "v1", "")},
		"one to an image of spec.release has diverged": {
			member: promoted().remembers(completed).ended(fleet.OutcomeCompleted).with(reserved).holds("v7", "v2", ""), reason: fleet.MemberDiverged,
		},
		"so has a workload that was created with other images": {member: promoted().remembers(completed).ended(fleet.OutcomeCompleted).runs("v1"), reason: fleet.MemberDiverged},
	} {
		t.Run(name, func(t *testing.T) {
			report := test.member.decide().Report
			if diff := cmp.Diff(test.change, report.Change); diff != "" || report.Reason != test.reason {
				t.Errorf("the reason is %q, and the change (-want +got):\n%s", report.Reason, diff)
			}
		})
	}
}

func TestAChangeIsNoPartOfAReleaseFromTheHub(t *testing.T) {
	held := func() *fixture { return waiting().open(promotion).holds("v1+env", "v1", "") }
	released := func() *fixture {
		f := held().waited(0).runs("v2")
		f.Rollout.Spec.Grant, f.Deferred = upTo(promotion), "v2+env"
		return f.waited(0)
	}
	done := decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion}
	cases{
		"the release is made of the stable template": {
			held(), decision{Phase: state.Granted, Grant: upTo(promotion), Write: &Write{Template: "v2", Attempt: "try", Deferred: "v2+env"}, Report: fleet.MemberProgressing, Step: 1},
		},
		"the change waits for the attempt's end": {released(), done},
		"and is then held, with the release's image": {
			released().ended(fleet.OutcomeCompleted), decision{Phase: state.Completed, Grant: nothing, Write: &Write{Template: "v2+env"}, Report: fleet.MemberDone, Step: promotion},
		},
		"a rollback keeps it as its tool wrote it": {released().rollsBack(1), reverts(restore, &Write{Template: "v1", Deferred: "v1+env"})},
		"unless the tool has reverted it":          {released().rollsBack(1).with(func(f *fixture) { f.Deferred = "" }), reverts(restore, toV1)},
	}.run(t)
}

func TestAChangeThatIsHeldInAnotherStyle(t *testing.T) {
	edited := func() *fixture {
		return waiting().byTool("v2").with(func(f *fixture) { f.Assignment.Spec.Rollout.Strategy.Canary.EnableExtraWorkloadForCanary = true })
	}
	cases{
		"makes way, so that the hold ends": {
			edited().holds("v2", "v1", ""), decision{Phase: state.Idle, Grant: nothing, Write: &Write{Template: "v1", Deferred: "v2"}, Report: fleet.MemberIdle},
		},
		"and is written again at the member's turn": {
			edited().defers("v2").open(1), decision{Phase: state.Granted, Grant: upTo(1), Write: &Write{Template: "v2"}, Report: fleet.MemberProgressing, Step: 1},
		},
	}.run(t)
}

func TestARetryRemembersTheChangeAsItsToolWroteIt(t *testing.T) {
	f := waiting().open(1).holds("v1+env", "v1", "").waited(0).holds("v2", "v1", "try")
	f.Rollout.Spec.Grant, f.Deferred, f.missingRefs.Missing = upTo(1), "v2+env", "ConfigMap old"
	f.waited(0).ended(fleet.OutcomeSuperseded).next().open(1).Assignment.Spec.Release.Images["app"] = "v2"
	if attempt := f.decide().State.Attempt; attempt.ID != "next" || attempt.External != "v1+env" {
		t.Errorf("the attempt is %+v", attempt)
	}
}
