package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	pruningChart = "test/e2e/testdata/pruning-chart"
	standInLabel = "fleetroll.io/stand-in"
)

// settingsOf returns the ConfigMap of a version.
func (a *app) settingsOf(version string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: version}, Data: map[string]string{"setting": version}}
}

// settings returns the setting in each ConfigMap, by its name. A copy is listed as "copy of NAME", and one that the agent has put back as "stand-in NAME".
func (a *app) settings() map[string]string {
	GinkgoHelper()
	list, found := &corev1.ConfigMapList{}, map[string]string{}
	Expect(a.List(ctx, list, client.InNamespace(a.namespace))).To(Succeed())
	for _, object := range list.Items {
		switch original := object.Annotations["fleetroll.io/copy-of"]; {
		case original != "":
			found["copy of "+original] += object.Data["setting"]
		case object.Labels[standInLabel] != "":
			found["stand-in "+object.Name] = object.Data["setting"]
		case object.Data["setting"] != "":
			found[object.Name] = object.Data["setting"]
		}
	}
	return found
}

// readingSettings returns a patch that gives a template the image and the ConfigMap of a version.
func readingSettings(version string) client.Patch {
	return mergePatch("{spec: {template: {spec: {containers: [{name: app, image: %q, envFrom: [{configMapRef: {name: %s}}]}]}}}}", image(version), version)
}

// commitAndPrune does what a sync does, and prunes first, as Argo CD does.
func (a *app) commitAndPrune(workload client.Object, from, to string) {
	GinkgoHelper()
	Eventually(a.settings).Should(HaveKey("copy of " + from))
	Expect(a.Delete(ctx, a.settingsOf(from), client.PropagationPolicy(metav1.DeletePropagationForeground))).To(Succeed())
	Expect(a.Create(ctx, a.settingsOf(to))).To(Succeed())
	Expect(a.Patch(ctx, workload, readingSettings(to))).To(Succeed())
}

var _ = Describe("A pruned ConfigMap", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })
	const steps = "{replicas: 1, pause: {}}"
	// run runs v1 under a Rollout, and returns the object that has the template.
	run := func(s subject) client.Object {
		GinkgoHelper()
		Expect(a.Create(ctx, a.settingsOf("v1"))).To(Succeed())
		if s.kind == "" {
			a.makeResource(strings.Replace(pluginSpec("statefulset", canary(steps)), "{name: app,", "{name: app, envFrom: [{configMapRef: {name: v1}}],", 1))
			return &rollouts.Rollout{ObjectMeta: a.meta()}
		}
		if !s.isBuiltIn() {
			a.addKinds()
		}
		w := &specimen{app: a, subject: s}
		written := strings.Replace(toYAML(w.written("v1")), "- image:", "- envFrom: [{configMapRef: {name: v1}}]\n        image:", 1)
		Expect(a.kubectl(written, "create", "-f", "-")).NotTo(BeEmpty())
		Eventually(a.pods).Should(Equal(census{"v1": nodesPerCluster}))
		a.guard(s.rollout(steps))
		return w.stub()
	}

	DescribeTable("is back for an abort, and goes after a release", func(s subject) {
		workload := run(s)
		a.commitAndPrune(workload, "v1", "v2")
		a.awaitPause(1)
		Eventually(a.settings).Should(Equal(map[string]string{"stand-in v1": "v1", "copy of v1": "v1", "v2": "v2", "copy of v2": "v2"}))
		a.request(rollouts.AbortAnnotation)
		Eventually(a.pods).Should(Equal(census{"v1": nodesPerCluster}))
		Expect(a.settings()).To(HaveKeyWithValue("stand-in v1", "v1"))

		Expect(a.Create(ctx, a.settingsOf("v3"))).To(Succeed())
		Expect(a.Delete(ctx, a.settingsOf("v2"))).To(Succeed())
		Expect(a.Patch(ctx, workload, readingSettings("v3"))).To(Succeed())
		Eventually(a.pods).Should(HaveKey("v3"))
		a.approve(1)
		a.awaitEnd(true)
		Eventually(a.settings).Should(Equal(map[string]string{"v3": "v3", "copy of v3": "v3"}))

		Expect(a.patchRollout("{spec: {onDelete: Release}}")).To(Succeed())
		a.deleteRollout()
		Eventually(a.kubectl).WithArguments("", "get", "-n", a.namespace, "configmaps", "-o", "name").ShouldNot(ContainSubstring("fleetroll"))
		Expect(a.settings()).To(Equal(map[string]string{"v3": "v3"}))
	},
		func(s subject) string { return "for " + s.name },
		Entry(nil, aDeployment),
		Entry(nil, subject{name: "a plugin's resource"}),
		Entry(nil, nightly, aDeployment.in(rollouts.StyleExtraCanary)),
		Entry(nil, nightly, aStatefulSet),
		Entry(nil, nightly, aDaemonSet),
		Entry(nil, nightly, aCloneSet),
	)

	It("has its last content, and is back for superseded pods, after the agent's absence and without its Rollout", func() {
		workload := run(aDeployment)
		By("leaving it to the owner while the template names it")
		Expect(a.Delete(ctx, a.settingsOf("v1"))).To(Succeed())
		Consistently(a.settings).ShouldNot(HaveKey("stand-in v1"))
		edited := a.settingsOf("v1")
		edited.Data["setting"] = "edited"
		Expect(a.Create(ctx, edited)).To(Succeed())
		Eventually(a.settings).Should(Equal(map[string]string{"v1": "edited", "copy of v1": "edited"}))

		a.commitAndPrune(workload, "v1", "v2")
		a.awaitPause(1)
		Expect(a.patchRollout("{spec: {strategy: {paused: true}}}")).To(Succeed())
		Eventually(a.status).Should(bePausedBySpec())
		a.commitAndPrune(workload, "v2", "v3")
		Eventually(a.settings).Should(And(HaveKeyWithValue("stand-in v1", "edited"), HaveKeyWithValue("stand-in v2", "v2")))
		Expect(a.pods()).To(HaveKey("v2"))

		a.deleteRollout()
		restart := a.crash()
		Expect(a.Delete(ctx, a.settingsOf("v1"))).To(Succeed())
		restart()
		Eventually(a.settings).Should(HaveKeyWithValue("stand-in v1", "edited"))
		Expect(a.Delete(ctx, workload)).To(Succeed())
		Eventually(a.settings).Should(Equal(map[string]string{"v3": "v3"}))
	})

	It("stays for as long as any Rollout needs it", nightly, func() {
		workload := run(aDeployment)
		worker := a.deployment()
		worker.ObjectMeta = metav1.ObjectMeta{Namespace: a.namespace, Name: "worker"}
		worker.Spec.Selector.MatchLabels["app"], worker.Spec.Template.Labels["app"] = worker.Name, worker.Name
		second := a.rolloutManifest(canary(steps))
		second.Name, second.Spec.WorkloadRef.Name = worker.Name, worker.Name
		Expect(a.Create(ctx, worker)).To(Succeed())
		Eventually(a.pods).Should(Equal(census{"v1": 2 * nodesPerCluster}))
		Expect(a.Create(ctx, second)).To(Succeed())
		Expect(a.kubectl("", "wait", "-n", a.namespace, "rollout/worker", "--for=condition=Ready")).NotTo(BeEmpty())
		Eventually(a.settings).Should(HaveKeyWithValue("copy of v1", "v1v1"))

		a.commitAndPrune(workload, "v1", "v2")
		Expect(a.Patch(ctx, worker, readingSettings("v2"))).To(Succeed())
		a.awaitPause(1)
		standIn := func() (*corev1.ConfigMap, error) {
			object := &corev1.ConfigMap{}
			return object, a.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: "v1"}, object)
		}
		Eventually(standIn).Should(HaveField("OwnerReferences", HaveLen(2)))
		before, err := standIn()
		Expect(err).NotTo(HaveOccurred())
		a.approve(1)
		Eventually(a.settings).Should(HaveKeyWithValue("copy of v1", "v1"))
		Expect(standIn()).To(HaveField("UID", before.UID))
	})

	DescribeTable("is not pruned again, and is its tool's after a revert", func(isHelm, immutable bool, flags ...string) {
		sync := func(values string) {
			GinkgoHelper()
			args := []string{appName, pruningChart, "--set", fmt.Sprintf("immutable=%t,%s", immutable, values)}
			if isHelm {
				a.helm(append(append([]string{"upgrade", "--install"}, args...), flags...)...)
				return
			}
			manifests := a.helm(append([]string{"template"}, args...)...)
			Expect(a.kubectl(manifests, append([]string{"apply", "-n", a.namespace, "-f", "-"}, flags...)...)).NotTo(BeEmpty())
		}
		sync("version=v1")
		Eventually(a.pods).Should(Equal(census{"v1": 2}))
		a.guard(canary(steps))
		Eventually(a.settings).Should(HaveKey("copy of v1"))
		sync("version=v2")
		a.awaitPause(1)
		Eventually(a.settings).Should(HaveKey("stand-in v1"))
		stored := &corev1.ConfigMap{}
		read := func() *corev1.ConfigMap {
			Expect(a.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: "v1"}, stored)).To(Succeed())
			return stored
		}
		uid := read().UID
		Expect(stored).To(And(HaveField("Labels", Not(HaveKey("app.kubernetes.io/instance"))), HaveField("Annotations", Not(HaveKey("argocd.argoproj.io/tracking-id")))))
		sync("version=v2")
		Expect(read().UID).To(Equal(uid))

		// Other content is the hardest case for a server-side apply.
		sync("version=v1,setting=other")
		a.awaitEnd(false)
		Eventually(a.settings).Should(Equal(map[string]string{"v1": "other", "copy of v1": "other"}))
		Expect(read()).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Immutable", HaveValue(Equal(immutable))),
			HaveField("ManagedFields", Not(ContainElement(HaveField("Manager", HavePrefix("fleetroll")))))))
	},
		Entry("under Helm", true, true),
		Entry("under client-side Helm", nightly, true, false, "--server-side=false"),
		Entry("under kubectl", nightly, false, true, "--prune", "--all", "--prune-allowlist=core/v1/ConfigMap"),
	)
})

var _ = Describe("A pruned Secret", func() {
	It("is back only where the agent has the right, and its content stays in Secrets", func() {
		const password = "correct-horse"
		allowed, other := newApp(solo()), newApp(solo())
		Expect(allowed.kubectl("", "apply", "-n", allowed.namespace, "-f", "examples/gitops/keep-secrets.yaml")).NotTo(BeEmpty())
		secrets := func(a *app) []corev1.Secret {
			list := &corev1.SecretList{}
			Expect(a.List(ctx, list, client.InNamespace(a.namespace))).To(Succeed())
			return list.Items
		}
		for _, a := range []*app{other, allowed} {
			secret := fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: v1}, type: kubernetes.io/basic-auth, stringData: {password: %s}}", password)
			Expect(a.kubectl(secret, "apply", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty())
			a.deploy(2, func(deployment *appsv1.Deployment) {
				deployment.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "v1"}}}}
			})
			a.guard(canary("{replicas: 1, pause: {}}"))
		}
		Eventually(secrets).WithArguments(allowed).Should(HaveLen(2))
		for _, a := range []*app{other, allowed} {
			Expect(a.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: "v1"}})).To(Succeed())
			Expect(a.Patch(ctx, a.manifest(0), mergePatch("{spec: {template: {spec: {containers: [{name: app, image: %q}]}}}}", image("v2")))).To(Succeed())
			a.awaitPause(1)
		}
		Eventually(secrets).WithArguments(allowed).Should(ContainElement(And(
			HaveField("Name", "v1"), HaveField("Type", corev1.SecretTypeBasicAuth), HaveField("Annotations", BeEmpty()),
			HaveField("Data", HaveKeyWithValue("password", []byte(password))))))
		Expect(secrets(other)).To(BeEmpty())
		Expect(other.status()).To(haveCondition(rollouts.ConditionConfigMissing, metav1.ConditionUnknown))
		Expect(allowed.kubectl("", "get", "-n", allowed.namespace, "configmaps,rollouts,events,controllerrevisions", "-o", "yaml")).
			NotTo(Or(ContainSubstring(password), ContainSubstring(base64.StdEncoding.EncodeToString([]byte(password)))))

		allowed.approve(1)
		Eventually(secrets).WithArguments(allowed).Should(BeEmpty())
	})
})

var _ = Describe("A pruned ConfigMap, in a fleet,", onFleet, func() {
	It("is there for a rollback and for an undo", func() {
		s := newService()
		s.atOnce(func(a *app) {
			Expect(a.Create(ctx, a.settingsOf("v1"))).To(Succeed())
			a.deploy(2, func(deployment *appsv1.Deployment) {
				deployment.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "v1"}}}}
			})
		})
		s.adopt(canary("{replicas: 100%}"), "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}}, {name: regions, steps: [{replicas: 1, pause: {}}]}]")
		isBackOnV1 := func() {
			GinkgoHelper()
			Eventually(s.status).Should(And(HaveField("Phase", fleet.PhaseRolledBack), Not(haveCondition(fleet.ConditionConfigMissing, metav1.ConditionTrue))))
			Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
			s.atOnce(func(a *app) { Expect(a.settings()).To(HaveKeyWithValue("stand-in v1", "v1")) })
		}
		s.atOnce(func(a *app) { a.commitAndPrune(a.manifest(0), "v1", "v2") })
		s.awaitApproval("regions", 1)
		s.order("abort")
		isBackOnV1()

		s.order("retry")
		s.approve("regions", 1)
		s.awaitEnd("app:v2", fleet.PhaseHealthy)
		s.order("undo")
		isBackOnV1()
	})
})
