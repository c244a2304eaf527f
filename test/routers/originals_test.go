package routers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom"
	"github.com/fleetroll/fleetroll/agent/traffic/ingress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const virtualService = `
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: %s, namespace: default}
spec:
  hosts: [a.example]
  http:
  - match: [{uri: {prefix: /old}}]
    redirect: {uri: /}
  - name: shop
    match: [{uri: {prefix: /shop/}, withoutHeaders: {bot: {}}}, {uri: {exact: /cart}, method: {exact: GET}}]
    rewrite: {uri: /}
    route: [{destination: {host: web.default.svc.cluster.local, subset: v1, port: {number: 81}}}]
  - timeout: 1.5s
    retries: {attempts: 2}
    mirrorPercentage: {value: 0.5}
    headers: {request: {set: {a: b}}}
    route: [{destination: {host: web}, weight: 70}, {destination: {host: api}, weight: 30}]
  tcp: [{route: [{destination: {host: web, port: {number: 82}}}]}]
  tls: [{match: [{sniHosts: [a.example]}], route: [{destination: {host: web}}]}]`

var splits = []string{
	`{weight: 25}`,
	`{matches: [{headers: [{name: User, value: "a.*", type: RegularExpression}]}, {path: {value: /shop/x}, queryParams: [{name: q, value: v}]}],
  requestHeaderModifier: {set: [{name: s, value: v}], add: [{name: t, value: v}], remove: [r]}}`,
	`{weight: 0}`,
	`{weight: 100}`,
	`null`,
}

// everyStepIsAcceptedAndSettles has the API server judge what the routers make of unusual but legal objects.
func everyStepIsAcceptedAndSettles(t *testing.T, s server) {
	t.Helper()
	c := s.client
	create(t, c, load(t, "pool-crd"))
	NewWithT(t).Eventually(c.RESTMapper().RESTMapping, time.Minute).WithArguments(schema.GroupKind{Group: "example.com", Kind: "Pool"}, "v1").ShouldNot(BeNil())
	// Unlike in the contract, the watches last from one pass to the next.
	watcher, stop := s.startWatcher(t)
	defer stop()

	for name, test := range map[string]struct {
		original, canary string
		// then is a merge patch, for what cannot be created at once.
		then string
	}{
		"a VirtualService with a canary Service": {original: fmt.Sprintf(virtualService, "services"), canary: "web-canary"},
		"a VirtualService with a canary subset":  {original: fmt.Sprintf(virtualService, "subsets"), canary: "web"},
		"a DestinationRule": {
			original: `{apiVersion: networking.istio.io/v1alpha3, kind: DestinationRule, metadata: {name: web, namespace: default}, spec: {host: web}}`,
			canary:   "web",
		},
		"a scripted kind with defaults": {
			original: `{apiVersion: example.com/v1, kind: Pool, metadata: {name: web, namespace: default}, spec: {members: [{name: web}]}}`,
			canary:   "web-canary",
		},
		"an Ingress with the longest name and two classes": {
			original: `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: ` + strings.Repeat("a", 253) + `, namespace: default},
  spec: {ingressClassName: new, tls: [{secretName: a}], defaultBackend: {service: {name: web, port: {name: http}}}, rules: [{host: a.example}, {http: {paths: [
    {pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}},
    {path: /files, pathType: Prefix, backend: {resource: {kind: Bucket, name: web}}}]}}]}}`,
			then:   `{"metadata": {"annotations": {"kubernetes.io/ingress.class": "old"}}}`,
			canary: "web-canary",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			original := create(t, c, parse[*unstructured.Unstructured](t, test.original))
			if test.then != "" {
				g.Expect(c.Patch(t.Context(), original, client.RawPatch("application/merge-patch+json", []byte(test.then)))).To(Succeed())
			}
			pass := func(split *rollouts.TrafficSplit) ([]traffic.Write, error) {
				access := kube.Access{Pass: watcher.Begin(reconcile.Request{}), Client: client.WithFieldOwner(c, kube.EngineManager)}
				defer access.Pass.End()
				change, err := routerOf(original, access, test.canary).Plan(t.Context(), split)
				if err != nil {
					return nil, err
				}
				return change.Writes, traffic.Apply(t.Context(), access, change.Writes)
			}
			for _, document := range splits {
				split := parse[*rollouts.TrafficSplit](t, document)
				g.Expect(pass(split)).NotTo(BeEmpty(), document)
				// A cache may show a deleted object for a moment.
				g.Eventually(pass, 10*time.Second).WithArguments(split).Should(BeEmpty(), document)
			}

			restored := kube.Stub(original.GroupVersionKind(), original.GetNamespace(), original.GetName())
			g.Expect(c.Get(t.Context(), client.ObjectKeyFromObject(original), restored)).To(Succeed())
			g.Expect(restored.Object["spec"]).To(BeComparableTo(original.Object["spec"]))
			g.Expect(restored.GetAnnotations()).To(Equal(original.GetAnnotations()))
		})
	}
}

func create(t *testing.T, c client.Client, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	NewWithT(t).Expect(c.Create(t.Context(), object)).To(Succeed())
	return object
}

func routerOf(object *unstructured.Unstructured, access kube.Access, canary string) traffic.Router {
	site := traffic.Scope{
		Access: access, Namespace: object.GetNamespace(), StableService: "web", CanaryService: canary,
		// The garbage collector leaves alone what an unknown kind owns.
		Owner: metav1.OwnerReference{APIVersion: "example.com/v1", Kind: "Owner", Name: "web", UID: "owner"},
	}
	if object.GetKind() == "Ingress" {
		return ingress.New(site, rollouts.IngressRouting{Name: object.GetName(), ClassType: "nginx"})
	}
	ref := rollouts.ObjectRef{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName()}
	return custom.For(site, rollouts.TrafficRouting{CustomNetworkRefs: []rollouts.ObjectRef{ref}}, clock.RealClock{})[0]
}
