// Package decision stores a person's Decision on the hub, and waits for the hub's answer.
// It needs only get and the action's verb on the FleetRollout, and create on Decisions.
package decision

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/internal/text"
)

const (
	// DefaultPatience is far more than a running hub needs to answer.
	DefaultPatience = 10 * time.Second

	pollInterval     = 100 * time.Millisecond
	maxMessageLength = 2048
)

// Request is what a person asks of a FleetRollout.
type Request struct {
	Action fleet.Action `json:"action"`
	// Attempt, Wave and Step are what the person saw. Unset, they are what status shows now.
	Attempt string `json:"attempt"`
	Wave    string `json:"wave"`
	Step    int32  `json:"step"`
	Reason  string `json:"reason"`
	// Exact makes an unset Wave or Step stand for itself. With no Step an approval starts its wave, and with neither a change with no new name.
	Exact bool `json:"-"`
	// Promotion stands for the Step of the pause after a wave.
	Promotion bool `json:"-"`
	// Clusters are those to skip.
	Clusters *fleet.ClusterSelector `json:"-"`
	// Early lets an approval end a timed pause.
	Early bool `json:"-"`
}

// isAt reports whether status waits where the person has seen it wait.
func (r Request) isAt(status *fleet.FleetRolloutStatus) bool {
	isWave, isStep := r.Wave == status.Wave || r.Wave == "" && !r.Exact, r.Step == status.Step || r.Step == 0 && !r.Exact
	return isWave && isStep && (status.Promotion || !r.Promotion)
}

// UnansweredError says that a request is stored, and has had no effect yet: whoever aborts has to know that the release goes on.
type UnansweredError string

func (e UnansweredError) Error() string {
	return string(e)
}

// Make stores a Decision, and returns a sentence on what came of it. It fails unless the hub has taken the Decision.
func Make(ctx context.Context, hub client.Client, rollout *fleet.FleetRollout, request Request, timeout time.Duration) (string, error) {
	deadline := time.Now().Add(timeout)
	// Right after an edit, status still names the attempt before.
	if _, err := Await(ctx, hub, rollout, timeout, func(context.Context) (bool, error) { return isCurrent(rollout), nil }); err != nil {
		return "", err
	}
	decision, err := draft(rollout, request)
	if err != nil {
		return "", err
	}
	review := &authenticationv1.SelfSubjectReview{}
	if err := hub.Create(ctx, review); err != nil {
		return "", fmt.Errorf("asking who you are: %w", err)
	}
	decision.Spec.By = review.Status.UserInfo.Username
	if err := hub.Create(ctx, decision); err != nil {
		return "", err
	}

	before := rollout.DeepCopy()
	var record *fleet.TakenDecision
	answered, err := Await(ctx, hub, rollout, time.Until(deadline), func(ctx context.Context) (_ bool, err error) {
		record, err = recordOf(ctx, hub, rollout, decision)
		startsAttempt := record != nil && record.Refusal == "" && (request.Action == fleet.ActionRetry || request.Action == fleet.ActionUndo)
		return record != nil && !startsAttempt || rollout.Status.Attempt != decision.Spec.Attempt, err
	})
	// With its Plan gone, an attempt has no place for a record.
	restarted := answered && before.Status.Reason == fleet.ReasonPlanDeleted && request.Action == fleet.ActionRetry
	switch {
	case err != nil:
		return "", fmt.Errorf("the Decision %s is stored, but the hub's answer could not be read: %w", decision.Name, err)
	case record != nil && record.Refusal != "":
		return "", fmt.Errorf("nothing to %s: %s", verb(request.Action), text.Line(record.Refusal, maxMessageLength))
	case record != nil || restarted:
		return describe(&decision.Spec, before, rollout), nil
	case answered:
		return "", fmt.Errorf("the hub shows no record of Decision %s: %w", decision.Name, replaced(decision.Spec.Attempt, rollout))
	default:
		return "", unanswered(decision, timeout)
	}
}

// isCurrent reports whether a FleetRollout's status answers its present spec.
func isCurrent(rollout *fleet.FleetRollout) bool {
	return rollout.Status.ObservedGeneration == rollout.Generation
}

// Await reads an object again until a condition holds, and reports whether it did in time.
func Await(ctx context.Context, reader client.Reader, object client.Object, timeout time.Duration, holds wait.ConditionWithContextFunc) (bool, error) {
	// Reads run under the caller's context, so that one is made even with a timeout of 0.
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(context.Context) (bool, error) {
		if err := reader.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return false, err
		}
		return holds(ctx)
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return false, nil
	}
	return err == nil, err
}

// draft names the attempt, and for an approval the wave and step, so that it can decide nothing else.
func draft(rollout *fleet.FleetRollout, request Request) (*fleet.Decision, error) {
	status := &rollout.Status
	spec := fleet.DecisionSpec{
		FleetRollout: rollout.Name, Attempt: status.Attempt, Action: request.Action, Reason: request.Reason, ClusterSelector: request.Clusters,
	}
	if request.Attempt != "" && status.Attempt != "" && request.Attempt != status.Attempt {
		return nil, fmt.Errorf("nothing was done: %w", replaced(request.Attempt, rollout))
	}
	if request.Action == fleet.ActionApprove {
		if err := checkApproval(rollout, request); err != nil {
			return nil, err
		}
		spec.Wave, spec.Step = status.Wave, status.Step
	}
	if status.Attempt == "" {
		return nil, fmt.Errorf("nothing to %s: FleetRollout %s has had no release", verb(request.Action), rollout.Name)
	}
	return &fleet.Decision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    rollout.Namespace,
			GenerateName: rollout.Name + "-" + verb(request.Action) + "-",
			OwnerReferences: []metav1.OwnerReference{
				{APIVersion: fleet.GroupVersion.String(), Kind: "FleetRollout", Name: rollout.Name, UID: rollout.UID},
			},
		},
		Spec: spec,
	}, nil
}

func checkApproval(rollout *fleet.FleetRollout, request Request) error {
	switch status := &rollout.Status; {
	case status.Reason == fleet.ReasonSoaking && !request.Early:
		return fmt.Errorf("FleetRollout %s is not waiting for approval: %s; --early ends that pause now", rollout.Name, Message(status.Message))
	case status.Reason != fleet.ReasonSoaking && status.Reason != fleet.ReasonAwaitingApproval:
		return fmt.Errorf("FleetRollout %s is not waiting for approval: %s", rollout.Name, Message(status.Message))
	case !request.isAt(status):
		return fmt.Errorf("nothing was approved, as FleetRollout %s waits at another pause: %s", rollout.Name, Message(status.Message))
	default:
		return nil
	}
}

// recordOf returns nil while the hub shows no record of a Decision. Status has only
// the last, so Plans are asked too, if the person may read them.
func recordOf(ctx context.Context, hub client.Reader, rollout *fleet.FleetRollout, decision *fleet.Decision) (*fleet.TakenDecision, error) {
	last := rollout.Status.LastDecision
	if last != nil && last.Name == decision.Name {
		return last, nil
	}
	if last == nil || last.Time.Before(&decision.CreationTimestamp) {
		return nil, nil
	}
	plans, err := observe.Plans(ctx, hub, rollout)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	for _, plan := range plans {
		if i := slices.IndexFunc(plan.Status.Decisions, func(record fleet.TakenDecision) bool { return record.Name == decision.Name }); i >= 0 {
			return &plan.Status.Decisions[i], nil
		}
	}
	return nil, nil
}

func verb(action fleet.Action) string {
	return strings.ToLower(string(action))
}
