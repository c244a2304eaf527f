package membership

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

const lostUID = "aaaaaaaa-0000-0000-0000-000000000000"

var withdrawal = fleet.AssignmentSpec{Withdrawn: true}

func fakeHub(g Gomega, objects ...client.Object) client.Client {
	scheme := runtime.NewScheme()
	g.Expect(errors.Join(clientgoscheme.AddToScheme(scheme), fleet.AddToScheme(scheme))).To(Succeed())
	return fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).Build()
}

func euMember() *fleet.FleetCluster {
	return &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "eu-1", Labels: map[string]string{"region": "eu"}}}
}

func listing(uids ...string) *coordinationv1.Lease {
	lease := &coordinationv1.Lease{ObjectMeta: ofMember("eu-1", fleet.AgentName)}
	lease.Annotations = map[string]string{fleet.OrphansAnnotation: fleet.FormatOrphans(uids)}
	return lease
}

func rolloutFor(g Gomega, region string) *fleet.FleetRollout {
	rollout := &fleet.FleetRollout{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "shop", UID: lostUID}}
	g.Expect(yaml.UnmarshalStrict(fmt.Appendf(nil, `{clusterSelector: {matchLabels: {region: %s}}, progressDeadlineSeconds: 600,
  rollout: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}, strategy: {canary: {steps: [{replicas: 1}]}}}}`, region), &rollout.Spec)).To(Succeed())
	return rollout
}

// afterGrace makes passes until a grace period is over, and returns the member's Assignments.
func afterGrace(t *testing.T, cached client.Client, direct client.Reader) (specs []fleet.AssignmentSpec) {
	t.Helper()
	g, clock := NewWithT(t), clocktesting.NewFakeClock(start)
	r := &orphanReconciler{client: cached, direct: direct, clock: clock, grace: time.Minute}
	after := func(wait time.Duration) []fleet.Assignment {
		clock.Step(wait)
		g.Expect(r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKey{Name: "eu-1"}})).Error().NotTo(HaveOccurred())
		list := &fleet.AssignmentList{}
		g.Expect(cached.List(t.Context(), list)).To(Succeed())
		return list.Items
	}
	before := &fleet.AssignmentList{}
	g.Expect(cached.List(t.Context(), before)).To(Succeed())
	g.Expect(after(0)).To(Equal(before.Items))
	g.Expect(after(time.Minute - time.Second)).To(Equal(before.Items))
	for _, assignment := range after(time.Second) {
		specs = append(specs, assignment.Spec)
	}
	return specs
}

func TestWhichOrphansAreWithdrawn(t *testing.T) {
	g := NewWithT(t)
	invalid := rolloutFor(g, "us")
	invalid.Spec.Rollout.Strategy.Canary = nil
	plan := func(outcome fleet.Outcome, member, latecomer string) *fleet.Plan {
		return &fleet.Plan{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "shop", Name: "shop-1", Labels: map[string]string{fleet.FleetRolloutLabel: lostUID},
				OwnerReferences: []metav1.OwnerReference{{UID: lostUID, Controller: new(true)}},
			},
			Spec:   fleet.PlanSpec{Waves: []fleet.PlannedWave{{Groups: []fleet.Group{{Members: []string{member}}}}}},
			Status: fleet.PlanStatus{Outcome: outcome, Latecomers: []fleet.Latecomer{{Cluster: latecomer}}},
		}
	}
	old := fleet.AssignmentSpec{Namespace: "shop", Name: "shop", History: []fleet.EndedAttempt{{Attempt: "a", Outcome: fleet.OutcomeRolledBack}}}
	assignment := func() client.Object { return &fleet.Assignment{ObjectMeta: ofMember("eu-1", lostUID), Spec: old} }
	withdrawn := []fleet.AssignmentSpec{withdrawal}

	for name, test := range map[string]struct {
		objects []client.Object
		want    []fleet.AssignmentSpec
	}{
		"no FleetRollout":          {want: withdrawn},
		"selected":                 {objects: []client.Object{rolloutFor(g, "eu")}},
		"not selected":             {objects: []client.Object{rolloutFor(g, "us")}, want: withdrawn},
		"an invalid spec":          {objects: []client.Object{invalid}},
		"in a running Plan":        {objects: []client.Object{rolloutFor(g, "us"), plan("", "eu-1", "us-2")}},
		"late in a running Plan":   {objects: []client.Object{rolloutFor(g, "us"), plan("", "us-1", "eu-1")}},
		"not in the running Plan":  {objects: []client.Object{rolloutFor(g, "us"), plan("", "us-1", "us-2")}, want: withdrawn},
		"in a Plan that has ended": {objects: []client.Object{rolloutFor(g, "us"), plan(fleet.OutcomeCompleted, "eu-1", "us-2")}, want: withdrawn},
		"an Assignment of nothing": {objects: []client.Object{assignment()}, want: withdrawn},
		"its Assignment is there":  {objects: []client.Object{assignment(), rolloutFor(g, "us")}, want: []fleet.AssignmentSpec{old}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			hub := fakeHub(g, append(test.objects, euMember(), listing(lostUID))...)
			g.Expect(afterGrace(t, hub, hub)).To(Equal(test.want))
		})
	}
}

func TestTheCacheAloneRemovesNothing(t *testing.T) {
	g, gate := NewWithT(t), &fleet.Gate{ObjectMeta: metav1.ObjectMeta{Name: lostUID}}
	cached, direct := fakeHub(g, euMember(), listing(lostUID), gate), fakeHub(g, euMember(), listing(lostUID), rolloutFor(g, "eu"))
	g.Expect(afterGrace(t, cached, direct)).To(BeEmpty())

	request := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(gate)}
	g.Expect((&gateReconciler{client: cached, direct: direct}).Reconcile(t.Context(), request)).To(BeZero())
	g.Expect(cached.Get(t.Context(), request.NamespacedName, gate)).To(Succeed())
}

func TestMadeUpOrphansAreBounded(t *testing.T) {
	g := NewWithT(t)
	objects := []client.Object{euMember(), listing(lostUID, "b"+lostUID[1:])}
	for i := range fleet.MaxOrphans - 1 {
		objects = append(objects, &fleet.Assignment{ObjectMeta: ofMember("eu-1", fmt.Sprint("unanswered-", i)), Spec: withdrawal})
	}
	hub := fakeHub(g, objects...)
	g.Expect(afterGrace(t, hub, hub)).To(HaveLen(fleet.MaxOrphans))
	g.Expect(afterGrace(t, hub, hub)).To(HaveLen(fleet.MaxOrphans))
}

func TestAMemberThatHasLeftKeepsItsIdentityForItsOrphans(t *testing.T) {
	for name, test := range map[string]struct {
		orphans []string
		want    time.Duration
	}{
		"with none":              {nil, 0},
		"with one that it keeps": {[]string{lostUID}, dismissalTimeouts * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			g, clock := NewWithT(t), clocktesting.NewFakeClock(start)
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fleet.ClusterNamespace("eu-1")}}
			hub := fakeHub(g, namespace, listing(test.orphans...), rolloutFor(g, "eu"))
			g.Expect(afterGrace(t, hub, hub)).To(HaveLen(len(test.orphans)))

			r := &Reconciler{client: hub, heartbeats: NewHeartbeats(hub, time.Minute, clock), status: &statusReconciler{}}
			for range 2 * dismissalTimeouts {
				result, err := r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKey{Name: "eu-1"}})
				g.Expect(err).NotTo(HaveOccurred())
				if hub.Get(t.Context(), client.ObjectKeyFromObject(namespace), namespace) != nil {
					break
				}
				clock.Step(result.RequeueAfter)
			}
			g.Expect(hub.Get(t.Context(), client.ObjectKeyFromObject(namespace), namespace)).To(MatchError(apierrors.IsNotFound, "not found"))
			g.Expect(clock.Since(start)).To(Equal(test.want))
		})
	}
}
