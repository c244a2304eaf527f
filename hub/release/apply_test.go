package release

import (
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

func TestEachWriteIsLoggedOnce(t *testing.T) {
	g, scheme := NewWithT(t), runtime.NewScheme()
	g.Expect(fleet.AddToScheme(scheme)).To(Succeed())
	rollout := &fleet.FleetRollout{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", UID: "uid"}}
	plan := &fleet.Plan{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web-1"}, Spec: fleet.PlanSpec{Sequence: 1}}
	gate := &fleet.Gate{ObjectMeta: metav1.ObjectMeta{Name: "uid"}, Spec: fleet.GateSpec{Attempt: "first"}}
	assignment := &fleet.Assignment{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.ClusterNamespace("a"), Name: "uid"}}
	r := &Reconciler{
		client:   fake.NewClientBuilder().WithScheme(scheme).WithObjects(rollout, plan, gate, assignment).WithStatusSubresource(rollout, plan).Build(),
		recorder: events.NewFakeRecorder(10), writeSlots: make(chan struct{}, 1),
	}
	seen := observation{gate: gate, Input: snapshot.Input{
		FleetRollout: rollout, Gate: &gate.Spec, Plans: []fleet.Plan{*plan}, Assignments: map[string]*fleet.Assignment{"a": assignment},
	}}
	logOf := func(changes planner.Changes) (lines []string) {
		ctx := ctrl.LoggerInto(t.Context(), funcr.New(func(_, line string) { lines = append(lines, strings.ReplaceAll(line, `"`, "")) }, funcr.Options{}))
		g.Expect(r.apply(reconciling.WithCause(ctx, "first", fleet.ReasonAborted), seen, changes, &debounce.Timer{})).To(BeZero())
		return lines
	}

	g.Expect(logOf(planner.Changes{})).To(BeEmpty())
	g.Expect(logOf(planner.Changes{
		PlanStatuses: map[int64]fleet.PlanStatus{1: {
			Decisions: []fleet.TakenDecision{{Action: fleet.ActionAbort, By: "alice"}}, Entries: []fleet.Entry{{Number: 1, Type: fleet.EntryDecided, Decision: 1}},
		}},
		Assignments: map[string]fleet.AssignmentSpec{"a": {Attempt: "first"}},
		Gate:        &fleet.GateSpec{Attempt: "first", Direction: fleet.DirectionBack},
		Status:      fleet.FleetRolloutStatus{Phase: fleet.PhaseRollingBack},
	})).To(And(HaveEach(ContainSubstring("attempt=first cause=Aborted")), HaveExactElements(
		ContainSubstring("plan=web-1"), ContainSubstring("by=alice"), ContainSubstring("clusters=a"), ContainSubstring("direction=Back"), ContainSubstring("phase=RollingBack"),
	)))
}
