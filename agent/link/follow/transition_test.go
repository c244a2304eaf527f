package follow

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// events are what may happen to a member between two passes.
var events = []func(*fixture){
	func(f *fixture) { f.Gate.Direction = fleet.DirectionForward; f.open(1) },
	func(f *fixture) { f.rollsBack(1) },
	func(f *fixture) { f.rollsBack(2) },
	func(f *fixture) { f.excluded() },
	func(f *fixture) { f.ended(fleet.OutcomeCompleted) },
	func(f *fixture) { f.ended(fleet.OutcomeSuperseded).next().open(1) },
	func(f *fixture) { f.ended(fleet.OutcomeRolledBack).next() },
	func(f *fixture) { f.byTool("v1") },
	func(f *fixture) { f.byTool("v2") },
	func(f *fixture) { f.runs("v1") },
	func(f *fixture) { f.runs("v2") },
	func(f *fixture) { f.holds("v2", "v1", "try").engineAt(rollouts.StepAborted) },
	func(f *fixture) { f.holds("v3", "v2", "next").engineAt(rollouts.StepAborted) },
	func(f *fixture) { f.degraded() },
	func(f *fixture) { f.LastError = "denied" },
	func(f *fixture) { f.Now = f.Now.Add(2 * deadline) },
	func(f *fixture) { f.Assignment.Spec.Suspended = !f.Assignment.Spec.Suspended },
}

// play calls check before each pass of some seeded histories.
func play(check func(facts)) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := []func() *fixture{waiting, inFlight, promoted}[seed%3]()
		if seed%50 == 0 {
			f.holds("fix", "v1", "").breakGlass("fix")
		}
		for range 10 {
			events[random.IntN(len(events))](f)
			in := f.input()
			if known := factsOf(&in); known.mode() == following {
				check(known)
			}
			plan := Decide(in)
			f.State, f.Timer, f.Assignment.Status, f.Rollout.Annotations = plan.State, plan.Timer, plan.Report, nil
			if plan.Spec != nil {
				f.Rollout.Spec = *plan.Spec
			}
		}
	}
}

// drawn returns the arrows of the link's diagram. Each is the set of the changes of phase that it stands for.
func drawn(t *testing.T) map[string]sets.Set[[2]state.Phase] {
	t.Helper()
	page, err := os.ReadFile("../../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	diagram := regexp.MustCompile("(?s)## The link.*?```mermaid(.*?)```").FindSubmatch(page)[1]
	groups := map[string]string{}
	for _, group := range regexp.MustCompile(`(?s)state (\w+) \{(.*?)\}`).FindAllSubmatch(diagram, -1) {
		groups[string(group[1])] = strings.Join(regexp.MustCompile(`\b[A-Z]\w+`).FindAllString(string(group[2]), -1), " ")
	}
	phases := func(name []byte) []string {
		if members, isGroup := groups[string(name)]; isGroup {
			return strings.Fields(members)
		}
		return []string{string(name)}
	}
	arrows := map[string]sets.Set[[2]state.Phase]{}
	for _, arrow := range regexp.MustCompile(`(\w+) --> (\w+)`).FindAllSubmatch(diagram, -1) {
		arrows[string(arrow[0])] = sets.New[[2]state.Phase]()
		for _, from := range phases(arrow[1]) {
			for _, to := range phases(arrow[2]) {
				arrows[string(arrow[0])].Insert([2]state.Phase{state.Phase(from), state.Phase(to)})
			}
		}
	}
	return arrows
}

func TestTheDiagramMatchesTheCode(t *testing.T) {
	taken := sets.New[[2]state.Phase]()
	play(func(f facts) {
		for _, observe := range observations {
			f.State = observe(f)
		}
		for range maxTransitions {
			from := f.State.Phase
			if f.State = advance(f); f.State.Phase == from {
				return
			}
			taken.Insert([2]state.Phase{from, f.State.Phase})
		}
		t.Fatalf("the phases go round in a circle: %+v", f.State)
	})
	undrawn := taken
	for arrow, changes := range drawn(t) {
		if undrawn = undrawn.Difference(changes); taken.Intersection(changes).Len() == 0 {
			t.Errorf("no history takes the arrow %s", arrow)
		}
	}
	if undrawn.Len() > 0 {
		t.Errorf("the diagram lacks %v", undrawn.UnsortedList())
	}
}

func TestADecisionLeavesItsInputAlone(t *testing.T) {
	play(func(f facts) {
		before := f.Input.State.DeepCopy()
		Decide(*f.Input)
		if diff := cmp.Diff(*before, f.Input.State); diff != "" {
			t.Fatalf("the stored state has changed:\n%s", diff)
		}
	})
}
