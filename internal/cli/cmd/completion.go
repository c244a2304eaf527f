package cmd

import (
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func completeRollouts(flags *genericclioptions.ConfigFlags) cobra.CompletionFunc {
	names := completeNames(flags, fleet.GroupVersion.WithKind("FleetRollout"), rollouts.GroupVersion.WithKind("Rollout"))
	return func(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return names(command, args, prefix)
	}
}

// completeNames offers what the user may list. A shell has no place for errors.
func completeNames(flags *genericclioptions.ConfigFlags, kinds ...schema.GroupVersionKind) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		c, err := connect(flags)
		for _, kind := range kinds {
			list := &metav1.PartialObjectMetadataList{}
			list.SetGroupVersionKind(kind)
			if err != nil || c.List(command.Context(), list, client.InNamespace(c.namespace)) != nil {
				continue
			}
			for _, item := range list.Items {
				if strings.HasPrefix(item.Name, prefix) {
					names = append(names, item.Name)
				}
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
