package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	rolloutCRD         = "rollouts.rollouts.kruise.io"
	kruiseControlInfo  = "batchrelease.rollouts.kruise.io/control-info"
	kruiseWebhook      = "kruise-rollout-mutating-webhook-configuration"
	kruiseWebhooksFile = "test/e2e/testdata/kruise-webhooks.yaml"
	kruiseIdleStatus   = `{phase: Healthy, observedGeneration: 1, canaryStatus: {currentStepIndex: 1, currentStepState: Completed},
		conditions: [{type: Succeeded, status: "True"}]}`
	kruiseBusyStatus = `{phase: Progressing, observedGeneration: 1, canaryStatus: {currentStepIndex: 1, currentStepState: StepPaused},
		conditions: [{type: Progressing, status: "True", reason: InRolling}]}`
	kruiseTrafficRouting = `
apiVersion: rollouts.kruise.io/v1alpha1
kind: TrafficRouting
metadata: {name: shared}
spec: {objectRef: [{service: web, ingress: {name: web}}], strategy: {weight: 10}}`
)

// kruiseLegacy is what Kruise Rollouts has left in a cluster, by its documented behaviour.
type kruiseLegacy struct {
	// alpha and beta are idle, and stored in that version. busy is in a release.
	alpha, beta, busy *app
}

func leaveKruiseLegacy(s *site) kruiseLegacy {
	GinkgoHelper()
	legacy := kruiseLegacy{alpha: newApp(s), beta: newApp(s), busy: newApp(s)}
	patchCRD := func(patch string) {
		GinkgoHelper()
		Expect(s.kubectl("", "patch", "crd", rolloutCRD, "--type=json", "-p", patch)).Error().NotTo(HaveOccurred())
	}
	const store = `[{op: add, path: /spec/versions/0/storage, value: %t}, {op: add, path: /spec/versions/1/storage, value: %t}]`
	Expect(s.kubectl("", "create", "-f", "config/agent/crd")).Error().NotTo(HaveOccurred())
	patchCRD(fmt.Sprintf(store, true, false))
	Expect(s.kubectl("", "wait", "--for=condition=Established", "crd", "--all")).Error().NotTo(HaveOccurred())

	// With no conversion yet, a write in the version that is not stored would lose its fields.
	legacy.alpha.deploy(2)
	Eventually(func() (string, error) {
		return legacy.alpha.applyAlpha(alphaManifest(alphaPartition, "{weight: 50}"), "--dry-run=server", "-o", "yaml")
	}).Should(ContainSubstring("objectRef"))
	Expect(legacy.alpha.applyAlpha(alphaManifest(alphaPartition, "{weight: 50}"))).Error().NotTo(HaveOccurred())
	Expect(s.Status().Patch(ctx, legacy.alpha.alpha(), mergePatch("status: %s", kruiseIdleStatus))).To(Succeed())
	Expect(s.kubectl(kruiseTrafficRouting, "create", "-n", legacy.beta.namespace, "-f", "-")).Error().NotTo(HaveOccurred())

	patchCRD(fmt.Sprintf(store, false, true))
	for a, status := range map[*app]string{legacy.beta: kruiseIdleStatus, legacy.busy: kruiseBusyStatus} {
		a.deploy(2)
		Eventually(func() (*rollouts.Rollout, error) {
			rollout := a.rolloutManifest(canary("{replicas: 1}"))
			return rollout, s.Create(ctx, rollout, client.DryRunAll)
		}).Should(HaveField("Spec.WorkloadRef.Name", appName))
		rollout := a.rolloutManifest(canary("{replicas: 1}"))
		Expect(s.Create(ctx, rollout)).To(Succeed())
		Expect(s.Status().Patch(ctx, rollout, mergePatch("status: %s", status))).To(Succeed())
	}
	legacy.busy.editDeployment(func(d *appsv1.Deployment) {
		d.Labels = map[string]string{rollouts.WorkloadTypeLabel: "deployment"}
		d.Annotations[rollouts.InProgressAnnotation], d.Annotations[kruiseControlInfo] = `{"rolloutName":"web"}`, "{}"
		d.Spec.Paused = true
		withVersion("v2")(d)
	})

	patchCRD(`[{op: add, path: /spec/conversion, value: {strategy: Webhook, webhook: {conversionReviewVersions: [v1, v1beta1],
		clientConfig: {service: {namespace: kruise-rollout, name: kruise-rollout-webhook-service, path: /convert}}}}}]`)
	Expect(s.kubectl("", "create", "-f", kruiseWebhooksFile)).Error().NotTo(HaveOccurred())
	return legacy
}
