package custom

import (
	"errors"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

var (
	virtualServiceRef  = rollouts.ObjectRef{APIVersion: "networking.istio.io/v1", Kind: "VirtualService", Name: "front"}
	destinationRuleRef = rollouts.ObjectRef{APIVersion: "networking.istio.io/v1alpha3", Kind: "DestinationRule", Name: "front"}
	scriptedRef        = rollouts.ObjectRef{APIVersion: "example.com/v1", Kind: "Route", Name: "front"}
)

const (
	restore  = `null`
	byWeight = `{weight: 20}`
	byHeader = `{matches: [{headers: [{name: User, value: a}]}]}`
)

// bench holds one network object, and carries out what a router plans for it.
type bench struct {
	*WithT
	t      *testing.T
	ref    rollouts.ObjectRef
	live   *unstructured.Unstructured
	script string
	// stable, canary and owner describe the scope.
	stable, canary, owner string
	server                *scopetest.DryRunner
}

func newBench(t *testing.T, ref rollouts.ObjectRef, spec string) *bench {
	t.Helper()
	b := &bench{WithT: NewWithT(t), t: t, ref: ref, stable: "web", canary: "web-canary", owner: "web", server: &scopetest.DryRunner{}}
	b.live = kube.Stub(ref.GroupVersionKind(), scopetest.Namespace, ref.Name)
	b.reapply(spec)
	return b
}

func (b *bench) plan(split string) (traffic.Change, error) {
	key := "lua.traffic.routing." + b.ref.Kind + "." + b.ref.GroupVersionKind().Group
	scope, _ := scopetest.New(b.t, b.live, scopetest.Scripts("fleetroll-system", key, b.script))
	scope.Access.Client, scope.StableService, scope.CanaryService, scope.Owner.Name = b.server, b.stable, b.canary, b.owner
	return newRouter(scope, b.ref).Plan(b.t.Context(), scopetest.Parse[*rollouts.TrafficSplit](b.t, split))
}

// settle sets a split, which must take one write at most.
func (b *bench) settle(split string) {
	b.t.Helper()
	change, err := b.plan(split)
	b.Expect(err).NotTo(HaveOccurred())
	for _, write := range change.Writes {
		b.Expect(write.Disowns).To(BeTrue())
		b.live = write.After
	}
	b.Expect(b.plan(split)).To(BeZero(), "a second pass")
}

// reapply replaces the spec and keeps the annotations, as kubectl apply does.
func (b *bench) reapply(spec string) {
	b.live.Object["spec"] = scopetest.Parse[map[string]any](b.t, spec)
}

// patch applies JSON patch operations, written as YAML.
func (b *bench) patch(operations string) {
	b.t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(operations))
	b.Expect(err).NotTo(HaveOccurred())
	patch, err := jsonpatch.DecodePatch(encoded)
	b.Expect(err).NotTo(HaveOccurred())
	document, err := b.live.MarshalJSON()
	b.Expect(err).NotTo(HaveOccurred())
	document, err = patch.Apply(document)
	b.Expect(err).NotTo(HaveOccurred())
	b.Expect(b.live.UnmarshalJSON(document)).To(Succeed())
}

func (b *bench) expectSpec(spec string) {
	b.t.Helper()
	b.Expect(b.live.Object["spec"]).To(BeComparableTo(scopetest.Parse[map[string]any](b.t, spec)))
}

// edit is something that an owner does mid-release, and the spec that must be handed back.
type edit struct{ original, split, patch, reapply, want string }

// run restores both at once after the edit, and after a pass that has taken it in.
func (e edit) run(t *testing.T, ref rollouts.ObjectRef, script string) {
	t.Helper()
	for _, passBetween := range []bool{false, true} {
		b := newBench(t, ref, e.original)
		b.script = script
		b.settle(e.split)
		if e.patch != "" {
			b.patch(e.patch)
		} else {
			b.reapply(e.reapply)
		}
		if passBetween {
			b.settle(e.split)
			fresh := newBench(t, ref, e.want)
			fresh.script = script
			fresh.settle(e.split)
			b.Expect(b.live.Object["spec"]).To(BeComparableTo(fresh.live.Object["spec"]), "the split is in it once")
		}
		b.script = ""
		b.settle(restore)
		b.expectSpec(e.want)
		b.Expect(b.live.GetAnnotations()).To(BeEmpty())
	}
}

func TestTheOriginalIsSavedInKruisesFormat(t *testing.T) {
	b := newBench(t, destinationRuleRef, `{host: web}`)
	b.live.SetLabels(map[string]string{"app": "web"})
	b.script = `error("built in comes first")`
	b.settle(byWeight)
	b.Expect(b.live.GetAnnotations()).To(HaveKeyWithValue(originalAnnotation, `{"spec":{"host":"web"},"labels":{"app":"web"}}`))
}

func TestAReleaseOfKruisesIsHandedBack(t *testing.T) {
	b := newBench(t, scriptedRef, `{to: web-canary}`)
	b.live.SetAnnotations(map[string]string{originalAnnotation: `{"spec":{"to":"web"},"annotations":{"a":"b"}}`})
	b.settle(restore)
	b.expectSpec(`{to: web}`)
	b.Expect(b.live.GetAnnotations()).To(Equal(map[string]string{"a": "b"}))
}

func TestWhatIsMissing(t *testing.T) {
	b := newBench(t, scriptedRef, `{to: web}`)
	b.Expect(b.plan(byWeight)).Error().To(MatchError(ContainSubstring("no script lua.traffic.routing.Route.example.com")))
	b.ref.Name = "gone"
	b.Expect(b.plan(byWeight)).Error().To(MatchError("there is no Route gone"))
	b.Expect(b.plan(restore)).To(BeZero())
	b.ref.Kind = "Unserved"
	b.Expect(b.plan(byWeight)).Error().To(MatchError(ContainSubstring("Unserved")))
	b.Expect(b.plan(restore)).To(BeZero())
}

func TestMissingRightsAreNamed(t *testing.T) {
	b := newBench(t, scriptedRef, `{}`)
	scope, server := scopetest.New(t, b.live)
	server.PrependReactor("list", "routes", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewForbidden(schema.GroupResource{Resource: "routes"}, "", errors.New("no"))
	})
	b.Expect(newRouter(scope, b.ref).Plan(t.Context(), &rollouts.TrafficSplit{})).Error().
		To(MatchError(ContainSubstring("needs a role that lets it get, list, watch and patch Route.example.com")))
}
