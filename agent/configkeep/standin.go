package configkeep

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/kube"
)

// standInLabel marks an object that the agent has put back. Its owners are the records of all Rollouts that need it.
const standInLabel = "fleetroll.io/stand-in"

// labelOnly is all that the agent manages of a stand-in, so that no apply conflicts with it. With no
// entry at all, the API server would give every field to a manager called before-first-apply.
var labelOnly = metav1.ManagedFieldsEntry{
	Manager: fieldManager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1", FieldsType: "FieldsV1",
	FieldsV1: metav1.NewFieldsV1(`{"f:metadata":{"f:labels":{"f:` + standInLabel + `":{}}}}`),
}

func isStandIn(object *unstructured.Unstructured) bool {
	return object.GetLabels()[standInLabel] != ""
}

// isTakenOver reports whether a tool has applied a stand-in. Client-side Helm writes nothing if it finds what it would write.
func isTakenOver(standIn *unstructured.Unstructured, wanted need) bool {
	return len(kube.Owners(standIn.GetManagedFields()).Without(fieldManager)) > 0 || isHelms(standIn) && wanted.by == ownersTemplate
}

func (k *keeper) restore(ctx context.Context, ref configref.Ref) error {
	kept, err := k.getCopy(ctx, ref)
	if err != nil {
		return err
	} else if kept == nil {
		return k.record.set(ctx, ref, "")
	}
	owner, err := k.record.asOwner(ctx)
	if err != nil {
		return err
	}
	standIn := contentOf(kept, ref.Name)
	kube.SetLabel(standIn, standInLabel, "true")
	standIn.SetOwnerReferences([]metav1.OwnerReference{owner})
	if err := k.access.Create(ctx, standIn); err != nil {
		return client.IgnoreAlreadyExists(err)
	}
	delete(k.memory.missingSince, ref)
	k.announce(corev1.EventTypeNormal, reasonRestored, "put the deleted "+ref.String()+" back, as old pods or a rollback need it")
	return nil
}

// tendStandIn gives a stand-in up to a tool that has taken it over, or else holds on to it. It leaves the result in the object.
func (k *keeper) tendStandIn(ctx context.Context, standIn *unstructured.Unstructured, wanted need) error {
	if isTakenOver(standIn, wanted) {
		return k.giveUp(ctx, standIn)
	}
	owner, err := k.record.asOwner(ctx)
	if err != nil {
		return err
	}
	before := standIn.DeepCopy()
	if !k.record.owns(standIn) {
		standIn.SetOwnerReferences(append(standIn.GetOwnerReferences(), owner))
	}
	if managers := standIn.GetManagedFields(); len(managers) != 1 || !managers[0].FieldsV1.Equal(*labelOnly.FieldsV1) {
		standIn.SetManagedFields(kube.Owners{labelOnly})
	}
	return k.access.Patch(ctx, before, standIn)
}

// giveUp makes a stand-in an object like any other.
func (k *keeper) giveUp(ctx context.Context, standIn *unstructured.Unstructured) error {
	before := standIn.DeepCopy()
	kube.SetLabel(standIn, standInLabel, "")
	standIn.SetOwnerReferences(slices.DeleteFunc(standIn.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == configMapKind.Kind && strings.HasPrefix(owner.Name, recordPrefix)
	}))
	if others := kube.Owners(standIn.GetManagedFields()).Without(fieldManager); len(others) > 0 {
		standIn.SetManagedFields(others)
	}
	return k.access.Patch(ctx, before, standIn)
}

// drop stops keeping an object. Its stand-in stays if the stored template names it, or another Rollout needs it.
func (k *keeper) drop(ctx context.Context, ref configref.Ref, isInUse bool) error {
	object, err := k.get(ctx, ref)
	switch {
	case object == nil || !isStandIn(object):
	case isInUse || isTakenOver(object, need{}):
		err = k.giveUp(ctx, object)
	case !k.record.owns(object):
	case len(object.GetOwnerReferences()) > 1:
		before := object.DeepCopy()
		object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == k.record.uid() }))
		err = k.access.Patch(ctx, before, object)
	default:
		// A tool may be applying it at this moment.
		err = client.IgnoreNotFound(k.direct.Delete(ctx, object, client.Preconditions{ResourceVersion: new(object.GetResourceVersion())}))
	}
	if err != nil {
		return err
	}
	return k.replaceCopy(ctx, ref, "")
}
