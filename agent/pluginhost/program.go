package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

const (
	// startInterval keeps many Rollouts from starting one broken program over and over.
	startInterval = time.Second
	stopTimeout   = time.Second
)

// program is one file of the plugin folder, and its process if it has one.
type program struct {
	path    string
	init    plugin.InitRequest
	timeout time.Duration

	mu      sync.Mutex
	running *process
	// startErr is why the last start failed, and failedAt when.
	startErr error
	failedAt time.Time
	closed   bool
}

// process returns the program's process, and starts one if it has none.
func (p *program) process(ctx context.Context) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		return nil, errors.New("the agent is stopping")
	case p.running != nil && !p.running.hasEnded():
		return p.running, nil
	case time.Since(p.failedAt) < startInterval:
		return nil, p.startErr
	}
	var err error
	if p.running, err = p.start(ctx); err != nil {
		p.startErr, p.failedAt = fmt.Errorf("it cannot be started: %w", err), time.Now()
		return nil, p.startErr
	}
	return p.running, nil
}

func (p *program) start(ctx context.Context) (*process, error) {
	// A process that is killed cannot remove its socket.
	socketDir, err := os.MkdirTemp("", "plugin")
	if err != nil {
		return nil, err
	}
	// The process outlives the call that it is started for.
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	command := exec.CommandContext(life, p.path)
	command.Env = []string{goplugin.EnvUnixSocketDir + "=" + socketDir}
	// What a hung call has started must not work on beside the next call.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	client := goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  plugin.Handshake(),
		Plugins:          goplugin.PluginSet{},
		Cmd:              command,
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		StartTimeout:     p.timeout,
		Logger:           hclog.New(&hclog.LoggerOptions{Name: "plugin " + filepath.Base(p.path), Level: hclog.Error}),
		Stderr:           os.Stderr,
		SyncStdout:       os.Stderr,
		SyncStderr:       os.Stderr,
	})
	started := &process{client: client, socketDir: socketDir, timeout: p.timeout, kill: kill, wasKilled: func() bool { return life.Err() != nil }}
	protocol, err := client.Client()
	if err == nil {
		started.connection = protocol.(*goplugin.GRPCClient).Conn //nolint:forcetypeassert // No other protocol is allowed.
		err = started.invoke(ctx, "Init", p.init, &started.capabilities)
	}
	if err != nil {
		started.end()
		return nil, explainStart(p.path, err)
	}
	return started, nil
}

func (p *program) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.running != nil {
		// It gets the time to end by itself, but a frozen one must not keep the agent.
		defer time.AfterFunc(stopTimeout, p.running.kill).Stop()
		p.running.release()
	}
}
