package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var _ = Describe("A write under the name of one of the agent's field managers", func() {
	It("is held, if its writer has no right on the Rollout", func() {
		a := newApp(solo())
		a.deploy(2)
		a.guard(canary("{replicas: 1}"))
		Expect(a.kubectl("", "create", "role", appName, "-n", a.namespace, "--verb", "get,patch", "--resource", "deployments")).NotTo(BeEmpty())
		Expect(a.kubectl("", "create", "rolebinding", appName, "-n", a.namespace, "--role", appName, "--user", "pipeline")).NotTo(BeEmpty())
		Eventually(a.kubectl).WithArguments("", "auth", "can-i", "patch", "deployments", "-n", a.namespace, "--as", "pipeline").Should(Equal("yes\n"))
		for _, manager := range []string{kube.EngineManager, kube.LinkManager, kube.SwapManager} {
			Expect(a.kubectl("", "set", "image", "deployment", appName, "app="+image("v2"), "-n", a.namespace,
				"--as", "pipeline", "--field-manager", manager, "--dry-run=server", "-o", "yaml")).To(ContainSubstring(rollouts.HoldAnnotation), manager)
		}
	})
})
