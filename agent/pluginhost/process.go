package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

// process is one run of a program.
type process struct {
	client       *goplugin.Client
	socketDir    string
	connection   *grpc.ClientConn
	capabilities plugin.Capabilities
	timeout      time.Duration
	kill         func()
	wasKilled    func() bool
}

func (p *process) invoke(ctx context.Context, method string, request, response any) error {
	deadline := time.Now().Add(p.timeout + plugin.Grace)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	switch err := plugin.Invoke(ctx, p.connection, method, request, response); {
	case err == nil:
		return nil
	case !time.Now().Before(deadline):
		// The call may still be at work, and must not overlap the next.
		p.end()
		return fmt.Errorf("it did not answer %s within %s, and is started again", method, p.timeout)
	case status.Code(err) == codes.Unavailable:
		p.end()
		return fmt.Errorf("it crashed during %s, and is started again", method)
	default:
		return errors.New(status.Convert(err).Message())
	}
}

func (p *process) hasEnded() bool {
	if !p.wasKilled() && p.client.Exited() {
		p.end()
	}
	return p.wasKilled()
}

func (p *process) end() {
	p.kill()
	go p.release()
}

// release closes the connection and removes the socket. It may block for as long as
// a child of the process keeps the process's output open.
func (p *process) release() {
	p.client.Kill()
	_ = os.RemoveAll(p.socketDir)
}
