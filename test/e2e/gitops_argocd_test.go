package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/argocd"
)

// console is Argo CD's view of the spec's object of a kind.
type console struct {
	*app
	kind schema.GroupVersionKind
}

func (c console) live() *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(c.kind)
	Expect(c.Get(ctx, c.key(), object)).To(Succeed())
	return object
}

func (c console) shows(health string) {
	GinkgoHelper()
	Eventually(func() (argocd.Health, error) { return argocd.HealthOf(c.live()) }).Should(HaveField("Status", health))
}

// click waits until an action is offered, and writes its result as Argo CD's server does.
func (c console) click(action string) {
	GinkgoHelper()
	var live *unstructured.Unstructured
	Eventually(func() ([]string, error) {
		live = c.live()
		return argocd.Offered(live)
	}).Should(ContainElement(action))
	impacts, err := argocd.Act(live, action)
	Expect(impacts, err).To(HaveLen(1))
	result := &unstructured.Unstructured{Object: impacts[0].Resource}
	if impacts[0].Operation == "create" {
		Eventually(c.kubectl).WithArguments(toYAML(result), "create", "--as=system:serviceaccount:argocd:argocd-server", "-f", "-").Should(ContainSubstring("created"))
		return
	}
	patch, err := client.MergeFrom(live).Data(result)
	Expect(err).NotTo(HaveOccurred())
	Expect(c.Patch(ctx, live, mergePatch("%s", patch))).To(Succeed())
	Expect(c.Status().Patch(ctx, live, mergePatch("%s", patch))).To(Succeed())
}

var _ = Describe("GitOps: Argo CD shows and steers", onFleet, func() {
	It("a FleetRollout", func() {
		s := newService()
		Expect(s.hub.kubectl("", "apply", "-f", "config/argocd/rbac.yaml")).NotTo(BeEmpty())
		argo := console{s.hub, fleet.GroupVersion.WithKind("FleetRollout")}
		s.canary.deploy(2)
		s.adopt(canary(twoSteps), "clusterSelector: {matchLabels: {tier: canary}}")
		argo.shows("Healthy")
		s.canary.setVersion("v2")
		argo.shows("Suspended")
		argo.click("abort")
		s.awaitEnd("app:v2", fleet.PhaseRolledBack)
		argo.shows("Degraded")
		argo.click("retry")
		s.awaitApproval("all", 1)
		argo.click("pause")
		argo.click("resume")
		argo.click("approve")
		argo.shows("Healthy")
		Expect(s.canary.pods()).To(Equal(census{"v2": 2}))
		argo.click("undo")
		Eventually(s.status).Should(And(beIn(fleet.PhaseRolledBack, fleet.ReasonUndone), mention("argocd-server")))
		Expect(s.canary.pods()).To(Equal(census{"v1": 2}))
	})

	It("a Rollout", func() {
		a := newApp(theFleet().us)
		argo := console{a, rollouts.GroupVersion.WithKind("Rollout")}
		a.deploy(2)
		a.guard(canary(twoSteps))
		argo.shows("Healthy")
		argo.click("pause")
		a.setVersion("v2")
		argo.shows("Suspended")
		Expect(a.pods()).To(Equal(census{"v1": 2}))
		argo.click("resume")
		a.awaitPause(1)
		argo.click("abort")
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		argo.shows("Degraded")
		argo.click("retry")
		argo.click("approve")
		argo.shows("Healthy")
		Expect(a.pods()).To(Equal(census{"v2": 2}))
	})
})
