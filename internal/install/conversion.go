package install

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/internal/conflict"
)

// WithConversion gives a conversion to each CRD of several versions that has no
// webhook yet. It goes in the same write as the versions: without one, the API
// server would store an object of one version as if it were of another.
func WithConversion(conversion *apiextensionsv1.CustomResourceConversion) Option {
	return func(in *installer) { in.conversion = conversion }
}

// applyWithConversion leaves a CRD the webhook that it has, which may be that of
// another copy of the server: the one that leads.
func (in installer) applyWithConversion(ctx context.Context, manifest *unstructured.Unstructured) error {
	return conflict.Retry(func() error {
		live := &unstructured.Unstructured{}
		live.SetGroupVersionKind(manifest.GroupVersionKind())
		if err := in.client.Get(ctx, client.ObjectKeyFromObject(manifest), live); client.IgnoreNotFound(err) != nil {
			return err
		}
		conversion, _, err := unstructured.NestedMap(live.Object, "spec", "conversion")
		if conversion["webhook"] == nil && in.conversion != nil {
			conversion, err = runtime.DefaultUnstructuredConverter.ToUnstructured(in.conversion)
		}
		if err != nil {
			return err
		}

		crd := manifest.DeepCopy()
		crd.SetResourceVersion(live.GetResourceVersion())
		if conversion != nil {
			if err := unstructured.SetNestedMap(crd.Object, conversion, "spec", "conversion"); err != nil {
				return err
			}
		}
		return in.apply(ctx, crd)
	})
}
