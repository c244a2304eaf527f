// Package status puts a pass into words: a FleetRollout's phase, reason, message, counts and conditions.
// Nothing reads a stored status back, but for the times of its conditions.
package status

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/trigger"
	"github.com/fleetroll/fleetroll/hub/waves"
	"github.com/fleetroll/fleetroll/internal/kstatus"
	"github.com/fleetroll/fleetroll/internal/text"
)

// These keep status small, however many clusters are in trouble and however many waves there are.
const (
	maxBlockers = 10
	// All metric gates share these.
	maxQueryBytes, maxMeasurements = 1024, 20
	// listBytes is what the waves and the metric gates may take. The others are what one takes, besides its texts.
	listBytes, waveBytes, gateBytes, measurementBytes = 7 << 10, 96, 320, 90
)

// stallingReasons are those that the hub does not expect to pass by themselves.
var stallingReasons = []string{
	fleet.ReasonInvalidSpec, fleet.ReasonNoClusters, fleet.ReasonClusterBlocked,
	fleet.ReasonClusterFailed, fleet.ReasonClusterAhead, fleet.ReasonRollbackStuck, fleet.ReasonPlanDeleted,
	fleet.ReasonWaveUnproven, fleet.ReasonAborted, fleet.ReasonUndone, fleet.ReasonChangeWithdrawn, fleet.ReasonAnalysisFailed,
}

type (
	member  = snapshot.Member
	members = snapshot.Members
)

// Pass is what one pass has found.
type Pass struct {
	Hub          *snapshot.Snapshot
	History      history.History
	Trigger      trigger.Result
	LastDecision *fleet.TakenDecision
	waves.Result
}

// Of returns the status after a pass. Conditions that stay as they were keep their times.
func Of(p Pass, before []metav1.Condition) fleet.FleetRolloutStatus {
	s, selected := p.Hub, p.Hub.Selected(p.History.Attempt())
	sum := summarize(p, selected)
	status := fleet.FleetRolloutStatus{
		ObservedGeneration: s.FleetRollout.Generation, Phase: sum.phase, Reason: sum.reason, Blockers: sum.blockers[:min(len(sum.blockers), maxBlockers)],
		LastDecision: p.LastDecision, Clusters: count(selected), Conditions: slices.Clone(before),
	}
	if p.Attempt != nil {
		status = withAttempt(status, *p.Attempt)
		if p.Wait != nil && p.Wait.Reason == waves.DifferenceApproval {
			// An approval names what status shows, and this one is of no step.
			status.Step, status.Promotion = 0, false
		}
	} else if p.Trigger.Reason == trigger.PlanDeleted {
		status.Release, status.Attempt = p.Trigger.Release, s.Gate.Attempt
	}
	if p.Wait == nil && p.Trigger.Reason == "" {
		status.Running = running(reporting(p, selected))
	}
	status.Containers = containers(s)
	missing, config := configCondition(s)
	edited := editedCondition(s)
	status.Message = sum.message + warnings(p, sum, missing, config)
	if edited.Message != "" && p.Attempt != nil && p.Attempt.Gate.Direction == fleet.DirectionBack {
		status.Message += "; " + edited.Message
	}

	state := stateOf(status)
	if state == kstatus.Stalled && isAboutToBeSuperseded(p, status.Reason) {
		state = kstatus.Reconciling
	}
	kstatus.Summary{State: state, Reason: sum.reason, Message: status.Message}.Set(&status.Conditions, status.ObservedGeneration, s.Now)
	for _, condition := range []metav1.Condition{config, edited, armedCondition(s, selected)} {
		condition.ObservedGeneration, condition.LastTransitionTime = status.ObservedGeneration, metav1.NewTime(s.Now)
		if condition.Message == "" {
			meta.RemoveStatusCondition(&status.Conditions, condition.Type)
		} else {
			meta.SetStatusCondition(&status.Conditions, condition)
		}
	}
	return status
}

func stateOf(status fleet.FleetRolloutStatus) kstatus.State {
	switch {
	case status.Phase == fleet.PhaseHealthy:
		return kstatus.Ready
	case status.Phase != fleet.PhaseRollingBack && slices.Contains(stallingReasons, status.Reason),
		status.Phase == fleet.PhasePaused && status.Reason == fleet.ReasonAnalysisInconclusive:
		return kstatus.Stalled
	default:
		return kstatus.Reconciling
	}
}

// IsStalled reports whether the latest attempt, or the next, cannot go on by itself. The condition Stalled speaks of the expected release instead.
func IsStalled(status fleet.FleetRolloutStatus) bool { return stateOf(status) == kstatus.Stalled }

// Entry returns the entry for a status in which an attempt waits for a person, or nil.
func Entry(status fleet.FleetRolloutStatus) *fleet.Entry {
	if status.Reason == fleet.ReasonAwaitingApproval {
		return &fleet.Entry{Type: fleet.EntryApprovalNeeded, Wave: status.Wave, Step: status.Step}
	}
	if !IsStalled(status) {
		return nil
	}
	entry := &fleet.Entry{Type: fleet.EntryBlocked, Wave: status.Wave, Step: status.Step, Reason: status.Reason}
	if len(status.Blockers) > 0 {
		entry.Cause = new(status.Blockers[0])
	}
	return entry
}

// Halted adds to a status the error that kept a pass from being committed. The rest stays, as none of the pass is in force.
func Halted(status fleet.FleetRolloutStatus, cause error) fleet.FleetRolloutStatus {
	status.Message = retrying(cause.Error())
	if status.Reason != fleet.ReasonClusterAhead {
		status.Reason = fleet.ReasonReconcileFailed
	}
	return status
}

func retrying(err string) string {
	return "the hub is retrying after an error: " + text.Line(err, 512)
}

// warnings returns what follows the message, whatever the attempt waits for.
func warnings(p Pass, sum summary, missing string, config metav1.Condition) (words string) {
	if sum.phase == fleet.PhaseHealthy || sum.phase == fleet.PhaseRolledBack {
		// On a plain Rollout, such an edit would need nothing more.
		edited := &p.Hub.Spec.Rollout
		released := cmp.Or(p.History.Latest(), &fleet.Plan{Spec: fleet.PlanSpec{Rollout: *edited}}).Spec.Rollout
		if !equality.Semantic.DeepEqual(edited.Template, released.Template) || !equality.Semantic.DeepEqual(edited.ResourcePlugin, released.ResourcePlugin) {
			words += "; the edit of the plugin's template or config waits for a new spec.release.id"
		}
		if empty := p.Hub.Placed.EmptyWaves(); len(empty) > 0 {
			words += "; waves that match no cluster: " + text.Few(empty)
		}
	}
	if p.Hub.LastError != "" {
		words += "; " + retrying(p.Hub.LastError)
	}
	// A member whose rollback waits for the object says so itself.
	if missing != "" && missing != sum.rollbackQuoted {
		words += "; " + config.Message
	}
	return words
}

// configCondition warns of a ConfigMap or a Secret that a rollback would lack. It also returns the first cluster where one is missing.
func configCondition(s *snapshot.Snapshot) (cluster string, _ metav1.Condition) {
	condition := metav1.Condition{Type: fleet.ConditionConfigMissing, Status: metav1.ConditionTrue, Reason: fleet.ReasonConfigMissing}
	cluster, condition.Message = gather(s, func(report *fleet.AssignmentStatus) string { return report.MissingConfig })
	if cluster == "" {
		_, condition.Message = gather(s, func(report *fleet.AssignmentStatus) string { return report.UncheckedConfig })
		condition.Status, condition.Reason = metav1.ConditionUnknown, fleet.ReasonUnchecked
	}
	return cluster, condition
}

// editedCondition warns of a ConfigMap or a Secret that stays as it is, whatever is rolled back.
func editedCondition(s *snapshot.Snapshot) metav1.Condition {
	condition := metav1.Condition{Type: fleet.ConditionConfigEdited, Status: metav1.ConditionTrue, Reason: fleet.ReasonChecksumChanged}
	if cluster, sentence := gather(s, func(report *fleet.AssignmentStatus) string { return report.EditedConfig }); cluster != "" {
		condition.Message = "a checksum has changed, and a rollback does not undo an edit in place: " + sentence
	}
	return condition
}

// gather returns the first cluster that has a warning in its last report on any attempt, and a sentence that names all such.
func gather(s *snapshot.Snapshot, warningIn func(*fleet.AssignmentStatus) string) (cluster, sentence string) {
	var names []string
	for _, name := range s.Placed.Selected {
		if assignment := s.Assignments[name]; assignment != nil && warningIn(&assignment.Status) != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "", ""
	}
	sentence = "in " + names[0] + ", " + text.Line(warningIn(&s.Assignments[names[0]].Status), fleet.MaxReportLength)
	if len(names) > 1 {
		sentence += text.InBrackets("likewise in " + text.Few(names[1:]))
	}
	return names[0], sentence
}

// armedCondition goes by the last report on any attempt: a hold stays in place between them.
func armedCondition(s *snapshot.Snapshot, selected members) metav1.Condition {
	isReachable := func(m *member) bool { return m.Live && m.Exempt != snapshot.WorkloadMissing }
	unarmed := selected.Where(func(m *member) bool {
		return isReachable(m) && (s.Assignments[m.Name] == nil || !s.Assignments[m.Name].Status.Armed)
	})
	if len(unarmed) == 0 && selected.Any(isReachable) {
		return metav1.Condition{Type: fleet.ConditionArmed, Status: metav1.ConditionTrue, Reason: fleet.ReasonArmed, Message: "every reachable cluster holds changes to the workload"}
	}
	message := "changes are not yet held in " + cmp.Or(nameFew(unarmed), "any cluster")
	return metav1.Condition{Type: fleet.ConditionArmed, Status: metav1.ConditionFalse, Reason: fleet.ReasonAwaitingClusters, Message: message}
}

// withAttempt adds the cursor, the metric gates, and as many waves around the cursor as there is room for.
func withAttempt(status fleet.FleetRolloutStatus, a waves.Attempt) fleet.FleetRolloutStatus {
	status.Release, status.Attempt, status.Clusters = a.Spec.Release.ID, a.Spec.Attempt, count(a.Members)
	status.Analysis = slices.Clone(a.Analysis().Gates)
	room := listBytes
	for i := range status.Analysis {
		gate := &status.Analysis[i]
		gate.Query = text.Line(gate.Query, maxQueryBytes/len(status.Analysis))
		gate.Measurements = gate.Measurements[max(0, len(gate.Measurements)-maxMeasurements/len(status.Analysis)):]
		room -= gateBytes + len(gate.Query) + len(gate.Message) + measurementBytes*len(gate.Measurements)
	}
	var focus int
	if current := a.Wave(); current != nil && a.Outcome() == "" {
		focus = slices.Index(a.Waves, current)
		// An approval names what status shows, and that of an unnamed change names no wave.
		if !a.IsUnnamed() || a.Gate.Opened > 0 {
			status.Wave, status.Step, status.Promotion = current.Name, a.Gate.Step, a.Gate.Step == current.Promotion()
		}
	}
	longest := slices.MaxFunc(a.Waves, func(a, b *waves.Wave) int { return len(a.Name) - len(b.Name) })
	shown := min(len(a.Waves), room/(waveBytes+len(longest.Name)))
	first := max(0, min(focus-shown/2, len(a.Waves)-shown))
	for _, w := range a.Waves[first : first+shown] {
		status.Waves = append(status.Waves, OfWave(a, w))
	}
	return status
}

// OfWave returns a wave's entry in status.
func OfWave(a waves.Attempt, w *waves.Wave) fleet.WaveStatus {
	started := w.Members.Any(func(m *member) bool { return m.Position.Group < a.Gate.Opened })
	return fleet.WaveStatus{Name: w.Name, Started: started, ClusterCounts: count(w.Members)}
}

// IsUpdated reports whether a member runs the release on every pod. Before the first release, that is what it was adopted with.
func IsUpdated(m *snapshot.Member) bool {
	isAdopted := m.Last.Attempt == "" && m.Last.Armed && m.Last.HeldRevision == ""
	return (m.IsDone() || isAdopted) && !m.Diverged
}

func count(all snapshot.Members) fleet.ClusterCounts {
	return fleet.ClusterCounts{
		Total:       all.Count(func(*member) bool { return true }),
		Updated:     all.Count(IsUpdated),
		Failed:      all.Count(func(m *member) bool { return m.Failed }),
		Skipped:     all.Count(func(m *member) bool { return m.Exempt != "" && m.Exempt != snapshot.Removed }),
		Diverged:    all.Count(isDiverged),
		Unreachable: all.Count(func(m *member) bool { return !m.Live && m.Exempt != snapshot.Removed }),
	}
}
