package simulation

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/fleetroll/fleetroll/agent/link/follow"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/debounce"
)

var (
	errConflict = errors.New("the object has been modified")
	errLost     = errors.New("the connection was lost")
	errCrashed  = errors.New("the process has ended")
	errCut      = errors.New("the hub is out of reach")
)

// process is a controller. Its passes run as a coroutine that stops before each
// write, so that anything may happen between a read and a write, or two writes.
// Like a real one it runs only on an event, on its own timer, or after an error.
type process struct {
	world  *world
	name   string
	clock  *clock
	caches []*cache

	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	inPass, crashed, retry, isDown bool
	// isBlind is true while it has started with a server out of reach, and cannot fill its caches.
	isBlind          bool
	alarm, startedAt time.Time
	memory
}

// memory is what one pass tells the next, and a crash wipes out.
type memory struct {
	fault string
	// link is nil until the link's first pass.
	link         *follow.Memory
	orphan       *fleet.AssignmentSpec
	statusWrites debounce.Timer
	// watchedSince is since when the engine has been leading, and able to read the workload.
	watchedSince time.Time
	runner
	session
}

// start adds a process. Its reconcile function returns when to look again, or 0 for never.
func (w *world) start(name string, clock *clock, reconcile func(*process) (time.Duration, error), kinds ...*kind) *process {
	p := &process{world: w, name: name, clock: clock, retry: true}
	for _, k := range kinds {
		p.caches = append(p.caches, &cache{kind: k, revision: k.revision})
	}
	p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil {
				panic(violationOf(cause))
			}
		}()
		p.yield = yield
		for running := true; running; running = yield(struct{}{}) {
			p.pass(reconcile)
		}
	})
	w.processes = append(w.processes, p)
	w.addActor(p.isDue, func() { p.resume() })
	return p
}

func (p *process) pass(reconcile func(*process) (time.Duration, error)) {
	w := p.world
	for _, c := range p.caches {
		k := c.kind
		switch {
		case c.cut || w.moves < c.frozenUntil:
		case w.chance(w.faults.lag):
			c.revision += w.random.IntN(k.revision - c.revision + 1)
		default:
			c.revision = k.revision
		}
		c.handled = c.revision
	}
	p.inPass, p.retry, p.alarm = true, false, time.Time{}
	began := w.now
	wait, err := reconcile(p)
	switch {
	case p.crashed:
		p.restart()
	case err != nil && !errors.Is(err, errCut):
		// Retries over a cut link are left out, so that time can pass.
		p.retry = true
	case wait > 0:
		p.alarm = began.Add(wait)
	}
	p.inPass = false
}

func (p *process) isDue() bool {
	return !p.isDown && !p.isBlind && (p.inPass || p.retry || slices.ContainsFunc(p.caches, (*cache).hasNews) || !p.alarm.IsZero() && !p.alarm.After(p.world.now))
}

func (p *process) cacheOf(k *kind) *cache {
	return p.caches[slices.IndexFunc(p.caches, func(c *cache) bool { return c.kind == k })]
}

// crash drops the writes that the pass has yet to make, and all that is in memory.
func (p *process) crash() {
	if p.crashed = true; p.inPass {
		p.resume()
		return
	}
	p.restart()
}

func (p *process) restart() {
	p.crashed, p.retry, p.memory, p.alarm = false, true, memory{}, time.Time{}
	p.startedAt, p.isBlind = p.world.now, slices.ContainsFunc(p.caches, func(c *cache) bool { return c.cut })
	for _, c := range p.caches {
		p.catchUp(c.kind)
	}
}

// catchUp stands for reading from the server instead of a cache.
func (p *process) catchUp(kinds ...*kind) {
	for _, k := range kinds {
		if c := p.cacheOf(k); !c.cut {
			c.revision = k.revision
		}
	}
}

// noteFault keeps an error for the next pass to show, and asks for that pass if it has changed.
func (p *process) noteFault(err error) {
	fault := ""
	switch {
	case errors.Is(err, errConflict):
		return
	case err != nil:
		fault = err.Error()
	}
	p.retry, p.fault = p.retry || fault != p.fault, fault
}

// read returns an object as a process's cache has it.
func read[T any](p *process, o *object[T]) *T {
	return o.at(p.cacheOf(o.kind).revision)
}

// update replaces an object, unless it has changed since it was seen.
func update[T any](p *process, o *object[T], seen, next *T) error {
	return patch(p, o, func(stored *T) (*T, error) {
		if stored != seen {
			return nil, errConflict
		}
		return next, nil
	})
}

// patch makes one write. The request may be lost, and so may the answer. Only a
// write that was answered is sure to show in the writer's next read.
func patch[T any](p *process, o *object[T], change func(stored *T) (*T, error)) error {
	w, c := p.world, p.cacheOf(o.kind)
	if p.crashed || !p.yield(struct{}{}) || p.crashed {
		p.crashed = true
		return errCrashed
	}
	if c.cut {
		return errCut
	}
	if w.chance(w.faults.loss) {
		w.tell(p.name, "a write is lost")
		return errLost
	}
	stored := o.latest()
	next, err := change(stored)
	if err != nil || next == stored {
		return err
	}
	w.show(p.name, o.kind, next)
	o.set(next)
	written := o.kind.revision
	if w.chance(w.faults.loss) {
		w.tell(p.name, "the answer is lost")
		if o.kind.isPooled {
			c.revision = written
		}
		return errLost
	}
	c.revision = written
	return nil
}
