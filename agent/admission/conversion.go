package admission

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// maxReviewBytes is large, because one review may hold a list of all the cluster's Rollouts.
const maxReviewBytes = 256 << 20

// serveConversion answers a ConversionReview. The handler of controller-runtime
// would decode into structs, and so lose how a manifest was written.
func serveConversion(writer http.ResponseWriter, request *http.Request) {
	var review apiextensionsv1.ConversionReview
	err := json.NewDecoder(request.Body).Decode(&review)
	if tooLarge, is := errors.AsType[*http.MaxBytesError](err); is {
		http.Error(writer, fmt.Sprintf("the review has more than %d bytes: list the Rollouts in pages", tooLarge.Limit), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || review.Request == nil {
		http.Error(writer, "the body is not a ConversionReview with a request", http.StatusBadRequest)
		return
	}
	response := &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	if response.ConvertedObjects, err = convert(review.Request.Objects, review.Request.DesiredAPIVersion); err != nil {
		response.Result = metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
	}
	writer.Header().Set("Content-Type", runtime.ContentTypeJSON)
	if err := json.NewEncoder(writer).Encode(apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: response}); err != nil {
		ctrl.LoggerFrom(request.Context()).Error(err, "Could not answer a conversion request")
	}
}

func convert(objects []runtime.RawExtension, to string) ([]runtime.RawExtension, error) {
	alpha, beta := v1alpha1.GroupVersion.String(), rollouts.GroupVersion.String()
	converted := make([]runtime.RawExtension, 0, len(objects))
	for _, object := range objects {
		rollout := &unstructured.Unstructured{}
		if err := rollout.UnmarshalJSON(object.Raw); err != nil {
			return nil, err
		}
		switch from := rollout.GetAPIVersion(); {
		case from == alpha && to == beta:
			v1alpha1.ToV1beta1(rollout)
		case from == beta && to == alpha:
			v1alpha1.FromV1beta1(rollout)
		case from != to:
			return nil, fmt.Errorf("cannot convert %s to %s", from, to)
		}
		converted = append(converted, runtime.RawExtension{Object: rollout})
	}
	return converted, nil
}
