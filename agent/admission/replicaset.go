package admission

import (
	"context"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// replicaSetHandler keeps Kubernetes from scaling the ReplicaSets of a waiting step, as long as the agent is there to do that.
// Kubernetes scales them in proportion, so a step of 1 pod in 4 would have 3 in 12.
type replicaSetHandler struct {
	reader client.Reader
}

func (h replicaSetHandler) Handle(ctx context.Context, request admission.Request) admission.Response {
	stored, incoming, err := decodeUpdate(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	deployment, err := h.heldOwner(ctx, stored)
	var claimants []rollouts.Rollout
	if deployment != nil {
		claimants, err = hold.Claimants(ctx, h.reader, stored.GetNamespace(), refTo(deployment))
	}
	switch {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	case deployment == nil:
		kube.SetLabel(incoming, rollouts.SizedByAgentLabel, "")
	case len(claimants) > 0 && movesPods(&claimants[0]):
		kube.Fields{"spec.replicas": kube.Field(stored, "spec.replicas")}.ApplyTo(incoming)
		kube.SetAnnotation(incoming, rollouts.DesiredReplicasAnnotation, kube.Annotation(stored, rollouts.DesiredReplicasAnnotation))
	case stored.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey] == deployment.GetLabels()[rollouts.StableRevisionLabel] && hold.IsAtZero(incoming) && !hold.IsAtZero(stored):
		// With the stable one empty, the held template would get every pod at the next scale-up.
		kube.Fields{"spec.replicas": int64(1)}.ApplyTo(incoming)
	}
	return patched(request, incoming)
}

// heldOwner returns a ReplicaSet's Deployment, if that is paused by a hold.
func (h replicaSetHandler) heldOwner(ctx context.Context, replicaSet *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	owner := metav1.GetControllerOfNoCopy(replicaSet)
	if owner == nil {
		return nil, nil
	}
	deployment := kube.Stub(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), replicaSet.GetNamespace(), owner.Name)
	if err := h.reader.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil || hold.Of(deployment) == nil || kube.Field(deployment, "spec.paused") != true {
		return nil, client.IgnoreNotFound(err)
	}
	return deployment, nil
}

func movesPods(rollout *rollouts.Rollout) bool {
	return Intercepts(rollout) && rollout.Status.Condition(rollouts.ConditionStalled).Reason != rollouts.ReasonUnusableWorkload
}
