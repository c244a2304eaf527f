package watch_test

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
)

// server is an API server for one kind, whose watches a test can hold up or break.
// The fakes of client-go have no selectors on watches, no streamed lists and no lag.
type server struct {
	// streams says whether a list can come as the start of a watch, as it can from Kubernetes 1.34.
	streams bool

	mu      sync.Mutex
	objects map[types.NamespacedName]*unstructured.Unstructured
	// history has one change for each resource version, from 1.
	history []change
	watches []*stream
	lists   int
	// lags has each new watch held from its start.
	lags bool
	// listError also fails a get and a streamed list.
	listError, watchError error
	// listGate and watchGate keep those calls from answering until they are closed.
	listGate, watchGate chan struct{}
}

type change struct {
	before, after *unstructured.Unstructured
}

// stream is one watch.
type stream struct {
	*apiwatch.RaceFreeFakeWatcher
	selects func(*unstructured.Unstructured) bool
	encode  func(*unstructured.Unstructured) runtime.Object
	// sent is the last version that it has passed on. It passes on no more while it is held.
	sent int
	held bool
}

func newServer(streams bool) *server {
	return &server{streams: streams, objects: map[types.NamespacedName]*unstructured.Unstructured{}, history: []change{{}}}
}

func (s *server) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	for _, w := range s.watches {
		s.send(w)
	}
}

// put creates or replaces an object, and returns the result.
func (s *server) put(object *unstructured.Unstructured) *unstructured.Unstructured {
	s.with(func() {
		before, version := s.objects[nameOf(object)], strconv.Itoa(len(s.history)+1)
		object.SetResourceVersion(version)
		object.SetUID(types.UID(version))
		if before != nil {
			object.SetUID(before.GetUID())
		}
		s.objects[nameOf(object)] = object
		s.history = append(s.history, change{before, object})
	})
	return object.DeepCopy()
}

func (s *server) remove(name types.NamespacedName) {
	s.with(func() {
		s.history = append(s.history, change{before: s.objects[name]})
		delete(s.objects, name)
	})
}

// hold has the open watches fall silent, or go on.
func (s *server) hold(held bool) {
	s.with(func() {
		for _, w := range s.watches {
			w.held = held
		}
	})
}

// expire ends the open watches as a server does that no longer has their version.
func (s *server) expire() {
	s.with(func() {
		for _, w := range s.watches {
			w.Error(&apierrors.NewResourceExpired("too old resource version").ErrStatus)
			w.Stop()
		}
	})
}

// hangUp ends the open watches as their timeout does.
func (s *server) hangUp() {
	s.with(func() {
		for _, w := range s.watches {
			w.Stop()
		}
	})
}

// restore takes the server back to its empty start.
func (s *server) restore() {
	s.expire()
	s.with(func() {
		clear(s.objects)
		s.history, s.watches = s.history[:1], nil
	})
}

func (s *server) refuse(err error) {
	s.with(func() { s.listError, s.watchError = err, err })
}

// delay keeps the calls of a gate waiting until the returned function is called.
func (s *server) delay(gate *chan struct{}) (answer func()) {
	closed := make(chan struct{})
	s.with(func() { *gate = closed })
	return func() { close(closed) }
}

func (s *server) await(ctx context.Context, gate *chan struct{}) {
	var closed chan struct{}
	if s.with(func() { closed = *gate }); closed != nil {
		select {
		case <-closed:
		case <-ctx.Done():
		}
	}
}

func (s *server) openWatches() (count int) {
	s.with(func() {
		s.watches = slices.DeleteFunc(s.watches, (*stream).IsStopped)
		count = len(s.watches)
	})
	return count
}

func (s *server) listCount() (count int) {
	s.with(func() { count = s.lists })
	return count
}

func (s *server) send(w *stream) {
	for ; !w.held && w.sent < len(s.history); w.sent++ {
		switch c := s.history[w.sent]; {
		case w.selects(c.before) && w.selects(c.after):
			w.Modify(w.encode(c.after))
		case w.selects(c.after):
			w.Add(w.encode(c.after))
		case w.selects(c.before):
			last := c.before.DeepCopy()
			last.SetResourceVersion(strconv.Itoa(w.sent + 1))
			w.Delete(w.encode(last))
		}
	}
}

// snapshot answers a list. The answer is as of the call, however late it arrives.
func (s *server) snapshot(ctx context.Context, selects func(*unstructured.Unstructured) bool) (objects []*unstructured.Unstructured, version int, err error) {
	s.with(func() {
		s.lists++
		objects, version, err = s.selected(selects), len(s.history), s.listError
	})
	s.await(ctx, &s.listGate)
	return objects, version, err
}

func (s *server) selected(selects func(*unstructured.Unstructured) bool) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Collect(maps.Values(s.objects)), func(object *unstructured.Unstructured) bool { return !selects(object) })
}

func (s *server) watch(ctx context.Context, namespace string, options metav1.ListOptions, encode func(*unstructured.Unstructured) runtime.Object) (_ apiwatch.Interface, err error) {
	isList := options.SendInitialEvents != nil
	if isList && !s.streams {
		return nil, apierrors.NewBadRequest("sendInitialEvents is forbidden for watch unless the WatchList feature gate is enabled")
	}
	s.await(ctx, &s.watchGate)
	if s.with(func() { err = s.watchError }); err != nil {
		return nil, err
	}
	w := &stream{RaceFreeFakeWatcher: apiwatch.NewRaceFreeFake(), selects: selector(namespace, options), encode: encode}
	var initial []*unstructured.Unstructured
	switch {
	case isList:
		initial, w.sent, err = s.snapshot(ctx, w.selects)
	case options.ResourceVersion == "":
		s.with(func() { initial, w.sent = s.selected(w.selects), len(s.history) })
	default:
		w.sent, err = strconv.Atoi(options.ResourceVersion)
	}
	if err != nil {
		return nil, err
	}
	for _, object := range initial {
		w.Add(encode(object))
	}
	if isList {
		end := &unstructured.Unstructured{}
		end.SetResourceVersion(strconv.Itoa(w.sent))
		end.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		w.Action(apiwatch.Bookmark, encode(end))
	}
	s.with(func() { s.watches, w.held = append(s.watches, w), s.lags })
	return w, nil
}

func selector(namespace string, options metav1.ListOptions) func(*unstructured.Unstructured) bool {
	byLabel, err := labels.Parse(options.LabelSelector)
	byField := fields.ParseSelectorOrDie(options.FieldSelector)
	return func(object *unstructured.Unstructured) bool {
		return err == nil && object != nil && (namespace == "" || namespace == object.GetNamespace()) &&
			byLabel.Matches(labels.Set(object.GetLabels())) && byField.Matches(fields.Set{metav1.ObjectNameField: object.GetName()})
	}
}

func nameOf(object *unstructured.Unstructured) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

// objectClient is the server's dynamic client.
type objectClient struct {
	dynamic.NamespaceableResourceInterface
	server    *server
	namespace string
}

func (c objectClient) Resource(schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return c
}

func (c objectClient) Namespace(namespace string) dynamic.ResourceInterface {
	return objectClient{server: c.server, namespace: namespace}
}

func (c objectClient) List(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	objects, version, err := c.server.snapshot(ctx, selector(c.namespace, options))
	if options.ResourceVersion == "0" {
		// Any version will do, so it gets the oldest.
		objects, version = nil, 1
	}
	list := &unstructured.UnstructuredList{}
	list.SetResourceVersion(strconv.Itoa(version))
	for _, object := range objects {
		list.Items = append(list.Items, *object.DeepCopy())
	}
	return list, err
}

func (c objectClient) Watch(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	return c.server.watch(ctx, c.namespace, options, func(object *unstructured.Unstructured) runtime.Object { return object.DeepCopy() })
}

// metadataClient is the server's metadata client. It cannot list, as the agent may not list Secrets.
type metadataClient struct {
	metadata.Getter
	server    *server
	namespace string
}

func (c metadataClient) Resource(schema.GroupVersionResource) metadata.Getter {
	return c
}

func (c metadataClient) Namespace(namespace string) metadata.ResourceInterface {
	return metadataClient{server: c.server, namespace: namespace}
}

func (c metadataClient) Get(ctx context.Context, name string, _ metav1.GetOptions, _ ...string) (*metav1.PartialObjectMetadata, error) {
	objects, _, err := c.server.snapshot(ctx, selector(c.namespace, metav1.ListOptions{FieldSelector: metav1.ObjectNameField + "=" + name}))
	switch {
	case err != nil:
		return nil, err
	case len(objects) == 0:
		return nil, apierrors.NewNotFound(toys, name)
	default:
		return metadataOf(objects[0]), nil
	}
}

func (c metadataClient) Watch(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	return c.server.watch(ctx, c.namespace, options, func(object *unstructured.Unstructured) runtime.Object { return metadataOf(object) })
}

func metadataOf(object *unstructured.Unstructured) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion(), Annotations: object.GetAnnotations(),
	}}
}
