package admission

import (
	"context"
	"net/http"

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
	switch isDriven, err := h.isDriven(ctx, stored); {
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	case isDriven:
		kube.Fields{"spec.replicas": kube.Field(stored, "spec.replicas")}.ApplyTo(incoming)
		kube.SetAnnotation(incoming, rollouts.DesiredReplicasAnnotation, kube.Annotation(stored, rollouts.DesiredReplicasAnnotation))
	default:
		kube.SetLabel(incoming, rollouts.SizedByAgentLabel, "")
	}
	return patched(request, incoming)
}

// isDriven reports whether a ReplicaSet's Deployment is held for a Rollout that moves its pods.
func (h replicaSetHandler) isDriven(ctx context.Context, replicaSet *unstructured.Unstructured) (bool, error) {
	owner := metav1.GetControllerOfNoCopy(replicaSet)
	if owner == nil {
		return false, nil
	}
	deployment := kube.Stub(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), replicaSet.GetNamespace(), owner.Name)
	if err := h.reader.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil || hold.Of(deployment) == nil || kube.Field(deployment, "spec.paused") != true {
		return false, client.IgnoreNotFound(err)
	}
	claimants, err := hold.Claimants(ctx, h.reader, replicaSet.GetNamespace(), refTo(deployment))
	if len(claimants) == 0 {
		return false, err
	}
	return Intercepts(&claimants[0]) && claimants[0].Status.Condition(rollouts.ConditionStalled).Reason != rollouts.ReasonUnusableWorkload, nil
}
