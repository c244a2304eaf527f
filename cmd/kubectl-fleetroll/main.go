// Command kubectl-fleetroll is the kubectl plugin that joins clusters to a fleet,
// and shows and steers releases.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/fleetroll/fleetroll/agent/unhold"
	"github.com/fleetroll/fleetroll/internal/cli/cmd"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := cmd.NewCommand(unhold.Run).ExecuteContext(ctx)
	stop()
	os.Exit(cmd.ExitCode(err))
}
