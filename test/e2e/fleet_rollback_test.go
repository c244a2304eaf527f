package e2e

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	jsonpatch "gomodules.xyz/jsonpatch/v2"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// provenFirst has canary-1 finish a release, and then waits for an approval.
const provenFirst = "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}, pause: {}}, {name: regions}]"

var _ = Describe("A fleet's rollback lands", onFleet, func() {
	var s *service
	BeforeEach(func() { s = newService() })
	finishFirstWave := func() {
		GinkgoHelper()
		s.awaitApproval("canary", 2)
		Expect(s.canary.pods()).To(HaveKey("v2"))
	}
	expectRolledBack := func(size int) {
		GinkgoHelper()
		Eventually(s.status).Should(beIn(fleet.PhaseRolledBack, fleet.ReasonAborted))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": size})))
	}

	It("after admission has begun to change the old template", func() {
		version := s.canary.injectSidecar()
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.release("v2")
		finishFirstWave()
		version.Store(2)
		before := s.canary.deployment().Generation
		s.order("abort")

		expectRolledBack(4)
		deployment := s.canary.deployment()
		Expect(deployment.Spec.Template.Annotations).To(HaveKeyWithValue("sidecar", "2"))
		Expect(deployment.Spec.Paused).To(BeFalse())
		Expect(deployment.Generation-before).To(BeNumerically("<", 10), "the link does not write its template again and again")
	})

	It("after the local Rollout was deleted", func() {
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.release("v2")
		finishFirstWave()
		deleted := s.canary.rollout()
		Expect(s.canary.Delete(ctx, deleted)).To(Succeed())
		Eventually(func() (client.Object, error) {
			rollout := &rollouts.Rollout{}
			return rollout, s.canary.Get(ctx, s.canary.key(), rollout)
		}).Should(HaveField("GetUID()", Not(Equal(deleted.UID))))
		s.order("abort")
		expectRolledBack(4)

		By("leaving nothing behind once the FleetRollout is deleted")
		Expect(s.hub.Delete(ctx, s.fleetRollout())).To(Succeed())
		Eventually(s.canary.kubectl).WithArguments("", "get", "-n", s.canary.namespace, "releasestates,rollouts,controllerrevisions", "-o", "name").Should(BeEmpty())
	})

	It("after the member's state was deleted, which its agent writes back at once", func() {
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.release("v2")
		finishFirstWave()
		targets := func() (string, error) {
			return s.canary.kubectl("", "get", "-n", s.canary.namespace, "releasestate", appName, "-o", "jsonpath={.spec.targets}")
		}
		before, err := targets()
		Expect(before, err).To(ContainSubstring("Finished"))
		Expect(s.canary.kubectl("", "delete", "-n", s.canary.namespace, "releasestate", appName, "--wait=false")).NotTo(BeEmpty())
		Eventually(targets).Should(Equal(before))
		s.order("abort")
		expectRolledBack(4)
	})

	It("after the member's state and Rollout were deleted while its agent was down", func() {
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.release("v2")
		finishFirstWave()
		restart := s.canary.crash()
		Expect(s.canary.kubectl("", "delete", "-n", s.canary.namespace, "releasestates,rollouts", appName, "--wait=false")).NotTo(BeEmpty())
		restart()
		s.order("abort")
		expectRolledBack(4)
	})

	It("in a cluster that returns after the attempt has left the history", nightly, func() {
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.release("v2")
		finishFirstWave()
		forgotten, reconnect := s.status().Attempt, s.canary.cutLink()
		Eventually(s.status).Should(HaveField("Clusters.Unreachable", int32(1)))
		s.order("abort")
		for i := range 12 {
			version := fmt.Sprint("x", i)
			s.release(version)
			Eventually(s.status).Should(HaveField("Release", version))
			s.order("abort")
			Eventually(s.status).Should(HaveField("Phase", BeElementOf(fleet.PhaseRollingBack, fleet.PhaseRolledBack)))
		}
		Eventually(s.plans).ShouldNot(ContainElement(HaveField("Spec.Attempt", forgotten)))
		reconnect()
		expectRolledBack(4)
	})

	It("with a Helm rollback under way, and the bad commit's variable does not ship with the next", func() {
		s.atOnce(func(a *app) { a.upgrade("image.tag=v1") })
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		s.atOnce(func(a *app) { a.upgrade("image.tag=v2,env[0].name=BAD") })
		finishFirstWave()
		uncordon := s.canary.cordon()
		s.order("abort")
		Eventually(s.canary.pods).Should(HaveKey("v1 unready"))
		s.atOnce(func(a *app) { a.helm("rollback", appName) })
		uncordon()
		expectRolledBack(2)
		Eventually(s.reports).Should(HaveEach(HaveField("HeldRevision", BeEmpty())))

		s.atOnce(func(a *app) { a.upgrade("image.tag=v3") })
		s.approve("canary", 2)
		s.awaitEnd("app:v3", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v3": 2})))
		for _, member := range s.members() {
			Expect(member.deployment().Spec.Template.Spec.Containers[0].Env).To(BeEmpty())
		}
	})

	It("in clusters that the release never reached, and a retry releases the same template again", func() {
		s.deploy(4)
		s.adopt(canary("{replicas: 100%, pause: {duration: 0}}"), provenFirst)
		var healers []*healer
		for _, member := range s.members() {
			healers = append(healers, member.heal(member.manifest(4, withVersion("v2")), serverSide))
		}
		finishFirstWave()
		history := s.eu.recordPods()
		s.order("abort")
		expectRolledBack(4)
		awaitRound(healers)
		for _, member := range s.members() {
			// A held workload would keep Argo CD's sync from ending.
			Eventually(member.deployment).Should(And(HaveField("Spec.Paused", false), HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image("v1"))))))
		}
		Expect(history.made("v2")).To(BeZero())

		s.order("retry")
		s.approve("canary", 2)
		s.awaitEnd("app:v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal(everywhere(census{"v2": 4})))
	})
})

// injectSidecar adds a second mutating webhook, which gives the template of each Deployment in the spec's namespace its version, 1 at first.
func (a *app) injectSidecar() *atomic.Int64 {
	GinkgoHelper()
	version := &atomic.Int64{}
	version.Store(1)
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/template/metadata/annotations", map[string]string{"sidecar": fmt.Sprint(version.Load())}))
	})})
	DeferCleanup(server.Close)
	configuration := &admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "sidecar-" + a.namespace},
		Webhooks: []admissionregistrationv1.MutatingWebhook{{
			Name:         "sidecar.example.com",
			ClientConfig: admissionregistrationv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Create, admissionregistrationv1.Update},
				Rule:       admissionregistrationv1.Rule{APIGroups: []string{appsv1.GroupName}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
			}},
			NamespaceSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: a.namespace}},
			SideEffects:             new(admissionregistrationv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	Expect(a.Create(ctx, configuration)).To(Succeed())
	DeferCleanup(func() { Expect(a.Delete(ctx, configuration)).To(Succeed()) })
	Eventually(func() (map[string]string, error) {
		trial := a.manifest(1)
		err := a.Create(ctx, trial, client.DryRunAll)
		return trial.Spec.Template.Annotations, err
	}).Should(HaveKey("sidecar"))
	return version
}
