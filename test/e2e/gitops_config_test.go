package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/cluster"
)

// configured gives the pods of a version a ConfigMap and a Secret of that name.
func configured(version string) func(*appsv1.Deployment) {
	return func(deployment *appsv1.Deployment) {
		withVersion(version)(deployment)
		name := corev1.LocalObjectReference{Name: version}
		deployment.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
			{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: name}}, {SecretRef: &corev1.SecretEnvSource{LocalObjectReference: name}},
		}
	}
}

// generated returns the metadata of an object that a controller has made, and that the agent therefore does not put back.
func (a *app) generated(name string) metav1.ObjectMeta {
	GinkgoHelper()
	owner := &corev1.Namespace{}
	Expect(a.Get(ctx, client.ObjectKey{Name: a.namespace}, owner)).To(Succeed())
	return metav1.ObjectMeta{Namespace: a.namespace, Name: name, OwnerReferences: []metav1.OwnerReference{
		*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("Namespace")),
	}}
}

func (a *app) configMap(name string) client.Object {
	return &corev1.ConfigMap{ObjectMeta: a.generated(name)}
}

func (a *app) secret(name string) client.Object {
	return &corev1.Secret{ObjectMeta: a.generated(name)}
}

// prune deletes an object, and returns the function that brings it back.
func (a *app) prune(object client.Object) (restore func()) {
	GinkgoHelper()
	Expect(a.Delete(ctx, object)).To(Succeed())
	return func() { Expect(a.Create(ctx, object)).To(Succeed()) }
}

// calls returns the agent's requests in the spec's namespace.
func (a *app) calls() []cluster.Request {
	GinkgoHelper()
	return slices.DeleteFunc(a.agentRequestsSince(a.born), func(event cluster.Request) bool { return event.ObjectRef.Namespace != a.namespace })
}

// awaitSilence waits until the agent has stopped calling about the spec's namespace.
func (a *app) awaitSilence() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Consistently(a.calls, "2500ms", "500ms").Should(HaveLen(len(a.calls())))
	}, "10s").Should(Succeed())
}

var _ = Describe("GitOps: a rollback that lacks a ConfigMap or a Secret", onFleet, func() {
	It("is told of early, trades no running pod, and goes on once that exists again", func() {
		s := newService()
		// The condition has the same name in both kinds.
		lack := func(data ...string) OmegaMatcher {
			return And(mention(data...), haveCondition(rollouts.ConditionConfigMissing, metav1.ConditionTrue, mention(data...)))
		}
		Expect(s.canary.kubectl("", "apply", "-n", s.canary.namespace, "-f", "examples/gitops/check-secrets.yaml")).NotTo(BeEmpty())
		s.atOnce(func(a *app) {
			for _, object := range []client.Object{a.configMap("v1"), a.secret("v1"), a.configMap("v2"), a.secret("v2")} {
				Expect(a.Create(ctx, object)).To(Succeed())
			}
			a.deploy(2, configured("v1"))
		})
		s.adopt(canary("{replicas: 100%}"), "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}}, {name: regions, steps: [{replicas: 1, pause: {}}]}]")
		Eventually(s.status).Should(haveCondition(fleet.ConditionConfigMissing, metav1.ConditionUnknown, mention("eu-1", "us-1", "Secret v1"), Not(mention("canary-1"))))

		By("pruning in mid-release")
		s.atOnce(func(a *app) { a.editDeployment(configured("v2")) })
		s.awaitApproval("regions", 1)
		pods := s.podNames()
		restoreFirst, restoreEU, restoreUS := s.canary.prune(s.canary.secret("v1")), s.eu.prune(s.eu.configMap("v1")), s.us.prune(s.us.configMap("v1"))
		Eventually(s.status).Should(And(HaveField("Reason", fleet.ReasonAwaitingApproval), lack("Secret v1", "canary-1", "eu-1", "us-1")))
		Eventually(s.canary.status).Should(lack("Secret v1"))
		for _, member := range []*app{s.eu, s.us} {
			Eventually(member.status).Should(lack("ConfigMap v1"))
		}

		By("waiting with a revert, an abort and a rollback")
		s.us.editDeployment(configured("v1"))
		Eventually(s.status).Should(And(HaveField("Phase", fleet.PhaseRollingBack), HaveField("Blockers", ContainElements(blocker("eu-1", "ConfigMap v1"), blocker("us-1", "ConfigMap v1")))))
		Eventually(s.eu.status).Should(And(beAt(1, rollouts.StepAborting), beStalledBy(rollouts.ReasonConfigMissing), lack("ConfigMap v1")))
		Eventually(s.us.status).Should(And(beStalledBy(rollouts.ReasonConfigMissing), lack("ConfigMap v1"),
			haveCondition(rollouts.ConditionProgressing, metav1.ConditionTrue, HaveField("Reason", rollouts.ReasonCancelling))))
		Consistently(s.podNames).Should(Equal(pods))
		restoreEU()
		restoreUS()
		Eventually(s.status).Should(HaveField("Blockers", ContainElement(blocker("canary-1", "Secret v1"))))
		Consistently(s.canary.podNames, "500ms").Should(Equal(pods[0]))
		restoreFirst()
		s.awaitEnd("app:v2", fleet.PhaseRolledBack)
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))

		By("pruning after the release has ended")
		s.us.editDeployment(configured("v2"))
		s.order("retry")
		s.approve("regions", 1)
		s.awaitEnd("app:v2", fleet.PhaseHealthy)
		restoreUS = s.us.prune(s.us.configMap("v1"))
		Eventually(s.status).Should(And(HaveField("Phase", fleet.PhaseHealthy), lack("us-1", "ConfigMap v1")))
		Eventually(s.us.status).Should(And(HaveField("Phase", rollouts.PhaseHealthy), lack("ConfigMap v1")))

		By("asking nothing while idle, and never for a list of Secrets")
		s.us.awaitSilence()
		Expect(s.canary.calls()).To(And(
			ContainElement(HaveField("RequestURI", MatchRegexp(`/secrets\?.*fieldSelector=metadata.name%3Dv1`))),
			Not(ContainElement(And(HaveField("Verb", "list"), HaveField("RequestURI", ContainSubstring("/secrets"))))),
		))

		pods = s.podNames()
		s.order("undo")
		Eventually(s.status).Should(And(HaveField("Phase", fleet.PhaseRollingBack), haveBlockers(blocker("us-1", "ConfigMap v1"))))
		Expect(s.us.podNames()).To(Equal(pods[2]))
		restoreUS()
		Eventually(s.status).Should(And(beIn(fleet.PhaseRolledBack, fleet.ReasonUndone), Not(mention("ConfigMap")), Not(haveCondition(fleet.ConditionConfigMissing, metav1.ConditionTrue))))
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 2})))
	})
})
