package admission

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestServeConversion(t *testing.T) {
	const limit = 1 << 10
	handler := http.MaxBytesHandler(http.HandlerFunc(serveConversion), limit)
	review := func(version string) string {
		return fmt.Sprintf(`{"request": {"uid": "7", "desiredAPIVersion": "rollouts.kruise.io/%s", "objects": [
			{"apiVersion": "rollouts.kruise.io/v1beta1", "kind": "Rollout", "spec": {"workloadRef": {"name": "web"}}}]}}`, version)
	}
	for name, test := range map[string]struct {
		body, want string
		status     int
	}{
		"to the other version":  {review("v1alpha1"), `"uid":"7".*"objectRef".*"Success"`, http.StatusOK},
		"to the same version":   {review("v1beta1"), `"spec":{"workloadRef".*"Success"`, http.StatusOK},
		"to an unknown version": {review("v2"), `"uid":"7".*"Failure".*cannot convert`, http.StatusOK},
		"no request":            {`{}`, "not a ConversionReview", http.StatusBadRequest},
		"at the limit":          {fmt.Sprintf("%*s", limit, review("v1beta1")), `"Success"`, http.StatusOK},
		"past the limit":        {fmt.Sprintf("%*s", limit+1, review("v1beta1")), "more than 1024 bytes", http.StatusRequestEntityTooLarge},
		"not JSON":              {`{`, "not a ConversionReview", http.StatusBadRequest},
	} {
		t.Run(name, func(t *testing.T) {
			answer := httptest.NewRecorder()
			handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, ConversionPath, strings.NewReader(test.body)))
			NewWithT(t).Expect(answer).To(And(HaveHTTPStatus(test.status), HaveHTTPBody(MatchRegexp(test.want))))
		})
	}
}
