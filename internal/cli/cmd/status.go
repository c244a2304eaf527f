package cmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/view"
)

type statusOptions struct {
	watch, wait bool
	release     string
	timeout     time.Duration
	format      output
}

func newStatusCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var options statusOptions
	command := &cobra.Command{
		Use:   "status NAME",
		Short: "Show where a FleetRollout or a Rollout is, and what it waits for",
		Long: `Show where a FleetRollout or a Rollout is, and what it waits for.

With --wait it follows one release to its end, and exits with:
  0 done    3 done in part    4 rolled back    5 failed    6 superseded    7 timed out    1 any other error`,
		Example:           examples("status shop -n shop", "", "--watch", "--wait --release v2 --timeout 2h"),
		Args:              oneName,
		ValidArgsFunction: completeRollouts(flags),
		RunE: func(command *cobra.Command, args []string) error {
			if err := options.check(command); err != nil {
				return err
			}
			c, object, err := open(command.Context(), flags, args[0])
			if err != nil {
				return err
			}
			if options.watch || options.wait {
				return c.follow(command, object, options)
			}
			style := c.styleFor(command.OutOrStdout())
			style.Now = time.Now()
			page, err := render(command.Context(), board.Direct(c), object, style)
			if err != nil {
				return err
			}
			return c.print(command, options.format, object, page)
		},
	}
	own := command.Flags()
	own.BoolVarP(&options.watch, "watch", "w", false, "Show it again whenever it changes, until interrupted.")
	own.BoolVar(&options.wait, "wait", false, "Watch until the release has ended, and tell how by the exit code.")
	own.StringVar(&options.release, "release", "", "The release to wait for, which need not have begun. The default is spec.expectedRelease, or else the latest. A FleetRollout with no spec.release needs one of the two.")
	own.DurationVar(&options.timeout, "timeout", 0, "How long to wait. The default is for ever.")
	options.format = addOutput(command)
	return command
}

func (o *statusOptions) check(command *cobra.Command) error {
	if !o.wait && (command.Flag("release").Changed || command.Flag("timeout").Changed) {
		return errors.New("--release and --timeout need --wait")
	}
	if o.timeout < 0 {
		return fmt.Errorf("--timeout: %s is negative", o.timeout)
	}
	// A misspelt format must not come to light at the end of a long wait.
	if o.format.isSet() {
		if _, err := o.format.printer(); err != nil {
			return err
		}
	}
	return refuseEmpty(command, "release")
}

func render(ctx context.Context, source board.Source, object client.Object, style view.Style) (string, error) {
	if rollout, isPlain := object.(*rollouts.Rollout); isPlain {
		return view.Rollout(rollout, style), nil
	}
	b, err := source.Board(ctx, object.(*fleet.FleetRollout))
	return view.FleetRollout(b, style), err
}
