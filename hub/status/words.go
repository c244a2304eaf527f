package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/text"
)

// summary is a phase with its explanation.
type summary struct {
	phase           fleet.Phase
	reason, message string
	blockers        []fleet.Blocker
	// rollbackQuoted is the cluster whose report on its rollback is in the message.
	rollbackQuoted string
}

// say lists members as blockers, those with something to tell first.
func say(phase fleet.Phase, reason string, about members, format string, args ...any) summary {
	return summary{phase: phase, reason: reason, message: fmt.Sprintf(format, args...), blockers: blockers(tellingFirst(about), blocker)}
}

// naming appends a clause that names some members, if there are any, and lists them as blockers.
func (s summary) naming(clause string, about members, describe func(*member) fleet.Blocker) summary {
	if len(about) > 0 {
		s.message, s.blockers = s.message+"; "+clause+" "+nameFew(about), append(s.blockers, blockers(about, describe)...)
	}
	return s
}

func blockers(about members, describe func(*member) fleet.Blocker) (list []fleet.Blocker) {
	for _, m := range about[:min(len(about), maxBlockers)] {
		list = append(list, describe(m))
	}
	return list
}

func blocker(m *member) fleet.Blocker {
	return fleet.Blocker{Cluster: m.Name, Message: cmp.Or(trouble(m), "on its way")}
}

func saying(message string) func(*member) fleet.Blocker {
	return func(m *member) fleet.Blocker { return fleet.Blocker{Cluster: m.Name, Message: message} }
}

// Exemptions has the words for why nothing waits for a member.
var Exemptions = map[snapshot.Exemption]string{
	snapshot.Removed:         "no longer a member",
	snapshot.Suspended:       "suspended",
	snapshot.Skipped:         "skipped",
	snapshot.BreakGlass:      "its operator used break-glass",
	snapshot.WorkloadMissing: "the workload does not exist",
}

// trouble says in a few words why a member is waited for.
func trouble(m *member) string {
	explainsItself := m.Exempt == snapshot.BreakGlass && m.Report.Message != ""
	switch {
	case m.Exempt != "" && !explainsItself:
		return Exemptions[m.Exempt]
	case !m.Live:
		return "unreachable"
	case m.Report.State == "":
		return "no report yet"
	default:
		return text.Line(m.Report.Message, fleet.MaxReportLength)
	}
}

func tellingFirst(about members) members {
	rank := func(m *member) int {
		switch {
		case m.Report.State == fleet.MemberBlocked:
			return 0
		case !m.Live || m.Report.Message != "":
			return 1
		default:
			return 2
		}
	}
	return slices.SortedStableFunc(slices.Values(about), func(a, b *member) int { return rank(a) - rank(b) })
}

// nameOne names the member with the most to tell, and counts the others.
func nameOne(about members) string {
	if len(about) == 0 {
		return "no cluster"
	}
	first := tellingFirst(about)[0]
	named := first.Name + text.InBrackets(trouble(first))
	if len(about) > 1 {
		named += " and " + text.Count(len(about)-1, "other")
	}
	return named
}

func nameFew(about members) string { return text.Few(about.Names()) }

// paths names a few of the fields that a member has reported.
func paths(reported []string) string { return text.Line(text.Few(reported), fleet.MaxReportLength) }

// command returns what a person types to decide.
func command(s *snapshot.Snapshot, verb string) string {
	return fmt.Sprintf("kubectl fleetroll %s %s -n %s", verb, s.FleetRollout.Name, s.FleetRollout.Namespace)
}

// PauseName names the pause at a step of a wave. That at the promotion is no step to the reader, who wrote one fewer.
func PauseName(wave string, step int32, isPromotion bool) string {
	switch {
	case isPromotion:
		return "the pause after wave " + wave
	case step == 0:
		return "the start of wave " + wave
	default:
		return fmt.Sprintf("step %d of wave %s", step, wave)
	}
}

// ApprovedPause names the pause that a Decision of a Plan has approved, if it names one.
func ApprovedPause(plan *fleet.Plan, decision fleet.TakenDecision) string {
	if decision.Wave == "" {
		return ""
	}
	isPromotion := slices.ContainsFunc(plan.Spec.Waves, func(w fleet.PlannedWave) bool {
		return w.Name == decision.Wave && int(decision.Step) == len(fleet.WithSteps(plan.Spec.Rollout, w.Steps).Strategy.Progression().Steps)+1
	})
	return PauseName(decision.Wave, decision.Step, isPromotion)
}

func timestamp(moment time.Time) string { return moment.UTC().Format(time.RFC3339) }

// Refusal says why a Decision on the latest attempt has no effect.
func Refusal(refusal history.Refusal, h history.History) string {
	latest := h.Latest()
	release := "release " + latest.Spec.Release.ID
	return map[history.Refusal]string{
		history.TooManyDecisions:   fmt.Sprintf("the attempt has had %d Decisions, and takes only an abort or a retry", history.MaxDecisions),
		history.NextAttemptDue:     "another attempt is about to start",
		history.InvalidSpec:        "the spec is invalid",
		history.NoWaves:            "no cluster is in any wave",
		history.HubRestored:        "the hub seems restored from an older copy, whose history is not the members': retry instead",
		history.NothingToSkip:      "the selector matches no cluster of the release that is not skipped already",
		history.AlreadyRolledBack:  release + " has been rolled back",
		history.AlreadyRollingBack: release + " is rolling back already",
		history.AlreadyCompleted:   release + " has completed",
		history.AlreadyPaused:      release + " is paused already, by " + cmp.Or(history.Pause(latest.Status), &fleet.TakenDecision{}).By,
		history.AlreadyUndone:      "release " + cmp.Or(h.LastUndo(), latest).Spec.Release.ID + " was undone, and members keep no baseline before the present one",
		history.PausedBySpec:       release + " is paused by spec.paused, which only an edit can clear",
		history.NotPaused:          release + " was not paused by a Decision",
		history.UseUndo:            release + " has completed: undo it instead",
		history.UseAbort:           release + " is in flight: abort it instead",
		history.NothingToPause:     release + " has completed: set spec.paused to stop the next one",
		history.NothingToUndo:      "no release has completed",
	}[refusal]
}
