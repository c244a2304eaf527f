package cmd

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetroll/fleetroll/internal/cli/decision"
	"github.com/fleetroll/fleetroll/internal/cli/wait"
)

// examples returns the examples for a command's help: the start, once with each ending.
func examples(start string, endings ...string) string {
	lines := make([]string, len(endings))
	for i, ending := range endings {
		lines[i] = strings.TrimRight("  kubectl fleetroll "+start+" "+ending, " ")
	}
	return strings.Join(lines, "\n")
}

// addTimeout adds the --timeout of a command that waits for an answer.
func addTimeout(command *cobra.Command, timeout *time.Duration) {
	command.Flags().DurationVar(timeout, "timeout", decision.DefaultPatience, fmt.Sprintf(
		"How long to wait for the hub's or the agent's answer. Without one, the request stays stored, and the exit code is %d.", wait.Unanswered))
}

// refuseEmpty keeps a script's unset variable from turning a safeguard off.
func refuseEmpty(command *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := command.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// oneName checks the arguments of a command that takes one NAME.
func oneName(command *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return fmt.Errorf("give exactly one NAME: %s", command.UseLine())
	}
	return nil
}
