package admission

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

// settings are what owners write to the fields that a hold may override. The first of each is valid, and is no override.
type settings map[string][]any

var (
	counts = []any{int64(2), nil, int64(0), "10%", "100%", int64(32767), "ten", int64(-1)}
	flags  = []any{false, nil, true}

	deploymentSettings = settings{
		"spec.paused":                                flags,
		"spec.strategy.type":                         {"RollingUpdate", "RollingUpdate", "RollingUpdate", "Recreate", "Sideways"},
		"spec.strategy.rollingUpdate.maxSurge":       counts,
		"spec.strategy.rollingUpdate.maxUnavailable": counts,
	}
	partitionSettings = settings{
		"spec.updateStrategy.type":                    {"RollingUpdate", "RollingUpdate", nil, "OnDelete", "Sideways"},
		"spec.updateStrategy.rollingUpdate.partition": counts,
	}
	daemonSettings = settings{
		"spec.updateStrategy.type":                         {"RollingUpdate", "OnDelete", "Sideways"},
		"spec.updateStrategy.rollingUpdate.maxUnavailable": counts,
	}
	cloneSettings = settings{
		"spec.minReadySeconds":               {int64(5), nil},
		"spec.updateStrategy.type":           {"ReCreate", nil, "InPlaceOnly"},
		"spec.updateStrategy.partition":      counts,
		"spec.updateStrategy.maxSurge":       counts,
		"spec.updateStrategy.maxUnavailable": counts,
	}

	canaryStrategy = rollouts.Strategy{Canary: &rollouts.CanaryStrategy{}}
	blueGreen      = rollouts.Strategy{BlueGreen: &rollouts.Progression{}}

	subjects = []subject{
		{"apps/v1", "Deployment", "deployment", canaryStrategy, deploymentSettings},
		{"apps/v1", "Deployment", "deployment", blueGreen, deploymentSettings},
		{"apps/v1", "Deployment", "deployment", rollouts.Strategy{Canary: &rollouts.CanaryStrategy{EnableExtraWorkloadForCanary: true}}, deploymentSettings},
		{"apps/v1", "StatefulSet", "statefulset", canaryStrategy, partitionSettings},
		{"apps/v1", "DaemonSet", "daemonset", canaryStrategy, daemonSettings},
		{"apps.kruise.io/v1beta1", "StatefulSet", "statefulset", canaryStrategy, partitionSettings},
		{"apps.kruise.io/v1alpha1", "DaemonSet", "daemonset", canaryStrategy, partitionSettings},
		{"apps.kruise.io/v1alpha1", "CloneSet", "cloneset", canaryStrategy, cloneSettings},
		{"apps.kruise.io/v1alpha1", "CloneSet", "cloneset", blueGreen, cloneSettings},
		{"example.com/v1", "Flock", "deployment", canaryStrategy, deploymentSettings},
		{"example.com/v1", "Flock", "statefulset", canaryStrategy, partitionSettings},
		{"example.com/v1", "Flock", "cloneset", canaryStrategy, cloneSettings},
		{"example.com/v1", "Flock", "daemonset", canaryStrategy, daemonSettings},
	}
)

// subject is a kind of workload under one strategy.
type subject struct {
	apiVersion, kind, label string
	strategy                rollouts.Strategy
	settings                settings
}

// fields returns all that the subject's owner edits.
func (s subject) fields() settings {
	all := settings{
		"spec.replicas":             {int64(3), int64(5), int64(0)},
		"spec.revisionHistoryLimit": {int64(10), int64(0), nil},
		"spec.template":             {podTemplate("v1"), podTemplate("v2"), podTemplate("v3"), podTemplate("</b>\"\n~/世")},
	}
	maps.Copy(all, s.settings)
	return all
}

// podTemplate is spelt as an API server stores it.
func podTemplate(image string) map[string]any {
	container := map[string]any{"name": "app", "image": image, "resources": map[string]any{}}
	return map[string]any{"metadata": map[string]any{}, "spec": map[string]any{"containers": []any{container}}}
}

// manifest returns the first value of each field.
func (s subject) manifest() *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": s.apiVersion, "kind": s.kind}}
	kube.Fields{"metadata.name": "web", "spec.selector.matchLabels.app": "web", "status.desiredNumberScheduled": int64(3)}.ApplyTo(object)
	kube.SetLabel(object, rollouts.WorkloadTypeLabel, s.label)
	for path, values := range s.fields() {
		kube.Fields{path: values[0]}.ApplyTo(object)
	}
	return object
}

func (s subject) edited(in *fuzzing.Input, object *unstructured.Unstructured) *unstructured.Unstructured {
	object, fields := object.DeepCopy(), s.fields()
	for range 1 + in.Below(3) {
		path := fuzzing.Pick(in, append(slices.Sorted(maps.Keys(fields)), "spec.template", "spec.template")...)
		kube.Fields{path: fuzzing.Pick(in, fields[path]...)}.ApplyTo(object)
	}
	return object
}

// withDefaults writes out the values that absent fields stand for, as a hold does.
func (s subject) withDefaults(g Gomega, object *unstructured.Unstructured) *unstructured.Unstructured {
	adapter, err := catalog.AdapterFor(object, new(s.rollout()).Spec.Style())
	g.Expect(err).NotTo(HaveOccurred())
	return hold.WithDefaults(adapter, object)
}

func (s subject) rollout() rollouts.Rollout {
	ref := rollouts.ObjectRef{APIVersion: s.apiVersion, Kind: s.kind, Name: "web"}
	return rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: rollouts.RolloutSpec{WorkloadRef: ref, Strategy: s.strategy}}
}

// admit returns what is stored for a write, or nil if it is refused. It checks what holds for any write.
func admit(t *testing.T, cluster onlyRollouts, stored, incoming *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	g, response := NewWithT(t), review(t, workloadHandler{readOnly{rollouts: cluster}}, stored, incoming)
	if !response.Allowed {
		g.Expect(response.Result.Code).To(BeEquivalentTo(http.StatusUnprocessableEntity), response.Result.Message)
		g.Expect(response.Result.Message).To(MatchRegexp(`is invalid: (spec\.[\w.]+|metadata\.annotations\[.+\]): .{8}`), "it must name a field and a cause")
		return nil
	}
	patch, err := jsonpatch.DecodePatch(fuzzing.Encode(t, response.Patches))
	g.Expect(err).NotTo(HaveOccurred())
	patched, err := patch.Apply(fuzzing.Encode(t, incoming))
	g.Expect(err).NotTo(HaveOccurred())
	admitted := &unstructured.Unstructured{}
	g.Expect(admitted.UnmarshalJSON(patched)).To(Succeed())

	for _, path := range []string{"apiVersion", "kind", "metadata.name", "spec.selector", "spec.replicas", "status"} {
		want := map[string]any{path: kube.Field(incoming, path)}
		g.Expect(want).To(Equal(map[string]any{path: kube.Field(hold.AsOwnerWrote(admitted), path)}), "no hold touches it")
	}
	return admitted
}

// damageHold spoils one of the annotations that the agent keeps on a workload.
func damageHold(t *testing.T, in *fuzzing.Input, object *unstructured.Unstructured) {
	t.Helper()
	key := fuzzing.Pick(in, rollouts.HoldAnnotation, rollouts.HoldAnnotation, rollouts.InProgressAnnotation, rollouts.DeferredAnnotation, rollouts.DeploymentStrategyAnnotation)
	value := in.JSON(2, "template", "spec", "spec.paused", "spec.selector", "spec.replicas", "spec.template", "metadata.name", "kind")
	record := fuzzing.As[map[string]any](t, hold.Of(object))
	if record != nil {
		record[fuzzing.Pick(in, "style", "saved", "pinned", "guard", "origin", "from")] = fuzzing.Pick(in, value, any("BlueGreen"))
	}
	kube.SetAnnotation(object, key, fuzzing.Pick(in, string(fuzzing.Encode(t, record)), in.Damage(object.GetAnnotations()[key]), string(fuzzing.Encode(t, value))))
}

// FuzzWorkloadWrites has an owner patch and replace a workload, and spoil our annotations on the way.
func FuzzWorkloadWrites(f *testing.F) {
	fuzzing.Run(f, 25, func(t *testing.T, in *fuzzing.Input) {
		g, s := NewWithT(t), fuzzing.Pick(in, subjects...)
		cluster, stored, owners := onlyRollouts{s.rollout()}, s.manifest(), s.manifest()
		for version := range 6 {
			stored.SetResourceVersion(strconv.Itoa(version))
			incoming, wasHeld := s.edited(in, fuzzing.Pick(in, stored, stored, s.manifest())), hold.Of(stored) != nil
			if wasHeld && in.OneIn(3) {
				damageHold(t, in, incoming)
			}
			admitted := admit(t, cluster, stored, incoming)
			if admitted == nil {
				continue
			}
			g.Expect(admit(t, cluster, stored, admitted)).To(BeComparableTo(admitted), "the API server may call the webhook again")

			for path := range s.fields() {
				if value := kube.Field(incoming, path); !reflect.DeepEqual(value, kube.Field(stored, path)) {
					kube.Fields{path: value}.ApplyTo(owners)
				}
			}
			handedBack := hold.AsOwnerWrote(admitted)
			handedBack.SetResourceVersion("")
			g.Expect(s.withDefaults(g, handedBack)).To(BeComparableTo(s.withDefaults(g, owners)), "each field is handed back as a write last changed it")

			adapter, err := catalog.AdapterFor(admitted, cluster[0].Spec.Style())
			g.Expect(err).NotTo(HaveOccurred())
			changesPods := hold.TemplateOf(stored).Digest() != hold.TemplateOf(owners).Digest() && !adapter.Summarize(stored).UpdatedByOwner && !adapter.Summarize(owners).UpdatedByOwner
			if wasHeld || changesPods {
				overrides, err := adapter.Overrides(owners)
				g.Expect(overrides.MatchedBy(admitted), err).To(BeTrue(), "%s lacks the overrides %v", fuzzing.Encode(t, admitted), overrides)
			}
			stored = admitted
		}
	})
}

// FuzzDamagedHold starts from a workload that was stored with spoilt annotations: no webhook sees one being created.
func FuzzDamagedHold(f *testing.F) {
	fuzzing.Run(f, 50, func(t *testing.T, in *fuzzing.Input) {
		g, s := NewWithT(t), fuzzing.Pick(in, subjects...)
		rollout, changed := s.rollout(), s.manifest()
		workload.Template(podTemplate("v2")).ApplyTo(changed)
		stored := admit(t, onlyRollouts{rollout}, s.manifest(), changed)
		damageHold(t, in, stored)

		cluster := fuzzing.Pick(in, onlyRollouts{rollout}, nil)
		admit(t, cluster, stored, s.edited(in, stored))
		admit(t, cluster, s.manifest(), stored)

		fixed := admit(t, cluster, stored, s.manifest())
		g.Expect(fixed).NotTo(BeNil(), "the owner's manifest must be a way out of %v", stored.GetAnnotations())
		g.Expect(hold.TemplateOf(hold.AsOwnerWrote(fixed))).NotTo(BeEmpty())
	})
}
