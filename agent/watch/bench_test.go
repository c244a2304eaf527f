package watch_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/agent/watch"
)

// longestPause is the most that a feed waits between two lists.
const longestPause = time.Minute

var (
	toyKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Toy"}
	toys    = schema.GroupResource{Group: "example.com", Resource: "toys"}
	// shop selects what toy returns.
	shop = watch.Query{Kind: toyKind, Namespace: "shop", Labels: "app=web"}

	errForbidden = apierrors.NewForbidden(toys, "", errors.New("no role allows it"))
	errNoColour  = errors.New("it has no colour")
)

func TestMain(m *testing.M) {
	// One of these paces the log by the real clock, and would sleep for years in a test's own time.
	utilruntime.ErrorHandlers = nil
	m.Run()
}

func inShop(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: shop.Namespace, Name: name}
}

func toy(name, colour string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"colour": colour}}
	object.SetGroupVersionKind(toyKind)
	object.SetNamespace(shop.Namespace)
	object.SetName(name)
	object.SetLabels(map[string]string{"app": "web"})
	return object
}

func unlabelled(object *unstructured.Unstructured) *unstructured.Unstructured {
	object.SetLabels(nil)
	return object
}

func colourOf(object *unstructured.Unstructured) (string, error) {
	if colour, _ := object.Object["colour"].(string); colour != "" {
		return colour, nil
	}
	return "", errNoColour
}

// bench is a server, a pool and one controller.
type bench struct {
	*WithT
	*controller
	t      *testing.T
	server *server
	pool   *watch.Pool
}

type controller struct {
	watcher *watch.Watcher
	queue   workqueue.TypedRateLimitingInterface[reconcile.Request]
	stop    context.CancelFunc
}

// play runs a test in its own time, with each way to list. It fails if a goroutine outlives the controllers.
func play(t *testing.T, test func(*bench)) {
	t.Helper()
	for name, streams := range map[string]bool{"listed": false, "streamed": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				mapper := meta.NewDefaultRESTMapper(nil)
				mapper.Add(toyKind, meta.RESTScopeNamespace)
				b := &bench{WithT: NewWithT(t), t: t, server: newServer(streams)}
				b.pool = watch.NewPool(objectClient{server: b.server}, mapper).WithMetadata(metadataClient{server: b.server})
				b.controller = b.newController()
				test(b)
			})
		})
	}
}

func (b *bench) newController() *controller {
	ctx, stop := context.WithCancel(b.t.Context())
	c := &controller{
		watcher: b.pool.NewWatcher(),
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]()),
		stop:    stop,
	}
	b.t.Cleanup(stop)
	b.t.Cleanup(c.queue.ShutDown)
	b.Expect(c.watcher.Start(ctx, c.queue)).To(Succeed())
	return c
}

// pass makes one pass for a request.
func (c *controller) pass(request string, reconciler func(*watch.Pass)) {
	p := c.watcher.Begin(reconcile.Request{NamespacedName: inShop(request)})
	defer p.End()
	reconciler(p)
}

// woken returns the requests that have been woken since the last call.
func (c *controller) woken() (requests []string) {
	synctest.Wait()
	for c.queue.Len() > 0 {
		request, _ := c.queue.Get()
		c.queue.Done(request)
		requests = append(requests, request.Name)
	}
	return requests
}

func (b *bench) watches() int {
	synctest.Wait()
	return b.server.openWatches()
}

// list is a pass that lists the shop.
func (b *bench) list(request string) (colours []string, err error) {
	b.pass(request, func(p *watch.Pass) { colours, err = watch.List(b.t.Context(), p, shop, colourOf) })
	return colours, err
}

// get is a pass that gets one toy of the shop.
func (b *bench) get(request, name string) (colour string, err error) {
	b.pass(request, func(p *watch.Pass) { colour, _, err = watch.Get(b.t.Context(), p, shop, colourOf, inShop(name)) })
	return colour, err
}

func (b *bench) exists(request, name string) (found bool, err error) {
	b.pass(request, func(p *watch.Pass) { found, err = watch.Exists(b.t.Context(), p, toyKind, inShop(name)) })
	return found, err
}

// idle is a pass that reads nothing.
func (b *bench) idle(request string) {
	b.pass(request, func(*watch.Pass) {})
}

// elapse moves the test's own clock, which takes no time.
func elapse(duration time.Duration) {
	<-time.After(duration)
}
