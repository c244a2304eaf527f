package reconciling

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestARefusalFitsInAReportWithItsRemedy(t *testing.T) {
	step := rollouts.Step{Replicas: new(intstr.FromString("60%")), Traffic: new("60%")}
	rollout := rollouts.Rollout{}
	rollout.Spec.Strategy.Canary = &rollouts.CanaryStrategy{Progression: rollouts.Progression{Steps: []rollouts.Step{step, step}}}
	causes := rollout.ValidatePartitionLimit(nil, rollouts.DefaultPartitionLimit)
	refusal := apierrors.NewInvalid(rollouts.GroupVersion.WithKind("Rollout").GroupKind(), "checkout-frontend", causes)
	refusal.ErrStatus.Message = `admission webhook "validate.fleetroll.io" denied the request: ` + refusal.ErrStatus.Message

	g, got := NewWithT(t), ErrorText(fmt.Errorf("saving Rollout checkout-frontend: %w", refusal))
	g.Expect(got).To(And(ContainSubstring("checkout-frontend"), ContainSubstring(causes[0].Error())))
	g.Expect(len(got)).To(BeNumerically("<=", fleet.MaxReportLength))
}
