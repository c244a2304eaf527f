// Package node runs a cluster with real kubelets, containerd, kube-proxy and a registry. It has
// namespaces and cgroups of its own and no way out, and it ends with the process that started it.
package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetroll/fleetroll/test/checkout"
)

const startTimeout = 3 * time.Minute

// Cluster is a running cluster, whose nodes are node-1 and node-2. It enforces the restricted pod standard.
type Cluster struct {
	// Config is an administrator's.
	Config *rest.Config

	root, state string
	env         []string
	// pid is that of a process in the cluster's namespaces.
	pid string
	// lifeline keeps the cluster for as long as it is open.
	lifeline io.Closer
	ended    chan struct{}
	outcome  error
}

// Unsupported says why this machine cannot run a cluster, or returns nil.
func Unsupported() error {
	if os.Geteuid() != 0 {
		return errors.New("kubelets need root")
	}
	if _, err := os.Stat("/sys/fs/cgroup/memory/tasks"); err != nil {
		return errors.New("the kubelets are set up for Linux with cgroup v1")
	}
	return nil
}

// Start returns once pods can run. The logs go to dir, and stay there.
func Start(ctx context.Context, dir string) (*Cluster, error) {
	c := &Cluster{state: filepath.Join(dir, "state"), ended: make(chan struct{})}
	if err := c.launch(dir); err != nil {
		return nil, err
	}
	if err := c.connect(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the cluster, whose logs are in %s: %w", dir, err), c.Stop())
	}
	return c, nil
}

func (c *Cluster) launch(logs string) (err error) {
	if c.root, err = checkout.Root(); err != nil {
		return err
	}
	path := []string{filepath.Join(c.root, "bin")}
	for _, name := range []string{"etcd", "conda/bin/runc", "node/usr/bin/containerd"} {
		program, err := checkout.Program(name, "test-pods")
		if err != nil {
			return err
		}
		path = append(path, filepath.Dir(program))
	}
	c.env = append(os.Environ(),
		"PATH="+strings.Join(append(path, os.Getenv("PATH"), "/usr/sbin"), ":"),
		"STATE="+c.state, "LOGS="+logs, "CNI_PLUGINS="+filepath.Join(c.root, "bin/conda/lib/cni"),
		"KUBECONFIG="+c.path("kubeconfig"), "KUBECACHEDIR="+c.path("cache"), "SSL_CERT_FILE="+c.path("tls.crt"), "NO_PROXY=*", "no_proxy=*",
		"HELM_CACHE_HOME="+c.path("helm"), "HELM_CONFIG_HOME="+c.path("helm"), "HELM_DATA_HOME="+c.path("helm"), "DOCKER_CONFIG="+c.path("docker"))

	if err := os.Mkdir(c.state, 0o700); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(logs, "node.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	script := exec.Command(filepath.Join(c.root, "test/node/node.sh")) //nolint:noctx // It must outlive us, to clean up.
	// A session of its own keeps it from the signals to our process group.
	script.Env, script.Stdout, script.Stderr, script.SysProcAttr = c.env, log, log, &syscall.SysProcAttr{Setsid: true}
	if c.lifeline, err = script.StdinPipe(); err != nil {
		return err
	}
	if err := script.Start(); err != nil {
		return err
	}
	go func() {
		defer close(c.ended)
		if err := script.Wait(); err != nil {
			said, _ := os.ReadFile(log.Name())
			c.outcome = fmt.Errorf("node.sh: %w\n%s", err, said)
		}
	}()
	return nil
}

func (c *Cluster) connect(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, startTimeout, true, func(context.Context) (bool, error) {
		select {
		case <-c.ended:
			return false, errors.New("it has ended")
		default:
			_, err := os.Stat(c.path("ready"))
			return err == nil, nil
		}
	})
	if err != nil {
		return err
	}
	pid, err := os.ReadFile(c.path("pid"))
	if err != nil {
		return err
	}
	c.pid = strings.TrimSpace(string(pid))
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.path("kubeconfig")); err != nil {
		return err
	}
	c.Config.Dial, c.Config.Proxy, c.Config.QPS = c.Dial, noProxy, -1
	return c.Push(ctx, "pause:v1", Image{Entrypoint: []string{"/bin/sleep", "infinity"}})
}

// Stop returns once the cluster has no process, cgroup or state left.
func (c *Cluster) Stop() error {
	c.lifeline.Close()
	<-c.ended
	return c.outcome
}

// Run runs a bash script inside the cluster's namespaces, in a folder, with kubectl, helm and bin/ on its
// PATH. It stops at the first command that fails. It returns all that was printed: in the error, if it fails.
func (c *Cluster) Run(ctx context.Context, dir, script string) (string, error) {
	command := exec.CommandContext(ctx, "nsenter", "--target="+c.pid, "--net", "--mount", "--uts", "--ipc", "--pid="+c.namespace("pid_for_children"),
		"--wdns="+dir, "bash", "-eo", "pipefail", "-c", script)
	// The script is nsenter's child, and keeps the output open after that is killed.
	command.Env, command.WaitDelay = c.env, time.Second
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s\n%w: %s", script, err, output)
	}
	return string(output), nil
}

func (c *Cluster) namespace(kind string) string {
	return filepath.Join("/proc", c.pid, "ns", kind)
}

func (c *Cluster) path(name string) string {
	return filepath.Join(c.state, name)
}
