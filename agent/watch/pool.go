// Package watch gives a controller caches that exist only while it reads them.
// Each reconcile is a Pass: what it reads stays watched, wakes it when it
// changes and shows the agent's writes, and what it no longer reads is dropped. So
// memory follows the releases in flight, not the size of the cluster.
package watch

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
)

// Query selects objects of one kind. Empty fields select everything.
type Query struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Labels    string
	Name      string
	// Fields is a field selector, for a query with no Name.
	Fields string
	// metadataOnly asks for the metadata alone, of the one object that Name names.
	metadataOnly bool
}

func (q Query) narrow(options *metav1.ListOptions) {
	options.LabelSelector, options.FieldSelector = q.Labels, q.Fields
	if q.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, q.Name).String()
	}
}

// covers reports whether an object is one of the query's, whatever its labels.
func (q Query) covers(kind schema.GroupVersionKind, name types.NamespacedName) bool {
	return q.Kind == kind && (q.Name == "" || q.Name == name.Name) && (q.Namespace == "" || q.Namespace == name.Namespace)
}

// Pool shares one watch among all readers of the same query.
type Pool struct {
	client dynamic.Interface
	mapper meta.RESTMapper
	// metadata and forbidden serve Exists.
	metadata  metadata.Interface
	forbidden *utilcache.Expiring

	mu    sync.Mutex
	feeds map[feedKey]*feed
}

type feedKey struct {
	Query
	valueType reflect.Type
}

// NewPool returns a pool with no watches.
func NewPool(client dynamic.Interface, mapper meta.RESTMapper) *Pool {
	return &Pool{client: client, mapper: mapper, forbidden: utilcache.NewExpiring(), feeds: map[feedKey]*feed{}}
}

func (p *Pool) subscribe(ctx context.Context, key feedKey, transform transformFunc, wake func()) (*subscription, error) {
	mapping, err := p.mapper.RESTMapping(key.Kind.GroupKind(), key.Kind.Version)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	f, running := p.feeds[key]
	if !running {
		if f, err = newFeed(key.Query, transform); err != nil {
			return nil, err
		}
		p.start(ctx, f, mapping.Resource)
		p.feeds[key] = f
	}
	return f.subscribe(wake), nil
}

func (p *Pool) start(ctx context.Context, f *feed, resource schema.GroupVersionResource) {
	// The watch outlives the reconcile that starts it.
	ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	if f.query.metadataOnly {
		go f.run(ctx, metadataSource(p.metadata.Resource(resource).Namespace(f.query.Namespace), f), &metav1.PartialObjectMetadata{})
		return
	}
	objects := p.client.Resource(resource).Namespace(f.query.Namespace)
	go f.run(ctx, cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			f.query.narrow(&options)
			// A reflector asks for any version, which may be one from before a write.
			options.ResourceVersion = ""
			return objects.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			f.query.narrow(&options)
			return objects.Watch(ctx, options)
		},
	}, p.client), &unstructured.Unstructured{})
}

// expect tells every feed of a write. One that starts later needs no telling, as its first list shows the write.
func (p *Pool) expect(object *unstructured.Unstructured, w write) {
	// The object is read once, as each release in flight has feeds of its own.
	kind, objectLabels := object.GroupVersionKind(), labels.Set(object.GetLabels())
	w.name, w.version = nameOf(object), object.GetResourceVersion()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.feeds {
		if f.query.covers(kind, w.name) {
			w.selected = f.selector.Matches(objectLabels)
			f.expect(w)
		}
	}
}

func (p *Pool) unsubscribe(subscriptions map[feedKey]*subscription) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, s := range subscriptions {
		if remaining := s.feed.unsubscribe(s); remaining == 0 {
			s.feed.stop()
			delete(p.feeds, key)
		}
	}
}
