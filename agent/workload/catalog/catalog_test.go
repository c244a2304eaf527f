package catalog

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestLookup(t *testing.T) {
	const known, custom, refused = "known", "custom", "refused"
	for name, want := range map[string]string{
		"StatefulSet.apps":                known,
		"DaemonSet.apps.kruise.io":        known,
		"UnitedDeployment.apps.kruise.io": custom,
		"Deployment.example.com":          custom,
		"Machine.cluster.x-k8s.io":        custom,
		"ConfigMap":                       refused,
		"Job.batch":                       refused,
		"ReplicaSet.apps":                 refused,
		"Ingress.networking.k8s.io":       refused,
		"Rollout.rollouts.kruise.io":      refused,
	} {
		got := known
		if kind, err := Lookup(schema.ParseGroupKind(name)); err != nil {
			got = refused
		} else if kind.IsCustom() {
			got = custom
		}
		NewWithT(t).Expect(got).To(Equal(want), name)
	}
}

func TestValidationAdmitsTheStylesThatHaveAdapters(t *testing.T) {
	steps := rollouts.Progression{Steps: []rollouts.Step{{Traffic: new("5%")}}}
	for _, kind := range Kinds() {
		for _, strategy := range []rollouts.Strategy{{BlueGreen: &steps}, {Canary: &rollouts.CanaryStrategy{Progression: steps, EnableExtraWorkloadForCanary: true}}} {
			spec := rollouts.RolloutSpec{WorkloadRef: rollouts.ObjectRef{APIVersion: kind.Group + "/v1", Kind: kind.Kind, Name: "web"}, Strategy: strategy}
			_, err := kind.Adapter(spec.Style())
			isAdmitted := len(spec.Validate(nil)) == 0
			NewWithT(t).Expect(isAdmitted).To(Equal(err == nil), "%s in the %s style", kind, spec.Style())
		}
	}
}

func TestToWrite(t *testing.T) {
	mapper := meta.NewDefaultRESTMapper([]schema.GroupVersion{{Group: kruiseGroup, Version: "v1alpha1"}, {Group: kruiseGroup, Version: "v1beta1"}})
	for _, served := range []string{"CloneSet.v1alpha1", "DaemonSet.v1alpha1", "DaemonSet.v1beta1", "UnitedDeployment.v1alpha1", "UnitedDeployment.v1beta1"} {
		kind, _ := schema.ParseKindArg(served + "." + kruiseGroup)
		mapper.Add(*kind, meta.RESTScopeNamespace)
	}
	// The fields of a custom kind are known only in the version that its Rollout names.
	for kind, want := range map[string]string{"CloneSet": "v1alpha1", "DaemonSet": "v1beta1", "StatefulSet": "v1beta1", "UnitedDeployment": "v1alpha1"} {
		NewWithT(t).Expect(ToWrite(mapper, schema.GroupVersionKind{Group: kruiseGroup, Version: "v1alpha1", Kind: kind}).Version).To(Equal(want), kind)
	}
}
