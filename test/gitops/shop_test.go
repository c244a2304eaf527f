package gitops

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"testing"
	"text/template"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/util/rand"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	// shopName names each test's workload, Service, route, Rollout and FleetRollout.
	shopName = "shop"
	replicas = 2

	// rolloutSpec takes the other fields.
	rolloutSpec = "{workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}, %s}"
	onePodFirst = "strategy: {canary: {steps: [{replicas: 1, pause: {}}, {replicas: 100%}]}}"
	blueGreen   = "strategy: {blueGreen: {steps: [{replicas: 100%, pause: {}}]}}"

	// fleetRolloutManifest takes a Rollout's spec, and more of the first wave.
	fleetRolloutManifest = `
apiVersion: fleetroll.io/v1alpha1
kind: FleetRollout
metadata: {name: shop}
spec:
  clusterSelector: {matchExpressions: [{key: name, operator: Exists}]}
  rollout: %s
  waves:
  - {name: first, clusterSelector: {matchLabels: {name: first}}, %s}
  - {name: last, steps: [{replicas: 100%%}]}`
)

//go:embed testdata/shop.yaml
var shopManifests string

// contents is what a commit has.
type contents struct {
	Version string
	// Note labels the workload, the Service and the route. A change to it changes no pod.
	Note string
	// Rollout is the spec of one, or empty under a FleetRollout.
	Rollout      string
	After        string
	HashedConfig bool
	Routed       bool
}

// shop is one test's service: a repository, and a namespace in each cluster that a tool applies it to.
type shop struct {
	*WithT
	contents
	t    *testing.T
	tool tool
	git  *repository
	// first is the member in which a release begins. Without a hub it is the only one.
	first   *place
	members []*place
	hub     *place
}

// newShop returns one that has its Rollout in Git.
func newShop(t *testing.T, with setup) *shop {
	t.Helper()
	skipWithout(t, with.tool.project())
	s := &shop{WithT: NewWithT(t), t: t, tool: with.tool, contents: contents{Note: "first", After: with.after}}
	s.first = newPlace(t, theBench.first, "shop-"+rand.String(6))
	s.members = []*place{s.first}
	var err error
	s.git, err = theBench.newRepository(t.Context(), s.first.namespace)
	s.Expect(err).NotTo(HaveOccurred())
	return s
}

// newFleetShop returns one in two members, under a FleetRollout.
func newFleetShop(t *testing.T, with setup) *shop {
	t.Helper()
	s := newShop(t, with)
	s.members = append(s.members, newPlace(t, theBench.last, s.first.namespace))
	s.hub = newPlace(t, theBench.hub, s.first.namespace)
	return s
}

// open has the tool deploy v1, and waits until changes are held.
func (s *shop) open(fields string, ofFirstWave ...string) {
	s.t.Helper()
	spec := fmt.Sprintf(rolloutSpec, fields)
	if s.hub == nil {
		s.Rollout = spec
	}
	s.write("v1")
	for _, member := range s.members {
		s.tool.follow(member, s.git)
	}
	if s.Routed {
		s.acceptRoutes()
	}
	s.awaitRest("v1")
	if s.hub == nil {
		s.Eventually(s.first.rolloutStatus).Should(HaveField("Phase", rollouts.PhaseHealthy))
		return
	}
	s.hub.create(theBench.hub, s.hub.namespace, fmt.Sprintf(fleetRolloutManifest, spec, strings.Join(ofFirstWave, ", ")))
	s.Eventually(s.fleetStatus).Should(HaveField("Reason", fleet.ReasonArmed))
}

func (s *shop) write(version string) {
	s.t.Helper()
	s.note("committing %s", version)
	s.Version = version
	var manifests strings.Builder
	s.Expect(template.Must(template.New(shopName).Parse(shopManifests)).Execute(&manifests, s.contents)).To(Succeed())
	s.Expect(s.git.commit(s.t.Context(), manifests.String())).To(Succeed())
}

// commit puts a version into Git, and tells the tools.
func (s *shop) commit(version string) {
	s.t.Helper()
	s.write(version)
	for _, member := range s.members {
		s.tool.notify(member)
	}
}

// awaitTools waits until the progress with the latest commit matches in every member.
func (s *shop) awaitTools(matcher types.GomegaMatcher) {
	s.t.Helper()
	for _, member := range s.members {
		var last progress
		read := func() progress { last = s.tool.progress(member, s.git.head); return last }
		s.Eventually(read).Should(matcher, func() string { return fmt.Sprintf("in %s: %+v", member.Name, last) })
	}
}

// awaitPods waits until every member runs only one version.
func (s *shop) awaitPods(version string) {
	s.t.Helper()
	for _, member := range s.members {
		s.Eventually(member.pods).Should(Equal(census{version: replicas}), "in %s", member.Name)
	}
}

// awaitRest waits until every member runs a version, and its tool is content.
func (s *shop) awaitRest(version string) {
	s.t.Helper()
	s.awaitPods(version)
	s.awaitTools(HaveField("Succeeded", true))
	for _, member := range s.members {
		s.Eventually(member.deployment).Should(And(HaveField("Spec.Paused", false), HaveField("Annotations", Not(HaveKey(rollouts.DeferredAnnotation)))))
		if s.After != "" {
			s.Expect(member.configMap("after")).To(HaveKeyWithValue("version", version))
		}
	}
}

func (s *shop) fleetStatus() (fleet.FleetRolloutStatus, error) {
	rollout := &fleet.FleetRollout{}
	err := s.hub.Get(s.t.Context(), s.hub.key(), rollout)
	return rollout.Status, err
}

// awaitPause waits until the release of a version needs approval, and the tools have applied it everywhere.
func (s *shop) awaitPause(version string) {
	s.t.Helper()
	for _, member := range s.members {
		s.Eventually(func() string { return member.deployment().Spec.Template.Spec.Containers[0].Image }).Should(Equal("shop/app:"+version), "in %s", member.Name)
	}
	s.Eventually(s.first.pods).Should(HaveKey(version))
	if s.hub == nil {
		s.Eventually(s.first.rolloutStatus).Should(HaveField("CurrentStepState", rollouts.StepPaused))
		return
	}
	s.Eventually(s.fleetStatus).Should(And(HaveField("Release", "app:"+version), HaveField("Reason", fleet.ReasonAwaitingApproval)))
}

// order gives a command of the plugin.
func (s *shop) order(verb string) {
	s.t.Helper()
	s.note("giving the order to %s", verb)
	to := cmp.Or(s.hub, s.first)
	s.Expect(theBench.fleetroll.CLI(s.t.Context(), to.Kubeconfig, verb, shopName, "--namespace", to.namespace, "--timeout", patience.String())).Error().NotTo(HaveOccurred())
}

// note logs with the time, so that a line of a tool's log can be placed in the release.
func (s *shop) note(format string, args ...any) {
	s.t.Helper()
	s.t.Log(time.Now().Format(time.TimeOnly), s.first.namespace, fmt.Sprintf(format, args...))
}
