package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("Plugins:", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })
	beStalled := beStalledBy(rollouts.ReasonPluginFailed)

	It("a StatefulSet keeps its volumes and its step through lost pods, scaling and a new Rollout", func() {
		a.addVolumes(4)
		Expect(a.kubectl("", "apply", "-n", a.namespace, "-f", "examples/plugins/statefulset.yaml")).NotTo(ContainSubstring("Warning"))
		Expect(a.kubectl("", "wait", "-n", a.namespace, "rollout/web", "--for=condition=Ready")).NotTo(BeEmpty())
		claims := func() (string, error) {
			return a.kubectl("", "get", "-n", a.namespace, "pvc/data-web-0", "pvc/data-web-2", "-o", "jsonpath={.items[*].metadata.uid}")
		}
		before, err := claims()
		Expect(err).NotTo(HaveOccurred())
		a.setTemplateVersion("v2")
		a.awaitPause(1)

		history := a.recordPods()
		Expect(a.Delete(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: "web-0"}})).To(Succeed())
		for _, replicas := range []int{4, 0, 2} {
			a.configurePlugin(fmt.Sprintf("{replicas: %d}", replicas))
			Eventually(a.pods).Should(Equal(subject{}.at(replicas, "v2", min(1, replicas))))
		}
		Eventually(a.release).Should(And(beAt(1, rollouts.StepPaused), HaveField("NotReadySince", BeNil())))
		Expect(history.mostOf("v2")).To(Equal(1))
		Expect(claims()).To(Equal(before))

		By("outlasting its Rollout, and holding its successor's template")
		spec := a.rollout().Spec
		a.deleteRollout()
		Eventually(a.pods).Should(Equal(census{"v1": 2}))
		Expect(a.Create(ctx, &rollouts.Rollout{ObjectMeta: a.meta(), Spec: spec})).To(Succeed())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 1, "v2": 1}))

		By("rolling on while it is disabled")
		Expect(a.patchRollout("{spec: {disabled: true}}")).To(Succeed())
		Eventually(a.pods).Should(Equal(census{"v2": 2}))
		Expect(claims()).To(Equal(before))
	})

	It("a DaemonSet's canary keeps to its step when the new template selects more nodes", func() {
		const allBut = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [node-1]}]}]}}}, "
		a.makeResource(strings.Replace(pluginSpec("daemonset", canary("{replicas: 1}")), "containers:", allBut+"containers:", 1))
		history := a.recordPods()
		Expect(a.patchRollout("{spec: {template: {spec: {affinity: null, containers: [{name: app, image: %q}]}}}}", image("v2"))).To(Succeed())
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": nodesPerCluster - 2, "v2": 1}))
		Expect(history.mostOf("v2")).To(Equal(1))
		a.approve(1)
		a.awaitEnd(true)
		Eventually(a.pods).Should(Equal(census{"v2": nodesPerCluster}))
	})

	It("a config that fails the step does not block the rollback", func() {
		a.makeResource(pluginSpec("statefulset", canary("{replicas: 1}", "onFailure: Rollback")))
		a.setTemplateVersion("v2")
		a.awaitPause(1)
		a.configurePlugin("{replicas: many}")
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		Eventually(a.pods).Should(Equal(census{"v1": nodesPerCluster}))
		Expect(a.status()).To(mention("spec.resourcePlugin.config"))

		By("not rolling on to the aborted template when it is disabled")
		history := a.recordPods()
		Expect(a.patchRollout("{spec: {disabled: true, resourcePlugin: {config: {replicas: 2}}}}")).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseDisabled))
		Eventually(a.pods).Should(Equal(census{"v1": 2}))
		a.setTemplateVersion("v3")
		Eventually(a.pods).Should(Equal(census{"v3": 2}))
		Expect(history.mostOf("v2")).To(BeZero())
	})

	It("blue-green moves traffic before a set goes", func() {
		a.expose()
		a.makeResource(pluginSpec("statefulset",
			"strategy: {blueGreen: {trafficRoutings: [{service: web, gracePeriodSeconds: 0, gateway: {httpRouteName: web}}], steps: [{replicas: 1, traffic: 20%}]}}"))
		a.setTemplateVersion("v2")
		a.awaitPause(1)
		release := a.release()
		Expect(a.backends()).To(Equal("web=80 web-canary=20 "))
		Expect(a.service(appName).Spec.Selector).To(HaveKeyWithValue(rollouts.PluginRevisionLabel, release.StableRevision))
		Expect(a.service("web-canary").Spec.Selector).To(HaveKeyWithValue(rollouts.PluginRevisionLabel, release.PodTemplateHash))

		a.approve(1)
		Eventually(func() int { return a.pods().of("v1") }).Should(BeNumerically("<", nodesPerCluster))
		Expect(a.service(appName).Spec.Selector).To(Equal(map[string]string{"app": appName}))
		Expect(a.pods()).To(HaveKeyWithValue("v2", nodesPerCluster))
		a.awaitEnd(true)
		Expect(a.backends()).NotTo(ContainSubstring("canary"))
	})

	It("what cannot work fails before it costs a pod, and names its cause", func() {
		foreign := &appsv1.StatefulSet{ObjectMeta: a.meta(), Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": appName}}, Template: podTemplate("v0"),
		}}
		Expect(a.Create(ctx, foreign)).To(Succeed())
		Expect(a.Create(ctx, a.pluginRollout(pluginSpec("statefulset", canary("{replicas: 1}"))))).To(Succeed())
		Eventually(a.status).Should(And(beStalled, mention("StatefulSet web")))
		a.configurePlugin("{replica: 2}")
		Eventually(a.status).Should(And(beStalled, mention("spec.resourcePlugin.config", `"replica"`)))
		Expect(a.patchRollout("{spec: {onDelete: Release}}")).To(Succeed())
		a.deleteRollout()
		Expect(a.Get(ctx, a.key(), foreign)).To(Succeed())

		Expect(a.kubectl("", "apply", "-n", a.namespace, "-f", "examples/plugins/daemonset.yaml")).NotTo(ContainSubstring("Warning"))
		setContainer := func(version, fields string) {
			GinkgoHelper()
			Expect(a.patchRollout("{spec: {template: {spec: {containers: [{name: app, image: %q, %s}]}}}}", image(version), fields)).To(Succeed())
		}
		const port = "ports: [{containerPort: 80, hostPort: 18080}]"
		Expect(a.patchRollout("{spec: {disabled: true}}")).To(Succeed())
		setContainer("v2", port)
		Eventually(a.pods).Should(Equal(census{"v2": nodesPerCluster}))
		Expect(a.patchRollout("{spec: {disabled: false, onFailure: Rollback}}")).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		pods := a.podNames()
		for fields, cause := range map[string]string{
			port:           "18080/TCP",
			"comand: [sh]": "spec.template.spec.containers[0].comand",
		} {
			setContainer("v3", fields)
			Eventually(a.status).Should(And(beStalled, beAt(1, rollouts.StepAborted), mention(cause)))
		}

		By("keeping a canary from taking every node's pod")
		setContainer("v2", port)
		a.awaitEnd(false)
		Expect(a.patchRollout("{spec: {template: {spec: {nodeSelector: {pool: none}}}, strategy: {blueGreen: null, canary: {steps: [{replicas: 1}]}}}}")).To(Succeed())
		Eventually(a.status).Should(And(beStalled, beAt(1, rollouts.StepAborted), mention("blueGreen")))
		Expect(a.podNames()).To(Equal(pods))
	})

	It("a plugin's word paces and fails a release, and its faults stay its own", func() {
		named := func(name, plugin, config string) *rollouts.Rollout {
			rollout := a.pluginRollout(canary("{replicas: 20%}, {replicas: 50%}", fmt.Sprintf("resourcePlugin: {name: %s, config: %s}", plugin, config), "template: {model: 1}"))
			rollout.Name = name
			Expect(a.Create(ctx, rollout)).To(Succeed())
			return rollout
		}
		statusOf := func(rollout *rollouts.Rollout) func() (rollouts.RolloutStatus, error) {
			return func() (rollouts.RolloutStatus, error) {
				err := a.Get(ctx, client.ObjectKeyFromObject(rollout), rollout)
				return rollout.Status, err
			}
		}
		lastAnswer := func() rollouts.ResourcePluginStatus {
			answers := a.rollout().Status.CanaryStatus.ResourcePluginStatus
			return answers[len(answers)-1]
		}
		resource := func() (status puppetStatus) {
			Expect(json.Unmarshal(lastAnswer().Status.Raw, &status)).To(Succeed())
			return status
		}

		By("hanging more calls than the engine has workers")
		for i := range 9 {
			Eventually(statusOf(named(fmt.Sprint("sleeper-", i), "sleeper", "{act: hang}"))).Should(HaveField("Phase", rollouts.PhaseHealthy))
		}
		missing := named("missing", "missing", "{}")
		Eventually(statusOf(missing)).Should(And(beStalled, mention("missing", "--plugin-dir")))
		Expect(a.kubectl("", "delete", "-n", a.namespace, "rollout/missing")).NotTo(BeEmpty())
		named(appName, "puppet", "{}")
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		born := resource().Born

		Expect(a.patchRollout("{spec: {template: {model: 2}, resourcePlugin: {config: {act: wait}}}}")).To(Succeed())
		Eventually(a.status).Should(And(beAt(1, rollouts.StepUpgrade), mention("the cache is cold")))
		Expect(lastAnswer()).To(And(HaveField("Index", int32(1)), HaveField("Phase", rollouts.PluginRunning), HaveField("FinishedAt", BeNil())))
		Expect(a.kubectl("", "get", "-n", a.namespace, "rollout/sleeper-0", "-o", "jsonpath={..resourcePluginStatus[*].phase}")).To(MatchRegexp("^Successful( Error)?$"))

		By("starting a plugin again after a crash, with the status that it left")
		a.configurePlugin("{act: crash}")
		Eventually(lastAnswer).Should(And(HaveField("Operation", rollouts.PluginUpdate), HaveField("Phase", rollouts.PluginError)))
		Eventually(a.status).Should(mention("puppet", string(rollouts.PluginUpdate)))
		Expect(a.release()).To(And(beAt(1, rollouts.StepUpgrade), HaveField("Failure", BeNil())))
		a.configurePlugin("{act: null}")
		a.awaitPause(1)
		Expect(resource()).To(And(HaveField("Born", born), HaveField("Process", Not(Equal(born))), HaveField("Share", 20)))

		By("measuring a ready step, also over a crash of the agent")
		Expect(a.patchRollout(`{spec: {analysis: [{name: errors, query: 'errors{revision="{{.PodTemplateHash}}"}', max: "1"}]}}`)).To(Succeed())
		Eventually(a.release).Should(And(beAt(1, rollouts.StepPaused), HaveField("Analysis", ConsistOf(HaveField("Phase", rollouts.AnalysisInconclusive)))))
		orphan := resource().Process
		a.crash()()
		Eventually(func() error { return syscall.Kill(orphan, 0) }).Should(MatchError(syscall.ESRCH))
		Eventually(resource).Should(And(HaveField("Born", born), HaveField("Process", Not(Equal(orphan))), HaveField("Share", 20)))
		Expect(a.release().Analysis).To(ConsistOf(HaveField("Query", ContainSubstring(a.release().Revision))))
		Expect(a.patchRollout("{spec: {analysis: null}}")).To(Succeed())

		By("failing a step until it is retried")
		a.configurePlugin("{act: fail}")
		Eventually(a.status).Should(And(beStalled, mention("puppet", "the disk is full")))
		a.configurePlugin("{act: null}")
		a.request(rollouts.RetryAnnotation)
		a.approve(1)
		a.awaitPause(2)
		Expect(resource()).To(HaveField("Share", 50))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.release).Should(beAt(2, rollouts.StepAborted))
		Expect(resource()).To(HaveField("Share", 0))
		a.request(rollouts.RetryAnnotation)
		a.approve(1)
		a.approve(2)
		a.awaitEnd(true)
		Expect(resource()).To(HaveField("Share", 100))

		By("reading back whole through v1alpha1")
		spec := a.rollout().Spec
		Expect(a.kubectl("", "patch", "-n", a.namespace, "rollouts.v1alpha1.rollouts.kruise.io/web", "--type=merge", "-p", `{"metadata":{"labels":{"a":"b"}}}`)).NotTo(BeEmpty())
		Expect(a.rollout().Spec).To(Equal(spec))

		Expect(a.patchRollout("{spec: {resourcePlugin: {name: other}}}")).To(beRefusedAt("spec.resourcePlugin.name", field.ErrorTypeForbidden))
		Expect(a.patchRollout("{spec: {resourcePlugin: {name: ../puppet}}}")).To(beRefusedAt("spec.resourcePlugin.name", field.ErrorTypeInvalid))
		Expect(a.patchRollout("{spec: {strategy: {canary: null, blueGreen: {steps: [{replicas: 1}]}}}}")).To(Succeed())
		Eventually(a.status).Should(And(beStalled, mention("spec.strategy.canary")))
	})
})

// addVolumes provides volumes for the claims of the example's first pods.
func (a *app) addVolumes(count int) {
	GinkgoHelper()
	for i := range count {
		volume := &corev1.PersistentVolume{}
		Expect(yaml.UnmarshalStrict(fmt.Appendf(nil, `{metadata: {name: %[1]s-%[2]d}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi},
  hostPath: {path: /data}, claimRef: {namespace: %[1]s, name: data-web-%[2]d}}}`, a.namespace, i), volume)).To(Succeed())
		Expect(a.Create(ctx, volume)).To(Succeed())
	}
}
