package cmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
	"github.com/fleetroll/fleetroll/internal/cli/view"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

func newReleaseCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var release fleet.Release
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "release NAME CONTAINER=IMAGE...",
		Short: "Release new images through a FleetRollout or a Rollout",
		Long: `Release new images through a FleetRollout or a Rollout.

It sets them in a FleetRollout's spec.release, or in the template of a Rollout's workload.
Containers that it does not name keep their images. A container that no cluster has is refused.`,
		Example:           examples("release shop -n shop", "app=shop/app:v2", "app=shop/app:v2 proxy=shop/proxy:v7 --id spring-sale"),
		ValidArgsFunction: completeRollouts(flags),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if len(args) < 2 || args[0] == "" {
				return fmt.Errorf("give a NAME and at least one image: %s", command.UseLine())
			}
			if err := refuseEmpty(command, "id"); err != nil {
				return err
			}
			if release.Images, err = parseImages(args[1:]); err != nil {
				return err
			}
			c, object, err := open(command.Context(), flags, args[0])
			var done string
			switch object := object.(type) {
			case *fleet.FleetRollout:
				done, err = c.releaseToFleet(command.Context(), object, release, timeout)
			case *rollouts.Rollout:
				done, err = c.releaseToWorkload(command.Context(), object, release)
			}
			return report(command, done, err)
		},
	}
	command.Flags().StringVar(&release.ID, "id", "", "The release's name. A FleetRollout's default is made of the images' tags.")
	addTimeout(command, &timeout)
	return command
}

func parseImages(args []string) (map[string]fleet.Image, error) {
	images := map[string]fleet.Image{}
	for _, arg := range args {
		container, image, _ := strings.Cut(arg, "=")
		if container == "" || image == "" {
			return nil, fmt.Errorf("%q is not CONTAINER=IMAGE, such as app=shop/app:v2", arg)
		}
		if images[container] != "" {
			return nil, fmt.Errorf("container %q is given twice", container)
		}
		images[container] = fleet.Image(image)
	}
	return images, nil
}

func (c *cluster) releaseToFleet(ctx context.Context, rollout *fleet.FleetRollout, release fleet.Release, timeout time.Duration) (string, error) {
	var earlier string
	err := conflict.Retry(func() (err error) {
		if err := c.Get(ctx, client.ObjectKeyFromObject(rollout), rollout); err != nil {
			return err
		}
		before := rollout.DeepCopy()
		if rollout.Spec.Release, err = nextRelease(before, release); err != nil {
			return err
		}
		earlier = rollout.Status.Attempt
		return c.Patch(ctx, rollout, ifUnchanged(before))
	})
	if err != nil {
		return "", err
	}
	generation := rollout.Generation
	answered, err := decision.Await(ctx, c, rollout, timeout, func(context.Context) (bool, error) {
		return rollout.Status.ObservedGeneration >= generation, nil
	})
	switch status := &rollout.Status; {
	case err != nil:
		return "", err
	case !answered:
		return "", decision.UnansweredError(fmt.Sprintf("the hub has not answered within %s, so the release has NOT YET STARTED. Is fleetroll-hub running?\n"+
			"It is stored in FleetRollout %s, and starts when the hub reads it.", timeout, rollout.Name))
	case status.Attempt == earlier:
		return "", fmt.Errorf("spec.release is stored, but has started nothing: %s", decision.Message(status.Message))
	default:
		return fmt.Sprintf("Started release %s of FleetRollout %s as attempt %s. Follow it with:\n  %s", status.Release, rollout.Name, status.Attempt, c.watchCommand(rollout)), nil
	}
}

func (c *cluster) watchCommand(rollout client.Object) string {
	return view.Command(c.flags, "status", rollout.GetName(), "-n", rollout.GetNamespace(), "--watch")
}

// nextRelease returns the asked release, with the spec's images for the containers that it does not name.
// It takes no container that the workload lacks, since that would block every cluster.
func nextRelease(rollout *fleet.FleetRollout, asked fleet.Release) (*fleet.Release, error) {
	known := rollout.Containers()
	isUnknown := func(container string) bool { return len(known) > 0 && !slices.Contains(known, container) }
	for _, container := range slices.Sorted(maps.Keys(asked.Images)) {
		if isUnknown(container) {
			return nil, fmt.Errorf("nothing was released: %s has no container named %s, only %s",
				rollout.Spec.Rollout.Subject(), container, decision.Message(strings.Join(known, ", ")))
		}
	}
	next, present := asked.DeepCopy(), rollout.Spec.Release
	if present == nil {
		return next, nil
	}
	rolledBack := slices.Contains([]fleet.Phase{fleet.PhaseRollingBack, fleet.PhaseRolledBack, fleet.PhaseFailed}, rollout.Status.Phase)
	for _, container := range slices.Sorted(maps.Keys(present.Images)) {
		if next.Images[container] != "" || isUnknown(container) {
			continue
		}
		if rolledBack {
			return nil, fmt.Errorf("spec.release also has %s=%s, which was rolled back: give that container an image too", container, present.Images[container])
		}
		next.Images[container] = present.Images[container]
	}
	if maps.Equal(next.Images, present.Images) && (next.ID == "" || next.ID == present.ID) {
		return nil, fmt.Errorf("nothing to release: FleetRollout %s has these images already; retry tries them again", rollout.Name)
	}
	return next, nil
}
