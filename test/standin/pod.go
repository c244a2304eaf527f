package standin

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	inPlaceUpdateReady corev1.PodConditionType = "InPlaceUpdateReady"

	specifiedDeleteLabel = "apps.kruise.io/specified-delete"
	lifecycleLabel       = "lifecycle.apps.kruise.io/state"
	preparingDelete      = "PreparingDelete"
)

// create makes a pod. Its name is generated, and its node chosen, unless they are given.
func (s *set) create(ctx context.Context, revision, name, node string) error {
	template := new(s.templates[revision]).DeepCopy()
	pod := &corev1.Pod{ObjectMeta: s.childMeta(name), Spec: template.Spec}
	pod.GenerateName, pod.Labels, pod.Annotations, pod.Spec.NodeName = s.object.GetName()+"-", template.Labels, template.Annotations, node
	s.label(pod, revision)
	return s.client.Create(ctx, pod)
}

// delete only marks a pod that a preDelete hook still keeps.
func (s *set) delete(ctx context.Context, pod *corev1.Pod) error {
	for key, value := range s.spec.Lifecycle.PreDelete.LabelsHandler {
		if pod.Labels[key] == value {
			marked := pod.DeepCopy()
			marked.Labels[lifecycleLabel] = preparingDelete
			return s.client.Patch(ctx, marked, client.MergeFrom(pod))
		}
	}
	return client.IgnoreNotFound(s.client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}))
}

// update changes a pod's images in place if the policy and the change allow it, and else deletes the pod.
func (s *set) update(ctx context.Context, pod *corev1.Pod, policy string) error {
	earlier := new(s.templates[revisionOf(pod)]).DeepCopy()
	if s.copyImages(&earlier.Spec); !strings.HasPrefix(policy, "InPlace") || !equality.Semantic.DeepEqual(*earlier, s.spec.Template) {
		return s.delete(ctx, pod)
	}
	if err := s.setGate(ctx, pod, corev1.ConditionFalse); err != nil {
		return err
	}
	before := pod.DeepCopy()
	s.copyImages(&pod.Spec)
	s.label(pod, s.latest)
	return s.client.Patch(ctx, pod, client.StrategicMergeFrom(before))
}

func (s *set) copyImages(to *corev1.PodSpec) {
	for i := range min(len(to.Containers), len(s.spec.Template.Spec.Containers)) {
		to.Containers[i].Image = s.spec.Template.Spec.Containers[i].Image
	}
}

// finishInPlace opens the gate of each pod whose containers have restarted.
func (s *set) finishInPlace(ctx context.Context) error {
	for _, pod := range s.live() {
		restarted := slices.EqualFunc(pod.Spec.Containers, pod.Status.ContainerStatuses, func(container corev1.Container, status corev1.ContainerStatus) bool {
			return container.Image == status.Image
		})
		if restarted && condition(pod, inPlaceUpdateReady).Status == corev1.ConditionFalse {
			if err := s.setGate(ctx, pod, corev1.ConditionTrue); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *set) setGate(ctx context.Context, pod *corev1.Pod, status corev1.ConditionStatus) error {
	before := pod.DeepCopy()
	pod.Status.Conditions = append(
		slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == inPlaceUpdateReady }),
		corev1.PodCondition{Type: inPlaceUpdateReady, Status: status, LastTransitionTime: metav1.Now()})
	return s.client.Status().Patch(ctx, pod, client.StrategicMergeFrom(before))
}

// finishDeletions deletes the pods that their hooks have let go.
func (s *set) finishDeletions(ctx context.Context) error {
	for _, pod := range s.live() {
		if pod.Labels[lifecycleLabel] == preparingDelete {
			if err := s.delete(ctx, pod); err != nil {
				return err
			}
		}
	}
	return nil
}

func isSpecifiedToDelete(pod *corev1.Pod) bool {
	_, isSpecified := pod.Labels[specifiedDeleteLabel]
	return isSpecified
}

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Labels[lifecycleLabel] != preparingDelete && condition(pod, corev1.PodReady).Status == corev1.ConditionTrue &&
		condition(pod, inPlaceUpdateReady).Status != corev1.ConditionFalse
}

func condition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == conditionType }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}
