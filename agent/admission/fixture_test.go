package admission

import (
	"context"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

// onlyRollouts reads a cluster that has nothing else.
type onlyRollouts []rollouts.Rollout

// readOnly panics on any write.
type readOnly struct {
	client.Client
	rollouts onlyRollouts
}

func (r readOnly) Get(ctx context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	return r.rollouts.Get(ctx, key, object)
}

func (r readOnly) List(ctx context.Context, list client.ObjectList, _ ...client.ListOption) error {
	return r.rollouts.List(ctx, list)
}

func (onlyRollouts) Get(_ context.Context, key client.ObjectKey, _ client.Object, _ ...client.GetOption) error {
	return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func (r onlyRollouts) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	(&rollouts.RolloutList{Items: r}).DeepCopyInto(list.(*rollouts.RolloutList))
	return nil
}

// review asks a handler about a write. Old is nil for a new object.
func review(t *testing.T, handler admission.Handler, old, written *unstructured.Unstructured) admission.Response {
	t.Helper()
	request := admission.Request{}
	request.Operation, request.Kind, request.Object.Raw = admissionv1.Create, metav1.GroupVersionKind(written.GroupVersionKind()), fuzzing.Encode(t, written)
	if old != nil {
		request.Operation, request.OldObject.Raw = admissionv1.Update, fuzzing.Encode(t, old)
	}
	return handler.Handle(t.Context(), request)
}
