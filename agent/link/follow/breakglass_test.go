package follow

import (
	"testing"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestARollbackLeavesBreakGlassAlone(t *testing.T) {
	unannotated := promoted().runs("fix")
	unannotated.Rollout.Status.CanaryStatus = &rollouts.CanaryStatus{Revision: "fix", ReleaseStatus: rollouts.ReleaseStatus{Attempt: rollouts.BreakGlassAttempt}}
	for name, member := range map[string]*fixture{
		"while it has the annotation":                         inFlight().holds("fix", "v1", "try").breakGlass("fix"),
		"which may name the template's digest":                inFlight().holds("fix", "v1", "try").breakGlass("fix").with(func(f *fixture) { f.Workload.Revision = "web-7" }),
		"or if unhold has let the fix through":                inFlight().runs("fix").with(func(f *fixture) { f.Workload.Unheld = true }),
		"and if the link looks only when that has gone again": unannotated,
	} {
		t.Run(name, func(t *testing.T) {
			plan := member.rollsBack(0).decide()
			if plan.Write != nil || *plan.Spec.Grant != *nothing || plan.Report.Reason != fleet.MemberBrokeGlass || plan.Report.Failure != "" {
				t.Errorf("it writes %+v, grants %+v and reports %+v", plan.Write, plan.Spec.Grant, plan.Report)
			}
		})
	}
}

func TestAStaleAnnotationIsRemoved(t *testing.T) {
	used := func(s *state.Target) {
		s.BreakGlass = state.BreakGlass{Revision: "v1", Reported: true, Attempt: "earlier"}
	}
	for name, test := range map[string]struct {
		member *fixture
		want   bool
	}{
		"once the member is in another attempt": {inFlight().remembers(applied, used).breakGlass("v1"), true},
		"not while it runs that revision":       {waiting().remembers(idle, used).breakGlass("v1"), false},
		"not a new one":                         {inFlight().remembers(applied, used).breakGlass("v2"), false},
		"nor one for a template yet to come":    {inFlight().remembers(applied, used).breakGlass("v9"), false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := test.member.decide().RemoveBreakGlass; got != test.want {
				t.Errorf("it is removed: %t", got)
			}
		})
	}
}
