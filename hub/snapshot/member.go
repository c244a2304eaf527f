package snapshot

import (
	"cmp"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// Exemption is why a member is outside every budget, and nothing waits for it.
type Exemption string

// The exemptions. WorkloadMissing is one only under onMissingWorkload: Skip.
const (
	Removed         Exemption = "Removed"
	Suspended       Exemption = "Suspended"
	Skipped         Exemption = "Skipped"
	BreakGlass      Exemption = "BreakGlass"
	WorkloadMissing Exemption = "WorkloadMissing"
)

// Member is a cluster in one attempt.
type Member struct {
	Name string
	// Position is its place in the Plan, and Wave the index of its wave. Without a place, Position.Index is -1.
	Position fleet.Seat
	Wave     int
	Exempt   Exemption
	// Diverged is true if it holds or runs something else than the fleet's release.
	Live, Failed, Diverged bool
	// Last is its last report on the attempt, however old. That can roll the fleet back, but opens nothing.
	// Report is the same if it is current and the member is live, and empty otherwise.
	Last, Report *fleet.AssignmentStatus
}

var noReport = &fleet.AssignmentStatus{}

// Member returns a cluster with its reports on an attempt.
func (s *Snapshot) Member(name, attempt string) *Member {
	cluster, exists := s.Clusters[name]
	m := &Member{Name: name, Position: fleet.Seat{Index: -1}, Live: cluster.Live, Last: noReport, Report: noReport}
	if assignment := s.Assignments[name]; assignment != nil && assignment.Spec.Attempt == attempt && assignment.Status.Attempt == attempt {
		m.Last = &assignment.Status
		if m.Live && !assignment.Spec.Withdrawn && m.Last.ObservedGeneration == assignment.Generation {
			m.Report = m.Last
		}
	}
	m.Failed, m.Diverged = m.Last.Failure != "", m.Last.Reason == fleet.MemberDiverged || m.Last.Reason == fleet.MemberBrokeGlass
	switch {
	case !exists:
		m.Exempt = Removed
	case s.IsSuspended(name, attempt):
		m.Exempt = Suspended
	case m.Last.Reason == fleet.MemberBrokeGlass:
		m.Exempt = BreakGlass
	case m.Last.Reason == fleet.MemberWorkloadMissing && s.Spec.OnMissingWorkload == fleet.MissingWorkloadSkip:
		m.Exempt = WorkloadMissing
	}
	return m
}

// IsSuspended lasts until the member has heard of its suspension. What failed in an
// outage says nothing about the release, and must not count once the member returns.
func (s *Snapshot) IsSuspended(name, attempt string) bool {
	told := s.Assignments[name]
	if told == nil || !told.Spec.Suspended || attempt == "" || told.Spec.Attempt != attempt {
		return s.Clusters[name].Suspended
	}
	return s.Clusters[name].Suspended || told.Status.ObservedGeneration != told.Generation || told.Status.Failure != ""
}

// Selected returns the clusters that the spec selects now, with their reports on an attempt.
func (s *Snapshot) Selected(attempt string) Members {
	members := make(Members, len(s.Placed.Selected))
	for i, name := range s.Placed.Selected {
		members[i] = s.Member(name, attempt)
	}
	return members
}

// assigned returns clusters with their reports on the latest attempt, or on the one that they catch up with.
func (s *Snapshot) assigned(names []string, latest string) Members {
	members := make(Members, len(names))
	for i, name := range names {
		attempt := latest
		if stored := s.Assignments[name]; stored != nil && s.Gate.IsOf(latest) {
			attempt = s.Gate.For(stored.Spec.Attempt).Attempt
		}
		members[i] = s.Member(name, attempt)
	}
	return members
}

// Ahead returns the members that have seen a newer Gate than the hub has: it was restored from a backup.
func (s *Snapshot) Ahead(latest string) Members {
	var names []string
	for name, assignment := range s.Assignments {
		if assignment.Status.State == fleet.MemberAhead {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return s.assigned(names, latest).Where(In(fleet.MemberAhead))
}

// Reporting returns, for each group that a new attempt would have, the members that can say which change they hold.
func (s *Snapshot) Reporting(latest string) (groups []Members) {
	for _, wave := range s.Placed.Waves {
		for _, group := range wave.Groups {
			groups = append(groups, s.assigned(group.Members, latest).Where(func(m *Member) bool {
				isEmpty := m.Report.Armed && m.Report.Replicas == 0 && m.Report.Change == nil
				return m.Live && !s.Clusters[m.Name].Suspended && m.Report.Reason != fleet.MemberWorkloadMissing && !isEmpty
			}))
		}
	}
	return groups
}

// IsDone reports whether the member's last word is that it runs the release on every pod.
func (m *Member) IsDone() bool { return m.Last.State == fleet.MemberDone }

// IsLateJoiner reports whether the member was selected after the attempt began.
func (m *Member) IsLateJoiner() bool { return m.Position.Latecomer > 0 }

// Failure returns why a member has failed, as a Plan stores that.
func (m *Member) Failure() fleet.Blocker {
	return fleet.Blocker{Cluster: m.Name, Message: cmp.Or(text.Line(m.Last.Failure, fleet.MaxReportLength), "failed earlier in this attempt")}
}

// In matches the members whose current report has one of some states.
func In(states ...fleet.MemberState) func(*Member) bool {
	return func(m *Member) bool { return slices.Contains(states, m.Report.State) }
}

// Members is a list of members.
type Members []*Member

// Where returns those that match.
func (members Members) Where(matches func(*Member) bool) (matching Members) {
	for _, m := range members {
		if matches(m) {
			matching = append(matching, m)
		}
	}
	return matching
}

// Count returns how many match.
func (members Members) Count(matches func(*Member) bool) (count int32) {
	for _, m := range members {
		if matches(m) {
			count++
		}
	}
	return count
}

// Any reports whether one matches.
func (members Members) Any(matches func(*Member) bool) bool {
	return slices.ContainsFunc(members, matches)
}

// Names returns their names.
func (members Members) Names() (names []string) {
	for _, m := range members {
		names = append(names, m.Name)
	}
	return names
}
