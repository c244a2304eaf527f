package gitops

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const aFifthOfRequestsFirst = `strategy: {canary: {steps: [{replicas: 1, traffic: 20%, pause: {}}, {replicas: 100%}],
    trafficRoutings: [{service: shop, gracePeriodSeconds: 1, gateway: {httpRouteName: shop}}]}}`

func TestNoApplyMovesTraffic(t *testing.T) {
	aloneAndInFleet(t, applyingTools, func(s *shop) {
		s.Routed = true
		s.open(aFifthOfRequestsFirst)
		s.commit("v2")
		s.awaitPause("v2")

		named := client.MatchingFields{metav1.ObjectNameField: shopName}
		services := record[*corev1.Service](s.first, &corev1.ServiceList{}, named)
		routes := record[*unstructured.Unstructured](s.first, &unstructured.UnstructuredList{Object: s.route().Object}, named)
		s.Note = "second"
		s.commit("v2")
		isApplied := ContainElement(HaveField("GetLabels()", HaveKeyWithValue("note", s.Note)))
		s.Eventually(services).Should(isApplied)
		s.Eventually(routes).Should(isApplied)
		s.Expect(services()).To(HaveEach(HaveField("Spec.Selector", HaveKey("pod-template-hash"))))
		s.Expect(routes()).To(HaveEach(WithTransform(sharesOf, Equal(map[string]int64{"shop": 80, "shop-canary": 20}))))

		s.order("abort")
		s.awaitPods("v1")
		s.awaitAllRequestsOnStable()
		s.commit("v3")
		s.awaitPause("v3")
		s.order("approve")
		s.awaitPods("v3")
		s.awaitAllRequestsOnStable()

		// The tool may have given up its wait for the release, so it gets one more commit.
		s.Note = "third"
		s.commit("v3")
		s.awaitRest("v3")
	})
}

// These are the settings of docs/gitops.md.
func TestADryRunKeepsAnApplicationSynced(t *testing.T) {
	t.Parallel()
	s := newShop(t, setup{tool: application{installation: stockArgoCD, compare: "ServerSideDiff=true,IncludeMutationWebhook=true", policy: serverSideApply}})
	s.Routed = true
	s.open(aFifthOfRequestsFirst)
	s.commit("v2")
	s.awaitPause("v2")
	s.awaitTools(And(HaveField("Health", "Suspended"), HaveField("Sync", "Synced")))
	s.order("abort")
	s.awaitPods("v1")
	s.awaitTools(HaveField("Succeeded", true))
	s.commit("v1")
	s.awaitRest("v1")
}

func TestADryRunSeesARevertThatIsAppliedOnTheClientSide(t *testing.T) {
	t.Parallel()
	s := newShop(t, setup{tool: application{installation: stockArgoCD, compare: "ServerSideDiff=true,IncludeMutationWebhook=true"}})
	s.Routed = true
	s.open(aFifthOfRequestsFirst)
	s.commit("v2")
	s.awaitPause("v2")
	s.order("abort")
	s.awaitPods("v1")
	s.awaitTools(And(HaveField("Ended", true), HaveField("Sync", "OutOfSync")))
	s.commit("v1")
	s.awaitRest("v1")
}

func (s *shop) route() *unstructured.Unstructured {
	return reference("gateway.networking.k8s.io/v1", "HTTPRoute", s.first.namespace, shopName)
}

// acceptRoutes answers for a gateway, as Argo CD's health check waits for one.
func (s *shop) acceptRoutes() {
	s.t.Helper()
	const condition = `{"type": %q, "status": "True", "reason": "Accepted", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}`
	patch := fmt.Appendf(nil, `{"status": {"parents": [{"parentRef": {"name": "public"}, "controllerName": "example.com/gateway", "conditions": [`+
		condition+`, `+condition+`]}]}}`, "Accepted", "ResolvedRefs")
	for _, member := range s.members {
		s.Eventually(func() error {
			return member.Status().Patch(s.t.Context(), s.route(), client.RawPatch(types.MergePatchType, patch))
		}).Should(Succeed())
	}
}

func (s *shop) awaitAllRequestsOnStable() {
	s.t.Helper()
	for _, member := range s.members {
		s.Eventually(func() map[string]int64 { return sharesOf(member.read(member.site, s.route())) }).Should(Equal(map[string]int64{"shop": 100}))
		s.Eventually(func() (map[string]string, error) {
			service := &corev1.Service{}
			err := member.Get(s.t.Context(), member.key(), service)
			return service.Spec.Selector, err
		}).Should(Equal(map[string]string{"app": shopName}))
	}
}

// sharesOf returns the percentage of requests that a route sends to each Service.
func sharesOf(route *unstructured.Unstructured) map[string]int64 {
	rules, _, _ := unstructured.NestedSlice(route.Object, "spec", "rules")
	shares, total := map[string]int64{}, int64(0)
	for _, item := range rules[0].(map[string]any)["backendRefs"].([]any) {
		backend := item.(map[string]any)
		shares[backend["name"].(string)] = backend["weight"].(int64)
		total += backend["weight"].(int64)
	}
	for name := range shares {
		shares[name] = 100 * shares[name] / total
	}
	return shares
}
