package shared

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var (
	now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

	web = rollouts.TrafficRouting{Service: "web", Ingress: &rollouts.IngressRouting{Name: "web"}}
	api = rollouts.TrafficRouting{Service: "api", Ingress: &rollouts.IngressRouting{Name: "api"}, GracePeriodSeconds: new(int32(10))}
)

type edit = func(*v1alpha1.TrafficRouting)

// newRouting returns a TrafficRouting for Service web.
func newRouting(phase v1alpha1.TrafficRoutingPhase, edits ...edit) *v1alpha1.TrafficRouting {
	routing := &v1alpha1.TrafficRouting{
		ObjectMeta: metav1.ObjectMeta{Name: "lane", Generation: 1},
		Spec:       v1alpha1.TrafficRoutingSpec{ObjectRef: entries(web)},
		Status:     v1alpha1.TrafficRoutingStatus{ObservedGeneration: 1, Phase: phase},
	}
	for _, change := range edits {
		change(routing)
	}
	return routing
}

func entries(all ...rollouts.TrafficRouting) []rollouts.TrafficRouting { return all }

func usedBy(rollout string) edit {
	return func(r *v1alpha1.TrafficRouting) { r.Finalizers = append(r.Finalizers, finalizerOf(rollout)) }
}

func withRouted(all ...rollouts.TrafficRouting) edit {
	return func(r *v1alpha1.TrafficRouting) { r.Status.Routed = all }
}

func inEffectFor(elapsed time.Duration) edit {
	return func(r *v1alpha1.TrafficRouting) { r.Status.InEffectSince = new(metav1.NewMicroTime(now.Add(-elapsed))) }
}

func deleted(r *v1alpha1.TrafficRouting) { r.DeletionTimestamp = new(metav1.NewTime(now)) }

func writing(name string, err error) proposal {
	object := kube.Stub(schema.GroupVersionKind{Kind: "Ingress"}, "shop", name)
	return proposal{Change: traffic.Change{Writes: []traffic.Write{{After: object}}}, err: err}
}

func TestDecide(t *testing.T) {
	type outcome struct {
		Phase          v1alpha1.TrafficRoutingPhase
		State, Message string
		Routed         []rollouts.TrafficRouting
		Writes         int
		Wait           time.Duration
		Finalized      bool
	}
	const (
		healthy, progressing    = v1alpha1.TrafficRoutingHealthy, v1alpha1.TrafficRoutingProgressing
		finalizing, terminating = v1alpha1.TrafficRoutingFinalizing, v1alpha1.TrafficRoutingTerminating

		grace, unused = "waiting for the grace period after a change to the routes", "no Rollout is using the strategy"
		writingWeb    = "waiting for Ingress web to be written"
	)
	missing := errors.New("there is no Service web")
	for name, c := range map[string]struct {
		routing *v1alpha1.TrafficRouting
		seen    observation
		want    outcome
	}{
		"a strategy that cannot be applied stalls": {
			newRouting(healthy),
			observation{apply: proposal{err: missing}},
			outcome{Phase: v1alpha1.TrafficRoutingInitial, State: "Stalled", Message: missing.Error()},
		},
		"an unused strategy is only tried": {
			newRouting(""),
			observation{apply: writing("web", nil), ignored: []string{"a field"}},
			outcome{Phase: healthy, State: "Ready", Message: unused + " (a field)"},
		},
		"entries are recorded with their first write": {
			newRouting(healthy, usedBy("a")),
			observation{apply: writing("web", nil)},
			outcome{Phase: progressing, State: "Reconciling", Message: writingWeb, Routed: entries(web), Writes: 1},
		},
		"one router's fault holds back all writes": {
			newRouting(healthy, usedBy("a")),
			observation{apply: writing("web", missing)},
			outcome{Phase: progressing, State: "Stalled", Message: missing.Error(), Routed: entries(web)},
		},
		"a router is waited for": {
			newRouting(progressing, usedBy("a")),
			observation{apply: proposal{Change: traffic.Change{Pending: "a gateway"}}},
			outcome{Phase: progressing, State: "Reconciling", Message: "waiting for a gateway", Routed: entries(web)},
		},
		"the grace period counts from the saved time": {
			newRouting(progressing, usedBy("a"), withRouted(web), inEffectFor(time.Second)),
			observation{},
			outcome{Phase: progressing, State: "Reconciling", Message: grace, Routed: entries(web), Wait: 2 * time.Second},
		},
		"the strategy is in effect after it": {
			newRouting(progressing, usedBy("b"), usedBy("a"), withRouted(web), inEffectFor(3*time.Second)),
			observation{},
			outcome{Phase: progressing, State: "Ready", Message: "the strategy is in effect for 2 Rollouts: a, b", Routed: entries(web)},
		},
		"drift is put right, and the last error shown": {
			newRouting(progressing, usedBy("a"), withRouted(web), inEffectFor(time.Hour)),
			observation{apply: writing("web", nil), lastError: "denied"},
			outcome{Phase: progressing, State: "Reconciling", Message: writingWeb + " (denied)", Routed: entries(web), Writes: 1},
		},
		"an entry that left the spec is restored first": {
			newRouting(progressing, usedBy("a"), withRouted(api)),
			observation{restore: writing("api", nil), apply: writing("web", nil)},
			outcome{Phase: progressing, State: "Reconciling", Message: "waiting for Ingress api to be written", Routed: entries(api), Writes: 1},
		},
		"what can be restored is, despite a fault": {
			newRouting(progressing, withRouted(web)),
			observation{restore: writing("web", missing)},
			outcome{Phase: finalizing, State: "Stalled", Message: missing.Error(), Routed: entries(web), Writes: 1},
		},
		"restoring starts the longest grace period anew": {
			newRouting(progressing, withRouted(web, api), inEffectFor(time.Hour)),
			observation{},
			outcome{Phase: finalizing, State: "Reconciling", Message: grace, Routed: entries(web, api), Wait: 10 * time.Second},
		},
		"restored routes are healthy": {
			newRouting(finalizing, withRouted(web), inEffectFor(3*time.Second)),
			observation{},
			outcome{Phase: healthy, State: "Ready", Message: unused},
		},
		"deletion restores routes that are in use, before the finalizer goes": {
			newRouting(progressing, usedBy("a"), withRouted(web), deleted),
			observation{restore: writing("web", nil)},
			outcome{Phase: terminating, State: "Reconciling", Message: writingWeb, Routed: entries(web), Writes: 1},
		},
		"deletion then names who keeps the object": {
			newRouting(terminating, usedBy("a"), withRouted(web), inEffectFor(3*time.Second), deleted),
			observation{},
			outcome{Phase: terminating, State: "Reconciling", Message: "the routes are restored (still used by 1 Rollout: a)", Finalized: true},
		},
		"deleting an unused one waits for nothing": {
			newRouting(healthy, deleted),
			observation{},
			outcome{Phase: terminating, State: "Reconciling", Message: "the routes are restored", Finalized: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			d := decide(c.routing, c.seen, now)
			got := outcome{Phase: d.status.Phase, Message: d.status.Message, Routed: d.status.Routed, Writes: len(d.writes), Wait: d.wait, Finalized: d.finalized}
			for _, condition := range []string{"Ready", "Reconciling", "Stalled"} {
				if meta.IsStatusConditionTrue(d.status.Conditions, condition) {
					got.State += condition
				}
			}
			g.Expect(got).To(BeComparableTo(c.want))

			c.routing.Status = d.status
			g.Expect(decide(c.routing, c.seen, now).status).To(Equal(d.status), "deciding again changed the status")
		})
	}
}

func TestRetired(t *testing.T) {
	g, slower := NewWithT(t), web
	slower.GracePeriodSeconds = new(int32(60))
	g.Expect(retired(newRouting(v1alpha1.TrafficRoutingProgressing, usedBy("a"), withRouted(slower, api)))).To(Equal(entries(api)))
	g.Expect(retired(newRouting(v1alpha1.TrafficRoutingProgressing, withRouted(web, api)))).To(Equal(entries(web, api)))
	g.Expect(retired(newRouting(v1alpha1.TrafficRoutingHealthy, deleted))).To(BeEmpty())
}
