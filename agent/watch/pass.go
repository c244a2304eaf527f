package watch

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Watcher is one controller's use of a pool. Give it to the controller as a source.
type Watcher struct {
	pool *Pool

	mu    sync.Mutex
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
	// kept holds what each request has read, between its passes. It is nil once the controller has stopped.
	kept map[reconcile.Request]map[feedKey]*subscription
}

// NewWatcher returns a watcher for one controller.
func (p *Pool) NewWatcher() *Watcher {
	return &Watcher{pool: p, kept: map[reconcile.Request]map[feedKey]*subscription{}}
}

// Start implements source.Source. The watches end with the context.
func (w *Watcher) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = queue
	context.AfterFunc(ctx, w.stop)
	return nil
}

func (w *Watcher) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, subscriptions := range w.kept {
		w.pool.unsubscribe(subscriptions)
	}
	w.kept = nil
}

// Pass is one reconcile's view of the cluster. It is not safe for concurrent use.
type Pass struct {
	watcher *Watcher
	request reconcile.Request
	wake    func()
	// earlier holds what the pass before read, and this one has not yet.
	earlier, read map[feedKey]*subscription
}

// Begin starts the pass for a request. The caller must End it.
func (w *Watcher) Begin(request reconcile.Request) *Pass {
	w.mu.Lock()
	defer w.mu.Unlock()
	queue, earlier := w.queue, w.kept[request]
	delete(w.kept, request)
	return &Pass{
		watcher: w,
		request: request,
		wake:    func() { queue.Add(request) },
		earlier: earlier,
		read:    map[feedKey]*subscription{},
	}
}

// End drops the watches that the pass did not read.
func (p *Pass) End() {
	w := p.watcher
	w.pool.unsubscribe(p.earlier)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.kept == nil:
		w.pool.unsubscribe(p.read)
	case len(p.read) > 0:
		w.kept[p.request] = p.read
	}
}

// Forget has End drop what the pass has read too, for a request whose object has gone.
func (p *Pass) Forget() {
	p.watcher.pool.unsubscribe(p.read)
	clear(p.read)
}

// Waker returns a function that asks for another pass. Any goroutine may call it, at any time.
func (p *Pass) Waker() func() {
	return p.wake
}

// Wrote makes the pool's later reads show a write's result, or fail.
func (p *Pass) Wrote(result *unstructured.Unstructured) {
	p.watcher.pool.expect(result, write{})
}

// MayHaveWritten makes the pool's later reads show what became of a write that got no answer, or fail.
func (p *Pass) MayHaveWritten(object *unstructured.Unstructured) {
	p.watcher.pool.expect(object, write{isUnanswered: true})
}

// Deleted makes the pool's later reads show that the object with a UID is gone or going, or fail.
func (p *Pass) Deleted(object *unstructured.Unstructured, uid types.UID) {
	p.watcher.pool.expect(object, write{deleted: uid})
}

// Transform reduces an object to what its readers need. Only the result is cached,
// and readers must not change it. A query has one Transform for each type T.
type Transform[T any] func(*unstructured.Unstructured) (T, error)

// Whole is the Transform that keeps everything.
func Whole(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return object, nil
}

// List returns the objects of a query, in no order. A change to any wakes the reader.
func List[T any](ctx context.Context, p *Pass, query Query, transform Transform[T]) ([]T, error) {
	return read(ctx, p, query, transform, allObjects)
}

// Get returns one object of a query. Only a change to that one wakes the reader.
func Get[T any](ctx context.Context, p *Pass, query Query, transform Transform[T], name types.NamespacedName) (value T, found bool, err error) {
	values, err := read(ctx, p, query, transform, name)
	if len(values) == 0 {
		return value, false, err
	}
	return values[0], true, nil
}

func read[T any](ctx context.Context, p *Pass, query Query, transform Transform[T], name types.NamespacedName) ([]T, error) {
	key := feedKey{Query: query, valueType: reflect.TypeFor[T]()}
	s, err := p.subscription(ctx, key, func(object *unstructured.Unstructured) (any, error) { return transform(object) })
	if err != nil {
		return nil, err
	}
	entries, err := s.read(ctx, name)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(entries))
	for i, kept := range entries {
		if kept.err != nil {
			return nil, kept.err
		}
		values[i] = kept.value.(T) //nolint:forcetypeassert // The feed's key holds T.
	}
	return values, nil
}

func (p *Pass) subscription(ctx context.Context, key feedKey, transform transformFunc) (s *subscription, err error) {
	if s = p.read[key]; s != nil {
		return s, nil
	}
	if s = p.earlier[key]; s != nil {
		delete(p.earlier, key)
		s.reset()
	} else if s, err = p.watcher.pool.subscribe(ctx, key, transform, p.wake); err != nil {
		return nil, err
	}
	p.read[key] = s
	return s, nil
}
