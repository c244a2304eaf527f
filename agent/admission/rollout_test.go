package admission

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

const specLimit = 96 << 10

func parseRollout(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	spec := map[string]any{"workloadRef": map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(fields), &spec)).To(Succeed())
	return newRollout(beta, spec)
}

// rolloutOfSize has its bulk in a field that v1alpha1 carries in an annotation.
func rolloutOfSize(t *testing.T, size int) *unstructured.Unstructured {
	t.Helper()
	rollout := parseRollout(t, "strategy: {trafficRoutingRef: a, canary: {steps: [{replicas: 1, pause: {}}]}}")
	padding := size - len(fuzzing.Encode(t, rollout.Object["spec"]))
	kube.Fields{"spec.strategy.trafficRoutingRef": strings.Repeat("a", 1+padding)}.ApplyTo(rollout)
	return rollout
}

func TestTheSizeOfASpec(t *testing.T) {
	g, api := NewWithT(t), newRolloutAPI(t)
	largest, oversized := rolloutOfSize(t, specLimit), rolloutOfSize(t, specLimit+1)
	for _, version := range []string{beta, alpha} {
		g.Expect(review(t, api.handler, nil, inVersion(t, version, largest)).Allowed).To(BeTrue())
		for _, old := range []*unstructured.Unstructured{nil, inVersion(t, version, largest)} {
			g.Expect(review(t, api.handler, old, inVersion(t, version, oversized)).Result.Message).
				To(HaveSuffix("spec: Too long: the Rollout's spec has 98305 bytes as JSON, and may have 96 KiB"))
		}
	}
	api.expectWorkable(t, largest)

	kube.SetAnnotation(largest, "kubectl.kubernetes.io/last-applied-configuration", string(fuzzing.Encode(t, largest)))
	g.Expect(apivalidation.ValidateAnnotationsSize(inVersion(t, alpha, largest).GetAnnotations())).To(Succeed(), "or the API server fails the conversion")

	kube.Fields{"spec.grant.attempt": "a"}.ApplyTo(oversized)
	g.Expect(review(t, api.handler, nil, oversized).Allowed).To(BeTrue(), "a hub's release must reach a cluster that joins")
}

func TestARolloutThatIsOlderThanALimitCanBeEdited(t *testing.T) {
	g, api := NewWithT(t), newRolloutAPI(t)
	for _, stored := range []*unstructured.Unstructured{
		rolloutOfSize(t, 2*specLimit),
		parseRollout(t, `{strategy: {canary: {steps: [{replicas: 1}]}}, analysis: [{name: a, max: "1", query: "sum(up"}]}`),
		parseRollout(t, "strategy: {canary: {steps: [{replicas: 1}], trafficRoutings: [{service: web, ingress: {name: "+strings.Repeat("a", 254)+"}}]}}"),
	} {
		kube.Fields{"status.phase": string(rollouts.PhaseProgressing)}.ApplyTo(stored)
		edited := stored.DeepCopy()
		kube.Fields{"spec.onFailure": "Rollback"}.ApplyTo(edited)
		for _, version := range []string{beta, alpha} {
			response := review(t, api.handler, inVersion(t, version, stored), inVersion(t, version, edited))
			g.Expect(response.Allowed).To(BeTrue(), response.Result.Message)
		}
	}
}

func TestARefusalGivesItsFirstCauses(t *testing.T) {
	faulty := parseRollout(t, "strategy: {canary: {steps: ["+strings.Repeat("{replicas: 0},", maxCauses+1)+"]}}")
	NewWithT(t).Expect(review(t, newRolloutAPI(t).handler, nil, faulty).Result.Details.Causes).To(HaveLen(maxCauses))
}

func TestAPauseIsStoredInSeconds(t *testing.T) {
	g := NewWithT(t)
	response := review(t, secondsHandler{}, nil, parseRollout(t, "strategy: {blueGreen: {steps: [{}, {pause: {}}, {pause: {duration: 5}}, {pause: {duration: 10m}}]}}"))
	g.Expect(response.Patches).To(ConsistOf(And(
		HaveField("Path", "/spec/strategy/blueGreen/steps/3/pause/duration"), HaveField("Value", WithTransform(func(value any) string { return string(fuzzing.Encode(t, value)) }, Equal("600"))))))

	response = review(t, secondsHandler{}, nil, parseRollout(t, "strategy: {canary: {steps: [{pause: {duration: ten}}]}}"))
	g.Expect(response.Allowed).To(BeFalse())
	g.Expect(response.Result.Details.Causes).To(ConsistOf(HaveField("Field", "spec.strategy.canary.steps[0].pause.duration")))
}
