package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The field managers of the agent's own writes. The webhook does not hold these: they
// bring their hold with them, and a rollback must work while the webhook cannot be reached.
const (
	EngineManager = "fleetroll-agent"
	LinkManager   = "fleetroll-link"
	// SwapManager replaces a template, and leaves its fields to the tool that applies the workload.
	SwapManager = "fleetroll-swap"
)

// Owners is an object's metadata.managedFields.
type Owners []metav1.ManagedFieldsEntry

// Without returns a copy less the entries of some managers.
func (o Owners) Without(managers ...string) Owners {
	return slices.DeleteFunc(slices.Clone(o), func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(managers, entry.Manager) })
}

// Index returns the position of the entry for the same manager and kind of write, or -1.
func (o Owners) Index(like metav1.ManagedFieldsEntry) int {
	return slices.IndexFunc(o, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == like.Manager && entry.Operation == like.Operation && entry.Subresource == like.Subresource && entry.APIVersion == like.APIVersion
	})
}

// Returned returns the owners after a write of the engine's to another's object, as if it had not been made.
// The engine keeps no field, and the tool that applied one has it again, so that its next apply can still remove it.
// Where two tools have lost fields neither gets them: the stored value is now neither's, so each would conflict with the other.
func (o Owners) Returned(before Owners) Owners {
	owners := o.Without(EngineManager)
	losers := slices.DeleteFunc(slices.Clone(before), func(entry metav1.ManagedFieldsEntry) bool {
		index := owners.Index(entry)
		return entry.Operation != metav1.ManagedFieldsOperationApply || index >= 0 && equality.Semantic.DeepEqual(entry.FieldsV1, owners[index].FieldsV1)
	})
	if len(losers) != 1 {
		return owners
	}
	if index := owners.Index(losers[0]); index >= 0 {
		return slices.Replace(owners, index, index+1, losers[0])
	}
	return append(owners, losers[0])
}

// Disown gives up the fields that the engine has written in an object, which must
// be the result of a write. Otherwise the owner's next server-side apply of
// other values would conflict with the agent.
func (a Access) Disown(ctx context.Context, object *unstructured.Unstructured) error {
	return a.EditOwners(ctx, object, func(owners Owners) Owners { return owners.Without(EngineManager) })
}

// EditOwners changes or removes entries of an object's managed fields, and writes nothing if edit
// changes none. The cache keeps no managed fields, so the object must be the result of a write.
func (a Access) EditOwners(ctx context.Context, object *unstructured.Unstructured, edit func(Owners) Owners) error {
	latest := object.DeepCopy()
	// The API server reports a failed test, here an entry that has moved or changed, as invalid.
	err := retry.OnError(retry.DefaultRetry, apierrors.IsInvalid, func() error {
		operations := diffOwners(latest.GetManagedFields(), edit(latest.GetManagedFields()))
		if len(operations) == 0 {
			return nil
		}
		err := JSONPatch(ctx, a.Client, latest, operations...)
		if apierrors.IsInvalid(err) {
			return cmp.Or(a.Client.Get(ctx, client.ObjectKeyFromObject(latest), latest), err)
		}
		if err == nil {
			a.Pass.Wrote(latest)
		}
		return err
	})
	return client.IgnoreNotFound(err)
}

// diffOwners goes from the last entry to the first, so that a removal moves none that is still to come.
func diffOwners(live, wanted Owners) []Operation {
	var operations []Operation
	for i, entry := range slices.Backward(live) {
		path := fmt.Sprintf("/metadata/managedFields/%d", i)
		switch index := wanted.Index(entry); {
		case index < 0:
			operations = append(operations, Operation{"test", path, entry}, Operation{"remove", path, nil})
		case !equality.Semantic.DeepEqual(entry, wanted[index]):
			operations = append(operations, Operation{"test", path, entry}, Operation{"replace", path, wanted[index]})
		}
	}
	return operations
}

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// JSONPatch applies operations to an object, and leaves the result in it.
func JSONPatch(ctx context.Context, writer client.Writer, object *unstructured.Unstructured, operations ...Operation) error {
	if err := writer.Patch(ctx, object, client.RawPatch(types.JSONPatchType, []byte(JSON(operations)))); err != nil {
		return fmt.Errorf("patching %s of %s: %w", operations[0].Path, Describe(object), err)
	}
	logWrite(ctx, "patch", object, "path", operations[0].Path)
	return nil
}
