package waves

import (
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// A name does not say what a change holds. So before a member of a later group may begin
// another tool's change, the fields that this sets are compared with what earlier waves run.

// manyFields stands for those that a report has no room for.
const manyFields = "more fields than can be compared"

// AllowedRevision returns the template that a member may release, once the cursor has come to its group.
func (a Attempt) AllowedRevision(m *snapshot.Member) string {
	if a.isDueForComparison(m) && !a.Differs(m) {
		return m.Report.HeldRevision
	}
	if stored := a.hub.Assignments[m.Name]; stored != nil && stored.Spec.Attempt == a.Spec.Attempt {
		return stored.Spec.AllowedRevision
	}
	return ""
}

func (a Attempt) isDueForComparison(m *member) bool {
	return m.Report.Reason == fleet.MemberAwaitingComparison && m.Position.Group <= a.Gate.Group && a.Gate.Direction == fleet.DirectionForward
}

// Differs reports whether a member needs an approval that its wave lacks.
func (a Attempt) Differs(m *snapshot.Member) bool {
	return a.isDueForComparison(m) && !history.IsApproved(a.Status, a.Waves[m.Wave].Name, 0) && len(a.Differences(m)) > 0
}

func awaitDifferenceApproval(a Attempt) *Wait {
	return waitFor(DifferenceApproval, a.Group().Where(func(m *member) bool { return a.Includes(m) && a.Differs(m) }))
}

// Differences returns the paths of the fields that a member's change sets, and that an earlier wave has not run so.
func (a Attempt) Differences(m *snapshot.Member) []string {
	var isCompared bool
	for _, w := range a.Waves[:m.Wave] {
		if finished := a.finishedFields(w.Members); len(finished) > 0 {
			if paths := differences(m.Report.Fields, finished); len(paths) > 0 {
				return paths
			}
			isCompared = true
		}
	}
	if first := a.Waves[0]; isCompared || m.Wave == 0 || history.IsApproved(a.Status, first.Name, first.Promotion()) {
		return nil
	}
	// The earlier waves have lost their clusters since.
	return differences(m.Report.Fields, a.finishedFields(a.Members))
}

// finishedFields returns the distinct fields of the members that have run the release on pods.
func (a Attempt) finishedFields(among members) (distinct []fleet.ReportedFields) {
	for _, m := range among {
		stored := a.hub.Assignments[m.Name]
		if stored == nil || stored.Status.Replicas == 0 {
			continue
		}
		// After a later attempt's rollback, reports are about that one.
		isBack := a.Stage() == Succeeded && stored.Status.State == fleet.MemberReturned && !stored.Status.Behind
		fields := stored.Status.Fields
		isSame := func(other fleet.ReportedFields) bool {
			return other.Stable == fields.Stable && other.Previous == fields.Previous
		}
		// One that has finished still counts while it is short of pods.
		hasFinished := m.IsDone() || m.Report.Step == a.Waves[m.Wave].Promotion()
		if (hasFinished || isBack) && !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, fields)
		}
	}
	return distinct
}

// differences compares a change with the finished member that is nearest to it. A field whose old value none of them
// has had, such as the name of a region, is the cluster's own. No other cluster could run its new value.
func differences(change fleet.ReportedFields, finished []fleet.ReportedFields) (paths []string) {
	if slices.ContainsFunc(finished, func(other fleet.ReportedFields) bool { return other.Stable == "" }) {
		// An agent of the version before reports no fields.
		return nil
	}
	if change.Truncated {
		return []string{manyFields}
	}
	for _, field := range change.Changed {
		paths = append(paths, field.Path)
	}
	for _, other := range finished {
		var lacking []string
		for _, field := range change.Changed {
			hadOldValue := func(each fleet.ReportedFields) bool {
				return has(each.Stable, field.From) || has(each.Previous, field.From)
			}
			isOwn := field.From != "" && !slices.ContainsFunc(finished, hadOldValue)
			isRun := has(other.Stable, field.To) || field.To == "" && !has(other.Stable, field.From)
			if !isOwn && !isRun {
				lacking = append(lacking, field.Path)
			}
		}
		if len(lacking) < len(paths) {
			paths = lacking
		}
	}
	return paths
}

func has(list, digest string) bool {
	return digest != "" && strings.Contains(list, digest)
}
