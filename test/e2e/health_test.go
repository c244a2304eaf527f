package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

// These specs write what a kubelet would, to reach every kind and the fleet. test/pods has real crashes.

const lastWords = "DATABASE_URL is not set"

var _ = Describe("Pod health", func() {
	for _, s := range []subject{aDeployment, aDeployment.in(rollouts.StyleExtraCanary), aStatefulSet} {
		It("spares the pods of "+s.name+" while its old ones crash too, and then stops it", func() {
			w := newSpecimen(newApp(solo()), s)
			w.guard(s.rollout("{replicas: 1}, {replicas: 50%}"))
			w.setVersion("v2")
			w.awaitPause(1)

			w.restartPods("v1", 2)
			// The two revisions may come by different watches.
			Eventually(w.release).Should(HaveField("PodHealth.UsualRestarts", int32(2)))
			w.restartPods("v2", 2)
			w.sync()
			Expect(w.release().Failure).To(BeNil())

			w.restartPods("v2", 1)
			Eventually(w.status).Should(And(beStalledBy(rollouts.ReasonPodCrashing), mention(w.podOf("v2").Name, "42", lastWords)))
			Expect(w.pods()).To(Equal(s.at(nodesPerCluster, "v2", 1)))
		})
	}

	It("reads from Events why a StatefulSet cannot create its pod", func() {
		w := newSpecimen(newApp(solo()), aStatefulSet)
		w.guard(aStatefulSet.rollout("{replicas: 1}, {replicas: 50%}"))
		Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {template: {spec: {priorityClassName: absent}}}}"))).To(Succeed())
		Eventually(w.release).Should(And(mention("absent"), HaveField("PodHealth.CannotStartSince", Not(BeNil()))))
	})
})

var _ = Describe("Pod health in a fleet", onFleet, func() {
	It("rolls back a wave that has finished and waits for approval, once its pods are in a crash loop", func() {
		s := newService()
		s.deploy(2)
		s.adopt(canary("{replicas: 100%}"), "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}, pause: {}}, {name: rest}]")
		s.release("v2")
		Eventually(s.status).Should(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval))
		Expect(s.canary.pods()).To(Equal(census{"v2": 2}))

		s.canary.restartPods("v2", 2)
		s.canary.editPods("v2", func(status *corev1.PodStatus) {
			status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse}}
			status.ContainerStatuses[0].Ready = false
			status.ContainerStatuses[0].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		})
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Expect(s.status()).To(And(HaveField("Reason", fleet.ReasonClusterFailed), mention(lastWords)))
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
	})
})

// restartPods adds restarts to each pod of a version, which stays ready.
func (a *app) restartPods(version string, restarts int32) {
	GinkgoHelper()
	a.editPods(version, func(status *corev1.PodStatus) {
		status.ContainerStatuses[0].RestartCount += restarts
		status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{
			ExitCode: 42, Reason: "Error", Message: lastWords, StartedAt: metav1.Now(), FinishedAt: metav1.Now(),
		}
	})
}

func (a *app) editPods(version string, edit func(*corev1.PodStatus)) {
	GinkgoHelper()
	for _, pod := range a.podList().Items {
		if pod.Spec.Containers[0].Image != image(version) || pod.DeletionTimestamp != nil {
			continue
		}
		Expect(client.IgnoreNotFound(conflict.Retry(func() error {
			if err := a.Get(ctx, client.ObjectKeyFromObject(&pod), &pod); err != nil {
				return err
			}
			edit(&pod.Status)
			return a.Status().Update(ctx, &pod)
		}))).To(Succeed())
	}
}
