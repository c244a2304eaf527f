package admission

import (
	"cmp"
	"context"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// labelling selects the workload of each Rollout that a validator admits for the webhook, before the Rollout is stored.
// The engine would be too late for one `kubectl apply` of a Rollout and then a change of its workload.
func labelling(c client.Client, validator admission.Handler) admission.HandlerFunc {
	return func(ctx context.Context, request admission.Request) admission.Response {
		response := validator.Handle(ctx, request)
		if !response.Allowed || request.Operation == admissionv1.Delete || ptr.Deref(request.DryRun, false) {
			return response
		}
		if err := labelWorkload(ctx, c, request); err != nil {
			// The engine tries again, and says in status what is in the way.
			ctrl.LoggerFrom(ctx).Info("Cannot label the workload yet", "cause", err)
		}
		return response
	}
}

func labelWorkload(ctx context.Context, c client.Client, request admission.Request) error {
	rollout := &unstructured.Unstructured{}
	if err := rollout.UnmarshalJSON(request.Object.Raw); err != nil || kube.Field(rollout, "spec.disabled") == true {
		return err
	}
	// Both have been validated.
	v1beta1Ref, _ := kube.Decode[rollouts.ObjectRef](rollout, "spec.workloadRef")
	v1alpha1Ref, _ := kube.Decode[rollouts.ObjectRef](rollout, "spec.objectRef.workloadRef")
	ref := cmp.Or(v1beta1Ref, v1alpha1Ref)
	// The link writes a Rollout at every step.
	if ref.Name == "" || kube.String(rollout, "status.phase") == string(rollouts.PhaseProgressing) {
		return nil
	}
	kind, err := catalog.Lookup(ref.GroupVersionKind().GroupKind())
	if err != nil || kind.IsCustom() {
		return err
	}
	stored := kube.Stub(catalog.ToWrite(c.RESTMapper(), ref.GroupVersionKind()), request.Namespace, ref.Name)
	if err := c.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil || stored.GetLabels()[rollouts.WorkloadTypeLabel] != "" {
		return client.IgnoreNotFound(err)
	}
	if isKruises, err := takeover.Intercepts(ctx, c, stored, stored); err != nil || isKruises {
		return err
	}
	labelled := stored.DeepCopy()
	kube.SetLabel(labelled, rollouts.WorkloadTypeLabel, kind.Type)
	trial, patch, manager := labelled.DeepCopy(), client.MergeFrom(stored), client.FieldOwner(kube.EngineManager)
	// Another webhook may change the template in any write, and nothing could hold that yet.
	if err := c.Patch(ctx, trial, patch, manager, client.DryRunAll); err != nil || workload.DigestInForce(trial) != workload.DigestInForce(stored) {
		return err
	}
	return c.Patch(ctx, labelled, patch, manager)
}
