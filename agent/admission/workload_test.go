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
			g.Expect(s.withDefaults(g, admit(t, cluster, stored, complete(first)))).To(BeComparableTo(s.withDefaults(g, stored)), s.kind)
		}
	}
}

func TestAChangeAtZeroReplicas(t *testing.T) {
	for name, test := range map[string]struct {
		generation, before, after int64
		grant                     *rollouts.Grant
		isHeld                    bool
	}{
		"is held":                              {generation: 2, isHeld: true},
		"also with a scale-up in its write":    {generation: 2, after: 4, isHeld: true},
		"or a scale-down":                      {generation: 1, before: 4, isHeld: true},
		"but not if no revision has run":       {generation: 1, after: 4},
		"unless a fleet has to prove it first": {generation: 1, grant: &rollouts.Grant{}, isHeld: true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, s := range subjects {
				g, rollout, stored, written := NewWithT(t), s.rollout(), s.manifest(), s.manifest()
				rollout.Spec.Grant = test.grant
				kube.Fields{"metadata.generation": test.generation, "spec.replicas": test.before, "status": nil}.ApplyTo(stored)
				kube.Fields{"spec.replicas": test.after, "spec.template": podTemplate("v2")}.ApplyTo(written)

				record := hold.Of(admit(t, onlyRollouts{rollout}, stored, written))
				g.Expect(record != nil && record.FromIsStable).To(Equal(test.isHeld), s.kind)
			}
		})
	}
}
