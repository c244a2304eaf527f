package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Swap is Patch for a template that stands in for the owner's, or is the owner's again.
// Every field stays with whoever applied it, and none with the agent's manager. Otherwise
// the owner's server-side revert would conflict, or leave behind the fields that it drops.
func (a Access) Swap(ctx context.Context, stored, changed *unstructured.Unstructured, manager string) error {
	// The cache keeps no managed fields.
	before := Stub(stored.GroupVersionKind(), stored.GetNamespace(), stored.GetName())
	if err := a.Client.Get(ctx, client.ObjectKeyFromObject(before), before); err != nil {
		return fmt.Errorf("reading %s: %w", Describe(before), err)
	}
	if err := a.Patch(ctx, stored, changed); err != nil {
		return err
	}
	latest := changed.DeepCopy()
	err := a.patchManagedFields(ctx, latest, func(entries []metav1.ManagedFieldsEntry) ([]byte, error) {
		if operations := giveBack(before.GetManagedFields(), changed.GetManagedFields(), entries); len(operations) > 0 {
			return json.Marshal(operations)
		}
		return nil, nil
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("giving back the fields of %s: %w", Describe(before), err)
	}
	return a.disownAs(ctx, latest, manager)
}

type operation struct {
	Op    string                    `json:"op"`
	Path  string                    `json:"path"`
	Value metav1.ManagedFieldsEntry `json:"value"`
}

// giveBack returns the JSON patch that restores what a write took from appliers, unless they have applied since.
func giveBack(before, written, latest []metav1.ManagedFieldsEntry) []operation {
	var operations []operation
	for _, owned := range before {
		_, left := entryLike(owned, written)
		index, now := entryLike(owned, latest)
		path := fmt.Sprintf("/metadata/managedFields/%d", index)
		switch {
		case owned.Operation != metav1.ManagedFieldsOperationApply || equality.Semantic.DeepEqual(owned, left) || !equality.Semantic.DeepEqual(left, now):
		case index < 0:
			operations = append(operations, operation{"add", "/metadata/managedFields/-", owned})
		default:
			operations = append(operations, operation{"test", path, now}, operation{"replace", path, owned})
		}
	}
	return operations
}

func entryLike(like metav1.ManagedFieldsEntry, entries []metav1.ManagedFieldsEntry) (int, metav1.ManagedFieldsEntry) {
	index := slices.IndexFunc(entries, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == like.Manager && entry.Operation == like.Operation && entry.Subresource == like.Subresource
	})
	if index < 0 {
		return index, metav1.ManagedFieldsEntry{}
	}
	return index, entries[index]
}
