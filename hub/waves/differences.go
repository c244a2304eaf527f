package waves

import (
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// A name does not say what a change holds. So before a member of a later group may begin
// another tool's change, the fields that this sets are compared with what earlier waves run.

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

// Differences returns the paths of the fields in which a member's change departs from what an earlier wave has run.
// In the first wave, it is compared with the earlier groups.
func (a Attempt) Differences(m *snapshot.Member) []string {
	paths, isKnown := a.compared.paths[m]
	if !isKnown {
		paths = a.compare(m)
		a.compared.paths[m] = paths
	}
	return paths
}

// comparisons keeps one pass from comparing the same members again for each rule.
type comparisons struct {
	edits map[*Wave]finishedEdits
	paths map[*member][]string
}

type finishedEdits struct {
	edits []edit
	// hasOlderAgent is true if a member has finished and reports no fields, as an agent of the version before does.
	hasOlderAgent bool
}

func (a Attempt) compare(m *member) []string {
	var isCompared bool
	for _, w := range a.Waves[:max(1, m.Wave)] {
		finished := a.finishedIn(w)
		if len(finished.edits) > 0 && !finished.hasOlderAgent {
			if paths := differences(m.Report.Fields, finished.edits); len(paths) > 0 {
				return paths
			}
		}
		isCompared = isCompared || len(finished.edits) > 0 || finished.hasOlderAgent
	}
	if first := a.Waves[0]; isCompared || m.Wave == 0 || history.IsApproved(a.Status, first.Name, first.Promotion()) {
		return nil
	}
	// The earlier waves have lost their clusters since.
	var others []edit
	for _, w := range a.Waves[m.Wave:] {
		others = append(others, a.finishedIn(w).edits...)
	}
	return differences(m.Report.Fields, others)
}

// finishedIn returns the distinct edits of a wave's members that have run the release on pods.
func (a Attempt) finishedIn(w *Wave) finishedEdits {
	finished, isKnown := a.compared.edits[w]
	if isKnown {
		return finished
	}
	seen := sets.New[[2]string]()
	for _, m := range w.Members.Where(a.hasRunOnPods) {
		reported := a.hub.Assignments[m.Name].Status.Fields
		if lists := [2]string{reported.Previous, reported.Stable}; reported.Stable == "" {
			finished.hasOlderAgent = true
		} else if !seen.Has(lists) {
			seen.Insert(lists)
			finished.edits = append(finished.edits, finishedEdit(reported))
		}
	}
	a.compared.edits[w] = finished
	return finished
}

func (a Attempt) hasRunOnPods(m *member) bool {
	stored := a.hub.Assignments[m.Name]
	if stored == nil || stored.Status.Replicas == 0 {
		return false
	}
	// One that has finished still counts while it is short of pods.
	hasFinished := m.IsDone() || m.Report.Step == a.Waves[m.Wave].Promotion()
	// After a later attempt's rollback, reports are about that one.
	return hasFinished || a.Stage() == Succeeded && stored.Status.State == fleet.MemberReturned && !stored.Status.Behind
}
