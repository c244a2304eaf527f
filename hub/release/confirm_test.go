package release

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

func TestNoAttemptStartsFromACacheThatIsPartlyRestored(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := fleet.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	restored := func() observation {
		rollout := &fleet.FleetRollout{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "uid", ResourceVersion: "20"}}
		gate := &fleet.Gate{ObjectMeta: metav1.ObjectMeta{Name: "uid", ResourceVersion: "21"}, Spec: fleet.GateSpec{Attempt: "first"}}
		plan := fleet.Plan{ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: "web-1", ResourceVersion: "22", Labels: map[string]string{fleet.FleetRolloutLabel: "uid"},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(rollout, fleet.GroupVersion.WithKind("FleetRollout"))},
		}}
		return observation{gate: gate, Input: snapshot.Input{FleetRollout: rollout, Gate: &gate.Spec, Plans: []fleet.Plan{plan}}}
	}
	stored := restored()
	r := &Reconciler{direct: fake.NewClientBuilder().WithScheme(scheme).WithObjects(stored.FleetRollout, stored.gate, &stored.Plans[0]).Build()}

	newPlan, newCursor := planner.Changes{NewPlan: &fleet.PlanSpec{}}, planner.Changes{Gate: &fleet.GateSpec{Attempt: "second"}}
	lostPlan := func(seen *observation) {
		seen.Plans = append(seen.Plans, fleet.Plan{ObjectMeta: metav1.ObjectMeta{Name: "web-2", ResourceVersion: "10"}})
	}
	for name, test := range map[string]struct {
		stale      func(*observation)
		changes    planner.Changes
		isConflict bool
	}{
		"all is current":                      {func(*observation) {}, newPlan, false},
		"the FleetRollout is from before":     {func(seen *observation) { seen.FleetRollout.ResourceVersion = "10" }, newPlan, true},
		"the Gate is from before":             {func(seen *observation) { seen.gate.ResourceVersion = "10" }, newPlan, true},
		"a lost Plan would be followed":       {lostPlan, newPlan, true},
		"a lost Plan would take the Gate":     {lostPlan, newCursor, true},
		"a step goes by the Gate's own check": {lostPlan, planner.Changes{Gate: &fleet.GateSpec{Attempt: "first", Step: 2}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			seen := restored()
			test.stale(&seen)
			if err := r.confirmStart(t.Context(), seen, test.changes); apierrors.IsConflict(err) != test.isConflict || err != nil && !test.isConflict {
				t.Errorf("got %v, want a conflict: %t", err, test.isConflict)
			}
		})
	}
}
