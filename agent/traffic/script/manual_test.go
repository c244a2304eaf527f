package script_test

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/clock"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom"
	"github.com/fleetroll/fleetroll/agent/traffic/ingress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

var (
	byWeight = &rollouts.TrafficSplit{Weight: new(int32(20))}
	byHeader = &rollouts.TrafficSplit{Matches: []rollouts.RequestMatch{{Headers: []rollouts.ValueMatch{{Name: "user", Value: "a"}}}}}
)

// readManual returns the manual and its two example ConfigMaps.
func readManual(t *testing.T) (text string, forIngress, forObject *unstructured.Unstructured) {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/scripts.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	if len(examples) != 2 {
		t.Fatalf("the manual has %d examples, and tests for 2", len(examples))
	}
	return string(manual), parse(t, examples[0][1]), parse(t, examples[1][1])
}

func parse(t *testing.T, document string) *unstructured.Unstructured {
	t.Helper()
	return &unstructured.Unstructured{Object: scopetest.Parse[map[string]any](t, document)}
}

func TestTheManualsIngressClass(t *testing.T) {
	g := NewWithT(t)
	_, scripts, _ := readManual(t)
	scope, _ := scopetest.New(t, scripts, parse(t, `{apiVersion: networking.k8s.io/v1, kind: Ingress,
  metadata: {name: front, namespace: shop}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}`))
	annotations := func(split *rollouts.TrafficSplit) map[string]string {
		change, err := ingress.New(scope, rollouts.IngressRouting{Name: "front", ClassType: "edge"}).Plan(t.Context(), split)
		g.Expect(err).NotTo(HaveOccurred())
		return change.Writes[0].After.GetAnnotations()
	}
	const percent, header = "edge.example.com/canary-percent", "edge.example.com/canary-header"
	g.Expect(annotations(byWeight)).To(And(HaveKeyWithValue(percent, "20"), Not(HaveKey(header))))
	g.Expect(annotations(byHeader)).To(And(HaveKeyWithValue(header, "user=a"), Not(HaveKey(percent))))
}

func TestTheManualsNetworkObject(t *testing.T) {
	g := NewWithT(t)
	manual, _, scripts := readManual(t)
	scope, _ := scopetest.New(t, scripts, parse(t, `{apiVersion: example.com/v1, kind: Split,
  metadata: {name: front, namespace: shop}, spec: {backends: [{service: web, port: 80, weight: 100}]}}`))
	router := splitRouter(scope)

	change, err := router.Plan(t.Context(), byWeight)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(change.Writes[0].After.Object["spec"]).To(BeComparableTo(scopetest.Parse[map[string]any](t,
		`{backends: [{service: web, port: 80, weight: 80}, {service: web-canary, port: 80, weight: 20}]}`)))

	shown := regexp.MustCompile("(?m)^script lua.*$").FindString(manual)
	g.Expect(router.Plan(t.Context(), byHeader)).Error().To(MatchError("Split front: " + shown))
}

func splitRouter(scope traffic.Scope) traffic.Router {
	routing := rollouts.TrafficRouting{CustomNetworkRefs: []rollouts.ObjectRef{{APIVersion: "example.com/v1", Kind: "Split", Name: "front"}}}
	return custom.For(scope, routing, clock.RealClock{})[0]
}
