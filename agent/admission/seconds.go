package admission

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// secondsHandler stores a pause of 10m as 600. Clients of Kruise Rollouts read only
// a number there, and one Rollout that they cannot read fails their whole list.
type secondsHandler struct{}

func (secondsHandler) Handle(_ context.Context, request admission.Request) admission.Response {
	rollout := &unstructured.Unstructured{}
	if err := rollout.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	for _, block := range []string{"canary", "blueGreen"} {
		path := field.NewPath("spec", "strategy", block, "steps")
		steps, _ := kube.Field(rollout, path.String()).([]any)
		for i, step := range steps {
			fields, _ := step.(map[string]any)
			written, _ := fields["pause"].(map[string]any)
			var pause rollouts.Pause
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(written, &pause); err != nil {
				cause := field.Invalid(path.Index(i).Child("pause", "duration"), field.OmitValueType{}, err.Error())
				refused := apierrors.NewInvalid(rollout.GroupVersionKind().GroupKind(), rollout.GetName(), field.ErrorList{cause})
				response := admission.Denied("")
				response.Result = &refused.ErrStatus
				return response
			}
			if pause.Duration != nil {
				written["duration"] = int64(*pause.Duration)
			}
		}
	}
	return patched(request, rollout)
}
