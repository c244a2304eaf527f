package decision

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/internal/text"
)

// Message makes a status message safe for a terminal.
func Message(message string) string {
	return cmp.Or(text.Line(message, maxMessageLength), "no controller has seen it yet")
}

// describe says what a Decision that the hub has taken does.
func describe(decision *fleet.DecisionSpec, before, after *fleet.FleetRollout) string {
	release := fmt.Sprintf("release %s of FleetRollout %s", before.Status.Release, before.Name)
	started := after.Status.Attempt != decision.Attempt
	switch action := decision.Action; {
	case action == fleet.ActionApprove && decision.Wave == "":
		return fmt.Sprintf("Approved the start of %s.", release)
	case action == fleet.ActionApprove:
		return fmt.Sprintf("Approved %s for %s.", status.PauseName(decision.Wave, decision.Step, before.Status.Promotion), release)
	case action == fleet.ActionAbort:
		return fmt.Sprintf("Aborted %s. Its clusters roll back to the pod templates that they ran before.%s", release, editedConfig(after))
	case action == fleet.ActionPause:
		return fmt.Sprintf("Paused %s. No further step opens until it is resumed.", release)
	case action == fleet.ActionResume && after.Spec.Paused:
		return fmt.Sprintf("Resumed %s, but spec.paused still holds it.", release)
	case action == fleet.ActionResume:
		return fmt.Sprintf("Resumed %s.", release)
	case action == fleet.ActionExpedite:
		return fmt.Sprintf("Expedited %s. Timed pauses and windows are lifted; readiness, metric gates and approvals still apply.", release)
	case action == fleet.ActionSkip:
		// The hub has compiled the selector.
		selector, _ := decision.ClusterSelector.Selector()
		return fmt.Sprintf("Skipped the clusters that match %s in %s. They wait for a retry or the next release.", selector, release)
	case action == fleet.ActionRetry && started:
		return fmt.Sprintf("Retrying release %s of FleetRollout %s as attempt %s.", after.Status.Release, after.Name, after.Status.Attempt)
	case action == fleet.ActionUndo && started:
		// What is undone is the last release that completed, which need not be the one that status showed.
		return fmt.Sprintf("Undoing release %s of FleetRollout %s as attempt %s.", after.Status.Release, after.Name, after.Status.Attempt)
	default:
		return fmt.Sprintf("The hub has taken the %s of FleetRollout %s, and has yet to start its attempt.", verb(action), after.Name)
	}
}

func unanswered(decision *fleet.Decision, timeout time.Duration) error {
	return UnansweredError(fmt.Sprintf("the hub has not answered within %s, so the Decision to %s is NOT YET TAKEN. Is fleetroll-hub running?\n"+
		"It is stored as %s. The hub takes it when it reads it, unless you delete it first or attempt %s is no longer the latest.",
		timeout, verb(decision.Spec.Action), decision.Name, decision.Spec.Attempt))
}

func replaced(attempt string, rollout *fleet.FleetRollout) error {
	return fmt.Errorf("attempt %q is not the latest: FleetRollout %s is at attempt %s, of release %s", attempt, rollout.Name, rollout.Status.Attempt, rollout.Status.Release)
}

// editedConfig names what a rollback does not restore, if anything.
func editedConfig(rollout *fleet.FleetRollout) string {
	if edited := meta.FindStatusCondition(rollout.Status.Conditions, fleet.ConditionConfigEdited); edited != nil {
		return " But " + Message(edited.Message) + "."
	}
	return ""
}
