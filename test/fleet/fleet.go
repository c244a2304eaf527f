package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/process"
)

// Fleet owns a set of hubs and agents. It is safe for concurrent use.
type Fleet struct {
	// CLIBuild is to the kubectl plugin what Options.Build is to a server. Set it while no command runs.
	CLIBuild string

	dir   string
	ports process.Ports

	mu      sync.Mutex
	servers []*Server
}

// Program returns the path of a program in a folder of bin/, or in bin/ itself if build is empty.
func Program(build, name string) (string, error) {
	if build == "" {
		return checkout.Program(name, "build")
	}
	return checkout.Program(filepath.Join(build, name), "tools")
}

// New returns a Fleet that keeps logs and credentials in dir.
func New(dir string) (*Fleet, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return &Fleet{dir: dir}, nil
}

// StartHub runs fleetroll-hub and returns once it is ready. The name tells its log from others.
func (f *Fleet) StartHub(ctx context.Context, name string, opts Options) (*Server, error) {
	return f.start(ctx, "fleetroll-hub", name, opts)
}

// StartAgent runs fleetroll-agent and returns once it is ready. The name tells its log from others.
func (f *Fleet) StartAgent(ctx context.Context, name string, opts Options) (*Server, error) {
	webhook, err := f.ports.Reserve()
	if err != nil {
		return nil, err
	}
	return f.start(ctx, "fleetroll-agent", name, opts, "--webhook-url", "https://"+webhook.String())
}

// Stop kills every server. It is safe to repeat.
func (f *Fleet) Stop() {
	f.mu.Lock()
	defer f.mu.Unlock()

	for _, server := range f.servers {
		server.Kill()
	}
	f.ports.Release()
}

func (f *Fleet) start(ctx context.Context, program, name string, opts Options, fixedFlags ...string) (*Server, error) {
	probe, err := f.ports.Reserve()
	if err != nil {
		return nil, err
	}
	metrics, err := f.ports.Reserve()
	if err != nil {
		return nil, err
	}
	server := &Server{
		Options:    opts,
		Log:        filepath.Join(f.dir, program+"-"+name+".log"),
		program:    program,
		probe:      probe,
		metrics:    metrics,
		fixedFlags: fixedFlags,
	}
	f.mu.Lock()
	f.servers = append(f.servers, server)
	f.mu.Unlock()

	if err := server.Start(ctx); err != nil {
		return nil, fmt.Errorf("starting %s for %s: %w", program, name, err)
	}
	return server, nil
}
