package source

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/internal/analysis"
)

// Runner runs one controller's queries in the background, and starts a pass when one
// is answered. Give it to the controller as a source of events.
type Runner struct {
	sources Sources

	mu    sync.Mutex
	queue workqueue.TypedRateLimitingInterface[reconcile.Request]
	calls map[reconcile.Request]map[analysis.Query]*call
}

// call is a query that runs, or has its result.
type call struct {
	cancel context.CancelFunc
	result *analysis.Result
}

// NewRunner returns a runner for one controller.
func (s Sources) NewRunner() *Runner {
	return &Runner{sources: s, calls: map[reconcile.Request]map[analysis.Query]*call{}}
}

// Start implements source.Source.
func (r *Runner) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = queue
	return nil
}

// Results returns what has come of an object's queries so far.
func (r *Runner) Results(request reconcile.Request) analysis.Results {
	r.mu.Lock()
	defer r.mu.Unlock()
	results := analysis.Results{}
	for query, c := range r.calls[request] {
		if c.result != nil {
			results[query] = *c.result
		}
	}
	return results
}

// Sync starts those of an object's queries that are new, and forgets those that it no
// longer has. Call it once a decision is saved, so that no result is lost before that.
func (r *Runner) Sync(ctx context.Context, request reconcile.Request, queries []analysis.Query) {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := map[analysis.Query]*call{}
	for query, c := range r.calls[request] {
		if slices.Contains(queries, query) {
			calls[query] = c
		} else {
			c.cancel()
		}
	}
	for _, query := range queries {
		if calls[query] == nil {
			calls[query] = r.launch(ctx, request, query)
		}
	}
	r.calls[request] = calls
	if len(calls) == 0 {
		delete(r.calls, request)
	}
}

func (r *Runner) launch(ctx context.Context, request reconcile.Request, query analysis.Query) *call {
	// It outlives the pass that asked for it.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &call{cancel: cancel}
	go func() {
		defer cancel()
		result := r.sources.Query(ctx, query)
		result.Time = time.Now()
		r.mu.Lock()
		defer r.mu.Unlock()
		if ctx.Err() == nil {
			c.result = &result
			r.queue.Add(request)
		}
	}()
	return c
}
