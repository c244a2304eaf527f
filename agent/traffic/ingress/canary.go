package ingress

import (
	"context"
	"fmt"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// derived is what the canary Ingress takes from the owner's and from the split.
type derived struct {
	original            *unstructured.Unstructured
	ingress, service    string
	labels, annotations map[string]string
	spec                map[string]any
}

func (r router) derive(ctx context.Context, split *rollouts.TrafficSplit) (derived, error) {
	object, err := r.get(ctx, r.name)
	if err != nil {
		return derived{}, err
	}
	if object == nil {
		return derived{}, fmt.Errorf("there is no Ingress %s", r.name)
	}
	var stable networkingv1.Ingress
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &stable); err != nil {
		return derived{}, fmt.Errorf("reading Ingress %s: %w", r.name, err)
	}
	spec := r.canarySpec(stable.Spec)
	if spec.DefaultBackend == nil && len(spec.Rules) == 0 {
		return derived{}, fmt.Errorf("nothing in Ingress %s points at Service %s", r.name, r.scope.StableService)
	}

	canary := derived{original: object, ingress: r.name, service: r.scope.StableService, labels: unclaimed(stable.Labels)}
	if canary.spec, err = runtime.DefaultUnstructuredConverter.ToUnstructured(&spec); err != nil {
		return derived{}, err
	}
	if canary.annotations, err = r.annotate(ctx, unclaimed(stable.Annotations), split); err != nil {
		return derived{}, fmt.Errorf("annotating the canary of Ingress %s: %w", r.name, err)
	}
	return canary, nil
}

// canarySpec keeps what points at the stable Service, and points it at the canary.
func (r router) canarySpec(stable networkingv1.IngressSpec) networkingv1.IngressSpec {
	spec := networkingv1.IngressSpec{IngressClassName: stable.IngressClassName, TLS: stable.TLS}
	if stable.DefaultBackend != nil {
		spec.DefaultBackend = r.repoint(*stable.DefaultBackend)
	}
	for _, rule := range stable.Rules {
		if rule.HTTP == nil {
			continue
		}
		var paths []networkingv1.HTTPIngressPath
		for _, path := range rule.HTTP.Paths {
			if backend := r.repoint(path.Backend); backend != nil {
				path.Backend = *backend
				paths = append(paths, path)
			}
		}
		if len(paths) > 0 {
			rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: paths}
			spec.Rules = append(spec.Rules, rule)
		}
	}
	return spec
}

// repoint returns the canary's counterpart of a backend, or nil if it has none.
func (r router) repoint(backend networkingv1.IngressBackend) *networkingv1.IngressBackend {
	if backend.Service == nil || backend.Service.Name != r.scope.StableService {
		return nil
	}
	return &networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: r.scope.CanaryService, Port: backend.Service.Port}}
}

// applyTo leaves alone the labels and annotations that others have added, or the
// agent would fight the controllers that add them. Canary annotations are all ours.
func (d derived) applyTo(object *unstructured.Unstructured) {
	earlier := originOf(object)
	object.SetLabels(overlay(object.GetLabels(), d.labels, func(key string) bool {
		return slices.Contains(earlier.Labels, key)
	}))
	annotations := overlay(object.GetAnnotations(), d.annotations, func(key string) bool {
		return slices.Contains(earlier.Annotations, key) || isCanaryKey(key)
	})
	object.SetAnnotations(annotations)
	traffic.Remember(object, originAnnotation, origin{
		Ingress: d.ingress, Service: d.service, Labels: slices.Sorted(maps.Keys(d.labels)), Annotations: slices.Sorted(maps.Keys(d.annotations)),
	})
	object.Object["spec"] = runtime.DeepCopyJSON(d.spec)
}

func canaryName(name string) string {
	return traffic.CanaryName(name, validation.DNS1123SubdomainMaxLength)
}
