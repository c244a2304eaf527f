package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// twoWaves puts canary-1 before the other two members.
const twoWaves = "waves: [{name: canary, clusterSelector: {matchLabels: {tier: canary}}}, {name: regions}]"

// service is one spec's namespace on the hub and in every member.
type service struct {
	hub            *app
	canary, eu, us *app
}

func newService() *service {
	GinkgoHelper()
	f := theFleet()
	s := &service{hub: newApp(f.hub)}
	s.canary, s.eu, s.us = newAppIn(f.canary, s.hub.namespace), newAppIn(f.eu, s.hub.namespace), newAppIn(f.us, s.hub.namespace)
	Eventually(func() ([]fleet.FleetCluster, error) {
		members := &fleet.FleetClusterList{}
		err := f.hub.List(ctx, members, client.MatchingLabels{"env": "prod"})
		return members.Items, err
	}).Should(And(HaveLen(3), HaveEach(HaveField("Status", haveCondition(fleet.ConditionReady, metav1.ConditionTrue)))))

	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			dump, _ := s.hub.kubectl("", "get", "-n", s.hub.namespace, "fleetrollouts", "-o", "yaml")
			listing, _ := s.hub.kubectl("", "get", "-A", "gates,assignments,plans")
			GinkgoWriter.Printf("On the hub:\n%s\n%s\n", dump, listing)
		}
		Expect(s.hub.DeleteAllOf(ctx, &fleet.FleetRollout{}, client.InNamespace(s.hub.namespace))).To(Succeed())
	})
	return s
}

func (s *service) members() []*app {
	return []*app{s.canary, s.eu, s.us}
}

// deploy runs a Deployment of version v1 in every member.
func (s *service) deploy(replicas int32) {
	GinkgoHelper()
	for _, member := range s.members() {
		member.deploy(replicas)
	}
}

// pods counts the pods of canary-1, eu-1 and us-1.
func (s *service) pods() []census {
	GinkgoHelper()
	return []census{s.canary.pods(), s.eu.pods(), s.us.pods()}
}

// everywhere returns what pods returns when all members are alike.
func everywhere(c census) []census {
	return []census{c, c, c}
}

// manifest returns a FleetRollout for the Deployment in all members. The YAML of
// its Rollout's spec and each further line of its own spec override that.
func (s *service) manifest(rollout string, lines ...string) *unstructured.Unstructured {
	GinkgoHelper()
	rolloutSpec := map[string]any{"workloadRef": map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "name": appName}}
	Expect(yaml.Unmarshal([]byte(rollout), &rolloutSpec)).To(Succeed())
	spec := map[string]any{"clusterSelector": map[string]any{"matchLabels": map[string]any{"env": "prod"}}, "rollout": rolloutSpec}
	for _, line := range lines {
		Expect(yaml.Unmarshal([]byte(line), &spec)).To(Succeed())
	}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(fleet.GroupVersion.WithKind("FleetRollout"))
	object.SetNamespace(s.hub.namespace)
	object.SetName(appName)
	return object
}

// adopt creates a FleetRollout with no release, and waits until every member holds changes.
func (s *service) adopt(rollout string, lines ...string) {
	GinkgoHelper()
	Expect(s.hub.Create(ctx, s.manifest(rollout, lines...))).To(Succeed())
	Eventually(s.status).Should(HaveField("Phase", fleet.PhaseHealthy))
}

// releaseOf returns the line of a spec that releases a version.
func releaseOf(version string) string {
	return fmt.Sprintf("release: {images: {app: %q}}", image(version))
}

// release starts the release of a version, whose id is that version.
func (s *service) release(version string) {
	GinkgoHelper()
	Expect(s.patch(releaseOf(version))).To(Succeed())
}

// patch merges a line of YAML into the FleetRollout's spec.
func (s *service) patch(line string) error {
	GinkgoHelper()
	return s.hub.Patch(ctx, &fleet.FleetRollout{ObjectMeta: s.hub.meta()}, mergePatch("{spec: {%s}}", line))
}

func (s *service) fleetRollout() *fleet.FleetRollout {
	GinkgoHelper()
	rollout := &fleet.FleetRollout{}
	Expect(s.hub.Get(ctx, s.hub.key(), rollout)).To(Succeed())
	return rollout
}

// status returns the FleetRollout's status, or an empty one while that answers an older spec.
func (s *service) status() fleet.FleetRolloutStatus {
	GinkgoHelper()
	return s.statusOf(appName)
}

func (s *service) statusOf(name string) fleet.FleetRolloutStatus {
	GinkgoHelper()
	rollout := &fleet.FleetRollout{}
	Expect(s.hub.Get(ctx, client.ObjectKey{Namespace: s.hub.namespace, Name: name}, rollout)).To(Succeed())
	if rollout.Status.ObservedGeneration == rollout.Generation {
		return rollout.Status
	}
	return fleet.FleetRolloutStatus{}
}

// reports returns what the members have told the hub.
func (s *service) reports() []fleet.AssignmentStatus {
	GinkgoHelper()
	assignments := &fleet.AssignmentList{}
	Expect(s.hub.List(ctx, assignments, client.MatchingFields{metav1.ObjectNameField: string(s.fleetRollout().UID)})).To(Succeed())
	var reports []fleet.AssignmentStatus
	for _, assignment := range assignments.Items {
		reports = append(reports, assignment.Status)
	}
	return reports
}

// awaitApproval waits until a step of a wave needs approval.
func (s *service) awaitApproval(wave string, step int32) {
	GinkgoHelper()
	Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonAwaitingApproval), HaveField("Wave", wave), HaveField("Step", step)))
}

// approve waits until a step of a wave needs approval, and gives it through the plugin.
func (s *service) approve(wave string, step int32) {
	GinkgoHelper()
	s.awaitApproval(wave, step)
	s.order("approve")
	Eventually(s.lastDecision).Should(And(HaveField("Wave", wave), HaveField("Step", step)))
}

// order gives the hub a command of the plugin, and waits until the hub has taken its Decision.
func (s *service) order(verb string, flags ...string) {
	GinkgoHelper()
	Expect(s.hub.typed(verb, flags...)).NotTo(BeEmpty())
	Eventually(s.lastDecision).Should(And(HaveField("Action", BeEquivalentTo(strings.ToUpper(verb[:1])+verb[1:])), HaveField("Refusal", BeEmpty())))
}

func (s *service) lastDecision() fleet.TakenDecision {
	GinkgoHelper()
	return ptr.Deref(s.status().LastDecision, fleet.TakenDecision{})
}

// submit creates a Decision, and waits until the hub has taken it.
func (s *service) submit(decision *fleet.Decision) {
	GinkgoHelper()
	Expect(s.hub.Create(ctx, decision)).To(Succeed())
	Eventually(s.lastDecision).Should(And(HaveField("Name", decision.Name), HaveField("Refusal", BeEmpty())))
}

// awaitEnd waits until the release of a version has ended in a phase.
func (s *service) awaitEnd(version string, phase fleet.Phase) {
	GinkgoHelper()
	Eventually(s.status).Should(And(HaveField("Release", version), HaveField("Phase", phase)))
}
