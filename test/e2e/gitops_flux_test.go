package e2e

import (
	"fmt"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/crds"
)

// fluxApply applies manifests with Flux's library. It returns a line for each object, which ends in what was done to it.
func (a *app) fluxApply(manifests string, flags ...string) ([]string, error) {
	program, err := checkout.Program("fluxapply", "tools")
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, program, append([]string{"-kubeconfig", a.Kubeconfig, "-namespace", a.namespace}, flags...)...)
	command.Stdin = strings.NewReader(manifests)
	output, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n"), nil
}

// fluxApplyAndWait does so in the background, as a Kustomization with wait: true. Its timeout outlasts any Eventually.
func (a *app) fluxApplyAndWait(manifests string) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := a.fluxApply(manifests, "-wait=3m")
		ended <- err
	}()
	return ended
}

var _ = Describe("GitOps: Flux's library", func() {
	noDrift := HaveEach(HaveSuffix(" unchanged"))

	It("sees no drift in a routed step, and its wait ends with an abort and passes the fix", func() {
		a := newApp(solo())
		a.install(&crds.GatewayAPI)
		commit := func(version string) string {
			return toYAML(a.manifest(2, withLimits("1", "0"), withVersion(version))) + "---" + exposure + `---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata: {name: web}
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  ` + routedCanary(0, "{replicas: 1, traffic: 20%}")
		}
		Expect(a.fluxApply(commit("v1"), "-wait=1m")).To(HaveEach(HaveSuffix(" created")))

		waiting := a.fluxApplyAndWait(commit("v2"))
		a.awaitPause(1)
		Expect(a.fluxApply(commit("v2"))).To(noDrift)
		Expect(a.backends()).To(Equal("web=80 web-canary=20 "))
		Expect(waiting).NotTo(Receive())

		Expect(a.typed("abort")).NotTo(BeEmpty())
		Eventually(waiting).Should(Receive())
		Eventually(a.deployment).Should(HaveField("Spec.Paused", false))
		Eventually(a.status).Should(HaveField("Traffic", BeNil()))
		Expect(a.fluxApply(commit("v2"))).To(noDrift)
		Eventually(a.pods).Should(Equal(census{"v1": 2}))

		waiting = a.fluxApplyAndWait(commit("v3"))
		a.approve(1)
		Eventually(waiting).Should(Receive(Succeed()))
		Eventually(a.pods).Should(Equal(census{"v3": 2}))
	})

	It("sees no drift in a later wave's held workload, and its wait ends with the fleet's abort", onFleet, func() {
		s := newService()
		commit := func(a *app, version string) string {
			return toYAML(a.manifest(2, withLimits("1", "0"), withVersion(version)))
		}
		s.atOnce(func(a *app) { Expect(a.fluxApply(commit(a, "v1"), "-wait=1m")).To(HaveLen(1)) })
		s.adopt(canary(twoSteps), twoWaves)

		waiting := map[*app]<-chan error{}
		for _, a := range s.members() {
			waiting[a] = a.fluxApplyAndWait(commit(a, "v2"))
		}
		s.awaitApproval("canary", 1)
		for a, wait := range waiting {
			Eventually(a.deployment).Should(HaveField("Spec.Paused", true))
			Expect(a.fluxApply(commit(a, "v2"))).To(noDrift)
			Expect(wait).NotTo(Receive())
		}

		s.order("abort")
		s.awaitEnd("app:v2", fleet.PhaseRolledBack)
		for a, wait := range waiting {
			Eventually(wait).Should(Receive())
			Eventually(a.deployment).Should(HaveField("Spec.Paused", false))
			Expect(a.fluxApply(commit(a, "v2"))).To(noDrift)
		}
		Eventually(s.pods).Should(Equal(everywhere(census{"v1": 2})))
	})
})
