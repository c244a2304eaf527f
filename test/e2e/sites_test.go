package e2e

import (
	"errors"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/crds"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const nodesPerCluster = 3

// site is a cluster, an administrator's client for it, and its hub or agent.
type site struct {
	*cluster.Cluster
	client.WithWatch
	server *programs.Server
	// link carries a member's connection to the hub.
	link *cluster.Cable
	// prometheus is the URL of the server's default source. It runs only while a spec monitors the site.
	prometheus string
	installed  []*crds.Set
}

// testFleet is a hub with three members, all labelled env=prod.
type testFleet struct {
	hub *site
	// canary has the label tier=canary, and the others region=eu and region=us.
	canary, eu, us *site
}

var (
	startSolo  = sync.OnceValues(func() (*site, error) { return startMember("solo", nil, nil) })
	startFleet = sync.OnceValues(newTestFleet)
)

// solo returns the cluster whose agent has no hub.
func solo() *site {
	GinkgoHelper()
	s, err := startSolo()
	Expect(err).NotTo(HaveOccurred())
	return s
}

// onFleet marks the specs that need theFleet. They run apart from the others, so that only one fleet has to run.
var onFleet = Label("fleet")

// theFleet returns the hub and its members.
func theFleet() *testFleet {
	GinkgoHelper()
	Expect(CurrentSpecReport().Labels()).To(ContainElements(onFleet), "give the spec the label onFleet")
	f, err := startFleet()
	Expect(err).NotTo(HaveOccurred())
	return f
}

func newTestFleet() (*testFleet, error) {
	if kindState != "" {
		return openKindFleet()
	}
	hub, err := newSite("hub", 0)
	if err != nil {
		return nil, err
	}
	hub.server, err = fleetroll.StartHub(ctx, "hub", programs.Options{Kubeconfig: hub.Kubeconfig, Install: true, Flags: []string{"--heartbeat-timeout=9s", "--prometheus-address", hub.prometheus}})
	if err != nil {
		return nil, err
	}
	if err := hub.server.DropPrivileges(ctx, hub.Cluster); err != nil {
		return nil, err
	}
	f := &testFleet{hub: hub}
	var group errgroup.Group
	join := func(member **site, name, key, value string) {
		group.Go(func() (err error) {
			*member, err = startMember(name, hub, map[string]string{"env": "prod", key: value})
			return err
		})
	}
	join(&f.canary, "canary-1", "tier", "canary")
	join(&f.eu, "eu-1", "region", "eu")
	join(&f.us, "us-1", "region", "us")
	return f, group.Wait()
}

// startMember starts a cluster with an agent. Hub may be nil.
func startMember(name string, hub *site, labels map[string]string) (*site, error) {
	s, err := newSite(name, nodesPerCluster)
	if err != nil {
		return nil, err
	}
	plugins, err := pluginDir()
	if err != nil {
		return nil, err
	}
	options := programs.Options{Kubeconfig: s.Kubeconfig, Install: true, Flags: []string{"--prometheus-address", s.prometheus, "--plugin-dir", plugins}}
	if hub != nil {
		if options.HubKubeconfig, err = fleetroll.Join(ctx, hub.Kubeconfig, name, labels); err != nil {
			return nil, err
		}
		if s.link, err = cluster.LayCable(ctx, options.HubKubeconfig); err != nil {
			return nil, err
		}
	}
	if s.server, err = fleetroll.StartAgent(ctx, name, options); err != nil {
		return nil, err
	}
	return s, s.server.DropPrivileges(ctx, s.Cluster)
}

func newSite(name string, nodes int) (*site, error) {
	c, err := environment.Start(ctx, name, cluster.Options{Nodes: nodes})
	if err != nil {
		return nil, err
	}
	return siteOf(c)
}

func siteOf(c *cluster.Cluster) (*site, error) {
	admin, err := programs.NewClient(c)
	prometheus, portErr := ports.Reserve()
	return &site{Cluster: c, WithWatch: admin, prometheus: "http://" + prometheus.String()}, errors.Join(err, portErr)
}

// install gives the cluster some CRDs for the rest of the suite. An API server
// compiles all their rules before it finds that they exist, so it is asked only once.
func (s *site) install(set *crds.Set) {
	GinkgoHelper()
	if !slices.Contains(s.installed, set) {
		Expect(crds.Install(ctx, s.Config, *set)).To(Succeed())
		s.installed = append(s.installed, set)
	}
}

// cutLink cuts a member off from the hub, until the returned function is called or the spec ends.
func (s *site) cutLink() (reconnect func()) {
	if kindState != "" {
		Skip("no cable lies between the clusters of kind")
	}
	s.link.Cut()
	DeferCleanup(s.link.Reconnect)
	return s.link.Reconnect
}

// crash kills the site's server until the returned function is called, or the spec ends.
func (s *site) crash() (restart func()) {
	if kindState != "" {
		return s.stopPods()
	}
	s.server.Kill()
	restart = sync.OnceFunc(func() { Expect(s.server.Start(ctx)).To(Succeed()) })
	DeferCleanup(restart)
	return restart
}

// kubectl runs kubectl as an administrator, and returns all that it printed: in the error, if it fails.
func (s *site) kubectl(stdin string, args ...string) (string, error) {
	return s.Kubectl(ctx, stdin, args...)
}

// plugin runs kubectl-fleetroll as an administrator, and returns all that it printed: in the error, if it fails.
func (s *site) plugin(args ...string) (string, error) {
	output, err := fleetroll.CLI(ctx, s.Kubeconfig, args...)
	if err != nil {
		return "", err
	}
	return output, nil
}
