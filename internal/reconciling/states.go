package reconciling

import (
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// States keeps in memory what one pass over an object tells the next.
type States[T any] struct {
	mu     sync.Mutex
	states map[reconcile.Request]*T
}

// For returns the value of a request. Only that request's pass may use it.
func (s *States[T]) For(request reconcile.Request) *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states == nil {
		s.states = map[reconcile.Request]*T{}
	}
	if s.states[request] == nil {
		s.states[request] = new(T)
	}
	return s.states[request]
}

// Forget drops the value of a request.
func (s *States[T]) Forget(request reconcile.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.states, request)
}
