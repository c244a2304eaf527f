package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Unhold hands a workload back, and says what follows. It is the agent's code, which this package does not import.
type Unhold func(ctx context.Context, config *rest.Config, c client.Client, namespace string, ref rollouts.ObjectRef, revert bool) (string, error)

func newUnholdCommand(flags *genericclioptions.ConfigFlags, unhold Unhold) *cobra.Command {
	var revert bool
	command := &cobra.Command{
		Use:   "unhold KIND/NAME",
		Short: "Hand a held workload and its routes back, with no agent running",
		Long: `Hand a held workload and its routes back, with no agent running.

Run it against the workload's own cluster. The workload gets its owner's strategy, and rolls on to its
latest template unless that was aborted. Until the agent is back, its template can be changed with no steps.`,
		Example: examples("unhold deployment/shop -n shop", "", "--revert"),
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ref, err := parseWorkload(flags, args[0])
			if err != nil {
				return err
			}
			c, err := connect(flags)
			if err != nil {
				return err
			}
			outcome, err := unhold(command.Context(), c.config, c.WithWatch, c.namespace, ref, revert)
			if outcome != "" {
				fmt.Fprintln(command.OutOrStdout(), outcome)
			}
			return err
		},
	}
	command.Flags().BoolVar(&revert, "revert", false, "Give the workload its stable template first, so that the held one reaches no more pods.")
	return command
}

// parseWorkload reads KIND/NAME as kubectl does: deploy/web, or clonesets.apps.kruise.io/web.
func parseWorkload(flags *genericclioptions.ConfigFlags, argument string) (rollouts.ObjectRef, error) {
	resource, name, _ := strings.Cut(argument, "/")
	if resource == "" || name == "" {
		return rollouts.ObjectRef{}, fmt.Errorf("%q is not of the form KIND/NAME, such as deployment/shop", argument)
	}
	mapper, err := flags.ToRESTMapper()
	if err != nil {
		return rollouts.ObjectRef{}, err
	}
	kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(resource)).WithVersion(""))
	if err != nil {
		return rollouts.ObjectRef{}, fmt.Errorf("the kind %q: %w", resource, err)
	}
	if kind.Group == rollouts.GroupVersion.Group {
		return rollouts.ObjectRef{}, fmt.Errorf("%s is no workload: name what its workloadRef does, such as deployment/%s", argument, name)
	}
	return rollouts.ObjectRef{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: name}, nil
}
