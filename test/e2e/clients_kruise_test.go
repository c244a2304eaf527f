package e2e

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("kubectl-kruise", func() {
	var a *app
	BeforeEach(func() {
		a = newApp(solo())
		a.deploy(5)
	})

	It("describes, pauses, resumes and approves", func() {
		a.guard(canary("{replicas: 1}, {replicas: 3}, {replicas: 100%}"))
		Expect(a.status().CanaryStatus).NotTo(BeNil(), "describe crashes without a sub-status")
		a.setVersion("v2")
		a.awaitPause(1)
		Expect(a.describedPods()).To(Equal(census{"v2": 1}))

		Expect(a.patchRollout("spec: {strategy: {paused: true}}")).To(Succeed())
		Eventually(a.status).Should(bePausedBySpec())
		a.approve(1)
		a.sync()
		Expect(a.release().CurrentStepIndex).To(BeEquivalentTo(1))
		Consistently(a.pods).Should(Equal(census{"v1": 4, "v2": 1}))

		Expect(a.patchRollout("spec: {strategy: {paused: false}}")).To(Succeed())
		a.awaitPause(2)
		Expect(a.describedPods()).To(Equal(census{"v2": 2}))
	})

	It("goes back a step with undo --fast", func() {
		a.guard(canary("{replicas: 1, pause: {duration: 0}}, {replicas: 2}, {replicas: 3, traffic: 50%}"))
		a.setVersion("v2")
		a.approve(2)
		a.awaitPause(3)

		Expect(a.status().CurrentStepIndex).To(BeEquivalentTo(3))
		a.patchRelease("nextStepIndex: 2")
		a.awaitPause(2)
		Expect(a.pods()).To(Equal(census{"v1": 2, "v2": 3}))
	})

	DescribeTable("undoes a release in flight", func(spec string) {
		a.guard(spec)
		a.setVersion("v2")
		a.awaitPause(1)

		a.kruiseUndo()
		a.awaitEnd(false)
		Eventually(a.pods).Should(Equal(census{"v1": 5}))
		Expect(a.deployment().Spec).To(And(HaveField("Paused", false), HaveField("Strategy.Type", appsv1.RollingUpdateDeploymentStrategyType)))
	},
		Entry("in the partition style", canary("{replicas: 2}")),
		Entry("with an extra canary", "strategy: {canary: {enableExtraWorkloadForCanary: true, steps: [{replicas: 2}]}}"),
		Entry("in blue-green", "strategy: {blueGreen: {steps: [{replicas: 2}]}}"),
	)
})

// describedPods counts the pods that `describe rollout` lists for the current step.
func (a *app) describedPods() census {
	GinkgoHelper()
	release, pods := a.release(), &corev1.PodList{}
	Expect(a.List(ctx, pods, client.InNamespace(a.namespace), client.MatchingLabels{
		appsv1.DefaultDeploymentUniqueLabelKey: release.PodTemplateHash,
		rollouts.BatchIDLabel:                  strconv.Itoa(int(release.CurrentStepIndex)),
	})).To(Succeed())
	return takeCensus(pods.Items)
}

// kruiseUndo is `rollout undo rollout/web`: it restores the template and the annotations of a ReplicaSet.
func (a *app) kruiseUndo() {
	GinkgoHelper()
	deployment, list := a.deployment(), &appsv1.ReplicaSetList{}
	Expect(a.List(ctx, list, client.InNamespace(a.namespace))).To(Succeed())
	history := slices.DeleteFunc(list.Items, func(set appsv1.ReplicaSet) bool { return !metav1.IsControlledBy(&set, deployment) })
	revision := func(set appsv1.ReplicaSet) int {
		number, err := strconv.Atoi(set.Annotations["deployment.kubernetes.io/revision"])
		Expect(err).NotTo(HaveOccurred())
		return number
	}
	slices.SortFunc(history, func(x, y appsv1.ReplicaSet) int { return cmp.Compare(revision(y), revision(x)) })
	for i := range history {
		delete(history[i].Spec.Template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	}

	extraCanary := deployment.Spec.Paused && metav1.HasAnnotation(deployment.ObjectMeta, rollouts.InProgressAnnotation) &&
		!metav1.HasAnnotation(deployment.ObjectMeta, rollouts.DeploymentStrategyAnnotation)
	if !extraCanary || equality.Semantic.DeepEqual(history[0].Spec.Template, deployment.Spec.Template) {
		history = history[1:]
	}
	Expect(history).NotTo(BeEmpty(), "there is no revision to roll back to")

	spared := func(key string) bool {
		return strings.Contains(key, "kubernetes.io/") || strings.Contains(key, rollouts.KeyPrefix)
	}
	a.editDeployment(func(deployment *appsv1.Deployment) {
		deployment.Spec.Template = history[0].Spec.Template
		maps.DeleteFunc(deployment.Annotations, func(key, _ string) bool { return !spared(key) })
		for key, value := range history[0].Annotations {
			if !spared(key) {
				deployment.Annotations[key] = value
			}
		}
	})
}
