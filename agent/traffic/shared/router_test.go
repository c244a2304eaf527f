package shared

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
)

func TestRolloutsSide(t *testing.T) {
	const (
		healthy, progressing = v1alpha1.TrafficRoutingHealthy, v1alpha1.TrafficRoutingProgressing

		applying  = "waits for TrafficRouting lane to apply its strategy"
		restoring = "waits for TrafficRouting lane to restore its routes"
	)
	ready := func(r *v1alpha1.TrafficRouting) {
		r.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue}}
	}
	edited := func(r *v1alpha1.TrafficRouting) { r.Generation++ }
	outcome := func(g Gomega, routing *v1alpha1.TrafficRouting, use bool) string {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(routing)
		g.Expect(err).NotTo(HaveOccurred())
		switch change, err := plan(&unstructured.Unstructured{Object: content}, finalizerOf("a"), use); {
		case err != nil:
			return err.Error()
		case len(change.Writes) > 0:
			return "writes " + strings.ReplaceAll(strings.Join(change.Writes[0].After.GetFinalizers(), ","), v1alpha1.ProgressingFinalizerPrefix, "")
		case change.Pending != "":
			return "waits for " + change.Pending
		default:
			return "done"
		}
	}
	for name, c := range map[string]struct {
		routing          *v1alpha1.TrafficRouting
		joining, leaving string
	}{
		"new":                     {newRouting(""), "TrafficRouting lane is not yet Healthy", "done"},
		"unused":                  {newRouting(healthy, ready), "writes a", "done"},
		"just joined":             {newRouting(healthy, ready, usedBy("a")), applying, "writes "},
		"being applied":           {newRouting(progressing, usedBy("a")), applying, "writes "},
		"in effect":               {newRouting(progressing, ready, usedBy("a"), usedBy("b")), "done", "writes b"},
		"edited since":            {newRouting(progressing, ready, usedBy("a"), edited), applying, "writes "},
		"used by another":         {newRouting(progressing, ready, usedBy("b")), "writes b,a", "done"},
		"just left by the last":   {newRouting(progressing, ready, withRouted(web)), "writes a", restoring},
		"being restored":          {newRouting(v1alpha1.TrafficRoutingFinalizing, withRouted(web)), "TrafficRouting lane is still restoring its routes after an earlier release", restoring},
		"deleted while in use":    {newRouting(progressing, usedBy("b"), withRouted(web), deleted), "TrafficRouting lane is being deleted", restoring},
		"deleted and handed back": {newRouting(v1alpha1.TrafficRoutingTerminating, usedBy("b"), deleted), "TrafficRouting lane is being deleted", "done"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(outcome(g, c.routing, true)).To(Equal(c.joining))
			g.Expect(outcome(g, c.routing, false)).To(Equal(c.leaving))
		})
	}
}

func TestLongNamesGiveValidAndDistinctFinalizers(t *testing.T) {
	g, longest := NewWithT(t), strings.Repeat("a", maxFinalizerName)
	g.Expect(finalizerOf(longest)).To(Equal("progressing.rollouts.kruise.io/" + longest))
	g.Expect(validation.IsQualifiedName(finalizerOf(longest + "b"))).To(BeEmpty())
	g.Expect(finalizerOf(longest + "b")).NotTo(Equal(finalizerOf(longest + "c")))
}
