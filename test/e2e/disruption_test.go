package e2e

import (
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// addBudget makes a PodDisruptionBudget for the app's pods, and waits until it has counted them all.
func (a *app) addBudget(minAvailable int32) {
	GinkgoHelper()
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: a.meta(), Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(minAvailable)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": appName}},
	}}
	Expect(a.Create(ctx, budget)).To(Succeed())
	Eventually(func() (int, error) {
		err := a.Get(ctx, a.key(), budget)
		return int(budget.Status.CurrentHealthy), err
	}).Should(Equal(a.pods().ready()))
}

// evictAll asks for the eviction of a version's ready pods at once, as a drain does, and returns how many were evicted.
func (a *app) evictAll(version string, dryRun ...string) (evicted int) {
	GinkgoHelper()
	pods := slices.DeleteFunc(a.podList().Items, func(pod corev1.Pod) bool { return takeCensus([]corev1.Pod{pod})[version] == 0 })
	answers := make([]error, len(pods))
	var all sync.WaitGroup
	for i := range pods {
		eviction := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: dryRun}}
		all.Go(func() { answers[i] = a.SubResource("eviction").Create(ctx, &pods[i], eviction) })
	}
	all.Wait()
	for _, err := range answers {
		if err == nil {
			evicted++
		} else {
			Expect(err).To(MatchError(apierrors.IsTooManyRequests, "IsTooManyRequests"))
		}
	}
	return evicted
}

var _ = Describe("A disruption budget", func() {
	const (
		all     = nodesPerCluster
		routing = "trafficRoutings: [{service: web, gracePeriodSeconds: 0, gateway: {httpRouteName: web}}]"
	)
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	DescribeTable("is kept by the stable pods, whatever runs beside them", func(s subject) {
		if s.kind == "" {
			a.makeResource(pluginSpec("statefulset", "strategy: {blueGreen: {steps: [{replicas: 100%, pause: {}}]}}"))
			a.setTemplateVersion("v2")
		} else {
			w := newSpecimen(a, s)
			a.guard(s.rollout("{replicas: 3, pause: {}}"))
			w.setVersion("v2")
		}
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": all, "v2": all}))
		a.addBudget(all - 1)
		uncordon := a.cordon()
		Expect(a.evictAll("v1", metav1.DryRunAll)).To(Equal(all))
		Eventually(a.evictAll).WithArguments("v1").Should(Equal(1))
		Expect(a.evictAll("v1")).To(BeZero())
		Expect(a.pods()).To(HaveKeyWithValue("v1", all-1))
		Expect(a.evictAll("v2")).To(BeNumerically(">=", 2))

		if s.is("CloneSet") {
			// Its controller makes no old pod during the release.
			return
		}
		By("letting the drain go on once the pod is replaced")
		uncordon()
		Eventually(a.pods).Should(And(HaveKeyWithValue("v1", all), HaveKeyWithValue("v2", all)))
		Eventually(a.kubectl).WithArguments("", "get", "-n", a.namespace, "configmaps", "-o", "name").ShouldNot(ContainSubstring("fleetroll"))
		Eventually(a.evictAll).WithArguments("v1").Should(BeNumerically(">=", 1))
	},
		func(s subject) string { return "for " + s.name },
		Entry(nil, aDeployment.in(rollouts.StyleBlueGreen)),
		Entry(nil, nightly, aDeployment.in(rollouts.StyleExtraCanary)),
		Entry(nil, nightly, aBlueGreenCloneSet),
		Entry(nil, nightly, subject{name: "a plugin's blue-green"}),
	)

	It("leaves pods to each Service of a routed step, and is the API server's while the agent is down", func() {
		a.deploy(6)
		a.expose()
		a.guard("strategy: {canary: {" + routing + ", steps: [{replicas: 3, traffic: 50%, pause: {}}]}}")
		a.setVersion("v2")
		a.awaitPause(1)
		a.addBudget(1)
		a.cordon()
		Eventually(func() int { return a.evictAll("v1") + a.evictAll("v2") }).Should(BeZero())
		Expect(a.pods()).To(And(HaveKeyWithValue("v1", 1), HaveKeyWithValue("v2", 1)))

		a.crash()
		Eventually(a.evictAll).WithArguments("v1").Should(Equal(1))
	})
})
