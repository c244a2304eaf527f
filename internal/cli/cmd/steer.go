package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

// reasonAnnotation keeps the last --reason on a Rollout, which has no Decisions.
const reasonAnnotation = "fleetroll.io/reason"

// steer carries a request out on a plain Rollout. It writes conditionally, so that
// it cannot land on a later step or revision.
func (c *cluster) steer(ctx context.Context, rollout *rollouts.Rollout, request decision.Request, timeout time.Duration) (string, error) {
	shown := rollout.Status.Release()
	if request.Attempt != "" && request.Attempt != shown.Revision {
		return "", fmt.Errorf("nothing was done: Rollout %s is at revision %q, not %q", rollout.Name, shown.Revision, request.Attempt)
	}
	if request.Step == 0 {
		request.Step = shown.CurrentStepIndex
	}
	err := conflict.Retry(func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(rollout), rollout); err != nil {
			return err
		}
		if revision := rollout.Status.Release().Revision; revision != shown.Revision {
			return fmt.Errorf("nothing was done: Rollout %s has moved on to revision %q", rollout.Name, revision)
		}
		if err := obstacle(rollout, request); err != nil {
			return err
		}
		return c.writeRequest(ctx, rollout, request)
	})
	switch {
	case err != nil:
		return "", err
	case request.Action == fleet.ActionApprove:
		return fmt.Sprintf("Approved step %d of Rollout %s.", request.Step, rollout.Name), nil
	case request.Action == fleet.ActionPause:
		return fmt.Sprintf("Paused Rollout %s. No further step opens until it is resumed.", rollout.Name), nil
	case request.Action == fleet.ActionResume:
		return fmt.Sprintf("Resumed Rollout %s.", rollout.Name), nil
	default:
		return c.awaitAgent(ctx, rollout, request.Action, shown.Revision, timeout)
	}
}

// obstacle says why a request can have no effect on a Rollout, if that is so.
func obstacle(rollout *rollouts.Rollout, request decision.Request) error {
	action, verb := request.Action, strings.ToLower(string(request.Action))
	switch {
	case rollout.Spec.Grant != nil && !isLocal(rollout, action):
		return fmt.Errorf("the steps of Rollout %s are opened by a FleetRollout: %s that, on the hub", rollout.Name, verb)
	case action == fleet.ActionUndo:
		return fmt.Errorf("%s is a Rollout, which keeps no history: revert the template of %s, as with kubectl rollout undo", rollout.Name, rollout.Spec.Subject())
	case action == fleet.ActionSkip, action == fleet.ActionExpedite:
		return fmt.Errorf("%s is a Rollout, and %s is for a FleetRollout: approve ends any pause here", rollout.Name, verb)
	case request.Wave != "":
		return errors.New("--wave: a Rollout has no waves")
	case request.Exact || request.Promotion:
		return errors.New("--step: a Rollout waits only at its steps, so write a number")
	}
	if state := wrongState(rollout, request); state != "" {
		return fmt.Errorf("the Rollout %s %s: %s", rollout.Name, state, decision.Message(rollout.Status.Message))
	}
	return nil
}

// isLocal reports whether a member's own operator may take an action on a Rollout that a FleetRollout steers.
func isLocal(rollout *rollouts.Rollout, action fleet.Action) bool {
	if action == fleet.ActionApprove || action == fleet.ActionRetry {
		breakGlass := rollout.Annotations[rollouts.BreakGlassAnnotation]
		return breakGlass != "" && breakGlass == rollout.Status.Release().Revision
	}
	return action == fleet.ActionAbort
}

// wrongState completes "the Rollout NAME ..." if it is in no state for the request.
func wrongState(rollout *rollouts.Rollout, request decision.Request) string {
	release, inFlight := rollout.Status.Release(), rollout.Status.InFlight()
	switch action := request.Action; {
	case action == fleet.ActionApprove && (!inFlight || release.CurrentStepState != rollouts.StepPaused):
		return "is not waiting for approval"
	case action == fleet.ActionApprove && release.CurrentStepIndex != request.Step:
		return fmt.Sprintf("waits at step %d, not %d", release.CurrentStepIndex, request.Step)
	case action == fleet.ActionPause && rollout.Spec.Strategy.Paused:
		return "is paused already"
	case action == fleet.ActionResume && !rollout.Spec.Strategy.Paused:
		return "is not paused by spec.strategy.paused"
	case action == fleet.ActionAbort && !inFlight:
		return "has no release in flight"
	case action == fleet.ActionAbort && isAborted(release):
		return "is aborted already"
	case action == fleet.ActionRetry && (!inFlight || release.Failure == nil):
		return "has not failed"
	default:
		return ""
	}
}

func isAborted(release rollouts.CanaryStatus) bool {
	return release.Failure != nil && release.Failure.Aborted
}

var requestAnnotations = map[fleet.Action]string{fleet.ActionAbort: rollouts.AbortAnnotation, fleet.ActionRetry: rollouts.RetryAnnotation}

// writeRequest puts a request where the agent reads it: in an annotation, the spec or the status.
func (c *cluster) writeRequest(ctx context.Context, rollout *rollouts.Rollout, request decision.Request) error {
	before := rollout.DeepCopy()
	if request.Reason != "" {
		metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, reasonAnnotation, string(request.Action)+": "+request.Reason)
	}
	switch request.Action {
	case fleet.ActionApprove:
		// Without a reason to record, an approval needs rights to the status alone.
		if request.Reason != "" {
			if err := c.Patch(ctx, rollout, ifUnchanged(before)); err != nil {
				return err
			}
		}
		return c.endPause(ctx, rollout)
	case fleet.ActionPause, fleet.ActionResume:
		rollout.Spec.Strategy.Paused = request.Action == fleet.ActionPause
	default:
		metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, requestAnnotations[request.Action], rollout.Status.Release().Revision)
	}
	return c.Patch(ctx, rollout, ifUnchanged(before))
}

func (c *cluster) endPause(ctx context.Context, rollout *rollouts.Rollout) error {
	before := rollout.DeepCopy()
	if canary := rollout.Status.CanaryStatus; canary != nil {
		canary.CurrentStepState = rollouts.StepReady
	} else {
		rollout.Status.BlueGreenStatus.CurrentStepState = rollouts.StepReady
	}
	return c.Status().Patch(ctx, rollout, ifUnchanged(before))
}

// awaitAgent waits for the agent to remove the annotation, as it does once it has acted.
func (c *cluster) awaitAgent(ctx context.Context, rollout *rollouts.Rollout, action fleet.Action, revision string, timeout time.Duration) (string, error) {
	answered, err := decision.Await(ctx, c, rollout, timeout, func(context.Context) (bool, error) {
		return rollout.Annotations[requestAnnotations[action]] == "", nil
	})
	switch {
	case err != nil:
		return "", err
	case !answered:
		return "", decision.UnansweredError(fmt.Sprintf("the agent has not answered within %s, so the request to %s is NOT YET TAKEN. Is fleetroll-agent running?\n"+
			"It is stored on Rollout %s, and the agent takes it when it reads it.", timeout, strings.ToLower(string(action)), rollout.Name))
	case action == fleet.ActionRetry:
		return fmt.Sprintf("Retrying revision %s of Rollout %s.", revision, rollout.Name), nil
	case isAborted(rollout.Status.Release()):
		return fmt.Sprintf("Aborted revision %s of Rollout %s. Its pods roll back to the stable revision.", revision, rollout.Name), nil
	default:
		return "", fmt.Errorf("the agent has read the abort, but Rollout %s is not rolling back: %s", rollout.Name, decision.Message(rollout.Status.Message))
	}
}
