package hold

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// WebhookName is the name of the webhook configurations.
const WebhookName = "fleetroll-agent"

// A probe is a dry run that sets ProbeAnnotation, as ProbeManager.
const (
	ProbeAnnotation = rollouts.KeyPrefix + "fleetroll-probe"
	ProbeManager    = "fleetroll-probe"
	probeQuestion   = "ping"
	probeAnswer     = "pong"
)

// Probe proves by a dry run that the API server sends a workload's changes to the webhook.
func Probe(ctx context.Context, writer client.Writer, object *unstructured.Unstructured) error {
	unchanged := kube.Stub(object.GroupVersionKind(), object.GetNamespace(), object.GetName())
	probe := unchanged.DeepCopy()
	kube.SetAnnotation(probe, ProbeAnnotation, probeQuestion)
	if err := writer.Patch(ctx, probe, client.MergeFrom(unchanged), client.DryRunAll, client.FieldOwner(ProbeManager)); err != nil {
		return err
	}
	if probe.GetAnnotations()[ProbeAnnotation] != probeAnswer {
		return errors.New("the API server does not call the webhook " + WebhookName)
	}
	return nil
}

// AnswerProbe answers a probe in place, and reports whether the object was one.
func AnswerProbe(object *unstructured.Unstructured) bool {
	asked := object.GetAnnotations()[ProbeAnnotation] == probeQuestion
	if asked {
		kube.SetAnnotation(object, ProbeAnnotation, probeAnswer)
	}
	return asked
}
