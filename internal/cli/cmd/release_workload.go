package cmd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/apis/podtemplate"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/conflict"
	"github.com/fleetroll/fleetroll/internal/text"
)

// releaseToWorkload edits the pod template, which is the Rollout's own under a resource plugin.
func (c *cluster) releaseToWorkload(ctx context.Context, rollout *rollouts.Rollout, release fleet.Release) (string, error) {
	if rollout.Spec.Grant != nil {
		return "", fmt.Errorf("the Rollout %s belongs to a FleetRollout: release through that, on the hub", rollout.Name)
	}
	if rollout.Spec.Disabled {
		return "", fmt.Errorf("the Rollout %s is disabled, so the images would go through none of its steps: clear spec.disabled first", rollout.Name)
	}
	if phase := rollout.Status.Phase; rollout.Spec.ResourcePlugin == nil && phase != rollouts.PhaseHealthy && phase != rollouts.PhaseProgressing {
		return "", fmt.Errorf("the Rollout %s does not hold changes yet, so the images might go through none of its steps%s",
			rollout.Name, text.InBrackets(text.Line(rollout.Status.Message, fleet.MaxReportLength)))
	}
	kind, name := rollout.Spec.WorkloadRef.GroupVersionKind(), rollout.Spec.WorkloadRef.Name
	if rollout.Spec.ResourcePlugin != nil {
		kind, name = rollouts.GroupVersion.WithKind("Rollout"), rollout.Name
	}
	err := conflict.Retry(func() error {
		workload := &unstructured.Unstructured{}
		workload.SetGroupVersionKind(kind)
		if err := c.Get(ctx, client.ObjectKey{Namespace: rollout.Namespace, Name: name}, workload); err != nil {
			return err
		}
		before := workload.DeepCopy()
		if err := setImages(workload, release); err != nil {
			return fmt.Errorf("%s: %w", rollout.Spec.Subject(), err)
		}
		if equality.Semantic.DeepEqual(before, workload) {
			return fmt.Errorf("nothing to release: %s has these images already", rollout.Spec.Subject())
		}
		return c.Patch(ctx, workload, ifUnchanged(before))
	})
	return fmt.Sprintf("Set the images of %s. Follow the release with:\n  %s", rollout.Spec.Subject(), c.watchCommand(rollout)), err
}

// setID refuses to keep an id: nothing would hold the new images, and every pod would get them at once.
func setID(workload *unstructured.Unstructured, id string) error {
	if present := workload.GetAnnotations()[rollouts.RolloutIDKey]; present != "" && (id == "" || id == present) {
		return fmt.Errorf("it has the rollout id %q, so only a new --id starts a release", present)
	}
	if id == "" {
		return nil
	}
	named := labels.Set{rollouts.RolloutIDKey: id}
	workload.SetAnnotations(labels.Merge(workload.GetAnnotations(), named))
	// Status goes by the label, where there is one.
	if workload.GetLabels()[rollouts.RolloutIDKey] != "" {
		workload.SetLabels(labels.Merge(workload.GetLabels(), named))
	}
	return nil
}

func setImages(workload *unstructured.Unstructured, release fleet.Release) error {
	if err := setID(workload, release.ID); err != nil {
		return err
	}
	missing := maps.Clone(release.Images)
	field, _, _ := unstructured.NestedFieldNoCopy(workload.Object, "spec", "template")
	template, _ := field.(map[string]any)
	for name, container := range podtemplate.Containers(template) {
		if missing[name] != "" {
			container["image"] = string(missing[name])
			delete(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("spec.template has no container named %s", strings.Join(slices.Sorted(maps.Keys(missing)), " or "))
	}
	return nil
}
