package podset

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// surgeMark is the value of workload.SpecifiedDeleteLabel on the pods of Surging.ToMark.
const surgeMark = "fleetroll-surge"

// hook is one of OpenKruise's lifecycle hooks. It keeps a pod that has any of its labels or finalizers.
type hook struct {
	Labels     map[string]string `json:"labelsHandler"`
	Finalizers []string          `json:"finalizersHandler"`
}

func (h hook) keeps(pod *unstructured.Unstructured) bool {
	labels := pod.GetLabels()
	return slices.ContainsFunc(slices.Collect(maps.Keys(h.Labels)), func(key string) bool { return labels[key] == h.Labels[key] }) ||
		slices.ContainsFunc(pod.GetFinalizers(), func(finalizer string) bool { return slices.Contains(h.Finalizers, finalizer) })
}

// deletePods deletes pods as their controller would: one that a preDelete hook keeps is put into the state that the hook waits for.
// To ask the controller would not do, as it deletes nothing in blue-green, nor while an ordered pod is broken.
func (d *driver) deletePods(ctx context.Context, pods []workload.Pod) error {
	const path = "spec.lifecycle.preDelete"
	if len(pods) == 0 || kube.Field(d.owned, path) == nil {
		return d.object.DeletePods(ctx, pods)
	}
	preDelete, err := kube.Decode[hook](d.owned, path)
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	for _, pod := range pods {
		stored := d.stub(pod)
		switch err = d.object.Access.Client.Get(ctx, client.ObjectKeyFromObject(stored), stored); {
		case err != nil || stored.GetUID() != pod.UID:
		case preDelete.keeps(stored):
			marked := stored.DeepCopy()
			kube.SetLabel(marked, workload.LifecycleLabel, workload.PreparingDelete)
			// Without this one, a CloneSet puts the pod back into service.
			kube.SetLabel(marked, workload.SpecifiedDeleteLabel, "true")
			err = d.object.Access.Patch(ctx, stored, marked)
		default:
			err = d.object.DeletePods(ctx, []workload.Pod{pod})
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// mark gives the surgeMark to the pods that nobody else has marked.
func (d *driver) mark(ctx context.Context, pods []workload.Pod) error {
	for _, pod := range workload.Where(pods, func(pod workload.Pod) bool { return pod.SpecifiedDelete == "" }) {
		if err := d.object.LabelPod(ctx, pod.Name, map[string]string{workload.SpecifiedDeleteLabel: surgeMark}); err != nil {
			return err
		}
	}
	return nil
}

// unmark takes the surgeMark off all pods but some.
func (d *driver) unmark(ctx context.Context, except []workload.Pod) error {
	for _, pod := range d.pods.Live() {
		if pod.SpecifiedDelete != surgeMark || slices.ContainsFunc(except, func(kept workload.Pod) bool { return kept.UID == pod.UID }) {
			continue
		}
		marked, plain := d.stub(pod), d.stub(pod)
		marked.SetLabels(map[string]string{workload.SpecifiedDeleteLabel: surgeMark})
		// With no map at all, the patch would remove every label.
		plain.SetLabels(map[string]string{})
		if err := d.object.Access.Patch(ctx, marked, plain); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (d *driver) stub(pod workload.Pod) *unstructured.Unstructured {
	return kube.Stub(corev1.SchemeGroupVersion.WithKind("Pod"), d.object.GetNamespace(), pod.Name)
}
