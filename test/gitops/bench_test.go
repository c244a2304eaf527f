package gitops

import (
	"context"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/crds"
	programs "github.com/fleetroll/fleetroll/test/fleet"
	"github.com/fleetroll/fleetroll/test/process"
)

// bench is what all tests share: a Git server, a hub with Argo CD, and two members with a Flux each.
type bench struct {
	dir         string
	environment *cluster.Environment
	fleetroll   *programs.Fleet
	git         *httptest.Server
	ports       process.Ports

	hub, first, last *site

	mu         sync.Mutex
	neighbours []*process.Process
}

// site is a cluster, and an administrator's client for it.
type site struct {
	*cluster.Cluster
	client.WithWatch
}

func (b *bench) start(ctx context.Context) (err error) {
	if b.environment, err = cluster.NewEnvironment(ctx, filepath.Join(b.dir, "clusters")); err != nil {
		return err
	}
	if b.fleetroll, err = programs.New(filepath.Join(b.dir, "programs")); err != nil {
		return err
	}
	if b.git, err = serveGit(filepath.Join(b.dir, "git")); err != nil {
		return err
	}
	var sites errgroup.Group
	sites.Go(func() error { return b.startHub(ctx) })
	sites.Go(func() (err error) { b.first, err = b.startMember(ctx, "first"); return err })
	sites.Go(func() (err error) { b.last, err = b.startMember(ctx, "last"); return err })
	if err := sites.Wait(); err != nil {
		return err
	}
	var servers errgroup.Group
	for _, member := range b.members() {
		servers.Go(func() error { return b.join(ctx, member) })
		if flux.missing() == nil {
			servers.Go(func() error { return b.startFlux(ctx, member) })
		}
	}
	if err := servers.Wait(); err != nil || argoCD.missing() != nil {
		return err
	}
	return b.startArgoCD(ctx)
}

// stop ends whatever start got to.
func (b *bench) stop() {
	for _, neighbour := range slices.Backward(b.neighbours) {
		neighbour.Kill()
	}
	if b.git != nil {
		b.git.Close()
	}
	if b.fleetroll != nil {
		b.fleetroll.Stop()
	}
	if b.environment != nil {
		b.environment.Stop()
	}
	b.ports.Release()
}

func (b *bench) members() []*site {
	return []*site{b.first, b.last}
}

func (b *bench) startSite(ctx context.Context, name string, nodes int) (_ *site, err error) {
	s := &site{}
	if s.Cluster, err = b.environment.Start(ctx, name, cluster.Options{Nodes: nodes}); err != nil {
		return nil, err
	}
	s.WithWatch, err = programs.NewClient(s.Cluster)
	return s, err
}

func (b *bench) startHub(ctx context.Context) (err error) {
	if b.hub, err = b.startSite(ctx, "hub", 0); err != nil {
		return err
	}
	hub, err := b.fleetroll.StartHub(ctx, b.hub.Name, programs.Options{Kubeconfig: b.hub.Kubeconfig, Install: true})
	if err != nil {
		return err
	}
	return hub.DropPrivileges(ctx, b.hub.Cluster)
}

func (b *bench) startMember(ctx context.Context, name string) (*site, error) {
	member, err := b.startSite(ctx, name, 1)
	if err != nil {
		return nil, err
	}
	return member, crds.Install(ctx, member.Config, crds.GatewayAPI)
}

// join starts a cluster's agent, as a member that has its name as the label "name".
func (b *bench) join(ctx context.Context, member *site) error {
	toHub, err := b.fleetroll.Join(ctx, b.hub.Kubeconfig, member.Name, map[string]string{"name": member.Name})
	if err != nil {
		return err
	}
	agent, err := b.fleetroll.StartAgent(ctx, member.Name, programs.Options{Kubeconfig: member.Kubeconfig, HubKubeconfig: toHub, Install: true})
	if err != nil {
		return err
	}
	return agent.DropPrivileges(ctx, member.Cluster)
}

// runNeighbour starts another project's program, which keeps its files in the bench's folder, and waits until it is ready.
func (b *bench) runNeighbour(ctx context.Context, name string, spec process.Spec, ready func(context.Context) error) error {
	spec.Log = filepath.Join(b.dir, name+".log")
	spec.Env = append(spec.Env, "HOME="+b.dir, "TMPDIR="+b.dir)
	neighbour, err := process.Start(spec)
	if err != nil {
		return err
	}
	b.mu.Lock()
	b.neighbours = append(b.neighbours, neighbour)
	b.mu.Unlock()
	return neighbour.Await(ctx, ready)
}

// reserve fills each variable with a free address on loopback.
func (b *bench) reserve(addresses ...*netip.AddrPort) (err error) {
	for _, address := range addresses {
		if *address, err = b.ports.Reserve(); err != nil {
			return err
		}
	}
	return nil
}
