package planner

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/status"
)

func TestExpectedRelease(t *testing.T) {
	const awaited = "waiting for the expected release 4f2a to be applied to "
	has := func(report fleet.AssignmentStatus, name, held string) fleet.AssignmentStatus {
		report.Running, report.HeldRevision = []string{name}, held
		return report
	}
	returned := saying(fleet.MemberReturned, "")
	rolledBack := func() *fixture { return returning(-1).apply().report(has(returned, "v1", ""), "a", "b", "c") }

	for name, test := range map[string]struct {
		hub      *fixture
		expected string
		phase    fleet.Phase
		message  string
	}{
		"an earlier success does not count": {completed(), "4f2a", fleet.PhasePending, awaited + "a, b, c"},
		"nor does an earlier failure":       {rolledBack(), "4f2a", fleet.PhasePending, awaited + "a, b, c"},
		"nor does adoption":                 {newFleet().apply().report(idle(), "a", "b", "c"), "4f2a", fleet.PhasePending, awaited + "a, b, c"},
		"nor does silence":                  {completed().cut("a").cut("b").cut("c"), "4f2a", fleet.PhasePending, awaited + "a, b, c"},
		"its own success does":              {completed(), "v2", fleet.PhaseHealthy, "release v2 is complete in 3 clusters"},
		"and its own failure":               {rolledBack(), "v2", fleet.PhaseRolledBack, "release v2 was rolled back because c failed: pods crash"},
		"a commit that changes no pod must reach every cluster": {
			completed().report(has(done(), "4f2a", ""), "a", "c"), "4f2a", fleet.PhasePending, awaited + "b",
		},
		"and is then done": {completed().report(has(done(), "4f2a", ""), "a", "b", "c"), "4f2a", fleet.PhaseHealthy, "release v2 is complete in 3 clusters"},
		"a revert is awaited while the bad template is held": {
			rolledBack().report(has(returned, "v1", "bad"), "c"), "v1", fleet.PhasePending, "waiting for the expected release v1 to be applied to c",
		},
		"and then ends the failure": {rolledBack(), "v1", fleet.PhaseHealthy, "the clusters are back on the expected release v1"},
	} {
		t.Run(name, func(t *testing.T) {
			test.hub.FleetRollout.Spec.ExpectedRelease = test.expected
			if got := Decide(test.hub.Input).Status; got.Phase != test.phase || got.Message != test.message {
				t.Errorf("it is %s: %s", got.Phase, got.Message)
			}
		})
	}
}

func TestRunningIsWhatEveryReachableClusterHasSettledOn(t *testing.T) {
	runs := func(report fleet.AssignmentStatus, held string, parts ...string) fleet.AssignmentStatus {
		report.Running, report.HeldRevision = parts, held
		return report
	}
	inAll := func() *fixture { return completed().report(runs(done(), "", "4f2a", "web:v2"), "a", "b", "c") }
	for name, test := range map[string]struct {
		hub  *fixture
		want []string
	}{
		"after a commit that changes no pod": {inAll(), []string{"4f2a", "web:v2"}},
		"before it has reached them all":     {inAll().report(runs(done(), "", "1c0d", "web:v2"), "b"), []string{"web:v2"}},
		"without one that is away":           {inAll().report(done(), "b").cut("b"), []string{"4f2a", "web:v2"}},
		"before any release":                 {newFleet().apply().report(runs(idle(), "", "4f2a"), "a", "b", "c"), []string{"4f2a"}},
		"nothing while a change is held":     {inAll().report(runs(done(), "5d8f", "4f2a", "web:v2"), "b"), nil},
		"nothing in mid-release":             {releasing(0, timedStep).report(runs(idle(), "", "4f2a"), "a", "b", "c"), nil},
	} {
		if got := Decide(test.hub.Input).Status.Running; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnEarlierReleasesFailureDoesNotStallTheExpectedOne(t *testing.T) {
	for expected, want := range map[string]bool{"": true, "v2": true, "fix": false} {
		hub := releasing(0, timedStep).report(failed(fleet.MemberFailed), "a").edit(func(s *fleet.FleetRolloutSpec) {
			s.OnFailure, s.ExpectedRelease = rollouts.FailurePolicyPause, expected
		})
		hub.Plans[0].Spec.Change = &fleet.Change{Names: []string{"v2"}}
		got := Decide(hub.Input).Status
		if meta.IsStatusConditionTrue(got.Conditions, fleet.ConditionStalled) != want || !status.IsStalled(got) {
			t.Errorf("expecting %q, status is %+v", expected, got)
		}
	}
}
