package traffic

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// The restore is as Velero's: objects are created anew, with no UID, owner or status. As the runbook
// says, spec.release is then set to what the cluster runs.
func TestRestoreWithNewUIDs(t *testing.T) {
	t.Parallel()
	s, hub := newShop(t, gateway), theBench.hub
	const steps = "{replicas: 1, traffic: 20%}"
	s.deploy(4)
	s.open()
	s.releaseFromHub(steps, "v2")
	s.awaitApproval(1)
	lost, err := s.fleetRollout()
	s.Expect(err).NotTo(HaveOccurred())
	backup := s.hubObjects(lost)
	s.approveInFleet()
	s.expectEnd("v2", 4)
	s.releaseFromHub(steps, "v3")
	s.awaitApproval(1)
	s.approveInFleet()
	s.Eventually(s.fleetStatus).Should(And(HaveField("Release", "v3"), HaveField("Phase", fleet.PhaseHealthy)))
	s.expectEnd("v3", 4)
	w := s.watch()

	// The other tests do not mind a hub that is gone for a moment.
	hub.server.Kill()
	s.Expect(hub.Patch(t.Context(), lost, mergePatch(`{"metadata": {"finalizers": null}}`))).To(Succeed())
	for _, object := range s.hubObjects(lost) {
		s.Expect(client.IgnoreNotFound(hub.Delete(t.Context(), &object))).To(Succeed())
	}
	for _, object := range backup {
		delete(object.Object, "status")
		for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", field)
		}
		s.Expect(hub.Create(t.Context(), &object)).To(Succeed())
	}
	s.Expect(hub.server.Start(t.Context())).To(Succeed())
	s.Eventually(s.fleetStatus).Should(And(
		HaveField("Release", "v2"), HaveField("Reason", fleet.ReasonClusterBlocked),
		HaveField("Blockers", ConsistOf(HaveField("Cluster", s.site.Name))),
	))
	s.Eventually(func() (string, error) {
		return hub.Kubectl(t.Context(), "", "get", "assignments,gates", "-A", "-o", "name")
	}).ShouldNot(ContainSubstring(string(lost.UID)))
	// With the orphan out of the way, only the release's age keeps it from the member.
	s.Eventually(s.fleetStatus).Should(HaveField("Blockers", ConsistOf(HaveField("Message", ContainSubstring("shop/app:v3")))))

	s.Expect(hub.Patch(t.Context(), lost.DeepCopy(), mergePatch(`{"spec": {"release": {"images": {"app": "shop/app:v3"}}}}`))).To(Succeed())
	s.Eventually(s.fleetStatus).Should(And(HaveField("Release", "v3"), HaveField("Reason", fleet.ReasonCompleted)))
	s.expectOnly("v3")
	s.Expect(w.judge().story).To(BeEmpty())
}

// hubObjects returns a FleetRollout, and what the hub has made for it.
func (s *shop) hubObjects(rollout *fleet.FleetRollout) (objects []unstructured.Unstructured) {
	s.t.Helper()
	for _, kind := range []string{"Assignment", "Gate", "Plan", "FleetRollout"} {
		var its client.ListOption = client.InNamespace(s.namespace)
		if kind == "Assignment" || kind == "Gate" {
			its = client.MatchingFields{metav1.ObjectNameField: string(rollout.UID)}
		}
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(fleet.GroupVersion.WithKind(kind))
		s.Expect(theBench.hub.List(s.t.Context(), list, its)).To(Succeed())
		s.Expect(list.Items).NotTo(BeEmpty(), kind)
		objects = append(objects, list.Items...)
	}
	return objects
}
