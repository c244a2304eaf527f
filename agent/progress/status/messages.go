package status

import (
	"cmp"
	"fmt"
	"time"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// message says in a sentence what is awaited.
func message(in Input) string {
	sentence := cmp.Or(resourceMessage(in), lifecycleMessage(in))
	if sentence == "" {
		sentence = stepName(in) + stepMessage(in)
	}
	if warning := configWarning(in); warning != "" && !isRollbackBlocked(in.Wait) {
		return sentence + "; " + warning
	}
	return sentence
}

// lifecycleMessage is empty for what a step awaits.
func lifecycleMessage(in Input) string {
	w, subject := in.Workload, in.Rollout.Spec.Subject()
	switch in.Wait.For {
	case "":
		return restMessage(in)
	case stage.ForWorkload:
		return fmt.Sprintf("waiting for %s to be created", subject)
	case stage.ForUsableWorkload:
		return w.Problem
	case stage.ForWebhook:
		return fmt.Sprintf("waiting until changes to %s are held: %s", subject, w.NotIntercepting)
	case stage.ForController:
		return fmt.Sprintf("waiting for the controller of %s to observe its latest generation", subject)
	case stage.ForOneRevisionLess:
		return fmt.Sprintf("revision %s is held, as blue-green runs two revisions at a time: roll back to the stable one first, or return to or abort revision %s",
			w.Revision, in.State.Revision)
	case stage.ForRollback:
		return rollbackMessage(in)
	case stage.ForRetry:
		return failureMessage(in)
	case stage.ForNetworkRestored:
		return "giving the network back: " + cmp.Or(in.LastError, networkMessage(in.Wait.Network))
	case stage.ForHandBack:
		return fmt.Sprintf("handing %s back%s", subject, text.InBrackets(in.LastError))
	case stage.ForHandBackAccess:
		return fmt.Sprintf("cannot hand %s back: %s", subject, w.Problem)
	case stage.ForLeftover:
		return fmt.Sprintf("%s is handed back; waiting for %s%s", subject, w.Leftover, text.InBrackets(cause(in)))
	case stage.ForRevertedPodsToGo:
		return "rolling back; waiting for the new pods to go" + text.InBrackets(cause(in))
	default:
		return ""
	}
}

func restMessage(in Input) string {
	switch s := in.State; {
	case s.Phase == rollouts.PhaseTerminating:
		return "deleted"
	case s.Phase == rollouts.PhaseDisabled:
		return fmt.Sprintf("disabled: changes to %s are not held", in.Rollout.Spec.Subject())
	case in.Workload.Deferred != "" && in.Rollout.Spec.Grant == nil:
		return fmt.Sprintf("the aborted template %s is kept out of %s: to release it again, remove the annotation %s and apply it",
			in.Workload.Deferred, in.Rollout.Spec.Subject(), rollouts.DeferredAnnotation)
	case s.Stage == stage.Succeeded:
		return "the release is complete"
	case s.Stage == stage.RolledBack:
		return "the release was rolled back"
	case in.Workload.Plugin != nil:
		return "the next change to spec.template starts a release"
	default:
		return fmt.Sprintf("the next change to %s starts a release", in.Rollout.Spec.Subject())
	}
}

func rollbackMessage(in Input) string {
	switch s := in.State; {
	case s.Phase == rollouts.PhaseTerminating:
		return fmt.Sprintf("removing the new pods; %s stays held%s", in.Rollout.Spec.Subject(), text.InBrackets(cause(in)))
	case s.Stage == stage.Reverting:
		return "rolling back; waiting, as " + releaseMessage(in)
	case s.Revision != in.Workload.Revision:
		return fmt.Sprintf("aborting revision %s, so that revision %s can start%s", s.Revision, in.Workload.Revision, text.InBrackets(cause(in)))
	default:
		return fmt.Sprintf("aborting, as %s; waiting, as %s", s.Failure.Message, releaseMessage(in))
	}
}

func failureMessage(in Input) string {
	sentence := in.State.Failure.Message
	if in.State.Stage == stage.Aborted {
		sentence = "aborted, as " + sentence
	}
	if in.Rollout.Spec.Grant != nil {
		return sentence + "; waiting for a new grant or another template"
	}
	return sentence + "; waiting for a revert, a new revision or a retry" + text.InBrackets(in.LastError)
}

// stepMessage follows the step's name.
func stepMessage(in Input) string {
	switch in.Wait.For {
	case stage.ForResume:
		return ": paused until spec.strategy.paused is cleared"
	case stage.ForOwner:
		return ": waiting until it is resumed, as " + releaseMessage(in)
	case stage.ForGrant:
		return fmt.Sprintf(": revision %s is held, waiting for a grant%s", in.State.Revision, text.InBrackets(in.LastError))
	case stage.ForUsableRouting:
		return " cannot begin: " + in.Network.Unusable
	case stage.ForSteppableStrategy:
		return " cannot begin: " + in.Workload.Unsteppable
	case stage.ForNetwork:
		return ": " + cmp.Or(in.LastError, networkMessage(in.Wait.Network))
	case stage.ForAbandonedPods:
		return ": replacing an earlier revision's pods by stable ones first" + text.InBrackets(podTrouble(in))
	case stage.ForExemptionLabels:
		return ": labelling the pods that need no change" + text.InBrackets(in.LastError)
	case stage.ForPodsToMeasure, stage.ForAnalysis:
		return " is ready; " + describe(in, in.Wait.For)
	case stage.ForNextGrant:
		return " is ready; waiting for the next step to be granted"
	case stage.ForApproval:
		return " is ready; waiting for approval"
	case stage.ForPause:
		pausing := " is ready; pausing until " + in.Wait.Until.UTC().Format(time.RFC3339)
		if in.State.InterruptedSince != nil {
			return pausing + ", as the pause began anew after new pods were unready"
		}
		return pausing
	default:
		return ": " + describe(in, in.Wait.For) + text.InBrackets(podTrouble(in))
	}
}

func stepName(in Input) string {
	if in.State.Stage.IsPromotion() {
		return "the promotion"
	}
	return fmt.Sprintf("step %d of %d", in.State.CurrentStepIndex, stage.LastStep(in.Rollout))
}

// releaseMessage is that of the sub-status. It names only what holds the release up.
func releaseMessage(in Input) string {
	switch wait := in.Wait; {
	case wait.For == stage.ForUsableWorkload && in.State.Stage.InRelease():
		return in.Workload.Problem
	case wait.For == stage.ForNetworkRestored:
		return networkMessage(wait.Network)
	case wait.For == stage.ForOwner:
		return in.Rollout.Spec.Subject() + " is paused by its owner"
	case wait.For == stage.ForRollback:
		return cmp.Or(cause(in), "new pods have yet to go")
	case wait.Blocker == "", wait.Blocker == stage.ForPodsToMeasure, wait.Blocker == stage.ForAnalysis:
		return describe(in, wait.Blocker)
	default:
		return cmp.Or(cause(in), describe(in, wait.Blocker))
	}
}

// describe says how a step's pods or its analysis fall short.
func describe(in Input, reason stage.Reason) string {
	switch reason {
	case stage.ForNewPods:
		return fmt.Sprintf("%d of %d new pods are available", in.Workload.UpdatedAvailable, in.Wait.Pods)
	case stage.ForPlugin:
		return "the plugin has yet to finish"
	case stage.ForOldPods:
		return "old pods have yet to go"
	case stage.ForBatchLabels:
		return "new pods have yet to get their batch labels"
	case stage.ForPodsToMeasure:
		return in.Rollout.Spec.Subject() + " has no new pods for the analysis to measure"
	case stage.ForAnalysis:
		return in.Wait.Analysis
	default:
		return ""
	}
}

// cause names the object or the error behind the blocker, if one is known.
func cause(in Input) string {
	switch in.Wait.Blocker {
	case stage.ForMissingRefs:
		return missingRefs(in)
	case stage.ForUsableRouting:
		return in.Network.Unusable
	case stage.ForSteppableStrategy:
		return in.Workload.Unsteppable
	case stage.ForNetwork:
		return cmp.Or(in.LastError, networkMessage(in.Wait.Network))
	default:
		return podTrouble(in)
	}
}

func podTrouble(in Input) string {
	return cmp.Or(in.LastError, in.Workload.Blocker)
}

var trafficStages = map[rollouts.TrafficStage]string{
	rollouts.StageSetServices:   "the Services are being set",
	rollouts.StageRoute:         "the routes are being set",
	rollouts.StageUnpin:         "the stable Service is being restored",
	rollouts.StageRestoreRoutes: "the routes are being restored",
	rollouts.StageRemoveCanary:  "the canary Service is being removed",
}

func networkMessage(wait *routing.Wait) string {
	if !wait.Until.IsZero() {
		return trafficStages[wait.Stage] + ", and given the grace period"
	}
	return cmp.Or(wait.Observed, trafficStages[wait.Stage])
}

func missingRefs(in Input) string {
	if missing := in.Workload.MissingRefs.Missing; missing != "" {
		return "the stable revision needs the missing " + missing
	}
	return ""
}

// configWarning includes that of the grant's writer, which may know of templates that the workload no longer does.
func configWarning(in Input) string {
	if grant := in.Rollout.Spec.Grant; grant != nil && in.Rollout.IsActive() {
		return cmp.Or(missingRefs(in), grant.MissingConfig)
	}
	return missingRefs(in)
}

// describesResource reports whether the status speaks for a plugin's resource. It
// does outside a release and during deletion, as the resource has no status of its own.
func describesResource(in Input) bool {
	if in.State.Phase == rollouts.PhaseTerminating {
		return in.Workload.Plugin != nil && in.Wait.For != ""
	}
	return in.Workload.Plugin != nil && !in.State.Stage.InRelease()
}

func resourceMessage(in Input) string {
	if !describesResource(in) {
		return ""
	}
	subject, detail := in.Rollout.Spec.Subject(), text.InBrackets(cmp.Or(in.LastError, in.Workload.Plugin.Awaited))
	switch phase := in.State.Phase; {
	case phase == rollouts.PhaseTerminating && (in.Wait.For == stage.ForHandBack || in.Wait.For == stage.ForLeftover):
		return "deleting " + subject + detail
	case phase == rollouts.PhaseInitial:
		return "creating " + subject + detail
	case phase != rollouts.PhaseTerminating && detail != "":
		return subject + " is not as its spec says" + detail
	default:
		return ""
	}
}

// Failure returns the failure that the planner itself has found, for one of its four reasons.
func Failure(in Input, reason string) *rollouts.Failure {
	failure := &rollouts.Failure{Reason: reason}
	switch reason {
	case rollouts.ReasonGrantRevoked:
		failure.Message = "the grant was revoked"
	case rollouts.ReasonAbortRequested:
		failure.Message = "an abort was requested"
	case rollouts.ReasonPluginFailed:
		failure.Message = stepName(in) + " has failed: " + in.Workload.Plugin.Failure
	case rollouts.ReasonDeadlineExceeded:
		failure.Message = fmt.Sprintf("%s was not ready within %ds: %s", stepName(in), *in.Rollout.Spec.ProgressDeadlineSeconds, releaseMessage(in))
	}
	return failure
}
