package watch

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// allObjects is the name under which a reader lists.
var allObjects = types.NamespacedName{}

// subscription is one reader's interest in a feed. The feed's lock guards it.
type subscription struct {
	feed *feed
	wake func()
	// names are the objects that wake the reader.
	names sets.Set[types.NamespacedName]
	// unanswered is set after a read that failed. Any news then wakes the reader, even an empty list.
	unanswered bool
}

func (f *feed) subscribe(wake func()) *subscription {
	s := &subscription{feed: f, wake: wake, names: sets.New[types.NamespacedName]()}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscriptions.Insert(s)
	return s
}

func (f *feed) unsubscribe(s *subscription) (remaining int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.subscriptions.Delete(s).Len()
}

// reset forgets what the pass before has read.
func (s *subscription) reset() {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	clear(s.names)
	s.unanswered = false
}

// read returns the object of a name if there is one, or all objects.
func (s *subscription) read(ctx context.Context, name types.NamespacedName) ([]*entry, error) {
	f := s.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	s.names.Insert(name)
	if err := f.await(ctx); err != nil {
		s.unanswered = true
		return nil, err
	}
	if name == allObjects {
		return slices.Collect(maps.Values(f.entries)), nil
	}
	if kept := f.entries[name]; kept != nil {
		return []*entry{kept}, nil
	}
	return nil, nil
}

func (s *subscription) notify(changed []types.NamespacedName) {
	listChanged := len(changed) > 0 && s.names.Has(allObjects)
	if s.unanswered || listChanged || s.names.HasAny(changed...) {
		s.unanswered = false
		s.wake()
	}
}
