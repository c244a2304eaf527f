package waves

import (
	"math"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

func isLive(m *member) bool       { return m.Live }
func isUnfinished(m *member) bool { return !m.IsDone() }
func hasPods(m *member) bool      { return m.Report.Replicas > 0 }

// countsTowardBudget leaves out a member that is exempt, or scaled to zero.
func countsTowardBudget(m *member) bool {
	knowsSize := m.Last.Armed || m.Last.Step > 0
	return m.Exempt == "" && (!knowsSize || m.Last.Replicas > 0)
}

// Includes reports whether the Gate lets a member follow the cursor. It excludes a late joiner until it has counted it.
func (a Attempt) Includes(m *snapshot.Member) bool {
	return !a.Gate.Holds(m.Position.Index) && m.Position.Latecomer <= a.Gate.Latecomers
}

// IsBlocked reports whether a member that is waited for cannot take part.
func (a Attempt) IsBlocked(m *snapshot.Member) bool {
	return m.Report.State == fleet.MemberBlocked && m.Exempt == "" && a.Includes(m)
}

// LacksChange reports whether an included member has yet to get the change from another tool.
func (a Attempt) LacksChange(m *snapshot.Member) bool {
	return m.Report.Reason == fleet.MemberAwaitingChange && a.Includes(m)
}

// IsLeftOut reports whether a release that has ended did so without a member that it was planned for.
func (a Attempt) IsLeftOut(m *snapshot.Member) bool {
	return !m.IsLateJoiner() && !a.Includes(m) && (m.Exempt == snapshot.Removed || !m.IsDone())
}

func (a Attempt) hasRestartedPause(m *member) bool {
	return m.Report.Reason == fleet.MemberPauseRestarted && a.Includes(m)
}

// isRequired reports whether a member's wave cannot do without it, unless a budget says so.
func (a Attempt) isRequired(m *member) bool {
	return countsTowardBudget(m) && (!m.IsLateJoiner() || a.Includes(m))
}

// isOpenTo reports whether a member's group has had a step opened.
func (a Attempt) isOpenTo(m *member) bool {
	if m.Position.Group == a.Gate.Group {
		return a.Gate.Step > 0
	}
	return m.Position.Group < a.Gate.Group
}

// isInFlight takes a member for finished only on its word, so an old cache can only count too many.
func (a Attempt) isInFlight(m *member) bool { return a.Includes(m) && a.isOpenTo(m) && !m.IsDone() }

// NotReady returns the included members of the group at the cursor that lack the ready pods of its step.
func (a Attempt) NotReady() snapshot.Members { return a.Group().Where(a.isShortOfStep) }

func (a Attempt) isShortOfStep(m *member) bool {
	isReady := m.Report.State == fleet.MemberReady && m.Report.Step >= a.Gate.Step
	return !isReady && m.Report.State != fleet.MemberDone && a.Includes(m)
}

// reached returns the included members of the wave at the cursor, in the groups up to it.
func (a Attempt) reached() members {
	return a.Wave().Members.Where(func(m *member) bool { return m.Position.Group <= a.Gate.Group && a.Includes(m) })
}

// HasVerifyingCluster reports whether a member of the wave at the cursor has shown that the release works, or still can.
func (a Attempt) HasVerifyingCluster() bool {
	return a.Wave().Members.Any(func(m *member) bool {
		hasShown := m.Position.Group < a.Gate.Group && m.IsDone()
		return (m.Live || hasShown) && countsTowardBudget(m) && a.Includes(m)
	})
}

// isWithinMaxUnreachable counts the unreachable members at the cursor, and those that it has passed unfinished.
func (a Attempt) isWithinMaxUnreachable(w *Wave) bool {
	return w.MaxUnreachable >= w.Members.Count(func(m *member) bool {
		if m.Live || m.Failed || !a.isRequired(m) {
			return false
		}
		wasLeftBehind := m.Position.Group < a.Gate.Group && (!a.Includes(m) || !m.IsDone())
		return wasLeftBehind || m.Position.Group == a.Gate.Group
	})
}

// room returns how many more members of a wave may be in flight.
func (a Attempt) room(w *Wave) int32 {
	if w.MaxConcurrent == 0 {
		return math.MaxInt32
	}
	return w.MaxConcurrent - w.Members.Count(a.isInFlight)
}

// exclude sets the members' bits in the Gate, so that no step is open to them.
func exclude(a Attempt, excluded members) Attempt {
	a.Gate.Held = slices.Clone(a.Gate.Held)
	for _, m := range excluded {
		a.Gate.Hold(m.Position.Index)
	}
	return a
}

// include clears their bits.
func include(a Attempt, included members) Attempt {
	a.Gate.Held = slices.Clone(a.Gate.Held)
	for _, m := range included {
		a.Gate.Admit(m.Position.Index)
	}
	return a
}
