package follow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// This file puts states and waits into words. No decision depends on them.

func (f facts) obstacleMessage() string {
	switch f.obstacle() {
	case rolloutDisabled:
		return "Rollout " + f.Rollout.Name + " is disabled in the cluster"
	case strategyFrozenByChange:
		return "the style and routing cannot change while another tool's template is held: revert it"
	case olderRelease:
		return "the hub was restored, and its release may be older than what runs here, where " + f.otherImage(f.State.Baseline(0).Template) + ": set spec.release to what it should run, with a new id"
	case unknownContainer:
		containers := slices.Sorted(maps.Keys(f.Templates[f.Workload.Template].Images))
		return fmt.Sprintf("%s has no container named %s, only %s", f.spec.Rollout.Subject(), f.unknownContainer(), strings.Join(containers, ", "))
	default:
		return f.RenderError
	}
}

func (f facts) missingWorkloadMessage() string {
	return fmt.Sprintf("%s does not exist in namespace %s", f.spec.Rollout.Subject(), f.spec.Namespace)
}

func (f facts) rollbackMessage() string {
	s, w := f.State, f.Workload
	message := f.spec.Rollout.Subject() + " is replacing its pods"
	switch release := f.Rollout.Status.Release(); {
	case f.hasMissingRefs(s.Baseline(0).Template) || f.hasMissingRefs(s.Interim.Template):
		return f.missingConfig()
	case w.Hold != nil && release.Message != "":
		message = release.Message
	case w.Hold == nil && w.AllUpdated && f.Rollout.Status.Traffic != nil:
		message = "its Services and routes are being restored"
	}
	if deferred := f.deferred(); deferred != "" && !f.isRejected(deferred) {
		message += "; template " + deferred + " waits for that"
	}
	return message
}

func (f facts) withdrawalMessage() string {
	switch {
	case f.Rollout == nil:
		return f.Workload.Problem
	case f.Rollout.Status.Phase == rollouts.PhaseTerminating:
		return f.Rollout.Status.Message
	case f.mayLetGo():
		return ""
	default:
		return cmp.Or(f.Workload.Problem, f.rollbackMessage())
	}
}

func (f facts) breakGlassMessage() string {
	const message = "its operator used break-glass"
	if f.isWorkloadNamedByBreakGlass() {
		return message + " for revision " + f.State.BreakGlass.Revision + "; it stays out of releases while Rollout " + f.spec.Name + " has the annotation"
	}
	return message + "; it takes part again from the next release or retry"
}

func (f facts) awaitingChangeMessage() string {
	switch change := f.unclaimedChange(); {
	case change != nil && change.Name != "":
		return "it holds another change, " + change.Name
	case f.holdsChange():
		return "it holds another change"
	default:
		return f.spec.Rollout.Subject() + " has not been changed"
	}
}

func (f facts) reservedImageMessage() string {
	external := f.externalChange()
	container := f.reservedImage(external)
	return fmt.Sprintf("another tool has given container %s image %q, which is held: spec.release names that image", container, f.Templates[external].Images[container])
}

// missingConfig says what the nearest rollback that is blocked needs, if any is.
func (f facts) missingConfig() string {
	templates := RollbackTemplates(f.State)
	i := slices.IndexFunc(templates, f.hasMissingRefs)
	if i < 0 {
		return ""
	}
	action := "a rollback"
	if i == len(templates)-1 {
		action = "an undo"
	}
	return text.Line(action+" needs the missing "+f.Templates[templates[i]].MissingRefs.Missing, fleet.MaxReportLength)
}

func (f facts) uncheckedConfig() (why string) {
	for _, template := range RollbackTemplates(f.State) {
		why = cmp.Or(why, f.Templates[template].MissingRefs.Unchecked)
	}
	return text.Line(why, fleet.MaxReportLength)
}

// cause says why a target is in its phase, for the log.
func cause(before, after facts) string {
	switch s := after.State; {
	case s.Phase == state.BrokeGlass:
		return "the operator used break-glass"
	case after.hasFailed():
		return s.Attempt.Failure
	case s.Phase.IsRollingBack():
		return rollbackCause(after)
	case s.Phase.IsInFlight():
		return fmt.Sprintf("the Gate has opened step %d", after.openStep())
	case s.Phase == before.State.Phase && s.Deferred != "":
		return "another tool's template is rejected, or has waited for a rollback"
	case s.Phase == state.Finished:
		return "all pods are updated and available"
	case s.Phase == state.Completed:
		return "the fleet has completed the attempt"
	case before.State.Phase.IsRollingBack() || before.State.Phase.IsInFlight():
		return "the rollback has ended"
	default:
		return "no attempt is in force"
	}
}

func rollbackCause(f facts) string {
	switch s := f.State; {
	case s.Rollback == state.ScopeFleet:
		return "the fleet has rolled back"
	case f.spec.Withdrawn:
		return "the Assignment is withdrawn"
	case s.Attempt.ID != f.spec.Attempt:
		return "attempt " + f.spec.Attempt + " has superseded it"
	default:
		return "the fleet goes on without the member" + text.InBrackets(s.Attempt.Failure)
	}
}
