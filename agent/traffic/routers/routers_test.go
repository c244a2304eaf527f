package routers

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom"
	"github.com/fleetroll/fleetroll/agent/traffic/gateway"
	"github.com/fleetroll/fleetroll/agent/traffic/ingress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestEveryProviderOfAnEntryTakesPart(t *testing.T) {
	g, scope := NewWithT(t), traffic.Scope{Namespace: "shop", StableService: "web", CanaryService: "web-canary"}
	routing := rollouts.TrafficRouting{
		CustomNetworkRefs: []rollouts.ObjectRef{{APIVersion: "networking.istio.io/v1", Kind: "VirtualService", Name: "web"}},
		Ingress:           &rollouts.IngressRouting{Name: "web"},
		Gateway:           &rollouts.GatewayRouting{HTTPRouteName: "web"},
	}
	g.Expect(For(scope, routing)).To(HaveExactElements(
		BeAssignableToTypeOf(custom.For(scope, routing, nil)[0]), ingress.New(scope, *routing.Ingress), gateway.New(scope, *routing.Gateway),
	))

	split := &rollouts.TrafficSplit{Weight: new(int32(5)), RequestHeaderModifier: &rollouts.HeaderModifier{Remove: []string{"debug"}}}
	g.Expect(Warnings(routing, split, field.NewPath("step"))).To(HaveExactElements(ContainSubstring("VirtualService"), ContainSubstring("Ingress"), ContainSubstring("HTTPRoute")))
}
