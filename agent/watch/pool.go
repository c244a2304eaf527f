// Package watch gives a controller caches that exist only while it reads them.
// Each reconcile is a Pass: what it reads stays watched, wakes it when it
// changes and shows its own writes, and what it no longer reads is dropped. So
// memory follows the releases in flight, not the size of the cluster.
package watch

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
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
	// bare asks for the metadata alone, of the one object that Name names.
	bare bool
}

func (q Query) narrow(options *metav1.ListOptions) {
	options.LabelSelector, options.FieldSelector = q.Labels, q.Fields
	if q.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, q.Name).String()
	}
}

// Pool shares one watch among all readers of the same query.
type Pool struct {
	client dynamic.Interface
	mapper meta.RESTMapper
	// metadata and refusals serve Exists.
	metadata metadata.Interface
	refusals *utilcache.Expiring

	mu    sync.Mutex
	feeds map[feedKey]*feed
}

type feedKey struct {
	Query
	digest reflect.Type
}

// NewPool returns a pool with no watches.
func NewPool(client dynamic.Interface, mapper meta.RESTMapper) *Pool {
	return &Pool{client: client, mapper: mapper, refusals: utilcache.NewExpiring(), feeds: map[feedKey]*feed{}}
}

func (p *Pool) subscribe(ctx context.Context, key feedKey, digest digestFunc, wake func()) (*subscription, error) {
	mapping, err := p.mapper.RESTMapping(key.Kind.GroupKind(), key.Kind.Version)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	f, running := p.feeds[key]
	if !running {
		if f, err = startFeed(ctx, p.informer(mapping.Resource, key.Query), key.Query, digest); err != nil {
			return nil, err
		}
		p.feeds[key] = f
	}
	return f.subscribe(wake), nil
}

func (p *Pool) informer(resource schema.GroupVersionResource, query Query) cache.SharedIndexInformer {
	if query.bare {
		return bareInformer(p.metadata.Resource(resource).Namespace(query.Namespace), query)
	}
	return dynamicinformer.NewFilteredDynamicInformer(p.client, resource, query.Namespace, 0, nil, query.narrow).Informer()
}

func (p *Pool) unsubscribe(key feedKey, s *subscription) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if remaining := s.feed.unsubscribe(s); remaining == 0 {
		s.feed.stop()
		delete(p.feeds, key)
	}
}
