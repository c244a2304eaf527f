package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

// velaRollout is a v1alpha1 Rollout as an older typed client knows it. Writing it back drops all else.
type velaRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ObjectRef struct {
			WorkloadRef map[string]string `json:"workloadRef"`
		} `json:"objectRef"`
		Strategy struct {
			Paused bool `json:"paused,omitempty"`
			Canary struct {
				Steps []velaStep `json:"steps"`
			} `json:"canary"`
		} `json:"strategy"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64            `json:"observedGeneration"`
		Phase              string           `json:"phase"`
		Message            string           `json:"message"`
		Conditions         []map[string]any `json:"conditions"`
		CanaryStatus       struct {
			CurrentStepIndex    int32        `json:"currentStepIndex"`
			NextStepIndex       int32        `json:"nextStepIndex"`
			CurrentStepState    string       `json:"currentStepState"`
			CanaryRevision      string       `json:"canaryRevision"`
			CanaryReplicas      int32        `json:"canaryReplicas"`
			CanaryReadyReplicas int32        `json:"canaryReadyReplicas"`
			PodTemplateHash     string       `json:"podTemplateHash"`
			RolloutHash         string       `json:"rolloutHash"`
			LastUpdateTime      *metav1.Time `json:"lastUpdateTime"`
		} `json:"canaryStatus"`
	} `json:"status"`
}

type velaStep struct {
	Weight   *int32              `json:"weight,omitempty"`
	Replicas *intstr.IntOrString `json:"replicas,omitempty"`
	Matches  []struct {
		Headers []map[string]string `json:"headers,omitempty"`
	} `json:"matches,omitempty"`
	Pause struct {
		Duration *int32 `json:"duration,omitempty"`
	} `json:"pause"`
}

var _ = Describe("KubeVela", func() {
	var a *app
	BeforeEach(func() { a = newApp(solo()) })

	It("drives canary-deploy by editing the weight of a single step", func() {
		deployStep := func(weight int32, pause string) {
			GinkgoHelper()
			Expect(a.applyAlpha(alphaManifest(alphaPartition, fmt.Sprintf("{weight: %d, pause: {%s}}", weight, pause)))).Error().NotTo(HaveOccurred())
			Expect(a.vela().Spec.Strategy.Canary.Steps).To(ConsistOf(HaveField("Weight", HaveValue(Equal(weight)))))
		}
		deployStep(20, "")
		a.deploy(10)
		Eventually(a.vela).Should(HaveField("Status.Phase", "Healthy"))

		a.setVersion("v2")
		Eventually(a.vela).Should(HaveField("Status.CanaryStatus.CurrentStepState", "StepPaused"))
		Expect(a.pods()).To(Equal(census{"v1": 8, "v2": 2}))

		By("leaving StepPaused while the wider step is not ready")
		uncordon := a.cordon()
		deployStep(50, "")
		Eventually(a.vela).Should(HaveField("Status.CanaryStatus.CurrentStepState", "StepUpgrade"))
		uncordon()
		Eventually(a.vela).Should(HaveField("Status.CanaryStatus.CurrentStepState", "StepPaused"))
		Expect(a.pods()).To(Equal(census{"v1": 5, "v2": 5}))

		deployStep(100, "duration: 0")
		a.awaitEnd(true)
		Expect(a.vela().Status).To(And(HaveField("Phase", "Healthy"), HaveField("CanaryStatus.CurrentStepState", "Completed")))
		Expect(a.pods()).To(Equal(census{"v2": 10}))
	})

	It("gets an extra canary when it names no style", func() {
		a.deploy(5)
		a.guardAlpha(alphaManifest("", "{weight: 60}"))
		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.pods()).To(Equal(census{"v1": 5, "v2": 3}))

		a.velaResume()
		a.awaitEnd(true)
		Eventually(a.pods).Should(Equal(census{"v2": 5}))
	})

	It("suspends and resumes a blue-green Rollout, which stays one", func() {
		a.deploy(4)
		a.guard("strategy: {blueGreen: {steps: [{replicas: 50%, traffic: 0%}, {replicas: 100%}]}}")
		a.setVersion("v2")
		a.awaitPause(1)
		spec := a.rollout().Spec
		Expect(a.kubectl("", "get", alphaResource, "-n", a.namespace)).To(MatchRegexp(`Progressing +1 +StepPaused`))

		a.velaPause(true)
		a.velaResume()
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v1": 4, "v2": 4}))
		Expect(a.rollout()).To(And(HaveField("Spec", spec), HaveField("Status.CanaryStatus", BeNil())))
	})

	It("frees the paused step by raising stepPartition", func() {
		a.deploy(5)
		a.guardAlpha(alphaManifest(alphaPartition, "{replicas: 1, pause: {duration: 0}}, {replicas: 2}, {replicas: 3}"))
		a.setVersion("v2")
		a.awaitPause(2)

		Expect(a.applyAlpha(alphaManifest(alphaPartition,
			"{replicas: 1, pause: {duration: 0}}, {replicas: 2, pause: {duration: 0}}, {replicas: 3}"))).Error().NotTo(HaveOccurred())
		a.awaitPause(3)
		Expect(a.pods()).To(Equal(census{"v1": 2, "v2": 3}))
	})

	It("suspends, resumes and rolls back with whole writes, and loses nothing that it does not know", func() {
		a.deploy(5)
		a.guard(canary("{replicas: 1, matches: [{path: {value: /new}, queryParams: [{name: beta, value: 'yes'}]}]}, {traffic: 40%}, {replicas: 100%}",
			"progressDeadlineSeconds: 600", "onFailure: Rollback"))
		a.setVersion("v2")
		a.awaitPause(1)
		spec := a.rollout().Spec

		a.velaPause(true)
		Eventually(a.status).Should(bePausedBySpec())
		before := a.status()
		written := a.velaWriteStatus(func(*velaRollout) {})
		Expect(written.Object["status"]).To(And(
			HaveKeyWithValue("currentStepState", BeEquivalentTo(before.CurrentStepState)),
			HaveKeyWithValue("canaryStatus", HaveKeyWithValue("releasedReplicas", BeEquivalentTo(1)))))

		a.velaResume()
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v1": 3, "v2": 2}))
		Expect(a.rollout().Spec).To(Equal(spec))

		a.velaPause(true)
		a.velaPause(false)
		a.setVersion("v1")
		a.awaitEnd(false)
		Eventually(a.pods).Should(Equal(census{"v1": 5}))
	})
})

func (a *app) vela() *velaRollout {
	GinkgoHelper()
	rollout := &velaRollout{}
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(a.alpha().Object, rollout)).To(Succeed())
	return rollout
}

// velaWrite reads the Rollout into its struct, edits that, writes it whole, and returns the answer.
func (a *app) velaWrite(edit func(*velaRollout), write func(*unstructured.Unstructured) error) *unstructured.Unstructured {
	GinkgoHelper()
	written := &unstructured.Unstructured{}
	Expect(conflict.Retry(func() (err error) {
		rollout := a.vela()
		edit(rollout)
		if written.Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(rollout); err != nil {
			return err
		}
		return write(written)
	})).To(Succeed())
	return written
}

func (a *app) velaWriteStatus(edit func(*velaRollout)) *unstructured.Unstructured {
	GinkgoHelper()
	return a.velaWrite(edit, func(rollout *unstructured.Unstructured) error { return a.Status().Update(ctx, rollout) })
}

func (a *app) velaPause(paused bool) {
	GinkgoHelper()
	a.velaWrite(func(rollout *velaRollout) { rollout.Spec.Strategy.Paused = paused },
		func(rollout *unstructured.Unstructured) error { return a.Update(ctx, rollout) })
}

// velaResume is `vela workflow resume`.
func (a *app) velaResume() {
	GinkgoHelper()
	a.velaPause(false)
	a.velaWriteStatus(func(rollout *velaRollout) {
		release := &rollout.Status.CanaryStatus
		Expect(release.CurrentStepState).To(BeEquivalentTo(rollouts.StepPaused))
		release.CurrentStepState, release.NextStepIndex = string(rollouts.StepReady), 0
	})
}
