package cluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/process"
)

// Environment owns a set of clusters and the etcd that they share. It is safe for concurrent use.
type Environment struct {
	dir     string
	etcdURL string
	ports   process.Ports

	mu        sync.Mutex
	processes []*process.Process
	stopped   bool
}

// NewEnvironment starts etcd. Data, credentials and logs go into dir, which the caller
// removes after Stop. The context bounds only the start.
func NewEnvironment(ctx context.Context, dir string) (*Environment, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	e := &Environment{dir: dir}
	if err := e.startEtcd(ctx); err != nil {
		e.Stop()
		return nil, err
	}
	return e, nil
}

// Stop ends every cluster and etcd. It is safe to repeat.
func (e *Environment) Stop() {
	e.mu.Lock()
	defer e.mu.Unlock()

	// The data is thrown away, so there is no reason to wait for API servers to drain.
	for _, p := range slices.Backward(e.processes) {
		p.Kill()
	}
	e.ports.Release()
	e.stopped = true
}

func (e *Environment) startEtcd(ctx context.Context) error {
	path, err := checkout.Program("etcd", "tools")
	if err != nil {
		return err
	}
	client, err := e.ports.Reserve()
	if err != nil {
		return err
	}
	peer, err := e.ports.Reserve()
	if err != nil {
		return err
	}
	e.etcdURL = "http://" + client.String()
	peerURL := "http://" + peer.String()

	etcd, err := e.run(process.Spec{
		Path: path,
		Log:  filepath.Join(e.dir, "etcd.log"),
		Args: []string{
			"--data-dir=" + filepath.Join(e.dir, "etcd"),
			"--listen-client-urls=" + e.etcdURL,
			"--advertise-client-urls=" + e.etcdURL,
			"--listen-peer-urls=" + peerURL,
			"--initial-advertise-peer-urls=" + peerURL,
			"--initial-cluster=default=" + peerURL,
			// As kubeadm sets it. An informer of a new CRD may wait for such a notice, which by default takes 10 minutes.
			"--watch-progress-notify-interval=5s",
			"--unsafe-no-fsync",
			"--log-level=warn",
		},
	})
	if err != nil {
		return err
	}
	return etcd.Await(ctx, process.HTTPOK(e.etcdURL+"/readyz"))
}

// run starts a process that Stop will end.
func (e *Environment) run(spec process.Spec) (*process.Process, error) {
	// Several control planes share few cores, and memory is the cheaper of the two.
	spec.Env = append([]string{"GOGC=400", "GOMEMLIMIT=700MiB"}, spec.Env...)
	e.mu.Lock()
	defer e.mu.Unlock()

	if e.stopped {
		return nil, errors.New("the environment is stopped")
	}
	p, err := process.Start(spec)
	if err != nil {
		return nil, err
	}
	e.processes = append(e.processes, p)
	return p, nil
}
