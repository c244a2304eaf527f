package status

import (
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// maxRunningBytes holds the rollout id, which comes first, and more images than most pods have.
const maxRunningBytes = 1024

// isOtherExpected reports whether spec.expectedRelease names another release than the latest attempt's.
func isOtherExpected(p Pass) bool {
	expected, a := p.Hub.Spec.ExpectedRelease, p.Attempt
	return expected != "" && (a == nil || !fleet.Runs(strings.Split(a.Spec.Release.ID, fleet.NameSeparator), expected))
}

// isAboutToBeSuperseded reports whether the expected release will end what an attempt is stalled on. Say that v2 is paused on
// a failure, and v3 is committed to fix it: until v3 arrives, a health check must not take that failure for its own.
func isAboutToBeSuperseded(p Pass, reason string) bool {
	isOfAttempt := reason == fleet.ReasonClusterFailed || reason == fleet.ReasonAnalysisFailed || reason == fleet.ReasonWaveUnproven
	return isOfAttempt && isOtherExpected(p) && p.Attempt != nil && p.Attempt.Spec.Change != nil
}

// describeExpected keeps another release's end from standing for that of spec.expectedRelease, of which no member may have heard yet.
func describeExpected(p Pass, selected members) summary {
	if !isOtherExpected(p) {
		return describeEnd(p, selected)
	}
	expected, asked := p.Hub.Spec.ExpectedRelease, reporting(p, selected)
	// A commit that changes no pod, or that reverts a rolled back one, starts no attempt.
	lacking := asked.Where(func(m *member) bool { return !fleet.Runs(settledOn(m), expected) })
	switch {
	case len(lacking) > 0:
		return say(fleet.PhasePending, fleet.ReasonAwaitingChange, lacking, "waiting for the expected release %s to be applied to %s", expected, nameFew(lacking))
	case len(asked) > 0 && p.Attempt != nil && p.Attempt.Outcome().TurnedBack():
		return withNotes(say(fleet.PhaseHealthy, fleet.ReasonArmed, nil, "the clusters are back on the expected release %s", expected), selected, holdsChange)
	default:
		return describeEnd(p, selected)
	}
}

// reporting returns the members that can say what they run, or else all.
func reporting(p Pass, selected members) members {
	if asked := slices.Concat(p.Hub.Reporting(p.History.Attempt())...); len(asked) > 0 {
		return asked
	}
	return selected
}

// settledOn returns the parts of the name of what a member runs, unless that is about to change.
func settledOn(m *member) []string {
	if m.Report.HeldRevision != "" || isRollingBack(m) {
		return nil
	}
	return m.Report.Running
}

// running returns the parts of names that all members have settled on.
func running(asked members) (common []string) {
	if len(asked) == 0 {
		return nil
	}
	room := maxRunningBytes
	for _, part := range settledOn(asked[0]) {
		isLacking := asked.Any(func(m *member) bool { return !slices.Contains(settledOn(m), part) })
		if !isLacking && len(part) <= room && part == text.Line(part, fleet.MaxNameLength) {
			common, room = append(common, part), room-len(part)
		}
	}
	return common
}
