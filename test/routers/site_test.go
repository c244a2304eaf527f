package routers

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/watch"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const owner = client.FieldOwner("owner")

// site is a namespace of one test's own, in which it acts as the owner and as the agent.
type site struct {
	server
	provider
	t         *testing.T
	g         *WithT
	namespace *corev1.Namespace
}

func (s server) namespace(t *testing.T, name string) *site {
	t.Helper()
	at := &site{server: s, t: t, g: NewWithT(t), namespace: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	at.g.Expect(s.client.Create(t.Context(), at.namespace)).To(Succeed())
	return at
}

func (s server) newSite(t *testing.T, p provider) *site {
	t.Helper()
	at := s.namespace(t, "site-"+rand.String(8))
	at.provider = p
	return at
}

// deploy returns a site that has the owner's objects.
func (s server) deploy(t *testing.T, p provider) *site {
	t.Helper()
	at := s.newSite(t, p)
	for _, file := range p.files {
		at.apply(load(t, file))
	}
	return at
}

func (s server) startWatcher(t *testing.T) (watcher *watch.Watcher, stop func()) {
	t.Helper()
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	watcher = s.pool.NewWatcher()
	NewWithT(t).Expect(watcher.Start(t.Context(), queue)).To(Succeed())
	return watcher, func() {
		// A pass that reads nothing stops the watches.
		watcher.Begin(reconcile.Request{}).End()
		queue.ShutDown()
	}
}

// pass runs each router with new watches, as after a restart of the agent.
func (s *site) pass(visit func(kube.Access, traffic.Router)) {
	s.t.Helper()
	watcher, stop := s.startWatcher(s.t)
	defer stop()
	access := kube.Access{Pass: watcher.Begin(reconcile.Request{}), Client: client.WithFieldOwner(s.client, kube.EngineManager)}
	defer access.Pass.End()

	at := traffic.Scope{
		Access: access, Namespace: s.namespace.Name, StableService: "web", CanaryService: "web-canary",
		Splits: []*rollouts.TrafficSplit{parse[*rollouts.TrafficSplit](s.t, byWeight), parse[*rollouts.TrafficSplit](s.t, byHeader)},
		// The owner must exist, or the garbage collector would take what the routers create.
		Owner: *metav1.NewControllerRef(s.namespace, corev1.SchemeGroupVersion.WithKind("Namespace")),
	}
	if s.byLabels {
		at.CanaryService = at.StableService
	}
	routing := parse[rollouts.TrafficRouting](s.t, s.routing)
	routing.GracePeriodSeconds = new(int32(0))
	all := routers.For(at, routing)
	s.g.Expect(all).NotTo(BeEmpty())
	for _, router := range all {
		visit(access, router)
	}
}

// plan returns the first change or error of the site's routers.
func (s *site) plan(step string) (change traffic.Change, err error) {
	s.t.Helper()
	s.pass(func(_ kube.Access, router traffic.Router) {
		if err == nil && len(change.Writes) == 0 && change.Pending == "" {
			change, err = router.Plan(s.t.Context(), parse[*rollouts.TrafficSplit](s.t, step))
		}
	})
	return change, err
}

// route sets a step, which must take just one pass. A subset and its route take one each.
func (s *site) route(step string) {
	s.t.Helper()
	for range s.files {
		s.pass(func(access kube.Access, router traffic.Router) {
			change, err := router.Plan(s.t.Context(), parse[*rollouts.TrafficSplit](s.t, step))
			s.g.Expect(err).NotTo(HaveOccurred())
			s.g.Expect(traffic.Apply(s.t.Context(), access, change.Writes)).To(Succeed())
		})
	}
	s.g.Expect(s.plan(step)).To(BeZero(), "planning %s again", step)
}

// place returns a copy of an object for the site's namespace.
func (s *site) place(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetNamespace(s.namespace.Name)
	return object
}

func (s *site) apply(object *unstructured.Unstructured) {
	s.t.Helper()
	s.g.Expect(s.client.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(s.place(object)), owner, client.ForceOwnership)).To(Succeed())
}

func (s *site) replace(object *unstructured.Unstructured) {
	s.t.Helper()
	object, live := s.place(object), s.place(object)
	s.g.Expect(s.client.Get(s.t.Context(), client.ObjectKeyFromObject(live), live)).To(Succeed())
	object.SetResourceVersion(live.GetResourceVersion())
	s.g.Expect(s.client.Update(s.t.Context(), object, owner)).To(Succeed())
}

// patch makes a JSON patch that is written as YAML, and returns the result.
func (s *site) patch(object *unstructured.Unstructured, operations string) *unstructured.Unstructured {
	s.t.Helper()
	object = s.place(object)
	patch := client.RawPatch(types.JSONPatchType, []byte(toJSON(s.t, parse[any](s.t, operations))))
	s.g.Expect(s.client.Patch(s.t.Context(), object, patch, owner)).To(Succeed())
	return object
}

// list returns all objects of the owner's kinds.
func (s *site) list() (all []unstructured.Unstructured) {
	s.t.Helper()
	for _, file := range s.files {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(load(s.t, file).GroupVersionKind())
		s.g.Expect(s.client.List(s.t.Context(), list, client.InNamespace(s.namespace.Name))).To(Succeed())
		all = append(all, list.Items...)
	}
	return all
}

// snapshot holds objects by kind and name.
type snapshot map[string]*unstructured.Unstructured

func (s *site) objects() snapshot {
	s.t.Helper()
	all := snapshot{}
	for _, object := range s.list() {
		all[kube.Describe(&object)] = asWritten(&object)
	}
	return all
}

// routes is objects without the agent's records, which route nothing.
func (s *site) routes() snapshot {
	s.t.Helper()
	all := s.objects()
	for _, object := range all {
		annotations := object.GetAnnotations()
		maps.DeleteFunc(annotations, func(key, _ string) bool {
			return strings.HasPrefix(key, rollouts.KeyPrefix) || strings.HasPrefix(key, "fleetroll.io/")
		})
		object.SetAnnotations(annotations)
	}
	return all
}

// asWritten returns what a manifest would say of an object.
func asWritten(object *unstructured.Unstructured) *unstructured.Unstructured {
	kept := kube.Stub(object.GroupVersionKind(), "", object.GetName())
	kept.SetLabels(object.GetLabels())
	kept.SetAnnotations(object.GetAnnotations())
	kept.Object["spec"] = object.Object["spec"]
	return kept
}

func load(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return parse[*unstructured.Unstructured](t, string(content))
}

func parse[T any](t *testing.T, document string) (value T) {
	t.Helper()
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(document), &value)).To(Succeed())
	return value
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(encoded)
}
