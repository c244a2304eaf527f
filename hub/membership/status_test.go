package membership

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	clocktesting "k8s.io/utils/clock/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestReadiness(t *testing.T) {
	for name, test := range map[string]struct {
		fault    error
		lastSeen time.Time
		live     bool
		want     string
	}{
		"never seen":                      {want: fleet.ReasonAwaitingAgent},
		"silent":                          {lastSeen: start, want: fleet.ReasonHeartbeatLost},
		"not set up":                      {fault: errors.New("forbidden"), want: fleet.ReasonNotProvisioned},
		"a passing fault fells no member": {fault: errors.New("timeout"), lastSeen: start, live: true, want: fleet.ReasonAgentConnected},
		"the name has only just left":     {fault: namespaceTerminatingError("fleetroll-cluster-eu-1"), lastSeen: start, live: true, want: fleet.ReasonNotProvisioned},
	} {
		if got := readiness(test.fault, test.lastSeen, test.live).Reason; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

// Provisioning never ends here, so the test does not depend on how fast it is.
func TestAHeartbeatDoesNotWaitForProvisioning(t *testing.T) {
	g, scheme := NewWithT(t), runtime.NewScheme()
	g.Expect(errors.Join(clientgoscheme.AddToScheme(scheme), fleet.AddToScheme(scheme))).To(Succeed())
	member := &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: "eu-1", UID: "eu-1"}}
	member.Status.Conditions = []metav1.Condition{readiness(nil, start, false)}
	lease := &coordinationv1.Lease{ObjectMeta: ofMember(member.Name, fleet.AgentName)}
	lease.Spec.RenewTime = new(metav1.NewMicroTime(start))
	objects := []client.Object{member, lease}
	for i := range 900 {
		name := fmt.Sprint("new-", i)
		objects = append(objects, &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}})
	}
	blocked := make(chan struct{}, len(objects))
	hub := fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).WithStatusSubresource(member).WithInterceptorFuncs(interceptor.Funcs{
		Create: func(ctx context.Context, _ client.WithWatch, _ client.Object, _ ...client.CreateOption) error {
			blocked <- struct{}{}
			<-ctx.Done()
			return ctx.Err()
		},
	}).Build()

	runControllers(t, hub, NewHeartbeats(hub, timeout, clocktesting.NewFakePassiveClock(start.Add(time.Hour))))
	g.Eventually(blocked, time.Minute).Should(HaveLen(workers))
	lease.Spec.RenewTime = new(metav1.NewMicroTime(start.Add(time.Hour)))
	g.Expect(hub.Update(t.Context(), lease)).To(Succeed())

	conditionsOf := func(name string) ([]metav1.Condition, error) {
		cluster := &fleet.FleetCluster{}
		err := hub.Get(t.Context(), client.ObjectKey{Name: name}, cluster)
		return cluster.Status.Conditions, err
	}
	g.Eventually(conditionsOf, time.Minute).WithArguments(member.Name).Should(ConsistOf(HaveField("Reason", fleet.ReasonAgentConnected)))
	g.Expect(blocked).To(HaveLen(workers))
	g.Expect(conditionsOf("new-0")).To(BeEmpty(), "a condition would tell join that it is provisioned")
}

// runControllers runs the package's controllers on a fake API server, until the test ends.
func runControllers(t *testing.T, hub client.WithWatch, heartbeats *Heartbeats) {
	t.Helper()
	g := NewWithT(t)
	newInformer := func(_ toolscache.ListerWatcher, object runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		kind, _ := hub.GroupVersionKindFor(object)
		empty, _ := hub.Scheme().New(kind.GroupVersion().WithKind(kind.Kind + "List"))
		list := empty.(client.ObjectList)
		// The fake has no history, so the watch begins before the list.
		watcher, err := hub.Watch(t.Context(), list)
		return toolscache.NewSharedIndexInformer(listThenWatch{&toolscache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
				return list, hub.List(ctx, list)
			},
			WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) { return watcher, err },
		}}, object, resync, indexers)
	}
	manager, err := ctrl.NewManager(&rest.Config{Host: "127.0.0.1:1"}, ctrl.Options{
		Scheme: hub.Scheme(), Cache: cache.Options{NewInformer: newInformer},
		Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
		NewClient: func(*rest.Config, client.Options) (client.Client, error) { return hub, nil },
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) {
			return testrestmapper.TestOnlyStaticRESTMapper(hub.Scheme()), nil
		},
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Setup(manager, heartbeats)).To(Succeed())
	stopped := make(chan error)
	go func() { stopped <- manager.Start(t.Context()) }()
	t.Cleanup(func() { g.Expect(<-stopped).To(Succeed()) })
}

// listThenWatch tells an informer that the fake cannot stream a list.
type listThenWatch struct{ *toolscache.ListWatch }

func (listThenWatch) IsWatchListSemanticsUnSupported() bool { return true }
