package waves

import (
	"cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// The reasons for which a member is outside every budget, and nothing waits for it.
const (
	excusedRemoved   = "no longer a member"
	excusedSuspended = "suspended"
	excusedSkipped   = "skipped"
	excusedGlass     = "its operator broke the glass"
	excusedMissing   = "the workload does not exist"
)

// member is a cluster as a decision sees it.
type member struct {
	name string
	seat fleet.Seat
	wave *wave
	// removed is true if the FleetRollout no longer covers it, and held if its bit is set.
	removed, held bool
	live          bool
	excuse        string
	// failedEarlier is true if its Plan has a failure on record.
	failedEarlier bool
	// missedChange is true if it neither holds nor runs a change that the fleet has completed.
	missedChange bool
	// last is its last report on this attempt, however old. It can turn the fleet
	// back and is counted in status, but it opens nothing.
	last *fleet.AssignmentStatus
	// report is the same if it is current and the member is live, and empty otherwise.
	report *fleet.AssignmentStatus
}

func (p *planner) member(name, attempt string) *member {
	cluster, exists := p.Clusters[name]
	m := &member{name: name, removed: !exists, live: cluster.Live, last: &p.silence, report: &p.silence}
	if assignment := p.Assignments[name]; assignment != nil && assignment.Spec.Attempt == attempt && assignment.Status.Attempt == attempt {
		m.last = &assignment.Status
		if m.live && !assignment.Spec.Withdrawn && m.last.ObservedGeneration == assignment.Generation {
			m.report = m.last
		}
	}
	switch {
	case m.removed:
		m.excuse = excusedRemoved
	case p.isSuspended(name, attempt):
		m.excuse = excusedSuspended
	case m.last.Reason == fleet.MemberBrokeGlass:
		m.excuse = excusedGlass
	case m.last.Reason == fleet.MemberWorkloadMissing && p.spec.OnMissingWorkload == fleet.MissingWorkloadSkip:
		m.excuse = excusedMissing
	}
	return m
}

// isSuspended lasts until the member has heard of its suspension. What failed in an
// outage says nothing about the release, and must not count once the member is back.
func (p *planner) isSuspended(name, attempt string) bool {
	told := p.Assignments[name]
	isUnanswered := told != nil && told.Spec.Suspended && told.Spec.Attempt == attempt && attempt != "" &&
		(told.Status.ObservedGeneration != told.Generation || told.Status.Failure != "")
	return p.Clusters[name].Suspended || isUnanswered
}

// isReadyAt reports whether the member has the pods of a step, and they are well.
func (m *member) isReadyAt(step int32) bool {
	return m.report.State == fleet.MemberDone || m.report.State == fleet.MemberReady && m.report.Step >= step
}

// isEvidence reports whether the member's health says anything about the release.
func (m *member) isEvidence() bool {
	return !m.held && m.report.Replicas > 0
}

// counts reports whether the member is inside its wave's budgets.
func (m *member) counts() bool {
	isEmpty := m.last.Armed && m.last.Replicas == 0
	return m.excuse == "" && !isEmpty
}

func (m *member) isDone() bool {
	return m.last.State == fleet.MemberDone
}

// isOnItsWayBack also holds after a rollback has ended, for a member that was out of reach.
func (m *member) isOnItsWayBack() bool {
	return m.report.State == fleet.MemberReturning || m.report.State == fleet.MemberStuck
}

func (m *member) hasFailed() bool {
	return m.last.Failure != "" || m.failedEarlier
}

func (m *member) hasDiverged() bool {
	return m.missedChange || m.last.Reason == fleet.MemberDiverged || m.last.Reason == fleet.MemberBrokeGlass
}

func (m *member) hasRestartedPause() bool {
	return !m.held && m.report.Reason == fleet.MemberPauseRestarted
}

func (m *member) awaitsChange() bool {
	return !m.held && m.report.Reason == fleet.MemberAwaitingChange
}

// trouble says in a few words why the member is waited for.
func (m *member) trouble() string {
	switch {
	case m.excuse != "" && (m.excuse != excusedGlass || m.report.Message == ""):
		return m.excuse
	case !m.live:
		return "unreachable"
	case m.report.State == "":
		return "no report yet"
	default:
		return text.Line(m.report.Message, fleet.MaxReportLength)
	}
}

func (m *member) blocker() fleet.Blocker {
	return fleet.Blocker{Cluster: m.name, Message: cmp.Or(m.trouble(), "on its way")}
}

func (m *member) failure() fleet.Blocker {
	return fleet.Blocker{Cluster: m.name, Message: cmp.Or(text.Line(m.last.Failure, fleet.MaxReportLength), "failed earlier in this attempt")}
}

// where returns the members that meet a condition.
func where(members []*member, meets func(*member) bool) []*member {
	var matching []*member
	for _, m := range members {
		if meets(m) {
			matching = append(matching, m)
		}
	}
	return matching
}

// takesPartAs matches the members in a state that are neither held nor excused.
func takesPartAs(state fleet.MemberState) func(*member) bool {
	return func(m *member) bool { return !m.held && m.excuse == "" && m.report.State == state }
}
