package cluster

import (
	"context"
	_ "embed"
	"fmt"
	"os"

	"k8s.io/client-go/kubernetes"

	"github.com/fleetroll/fleetroll/test/process"
)

const auditPolicyFile = "audit-policy.yaml"

//go:embed audit-policy.yaml
var auditPolicy []byte

// RestartAPIServer kills the API server, and returns once a new one is ready at its address.
func (c *Cluster) RestartAPIServer(ctx context.Context) error {
	c.apiServer.Kill()
	return c.runAPIServer(ctx)
}

// AddAPIServer starts another API server for the cluster, as a highly available control plane has,
// and returns the cluster as it is reached through that. Nothing else uses it, so it sees all that
// happens while the first one restarts.
func (c *Cluster) AddAPIServer(ctx context.Context, name string) (other *Cluster, stop func(), err error) {
	other = c.env.newCluster(name)
	other.prefix, other.programs = c.prefix, c.programs
	if err := other.startAPIServer(ctx); err != nil {
		return nil, nil, fmt.Errorf("adding an API server to cluster %s: %w", c.Name, err)
	}
	return other, other.apiServer.Kill, nil
}

func (c *Cluster) startAPIServer(ctx context.Context) (err error) {
	// This also refuses a name that is taken.
	if err := os.Mkdir(c.Dir, 0o700); err != nil {
		return err
	}
	if c.address, err = c.env.ports.Reserve(); err != nil {
		return err
	}
	if err := c.issueCredentials(c.address); err != nil {
		return fmt.Errorf("issuing credentials: %w", err)
	}
	if err := c.writeFiles(map[string][]byte{auditPolicyFile: auditPolicy}); err != nil {
		return err
	}
	if c.client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	return c.runAPIServer(ctx)
}

func (c *Cluster) runAPIServer(ctx context.Context) (err error) {
	var env []string
	if c.isLarge {
		env = []string{"GOMEMLIMIT=8GiB"}
	}
	c.apiServer, err = c.run(process.Spec{Path: c.programs.apiServer, Env: env, Args: append([]string{
		"--etcd-servers=" + c.env.etcdURL,
		"--etcd-prefix=" + c.prefix,
		"--bind-address=" + c.address.Addr().String(),
		"--advertise-address=" + c.address.Addr().String(),
		fmt.Sprintf("--secure-port=%d", c.address.Port()),
		"--tls-cert-file=" + c.path(servingCertFile),
		"--tls-private-key-file=" + c.path(servingKeyFile),
		"--token-auth-file=" + c.path(tokenFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.path(serviceAccountKeyFile),
		"--service-account-signing-key-file=" + c.path(serviceAccountKeyFile),
		"--service-cluster-ip-range=10.96.0.0/16",
		"--audit-policy-file=" + c.path(auditPolicyFile),
		"--audit-log-path=" + c.AuditLog,
		// In megabytes. A rotation would take requests out from under a reader.
		"--audit-log-maxsize=100000",
		// Endpoints refuse a loopback address.
		"--endpoint-reconciler-type=none",
		fmt.Sprintf("--enable-priority-and-fairness=%t", c.isLarge),
		// No node lifecycle controller runs that would lift the not-ready taint.
		"--disable-admission-plugins=TaintNodesByCondition",
	}, c.programs.flags...)})
	if err != nil {
		return err
	}
	return c.apiServer.Await(ctx, func(ctx context.Context) error {
		return c.client.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// APIServerPID returns the process id of the API server.
func (c *Cluster) APIServerPID() int {
	return c.apiServer.PID()
}
