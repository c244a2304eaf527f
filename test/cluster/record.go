package cluster

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Record keeps each state that a watch shows, so that a test misses no short one. Once ended is closed, no more come.
func Record[T client.Object](watcher watch.Interface) (sofar func() []T, ended <-chan struct{}) {
	var (
		mu     sync.Mutex
		states []T
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for event := range watcher.ResultChan() {
			if state, isObject := event.Object.(T); isObject {
				mu.Lock()
				states = append(states, state)
				mu.Unlock()
			}
		}
	}()
	return func() []T {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(states)
	}, done
}
