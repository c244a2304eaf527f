// Package ingress routes through a second Ingress whose annotations mark it as
// the canary of the owner's. The owner's Ingress is only read.
package ingress

import (
	"cmp"
	"context"
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=networking.k8s.io,resources=ingresses,verbs=get;list;watch;create;patch;delete

var ingressKind = networkingv1.SchemeGroupVersion.WithKind("Ingress")

// classAnnotation is the forerunner of spec.ingressClassName.
const classAnnotation = "kubernetes.io/ingress.class"

type router struct {
	scope traffic.Scope
	// classType is empty if the IngressClass is to tell.
	name, classType string
}

// New returns the router for an Ingress.
func New(scope traffic.Scope, ref rollouts.IngressRouting) traffic.Router {
	return router{scope: scope, name: ref.Name, classType: ref.ClassType}
}

// Plan implements traffic.Router.
func (r router) Plan(ctx context.Context, split *rollouts.TrafficSplit) (traffic.Change, error) {
	name, live, err := r.findCanary(ctx)
	if err != nil {
		return traffic.Change{}, err
	}
	foreign := live != nil && !r.scope.Owns(live)
	switch {
	case split == nil && (live == nil || foreign):
		return traffic.Change{}, nil
	case foreign:
		return traffic.Change{}, fmt.Errorf("the canary Ingress %s exists and does not belong to %s %s: delete or rename it", name, r.scope.Owner.Kind, r.scope.Owner.Name)
	case live != nil && live.GetDeletionTimestamp() != nil:
		return traffic.Change{Pending: kube.Describe(live) + " to be deleted"}, nil
	case split == nil:
		return traffic.Change{Writes: []traffic.Write{{Before: live}}}, nil
	}

	canary, err := r.derive(ctx, name, live, split)
	if err != nil {
		return traffic.Change{}, err
	}
	if live != nil {
		return traffic.ChangeTo(live, canary, false), nil
	}
	if len(split.Matches) == 0 && ptr.Deref(split.Weight, 0) == 0 {
		return traffic.Change{}, nil
	}
	return create(canary), nil
}

// findCanary returns the name of the canary Ingress, and the object of that name
// if there is one. Where one owner splits several Services of an Ingress, the
// first takes the plain name, and the others add their Service's.
func (r router) findCanary(ctx context.Context) (string, *unstructured.Unstructured, error) {
	plainName, longName := canaryName(r.name), canaryName(r.name+"-"+r.scope.StableService)
	plain, err := r.get(ctx, plainName)
	if err != nil {
		return "", nil, err
	}
	long, err := r.get(ctx, longName)
	if err != nil {
		return "", nil, err
	}
	if long != nil && r.scope.Owns(long) && originOf(long).Ingress == r.name {
		return longName, long, nil
	}
	if plain != nil && r.scope.Owns(plain) && cmp.Or(originOf(plain).Service, r.scope.StableService) != r.scope.StableService {
		return longName, long, nil
	}
	return plainName, plain, nil
}

func (r router) get(ctx context.Context, name string) (*unstructured.Unstructured, error) {
	object, err := r.scope.Get(ctx, ingressKind, name)
	if err != nil {
		return nil, fmt.Errorf("reading Ingress %s: %w", name, err)
	}
	return object, nil
}

func create(object *unstructured.Unstructured) traffic.Change {
	// An Ingress may come to name two different classes, but cannot be created so.
	annotated, isAnnotated := object.GetAnnotations()[classAnnotation]
	if named := kube.Field(object, "spec.ingressClassName"); isAnnotated && named != nil && named != annotated {
		first := object.DeepCopy()
		unstructured.RemoveNestedField(first.Object, "spec", "ingressClassName")
		return traffic.Change{Writes: []traffic.Write{{After: first.DeepCopy()}, {Before: first, After: object}}}
	}
	return traffic.Change{Writes: []traffic.Write{{After: object}}}
}
