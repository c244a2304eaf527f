package planner

import (
	"testing"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// leaving sets maxUnreachable in each wave of the latest Plan.
func leaving(clusters int32) func(*fixture) {
	return func(f *fixture) {
		for i := range f.Plans[len(f.Plans)-1].Spec.Waves {
			f.Plans[len(f.Plans)-1].Spec.Waves[i].MaxUnreachable = clusters
		}
	}
}

func TestARollbackWaitsForSilentMembers(t *testing.T) {
	const waiting, ended = fleet.PhaseRollingBack, fleet.PhaseRolledBack
	returned := saying(fleet.MemberReturned, "")
	aborted := func(f *fixture) *fixture { return f.decide(fleet.ActionAbort).apply().report(returned, "a", "b") }
	inGroupsOfOne := func(f *fixture) {
		f.Plans[len(f.Plans)-1].Spec.Waves[0].Groups = []fleet.Group{{Members: []string{"a"}}, {Members: []string{"b"}}}
	}
	suspendedAllAlong := completed().cut("c").suspend("c", true).release("v3").apply().report(done(), "a", "b")
	suspendedAllAlong.Gate.Group, suspendedAllAlong.Gate.Step, suspendedAllAlong.Gate.Opened = 1, timedStep, 2
	undoneWithoutC := completed().cut("c").suspend("c", true).release("v3").apply().report(idle(), "a", "b").apply().
		report(done(), "a", "b").decide(fleet.ActionApprove).apply().apply().report(done(), "a", "b").after(time.Hour).apply().after(time.Hour).apply().apply()
	undoneWithoutC.decide(fleet.ActionUndo).apply().FreshAttempt = "undo"
	undoneWithoutC.apply().report(returned, "a", "b")

	for name, want := range map[string]struct {
		hub   *fixture
		phase fleet.Phase
		group int32
	}{
		"an undo with every member cut off":   {undoing().cut("a").cut("b").cut("c").after(time.Hour), waiting, 1},
		"or cut off and suspended":            {undoing().cut("c").suspend("c", true), waiting, 1},
		"or live, with no answer":             {undoing().apply().after(time.Hour), waiting, 1},
		"a suspended member that is not back": {returning(1).suspend("c", true).apply().report(saying(fleet.MemberReturning, ""), "c"), waiting, 1},
		"one that is stuck fails it":          {returning(0).suspend("b", true).apply().report(returned, "a").report(saying(fleet.MemberStuck, ""), "b"), fleet.PhaseFailed, -1},
		"the budget is the wave's":            {undoing().with(leaving(1)).with(inGroupsOfOne).cut("a").cut("b").cut("c"), waiting, 0},
		"a skip is a way out":                 {undoing().cut("c").suspend("c", true).skip("rest"), waiting, 0},
		"so is a removal":                     {undoing().cut("c").remove("c").report(returned, "a", "b"), ended, -1},

		"not for one that went silent once it was back":      {undoing().report(returned, "a", "b", "c").cut("c"), ended, -1},
		"nor in a wave that was never reached":               {aborted(releasing(0, timedStep).cut("c")), ended, -1},
		"nor for one that was down and suspended throughout": {aborted(suspendedAllAlong), ended, -1},
		"nor in an undo of a release that it never had":      {undoneWithoutC, ended, -1},
		"but for one that may run a superseded release":      {aborted(releasing(1, timedStep).cut("c").release("v3").apply()), waiting, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := want.hub.apply()
			if status := f.FleetRollout.Status; status.Phase != want.phase || f.Gate.Group != want.group {
				t.Errorf("it is %s at group %d: %s", status.Phase, f.Gate.Group, status.Message)
			}
		})
	}
}

func TestAReleaseStartsWhileARollbackWaitsForASilentMember(t *testing.T) {
	stalled := func() *fixture {
		return taking().decide(fleet.ActionAbort).apply().report(saying(fleet.MemberReturned, ""), "a").cut("b").apply()
	}
	for name, hub := range map[string]*fixture{
		"spec.release":              stalled().release("v3"),
		"a retry":                   stalled().decide(fleet.ActionRetry).apply(),
		"a change with a new name":  stalled().report(holdingChange("app:v3", "r3"), "a"),
		"a change with no new name": stalled().report(holdingChange("", "r3"), "c"),
	} {
		if hub.FleetRollout.Status.Phase == fleet.PhaseRolledBack || Decide(hub.Input).NewPlan == nil {
			t.Errorf("%s does not start, after: %s", name, hub.FleetRollout.Status.Message)
		}
	}
}

func TestAnAbortPassesAMemberThatIsAhead(t *testing.T) {
	returned := saying(fleet.MemberReturned, "")
	aborted := func() *fixture {
		return releasing(1, timedStep).report(saying(fleet.MemberAhead, ""), "c").apply().decide(fleet.ActionAbort)
	}
	othersBack := func() *fixture { return aborted().apply().report(returned, "a", "b").apply() }
	for name, want := range map[string]struct {
		hub   *fixture
		says  string
		group int32
	}{
		"the others roll back":         {aborted(), "RollingBack/Aborted", 0},
		"it does not end without it":   {othersBack(), "Paused/ClusterAhead", 0},
		"nor once that goes silent":    {othersBack().cut("c"), "Paused/ClusterAhead", 0},
		"nor while it is on its way":   {othersBack().report(saying(fleet.MemberReturning, ""), "c"), "RollingBack/Aborted", 0},
		"but when that has come back":  {othersBack().report(returned, "c"), "RolledBack/Aborted", -1},
		"or is removed":                {othersBack().remove("c"), "RolledBack/Aborted", -1},
		"a failure's rollback goes on": {returning(1).report(saying(fleet.MemberAhead, ""), "c"), "RollingBack/ClusterFailed", 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := want.hub.apply()
			if status := f.FleetRollout.Status; string(status.Phase)+"/"+status.Reason != want.says || f.Gate.Group != want.group {
				t.Errorf("it is %s/%s at group %d: %s", status.Phase, status.Reason, f.Gate.Group, status.Message)
			}
		})
	}
}
