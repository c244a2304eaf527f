package cmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/manifest"
	"github.com/fleetroll/fleetroll/internal/cli/preview"
	"github.com/fleetroll/fleetroll/internal/cli/view"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

func newPlanCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var path string
	var partitionLimit int
	command := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Show what the FleetRollouts in a file would do, and change nothing",
		Long: `Show what the FleetRollouts in a file would do, and change nothing.

It places the hub's present members as the hub would, and has the hub's API server check the file in a dry run.
It fails if a member would refuse its Rollout, or a query is not PromQL.`,
		Example: examples("plan -f", "fleetrollout.yaml", "- < rendered.yaml"),
		Args:    cobra.NoArgs,
	}
	command.Flags().StringVarP(&path, "filename", "f", "", "A YAML or JSON file, or - for standard input. Required.")
	cobra.CheckErr(command.MarkFlagRequired("filename"))
	command.Flags().IntVar(&partitionLimit, "partition-percent-limit", rollouts.DefaultPartitionLimit, "What the members' agents have for their flag of this name.")
	format := addOutput(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		documents, err := readManifest(command.InOrStdin(), path)
		if err != nil {
			return err
		}
		hub, err := connect(flags)
		if err != nil {
			return err
		}
		members, err := hub.members(command.Context(), "")
		if err != nil {
			return err
		}
		for i := range documents {
			if i > 0 && !format.isSet() {
				fmt.Fprintln(command.OutOrStdout())
			}
			if err := hub.plan(command, format, &documents[i], members.Items, partitionLimit); err != nil {
				return fmt.Errorf("FleetRollout %s: %w", documents[i].Name, err)
			}
		}
		return nil
	}
	return command
}

func readManifest(input io.Reader, path string) ([]manifest.Document, error) {
	name := "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		name, input = path, file
	}
	documents, err := manifest.Read(input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return documents, nil
}

func (c *cluster) plan(command *cobra.Command, format output, document *manifest.Document, members []fleet.FleetCluster, partitionLimit int) error {
	document.Namespace = cmp.Or(document.Namespace, c.namespace)
	if err := c.tryToStore(command.Context(), document); apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		fmt.Fprintf(command.ErrOrStderr(), "Warning: the hub's schema has not checked FleetRollout %s: %v\n", document.Name, err)
	} else if err != nil {
		return err
	}
	result, err := preview.Of(&document.Spec, board.Inventory(members), time.Now())
	if err != nil {
		return err
	}
	warnings, err := preview.ParseQueries(&document.Spec)
	if err := cmp.Or(result.Refusal(&document.FleetRollout, partitionLimit), err); err != nil {
		return err
	}
	for _, warning := range warnings {
		fmt.Fprintf(command.ErrOrStderr(), "Warning: FleetRollout %s: %s\n", document.Name, warning)
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&result)
	if err != nil {
		return err
	}
	printed := &unstructured.Unstructured{Object: fields}
	printed.SetGroupVersionKind(fleet.GroupVersion.WithKind("Preview"))
	printed.SetNamespace(document.Namespace)
	printed.SetName(document.Name)
	return c.print(command, format, printed, view.Plan(&document.FleetRollout, result))
}

// tryToStore is a dry run. Over a FleetRollout that exists it is an update, so that the rules for edits apply.
func (c *cluster) tryToStore(ctx context.Context, document *manifest.Document) error {
	written, stored := document.Written.DeepCopy(), &fleet.FleetRollout{}
	written.SetNamespace(document.Namespace)
	written.SetUID("")
	return conflict.Retry(func() error {
		err := c.Get(ctx, client.ObjectKeyFromObject(written), stored)
		written.SetResourceVersion(stored.ResourceVersion)
		if apierrors.IsNotFound(err) {
			return c.Create(ctx, written, client.DryRunAll)
		} else if err != nil {
			return err
		}
		return c.Update(ctx, written, client.DryRunAll)
	})
}
