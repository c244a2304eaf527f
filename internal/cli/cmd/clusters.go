package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/view"
)

func newClustersCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var selector string
	command := &cobra.Command{
		Use:     "clusters",
		Short:   "List the fleet's members, and suspend or resume them",
		Example: examples("clusters", "", "-l region=eu", "suspend eu-1"),
		Args:    cobra.NoArgs,
	}
	command.PersistentFlags().StringVarP(&selector, "selector", "l", "", "Only the clusters with these labels.")
	format := addOutput(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		hub, err := connect(flags)
		if err != nil {
			return err
		}
		members, err := hub.members(command.Context(), selector)
		if err != nil {
			return err
		}
		return hub.print(command, format, members, view.Clusters(members.Items, time.Now()))
	}
	command.AddCommand(
		newSuspendCommand(flags, &selector, "suspend", "Take clusters out of every release until they are resumed"),
		newSuspendCommand(flags, &selector, "resume", "Let suspended clusters catch up, and take part again"),
	)
	return command
}

func newSuspendCommand(flags *genericclioptions.ConfigFlags, selector *string, verb, short string) *cobra.Command {
	return &cobra.Command{
		Use:               verb + " (CLUSTER... | -l SELECTOR)",
		Short:             short,
		Example:           examples("clusters "+verb, "eu-1 eu-2", "-l region=eu"),
		ValidArgsFunction: completeNames(flags, fleet.GroupVersion.WithKind("FleetCluster")),
		RunE: func(command *cobra.Command, names []string) error {
			if (len(names) == 0) == (strings.TrimSpace(*selector) == "") {
				return fmt.Errorf("give either names or a selector: %s", command.UseLine())
			}
			hub, err := connect(flags)
			if err != nil {
				return err
			}
			members, err := hub.chosen(command.Context(), names, *selector)
			if err != nil {
				return err
			}
			for i := range members {
				done, failure := hub.suspend(command.Context(), &members[i], verb == "suspend")
				err = errors.Join(err, report(command, done, failure))
			}
			return err
		},
	}
}

func (c *cluster) members(ctx context.Context, selector string) (*fleet.FleetClusterList, error) {
	parsed, err := labels.Parse(selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	members := &fleet.FleetClusterList{}
	return members, c.hubError(c.List(ctx, members, client.MatchingLabelsSelector{Selector: parsed}))
}

// chosen returns the named or selected clusters. It finds them all first, so that a misspelt name changes none.
func (c *cluster) chosen(ctx context.Context, names []string, selector string) ([]fleet.FleetCluster, error) {
	if len(names) == 0 {
		members, err := c.members(ctx, selector)
		if err != nil {
			return nil, err
		}
		if len(members.Items) == 0 {
			return nil, fmt.Errorf("no cluster matches %s", selector)
		}
		return members.Items, nil
	}
	members := make([]fleet.FleetCluster, len(names))
	for i, name := range names {
		if err := c.Get(ctx, client.ObjectKey{Name: name}, &members[i]); apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("the fleet has no cluster named %q", name)
		} else if err != nil {
			return nil, c.hubError(err)
		}
	}
	return members, nil
}

func (c *cluster) suspend(ctx context.Context, member *fleet.FleetCluster, suspended bool) (string, error) {
	done, unchanged := "Resumed cluster %s. It catches up with what it missed.", "Cluster %s is not suspended."
	if suspended {
		done, unchanged = "Suspended cluster %s. No release waits for it.", "Cluster %s is suspended already."
	}
	if member.Spec.Suspended == suspended {
		return fmt.Sprintf(unchanged, member.Name), nil
	}
	before := member.DeepCopy()
	member.Spec.Suspended = suspended
	return fmt.Sprintf(done, member.Name), c.Patch(ctx, member, client.MergeFrom(before))
}
