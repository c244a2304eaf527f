package cmd

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/internal/cli/view"
)

func newHistoryCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	command := &cobra.Command{
		Use:               "history NAME",
		Short:             "List a FleetRollout's attempts, how they ended, and who decided what",
		Example:           examples("history shop -n shop", "", "-o yaml   # the Plans"),
		Args:              oneName,
		ValidArgsFunction: completeRollouts(flags),
	}
	format := addOutput(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		c, object, err := open(command.Context(), flags, args[0])
		if err != nil {
			return err
		}
		rollout, isFleet := object.(*fleet.FleetRollout)
		if !isFleet {
			return fmt.Errorf("%s is a Rollout, which keeps no history: see its events, or kubectl rollout history for its workload", args[0])
		}
		plans, err := observe.Plans(command.Context(), c, rollout)
		if err != nil {
			return err
		}
		return c.print(command, format, &fleet.PlanList{Items: plans}, view.History(plans, time.Now()))
	}
	return command
}
