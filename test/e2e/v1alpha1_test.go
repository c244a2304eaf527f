package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/admission/setup"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/internal/install"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const (
	alphaResource  = "rollouts.v1alpha1.rollouts.kruise.io"
	alphaPartition = v1alpha1.RollingStyleAnnotation + ": partition"
)

var _ = Describe("A v1alpha1 Rollout", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	It("runs the example, and shows its step in the columns", func() {
		kubectl := func(args ...string) (string, error) { return a.kubectl("", append(args, "-n", a.namespace)...) }
		Expect(kubectl("apply", "-f", "examples/rollouts/v1alpha1.yaml")).NotTo(ContainSubstring("Warning"))
		Eventually(a.pods).Should(Equal(census{"1.28": 5}))
		Eventually(kubectl).WithArguments("get", alphaResource).Should(MatchRegexp(`legacy +Healthy +3 +Completed`))

		Expect(kubectl("set", "image", "deployment/legacy", "app=nginx:1.29")).Error().NotTo(HaveOccurred())
		Eventually(kubectl).WithArguments("get", alphaResource).Should(
			MatchRegexp(`NAME +STATUS +CANARY_STEP +CANARY_STATE +MESSAGE +AGE\nlegacy +Progressing +1 +StepPaused +\S+ `))
		Expect(a.pods()).To(Equal(census{"1.28": 4, "1.29": 1}))
		Expect(kubectl("delete", alphaResource, "legacy")).To(warnOf("Deployment legacy"))
	})

	DescribeTable("can be applied again and again", func(flags ...string) {
		manifest := func(steps string) string {
			return alphaManifest(v1alpha1.RollingTypeAnnotation+": Partition", steps, "disabled: false", "rolloutID: first")
		}
		a.deploy(5)
		Expect(a.applyAlpha(manifest("{weight: 20}, {weight: 40, replicas: 2, pause: {}}"), flags...)).Error().NotTo(HaveOccurred())
		Expect(a.patchRollout("spec: {progressDeadlineSeconds: 600}")).To(Succeed())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		a.setVersion("v2")
		a.awaitPause(1)
		before := a.rollout()

		for range 3 {
			Expect(a.applyAlpha(manifest("{weight: 20}, {weight: 40, replicas: 2, pause: {}}"), flags...)).NotTo(ContainSubstring("configured"))
		}
		Expect(a.rollout()).To(And(HaveField("Generation", before.Generation), HaveField("Spec", before.Spec), HaveField("Annotations", before.Annotations)))
		Expect(a.release()).To(And(beAt(1, rollouts.StepPaused), HaveField("LastUpdateTime", before.Status.CanaryStatus.LastUpdateTime)))

		By("taking in an edit, even of the number of steps, and keeping what v1beta1 added")
		Expect(a.applyAlpha(manifest("{weight: 60}"), flags...)).Error().NotTo(HaveOccurred())
		Eventually(a.pods).Should(Equal(census{"v1": 2, "v2": 3}))
		Expect(a.rollout().Spec.ProgressDeadlineSeconds).To(HaveValue(BeEquivalentTo(600)))
	},
		Entry("client-side"),
		Entry("server-side", "--server-side"),
	)

	It("names the release by spec.rolloutID, unless the workload names it", func() {
		a.deploy(2)
		a.guardAlpha(alphaManifest(alphaPartition, "{replicas: 1}", "rolloutID: from-spec"))
		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.release().ObservedRolloutID).To(Equal("from-spec"))
		Expect(a.podLabels(rollouts.RolloutIDKey)).To(Equal(map[string]int{"": 1, "from-spec": 1}))

		Expect(a.Patch(ctx, a.manifest(0), mergePatch("metadata: {labels: {%s: from-label}}", rollouts.RolloutIDKey))).To(Succeed())
		Eventually(a.release).Should(HaveField("ObservedRolloutID", "from-label"))
	})

	It("does not bring back what v1beta1 has changed since it was written", func() {
		Expect(a.Create(ctx, a.rolloutManifest(canary("{replicas: 1, matches: [{path: {value: /old}}]}", "onDelete: Hold")))).To(Succeed())
		Expect(a.Patch(ctx, a.alpha(), mergePatch("spec: {strategy: {paused: true}}"))).To(Succeed())
		Expect(a.rollout().Spec).To(And(HaveField("OnDelete", rollouts.DeletePolicyHold), HaveField("Strategy.Canary.Steps", ConsistOf(
			HaveField("Matches", ConsistOf(HaveField("Path.Value", "/old")))))))

		Expect(a.patchRollout("spec: {onDelete: null, strategy: {canary: {steps: [{replicas: 1, matches: [{}]}]}}}")).To(Succeed())
		edited := a.rollout().Spec
		Expect(a.Patch(ctx, a.alpha(), mergePatch("spec: {strategy: {paused: false}}"))).To(Succeed())
		edited.Strategy.Paused = false
		Expect(a.rollout().Spec).To(Equal(edited))
	})

	DescribeTable("is refused in its own terms", func(manifest, cause string) {
		Expect(a.applyAlpha(manifest)).Error().To(exitWith(1, "is invalid", cause))
	},
		Entry("with a weight out of range", alphaManifest(alphaPartition, "{weight: 101}"), "spec.strategy.canary.steps[0].weight: Invalid value: 101"),
		Entry("with falling lone weights", alphaManifest(alphaPartition, "{weight: 20}, {weight: 10}"), "spec.strategy.canary.steps[1].weight: Invalid value: 10"),
		Entry("with 51 steps", alphaManifest(alphaPartition, strings.Repeat("{weight: 1},", 51)), "steps: Too many: 51"),
		Entry("with an unknown style", alphaManifest(v1alpha1.RollingStyleAnnotation+": fast", "{weight: 1}"), `rolling-style]: Unsupported value: "fast"`),
		Entry("past the partition limit", alphaManifest(alphaPartition, "{weight: 10, replicas: 60%}"), `steps[0].replicas: Invalid value: "60%"`),
		Entry("with a workload that has no name", strings.Replace(alphaManifest(alphaPartition, "{weight: 1}"), "Deployment, name: web", "Deployment, name: ''", 1),
			"spec.objectRef.workloadRef.name: Required"),
		Entry("with an annotation that v1beta1 could not decode",
			alphaManifest(alphaPartition+", "+v1alpha1.SpecAnnotation+`: '{"rest": {"progressDeadlineSeconds": "soon"}}'`, "{weight: 1}"), v1alpha1.SpecAnnotation),
		Entry("with an annotation that breaks the schema of v1beta1",
			alphaManifest(alphaPartition+", "+v1alpha1.SpecAnnotation+`: '{"rest": {"onDelete": "Never"}}'`, "{weight: 1}"), "spec.onDelete"),
	)

	It("keeps its style and its workload in flight", func() {
		a.deploy(2)
		a.guardAlpha(alphaManifest(alphaPartition, "{replicas: 1}"))
		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.Patch(ctx, a.alpha(), mergePatch("metadata: {annotations: {%s: canary}}", v1alpha1.RollingStyleAnnotation))).To(
			beRefusedAt("metadata.annotations[rollouts.kruise.io/rolling-style]", field.ErrorTypeForbidden))
		Expect(a.Patch(ctx, a.alpha(), mergePatch("spec: {objectRef: {workloadRef: {name: other}}}"))).To(
			beRefusedAt("spec.objectRef.workloadRef", field.ErrorTypeForbidden))
	})

	It("may pass the partition limit by a lone weight, which v1beta1 may keep but not write", func() {
		Expect(a.Create(ctx, a.rolloutManifest(canary("{traffic: 80%}")))).To(beRefused("spec.strategy.canary.steps[0]", "50%"))
		Expect(a.applyAlpha(alphaManifest(alphaPartition, "{weight: 80}"))).To(warnOf("spec.strategy.canary.steps[0].weight"))
		Expect(a.patchRollout("spec: {strategy: {paused: true}}")).To(Succeed())
	})

	It("follows the agent's --partition-percent-limit", func() {
		a.restartWith(func(options *programs.Options) { options.Flags = []string{"--partition-percent-limit=80"} })
		Expect(a.applyAlpha(alphaManifest(alphaPartition, "{weight: 10, replicas: 81%}"))).Error().To(exitWith(1, "steps[0].replicas", "80%"))
		Expect(a.Create(ctx, a.rolloutManifest(canary("{traffic: 80%}")))).To(Succeed())
	})

	It("keeps the running agent's conversion webhook when another copy installs", func() {
		conversion := func() (string, error) {
			return a.kubectl("", "get", "crd", "rollouts.rollouts.kruise.io", "-o", "jsonpath={.spec.conversion}")
		}
		registered, err := conversion()
		Expect(registered, err).To(ContainSubstring("caBundle"))
		standby, err := setup.NewServer(setup.Address{URL: "https://127.0.0.1:1"})
		Expect(err).NotTo(HaveOccurred())
		Expect(install.Apply(ctx, a.WithWatch, config.Agent, install.WithConversion(standby.Conversion()))).To(Succeed())
		Expect(conversion()).To(Equal(registered))
	})

	It("keeps the owners of its fields when the agent returns to work that was waiting", func() {
		Expect(a.applyAlpha(alphaManifest(alphaPartition, "{weight: 20}"), "--server-side")).Error().NotTo(HaveOccurred())
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseInitial))
		restart := a.crash()
		a.deploy(1)
		restart()
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Expect(a.rollout().ManagedFields).To(ContainElement(HaveField("Manager", "kubectl")))
	})

	It("is in nobody's way while the agent is down, and is served again after a start with --install", func() {
		a.applyAlphaAlone()
		doomed := newApp(a.site)
		doomed.applyAlphaAlone()
		owner := &corev1.ConfigMap{ObjectMeta: a.meta()}
		Expect(a.Create(ctx, owner)).To(Succeed())

		a.server.Kill()
		DeferCleanup(func() {
			if CurrentSpecReport().Failed() {
				Expect(a.server.Restart(ctx)).To(Succeed())
			}
		})
		Expect(a.kubectl("", "get", "rollouts", "-n", a.namespace)).To(ContainSubstring(appName))
		Expect(a.Status().Patch(ctx, a.rollout(), mergePatch("status: {message: written}"))).To(Succeed())

		By("letting the garbage collector and the namespace controller delete it")
		Expect(a.patchRollout("metadata: {finalizers: null, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s}]}", owner.Name, owner.UID)).To(Succeed())
		Expect(doomed.patchRollout("metadata: {finalizers: null}")).To(Succeed())
		Expect(a.Delete(ctx, owner)).To(Succeed())
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: doomed.namespace}}
		Expect(a.Delete(ctx, namespace)).To(Succeed())
		Eventually(func() error { return a.Get(ctx, a.key(), &rollouts.Rollout{}) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Eventually(func() error { return a.Get(ctx, client.ObjectKeyFromObject(namespace), namespace) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))

		a.restartWith(func(options *programs.Options) { options.Install, options.Kubeconfig = true, a.Kubeconfig })
		a.applyAlphaAlone()
		Expect(a.alpha().Object).To(HaveKeyWithValue("spec", HaveKey("objectRef")))
	})
})

// alphaManifest returns the YAML of a v1alpha1 Rollout for the Deployment, with any further lines of its spec.
func alphaManifest(annotations, steps string, lines ...string) string {
	return fmt.Sprintf(`
apiVersion: rollouts.kruise.io/v1alpha1
kind: Rollout
metadata: {name: %[1]s, annotations: {%[2]s}}
spec:
  objectRef: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}}
  strategy: {canary: {steps: [%[3]s]}}
  %[4]s`, appName, annotations, steps, strings.Join(lines, "\n  "))
}

// applyAlpha returns all that kubectl printed.
func (a *app) applyAlpha(manifest string, flags ...string) (string, error) {
	GinkgoHelper()
	return a.kubectl(manifest, append([]string{"apply", "-n", a.namespace, "-f", "-"}, flags...)...)
}

// guardAlpha applies a Rollout, and waits until it holds changes.
func (a *app) guardAlpha(manifest string) {
	GinkgoHelper()
	Expect(a.applyAlpha(manifest)).Error().NotTo(HaveOccurred())
	Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
}

// applyAlphaAlone applies a Rollout that has no workload, and waits until the agent has seen it.
func (a *app) applyAlphaAlone() {
	GinkgoHelper()
	Expect(a.applyAlpha(alphaManifest(alphaPartition, "{weight: 20}"))).Error().NotTo(HaveOccurred())
	Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseInitial))
}

// alpha reads the Rollout in v1alpha1.
func (a *app) alpha() *unstructured.Unstructured {
	GinkgoHelper()
	rollout := &unstructured.Unstructured{}
	rollout.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("Rollout"))
	Expect(a.Get(ctx, a.key(), rollout)).To(Succeed())
	return rollout
}

// restartWith runs the site's server with other options until the spec ends.
func (s *site) restartWith(edit func(*programs.Options)) {
	GinkgoHelper()
	usual := s.server.Options
	DeferCleanup(func() {
		s.server.Options = usual
		Expect(s.server.Restart(ctx)).To(Succeed())
	})
	edit(&s.server.Options)
	Expect(s.server.Restart(ctx)).To(Succeed())
}
