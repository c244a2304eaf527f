package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// pluginSpec returns the YAML of a spec whose plugin runs three pods of version v1.
func pluginSpec(name, strategy string) string {
	config := map[string]string{"statefulset": fmt.Sprintf("{replicas: %d}", nodesPerCluster), "daemonset": "{}"}[name]
	// Pods that take time to go are met in the examples.
	return fmt.Sprintf(`resourcePlugin: {name: %s, config: %s}
template: {metadata: {labels: {app: %s}}, spec: {terminationGracePeriodSeconds: 0, containers: [{name: app, image: %q}]}}
%s`, name, config, appName, image("v1"), strategy)
}

// pluginRollout returns a Rollout from the YAML of a spec that has no workloadRef.
func (a *app) pluginRollout(spec string) *rollouts.Rollout {
	GinkgoHelper()
	rollout := &rollouts.Rollout{ObjectMeta: a.meta()}
	Expect(yaml.UnmarshalStrict([]byte(spec), &rollout.Spec)).To(Succeed())
	return rollout
}

// makeResource creates such a Rollout, and waits until its plugin has made the resource.
func (a *app) makeResource(spec string) {
	GinkgoHelper()
	Expect(a.Create(ctx, a.pluginRollout(spec))).To(Succeed())
	Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
}

func (a *app) setTemplateVersion(version string) {
	GinkgoHelper()
	Expect(a.patchRollout("{spec: {template: {spec: {containers: [{name: app, image: %q}]}}}}", image(version))).To(Succeed())
}

func (a *app) configurePlugin(config string) {
	GinkgoHelper()
	Expect(a.patchRollout("{spec: {resourcePlugin: {config: %s}}}", config)).To(Succeed())
}

// deleteRollout waits until the Rollout has gone.
func (a *app) deleteRollout() {
	GinkgoHelper()
	Expect(a.Delete(ctx, a.rollout())).To(Succeed())
	Eventually(func() error { return a.Get(ctx, a.key(), &rollouts.Rollout{}) }).Should(Satisfy(apierrors.IsNotFound))
}

// This is the workload contract, for a resource whose template is its Rollout's.
var _ = DescribeTable("Plugins: the contract",
	func(name string, style rollouts.Style) {
		const all = nodesPerCluster
		a, s, strategy := newApp(solo()), subject{}, "canary"
		if style == rollouts.StyleBlueGreen {
			s.style, strategy = style, "blueGreen"
		}
		a.makeResource(pluginSpec(name, fmt.Sprintf("strategy: {%s: {steps: [{replicas: 1}, {replicas: 3}]}}", strategy)))
		Expect(a.pods()).To(Equal(census{"v1": all}))
		history := a.recordPods()

		By("naming a pod that never turns ready, and replacing it on a revert")
		breakIt := func() {
			GinkgoHelper()
			a.setTemplateVersion("broken")
			Eventually(a.status).Should(And(beAt(1, rollouts.StepUpgrade), mention(a.podOf("broken").Name)))
			Eventually(a.pods).Should(Equal(s.at(all, "broken unready", 1)))
		}
		breakIt()
		stable := a.release().StableRevision
		a.setTemplateVersion("v1")
		a.awaitEnd(false)
		Eventually(a.pods).Should(Equal(census{"v1": all}))

		By("starting a third revision at step 1, once the style has room for it")
		breakIt()
		a.setTemplateVersion("v2")
		if style == rollouts.StyleBlueGreen {
			Eventually(a.status).Should(beStalledBy(rollouts.ReasonThirdRevision))
			Expect(a.pods()).To(Equal(s.at(all, "broken unready", 1)))
			a.request(rollouts.AbortAnnotation)
		}
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(s.at(all, "v2", 1)))
		release := a.release()
		Expect(a.podLabels(rollouts.PluginRevisionLabel)).To(Equal(map[string]int{stable: s.at(all, "v2", 1)["v1"], release.PodTemplateHash: 1}))
		Expect(a.podLabels(rollouts.BatchIDLabel)).To(HaveKeyWithValue("1", 1))
		Expect(release.ResourcePluginStatus).To(ContainElement(And(
			HaveField("Index", int32(1)), HaveField("Name", name), HaveField("Operation", rollouts.PluginUpdate),
			HaveField("Phase", rollouts.PluginSuccessful), HaveField("StartedAt", Not(BeNil())), HaveField("FinishedAt", Not(BeNil())))))
		Expect([]int{history.mostOf("broken"), history.mostOf("v2")}).To(HaveEach(1))

		By("aborting once every pod is new")
		a.approve(1)
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(s.at(all, "v2", all)))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.release).Should(And(beAt(2, rollouts.StepAborted), HaveField("Revision", release.Revision)))
		Eventually(a.pods).Should(Equal(census{"v1": all}))

		By("completing a retry")
		a.request(rollouts.RetryAnnotation)
		a.approve(1)
		a.approve(2)
		a.awaitEnd(true)
		Expect(a.pods()).To(Equal(census{"v2": all}))
		Expect(history.fewestReady()).To(BeNumerically(">=", s.at(all, "v2", 1)["v1"]))

		By("going with a Rollout that says Release")
		Expect(a.patchRollout("{spec: {onDelete: Release}}")).To(Succeed())
		a.deleteRollout()
		Expect(a.pods()).To(BeEmpty())
		Eventually(a.kubectl).WithArguments("", "get", "-n", a.namespace, name+",controllerrevisions", "-o", "name").Should(BeEmpty())
	},
	func(name string, style rollouts.Style) string {
		return fmt.Sprintf("for %s in the %s style", name, style)
	},
	Entry(nil, "statefulset", rollouts.StylePartition),
	Entry(nil, "statefulset", rollouts.StyleBlueGreen),
	Entry(nil, "daemonset", rollouts.StylePartition),
	Entry(nil, "daemonset", rollouts.StyleBlueGreen),
)
