// Package disruption keeps a PodDisruptionBudget true while a release has divided the pods that it selects.
//
// The API server counts both sides, so with 4 old and 4 new pods, a budget of 3 lets a drain take all the old ones. A second budget
// would block every eviction, and a GitOps tool would undo an edit of the owner's. So a webhook on evictions applies the owner's
// budget to each side that the other cannot stand in for. It only ever refuses, and it fails open.
package disruption

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=policy,resources=poddisruptionbudgets,verbs=list
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list

const (
	// Path is where the handler is served.
	Path = "/validate-eviction"
	// Timeout is how long the API server waits for the handler, before it goes on without.
	Timeout = 5 * time.Second
	// answerWithin leaves time to say "try again".
	answerWithin = Timeout - time.Second
)

type handler struct {
	// rollouts is cached, and direct is not.
	rollouts client.Reader
	direct   client.Client
	clock    clock.PassiveClock
}

// NewWebhook returns the webhook on pods/eviction. Cached has the Rollouts, and direct must not be cached.
func NewWebhook(cached client.Reader, direct client.Client) http.Handler {
	return &admission.Webhook{Handler: handler{rollouts: cached, direct: client.WithFieldOwner(direct, kube.EngineManager), clock: clock.RealClock{}}}
}

// Handle implements admission.Handler.
func (h handler) Handle(ctx context.Context, request admission.Request) admission.Response {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	all := &rollouts.RolloutList{}
	if err := h.rollouts.List(ctx, all, client.InNamespace(request.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return failOpen(ctx, err)
	}
	divided := slices.DeleteFunc(all.Items, func(rollout rollouts.Rollout) bool { return !mayBeSplit(&rollout) })
	if len(divided) == 0 {
		return admission.Allowed("")
	}
	switch refusal, err := h.judge(ctx, request, divided); {
	case refusal != "":
		return refuse(refusal)
	case err != nil && (ctx.Err() != nil || apierrors.IsTooManyRequests(err)):
		// A drain of many pods is just when the budget matters.
		return refuse("the disruption budget could not be checked in time")
	case err != nil:
		return failOpen(ctx, err)
	default:
		return admission.Allowed("")
	}
}

// failOpen leaves it to the API server's own count, as a fault of the agent's must not block a drain.
func failOpen(ctx context.Context, err error) admission.Response {
	ctrl.LoggerFrom(ctx).Error(err, "Leaving an eviction to the API server")
	return admission.Allowed("")
}

// refuse answers as the API server does for a budget, so that every client tries again.
func refuse(why string) admission.Response {
	response := admission.Denied(why)
	response.Result.Code, response.Result.Reason = http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests
	response.Result.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: why}}}
	return response
}

// eviction is a request to evict a healthy pod that one budget selects.
type eviction struct {
	pod                  *corev1.Pod
	budget               *policyv1.PodDisruptionBudget
	selector             labels.Selector
	releases             []*release
	isDryRun, isRepeated bool
}

// judge says why a pod may not be evicted, or nothing if it may.
func (h handler) judge(ctx context.Context, request admission.Request, divided []rollouts.Rollout) (refusal string, err error) {
	e := eviction{pod: &corev1.Pod{}, isDryRun: isDryRun(request)}
	if err := h.direct.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name}, e.pod); err != nil || !isHealthy(e.pod) {
		return "", client.IgnoreNotFound(err)
	}
	if e.budget, e.selector, err = h.budgetOf(ctx, e.pod); e.budget == nil {
		return "", err
	}
	for i := range divided {
		opened, err := openRelease(ctx, h.direct, &divided[i])
		switch {
		case err != nil && ctx.Err() != nil:
			return "", err
		case err != nil:
			// One Rollout that cannot be read must not cost the others their budgets.
			ctrl.LoggerFrom(ctx).Error(err, "Leaving a Rollout out of an eviction", "rollout", divided[i].Name)
		case opened != nil:
			e.releases = append(e.releases, opened)
		}
	}
	for {
		// Each lost race has admitted another eviction, and the context bounds the rest.
		refusal, err = h.admit(ctx, e)
		if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) && !apierrors.IsNotFound(err) {
			return refusal, err
		}
	}
}

func isDryRun(request admission.Request) bool {
	// `kubectl drain --dry-run=server` says so in the body.
	var body policyv1.Eviction
	_ = json.Unmarshal(request.Object.Raw, &body)
	return ptr.Deref(request.DryRun, false) || body.DeleteOptions != nil && len(body.DeleteOptions.DryRun) > 0
}

// budgetOf returns the first budget that selects a pod, if any. The API server refuses a pod that has two.
func (h handler) budgetOf(ctx context.Context, pod *corev1.Pod) (*policyv1.PodDisruptionBudget, labels.Selector, error) {
	budgets := &policyv1.PodDisruptionBudgetList{}
	if err := h.direct.List(ctx, budgets, client.InNamespace(pod.Namespace)); err != nil {
		return nil, nil, err
	}
	for i := range budgets.Items {
		if selector, err := metav1.LabelSelectorAsSelector(budgets.Items[i].Spec.Selector); err == nil && selector.Matches(labels.Set(pod.Labels)) {
			return &budgets.Items[i], selector, nil
		}
	}
	return nil, nil, nil
}

// admit reads the ledger before the pods, so that a pod which has left the ledger is seen to be gone.
func (h handler) admit(ctx context.Context, e eviction) (refusal string, err error) {
	admitted, err := readLedger(ctx, h.direct, e.budget)
	if err != nil {
		return "", err
	}
	going, pods := admitted.going(h.clock.Now()), &corev1.PodList{}
	if err := h.direct.List(ctx, pods, client.InNamespace(e.pod.Namespace), client.MatchingLabelsSelector{Selector: e.selector}); err != nil {
		return "", err
	}
	var countsForAny bool
	for _, r := range e.releases {
		counts, short := r.check(e.budget.Spec, e.pod, pods.Items, going)
		if short != nil {
			return fmt.Sprintf("the disruption budget %s needs %d healthy pods on the %s side of Rollout %s, and the eviction would leave %d",
				e.budget.Name, short.needed, short.side, r.Name, short.left), nil
		}
		countsForAny = countsForAny || counts
	}
	if !countsForAny || e.isDryRun {
		return "", nil
	}
	if err := admitted.admit(ctx, h.direct, e.pod, h.clock.Now()); err != nil || !admitted.isNew() || e.isRepeated {
		return "", err
	}
	// Another ledger may have come and gone since this one was found missing.
	e.isRepeated = true
	return h.admit(ctx, e)
}
