// Package versions_test runs the hub and the agent on the older versions of Kubernetes that they support.
package versions_test

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/test/cluster"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	m.Run()
}

// An emulated 1.31 has the API of 1.31 and the code of 1.33. A real one lacks more, such as CEL's format library.
func TestOlderVersions(t *testing.T) {
	if testing.Short() {
		t.Skip("starts control planes")
	}
	for version, served := range map[cluster.Version]string{"1.31": "31", "1.33": "33", "1.33-as-1.31": "31"} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, version, served)
			t.Run("the schemas check their rules", s.testRules)
			t.Run("the policies hold", s.testPolicies)
			t.Run("a good release completes and a bad one is rolled back", s.testReleases)
		})
	}
}

// site is one cluster that is a hub and its own member.
type site struct {
	*cluster.Cluster
	client.WithWatch
	programs *programs.Fleet
}

// newSite installs both servers, and leaves them running under their own roles.
func newSite(t *testing.T, version cluster.Version, servedMinor string) *site {
	t.Helper()
	g, ctx, dir := NewWithT(t), t.Context(), t.TempDir()
	environment, err := cluster.NewEnvironment(ctx, dir)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(environment.Stop)
	c, err := environment.Start(ctx, "site", cluster.Options{Version: version, Nodes: 1})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(discovery.NewDiscoveryClientForConfigOrDie(c.Config).ServerVersion()).To(Or(
		HaveField("EmulationMinor", servedMinor),
		And(HaveField("EmulationMinor", ""), HaveField("Minor", servedMinor)),
	))

	admin, clientErr := programs.NewClient(c)
	servers, err := programs.New(dir)
	g.Expect(errors.Join(clientErr, err)).To(Succeed())
	t.Cleanup(servers.Stop)

	hub, err := servers.StartHub(ctx, "hub", programs.Options{Kubeconfig: c.Kubeconfig, Install: true})
	g.Expect(err).NotTo(HaveOccurred())
	showLogOnFailure(t, hub)
	g.Expect(hub.DropPrivileges(ctx, c)).To(Succeed())

	invitation, err := servers.Join(ctx, c.Kubeconfig, "member", map[string]string{"env": "prod"})
	g.Expect(err).NotTo(HaveOccurred())
	agent, err := servers.StartAgent(ctx, "member", programs.Options{Kubeconfig: c.Kubeconfig, HubKubeconfig: invitation, Install: true})
	g.Expect(err).NotTo(HaveOccurred())
	showLogOnFailure(t, agent)
	g.Expect(agent.DropPrivileges(ctx, c)).To(Succeed())
	return &site{Cluster: c, WithWatch: admin, programs: servers}
}

func showLogOnFailure(t *testing.T, server *programs.Server) {
	t.Helper()
	t.Cleanup(func() {
		if log, err := os.ReadFile(server.Log); t.Failed() && err == nil {
			t.Logf("%s:\n%s", server.Program(), log)
		}
	})
}

func manifest(g Gomega, format string, args ...any) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	g.Expect(yaml.Unmarshal(fmt.Appendf(nil, format, args...), object)).To(Succeed())
	return object
}

// fleetRollout returns one for the Deployment of the same name, with more fields of its spec.
func fleetRollout(g Gomega, name, strategy, fields string) *unstructured.Unstructured {
	return manifest(g, `{apiVersion: fleetroll.io/v1alpha1, kind: FleetRollout, metadata: {namespace: default, name: %[1]s},
		spec: {rollout: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, strategy: {%s}}, %s}}`, name, strategy, fields)
}

func mergePatch(g Gomega, text string) client.Patch {
	patch, err := yaml.YAMLToJSON([]byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	return client.RawPatch(types.MergePatchType, patch)
}
