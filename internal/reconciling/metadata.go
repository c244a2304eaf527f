package reconciling

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// EditMetadata saves what edit does to an object's finalizers and annotations, if it
// does anything. The write conflicts if the object has changed since it was read.
func EditMetadata(ctx context.Context, writer client.Writer, object client.Object, edit func()) error {
	before := object.DeepCopyObject().(client.Object) //nolint:forcetypeassert // A copy has the same type.
	edit()
	if slices.Equal(before.GetFinalizers(), object.GetFinalizers()) && maps.Equal(before.GetAnnotations(), object.GetAnnotations()) {
		return nil
	}
	var options []client.PatchOption
	if object.GetDeletionTimestamp() != nil && len(object.GetFinalizers()) == 0 {
		// The object goes with this write. A cache that lists anew just then would never show it, and every read would wait for that.
		options = append(options, client.DisableReadYourWritesConsistency)
	}
	if err := writer.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}), options...); err != nil {
		return fmt.Errorf("saving the finalizers and annotations: %w", err)
	}
	log.FromContext(ctx).Info("Saved the finalizers and annotations", "finalizers", object.GetFinalizers())
	return nil
}
