package network

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/traffic/shared"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Records are the annotations of which a Service or a route has one while a release has a share in it.
var Records = append([]string{pinAnnotation}, routers.Records...)

// Keep merges the share that releases have in a stored object into another's write of it, so that no apply moves traffic.
// It goes by the stored object's record and not by a Rollout's setting, so only the engine begins a change.
// What a deleted Rollout has left is not kept: its owner must be able to take that out. Direct must not be cached.
func Keep(ctx context.Context, direct client.Client, stored, incoming *unstructured.Unstructured) error {
	list := &rollouts.RolloutList{}
	unlisted := direct.List(ctx, list, client.InNamespace(stored.GetNamespace()))
	routing := slices.DeleteFunc(list.Items, func(rollout rollouts.Rollout) bool { return rollout.Status.Traffic == nil })
	switch {
	case stored.GroupVersionKind() == v1alpha1.GroupVersion.WithKind("TrafficRouting"):
		shared.KeepUsers(routing, stored, incoming)
		return unlisted
	case unlisted != nil, isInUse(ctx, direct, routing, stored):
		return errors.Join(routers.Keep(ctx, direct, stored, incoming), keepPin(ctx, direct, stored, incoming))
	default:
		return nil
	}
}

// isInUse reports whether one of some Rollouts or a TrafficRouting names an object. In doubt, the object's record stands.
func isInUse(ctx context.Context, reader client.Reader, routing []rollouts.Rollout, object *unstructured.Unstructured) bool {
	names := func(entry rollouts.TrafficRouting) bool {
		return object.GroupVersionKind() == serviceKind && entry.Service == object.GetName() ||
			routers.Edits(entry, object.GroupVersionKind().GroupKind(), object.GetName())
	}
	for i := range routing {
		if slices.ContainsFunc(routing[i].Spec.Strategy.Progression().TrafficRoutings, names) {
			return true
		}
	}
	entries, err := shared.Routed(ctx, reader, object.GetNamespace())
	return err != nil || slices.ContainsFunc(entries, names)
}

// keepPin narrows the selector that is written, unless that is a new one which selects no pod of the pinned revision.
func keepPin(ctx context.Context, reader client.Reader, stored, incoming *unstructured.Unstructured) error {
	recorded, before, selector := traffic.Recall[pin](stored, pinAnnotation), selectorOf(stored), selectorOf(incoming)
	revision, isPinned := before[recorded.Key]
	if !isPinned {
		return nil
	}
	traffic.Remember(incoming, pinAnnotation, recorded)
	kube.SetLabel(incoming, pinLabel, stored.GetLabels()[pinLabel])
	if delete(selector, recorded.Key); len(selector) == 0 {
		return errors.New("it has no selector")
	}
	narrowed := maps.Clone(selector)
	narrowed[recorded.Key] = revision
	if !maps.Equal(narrowed, before) {
		pods := &metav1.PartialObjectMetadataList{}
		pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
		if err := reader.List(ctx, pods, client.InNamespace(stored.GetNamespace()), client.MatchingLabels(narrowed)); err != nil || len(pods.Items) == 0 {
			setSelector(incoming, selector)
			return errors.Join(errors.New("no stable pod is known to match its selector"), err)
		}
	}
	setSelector(incoming, narrowed)
	return nil
}
