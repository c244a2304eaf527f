// Package kube reads and writes unstructured objects, and manages who owns their fields.
package kube

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/watch"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Access is one pass's way to the cluster. Reads through Pass show the writes made here.
type Access struct {
	Pass *watch.Pass
	// Client is not cached, and has one of the agent's field managers.
	Client client.Client
}

// Find returns a workload, or nil if there is none. One that lacks the workload
// type label is watched by name, until it exists and has got the label.
func (a Access) Find(ctx context.Context, namespace string, ref rollouts.ObjectRef) (*unstructured.Unstructured, error) {
	name := types.NamespacedName{Namespace: namespace, Name: ref.Name}
	managed := watch.Query{Kind: ref.GroupVersionKind(), Labels: rollouts.WorkloadTypeLabel}
	object, found, err := watch.Get(ctx, a.Pass, managed, watch.Whole, name)
	if found || err != nil {
		return object, err
	}
	byName := watch.Query{Kind: ref.GroupVersionKind(), Namespace: namespace, Name: ref.Name}
	object, _, err = watch.Get(ctx, a.Pass, byName, watch.Whole, name)
	return object, err
}

// Create creates an object.
func (a Access) Create(ctx context.Context, object *unstructured.Unstructured) error {
	if err := a.Client.Create(ctx, object); err != nil {
		return a.failed("creating", object, err)
	}
	a.Pass.Wrote(object)
	logWrite(ctx, "create", object)
	return nil
}

// Patch writes the difference between two forms of an object, and leaves the
// result in after. It conflicts if before has a resource version that is no longer the latest.
func (a Access) Patch(ctx context.Context, before, after *unstructured.Unstructured, options ...client.PatchOption) error {
	if equality.Semantic.DeepEqual(before.Object, after.Object) {
		return nil
	}
	var lock []client.MergeFromOption
	if before.GetResourceVersion() != "" {
		lock = append(lock, client.MergeFromWithOptimisticLock{})
	}
	if err := a.Client.Patch(ctx, after, client.MergeFromWithOptions(before, lock...), options...); err != nil {
		return a.failed("updating", before, err)
	}
	a.Pass.Wrote(after)
	logWrite(ctx, "patch", after)
	return nil
}

// Delete deletes an object if it is still the one that was seen.
func (a Access) Delete(ctx context.Context, object *unstructured.Unstructured, uid types.UID, options ...client.DeleteOption) error {
	if err := a.Client.Delete(ctx, object, append(options, client.Preconditions{UID: &uid})...); client.IgnoreNotFound(err) != nil {
		return a.failed("deleting", object, err)
	}
	a.Pass.Deleted(object, uid)
	logWrite(ctx, "delete", object)
	return nil
}

// failed returns the error of a write. One that the API server has not refused may yet have been stored, as after a timeout in etcd.
// Say it narrowed a Service: a pass that missed that would find nothing to give back.
func (a Access) failed(verb string, object *unstructured.Unstructured, err error) error {
	if answer, isAnswered := errors.AsType[*apierrors.StatusError](err); !isAnswered || answer.ErrStatus.Code >= http.StatusInternalServerError {
		a.Pass.MayHaveWritten(object)
	}
	return fmt.Errorf("%s %s: %w", verb, Describe(object), err)
}

// logWrite leaves it to the caller to put the attempt and the cause on the context's logger.
func logWrite(ctx context.Context, verb string, object *unstructured.Unstructured, more ...any) {
	ctrl.LoggerFrom(ctx).Info("Wrote an object", append([]any{"verb", verb, "object", Describe(object)}, more...)...)
}

// Stub returns an object that has only its type and name.
func Stub(kind schema.GroupVersionKind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

// Describe gives an object's kind and name, as messages show them.
func Describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}

// OwnerOf returns the UID of an object's controller, if it has one.
func OwnerOf(object metav1.Object) types.UID {
	return ptr.Deref(metav1.GetControllerOfNoCopy(object), metav1.OwnerReference{}).UID
}
