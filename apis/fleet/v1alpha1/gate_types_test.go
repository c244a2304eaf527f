package v1alpha1

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWhatAGateSaysToEachGroup(t *testing.T) {
	const steps = 3
	type orders struct {
		Open     [3]int32
		Recalled [3]bool
	}
	for name, test := range map[string]struct {
		gate GateSpec
		want orders
	}{
		"at the start all are closed":            {GateSpec{Direction: DirectionForward}, orders{}},
		"groups before the cursor are open":      {GateSpec{Direction: DirectionForward, Group: 1, Step: 2}, orders{Open: [3]int32{4, 2, 0}}},
		"at the end all are open":                {GateSpec{Direction: DirectionForward, Group: 3}, orders{Open: [3]int32{4, 4, 4}}},
		"an excluded member stays closed":        {GateSpec{Direction: DirectionForward, Group: 3, Held: []byte{0b010}}, orders{Open: [3]int32{4, 0, 4}}},
		"a measured one goes as far as the step": {GateSpec{Direction: DirectionForward, Group: 3, Step: 2, Measured: []byte{0b010}}, orders{Open: [3]int32{4, 2, 4}}},
		"a rollback closes all, and recalls from the cursor on": {
			GateSpec{Direction: DirectionBack, Group: 1, Step: 2}, orders{Recalled: [3]bool{false, true, true}},
		},
		"an excluded member rolls back too": {
			GateSpec{Direction: DirectionBack, Group: -1, Held: []byte{0b010}}, orders{Recalled: [3]bool{true, true, true}},
		},
		"an unknown direction says nothing": {GateSpec{Direction: "Sideways", Group: 1, Step: 2}, orders{}},
	} {
		t.Run(name, func(t *testing.T) {
			var got orders
			for i := range int32(3) {
				seat := Seat{Group: i, Index: i}
				got.Open[i], got.Recalled[i] = test.gate.OpenStep(seat, steps), test.gate.Recalls(seat)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("orders (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTurnsBack(t *testing.T) {
	for name, test := range map[string]struct {
		gate *GateSpec
		want bool
	}{
		"back from the attempt": {&GateSpec{Attempt: "k3x9d", Direction: DirectionBack}, true},
		"back from another":     {&GateSpec{Attempt: "other", Direction: DirectionBack}, false},
		"forward":               {&GateSpec{Attempt: "k3x9d", Direction: DirectionForward}, false},
		"no Gate":               {nil, false},
	} {
		if got := test.gate.TurnsBack("k3x9d"); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestHeldMembersAreABitmap(t *testing.T) {
	var gate GateSpec
	held := []int32{999, 0, 7, 8, 8}
	for _, index := range held {
		gate.Hold(index)
	}
	for index := int32(-1); index <= 1100; index++ {
		if got := gate.Holds(index); got != slices.Contains(held, index) {
			t.Errorf("Holds(%d) is %t", index, got)
		}
	}
	// Agents of other versions read these bytes.
	if len(gate.Held) != 125 || gate.Held[0] != 0b1000_0001 || gate.Held[1] != 1 {
		t.Errorf("the bitmap is %x", gate.Held)
	}
}
