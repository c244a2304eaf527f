package planner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestDefaultReleaseID(t *testing.T) {
	const digest = "@sha256:0123456789abcdef0123456789abcdef"
	for name, test := range map[string]struct {
		images []fleet.Image
		want   string
	}{
		"the tag":                           {[]fleet.Image{"shop/web:v2"}, "v2"},
		"a registry's port is no tag":       {[]fleet.Image{"registry:5000/web"}, "latest"},
		"the start of a digest":             {[]fleet.Image{"web" + digest}, "0123456789ab"},
		"the tag, if there is a digest too": {[]fleet.Image{"web:v2" + digest}, "v2"},
		"each tag once, in order":           {[]fleet.Image{"web:v2", "proxy:1.9", "init:v2"}, "1.9+v2"},
		"only what the schema allows":       {[]fleet.Image{"web:_v$2"}, "v2"},
		"a word if nothing is left":         {[]fleet.Image{"web:"}, "untagged"},
		"no longer than the schema allows":  {[]fleet.Image{fleet.Image("web:" + strings.Repeat("x", 200))}, strings.Repeat("x", 128)},
	} {
		t.Run(name, func(t *testing.T) {
			release := &fleet.Release{Images: map[string]fleet.Image{}}
			for i, image := range test.images {
				release.Images[fmt.Sprint("container-", i)] = image
			}
			hub := newFleet().edit(func(s *fleet.FleetRolloutSpec) { s.Release = release })
			if got := Decide(hub.Input).NewPlan.Release.ID; got != test.want {
				t.Errorf("the id is %q, want %q", got, test.want)
			}
		})
	}
}

func TestWhatStartsAnAttempt(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*fleet.FleetRolloutSpec)
		want   bool
	}{
		"a new id":                         {func(s *fleet.FleetRolloutSpec) { s.Release.ID = "again" }, true},
		"another image with the same tag":  {func(s *fleet.FleetRolloutSpec) { s.Release.Images["app"] = "mirror/web:v2" }, true},
		"not the default id, spelt out":    {func(s *fleet.FleetRolloutSpec) { s.Release.ID = "v2" }, false},
		"not other waves":                  {func(s *fleet.FleetRolloutSpec) { s.Waves = nil }, false},
		"not the removal of spec.release":  {func(s *fleet.FleetRolloutSpec) { s.Release = nil }, false},
		"not a release in an invalid spec": {func(s *fleet.FleetRolloutSpec) { s.Release.ID = "again"; breakSteps(s) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			if plan := Decide(releasing(0, timedStep).edit(test.change).Input).NewPlan; (plan != nil) != test.want {
				t.Errorf("the new Plan is %+v", plan)
			}
		})
	}
}

func TestOutcomes(t *testing.T) {
	now, cause := new(metav1.NewTime(start)), &fleet.Blocker{Cluster: "c", Message: "pods crash"}
	for name, test := range map[string]struct {
		hub  *fixture
		want fleet.PlanStatus
	}{
		"none before the last Gate is stored": {hub: releasing(1, promotion).report(done(), "c")},
		"completed":                           {releasing(2, 0), fleet.PlanStatus{Outcome: fleet.OutcomeCompleted, EndTime: now}},
		"partial":                             {releasing(1, timedStep).remove("c").apply(), fleet.PlanStatus{Outcome: fleet.OutcomePartial, EndTime: now}},
		"the cause, while rolling back":       {returning(1), fleet.PlanStatus{Cause: cause}},
		"rolled back":                         {returning(-1), fleet.PlanStatus{Outcome: fleet.OutcomeRolledBack, EndTime: now, Cause: cause, Opened: 2}},
		"failed": {
			returning(-1).report(saying(fleet.MemberStuck, ""), "a"), fleet.PlanStatus{Outcome: fleet.OutcomeFailed, EndTime: now, Cause: cause, Opened: 2},
		},
		"superseded": {releasing(1, timedStep).release("v3"), fleet.PlanStatus{Outcome: fleet.OutcomeSuperseded, EndTime: now, Opened: 2}},
		"rolled back, if superseded in its rollback": {
			returning(1).release("v3"), fleet.PlanStatus{Outcome: fleet.OutcomeRolledBack, EndTime: now, Cause: cause, Opened: 2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, Decide(test.hub.Input).PlanStatuses[1], cmpopts.IgnoreFields(test.want, "Entries")); diff != "" {
				t.Errorf("the Plan's status (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTheOldestPlanExpires(t *testing.T) {
	hub := newFleet()
	for i := range historyLimit {
		hub.release(fmt.Sprint("v", i)).apply()
	}
	changes := Decide(hub.release("next").Input)
	if diff := cmp.Diff(hub.Plans[:1], changes.Expired, cmpopts.EquateEmpty()); diff != "" || len(hub.Plans) != historyLimit {
		t.Errorf("of %d Plans, these expire (-want +got):\n%s", len(hub.Plans), diff)
	}
	if history := changes.Assignments["a"].History; len(history) != historyLimit-1 || history[0].Attempt != "try-v1" {
		t.Errorf("members are told of %v", history)
	}
}
