package admission

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

var (
	alpha, beta = v1alpha1.GroupVersion.String(), rollouts.GroupVersion.String()

	drawn = fuzzing.Any{}
	// rolloutWords get about a third of all Rollouts admitted.
	rolloutWords = fuzzing.Words{
		"objectRef":                {drawn},
		"workloadRef":              {drawn},
		"apiVersion":               {"apps/v1", "apps/v1", "apps/v1", "apps.kruise.io/v1alpha1", "networking.istio.io/v1"},
		"kind":                     {"Deployment", "Deployment", "Deployment", "StatefulSet", "CloneSet", "VirtualService"},
		"name":                     {"a", "b", "c", "canary-by-cookie"},
		"resourcePlugin":           {nil},
		"template":                 {nil},
		"canary":                   {drawn},
		"blueGreen":                {nil},
		"steps":                    {drawn},
		"replicas":                 {int64(1), int64(1), int64(1), "20%", "20%", "100%", nil},
		"traffic":                  {nil, nil, "20%", "20%", "0%", "020%"},
		"weight":                   {nil, int64(20), int64(20), int64(100)},
		"failureThreshold":         {nil, int64(1), "10%"},
		"service":                  {"web", "other"},
		"gateway":                  {nil, drawn},
		"httpRouteName":            {"web"},
		"classType":                {nil, "mse"},
		"query":                    {"up", `up{a="{{.Name}}"}`},
		"min":                      {nil},
		"max":                      {"1"},
		"interval":                 {nil, "1s"},
		"initialDelay":             {nil},
		"patchPodTemplateMetadata": {nil, nil, drawn},
	}
)

// rolloutAPI stands for the API server's handling of Rollouts.
type rolloutAPI struct {
	handler admission.Handler
	schemas map[string]*spec.Schema
}

func newRolloutAPI(tb testing.TB) rolloutAPI {
	tb.Helper()
	scheme := runtime.NewScheme()
	handler, err := newRolloutHandler(scheme, rolloutValidator{reader: onlyRollouts{}, partitionLimit: 50})
	if err := errors.Join(err, rollouts.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		tb.Fatal(err)
	}
	return rolloutAPI{handler, map[string]*spec.Schema{
		alpha: fuzzing.Schema(tb, config.Agent, rolloutCRDPath, v1alpha1.GroupVersion.Version),
		beta:  fuzzing.Schema(tb, config.Agent, rolloutCRDPath, rollouts.GroupVersion.Version),
	}}
}

func newRollout(apiVersion string, spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": "Rollout", "metadata": map[string]any{"name": "web"}, "spec": spec}}
}

// draw returns a manifest that the schema of its version accepts.
func (api rolloutAPI) draw(in *fuzzing.Input, apiVersion string) *unstructured.Unstructured {
	manifest := newRollout(apiVersion, in.Object(new(api.schemas[apiVersion].Properties["spec"]), rolloutWords))
	strategy := kube.Field(manifest, "spec.strategy").(map[string]any)
	switch canary, _ := strategy["canary"].(map[string]any); {
	case apiVersion == alpha:
		kube.SetAnnotation(manifest, v1alpha1.RollingStyleAnnotation, fuzzing.Pick(in, "", "partition", "canary"))
		kube.SetAnnotation(manifest, v1alpha1.RollingTypeAnnotation, fuzzing.Pick(in, "", "", "Partition"))
	case in.OneIn(4) && canary != nil:
		strategy["blueGreen"] = canary
		delete(strategy, "canary")
		delete(canary, "enableExtraWorkloadForCanary")
		delete(canary, "patchPodTemplateMetadata")
	}
	kube.SetAnnotation(manifest, rollouts.TrafficRoutingAnnotation, fuzzing.Pick(in, "", "", "shared"))
	kube.SetAnnotation(manifest, "team", in.Text())
	return manifest
}

// damageNotes spoils one of the annotations that conversion reads.
func damageNotes(t *testing.T, in *fuzzing.Input, rollout *unstructured.Unstructured) {
	t.Helper()
	key := fuzzing.Pick(in, v1alpha1.SpecAnnotation, v1alpha1.StatusAnnotation, v1alpha1.RollingStyleAnnotation, v1alpha1.RollingTypeAnnotation,
		rollouts.TrafficRoutingAnnotation, rollouts.SpecRolloutIDAnnotation, rollouts.KeyPrefix+"fleetroll-lone-weights")
	fields := in.JSON(4, "strategy", "canary", "blueGreen", "steps", "rest", "of", "analysis", "grant", "template", "workloadRef", "canaryStatus", "traffic")
	kube.SetAnnotation(rollout, key, fuzzing.Pick(in,
		in.Damage(rollout.GetAnnotations()[key]), string(fuzzing.Encode(t, fields)), string(fuzzing.Encode(t, map[string]any{"rest": fields})), "BlueGreen"))
}

// inVersion has the webhook convert a Rollout.
func inVersion(t *testing.T, apiVersion string, rollout *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	g, answer := NewWithT(t), httptest.NewRecorder()
	review := apiextensionsv1.ConversionReview{Request: &apiextensionsv1.ConversionRequest{DesiredAPIVersion: apiVersion, Objects: []runtime.RawExtension{{Object: rollout}}}}
	serveConversion(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, ConversionPath, bytes.NewReader(fuzzing.Encode(t, review))))
	g.Expect(json.Unmarshal(answer.Body.Bytes(), &review)).To(Succeed())
	g.Expect(review.Response.ConvertedObjects).To(HaveLen(1), "one failure would fail a whole list")

	converted := &unstructured.Unstructured{}
	g.Expect(converted.UnmarshalJSON(review.Response.ConvertedObjects[0].Raw)).To(Succeed())
	return converted
}
