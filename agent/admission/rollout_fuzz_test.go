package admission

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/crdschema"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

// FuzzRolloutAdmission creates a Rollout and edits it in mid-release, in either version.
func FuzzRolloutAdmission(f *testing.F) {
	api := newRolloutAPI(f)
	fuzzing.Run(f, 25, func(t *testing.T, in *fuzzing.Input) {
		var stored *unstructured.Unstructured
		for range 3 {
			version := fuzzing.Pick(in, beta, alpha)
			var old, written *unstructured.Unstructured
			if stored == nil {
				written = api.draw(in, version)
			} else if old, written = inVersion(t, version, stored), inVersion(t, version, stored); in.OneIn(2) {
				written.Object["spec"] = api.draw(in, version).Object["spec"]
			}
			if in.OneIn(3) {
				damageNotes(t, in, written)
			}
			if response := review(t, api.handler, old, written); !response.Allowed {
				api.expectClearRefusal(t, response, written)
				continue
			}
			stored = inVersion(t, beta, written)
			stored.Object["status"] = map[string]any{"phase": string(rollouts.PhaseProgressing)}
			api.expectWorkable(t, stored)
		}
	})
}

func (api rolloutAPI) expectClearRefusal(t *testing.T, response admission.Response, written *unstructured.Unstructured) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(response.Result.Code).To(BeEquivalentTo(http.StatusUnprocessableEntity), response.Result.Message)
	g.Expect(len(response.Result.Details.Causes)).To(And(BeNumerically(">", 0), BeNumerically("<=", maxCauses)))
	_, carriesMore := written.GetAnnotations()[v1alpha1.SpecAnnotation]
	for _, cause := range response.Result.Details.Causes {
		isNamed := strings.HasPrefix(cause.Field, "metadata.") || hasField(api.schemas[written.GetAPIVersion()], cause.Field) || carriesMore && hasField(api.schemas[beta], cause.Field)
		g.Expect(isNamed).To(BeTrue(), "%s has no field %s: %s", written.GetAPIVersion(), cause.Field, cause.Message)
		g.Expect(cause.Message).To(MatchRegexp(`^Required value|^Duplicate value: .|: [^:]{8,}`), "it must give a cause")
	}
}

var index = regexp.MustCompile(`\[\d+\]`)

func hasField(schema *spec.Schema, path string) bool {
	for name := range strings.SplitSeq(index.ReplaceAllString(path, ""), ".") {
		field, found := schema.Properties[name]
		if !found {
			return false
		}
		if schema = &field; field.Items != nil {
			schema = field.Items.Schema
		}
	}
	return true
}

// expectWorkable checks that the engine takes an admitted Rollout, and that either version can stop it.
func (api rolloutAPI) expectWorkable(t *testing.T, stored *unstructured.Unstructured) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(crdschema.Flaws(api.schemas[beta], stored.Object)).To(BeEmpty())
	want := fuzzing.As[rollouts.Rollout](t, stored)
	g.Expect(want.ValidateSpec()).To(BeEmpty())

	want.Spec.Strategy.Paused = true
	for _, version := range []string{beta, alpha} {
		read, paused := inVersion(t, version, stored), inVersion(t, version, stored)
		kube.Fields{"spec.strategy.paused": true}.ApplyTo(paused)
		response := review(t, api.handler, read, paused)
		g.Expect(response.Allowed).To(BeTrue(), "pausing %s: %s", fuzzing.Encode(t, read), response.Result.Message)
		g.Expect(fuzzing.As[rollouts.Rollout](t, inVersion(t, beta, paused)).Spec).To(BeComparableTo(want.Spec))
	}
}

// FuzzConversion takes whatever the schemas accept to the other version and back, admitted or not.
func FuzzConversion(f *testing.F) {
	api := newRolloutAPI(f)
	statusWords := fuzzing.Words{"currentStepIndex": {int64(1)}, "canaryStatus": {drawn}, "blueGreenStatus": {nil}, "traffic": {nil, drawn}}
	fuzzing.Run(f, 25, func(t *testing.T, in *fuzzing.Input) {
		g := NewWithT(t)

		manifest := api.draw(in, alpha)
		// An empty objectRef stands for no field of v1beta1, and is dropped.
		kube.Fields{"spec.objectRef.workloadRef": kube.Field(manifest, "spec.objectRef.workloadRef")}.ApplyTo(manifest)
		g.Expect(inVersion(t, alpha, inVersion(t, beta, manifest)).Object["spec"]).To(BeComparableTo(manifest.Object["spec"]), "a manifest reads back as written")

		stored := api.draw(in, beta)
		stored.Object["status"] = in.Object(new(api.schemas[beta].Properties["status"]), statusWords)
		// The engine mirrors the step, and reports under the name of the strategy.
		kube.Fields{"status.currentStepIndex": int64(1), "status.blueGreenStatus": nil}.ApplyTo(stored)
		if kube.Field(stored, "spec.strategy.blueGreen") != nil && kube.Field(stored, "spec.strategy.canary") == nil {
			status := fuzzing.As[rollouts.RolloutStatus](t, stored.Object["status"])
			status.BlueGreenStatus, status.CanaryStatus = (*rollouts.BlueGreenStatus)(status.CanaryStatus), nil
			stored.Object["status"] = fuzzing.As[any](t, status)
		}
		read := inVersion(t, alpha, stored)
		g.Expect(crdschema.Flaws(api.schemas[alpha], read.Object)).To(BeEmpty())
		g.Expect(inVersion(t, beta, read)).To(BeComparableTo(stored))

		damageNotes(t, in, stored)
		back := inVersion(t, beta, inVersion(t, alpha, stored))
		g.Expect(back.Object["spec"]).To(BeComparableTo(stored.Object["spec"]), "no stored annotation outweighs the spec")
		g.Expect(back.Object["status"]).To(BeComparableTo(stored.Object["status"]))

		damageNotes(t, in, read)
		g.Expect(inVersion(t, beta, read).GetAnnotations()["team"]).To(Equal(stored.GetAnnotations()["team"]))
	})
}
