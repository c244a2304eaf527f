package admission

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// A later webhook, such as OpenKruise's for defaults, completes the template. So the
// first call holds it as a new one, and only the second knows it for the deferred one.
func TestADeferredTemplateThatALaterWebhookCompletesIsNotHeld(t *testing.T) {
	complete := func(object *unstructured.Unstructured) *unstructured.Unstructured {
		kube.Fields{"spec.template.spec.dnsPolicy": "ClusterFirst"}.ApplyTo(object)
		return object
	}
	for _, s := range subjects {
		for _, cluster := range []onlyRollouts{{s.rollout()}, nil} {
			g, stored, written := NewWithT(t), complete(s.manifest()), s.manifest()
			workload.Template(podTemplate("v2")).ApplyTo(written)
			kube.SetLabel(written, rollouts.WorkloadTypeLabel, "")
			hold.Defer(stored, hold.TemplateOf(complete(written.DeepCopy())))

			first := admit(t, cluster, stored, written)
			g.Expect(hold.Of(first) != nil).To(Equal(cluster != nil))
			g.Expect(admit(t, cluster, stored, complete(first))).To(BeComparableTo(stored), s.kind)
		}
	}
}
