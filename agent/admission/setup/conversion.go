package setup

import (
	"context"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/admission"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
)

// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=rollouts.rollouts.kruise.io,verbs=list;watch;patch

var crdQuery = watch.Query{Kind: apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), Name: "rollouts.rollouts.kruise.io"}

// Conversion returns the part of the Rollout CRD that points at this server.
func (s *Server) Conversion() *apiextensionsv1.CustomResourceConversion {
	return s.endpoint.Load().conversion()
}

func (e endpoint) conversion() *apiextensionsv1.CustomResourceConversion {
	config := &apiextensionsv1.WebhookClientConfig{CABundle: e.caBundle}
	if e.isService() {
		config.Service = &apiextensionsv1.ServiceReference{Namespace: e.namespace, Name: e.host, Port: new(int32(e.port)), Path: new(admission.ConversionPath)}
	} else {
		config.URL = new(e.url + admission.ConversionPath)
	}
	return &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook:  &apiextensionsv1.WebhookConversion{ClientConfig: config, ConversionReviewVersions: []string{"v1"}},
	}
}

// claimConversion points the CRD at an agent that starts at a URL. A standby leaves another URL alone, as that may be the leader's.
func (s *Server) claimConversion(ctx context.Context, direct client.Client) error {
	crds := &unstructured.UnstructuredList{}
	crds.SetGroupVersionKind(crdQuery.Kind)
	if err := direct.List(ctx, crds, client.MatchingFields{"metadata.name": crdQuery.Name}); err != nil {
		return fmt.Errorf("reading the Rollout CRD: %w", err)
	}
	if !s.leads() && len(crds.Items) == 1 && kube.Field(&crds.Items[0], "spec.conversion.webhook.clientConfig.url") != nil {
		return nil
	}
	return s.endpoint.Load().registerConversion(ctx, direct)
}

// registerConversion replaces the CRD's conversion whole. An apply would leave
// the Service of an earlier controller beside the URL, which is invalid.
func (e endpoint) registerConversion(ctx context.Context, direct client.Client) error {
	return kube.JSONPatch(ctx, direct, kube.Stub(crdQuery.Kind, "", crdQuery.Name), kube.Operation{Op: "add", Path: "/spec/conversion", Value: e.conversion()})
}

func conversionOf(crd *unstructured.Unstructured) (apiextensionsv1.CustomResourceConversion, error) {
	return kube.Decode[apiextensionsv1.CustomResourceConversion](crd, "spec.conversion")
}
