package fleet

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/process"
)

// Namespace holds the servers' own objects.
const Namespace = "fleetroll-system"

// Options configure a hub or an agent.
type Options struct {
	// Build is the folder in bin/ that has the program. It is empty for the one that make build writes.
	Build string
	// Kubeconfig is the path of the credential for the server's own cluster.
	Kubeconfig string
	// HubKubeconfig is the path that Join returned. It is empty for a hub, and for an agent without one.
	HubKubeconfig string
	// Install has the server apply its CRDs and whatever else it needs before it runs.
	Install bool
	// Flags come last on the command line, so they win.
	Flags []string
}

// Server is a hub or an agent. It keeps its ports and its log over restarts.
type Server struct {
	// Options may be changed, and take effect at the next start.
	Options Options
	// Log is the path of the file that holds the output of every run.
	Log string

	program    string
	probe      netip.AddrPort
	metrics    netip.AddrPort
	fixedFlags []string
	running    atomic.Pointer[process.Process]
}

// Start runs a server again after Stop or Kill, and returns once it is ready.
// The context bounds only the start.
func (s *Server) Start(ctx context.Context) error {
	if s.running.Load() != nil {
		return errors.New("the server was not stopped")
	}
	path, err := Program(s.Options.Build, s.program)
	if err != nil {
		return err
	}
	p, err := process.Start(process.Spec{Path: path, Args: s.args(), Log: s.Log})
	if err != nil {
		return err
	}
	s.running.Store(p)
	if err := p.Await(ctx, process.HTTPOK("http://"+s.probe.String()+"/readyz")); err != nil {
		s.Kill()
		return err
	}
	return nil
}

// Stop ends the server gracefully, if it runs.
func (s *Server) Stop() {
	if p := s.running.Swap(nil); p != nil {
		p.Stop()
	}
}

// Kill ends the server as a crash would, if it runs.
func (s *Server) Kill() {
	if p := s.running.Swap(nil); p != nil {
		p.Kill()
	}
}

// Restart is Stop and then Start.
func (s *Server) Restart(ctx context.Context) error {
	s.Stop()
	return s.Start(ctx)
}

// Program returns the name of the server's program, which is also that of its ServiceAccount and its Lease.
func (s *Server) Program() string {
	return s.program
}

// DropPrivileges restarts the server with just the rights that it has installed for itself in its cluster.
func (s *Server) DropPrivileges(ctx context.Context, in *cluster.Cluster) (err error) {
	s.Options.Install = false
	if s.Options.Kubeconfig, err = in.KubeconfigFor(ctx, Namespace, s.Program()); err != nil {
		return err
	}
	return s.Restart(ctx)
}

// Err is nil unless the server ended by itself. It quotes the end of the log.
func (s *Server) Err() error {
	if p := s.running.Load(); p != nil {
		return p.Err()
	}
	return nil
}

// PID returns the process id of a server that runs.
func (s *Server) PID() int {
	return s.running.Load().PID()
}

// MetricsURL returns where the server is scraped.
func (s *Server) MetricsURL() string {
	return "http://" + s.metrics.String() + "/metrics"
}

func (s *Server) args() []string {
	args := []string{
		"--kubeconfig", s.Options.Kubeconfig,
		"--metrics-bind-address", s.metrics.String(),
		"--health-probe-bind-address", s.probe.String(),
	}
	if s.Options.Install {
		args = append(args, "--install")
	}
	if s.Options.HubKubeconfig != "" {
		args = append(args, "--hub-kubeconfig", s.Options.HubKubeconfig)
	}
	return slices.Concat(args, s.fixedFlags, s.Options.Flags)
}
