// Package cmd holds the commands of kubectl-fleetroll: their flags, and their reads and
// writes. What they print is drawn by view, and what a wait exits with is judged by wait.
package cmd

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetroll/fleetroll/internal/version"
)

// NewCommand returns the plugin's root command.
func NewCommand(unhold Unhold) *cobra.Command {
	log.SetLogger(logr.Discard())
	flags := genericclioptions.NewConfigFlags(true)
	root := &cobra.Command{
		Use:          "kubectl-fleetroll",
		Short:        "Join clusters to a fleet, and show and steer releases",
		Example:      examples("status shop -n shop", "--watch") + "\n" + examples("dashboard", ""),
		Annotations:  map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl fleetroll"},
		SilenceUsage: true,
	}
	flags.AddFlags(root.PersistentFlags())
	root.AddCommand(newJoinCommand(flags), newLeaveCommand(flags), newClustersCommand(flags))
	root.AddCommand(newStatusCommand(flags), newHistoryCommand(flags), newReleaseCommand(flags), newPlanCommand(flags), newDashboardCommand(flags))
	root.AddCommand(newUnholdCommand(flags, unhold))
	for _, action := range actions {
		root.AddCommand(action.command(flags))
	}
	version.AddTo(root)
	return root
}
