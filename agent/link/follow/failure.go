package follow

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// failureRules each return why an attempt that is Applied or Finished has failed, or nothing.
var failureRules = []func(facts) string{failedByRevert, failedByOverwrite, failedInEngine, failedByDeletion, failedToSample, failedAfterHandBack, failedAfterFinish}

func (f facts) failure() string {
	if f.spec.Suspended {
		return ""
	}
	for _, rule := range failureRules {
		if failure := rule(f); failure != "" {
			return text.Line(failure, fleet.MaxReportLength)
		}
	}
	return ""
}

// hasFailed reports whether the attempt has failed here, and no rollback has begun.
func (f facts) hasFailed() bool {
	return f.State.Phase == state.Failed || f.State.Phase == state.Finished && f.State.Attempt.Failure != "" && f.isInAttempt()
}

func (f facts) failureToBegin(why string) string {
	return text.Ends(fmt.Sprintf("the release did not begin within %s (%s)", f.deadline(), why), fleet.MaxReportLength)
}

// failedByRevert lets a later commit pass: the hub starts another attempt for that. And a release that
// only restarts the baseline cannot be told from it once the hold has ended, so each retry would fail.
func failedByRevert(f facts) string {
	if f.spec.Change == nil || !f.isReverted() || f.hasRelease() {
		return ""
	}
	return fmt.Sprintf("the template of %s was reverted", f.spec.Rollout.Subject())
}

// isReverted reports whether another tool has put back a template that ran before the attempt.
func (f facts) isReverted() bool {
	s, template := f.State, f.Workload.Template
	return template != s.Attempt.Template && (template == s.Baseline(0).Template || template == s.BeforeAttempt().Template)
}

// failedByOverwrite never fights another tool over a release from the hub. Once that has finished, only its images count.
func failedByOverwrite(f facts) string {
	w, isFinished := f.Workload, f.State.Phase == state.Finished
	if f.spec.Change != nil || f.hasRelease() || isFinished && (w.Hold == nil || f.otherImage(w.Template) == "") {
		return ""
	}
	return fmt.Sprintf("another tool changed the template of %s%s", f.spec.Rollout.Subject(), text.InBrackets(f.otherImage(w.Template)))
}

// otherImage names a container to which a template gives another image than the release does.
func (f facts) otherImage(template string) string {
	images := f.Templates[template].Images
	for _, container := range slices.Sorted(maps.Keys(f.spec.Release.Images)) {
		if image := images[container]; image != string(f.spec.Release.Images[container]) {
			return fmt.Sprintf("container %s has image %q", container, image)
		}
	}
	return ""
}

func failedInEngine(f facts) string {
	release, isCurrent := f.engineRelease()
	if !isCurrent || release.Attempt != grantName(f.State.Attempt) || release.Failure == nil || release.Failure.Reason == rollouts.ReasonGrantRevoked {
		return ""
	}
	return release.Failure.Message
}

// failedByDeletion keeps the time for an engine that is removing the new pods, and cannot while the stable ones are not ready.
func failedByDeletion(f facts) string {
	if f.wait() != waitForDeletion || !f.hasTimedOut() {
		return ""
	}
	return fmt.Sprintf("the Rollout was deleted, and did not go within %s%s", f.deadline(), text.InBrackets(f.Rollout.Status.Message))
}

// failedAfterHandBack covers pods that the workload's own controller makes, which the engine can no longer abort.
func failedAfterHandBack(f facts) string {
	if f.State.Phase != state.Applied || f.Workload.Hold != nil {
		return ""
	}
	status := &f.Rollout.Status
	isStalled := f.isTimedByEngine() && status.Release().Revision == f.Workload.Revision && status.Condition(rollouts.ConditionStalled).Reason == rollouts.ReasonDeadlineExceeded
	if !isStalled && (f.wait() != waitForPods || !f.hasTimedOut()) {
		return ""
	}
	var why string
	if isStalled {
		why = status.Message
	}
	return fmt.Sprintf("not all pods were updated and available within %s%s", f.deadline(), text.InBrackets(why))
}

func failedAfterFinish(f facts) string {
	switch {
	case !f.isDegraded():
		return ""
	case f.hasTimedOut():
		return fmt.Sprintf("%s has had too few available pods for %s after the release", f.spec.Rollout.Subject(), f.deadline())
	default:
		// In a crash loop each restart may make the pods ready for a moment, so the deadline would never come.
		return f.Crashes.Loop
	}
}
