package follow

import (
	"maps"
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
)

// obstacle is what a person has to fix before the member can take part in an attempt.
type obstacle int

const (
	noObstacle obstacle = iota
	rolloutDisabled
	// strategyFrozenByChange is a held change that cannot be deferred, under which the Rollout cannot take the attempt's style or routing.
	strategyFrozenByChange
	// olderRelease is one that was asked for before the member's baseline was, or may have been, which only a restored hub sends.
	olderRelease
	unknownContainer
	releaseRefused
)

func (f facts) obstacle() obstacle {
	switch {
	case f.Rollout.Spec.Disabled:
		return rolloutDisabled
	case f.spec.Release == nil || f.spec.Seat == nil || f.spec.OutcomeOf(f.spec.Attempt).TurnedBack():
		return noObstacle
	case f.State.Phase.IsAtRest() && f.holdsChange() && f.isStrategyFrozen() && !f.mustDeferHeld():
		return strategyFrozenByChange
	case f.isOlderRelease():
		return olderRelease
	case f.unknownContainer() != "":
		return unknownContainer
	case f.RenderError != "" && !f.State.Phase.IsRollingBack():
		return releaseRefused
	default:
		return noObstacle
	}
}

// isOlderRelease is false if the member runs the release's images anyway, as nothing is then replayed.
func (f facts) isOlderRelease() bool {
	baseline := f.State.Baseline(0)
	// A restored hub gives its next release the serial of the one that it has lost.
	isForgotten := f.isForgotten(baseline.Attempt) || f.State.Phase == state.Completed && f.isForgotten(f.State.Attempt.ID)
	isLost := baseline.ReleaseSerial > 0 && f.spec.ReleaseSerial == baseline.ReleaseSerial && isForgotten
	return f.spec.Change == nil && (f.spec.ReleaseSerial < baseline.ReleaseSerial || isLost) && f.otherImage(baseline.Template) != "" && !f.hasOtherImages() && !f.isInAttempt()
}

// unknownContainer names one that the release has an image for, and the workload lacks. A plugin's release brings its own template, which the hub has checked.
func (f facts) unknownContainer() string {
	for _, container := range slices.Sorted(maps.Keys(f.spec.Release.Images)) {
		if _, exists := f.Templates[f.Workload.Template].Images[container]; !exists && !f.isPlugin() {
			return container
		}
	}
	return ""
}
