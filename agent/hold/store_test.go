package hold_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestALargeTemplateIsKeptOutsideTheWorkload(t *testing.T) {
	g, ctx, cluster := NewWithT(t), t.Context(), fake.NewClientBuilder().Build()
	owners := template(strings.Repeat("v", 140<<10))
	swapped := withImage(atStep(g, 0, &hold.TemplateSwap{Template: owners}), "v1")

	small, large := hold.Shrink(swapped)
	g.Expect(len(kube.Annotation(small, rollouts.HoldAnnotation))).To(BeNumerically("<", 1<<10))
	g.Expect(hold.SaveTemplates(ctx, cluster, small, append(large, template("stale"))...)).To(Succeed())
	g.Expect(hold.PruneTemplates(ctx, cluster, swapped)).To(Succeed())
	saved := &appsv1.ControllerRevisionList{}
	g.Expect(cluster.List(ctx, saved)).To(Succeed())
	g.Expect(saved.Items).To(HaveLen(1))
	g.Expect(hold.Expand(ctx, cluster, small)).To(Equal(swapped))

	g.Expect(cluster.Delete(ctx, &saved.Items[0])).To(Succeed())
	g.Expect(hold.Expand(ctx, cluster, small)).To(WithTransform(hold.TemplateOf, Equal(template("v1"))), "the template in force is all that is left")
}
