package ingress

import (
	"context"
	"fmt"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/traffic"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// derive returns the canary Ingress for a split, from the owner's. Existing is nil at first.
func (r router) derive(ctx context.Context, name string, existing *unstructured.Unstructured, split *rollouts.TrafficSplit) (*unstructured.Unstructured, error) {
	object, err := r.get(ctx, r.name)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return nil, fmt.Errorf("there is no Ingress %s", r.name)
	}
	stable, err := typed[networkingv1.Ingress](object)
	if err != nil {
		return nil, fmt.Errorf("reading Ingress %s: %w", r.name, err)
	}
	spec := r.canarySpec(stable.Spec)
	if spec.DefaultBackend == nil && len(spec.Rules) == 0 {
		return nil, fmt.Errorf("nothing in Ingress %s points at Service %s", r.name, r.scope.StableService)
	}
	annotations, err := r.annotate(ctx, stable, split)
	if err != nil {
		return nil, fmt.Errorf("splitting Ingress %s: %w", r.name, err)
	}

	canary := existing.DeepCopy()
	if existing == nil {
		canary = r.scope.NewCanary(object, name)
	}
	r.setMetadata(canary, unclaimed(stable.Labels), annotations)
	canary.Object["spec"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&spec)
	return canary, err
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

func canaryName(name string) string {
	return traffic.CanaryName(name, validation.DNS1123SubdomainMaxLength)
}
