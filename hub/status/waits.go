package status

import (
	"cmp"
	"fmt"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/trigger"
	"github.com/fleetroll/fleetroll/hub/waves"
	"github.com/fleetroll/fleetroll/internal/text"
)

// summarize puts first what is in flight, then what keeps the next attempt from starting, and then how the last one ended.
func summarize(p Pass, selected members) summary {
	next := describeTrigger(p.Hub, p.Trigger)
	isInFlight := p.Attempt != nil && p.Attempt.Outcome() == ""
	switch {
	case isInFlight:
		sum := describeWait(p, *p.Attempt, *p.Wait)
		if p.Trigger.Reason == trigger.ChangeMissing {
			sum.message += "; " + next.message
		} else if next.phase != "" {
			sum.message += "; no new release can start: " + next.message
		}
		return sum
	case next.phase != "":
		return next
	case p.Wait == nil:
		return describeExpected(p, selected)
	case p.Attempt != nil:
		return describeWait(p, *p.Attempt, *p.Wait)
	case p.Wait.Reason == waves.Unblocked:
		return say(fleet.PhasePending, fleet.ReasonClusterBlocked, p.Wait.Members, "cannot adopt %s", nameOne(p.Wait.Members))
	default:
		return say(fleet.PhasePending, fleet.ReasonAwaitingClusters, p.Wait.Members, "waiting for %s to hold changes to %s", nameOne(p.Wait.Members), p.Hub.Spec.Rollout.Subject())
	}
}

// describeTrigger returns the zero value unless something keeps an attempt from starting.
func describeTrigger(s *snapshot.Snapshot, next trigger.Result) summary {
	switch next.Reason {
	case trigger.PlanDeleted:
		return say(fleet.PhasePaused, fleet.ReasonPlanDeleted, nil,
			"the Plan of attempt %s was deleted, and every cluster holds; waiting for a release with a new id, or for: %s", s.Gate.Attempt, command(s, "retry"))
	case trigger.InvalidSpec:
		return say(fleet.PhasePending, fleet.ReasonInvalidSpec, nil, "%s", text.Line(s.Invalid.Error(), 1024))
	case trigger.NoClusters:
		return say(fleet.PhasePending, fleet.ReasonNoClusters, nil, "spec.clusterSelector matches none of the fleet's %s", text.Count(len(s.Clusters), "cluster"))
	case trigger.NoWaves:
		return say(fleet.PhasePending, fleet.ReasonNoClusters, nil, "no wave matches any selected cluster, such as %s", s.Placed.Selected[0])
	case trigger.ChangeMissing:
		sum := say(fleet.PhasePending, fleet.ReasonAwaitingChange, nil, "release %s is held, and starts once it is also applied to %s", next.Release, nameFew(next.Members))
		sum.blockers = blockers(tellingFirst(next.Members), whyChangeIsMissing)
		return sum
	default:
		return summary{}
	}
}

//nolint:gocyclo // It has one case for each Reason.
func describeWait(p Pass, a waves.Attempt, wait waves.Wait) summary {
	s, release, w, about := p.Hub, a.Spec.Release.ID, a.Wave(), wait.Members
	pending := func(reason, format string, args ...any) summary {
		return say(fleet.PhasePending, reason, about, format, args...)
	}
	progressing := func(reason, format string, args ...any) summary {
		return say(fleet.PhaseProgressing, reason, about, format, args...)
	}
	paused := func(reason, format string, args ...any) summary {
		return say(fleet.PhasePaused, reason, about, format, args...)
	}
	switch wait.Reason {
	case waves.NextAttempt:
		return pending(fleet.ReasonAwaitingClusters, "another attempt is about to start")
	case waves.RestoreAnswer:
		if a.Stage() == waves.RollingBack {
			return paused(fleet.ReasonClusterAhead, "release %s may still run in %s, which holds as the hub seems restored from an older copy; the others are back; skip it, or check spec.release, and then: %s",
				release, nameOne(about), command(s, "retry"))
		}
		if a.Stage() == waves.Progressing && !s.CanStart() {
			return paused(fleet.ReasonClusterAhead, "the hub seems restored from an older copy, says %s; waiting for: %s", nameOne(about), command(s, "abort"))
		}
		return paused(fleet.ReasonClusterAhead, "the hub seems restored from an older copy, says %s; check spec.release, and then: %s", nameOne(about), command(s, "retry"))
	case waves.AnalysisFailed:
		return paused(fleet.ReasonAnalysisFailed, "%s; waiting for a person to retry, or roll back: %s", wait.Detail, command(s, "abort"))
	case waves.ClusterFailed:
		sum := paused(fleet.ReasonClusterFailed, "%s failed: %s; waiting for a person to skip it, retry, or roll back: %s", about[0].Name, about[0].Failure().Message, command(s, "abort"))
		sum.blockers = blockers(about, (*member).Failure)
		return sum
	case waves.Resume:
		if pause := history.Pause(a.Status); pause != nil {
			return paused(fleet.ReasonPausedByDecision, "release %s was paused by %s%s; waiting for: %s", release, pause.By, text.InBrackets(pause.Reason), command(s, "resume"))
		}
		return paused(fleet.ReasonPausedBySpec, "release %s is paused until spec.paused is cleared", release)
	case waves.Unblocked:
		if a.Gate.Group == 0 {
			return pending(fleet.ReasonClusterBlocked, "release %s cannot start in %s", release, nameOne(about))
		}
		return progressing(fleet.ReasonClusterBlocked, "wave %s cannot start in %s", w.Name, nameOne(about))
	case waves.Startup:
		return pending(fleet.ReasonAwaitingClusters, "release %s is about to start; waiting for %s", release, nameOne(about))
	case waves.Concurrency:
		return progressing(fleet.ReasonAwaitingClusters, "the next group of wave %s would exceed its maxConcurrent of %d; waiting for %s to finish", w.Name, w.MaxConcurrent, nameOne(about))
	case waves.ChangeApproval:
		holders := a.Members.Count(func(m *member) bool { return m.Last.HeldRevision != "" && m.Last.Reason == "" })
		return paused(fleet.ReasonAwaitingApproval, "a change with no new name is held in %d of %s, and may have yet to reach others; waiting for approval: %s",
			holders, text.Count(len(a.Members), "cluster"), command(s, "approve"))
	case waves.Change:
		return progressing(fleet.ReasonAwaitingChange, "wave %s is waiting for release %s to be applied to %s", w.Name, release, nameOne(about))
	case waves.DifferenceApproval:
		sum := paused(fleet.ReasonAwaitingApproval, "wave %s would run what earlier waves did not: the change in %s differs in %s; make the changes alike, or: %s",
			w.Name, about[0].Name, paths(a.Differences(about[0])), command(s, "approve"))
		sum.blockers = blockers(about, differing(a))
		return sum
	case waves.Window:
		if wait.Until.IsZero() {
			return paused(fleet.ReasonInvalidSpec, "this hub cannot read the windows of wave %s; fix them, and then: %s", w.Name, command(s, "retry"))
		}
		step := fmt.Sprint("step ", a.Gate.Step+1)
		if a.Gate.Step+1 == w.Promotion() {
			step = "the promotion"
		}
		return progressing(fleet.ReasonAwaitingWindow, "%s of wave %s is waiting for its window, which opens at %s", step, w.Name, timestamp(wait.Until))
	case waves.Step:
		total := int(a.Group().Count(a.Includes))
		return progressing(stepReason(a, about), "%d of %d clusters are %s; waiting for %s", total-len(about), total, position(a), nameOne(about))
	case waves.Verification:
		return paused(fleet.ReasonWaveUnproven, "wave %s needs one cluster to verify the release, and has lost %s; skip them, or start again: %s", w.Name, nameFew(about), command(s, "retry"))
	case waves.EarlierGroups:
		earlier := "wave"
		if a.Waves[tellingFirst(about)[0].Wave] == w {
			earlier = "group"
		}
		return progressing(fleet.ReasonAwaitingClusters, "%s; waiting for %s of an earlier %s", readiness(a), nameOne(about), earlier)
	case waves.Analysis:
		return progressing(analysisReason(a), "%s; %s", readiness(a), cmp.Or(wait.Detail, "the analysis is about to begin"))
	case waves.Data:
		return paused(fleet.ReasonAnalysisInconclusive, "%s; waiting for data, or for a person to fix the gate and retry, or roll back: %s",
			cmp.Or(wait.Detail, "an analysis has had no data past the deadline in "+nameOne(about)), command(s, "abort"))
	case waves.MeasurablePods:
		return progressing(analysisReason(a), "%s; the analysis cannot pass until a cluster of the wave that has pods is reachable", readiness(a))
	case waves.Approval:
		return paused(fleet.ReasonAwaitingApproval, "%s; waiting for approval: %s", readiness(a), command(s, "approve"))
	case waves.Pause:
		return progressing(fleet.ReasonSoaking, "%s; pausing until %s", readiness(a), timestamp(wait.Until))
	case waves.RestartedPauses:
		return progressing(fleet.ReasonSoaking, "%s; the pause began anew in %s, whose pods were unready during it", readiness(a), nameFew(about))
	case waves.Rollback:
		return sayRollback(a, fleet.PhaseRollingBack, a.RollbackReason(), about, "release %s is rolling back%s; wave %s is waiting for %s", release, because(p), w.Name, nameOne(about))
	case waves.Answers:
		w = a.Waves[about[0].Wave]
		return sayRollback(a, fleet.PhaseRollingBack, a.RollbackReason(), about, "release %s is rolling back%s; wave %s has more silent clusters than its maxUnreachable of %d; waiting for %s, or for: %s -l %s=%s",
			release, because(p), w.Name, w.MaxUnreachable, nameOne(about), command(s, "skip"), fleet.ClusterLabel, tellingFirst(about)[0].Name)
	default:
		return progressing(fleet.ReasonAwaitingClusters, "release %s is waiting: %s", release, wait.Reason)
	}
}

func differing(a waves.Attempt) func(*member) fleet.Blocker {
	return func(m *member) fleet.Blocker { return saying("its change differs in " + paths(a.Differences(m)))(m) }
}

func stepReason(a waves.Attempt, late members) string {
	// An idle member is about to say that an unnamed change has nothing to do there.
	needsChange := func(m *member) bool {
		return a.LacksChange(m) && (!a.IsUnnamed() || m.Report.State != fleet.MemberIdle)
	}
	switch {
	case late.Any(a.IsBlocked):
		return fleet.ReasonClusterBlocked
	case late.Any(needsChange):
		return fleet.ReasonAwaitingChange
	default:
		return fleet.ReasonAwaitingClusters
	}
}

func analysisReason(a waves.Attempt) string {
	if slices.ContainsFunc(a.Analysis().Gates, func(gate rollouts.AnalysisStatus) bool { return gate.Phase == rollouts.AnalysisInconclusive }) {
		return fleet.ReasonAnalysisInconclusive
	}
	return fleet.ReasonAwaitingAnalysis
}

// readiness says that the group at the cursor is ready, but for those that it may leave behind.
func readiness(a waves.Attempt) string {
	switch w, late := a.Wave(), a.NotReady(); {
	case len(w.Members) == 0:
		return "wave " + w.Name + " matches no cluster"
	case !a.HasVerifyingCluster():
		return "wave " + w.Name + " has no pods that could verify the release"
	case len(late) > 0:
		return fmt.Sprintf("all clusters but %s are %s", nameOne(late), position(a))
	default:
		return "all clusters are " + position(a)
	}
}

// position completes "all clusters are ...".
func position(a waves.Attempt) string {
	w := a.Wave()
	place := "wave " + w.Name
	if len(w.Groups) > 1 {
		place += fmt.Sprintf(" (group %d of %d)", w.NumberOf(a.Gate.Group), len(w.Groups))
	}
	if a.Gate.Step == w.Promotion() {
		return "done in " + place
	}
	return fmt.Sprintf("ready at step %d of %s", a.Gate.Step, place)
}

// whyChangeIsMissing cannot tell which change a member has, once an attempt has claimed that.
func whyChangeIsMissing(m *member) fleet.Blocker {
	if m.Report.HeldRevision != "" && m.Report.Change == nil {
		return saying("has only the template of an earlier attempt; commit another, or suspend it to start without it")(m)
	}
	return saying("lacks the change; suspend it to start without it")(m)
}
