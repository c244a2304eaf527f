package cluster

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/fleetroll/fleetroll/test/process"
)

// Options shape a cluster.
type Options struct {
	// Version is that of the control plane. The default comes from VersionVariable.
	Version Version
	// Nodes is the number of simulated nodes. A cluster with none, such as a hub,
	// has no scheduler and runs no pods.
	Nodes int
	// Large is for a thousand clients: the API server gets more memory, and queues their calls by priority and fairness.
	Large bool
}

// Cluster is a running control plane.
type Cluster struct {
	// Name is unique in the environment, and names the context of each kubeconfig.
	Name string
	// Dir holds the cluster's credentials and logs.
	Dir string
	// Config reaches the cluster as an administrator, with no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same credential as Config.
	Kubeconfig string
	// AuditLog is the path of a file with one JSON audit event a line, at Metadata
	// level, for the requests of service accounts outside kube-system.
	AuditLog string

	env      *Environment
	programs controlPlane
	client   kubernetes.Interface
	// prefix starts the cluster's keys in etcd.
	prefix    string
	address   netip.AddrPort
	isLarge   bool
	apiServer *process.Process
	// controllers is the controller manager.
	controllers *process.Process
}

// Start adds a cluster, and returns once its controllers work and, if it has nodes,
// a pod has turned ready. The context bounds only the start. Whether or not it
// succeeds, what it started runs until the environment stops.
func (e *Environment) Start(ctx context.Context, name string, opts Options) (*Cluster, error) {
	c := e.newCluster(name)
	c.isLarge = opts.Large
	if err := c.start(ctx, opts); err != nil {
		return nil, fmt.Errorf("starting cluster %s: %w", name, err)
	}
	return c, nil
}

func (e *Environment) newCluster(name string) *Cluster {
	c := &Cluster{Name: name, Dir: filepath.Join(e.dir, name), env: e, prefix: "/" + name + "/"}
	c.Kubeconfig = c.path("admin.kubeconfig")
	c.AuditLog = c.path("audit.log")
	return c
}

func (c *Cluster) start(ctx context.Context, opts Options) (err error) {
	if c.programs, err = findControlPlane(opts.Version); err != nil {
		return err
	}
	if err := c.startAPIServer(ctx); err != nil {
		return err
	}
	if err := c.startControllerManager(ctx); err != nil {
		return err
	}
	if opts.Nodes == 0 {
		return nil
	}
	return c.startNodes(ctx, opts.Nodes)
}

// run starts one of the cluster's servers, with a log that is named after it.
func (c *Cluster) run(spec process.Spec) (*process.Process, error) {
	spec.Log = c.path(filepath.Base(spec.Path) + ".log")
	return c.env.run(spec)
}

func (c *Cluster) path(file string) string {
	return filepath.Join(c.Dir, file)
}

func (c *Cluster) writeFiles(files map[string][]byte) error {
	for file, content := range files {
		if err := os.WriteFile(c.path(file), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
