package simulation

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/agent/watch"
)

// Result is how a history went.
type Result struct {
	// violation is the first check that failed, if any did.
	violation *violation
	// Scores counts the occasions of each check.
	Scores map[check]*Score
	// Moves is the length of the history.
	Moves int
	// Reached holds the situations that it has been in, among them each "phase/reason" of the FleetRollout.
	Reached map[string]bool
	// Transcript has a line for each write and each disturbance, if it was asked for.
	Transcript string
}

// world is one history in the making.
type world struct {
	random *rand.Rand
	mix    Mix
	// now is the true time, which no planner sees.
	now    time.Time
	events []event
	moves  int
	// writer is the actor of the latest write.
	writer string

	hub       *hub
	clusters  []*cluster
	processes []*process
	actors    []actor

	faults faults
	// git is nil unless a tool changes the workloads, in place of spec.release.
	git *repository
	// badImages never turn ready anywhere.
	badImages map[string]bool
	// names counts the names that were made up, by prefix.
	names map[string]int

	// idlePass takes the adapter's word of its writes. Its pool has no watch.
	idlePass *watch.Pass

	ledger     ledger
	result     Result
	transcript *transcript
}

// faults are the chances of the faults that strike without a move of their own.
type faults struct {
	// lag keeps a cache behind, and loss drops a request or its answer.
	lag, loss float64
	// delay slows a gateway, a query or a plugin, and spike makes one measurement bad.
	delay, spike float64
}

// actor is anything that moves by itself.
type actor struct {
	isDue func() bool
	move  func()
	// speed makes some actors much slower than others, for a whole history.
	speed int
}

// Mix is how often histories have what.
type Mix struct {
	// One of each of these is picked: the clusters, the moves for every two of them while things go wrong, and the chance of a disturbance after each.
	fleetSizes, lengths []int
	unrests             []float64
	// lags and losses are picked from for the faults.
	lags, losses []float64
	// leastShare is the least part of all histories that has each disturbance, and gateShare scales the part that has metric gates.
	leastShare, gateShare float64
}

var (
	// Usual has some rare disturbances, and fleets of up to five.
	Usual = Mix{
		fleetSizes: []int{1, 2, 2, 3, 3, 4, 5}, lengths: []int{30, 100, 200, 400}, unrests: []float64{0.01, 0.03, 0.08},
		lags: []float64{0, 0.2, 0.6}, losses: []float64{0, 0, 0.03, 0.15}, gateShare: 1,
	}
	// Dense finds faults sooner, as most need three rare disturbances in one cluster.
	Dense = Mix{
		fleetSizes: []int{1, 2, 2, 3}, lengths: []int{400, 800}, unrests: []float64{0.05, 0.1, 0.2},
		lags: []float64{0.2, 0.6}, losses: []float64{0, 0.03, 0.15}, leastShare: 0.3, gateShare: 0.6,
	}
)

// Play plays the history of a seed.
func Play(mix Mix, seed uint64, transcribe bool) Result {
	w := newWorld(rand.NewPCG(seed, 0))
	if w.mix = mix; transcribe {
		w.transcript = &transcript{}
	}
	return w.play(func() {
		w.populate()
		isRestored := w.chance(max(0.15, w.mix.leastShare))
		// The first release may come before adoption is over.
		for range pick(w, 0, 10, 100) {
			w.step()
		}
		releaseAgain(w, nil)
		w.disturb(isRestored)
		if w.end(); isRestored {
			w.restoreLater()
		}
	})
}

func newWorld(fate rand.Source) *world {
	w := &world{
		random:    rand.New(fate),
		now:       epoch,
		idlePass:  watch.NewPool(nil, nil).NewWatcher().Begin(reconcile.Request{}),
		badImages: map[string]bool{},
		names:     map[string]int{},
		ledger:    ledger{attempts: map[string]*attempt{}, rounds: map[int64]round{}, askedAt: map[string]int{}},
		result:    Result{Scores: map[check]*Score{}, Reached: map[string]bool{}},
	}
	w.addHub()
	return w
}

// play runs a history until its end, or until it fails a check.
func (w *world) play(history func()) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			w.result.violation = violationOf(cause)
		}
		for _, p := range w.processes {
			p.stop()
		}
		if w.result.Moves = w.moves; w.transcript != nil {
			w.result.Transcript = w.transcript.String()
		}
		result = w.result
	}()
	history()
	return result
}

// violationOf must be called where a panic is first recovered, while its stack is still there.
func violationOf(cause any) *violation {
	if v, isViolation := cause.(*violation); isViolation {
		return v
	}
	return &violation{check: nothingPanics, detail: fmt.Sprintf("%v\n%s", cause, debug.Stack())}
}

// reach notes a situation that the histories must not miss.
func (w *world) reach(situation string) {
	w.result.Reached[situation] = true
}

func (w *world) addActor(isDue func() bool, move func()) {
	w.actors = append(w.actors, actor{isDue: isDue, move: move, speed: pick(w, 1, 5, 5, 20)})
}

// step lets one actor move, and reports whether any had something to do.
func (w *world) step() bool {
	var chosen *actor
	var total int
	for i := range w.actors {
		if a := &w.actors[i]; a.isDue() {
			if total += a.speed; w.random.IntN(total) < a.speed {
				chosen = a
			}
		}
	}
	w.moves++
	if chosen == nil {
		if w.onIdle(); w.transcript != nil {
			w.transcript.tellStatuses()
		}
		return false
	}
	chosen.move()
	// No two passes read the same time.
	w.wait(time.Microsecond)
	return true
}

func (w *world) chance(probability float64) bool {
	return probability > 0 && w.random.Float64() < probability
}

func pick[T any](w *world, choices ...T) T {
	return choices[w.random.IntN(len(choices))]
}

// fresh returns a name that has not been used: v1, v2 and so on.
func (w *world) fresh(prefix string) string {
	w.names[prefix]++
	return fmt.Sprint(prefix, w.names[prefix])
}
