package watch

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/cache"
)

// A feed is the store of its reflector.
var (
	_ cache.TransformingStore      = (*feed)(nil)
	_ cache.ReflectorBookmarkStore = (*feed)(nil)
)

type transformFunc func(*unstructured.Unstructured) (any, error)

// entry is all that is kept of an object.
type entry struct {
	metav1.ObjectMeta
	value any
	// err is the transform's. It goes to those who read this object, and spares the others.
	err error
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}

func (f *feed) entryOf(in any) (*entry, error) {
	if kept, isKept := in.(*entry); isKept {
		return kept, nil
	}
	object, err := meta.Accessor(in)
	if err != nil {
		return nil, err
	}
	// Annotations may hold a copy of a Secret's data, so a query for metadata leaves no more than this.
	kept := &entry{value: resourceVersion(object.GetResourceVersion()), ObjectMeta: metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		ResourceVersion: object.GetResourceVersion(), DeletionTimestamp: object.GetDeletionTimestamp(),
	}}
	if whole, isWhole := in.(*unstructured.Unstructured); isWhole {
		whole.SetManagedFields(nil)
		if kept.value, err = f.transform(whole); err != nil {
			kept.err = fmt.Errorf("reading %s %s: %w", f.query.Kind.Kind, kept.Name, err)
		}
	}
	return kept, nil
}

// Transformer transforms the objects of a streamed list as they come.
func (f *feed) Transformer() cache.TransformFunc {
	return func(in any) (any, error) { return f.entryOf(in) }
}

func (f *feed) Add(in any) error {
	return f.Update(in)
}

func (f *feed) Update(in any) error {
	kept, err := f.entryOf(in)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.entries[nameOf(kept)] = kept
	f.advance(kept.ResourceVersion, nameOf(kept))
	return nil
}

func (f *feed) Delete(in any) error {
	object, err := meta.Accessor(in)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.entries, nameOf(object))
	f.advance(object.GetResourceVersion(), nameOf(object))
	return nil
}

func (f *feed) Bookmark(version string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advance(version)
	return nil
}

func (f *feed) Replace(list []any, version string) error {
	entries := make(map[types.NamespacedName]*entry, len(list))
	for _, in := range list {
		kept, err := f.entryOf(in)
		if err != nil {
			return err
		}
		entries[nameOf(kept)] = kept
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var changed []types.NamespacedName
	for name, kept := range entries {
		if before := f.entries[name]; before == nil || before.ResourceVersion != kept.ResourceVersion {
			changed = append(changed, name)
		}
	}
	for name := range f.entries {
		if entries[name] == nil {
			changed = append(changed, name)
		}
	}
	// The version may go back, as it does when etcd is restored.
	f.entries, f.version = entries, version
	f.listing, f.failure, f.stale = false, nil, false
	f.writes.dropListed()
	f.advance(version, changed...)
	return nil
}

func (*feed) Resync() error {
	return nil
}

// advance tells those who wait, and those who have read the changed objects, that the cache has reached a version.
func (f *feed) advance(version string, changed ...types.NamespacedName) {
	if isNewer(version, f.version) {
		f.version = version
	}
	f.writes.dropShown(f.shows)
	f.signal()
	for s := range f.subscriptions {
		s.notify(changed)
	}
}

// isNewer compares resource versions of one resource. Empty is the oldest.
func isNewer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	if err != nil {
		return version != "" && than == ""
	}
	return order > 0
}
