package gitops

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestARevertAndAFixFollowAnAbort(t *testing.T) {
	aloneAndInFleet(t, append([]setup{serverSideHook}, waitingTools...), func(s *shop) {
		s.open(onePodFirst)
		s.commit("v2")
		s.awaitPause("v2")
		s.Expect(s.first.pods()).To(HaveKeyWithValue("v2", 1))
		// Helm does not wait for a paused Deployment.
		if _, isHelm := s.tool.(helmRelease); !isHelm {
			s.awaitTools(And(HaveField("Begun", true), HaveField("Ended", false)))
		}
		s.order("abort")
		s.awaitPods("v1")
		s.awaitTools(HaveField("Ended", true))

		pods := record[*corev1.Pod](s.first, &corev1.PodList{})
		s.commit("v1")
		s.awaitRest("v1")
		s.Expect(pods()).To(HaveLen(replicas), "the revert changes no pod")

		s.commit("v3")
		s.awaitPause("v3")
		s.order("abort")
		s.commit("v4")
		s.awaitPause("v4")
		s.order("approve")
		s.awaitRest("v4")
	})
}

func TestASecondCommitReachesAClusterThatHasNotBegun(t *testing.T) {
	withEach(t, waitingTools, func(t *testing.T, with setup) { //nolint:thelper // It is the test.
		s := newFleetShop(t, with)
		s.open("strategy: {canary: {steps: [{replicas: 100%}]}}", "pause: {}")
		last := s.members[1]
		pods := record[*corev1.Pod](last, &corev1.PodList{})
		s.commit("v2")
		s.awaitPause("v2")
		s.commit("v3")
		s.awaitPause("v3")
		s.Expect(last.pods()).To(Equal(census{"v1": replicas}))
		s.order("approve")
		s.awaitRest("v3")
		s.Expect(pods()).To(HaveEach(WithTransform(versionOf, BeElementOf("v1", "v3"))))

		s.Eventually(s.fleetStatus).Should(HaveField("Phase", fleet.PhaseHealthy))
		s.order("undo")
		s.awaitPods("v1")
		s.commit("v1")
		s.awaitRest("v1")
	})
}

func TestAFixFollowsAFailureWithNoAbort(t *testing.T) {
	withEach(t, waitingTools, func(t *testing.T, with setup) { //nolint:thelper // It is the test.
		s := newShop(t, with)
		s.open(onePodFirst + ", progressDeadlineSeconds: 20")
		s.commit("broken")
		s.Eventually(s.first.rolloutStatus).Should(HaveField("Conditions", ContainElement(HaveField("Reason", rollouts.ReasonDeadlineExceeded))))
		s.commit("v3")
		s.awaitPause("v3")
		s.order("approve")
		s.awaitRest("v3")
	})
}

// Argo CD's own check of a Rollout fails without canaryStatus, and Argo CD then syncs nothing of the Application.
func TestARevertEndsAWaitingStep(t *testing.T) {
	t.Parallel()
	for name, strategy := range map[string]string{"Canary": onePodFirst, "BlueGreen": blueGreen} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, plainArgoCD)
			s.open(strategy)
			s.commit("v2")
			s.awaitPause("v2")
			s.awaitTools(HaveField("Health", "Suspended"))
			s.commit("v1")
			s.awaitRest("v1")
		})
	}
}

func TestAWrongWorkloadRefCanBeFixed(t *testing.T) {
	t.Parallel()
	s := newShop(t, plainArgoCD)
	right := fmt.Sprintf(rolloutSpec, onePodFirst)
	s.Rollout = strings.Replace(right, "name: shop", "name: shpo", 1)
	s.write("v1")
	s.tool.follow(s.first, s.git)
	s.Eventually(s.first.rolloutStatus).Should(HaveField("Phase", rollouts.PhaseInitial))
	s.awaitTools(HaveField("Ended", true))
	s.Rollout = right
	s.commit("v1")
	s.awaitRest("v1")
}

func TestBlueGreenEndsASync(t *testing.T) {
	t.Parallel()
	s := newShop(t, postSyncHook)
	s.open(blueGreen)
	s.commit("v2")
	s.awaitPause("v2")
	s.commit("v3")
	s.order("abort")
	s.awaitPause("v3")
	s.order("approve")
	s.awaitRest("v3")
}

func TestAPrunedConfigMapBlocksNoAbort(t *testing.T) {
	aloneAndInFleet(t, []setup{postSyncHook, fluxKustomize, fluxHelm}, func(s *shop) {
		s.HashedConfig = true
		s.open(onePodFirst)
		s.commit("v2")
		s.awaitPause("v2")
		s.order("abort")
		s.awaitPods("v1")
		s.awaitTools(HaveField("Ended", true))
		// Simulated kubelets start a pod without its ConfigMap.
		for _, member := range s.members {
			s.Eventually(member.configMap).WithArguments("settings-v1").Should(HaveKeyWithValue("VERSION", "v1"))
		}
		s.commit("v1")
		s.awaitRest("v1")
		s.Expect(s.first.configMap("settings-v1")).To(HaveKeyWithValue("VERSION", "v1"))

		s.commit("v3")
		s.awaitPause("v3")
		s.order("approve")
		s.awaitRest("v3")
	})
}

func TestTheShippedHealthChecksStopTheHookOfAnAbortedCommit(t *testing.T) {
	customized := postSyncHook
	customized.tool = application{installation: customizedArgoCD, policy: "retry: {limit: 5, refresh: true}"}
	aloneAndInFleet(t, []setup{customized}, func(s *shop) {
		s.open(onePodFirst)
		hooks := record[*corev1.ConfigMap](s.first, &corev1.ConfigMapList{})
		s.commit("v2")
		s.awaitPause("v2")
		s.awaitTools(HaveField("Health", "Suspended"))
		s.order("abort")
		s.awaitPods("v1")
		s.awaitTools(HaveField("Health", "Degraded"))
		s.commit("v3")
		s.awaitPause("v3")
		s.order("approve")
		s.awaitRest("v3")
		s.Expect(hooks()).NotTo(ContainElement(HaveField("Data", HaveKeyWithValue("version", "v2"))))
	})
}
