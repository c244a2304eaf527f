package v1alpha1

import (
	"bytes"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Gate is the commit point of a FleetRollout. Its name is the FleetRollout's UID. One
// write to it opens a step for a whole group. Every agent may read it, so it
// holds only opaque ids and numbers.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="Serial",type=integer,JSONPath=".spec.serial"
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=".spec.attempt"
// +kubebuilder:printcolumn:name="Direction",type=string,JSONPath=".spec.direction"
// +kubebuilder:printcolumn:name="Group",type=integer,JSONPath=".spec.group"
// +kubebuilder:printcolumn:name="Step",type=integer,JSONPath=".spec.step"
type Gate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is a cursor over the groups and steps of a Plan.
	// +required
	Spec GateSpec `json:"spec"`
}

// GateList is a list of Gates.
//
// +kubebuilder:object:root=true
type GateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Gate `json:"items"`
}

// GateSpec is a cursor over the groups and steps of a Plan.
type GateSpec struct {
	// serial rises with every write, so that an agent can tell when the hub has
	// been restored from an older copy.
	// +required
	Serial int64 `json:"serial"`
	// attempt is the attempt that the cursor is in.
	// +required
	Attempt string `json:"attempt"`
	// direction is the way that the cursor moves.
	// +required
	Direction Direction `json:"direction"`
	// group is the cursor. Going forward, groups before it are open, and it is
	// one past the last at the end. In a rollback, groups from it on return to their
	// baselines, and it is -1 at the end.
	// +required
	Group int32 `json:"group"`
	// step is the last open step of the group at the cursor, or 0 for none. One
	// more than the number of steps is the promotion. Past the last group, it is that of the measured members.
	// +required
	Step int32 `json:"step"`
	// opened is the number of groups that have had a step opened.
	// +optional
	Opened int32 `json:"opened,omitempty"`
	// paused stops members that are behind the cursor from entering further steps.
	// +optional
	Paused bool `json:"paused,omitempty"`
	// pauseStartTime is when the group first was ready at its step. In a rollback, it is
	// when only members that do not answer were left to wait for.
	// +optional
	PauseStartTime *metav1.MicroTime `json:"pauseStartTime,omitempty"`
	// held has a bit for each member, lowest bit first. A set bit excludes: no step is open to a
	// member that is excluded, but it may roll back.
	// +optional
	Held []byte `json:"held,omitempty"`
	// measured has a bit for each member that catches up under the fleet's metric gates, and so may go only as far as step.
	// +optional
	Measured []byte `json:"measured,omitempty"`
	// latecomers is the number of late joiners that held covers. All others are excluded.
	// +optional
	Latecomers int32 `json:"latecomers,omitempty"`
	// expedited lifts the timed pauses of members that are behind the cursor.
	// +optional
	Expedited bool `json:"expedited,omitempty"`
	// catchUp admits members to the last completed attempt, once a later one is rolled back.
	// +optional
	CatchUp *CatchUp `json:"catchUp,omitempty"`
	// sampling is set once the pooled gates are measured at the cursor.
	// +optional
	Sampling *Sampling `json:"sampling,omitempty"`
}

// CatchUp is the Gate of an earlier attempt, whose cursor is past the last group.
type CatchUp struct {
	// attempt is the last completed attempt.
	// +required
	Attempt string `json:"attempt"`
	// held has a bit for each member of that attempt, as spec.held has for the latest.
	// +optional
	Held []byte `json:"held,omitempty"`
	// latecomers is the number of that attempt's late joiners that held covers.
	// +optional
	Latecomers int32 `json:"latecomers,omitempty"`
}

// Direction is the way that a Gate's cursor moves.
//
// +kubebuilder:validation:Enum=Forward;Back
type Direction string

// The directions of a Gate.
const (
	DirectionForward Direction = "Forward"
	DirectionBack    Direction = "Back"
)

// For returns the Gate as it stands for a member whose Assignment names an attempt.
func (g *GateSpec) For(attempt string) *GateSpec {
	if g == nil || g.CatchUp == nil || g.CatchUp.Attempt != attempt {
		return g
	}
	return &GateSpec{
		Serial: g.Serial, Attempt: attempt, Direction: DirectionForward, Group: math.MaxInt32, Opened: math.MaxInt32,
		Paused: g.Paused, Held: g.CatchUp.Held, Latecomers: g.CatchUp.Latecomers,
		Measured: g.Measured, Step: g.Step, PauseStartTime: g.PauseStartTime, Sampling: g.Sampling,
	}
}

// OpenStep returns the last step that is open to a member whose Rollout has the
// given number of steps, or 0 for none.
func (g *GateSpec) OpenStep(seat Seat, steps int32) int32 {
	switch {
	case g.Direction != DirectionForward || g.Holds(seat.Index) || seat.Latecomer > g.Latecomers || seat.Group > g.Group:
		return 0
	case seat.Group == g.Group || g.Measures(seat.Index):
		return g.Step
	default:
		return steps + 1
	}
}

// IsOf reports whether there is a Gate, and its cursor is in an attempt.
func (g *GateSpec) IsOf(attempt string) bool {
	return g != nil && g.Attempt == attempt
}

// TurnsBack reports whether there is a Gate, and it rolls an attempt back.
func (g *GateSpec) TurnsBack(attempt string) bool {
	return g.IsOf(attempt) && g.Direction == DirectionBack
}

// Recalls reports whether it is a member's turn to return to its baseline.
func (g *GateSpec) Recalls(seat Seat) bool {
	return g.Direction == DirectionBack && seat.Group >= g.Group
}

// Holds reports whether the member with this index is excluded.
func (g *GateSpec) Holds(index int32) bool { return hasBit(g.Held, index) }

// Hold excludes the member with this index, by setting its bit.
func (g *GateSpec) Hold(index int32) { g.Held = setBit(g.Held, index) }

// Measures reports whether the member with this index catches up step by step.
func (g *GateSpec) Measures(index int32) bool { return hasBit(g.Measured, index) }

// Measure has the member with this index catch up step by step.
func (g *GateSpec) Measure(index int32) { g.Measured = setBit(g.Measured, index) }

func hasBit(bits []byte, index int32) bool {
	return index >= 0 && int(index/8) < len(bits) && bits[index/8]&(1<<(index%8)) != 0
}

func setBit(bits []byte, index int32) []byte {
	for int(index/8) >= len(bits) {
		bits = append(bits, 0)
	}
	bits[index/8] |= 1 << (index % 8)
	return bits
}

// Admit includes the member with this index again, by clearing its bit.
func (g *GateSpec) Admit(index int32) {
	if g.Holds(index) {
		g.Held[index/8] &^= 1 << (index % 8)
	}
	if g.Held = bytes.TrimRight(g.Held, "\x00"); len(g.Held) == 0 {
		g.Held = nil
	}
}
