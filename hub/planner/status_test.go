package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/status"
)

func TestStatusCountsByWave(t *testing.T) {
	got := Decide(returning(1).cut("b").Input).Status
	want := fleet.FleetRolloutStatus{
		ObservedGeneration: 1,
		Phase:              fleet.PhaseRollingBack,
		Reason:             fleet.ReasonClusterFailed,
		Release:            "v2",
		Attempt:            "try-v2",
		Wave:               "rest",
		Clusters:           fleet.ClusterCounts{Total: 3, Updated: 2, Failed: 1, Unreachable: 1},
		Waves: []fleet.WaveStatus{
			{Name: "canary", Started: true, ClusterCounts: fleet.ClusterCounts{Total: 2, Updated: 2, Unreachable: 1}},
			{Name: "rest", Started: true, ClusterCounts: fleet.ClusterCounts{Total: 1, Failed: 1}},
		},
		Blockers: []fleet.Blocker{{Cluster: "c", Message: "pods crash"}, {Cluster: "c", Message: "on its way"}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(want, "Message", "Conditions")); diff != "" {
		t.Errorf("status (-want +got):\n%s", diff)
	}
}

func TestADivergedClusterIsNotUpdated(t *testing.T) {
	for _, report := range []fleet.AssignmentStatus{done(), idle()} {
		report.Reason = fleet.MemberDiverged
		got := Decide(completed().report(report, "b").Input).Status
		want := fleet.ClusterCounts{Total: 3, Updated: 2, Diverged: 1}
		if got.Reason != fleet.ReasonDiverged || got.Clusters != want || got.Waves[0].Updated != 1 || got.Message != "release v2 is complete in 2 clusters; diverged: b" {
			t.Errorf("with b in the state %s, status is %+v", report.State, got)
		}
	}
}

func TestStatusDoesNotChangeWithTimeAlone(t *testing.T) {
	hub := releasing(0, timedStep).report(ready(timedStep), "a", "b").apply()
	if diff := cmp.Diff(hub.FleetRollout.Status, Decide(hub.after(time.Second).Input).Status); diff != "" {
		t.Errorf("status (-before +after):\n%s", diff)
	}
}

func TestArmed(t *testing.T) {
	for name, test := range map[string]struct {
		hub  *fixture
		want bool
	}{
		"when every reachable cluster holds changes": {newFleet().apply().report(idle(), "a", "b").cut("c"), true},
		"between two attempts":                       {releasing(0, timedStep).release("v3").apply(), true},
		"not while one has yet to":                   {newFleet().apply().report(idle(), "a", "b"), false},
		"not when none is reachable":                 {releasing(0, timedStep).cut("a").cut("b").cut("c"), false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := meta.IsStatusConditionTrue(Decide(test.hub.Input).Status.Conditions, fleet.ConditionArmed); got != test.want {
				t.Errorf("Armed is %t", got)
			}
		})
	}
}

func TestKstatusReadsEachPhase(t *testing.T) {
	pauseOnFailure := func(s *fleet.FleetRolloutSpec) { s.OnFailure = rollouts.FailurePolicyPause }
	for state, test := range map[string]struct {
		hub  *fixture
		want kstatus.Status
	}{
		"Pending/AwaitingClusters":     {newFleet(), kstatus.InProgressStatus},
		"Pending/InvalidSpec":          {newFleet().edit(breakSteps), kstatus.FailedStatus},
		"Pending/NoClusters":           {newFleet().remove("a").remove("b").remove("c"), kstatus.FailedStatus},
		"Pending/ClusterBlocked":       {releasing(0, 0).report(saying(fleet.MemberBlocked, ""), "a"), kstatus.FailedStatus},
		"Progressing/AwaitingClusters": {releasing(0, timedStep), kstatus.InProgressStatus},
		"Progressing/Soaking":          {releasing(0, timedStep).report(ready(timedStep), "a", "b"), kstatus.InProgressStatus},
		"Paused/AwaitingApproval":      {releasing(0, approvedStep).report(ready(approvedStep), "a", "b"), kstatus.InProgressStatus},
		"Paused/PausedBySpec":          {releasing(0, timedStep).edit(func(s *fleet.FleetRolloutSpec) { s.Paused = true }), kstatus.InProgressStatus},
		"Paused/ClusterFailed":         {releasing(0, timedStep).report(failed(fleet.MemberFailed), "a").edit(pauseOnFailure), kstatus.FailedStatus},
		"Paused/ClusterAhead":          {releasing(0, timedStep).report(saying(fleet.MemberAhead, ""), "a"), kstatus.FailedStatus},
		"Healthy/Armed":                {newFleet().apply().report(idle(), "a", "b", "c"), kstatus.CurrentStatus},
		"Healthy/Completed":            {releasing(2, 0), kstatus.CurrentStatus},
		"Healthy/Partial":              {releasing(1, timedStep).remove("c"), kstatus.CurrentStatus},
		"RollingBack/ClusterFailed":    {returning(1), kstatus.InProgressStatus},
		"RolledBack/ClusterFailed":     {returning(-1), kstatus.FailedStatus},
		"Failed/RollbackStuck":         {returning(-1).report(saying(fleet.MemberStuck, ""), "a"), kstatus.FailedStatus},
	} {
		t.Run(state, func(t *testing.T) {
			rollout := test.hub.apply().FleetRollout
			if got := string(rollout.Status.Phase) + "/" + rollout.Status.Reason; got != state {
				t.Fatalf("the fixture is in %s", got)
			}
			got := computeKstatus(t, rollout)
			if got.Status != test.want || got.Status != kstatus.CurrentStatus && got.Message != rollout.Status.Message {
				t.Errorf("kstatus reads %s (%s), want %s (%s)", got.Status, got.Message, test.want, rollout.Status.Message)
			}
			rollout.Generation++
			if got := computeKstatus(t, rollout); got.Status != kstatus.InProgressStatus {
				t.Errorf("after an edit, kstatus reads %s", got.Status)
			}
		})
	}
}

func computeKstatus(t *testing.T, rollout *fleet.FleetRollout) *kstatus.Result {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(rollout)
	if err != nil {
		t.Fatal(err)
	}
	object := &unstructured.Unstructured{Object: fields}
	object.SetGroupVersionKind(fleet.GroupVersion.WithKind("FleetRollout"))
	result, err := kstatus.Compute(object)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// The names, the messages and the lists of waves and gates are as long as the schemas allow.
func TestStatusStaysSmallWhenAThousandClustersFail(t *testing.T) {
	const clusters, waves, limit = 1000, 50, 16 << 10
	hub := newFleet().remove("a").remove("b").remove("c").release(strings.Repeat("v", fleet.MaxNameLength))
	hub.FreshAttempt, hub.LastError, hub.FleetRollout.Spec.Waves = "k3x9d", strings.Repeat("error ", 1000), nil
	for i := range waves {
		hub.FleetRollout.Spec.Waves = append(hub.FleetRollout.Spec.Waves, fleet.Wave{
			Name:            fmt.Sprintf("%063d", i),
			ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": fleet.LabelValue(fmt.Sprint(i))}},
		})
	}
	for i := range clusters {
		hub.join(fmt.Sprintf("%045d", i), fmt.Sprint(i%waves))
	}
	hub.apply()

	long := strings.Repeat(`pod "web" crashes; `, fleet.MaxReportLength)[:fleet.MaxReportLength]
	moment := new(metav1.NewMicroTime(start))
	hub.Plans[0].Status.Analysis = &fleet.AnalysisRecord{Gates: slices.Repeat([]rollouts.AnalysisStatus{{
		Name: strings.Repeat("n", 63), Query: strings.Repeat(`up{a="b"} or `, 78), Hash: "01234567", Phase: rollouts.AnalysisInconclusive,
		Message: long, Successes: 1000, Failures: 10, NextTime: moment, InconclusiveSince: moment,
		Measurements: slices.Repeat([]rollouts.Measurement{{Time: metav1.NewTime(start), Step: 50, Outcome: rollouts.MeasurementGood, Value: "1.2345678e-05"}}, 20),
	}}, 5)}
	for _, stage := range []struct {
		onFailure rollouts.FailurePolicy
		state     fleet.MemberState
		want      fleet.Phase
	}{
		{rollouts.FailurePolicyPause, fleet.MemberFailed, fleet.PhasePaused},
		{rollouts.FailurePolicyRollback, fleet.MemberReturning, fleet.PhaseRollingBack},
		{rollouts.FailurePolicyRollback, fleet.MemberStuck, fleet.PhaseFailed},
	} {
		hub.FleetRollout.Spec.OnFailure = stage.onFailure
		hub.report(fleet.AssignmentStatus{State: stage.state, Message: long, Failure: long}, slices.Collect(maps.Keys(hub.Clusters))...)
		status := hub.apply().FleetRollout.Status
		encoded, err := json.Marshal(status)
		if err != nil || status.Phase != stage.want || status.Clusters.Failed != clusters {
			t.Fatalf("status is %s with %+v, want %s; error: %v", status.Phase, status.Clusters, stage.want, err)
		}
		if len(encoded) >= limit {
			t.Errorf("in phase %s status has %d bytes", status.Phase, len(encoded))
		}
	}
}

func TestAnErrorDoesNotHideThatMembersAreAhead(t *testing.T) {
	for before, want := range map[string]string{
		fleet.ReasonAwaitingClusters: fleet.ReasonReconcileFailed,
		fleet.ReasonClusterAhead:     fleet.ReasonClusterAhead,
	} {
		got := status.Halted(fleet.FleetRolloutStatus{Reason: before}, errors.New("no room"))
		if got.Reason != want || got.Message != "the hub is retrying after an error: no room" {
			t.Errorf("%s became %s: %s", before, got.Reason, got.Message)
		}
	}
}

func TestStatusIsNeverReadBack(t *testing.T) {
	ahead := fleet.AssignmentStatus{State: fleet.MemberAhead, Serial: 3*serialStride + 40}
	deletePlans := func(f *fixture) { f.Plans, f.FreshAttempt = nil, "again" }
	for name, play := range map[string]func(*fixture) *fixture{
		"a release and its undo":  func(f *fixture) *fixture { return f.complete().next(fleet.ActionUndo, "undo") },
		"a rollback and a retry":  func(f *fixture) *fixture { return f.fail().next(fleet.ActionRetry, "again") },
		"an abort":                func(f *fixture) *fixture { return f.decide(fleet.ActionAbort).apply() },
		"a retry after a restore": func(f *fixture) *fixture { return f.report(ahead, "b").apply().next(fleet.ActionRetry, "again") },
		"an undo after a restore": func(f *fixture) *fixture {
			return f.complete().report(ahead, "b").apply().next(fleet.ActionUndo, "undo")
		},
		"a release that was in the backup": func(f *fixture) *fixture { return f.report(ahead, "b").release("v3").apply() },
		"a deleted Plan":                   func(f *fixture) *fixture { return f.fail().with(deletePlans).apply().apply() },
		"a release after a deleted Plan":   func(f *fixture) *fixture { return f.fail().with(deletePlans).apply().release("v3").apply() },
		"a retry of a change whose Plan is deleted": func(f *fixture) *fixture {
			return f.fail().edit(func(s *fleet.FleetRolloutSpec) { s.Release = nil }).decide(fleet.ActionRetry).with(deletePlans).apply()
		},
	} {
		t.Run(name, func(t *testing.T) {
			stored := func(status *fleet.FleetRolloutStatus) []any {
				hub := play(releasing(0, timedStep).with(func(f *fixture) { f.status = status }))
				return []any{hub.Plans, hub.Gate, hub.Assignments}
			}
			for _, status := range []fleet.FleetRolloutStatus{{}, {Phase: fleet.PhasePaused, Reason: fleet.ReasonClusterAhead, Release: "v3", Attempt: "x", Wave: "rest", Step: 9}} {
				if diff := cmp.Diff(stored(nil), stored(&status)); diff != "" {
					t.Errorf("with the status %+v (-want +got):\n%s", status, diff)
				}
			}
		})
	}
}
