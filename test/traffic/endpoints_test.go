package traffic

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// freezeManifest takes a namespace, in which it keeps the shop's EndpointSlices as they are.
const freezeManifest = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
    objectSelector: {matchLabels: {kubernetes.io/service-name: shop}}
    resourceRules: [{apiGroups: [discovery.k8s.io], apiVersions: [v1], resources: [endpointslices], operations: [UPDATE]}]
  validations: [{expression: "false", message: frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`

// After an API server has restarted, the controller manager may be late for Services, and not for pods.
func TestLateEndpoints(t *testing.T) {
	inEach(t, gatewayOnly, []style{partition}, func(s *shop, in style) {
		ctx, freeze := s.t.Context(), fmt.Sprintf(freezeManifest, s.namespace)
		s.release(4, in, "{replicas: 1, traffic: 20%}")
		s.awaitPause(1)
		s.Expect(s.site.Kubectl(ctx, freeze, "create", "--filename=-")).Error().NotTo(HaveOccurred())
		s.Eventually(func() error {
			_, err := s.site.Kubectl(ctx, "", "annotate", "endpointslices", "--all", "-n", s.namespace, "--dry-run=server", "trial=true")
			return err
		}).Should(MatchError(ContainSubstring("frozen")))

		s.approve(1)
		isWaiting := HaveField("Traffic", HaveValue(And(HaveField("Stage", rollouts.StageUnpin), HaveField("InEffectSince", BeNil()))))
		s.Eventually(s.status).Should(isWaiting)
		s.Consistently(s.status, "3s").Should(isWaiting)
		s.Expect(s.pods()).To(HaveKeyWithValue("v1", 3))

		s.Expect(s.site.Kubectl(ctx, freeze, "delete", "--filename=-")).Error().NotTo(HaveOccurred())
		s.expectEnd("v2", 4)
	})
}
