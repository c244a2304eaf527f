package sets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// setLabel holds a set's name, so that no two sets select the same pods.
const setLabel = "fleetroll.io/set"

// shape is how a set should be.
type shape struct {
	revision plugin.Revision
	// replicas is unused by a kind that is PerNode.
	replicas int
	// nodes or selection keeps such a set to some of the nodes that its template selects.
	nodes     []string
	selection *corev1.NodeSelector
	// excluded keeps it off some more.
	excluded []string
}

// apply makes a set, or replaces its spec. It returns once the set's controller has seen that.
func (c *call) apply(ctx context.Context, s set, want shape) (set, error) {
	selector := map[string]string{rollouts.PluginRolloutLabel: c.Rollout.Name, setLabel: s.name}
	spec, err := c.specFor(selector, want)
	if err != nil {
		return s, failure("spec.template is not a pod template: %s", err)
	}
	var stored *unstructured.Unstructured
	if s.uid == "" {
		stored, err = c.create(ctx, s, selector, spec)
	} else {
		stored, err = c.replaceSpec(ctx, s, spec)
	}
	if err != nil {
		return s, fmt.Errorf("writing %s: %w", s, err)
	}
	s = c.setOf(stored)
	c.sets = append(without(c.sets, s), s)
	if !s.observed {
		return s, waitingForController(s)
	}
	return s, nil
}

func (c *call) specFor(selector map[string]string, want shape) (map[string]any, error) {
	var template map[string]any
	if err := json.Unmarshal(want.revision.Template, &template); err != nil {
		return nil, err
	}
	labels := maps.Clone(selector)
	maps.Copy(labels, want.revision.Labels)
	for key, value := range labels {
		if err := unstructured.SetNestedField(template, value, "metadata", "labels", key); err != nil {
			return nil, err
		}
	}
	spec := map[string]any{
		"selector":        metav1.LabelSelector{MatchLabels: selector},
		"template":        template,
		"updateStrategy":  map[string]any{"type": "OnDelete"},
		"minReadySeconds": c.settings.MinReadySeconds,
	}
	maps.Copy(spec, c.settings.Spec)
	switch {
	case !c.kind.PerNode:
		spec["replicas"] = want.replicas
	case want.nodes != nil:
		return spec, confine(template, want.nodes)
	case want.selection != nil:
		if err := require(template, want.selection); err != nil {
			return nil, err
		}
	}
	return spec, exclude(template, want.excluded)
}

func (c *call) create(ctx context.Context, s set, labels map[string]string, spec map[string]any) (*unstructured.Unstructured, error) {
	if excess := len(s.name) - c.kind.MaxNameLength; excess > 0 {
		return nil, failure("the name of %s would be too long: shorten the Rollout's to %d characters", s, len(c.Rollout.Name)-excess)
	}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(c.kind.Name))
	object.SetName(s.name)
	object.SetLabels(labels)
	stored, err := c.setClient.Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	if apierrors.IsAlreadyExists(err) {
		return nil, failure("a %s exists, and is not this Rollout's", s)
	}
	return stored, err
}

func (c *call) replaceSpec(ctx context.Context, s set, spec map[string]any) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal([]map[string]any{{"op": "replace", "path": "/spec", "value": spec}})
	if err != nil {
		return nil, err
	}
	stored, err := c.setClient.Patch(ctx, s.name, types.JSONPatchType, patch, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict})
	if cause, found := apierrors.StatusCause(err, metav1.CauseTypeFieldValueInvalid); found && cause.Field == "patch" {
		return nil, failure("%s refuses the template: %s", s, afterQuotation(cause.Message))
	}
	return stored, err
}

// afterQuotation drops the whole patched object, which the API server quotes before it names a field that it cannot read.
func afterQuotation(message string) string {
	const end = `}": `
	if i := strings.LastIndex(message, end); i >= 0 {
		return message[i+len(end):]
	}
	return message
}

// remove deletes sets, and leaves their pods to the garbage collector.
func (c *call) remove(ctx context.Context, doomed ...set) error {
	for _, s := range doomed {
		if err := c.setClient.Delete(ctx, s.name, only(s.uid)); isFault(err) {
			return fmt.Errorf("deleting %s: %w", s, err)
		}
	}
	c.sets = without(c.sets, doomed...)
	return nil
}

func (c *call) deletePods(ctx context.Context, doomed []pod) error {
	var errs []error
	for _, p := range doomed {
		if err := c.core.Pods(c.Rollout.Namespace).Delete(ctx, p.name, only(p.uid)); isFault(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func only(uid types.UID) metav1.DeleteOptions {
	return metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid}}
}

// isFault reports whether a deletion has failed. An object that has gone, or been replaced, counts as deleted.
func isFault(err error) bool {
	return err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err)
}
