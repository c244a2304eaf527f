package watch

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
)

// forbiddenTTL is how long a refusal stands before a pass asks again.
const forbiddenTTL = 30 * time.Second

// WithMetadata gives the pool the client that Exists needs.
func (p *Pool) WithMetadata(client metadata.Interface) *Pool {
	p.metadata = client
	return p
}

// Exists reports whether there is an object, and wakes the reader when that may have
// changed. It needs the verbs get and watch, and asks for nothing but metadata.
func Exists(ctx context.Context, p *Pass, kind schema.GroupVersionKind, name types.NamespacedName) (bool, error) {
	version, err := Version(ctx, p, kind, name)
	return version != "", err
}

// resourceVersion is all that a reader gets of an object's metadata.
type resourceVersion string

// Version is Exists for a reader who follows changes too. It returns the object's resource version, or nothing if there is no object.
func Version(ctx context.Context, p *Pass, kind schema.GroupVersionKind, name types.NamespacedName) (string, error) {
	pool, query := p.watcher.pool, Query{Kind: kind, Namespace: name.Namespace, Name: name.Name, metadataOnly: true}
	remembered, _ := pool.forbidden.Get(query)
	if refusal, refused := remembered.(error); refused {
		return "", refusal
	}
	version, _, err := Get(ctx, p, query, func(*unstructured.Unstructured) (resourceVersion, error) { return "", nil }, name)
	if apierrors.IsForbidden(err) {
		// A watch that is kept would ask again for ever.
		pool.forbidden.Set(query, err, forbiddenTTL)
		p.drop(query)
	}
	return string(version), err
}

func (p *Pass) drop(query Query) {
	for key, s := range p.read {
		if key.Query == query {
			p.watcher.pool.unsubscribe(map[feedKey]*subscription{key: s})
			delete(p.read, key)
		}
	}
}

// metadataSource follows the metadata of one object, and gets it where others would list.
func metadataSource(objects metadata.ResourceInterface, f *feed) cache.ListerWatcher {
	get := func(ctx context.Context) (*metav1.PartialObjectMetadataList, error) {
		list := &metav1.PartialObjectMetadataList{}
		switch object, err := objects.Get(ctx, f.query.Name, metav1.GetOptions{}); {
		case err == nil:
			list.Items = append(list.Items, *object)
		case !apierrors.IsNotFound(err):
			return nil, err
		}
		return list, nil
	}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) { return get(ctx) },
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			f.query.narrow(&options)
			events, err := objects.Watch(ctx, options)
			if err != nil || options.ResourceVersion != "" || options.SendInitialEvents != nil {
				return events, err
			}
			// A get has no version to go on from, so this watch starts now. It will never tell of a deletion before now.
			list, err := get(ctx)
			if err == nil && len(list.Items) == 0 {
				err = f.Replace(nil, "")
			}
			if err != nil {
				events.Stop()
				return nil, err
			}
			return events, nil
		},
	}
}
