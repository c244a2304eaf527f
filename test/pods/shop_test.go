package pods

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// shop is a namespace in which every object is called shop.
type shop struct {
	*world
	*WithT
	t         *testing.T
	namespace string
}

// census counts the pods that are not terminating, by their image's tag. One that is not ready has a ? after that.
type census map[string]int

func (w *world) newShop(t *testing.T, namespace string) *shop {
	t.Helper()
	s := &shop{world: w, WithT: expect(t), t: t, namespace: namespace}
	s.Expect(w.client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
	t.Cleanup(func() {
		if t.Failed() {
			w.describe(t, namespace)
		}
	})
	return s
}

// deploy runs v1 of the app behind a Service.
func (s *shop) deploy(replicas int) {
	s.t.Helper()
	manifests, err := os.ReadFile("testdata/shop.yaml")
	s.Expect(err).NotTo(HaveOccurred())
	for manifest := range strings.SplitSeq(strings.ReplaceAll(string(manifests), "REPLICAS", fmt.Sprint(replicas)), "\n---\n") {
		s.apply(manifest)
	}
	s.Eventually(s.pods).Should(Equal(census{"v1": replicas}))
}

// apply names an object, and applies it.
func (s *shop) apply(manifest string) {
	s.t.Helper()
	s.applyAs("owner", manifest)
}

func (s *shop) applyAs(manager, manifest string) {
	s.t.Helper()
	object := &unstructured.Unstructured{}
	s.Expect(yaml.Unmarshal([]byte(manifest), &object.Object)).To(Succeed())
	object.SetNamespace(s.namespace)
	object.SetName("shop")
	s.Expect(s.client.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(manager), client.ForceOwnership)).To(Succeed())
}

// adopt makes a FleetRollout with default settings, and waits until it holds changes.
func (s *shop) adopt(steps string) {
	s.t.Helper()
	s.apply(`{apiVersion: fleetroll.io/v1alpha1, kind: FleetRollout, spec: {clusterSelector: {matchLabels: {env: prod}}, rollout: ` + rolloutSpec(steps) + `}}`)
	s.Eventually(s.fleetStatus).Should(HaveField("Phase", fleet.PhaseHealthy))
}

// adoptAlone does the same with a plain Rollout.
func (s *shop) adoptAlone(steps string) {
	s.t.Helper()
	s.applyRollout(rolloutSpec(steps))
	s.Eventually(s.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
}

func (s *shop) applyRollout(spec string) {
	s.t.Helper()
	s.apply(`{apiVersion: rollouts.kruise.io/v1beta1, kind: Rollout, spec: ` + spec + `}`)
}

func rolloutSpec(steps string) string {
	return `{workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}, strategy: {canary: {steps: [` + steps + `]}}}`
}

// release has the FleetRollout release an image.
func (s *shop) release(image string) {
	s.t.Helper()
	s.applyAs("pipeline", fmt.Sprintf(`{apiVersion: fleetroll.io/v1alpha1, kind: FleetRollout, spec: {release: {id: next, images: {app: %q}}}}`, image))
}

// change writes fields of the Deployment's pod spec, as a tool that applies Git does.
func (s *shop) change(podSpec string) {
	s.t.Helper()
	s.applyAs("pipeline", `{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: `+podSpec+`}}}`)
}

func (s *shop) awaitApproval(step int32) {
	s.t.Helper()
	s.Eventually(s.fleetStatus).Should(And(HaveField("Reason", fleet.ReasonAwaitingApproval), HaveField("Step", step)))
}

func (s *shop) approve() {
	s.t.Helper()
	s.run(s.t, "kubectl fleetroll approve shop -n "+s.namespace)
}

// remove deletes the namespace, so that its pods are out of the way of later stages.
func (s *shop) remove() {
	s.t.Helper()
	s.Expect(s.client.Delete(s.t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}})).To(Succeed())
}

func (s *shop) get(object client.Object) error {
	return s.client.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "shop"}, object)
}

func (s *shop) fleetStatus() (fleet.FleetRolloutStatus, error) {
	rollout := &fleet.FleetRollout{}
	err := s.get(rollout)
	return rollout.Status, err
}

func (s *shop) status() (*rollouts.RolloutStatus, error) {
	rollout := &rollouts.Rollout{}
	err := s.get(rollout)
	return &rollout.Status, err
}

func (s *shop) pods() (census, error) {
	pods, err := s.livePods(s.t.Context(), client.InNamespace(s.namespace))
	counts := census{}
	for _, pod := range pods {
		_, tag, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
		if !slices.ContainsFunc(pod.Status.Conditions, isReady) {
			tag += "?"
		}
		counts[tag]++
	}
	return counts, err
}

func (w *world) livePods(ctx context.Context, options ...client.ListOption) ([]corev1.Pod, error) {
	pods := &corev1.PodList{}
	err := w.client.List(ctx, pods, options...)
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }), err
}

func isReady(condition corev1.PodCondition) bool {
	return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
}
