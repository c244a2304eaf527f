package adapter

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
)

var podKind = corev1.SchemeGroupVersion.WithKind("Pod")

// Pods returns the pods that the workload's selector selects, oldest first.
func (o *Object) Pods(ctx context.Context) ([]workload.Pod, error) {
	query, err := o.Children(podKind)
	if err != nil {
		return nil, err
	}
	pods, err := watch.List(ctx, o.Access.Pass, query, workload.ParsePod)
	slices.SortFunc(pods, func(a, b workload.Pod) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
	})
	return pods, err
}

// LabelPod sets labels on one of the workload's pods, if it still exists.
func (o *Object) LabelPod(ctx context.Context, name string, labels map[string]string) error {
	pod := kube.Stub(podKind, o.GetNamespace(), name)
	labelled := pod.DeepCopy()
	labelled.SetLabels(labels)
	return client.IgnoreNotFound(o.Access.Patch(ctx, pod, labelled))
}

// DeletePods deletes some of the workload's pods. The next pass sees that they are going.
func (o *Object) DeletePods(ctx context.Context, pods []workload.Pod) error {
	for _, pod := range pods {
		if err := o.Access.Delete(ctx, kube.Stub(podKind, o.GetNamespace(), pod.Name), pod.UID); err != nil {
			return err
		}
	}
	return nil
}
