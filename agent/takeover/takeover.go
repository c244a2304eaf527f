// Package takeover tells what still belongs to Kruise Rollouts, which the agent
// replaces. Two controllers must never drive one workload.
package takeover

import (
	"context"
	"fmt"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations,resourceNames=kruise-rollout-mutating-webhook-configuration,verbs=get;list;watch
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=validatingwebhookconfigurations,resourceNames=kruise-rollout-validating-webhook-configuration,verbs=list;watch

const (
	mutatingName   = "kruise-rollout-mutating-webhook-configuration"
	validatingName = "kruise-rollout-validating-webhook-configuration"
	// controlAnnotation is on a workload from Kruise's first step until it hands the workload back.
	controlAnnotation = "batchrelease.rollouts.kruise.io/control-info"
)

// Registered returns a message for status if Kruise's webhooks are registered, and
// else nothing. They are watched, so their removal causes another pass.
func Registered(ctx context.Context, pass *watch.Pass) (string, error) {
	var found []string
	for _, query := range []watch.Query{
		{Kind: admissionregistrationv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"), Name: mutatingName},
		{Kind: admissionregistrationv1.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration"), Name: validatingName},
	} {
		names, err := watch.List(ctx, pass, query, func(object *unstructured.Unstructured) (string, error) { return object.GetName(), nil })
		if err != nil {
			return "", fmt.Errorf("looking for the webhooks of Kruise Rollouts: %w", err)
		}
		found = append(found, names...)
	}
	if len(found) == 0 {
		return "", nil
	}
	return "Kruise Rollouts is still installed, so Fleetroll leaves this alone: let its releases end, stop its controller, and delete " +
		strings.Join(found, " and "), nil
}

// Obstacle says why a workload, which may be nil, is not the agent's to touch, or nothing if it is.
func Obstacle(ctx context.Context, pass *watch.Pass, object *unstructured.Unstructured) (string, error) {
	registered, err := Registered(ctx, pass)
	if registered != "" || err != nil || object == nil {
		return registered, err
	}
	switch mark := markOf(object); {
	case mark == "":
		return "", nil
	case object.GetAnnotations()[rollouts.HoldAnnotation] != "":
		return fmt.Sprintf("the annotation %s of %s is damaged, so Fleetroll leaves it alone: restore the fields that it overrode, "+
			"and remove that annotation and %s", rollouts.HoldAnnotation, kube.Describe(object), mark), nil
	default:
		return fmt.Sprintf("a release of Kruise Rollouts is in flight, so Fleetroll leaves %s alone: let Kruise Rollouts end it, "+
			"or undo it by hand and remove the annotation %s", kube.Describe(object), mark), nil
	}
}

// Unfinished returns a message for status if Kruise has yet to clean up after a Rollout's
// release, and else nothing. It knows Kruise's status by its lack of a Ready condition.
func Unfinished(rollout *rollouts.Rollout, object *unstructured.Unstructured) string {
	status := &rollout.Status
	isKruiseRelease := status.Phase == rollouts.PhaseProgressing && status.Condition(rollouts.ConditionReady).Type == ""
	isHeld := object != nil && hold.Of(object) != nil
	if !rollout.IsActive() || !isKruiseRelease || isHeld {
		return ""
	}
	return "a release of Kruise Rollouts is in flight, so Fleetroll leaves it alone: let Kruise Rollouts end it, " +
		"or undo it by hand, and then disable this Rollout and enable it again"
}

// Intercepts reports whether a write to a workload is Kruise's to hold. Only its
// mutating webhook counts: without that, nothing else would hold the write.
func Intercepts(ctx context.Context, reader client.Reader, stored, incoming *unstructured.Unstructured) (bool, error) {
	if hold.Of(stored) != nil {
		return false, nil
	}
	if markOf(stored) != "" && markOf(incoming) != "" {
		return true, nil
	}
	configuration := &metav1.PartialObjectMetadata{}
	configuration.SetGroupVersionKind(admissionregistrationv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"))
	err := reader.Get(ctx, client.ObjectKey{Name: mutatingName}, configuration)
	return err == nil, client.IgnoreNotFound(err)
}

// Unmark takes Kruise's mark off a write that is not Kruise's to hold. `kubectl rollout undo`
// brings it back from an old ReplicaSet, and it would outlast the agent's own hold.
func Unmark(incoming *unstructured.Unstructured) {
	kube.SetAnnotation(incoming, controlAnnotation, "")
}

// markOf returns the annotation by which Kruise holds a workload, if it does.
func markOf(object *unstructured.Unstructured) string {
	annotations := object.GetAnnotations()
	for _, key := range []string{controlAnnotation, rollouts.InProgressAnnotation} {
		if annotations[key] != "" && hold.Of(object) == nil {
			return key
		}
	}
	return ""
}
