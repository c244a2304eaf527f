package status

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/waves"
	"github.com/fleetroll/fleetroll/internal/imageref"
	"github.com/fleetroll/fleetroll/internal/text"
)

var isRollingBack = snapshot.In(fleet.MemberReturning, fleet.MemberStuck)

// describeEnd says how things stand while nothing is in flight.
func describeEnd(p Pass, selected members) summary {
	if p.Attempt == nil {
		armed := selected.Where(func(m *member) bool { return m.Exempt == "" && m.Report.Armed })
		return withNotes(say(fleet.PhaseHealthy, fleet.ReasonArmed, nil, "changes to %s are held in %s; a change there, or to spec.release, starts a release",
			p.Hub.Spec.Rollout.Subject(), text.Count(len(armed), "cluster")), selected, holdsChange)
	}
	a := *p.Attempt
	switch a.Outcome() {
	case fleet.OutcomeFailed:
		stuck := a.Members.Where(waves.IsStuck)
		sum := sayRollback(a, fleet.PhaseFailed, fleet.ReasonRollbackStuck, stuck, "not every cluster met the deadline for rolling back release %s, which was rolled back%s", a.Spec.Release.ID, because(p))
		if len(stuck) > 0 {
			sum.message += "; waiting for " + nameOne(stuck)
		}
		sum = sum.naming("still rolling back:", selected.Where(func(m *member) bool { return isRollingBack(m) && !slices.Contains(stuck.Names(), m.Name) }), blocker)
		return withCatchUp(sum, p.Hub, p.CatchUp, p.CatchingUp())
	case fleet.OutcomeRolledBack:
		sum := sayRollback(a, fleet.PhaseRolledBack, a.RollbackReason(), nil, "release %s was rolled back%s", a.Spec.Release.ID, because(p))
		holdsRelease := func(m *member) bool { return a.Spec.Change != nil && holdsChange(m) && m.Last.Change == nil }
		if selected.Any(holdsRelease) {
			sum.message += "; its template is kept out: revert it in Git, or retry"
		}
		sum = withNotes(sum, selected, func(m *member) bool { return holdsChange(m) && !holdsRelease(m) })
		sum = sum.naming("it stays in", selected.Where(func(m *member) bool { return keepsRelease(a, m) }), saying("it was adopted with this release, and has none before"))
		return withCatchUp(sum, p.Hub, p.CatchUp, p.CatchingUp())
	default:
		return describeCompleted(p.Hub, a, selected)
	}
}

func describeCompleted(s *snapshot.Snapshot, a waves.Attempt, selected members) summary {
	planned := a.Members.Where(func(m *member) bool { return m.Exempt != snapshot.Removed })
	updated := planned.Where(IsUpdated)
	podless := updated.Where(func(m *member) bool { return m.Last.Replicas == 0 })
	id, clusters := a.Spec.Release.ID, text.Count(len(updated), "cluster")
	sum := say(fleet.PhaseHealthy, fleet.ReasonCompleted, nil, "release %s is complete in %s", id, clusters)
	if len(podless) > 0 && len(podless) == len(updated) {
		sum = say(fleet.PhaseHealthy, fleet.ReasonScaledToZero, nil, "no pod runs release %s: it is applied to %s at zero replicas", id, clusters)
	} else if len(podless) > 0 {
		sum.message += "; at zero replicas: " + nameFew(podless)
	}
	isMissing := func(m *member) bool { return a.IsLeftOut(m) || !m.IsLateJoiner() && !m.IsDone() }
	switch {
	case a.Outcome() == fleet.OutcomePartial && a.Members.Any(isMissing):
		sum.reason = fleet.ReasonPartial
	case planned.Any(isDiverged):
		sum.reason = fleet.ReasonDiverged
	case planned.Any(a.IsLeftOut):
		// It has dropped out since, as by leaving and joining again.
		sum.reason = fleet.ReasonPartial
	}

	names := sets.New(planned.Names()...)
	others := selected.Where(func(m *member) bool { return !names.Has(m.Name) })
	if len(others) > 0 {
		sum.message += "; it did not include " + nameFew(others)
	}
	sum = withNotes(sum, slices.Concat(planned, others), func(m *member) bool { return holdsChange(m) && a.Includes(m) })
	return withCatchUp(sum, s, &a, planned)
}

// keepsRelease reports whether a member has nothing to go back to, and still runs the images or the name of a release that was rolled back.
func keepsRelease(a waves.Attempt, m *member) bool {
	runs := a.Spec.Change == nil && len(a.Spec.Release.Images) > 0 || a.Spec.Change != nil && !a.IsUnnamed() && fleet.Runs(m.Report.Running, a.Spec.Release.ID)
	for _, image := range a.Spec.Release.Images {
		runs = runs && slices.Contains(m.Report.Running, imageref.Base(string(image)))
	}
	return runs && m.Report.State == fleet.MemberReturned && len(m.Report.Baselines) == 1
}

// sayRollback lists the failure that caused a rollback as the first blocker.
func sayRollback(a waves.Attempt, phase fleet.Phase, reason string, pending members, format string, args ...any) summary {
	sum := say(phase, reason, pending, format, args...)
	if len(pending) > 0 && tellingFirst(pending)[0].Report.Message != "" {
		sum.rollbackQuoted = sum.blockers[0].Cluster
	}
	if cause := a.Cause(); cause != nil {
		sum.blockers = slices.Insert(sum.blockers, 0, *cause)
	}
	return sum
}

// because completes "release v2 was rolled back".
func because(p Pass) string {
	a := p.Attempt
	undone := p.History.Last(func(plan *fleet.Plan) bool { return history.Taken(plan.Status, fleet.ActionUndo) != nil })
	switch reason, cause := a.RollbackReason(), a.Cause(); {
	case reason == fleet.ReasonUndone && undone != nil:
		undo := history.Taken(undone.Status, fleet.ActionUndo)
		return " because " + undo.By + " undid it" + text.InBrackets(undo.Reason)
	case reason == fleet.ReasonAnalysisFailed:
		return " because " + a.Analysis().Failure
	case reason == fleet.ReasonClusterFailed && cause != nil:
		return " because " + cause.Cluster + " failed: " + cause.Message
	case reason == fleet.ReasonAborted:
		abort := history.Taken(a.Status, fleet.ActionAbort)
		return " because " + abort.By + " aborted it" + text.InBrackets(abort.Reason)
	case reason == fleet.ReasonChangeWithdrawn:
		return " because the change was taken back before it began"
	default:
		return ""
	}
}

func isDiverged(m *member) bool  { return m.Diverged }
func holdsChange(m *member) bool { return m.Last.HeldRevision != "" && !m.Diverged }

// withNotes adds what an idle FleetRollout's owner should know of its clusters.
func withNotes(sum summary, all members, holdsOtherChange func(*member) bool) summary {
	present := all.Where(func(m *member) bool { return m.Exempt == "" })
	return sum.
		naming("out of reach:", present.Where(func(m *member) bool { return !m.Live }), blocker).
		naming("diverged:", all.Where(isDiverged), blocker).
		naming("another tool's change is held in", present.Where(holdsOtherChange), saying("holds a change that no release has asked for")).
		naming("blocked:", present.Where(snapshot.In(fleet.MemberBlocked)), blocker).
		naming("still rolling back:", all.Where(isRollingBack), blocker).
		naming("left out:", all.Where(func(m *member) bool { return m.Exempt != "" && !m.IsDone() && !m.Diverged }), blocker)
}

// withCatchUp tells of the members that have yet to get a completed release, and what they wait for.
func withCatchUp(sum summary, s *snapshot.Snapshot, a *waves.Attempt, followers members) summary {
	behind := followers.Where(func(m *member) bool { return m.Live && m.Exempt == "" && !m.IsDone() })
	if len(behind) == 0 {
		return sum
	}
	sum = sum.naming("failed, and left until a retry or the next release:", behind.Where(func(m *member) bool { return m.Failed }), (*member).Failure)
	behind = behind.Where(func(m *member) bool { return !m.Failed && !m.Diverged && m.Report.State != fleet.MemberBlocked })
	sum = sum.naming("left until a retry, as their change differs from what earlier waves run:", behind.Where(a.Differs), differing(*a))
	behind = behind.Where(func(m *member) bool { return !a.Differs(m) })
	moving, queued := behind.Where(func(m *member) bool { return !a.AwaitsAdmission(m) }), behind.Where(a.AwaitsAdmission)
	obstacle := func(m *member) fleet.Blocker { return saying(describeAdmission(*a, a.Waves[m.Wave]))(m) }

	sum = sum.naming("catching up with "+a.Spec.Release.ID+":", moving, blocker)
	if len(moving) > 0 && a.Gate.Paused {
		sum.message += text.InBrackets(obstacle(moving[0]).Message)
	}
	if note := a.AnalysisNote(); note != "" {
		sum.message += "; " + note
	}
	sum = sum.naming("waiting to catch up with "+a.Spec.Release.ID+":", queued, obstacle)
	if len(queued) > 0 {
		sum.message += text.InBrackets(obstacle(queued[0]).Message)
	}
	return withoutData(sum, s, a.WithoutData())
}

// withoutData asks for a person once members have been unable to catch up for a whole deadline.
func withoutData(sum summary, s *snapshot.Snapshot, starved members) summary {
	if len(starved) == 0 {
		return sum
	}
	sum.message += "; an analysis has had no data past the deadline for " + nameFew(starved) + "; waiting for data, or for a person to "
	// After a rollback the FleetRollout is stalled already, and a retry would be of the release that was rolled back.
	if sum.phase == fleet.PhaseHealthy {
		names := starved.Names()
		others := slices.DeleteFunc(sum.blockers, func(b fleet.Blocker) bool { return slices.Contains(names, b.Cluster) })
		sum.phase, sum.reason = fleet.PhasePaused, fleet.ReasonAnalysisInconclusive
		sum.blockers = append(blockers(starved, saying("an analysis has had no data past the deadline")), others...)
		sum.message += "fix the gate and retry, or "
	}
	sum.message += fmt.Sprintf("skip: %s -l %s=%s", command(s, "skip"), fleet.ClusterLabel, starved[0].Name)
	return sum
}

func describeAdmission(a waves.Attempt, w *waves.Wave) string {
	switch wait := a.AdmissionWait(w); wait.Reason {
	case waves.Resume:
		return "the FleetRollout is paused"
	case waves.ClusterFailed:
		return "more clusters have failed than maxFailed allows"
	case waves.Analysis:
		return "the fleet's analysis is measuring " + nameFew(wait.Members)
	case waves.Window:
		return fmt.Sprintf("the window of wave %s opens at %s", w.Name, timestamp(wait.Until))
	default:
		return "wave " + w.Name + " is at its maxConcurrent"
	}
}

// IsCatchUpStalled reports whether status is Paused although its release has completed, for a cluster that cannot catch up.
func IsCatchUpStalled(status *fleet.FleetRolloutStatus) bool {
	return status.Reason == fleet.ReasonAnalysisInconclusive && status.Wave == ""
}
