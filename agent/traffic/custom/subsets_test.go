package custom

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

func TestASubsetComesFirstAndGoesLast(t *testing.T) {
	const grace = 3 * time.Second
	g, clock := NewWithT(t), clocktesting.NewFakePassiveClock(time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC))
	live := map[string]*unstructured.Unstructured{
		"VirtualService":  newBench(t, virtualServiceRef, `{http: [{route: [{destination: {host: web}}]}]}`).live,
		"DestinationRule": newBench(t, destinationRuleRef, `{host: web}`).live,
	}
	// settle writes all that it may without a wait, and returns the kinds that then name the canary.
	settle := func(split string, wait time.Duration) (naming []string) {
		for range 4 {
			scope, _ := scopetest.New(t, live["VirtualService"], live["DestinationRule"])
			scope.CanaryService = scope.StableService
			routing := rollouts.TrafficRouting{CustomNetworkRefs: []rollouts.ObjectRef{virtualServiceRef, destinationRuleRef}}
			change, err := traffic.PlanAll(t.Context(), For(scope, routing, clock), scopetest.Parse[*rollouts.TrafficSplit](t, split))
			g.Expect(err).NotTo(HaveOccurred())
			for _, write := range change.Writes {
				live[write.After.GetKind()] = write.After
			}
			if len(change.Writes) > 0 {
				continue
			}
			g.Expect(change.RetryAfter).To(Equal(wait))
			if wait > 0 {
				g.Expect(change.Pending).NotTo(BeEmpty())
			}
			for kind, object := range live {
				if stringsIn(object.Object["spec"]).Has("canary") {
					naming = append(naming, kind)
				}
			}
			return naming
		}
		t.Fatalf("%s never settles", split)
		return nil
	}

	g.Expect(settle(byWeight, grace)).To(ConsistOf("DestinationRule"))
	clock.SetTime(clock.Now().Add(grace))
	g.Expect(settle(byWeight, 0)).To(HaveLen(2))
	g.Expect(settle(byHeader, 0)).To(HaveLen(2))
	g.Expect(settle(restore, grace)).To(ConsistOf("DestinationRule"))
	g.Expect(settle(byWeight, 0)).To(HaveLen(2), "a subset that never went needs no wait")
	clock.SetTime(clock.Now().Add(time.Minute))
	g.Expect(settle(restore, grace)).To(ConsistOf("DestinationRule"))
	clock.SetTime(clock.Now().Add(grace))
	g.Expect(settle(restore, 0)).To(BeEmpty())
	g.Expect(live).To(HaveEach(HaveField("GetAnnotations()", BeEmpty())))
}
