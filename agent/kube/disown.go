package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Disown gives up the fields that the engine has written in an object, which must
// be the result of a write. Otherwise the owner's next server-side apply of
// other values would conflict with the agent.
func (a Access) Disown(ctx context.Context, object *unstructured.Unstructured) error {
	return a.disownAs(ctx, object, EngineManager)
}

// disownAs is Disown for one of the agent's field managers.
func (a Access) disownAs(ctx context.Context, object *unstructured.Unstructured, manager string) error {
	err := a.patchManagedFields(ctx, object.DeepCopy(), func(entries []metav1.ManagedFieldsEntry) ([]byte, error) {
		index := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager })
		if index < 0 {
			return nil, nil
		}
		return fmt.Appendf(nil, `[{"op":"test","path":"/metadata/managedFields/%[1]d/manager","value":%[2]q},`+
			`{"op":"remove","path":"/metadata/managedFields/%[1]d"}]`, index, manager), nil
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("giving up the fields of %s: %w", Describe(object), err)
	}
	return nil
}

// patchManagedFields applies the JSON patch that is made from an object's managed
// fields, unless that is nil, and leaves the result in latest.
func (a Access) patchManagedFields(ctx context.Context, latest *unstructured.Unstructured, patchFor func([]metav1.ManagedFieldsEntry) ([]byte, error)) error {
	// The API server reports a failed test, here a list that has moved, as invalid.
	return retry.OnError(retry.DefaultRetry, apierrors.IsInvalid, func() error {
		patch, err := patchFor(latest.GetManagedFields())
		if patch == nil || err != nil {
			return err
		}
		err = a.Client.Patch(ctx, latest, client.RawPatch(types.JSONPatchType, patch))
		if apierrors.IsInvalid(err) {
			return cmp.Or(a.Client.Get(ctx, client.ObjectKeyFromObject(latest), latest), err)
		}
		return err
	})
}
