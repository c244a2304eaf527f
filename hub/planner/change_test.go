package planner

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// holdingChange is an idle member that holds a change of a name, as a revision.
func holdingChange(name, revision string) fleet.AssignmentStatus {
	report := idle()
	report.HeldRevision, report.Change = revision, &fleet.HeldChange{Name: name}
	return report
}

func lackingChange() fleet.AssignmentStatus {
	report := idle()
	report.Reason, report.Message = fleet.MemberAwaitingChange, "not changed"
	return report
}

// adopted would start attempt "try-v2".
func adopted() *fixture {
	return newFleet().apply().report(idle(), "a", "b", "c").with(func(f *fixture) { f.FreshAttempt = "try-v2" })
}

// taking has opened step 1 for the change app:v2, and would start attempt "next".
func taking() *fixture {
	f := adopted().report(holdingChange("app:v2", "r2"), "a", "b").apply().report(idle(), "a", "b", "c").apply()
	f.FreshAttempt = "next"
	return f
}

func TestWhichChangeStartsAnAttempt(t *testing.T) {
	named := func(name string) *fleet.Change { return &fleet.Change{Names: []string{name}} }
	unnamed := func(names ...string) *fleet.Change {
		return &fleet.Change{Names: append([]string{""}, names...), Unnamed: true}
	}
	amending := holdingChange("app:v2", "r3")
	amending.Change.Amends = true
	aborted := func() *fixture {
		return adopted().report(holdingChange("", "r2"), "a").apply().report(idle(), "a", "b", "c").decide(fleet.ActionAbort).apply().apply()
	}
	keeping := idle()
	keeping.HeldRevision = "r2"
	running := idle()
	running.Running = []string{"app:v2", "proxy:1"}

	for name, test := range map[string]struct {
		hub  *fixture
		want *fleet.Change
	}{
		"a new name that the first group agrees on": {adopted().report(holdingChange("app:v2", "r2"), "a", "b"), named("app:v2")},
		"not one that part of it lacks":             {adopted().report(holdingChange("app:v2", "r2"), "a", "c"), nil},
		"unless that part is unreachable":           {adopted().report(holdingChange("app:v2", "r2"), "a").cut("b"), named("app:v2")},
		"or has been skipped":                       {taking().skip("canary").apply().report(holdingChange("app:v3", "r3"), "a"), named("app:v3")},
		"or runs it already":                        {adopted().report(holdingChange("app:v2", "r2"), "a").report(running, "b"), named("app:v2")},
		"or keeps it for an attempt that it has yet to catch up with": {
			taking().complete().release("v3").fail().report(keeping, "a").report(holdingChange("app:v2", "r3"), "b").with(func(f *fixture) { f.Assignments["a"].Spec.Change = named("app:v2") }),
			named("app:v2"),
		},
		"a later group's, if no earlier one has any":                     {adopted().report(holdingChange("app:v2", "r2"), "c"), named("app:v2")},
		"one of configuration alone":                                     {adopted().report(holdingChange("", "r2"), "b"), unnamed()},
		"a new name in mid-release":                                      {taking().report(holdingChange("app:v3", "r3"), "a", "b"), named("app:v3")},
		"a second commit under the same name":                            {taking().report(amending, "c"), unnamed("app:v2")},
		"not another change without a name, until the attempt has ended": {taking().report(holdingChange("", "r3"), "c"), nil},
		"not one that was held before the attempt began": {
			adopted().report(holdingChange("app:v2", "r2"), "a", "b").report(holdingChange("app:v0", "r0"), "c").apply().report(holdingChange("app:v0", "r0"), "c"), nil,
		},
		"a name that was rolled back is not new": {
			taking().fail().release("v3").complete().report(holdingChange("app:v2", "r2"), "a", "b"), unnamed("app:v2"),
		},
		"nor is one that an attempt with no new name has had": {
			taking().fail().release("v3").complete().with(func(f *fixture) { f.Plans[0].Spec.Release.ID = "config-r2" }).report(holdingChange("app:v2", "r2"), "a", "b"), unnamed("app:v2"),
		},
		"one that was completed before the latest is": {
			taking().complete().release("v3").complete().report(holdingChange("app:v2", "r2"), "a", "b"), named("app:v2"),
		},
		"not one with no name that was aborted, in a cluster that gets it late": {aborted().report(holdingChange("", "r2"), "c"), nil},
		"but the next such":                    {aborted().report(holdingChange("", "r3"), "c"), unnamed("config-r2")},
		"none while spec.release is in flight": {releasing(0, timedStep).report(holdingChange("proxy:2", "r3"), "c"), nil},
		"none while a member is ahead":         {taking().report(holdingChange("app:v3", "r3"), "a", "b").report(saying(fleet.MemberAhead, ""), "c"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got *fleet.Change
			if plan := Decide(test.hub.Input).NewPlan; plan != nil {
				got = plan.Change
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("the new Plan's change (-want +got):\n%s", diff)
			}
		})
	}
}

func TestReleasingAChange(t *testing.T) {
	held := idle()
	held.HeldRevision = "r2"
	spent := failed(fleet.MemberReturned)
	spent.HeldRevision = "r2"
	configured := func() *fixture {
		return adopted().report(holdingChange("", "r2"), "a").apply().report(held, "a").report(lackingChange(), "b", "c")
	}

	runCursorCases(t, map[string]cursorCase{
		"a change on its way is no success": {
			hub:  adopted().report(holdingChange("app:v2", "r2"), "a"),
			says: "Pending/AwaitingChange: release app:v2 is held, and starts once it is also applied to b",
		},
		"a wave waits until it has the name": {
			hub:  taking().report(done(), "a", "b").report(lackingChange(), "c"),
			gate: forward(1, 0),
			says: "Progressing/AwaitingChange: wave rest is waiting for release app:v2 to be applied to c (not changed)",
		},
		"a change with no new name waits for an approval": {
			hub: configured(),
			says: "Paused/AwaitingApproval: a change with no new name is held in 1 of 3 clusters, and may have yet to reach others; " +
				"waiting for approval: kubectl fleetroll approve web -n shop",
		},
		"and then for no cluster to get it": {
			hub:  configured().approve("try-v2", "", 0).report(held, "b"),
			gate: forward(0, timedStep),
			says: "Progressing/AwaitingClusters: 0 of 2 clusters are ready at step 1 of wave canary; waiting for a and 1 other",
		},
		"unless one in flight has lost it": {
			hub: configured().approve("try-v2", "", 0).apply().report(done(), "b").
				report(fleet.AssignmentStatus{State: fleet.MemberProgressing, Reason: fleet.MemberAwaitingChange, Message: "replaced"}, "a"),
			says: "Progressing/AwaitingChange: 1 of 2 clusters are ready at step 1 of wave canary; waiting for a (replaced)",
		},
		"one that is taken back before any step ends its attempt": {
			hub:  configured().report(lackingChange(), "a"),
			gate: back(-1, 0),
			says: "RolledBack/ChangeWithdrawn: release config-r2 was rolled back because the change was taken back before it began",
		},
		"a rollback asks for a revert in Git": {
			hub:  taking().fail().report(spent, "a", "b", "c"),
			says: "RolledBack/ClusterFailed: release app:v2 was rolled back because a failed: pods crash; its template is kept out: revert it in Git, or retry",
		},
	})
}
