package dashboard

import (
	"context"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
)

// maxWatched bounds memory: each watched FleetRollout holds an Assignment for every cluster.
const maxWatched = 8

// sources watches the FleetRollouts that were looked at last.
type sources struct {
	start   func(*fleet.FleetRollout) *watch
	mutex   sync.Mutex
	watches *lru.Cache
}

type watch struct {
	stop context.CancelFunc
	// ready is closed once source or err is set.
	ready  chan struct{}
	source board.Source
	err    error
}

func newSources(ctx context.Context, config *rest.Config, hub client.Client) *sources {
	return &sources{
		watches: lru.NewWithEvictionFunc(maxWatched, func(_ lru.Key, value any) { value.(*watch).stop() }),
		start: func(rollout *fleet.FleetRollout) *watch {
			ctx, stop := context.WithCancel(ctx)
			w := &watch{stop: stop, ready: make(chan struct{})}
			go func() {
				defer close(w.ready)
				w.source, w.err = board.Watched(ctx, config, hub, rollout)
			}()
			return w
		},
	}
}

func (s *sources) board(ctx context.Context, rollout *fleet.FleetRollout) (board.Board, error) {
	w := s.watchOf(rollout)
	select {
	case <-ctx.Done():
		return board.Board{}, ctx.Err()
	case <-w.ready:
	}
	if w.err != nil {
		s.watches.Remove(rollout.UID)
		return board.Board{}, w.err
	}
	return w.source.Board(ctx, rollout)
}

func (s *sources) watchOf(rollout *fleet.FleetRollout) *watch {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if w, exists := s.watches.Get(rollout.UID); exists {
		return w.(*watch)
	}
	w := s.start(rollout)
	s.watches.Add(rollout.UID, w)
	return w
}
