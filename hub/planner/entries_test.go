package planner

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// entries gives a Plan's entries as "type details", and checks their numbers.
func entries(t *testing.T, status fleet.PlanStatus) (lines []string) {
	t.Helper()
	for i, entry := range status.Entries {
		if int(entry.Number) != i+1 {
			t.Errorf("entry %d has the number %d", i+1, entry.Number)
		}
		words := []string{string(entry.Type), entry.Wave, entry.Reason}
		if entry.Step > 0 {
			words = append(words, fmt.Sprint(entry.Step))
		}
		if entry.Cause != nil {
			words = append(words, entry.Cause.Cluster)
		}
		if entry.Decision > 0 {
			words = append(words, string(status.Decisions[entry.Decision-1].Action))
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	return lines
}

func TestEntries(t *testing.T) {
	atApproval := func() *fixture { return releasing(0, approvedStep).report(ready(approvedStep), "a", "b") }
	blocked := saying(fleet.MemberBlocked, "no workload")
	for name, test := range map[string]struct {
		hub  *fixture
		want []string
	}{
		"a good release": {
			atApproval().apply().approve("try-v2", "canary", approvedStep).complete(),
			[]string{"Started", "ApprovalNeeded canary 2", "Decided Approve", "WaveCompleted canary", "WaveCompleted rest", "Completed"},
		},
		"a failure":      {releasing(1, timedStep).fail(), []string{"Started", "WaveCompleted canary", "RollbackStarted ClusterFailed a", "RolledBack"}},
		"an abort":       {atApproval().decide(fleet.ActionAbort).apply(), []string{"Started", "Decided Abort", "RollbackStarted Aborted"}},
		"a new release":  {releasing(0, timedStep).release("v3"), []string{"Started", "Superseded"}},
		"an undo":        {undoing(), []string{"Started", "WaveCompleted canary", "WaveCompleted rest", "Completed", "Decided Undo", "RolledBack"}},
		"a refused word": {releasing(0, timedStep).decide(fleet.ActionResume).decide(fleet.ActionResume), []string{"Started", "Decided Resume", "Decided Resume"}},
		"a cluster that is blocked on and off": {
			releasing(0, timedStep).report(blocked, "b").apply().report(idle(), "b").apply().report(blocked, "b"),
			[]string{"Started", "Blocked canary ClusterBlocked 1 b"},
		},
		"a running Plan that was stored without entries": {
			releasing(1, timedStep).apply().with(func(f *fixture) { f.Plans[0].Status.Entries = nil }), []string{"Started", "WaveCompleted canary"},
		},
		"an ended one is left as it is": {completed().with(func(f *fixture) { f.Plans[0].Status.Entries = nil }), nil},
	} {
		t.Run(name, func(t *testing.T) {
			hub := test.hub.apply().apply()
			if diff := cmp.Diff(test.want, entries(t, hub.Plans[0].Status)); diff != "" {
				t.Errorf("entries (-want +got):\n%s", diff)
			}
			if again := Decide(hub.after(time.Second).Input).PlanStatuses; len(again) > 0 {
				t.Errorf("another pass writes %+v", again)
			}
		})
	}
}

func TestAnEntryFollowsTheStoredGate(t *testing.T) {
	// The cursor passes wave canary and stops at the approval of wave rest, but the hub crashes before it writes the Gate.
	hub := releasing(0, promotion).report(done(), "a", "b").report(ready(approvedStep), "c").decide(fleet.ActionExpedite)
	stored := hub.Gate
	for range 3 {
		hub.apply().Gate = stored
	}
	before := slices.Clone(hub.Plans[0].Status.Entries)
	if diff := cmp.Diff([]string{"Started", "Decided Expedite"}, entries(t, hub.Plans[0].Status)); diff != "" {
		t.Errorf("before the Gate is written (-want +got):\n%s", diff)
	}
	after := hub.after(time.Second).apply().apply().Plans[0].Status
	if diff := cmp.Diff([]string{"Started", "Decided Expedite", "WaveCompleted canary", "ApprovalNeeded rest 2"}, entries(t, after)); diff != "" {
		t.Fatalf("after it (-want +got):\n%s", diff)
	}
	if !cmp.Equal(before, after.Entries[:2]) || !after.Entries[2].Time.Time.Equal(hub.Now) {
		t.Errorf("the entries were %+v, and are %+v", before, after.Entries)
	}
}

func TestAStepWritesNoPlan(t *testing.T) {
	hub := releasing(0, timedStep).apply().report(ready(timedStep), "a", "b")
	for range 3 {
		if written := Decide(hub.Input).PlanStatuses; len(written) > 0 {
			t.Errorf("at step %d the hub writes %+v", hub.Gate.Step, written)
		}
		hub.apply().after(time.Minute)
	}
	if hub.Gate.Step != approvedStep {
		t.Errorf("the cursor is at step %d", hub.Gate.Step)
	}
}

func TestAThousandWavesLeaveRoomForTheOutcome(t *testing.T) {
	hub := fleetOf(1000).edit(func(s *fleet.FleetRolloutSpec) { s.Waves = []fleet.Wave{{Name: "site", SplitBy: "site"}} }).apply()
	hub.Gate = new(forward(1000, 0))
	status := hub.apply().Plans[0].Status
	if got := entries(t, status); len(got) < 300 || sizeOf(t, status.Entries) > 64<<10 || got[len(got)-1] != "Completed" {
		t.Errorf("there are %d entries, and the last is %q", len(got), got[len(got)-1])
	}
}
