package e2e

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gstruct"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/cluster"
)

const twoSteps = "{replicas: 1}, {replicas: 100%}"

var _ = Describe("The hold on a Deployment", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	DescribeTable("catches a change by any verb, and outlasts the same write again",
		func(verb ...string) {
			write := func(version string) {
				GinkgoHelper()
				Expect(a.writeManifest(a.manifest(4, withLimits("1", "0"), withVersion(version)), verb...)).NotTo(BeEmpty())
			}
			if verb[0] == "replace" {
				a.deploy(4)
			}
			write("v1")
			Eventually(a.pods).Should(Equal(census{"v1": 4}))
			a.guard(canary(twoSteps))
			history := a.recordPods()

			write("v1")
			write("v2")
			a.awaitPause(1)
			write("v2")
			Expect(a.deployment().Spec.Paused).To(BeTrue())
			a.awaitWorkloadSeen()
			Consistently(a.release).Should(beAt(1, rollouts.StepPaused))
			Expect(history.mostOf("v2")).To(Equal(1))

			a.approve(1)
			a.awaitEnd(true)
			Expect(a.deployment().Spec.Strategy).To(Equal(a.manifest(4, withLimits("1", "0")).Spec.Strategy))

			By("leaving the owner free to change the strategy")
			Eventually(func() (string, error) {
				return a.writeManifest(a.manifest(4, withLimits("2", "1"), withVersion("v2")), verb...)
			}, "2s").ShouldNot(BeEmpty())
		},
		Entry("client-side apply", "apply"),
		Entry("server-side apply, not forced", "apply", "--server-side"),
		Entry("replace", "replace"),
	)

	It("ends unpaused, with the owner's strategy, under forced applies in a loop", func() {
		a.deploy(6, withLimits("1", "1"))
		a.guard(canary("{replicas: 2}, {replicas: 4, pause: {duration: 0}}, {replicas: 100%}"))
		history := a.recordPods()
		stop := a.keepApplying(a.manifest(6, withLimits("1", "1"), withVersion("v2")))

		a.awaitPause(1)
		Expect(history.mostOf("v2")).To(Equal(2))
		a.approve(1)
		a.awaitEnd(true)
		Consistently(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		stop()
		a.awaitWorkloadSeen()
		Expect(a.status()).To(HaveField("Phase", rollouts.PhaseHealthy))

		Expect(a.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Strategy", a.manifest(6, withLimits("1", "1")).Spec.Strategy)))
		Expect(a.pods()).To(Equal(census{"v2": 6}))
		Expect(history.fewestReady()).To(BeNumerically(">=", 5))
	})

	It("takes in edits of the strategy, and refuses one that could not be handed back", func() {
		a.deploy(4, withLimits("1", "0"))
		a.guard(canary(twoSteps))
		a.setVersion("v2")
		a.awaitPause(1)
		a.awaitDelegated()

		Expect(a.Patch(ctx, a.manifest(0), mergePatch("{spec: {strategy: {rollingUpdate: {maxSurge: 0}}}}"))).
			To(beRefused("spec.strategy.rollingUpdate.maxUnavailable", "maxSurge"))
		Expect(a.Patch(ctx, a.manifest(0), mergePatch("{spec: {strategy: {rollingUpdate: {maxSurge: 3}}}}"))).To(Succeed())
		Expect(a.kubectl("", "rollout", "resume", "deployment", appName, "-n", a.namespace)).NotTo(BeEmpty())
		Expect(a.deployment().Spec).To(And(HaveField("Paused", true), HaveField("Strategy.RollingUpdate.MaxSurge.StrVal", "0%")))

		a.approve(1)
		a.awaitEnd(true)
		Expect(a.deployment().Spec.Strategy.RollingUpdate).To(Equal(&appsv1.RollingUpdateDeployment{
			MaxSurge: new(intstr.FromInt32(3)), MaxUnavailable: new(intstr.FromInt32(0)),
		}))
	})

	It("takes `kubectl rollout undo` after a release for a new one, whatever the ReplicaSet remembers", func() {
		a.deploy(3)
		a.guard(canary(twoSteps))
		strategy := a.deployment().Spec.Strategy
		for _, version := range []string{"v2", "v3"} {
			a.setVersion(version)
			a.approve(1)
			a.awaitEnd(true)
		}
		Expect(a.kubectl("", "rollout", "undo", "deployment", appName, "-n", a.namespace)).NotTo(BeEmpty())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v2": 1, "v3": 2}))
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.deployment().Spec.Strategy).To(Equal(strategy))
	})

	It("takes the rollout-id annotation for a name alone", func() {
		withID := func(id string) func(*appsv1.Deployment) {
			return func(d *appsv1.Deployment) { d.Annotations = map[string]string{rollouts.RolloutIDKey: id} }
		}
		a.deploy(3, withID("one"))
		a.guard(canary(twoSteps))

		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 2, "v2": 1}))

		a.editDeployment(func(d *appsv1.Deployment) { d.Annotations[rollouts.RolloutIDKey] = "two"; withVersion("v3")(d) })
		Eventually(a.release).Should(And(beAt(1, rollouts.StepPaused), HaveField("ObservedRolloutID", "two")))
		Expect(a.podLabels(rollouts.RolloutIDKey)).To(Equal(map[string]int{"": 2, "two": 1}))

		By("relabelling the pods, and staying on the step, when the label names another")
		a.editDeployment(func(d *appsv1.Deployment) { d.Labels[rollouts.RolloutIDKey] = "three" })
		Eventually(a.podLabels).WithArguments(rollouts.RolloutIDKey).Should(Equal(map[string]int{"": 2, "three": 1}))
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.release().ObservedRolloutID).To(Equal("three"))
	})

	It("starts by hand, with no pod to change", func() {
		a.deploy(3)
		a.guard(canary(twoSteps))
		names := a.podNames()
		a.editDeployment(func(d *appsv1.Deployment) { d.Annotations[rollouts.InProgressAnnotation] = "go" })
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.podNames()).To(Equal(names))
	})

	It("does not apply before any revision has run", func() {
		a.deploy(0)
		a.guard(canary(twoSteps))
		Expect(a.setVersion("v2").Spec.Paused).To(BeFalse())
	})

	It("is noticed by no bystander, even with the agent down", func() {
		bystander := newApp(solo())
		bystander.deploy(2)
		a.deploy(4)
		a.guard(canary(twoSteps))
		a.crash()

		bystander.setVersion("v2")
		Eventually(bystander.pods).Should(Equal(census{"v2": 2}))

		a.scale(5)
		a.editDeployment(func(d *appsv1.Deployment) { d.Spec.Replicas = new(int32(6)) })
		Expect(a.kubectl(toYAML(a.manifest(7)), "apply", "--server-side", "--force-conflicts", "-f", "-")).NotTo(BeEmpty())
		Expect(a.writeManifest(a.manifest(8), "replace")).NotTo(BeEmpty())
		Eventually(a.pods).Should(Equal(census{"v1": 8}))
	})

	It("fails closed, but not to scaling, while the agent is down", func() {
		a.deploy(4)
		a.guard(canary(twoSteps))
		a.setVersion("v2")
		a.awaitPause(1)
		restart := a.crash()

		Expect(a.Update(ctx, a.manifest(4, withVersion("v3")))).To(MatchError(ContainSubstring(`failed calling webhook "hold.fleetroll.io"`)))
		a.scale(5)
		a.editDeployment(func(d *appsv1.Deployment) { d.Spec.Replicas = new(int32(6)) })
		restart()
		Eventually(a.pods).Should(Equal(census{"v1": 5, "v2": 1}))
	})

	It("makes few writes for a release, and no call once it is over", func() {
		a.deploy(10)
		a.guard(canary("{replicas: 20%, pause: {duration: 0}}, {replicas: 40%, pause: {duration: 0}}, " +
			"{replicas: 60%, pause: {duration: 0}}, {replicas: 80%, pause: {duration: 0}}, {replicas: 100%}"))
		earlier, began := len(a.calls()), time.Now()
		a.setVersion("v2")
		a.awaitEnd(true)
		// A slow machine adds conflicts, and a status for each half second in which a count has changed.
		lagging := 2*time.Since(began).Seconds() + 1
		a.awaitSilence()

		accepted := map[string]int{}
		for _, call := range a.calls()[earlier:] {
			if call.IsWrite() && call.ResponseStatus.Code != http.StatusConflict {
				accepted[call.ObjectRef.Resource]++
			}
		}
		Expect(accepted).To(gstruct.MatchAllKeys(gstruct.Keys{
			"pods":        Equal(10),
			"replicasets": BeNumerically("<=", 15),
			"deployments": BeNumerically("<=", 13),
			"rollouts":    BeNumerically("<=", 8+lagging),
			"events":      BeNumerically("<=", 8),
		}))
	})

	It("needs no watch beyond managed Deployments, and pods only during their release", func() {
		a.deploy(2)
		a.guard(canary(twoSteps))
		a.setVersion("v2")
		a.approve(1)
		a.awaitEnd(true)

		var uris []string
		open := func() (count int) {
			uris = nil
			for _, event := range a.agentRequests() {
				if event.Verb != "watch" && event.Verb != "list" {
					continue
				}
				uris = append(uris, event.RequestURI)
				if event.Verb == "watch" && event.ObjectRef.Namespace == a.namespace {
					count += map[string]int{"ResponseStarted": 1, "ResponseComplete": -1}[event.Stage]
				}
			}
			return count
		}
		Eventually(open).Should(BeZero())
		Expect(uris).To(ContainElement(MatchRegexp(`/namespaces/%s/pods\?.*labelSelector=app%%3Dweb`, a.namespace)))
		Expect(uris).To(HaveEach(Or(
			MatchRegexp(`^/apis/(rollouts.kruise|agent.fleetroll).io/`),
			MatchRegexp(`^/api/v1/configmaps\?.*labelSelector=fleetroll.io%2Fconfig-record`),
			MatchRegexp(`^/apis/(admissionregistration|apiextensions).k8s.io/.*fieldSelector=metadata.name`),
			// No selector tells which of these matter to a release of daemons, a route or an eviction.
			MatchRegexp(`^/(api/v1/nodes|apis/networking.k8s.io/v1/ingressclasses)\b`),
			MatchRegexp(`/namespaces/[^/]+/(backendtlspolicies|destinationrules|ingresses|poddisruptionbudgets)\b`),
			MatchRegexp(`labelSelector=rollouts.kruise.io%2Fworkload-type`),
			MatchRegexp(`/namespaces/[^/]+/\w+\?.*(labelSelector|fieldSelector)=`),
		)))
	})
})

// keepApplying applies a manifest server-side and by force, again and again, until it is stopped.
func (a *app) keepApplying(manifest any) (stop func()) {
	GinkgoHelper()
	text := toYAML(manifest)
	loopCtx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	loop.Go(func() {
		defer GinkgoRecover()
		for loopCtx.Err() == nil {
			object := &unstructured.Unstructured{}
			Expect(yaml.Unmarshal([]byte(text), &object.Object)).To(Succeed())
			Expect(a.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("gitops"), client.ForceOwnership)).To(Succeed())
		}
	})
	stop = func() { cancel(); loop.Wait() }
	DeferCleanup(stop)
	return stop
}

// agentRequests returns what the agent has asked of its own cluster.
func (s *site) agentRequests() []cluster.Request {
	GinkgoHelper()
	return s.agentRequestsSince(0)
}

func (s *site) agentRequestsSince(mark cluster.AuditMark) []cluster.Request {
	GinkgoHelper()
	requests, err := s.Requests(mark)
	Expect(err).NotTo(HaveOccurred())
	return slices.DeleteFunc(requests, func(request cluster.Request) bool { return !request.IsBy("fleetroll-agent") })
}
