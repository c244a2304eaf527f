// Package standin plays the controllers that no package provides: those of OpenKruise's
// workloads, and of a custom kind. It knows nothing of Fleetroll, and has no webhook.
// The specs that it passes must pass on OpenKruise's own manager too, in test/openkruise.
//
// It reads no cache and takes one kind of action a pass, so that it needs no bookkeeping.
package standin

import (
	"cmp"
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const kruiseGroup = "apps.kruise.io"

// OpenKruise returns the kinds of OpenKruise's workloads.
func OpenKruise() []schema.GroupVersionKind {
	return []schema.GroupVersionKind{
		{Group: kruiseGroup, Version: "v1alpha1", Kind: "CloneSet"},
		{Group: kruiseGroup, Version: "v1beta1", Kind: "StatefulSet"},
		{Group: kruiseGroup, Version: "v1alpha1", Kind: "DaemonSet"},
	}
}

// Run runs the controllers of kinds that the cluster serves, until the context ends.
func Run(ctx context.Context, cluster *rest.Config, kinds ...schema.GroupVersionKind) error {
	manager, err := ctrl.NewManager(cluster, ctrl.Options{
		Metrics:    server.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	if err != nil {
		return err
	}
	direct, err := client.New(cluster, client.Options{})
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		r := &reconciler{client: direct, kind: kind}
		err := ctrl.NewControllerManagedBy(manager).
			For(r.newObject()).
			Owns(&corev1.Pod{}, builder.OnlyMetadata).
			Watches(&corev1.Node{}, handler.EnqueueRequestsFromMapFunc(r.everyObject), builder.OnlyMetadata).
			Complete(r)
		if err != nil {
			return err
		}
	}
	return manager.Start(ctx)
}

type reconciler struct {
	client client.Client
	kind   schema.GroupVersionKind
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	object := r.newObject()
	if err := r.client.Get(ctx, request.NamespacedName, object); err != nil || object.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	s, err := load(ctx, r.client, object)
	if err != nil {
		return ctrl.Result{}, err
	}
	if err := s.finishInPlace(ctx); err != nil {
		return ctrl.Result{}, err
	}

	switch cmp.Or(s.spec.Like, strings.ToLower(r.kind.Kind)) {
	case "cloneset":
		err = s.syncClones(ctx)
	case "statefulset":
		err = s.syncStateful(ctx)
	case "daemonset":
		err = s.syncDaemons(ctx)
	case "deployment":
		err = s.syncDeployment(ctx)
	}
	if apierrors.IsConflict(err) {
		// The write that caused it also causes a pass.
		err = nil
	}
	return ctrl.Result{RequeueAfter: s.untilAvailable()}, err
}

func (r *reconciler) newObject() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(r.kind)
	return object
}

func (r *reconciler) everyObject(ctx context.Context, _ client.Object) []ctrl.Request {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(r.kind)
	if err := r.client.List(ctx, list); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing workloads")
	}
	var requests []ctrl.Request
	for i := range list.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}
