package debounce

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Enqueue asks for a pass within a delay. The queue keeps the earliest time of a request, so waiting events share a pass.
type Enqueue func(request reconcile.Request, delay time.Duration)

// Passes returns an event handler that lets schedule say which passes an event needs, and how soon.
// For an object that was created or deleted, before is nil and after is that object.
func Passes[T any](schedule func(before, after T, enqueue Enqueue)) handler.TypedEventHandler[T, reconcile.Request] {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	var none T
	return handler.TypedFuncs[T, reconcile.Request]{
		CreateFunc: func(_ context.Context, e event.TypedCreateEvent[T], q queue) { schedule(none, e.Object, q.AddAfter) },
		UpdateFunc: func(_ context.Context, e event.TypedUpdateEvent[T], q queue) {
			schedule(e.ObjectOld, e.ObjectNew, q.AddAfter)
		},
		DeleteFunc: func(_ context.Context, e event.TypedDeleteEvent[T], q queue) { schedule(none, e.Object, q.AddAfter) },
	}
}
