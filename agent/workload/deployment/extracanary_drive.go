package deployment

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	// canaryTemplateAnnotation holds, on a canary, the digest of the template that it was made from.
	canaryTemplateAnnotation = rollouts.KeyPrefix + "fleetroll-template"
	// canaryPodLabel keeps a canary's selector from selecting any other pod.
	canaryPodLabel = rollouts.KeyPrefix + "fleetroll-canary"
)

// Ensure implements adapter.Driver.
func (d *canaryDriver) Ensure(ctx context.Context, target workload.Target) error {
	if d.sets != nil {
		if err := d.object.ShowRelease(ctx, d.sets.stableLabel(), nil); err != nil {
			return err
		}
		if err := d.keepStable(ctx, target); err != nil {
			return err
		}
	}
	wanted := d.canary(target)
	if err := d.remove(ctx, slices.DeleteFunc(d.living(), func(canary *unstructured.Unstructured) bool {
		return canary.GetName() == wanted.GetName() && target.Updated > 0
	})); err != nil {
		return err
	}

	switch {
	case target.Updated == 0:
		return nil
	case d.current != nil && d.current.GetName() == wanted.GetName():
		scaled := d.current.DeepCopy()
		kube.Fields{"spec.replicas": int64(target.Updated)}.ApplyTo(scaled)
		return d.object.Access.Patch(ctx, d.current, scaled)
	case slices.ContainsFunc(d.others, func(other *unstructured.Unstructured) bool { return other.GetName() == wanted.GetName() }):
		// Its namesake from before a retry is still being deleted.
		return nil
	default:
		return d.object.Access.Create(ctx, wanted)
	}
}

// keepStable leaves the workload itself with its stable pods alone.
func (d *canaryDriver) keepStable(ctx context.Context, target workload.Target) error {
	if !target.Drain || d.strayPods() == 0 {
		// An earlier ReplicaSet of the held template would get every pod after a scale from zero.
		_, err := d.sets.prune(ctx, workload.Target{})
		return err
	}
	// Under a rolling update the stock controller would undo each move, even while paused.
	if changed, err := d.object.SetOverrides(ctx, recreate()); changed || err != nil {
		return err
	}
	return d.sets.move(ctx, workload.Target{Drain: true, Abort: target.Abort})
}

// canary returns the object that runs a target's pods. Its name follows from its
// template, so another template, or other metadata, makes another object.
func (d *canaryDriver) canary(target workload.Target) *unstructured.Unstructured {
	id := workload.Digest([]any{d.owned.GetUID(), d.state.Template, target.PodMetadata})[:5]
	canary := kube.Stub(d.owned.GroupVersionKind(), d.owned.GetNamespace(), childName(d.owned, id))
	canary.SetLabels(map[string]string{rollouts.CanaryDeploymentLabel: d.stableName()})
	canary.SetAnnotations(map[string]string{canaryTemplateAnnotation: d.state.Template})
	canary.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(d.owned, d.owned.GroupVersionKind())})
	kube.Fields{"spec": d.owned.Object["spec"]}.ApplyTo(canary)
	kube.Fields{"spec.replicas": int64(target.Updated), pausedField: nil}.ApplyTo(canary)

	// Label keys hold dots, so these cannot be dotted paths.
	put := func(value string, path ...string) { _ = unstructured.SetNestedField(canary.Object, value, path...) }
	put(id, "spec", "selector", "matchLabels", canaryPodLabel)
	put(id, "spec", "template", "metadata", "labels", canaryPodLabel)
	if target.PodMetadata == nil {
		return canary
	}
	for key, value := range target.PodMetadata.Annotations {
		put(value, "spec", "template", "metadata", "annotations", key)
	}
	for key, value := range target.PodMetadata.Labels {
		put(value, "spec", "template", "metadata", "labels", key)
		if _, selects, _ := unstructured.NestedString(canary.Object, "spec", "selector", "matchLabels", key); selects {
			put(value, "spec", "selector", "matchLabels", key)
		}
	}
	return canary
}

// HandBack implements adapter.Driver. After a promotion, the canary keeps serving
// until the workload's own pods have been replaced.
func (d *canaryDriver) HandBack(ctx context.Context, ending workload.Ending) error {
	isReplaced := d.state.Hold == nil && d.state.AllUpdated && d.state.Serving
	if ending != workload.Promoted || isReplaced {
		if err := d.remove(ctx, d.living()); err != nil {
			return err
		}
	}
	if d.sets != nil {
		return d.sets.HandBack(ctx, ending)
	}
	return d.object.Unhold(ctx)
}

// remove deletes in the foreground, so that a canary is there for as long as any of its pods.
func (d *canaryDriver) remove(ctx context.Context, canaries []*unstructured.Unstructured) error {
	for _, canary := range canaries {
		if err := d.object.Access.Delete(ctx, canary.DeepCopy(), canary.GetUID(), client.PropagationPolicy(metav1.DeletePropagationForeground)); err != nil {
			return err
		}
	}
	return nil
}
