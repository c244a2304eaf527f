package resource

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	runningDelay = 2 * time.Second
	restingDelay = 30 * time.Second
	// leastDelay keeps a plugin that asks for no delay, or pods that never rest, from making a busy loop.
	leastDelay     = 100 * time.Millisecond
	firstBackoff   = 250 * time.Millisecond
	longestBackoff = 10 * time.Second
)

// subject is what an answer is about. With any of it changed, the answer is outdated.
type subject struct {
	rollout                 types.UID
	plugin                  string
	style                   rollouts.Style
	stable, updated, config string
}

// question is a call, as far as it differs from another.
type question struct {
	subject
	// operation is empty to ask only whether the plugin can serve the Rollout.
	operation rollouts.PluginOperation
	target    workload.Target
	// afterFailure tells the call that follows a retry from the one that has failed the step.
	afterFailure bool
	// generation is the Rollout's, in a call at rest. Each grant then gets an answer from after it.
	generation int64
}

type answer struct {
	question
	plugin.Response
	hasPods bool
	// calledWith is the config in the request, or empty if none was made.
	calledWith string
	// pods is a digest of the pods when the question was asked.
	pods        string
	asked, came time.Time
	// errors counts the answers in a row, up to this one, that were Error.
	errors int
}

// due returns when to ask the same question again.
func (a *answer) due(pods string) time.Time {
	delay := restingDelay
	switch {
	case a.Phase == plugin.Error:
		return a.came.Add(max(a.RequeueAfter, min(firstBackoff<<min(a.errors-1, 10), longestBackoff)))
	case pods != a.pods:
		delay = 0
	case a.RequeueAfter > 0:
		delay = a.RequeueAfter
	case a.Phase == plugin.Running:
		delay = runningDelay
	}
	// A slow plugin gets as much rest as it has had work.
	return a.came.Add(max(delay, leastDelay, a.came.Sub(a.asked)))
}

// Session is one Rollout's calls to its plugin, one at a time. The zero value is
// ready for use, and losing it loses only the time that a call takes.
type Session struct {
	mu sync.Mutex
	// open is the question that has yet to be answered, if any.
	open  *question
	last  *answer
	timer *time.Timer
}

func (s *Session) state() (last *answer, open *question) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last, s.open
}

// ask makes a call in the background, if it is due, and wakes the asker once there
// is a reason to ask again. Seen is the answer that the asker has decided on.
func (s *Session) ask(ctx context.Context, seen *answer, q question, pods string, call func(context.Context) answer, wake func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open != nil || s.last != seen {
		return
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	if seen != nil && seen.question == q {
		if left := time.Until(seen.due(pods)); left > 0 {
			s.timer = time.AfterFunc(left, wake)
			return
		}
	}
	s.open = &q
	go func() {
		asked := time.Now()
		got := call(context.WithoutCancel(ctx))
		got.question, got.pods, got.asked, got.came = q, pods, asked, time.Now()
		if got.Phase == plugin.Error {
			got.errors = 1
			if seen != nil {
				got.errors += seen.errors
			}
		}
		s.mu.Lock()
		s.open, s.last = nil, &got
		s.mu.Unlock()
		wake()
	}()
}
