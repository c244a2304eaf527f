package watch

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/clock"
)

const (
	// readTimeout bounds a read's wait for the first list, and for the writes before it.
	readTimeout = 30 * time.Second
	// relistAfter is how long a read waits for the event of a write, before it gives up on the watch.
	relistAfter = 5 * time.Second
	// staleAfter is how long a cache answers while its lists fail. An API server that restarts may refuse a few.
	staleAfter = 30 * time.Second
	// backoffReset is how often the pause between lists starts over.
	backoffReset = 2 * time.Minute
)

// feed is one running watch, with its cache.
type feed struct {
	query     Query
	selector  labels.Selector
	transform transformFunc
	stop      context.CancelFunc

	mu            sync.Mutex
	subscriptions sets.Set[*subscription]
	// changed is closed and replaced when a read that waits should look again.
	changed chan struct{}

	// entries is nil before the first list. It is as new as version.
	entries map[types.NamespacedName]*entry
	version string
	writes  writeLog

	// relist ends the watch and the pause after it. It does nothing while a list is on its way, which may be slow.
	relist  context.CancelFunc
	listing bool
	// failure is the latest error since the last list, and failingSince the time of the first.
	failure      error
	failingSince time.Time
	stale        bool
}

func newFeed(query Query, transform transformFunc) (*feed, error) {
	selector, err := labels.Parse(query.Labels)
	if err != nil {
		return nil, err
	}
	return &feed{
		query: query, selector: selector, transform: transform,
		subscriptions: sets.New[*subscription](), changed: make(chan struct{}), listing: true,
	}, nil
}

// run lists and watches, again and again. An informer would do that too, but cannot be told to list again.
func (f *feed) run(ctx context.Context, source cache.ListerWatcher, objectType runtime.Object) {
	// These are an informer's pauses.
	backoff := wait.Backoff{Duration: 800 * time.Millisecond, Factor: 2, Jitter: 1, Cap: 30 * time.Second, Steps: math.MaxInt}
	pause := backoff.DelayWithReset(clock.RealClock{}, backoffReset)
	for ctx.Err() == nil {
		round, endRound := context.WithCancel(ctx)
		f.beginList(endRound)
		reflector := cache.NewReflectorWithOptions(source, objectType, f, cache.ReflectorOptions{TypeDescription: f.query.Kind.String()})
		if err := reflector.ListAndWatchWithContext(round); err != nil && round.Err() == nil {
			cache.DefaultWatchErrorHandler(round, reflector, err)
			f.fail(err)
		}
		select {
		case <-time.After(pause()):
		case <-round.Done():
		}
		endRound()
	}
}

func (f *feed) beginList(endRound context.CancelFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.relist, f.listing = endRound, true
	f.writes.listed = f.writes.count()
}

func (f *feed) fail(err error) {
	if kind := f.query.Kind; apierrors.IsNotFound(err) {
		// The mapper remembers a kind that has been removed. Answer as it would after a restart.
		err = fmt.Errorf("%w: %w", &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failure == nil {
		f.failingSince = time.Now()
	}
	f.failure, f.listing = err, false
	if f.entries != nil && !f.stale && time.Since(f.failingSince) >= staleAfter {
		f.stale = true
		for s := range f.subscriptions {
			s.wake()
		}
	}
	f.signal()
}

func (f *feed) signal() {
	close(f.changed)
	f.changed = make(chan struct{})
}

// await returns once the cache shows every write so far. The caller holds the lock.
func (f *feed) await(ctx context.Context) error {
	writes := f.writes.count()
	if done, err := f.canAnswer(writes); done {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	overdue := time.NewTicker(relistAfter)
	defer overdue.Stop()
	for {
		changed, isOverdue := f.changed, false
		f.mu.Unlock()
		select {
		case <-changed:
		case <-overdue.C:
			isOverdue = true
		case <-ctx.Done():
		}
		f.mu.Lock()

		switch done, err := f.canAnswer(writes); {
		case done:
			return err
		case ctx.Err() != nil:
			return fmt.Errorf("listing %s objects: %w", f.query.Kind.Kind, ctx.Err())
		case isOverdue && !f.listing:
			f.relist()
		}
	}
}

// canAnswer reports whether a read that came after a number of writes has its answer, which may be an error.
func (f *feed) canAnswer(writes int) (bool, error) {
	switch {
	case f.entries == nil || f.stale:
		return f.failure != nil, f.failure
	case f.writes.shown >= writes:
		return true, nil
	default:
		// Only a list that began after the writes says that they cannot be had.
		return f.failure != nil && f.writes.listed >= writes, f.failure
	}
}
