package simulation

import (
	"fmt"
)

// check is one rule that the product must keep.
type check string

const (
	stepIsOpen         check = "no cluster enters a step that is closed"
	podsAreGranted     check = "no cluster has more new pods than its step"
	templateIsDue      check = "a later wave is untouched"
	templateIsProven   check = "no cluster runs a template that the waves before it did not run"
	groupIsReady       check = "only a ready group passes a step"
	pausesAreKept      check = "pauses are kept"
	budgetsAreKept     check = "budgets are kept"
	waveIsProven       check = "a wave needs one cluster done"
	openingIsDue       check = "a step opens only when it may"
	fewAreInFlight     check = "maxConcurrent is kept"
	stepIsMeasured     check = "no step is left without its good measurements"
	failureHasCause    check = "a member fails only for a cause"
	rollbackHasCause   check = "a rollback has a cause"
	rollbackIsInOrder  check = "a rollback takes the latest wave first"
	rollbackIsFinal    check = "what was rolled back stays so"
	noReplay           check = "no older release is replayed"
	finishedStays      check = "a finished release is not rolled back"
	fixStays           check = "a break-glass fix stays"
	managesAlone       check = "a member that is cut off finishes its step or aborts"
	floorIsKept        check = "ready pods stay above the floor"
	routesFindPods     check = "requests go only to ready pods"
	requestsLeaveFirst check = "requests leave before the last pod"
	statusExplains     check = "whatever waits says why"
	statusIsSmall      check = "status stays small"
	runEnds            check = "every run ends"
	endIsQuiet         check = "what has ended writes nothing"
	endMatchesStatus   check = "every cluster ends where status says"
	lastWriterWins     check = "the last writer's template outlasts a rollback"
	allIsHandedBack    check = "Services, routes and workloads are handed back"
	fixShips           check = "a good release is a way out"
	nothingPanics      check = "nothing panics"
)

// excuse names a case in which a check does not hold, and the product is right. Each is
// about one cluster in one attempt, a span of time or the present state. None outlasts that.
type excuse string

// Score counts the occasions of one check.
type Score struct {
	// Judged includes those that were excused.
	Judged  int
	Excused map[excuse]int
}

// violation is the failed check that has ended a history.
type violation struct {
	check  check
	detail string
}

// occasion is one use of a check. It must end in orFail.
type occasion struct {
	world     *world
	check     check
	isSettled bool
}

// expect judges a check, which holds if the condition does.
func (w *world) expect(rule check, holds bool) occasion {
	score := w.result.Scores[rule]
	if score == nil {
		score = &Score{Excused: map[excuse]int{}}
		w.result.Scores[rule] = score
	}
	score.Judged++
	return occasion{w, rule, holds}
}

func (c *cluster) expect(rule check, holds bool) occasion {
	return c.world.expect(rule, holds)
}

func (s *seat) expect(rule check, holds bool) occasion {
	return s.cluster.expect(rule, holds)
}

// unless counts an excuse only where the check would fail without it.
func (o occasion) unless(why excuse, applies bool) occasion {
	if !o.isSettled && applies {
		o.world.result.Scores[o.check].Excused[why]++
		o.isSettled = true
	}
	return o
}

func (o occasion) orFail(format string, args ...any) {
	if !o.isSettled {
		panic(&violation{o.check, fmt.Sprintf(format, args...)})
	}
}
