package standin

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// syncStateful is the Advanced StatefulSet's controller. The partition is the number
// of pods to leave on old revisions: the lowest ones, unless it has unorderedUpdate.
func (s *set) syncStateful(ctx context.Context) error {
	replicas, rolling := s.spec.Replicas, s.spec.UpdateStrategy.RollingUpdate
	if err := s.report(ctx, countOf(s.updated, isReady) == replicas && len(s.pods) == replicas); err != nil {
		return err
	}
	partition, unordered := rolling.Partition.IntValue(), rolling.UnorderedUpdate != nil

	slots := make([]*corev1.Pod, replicas)
	for slot, name := range s.podNames() {
		i := slices.IndexFunc(s.pods, func(pod *corev1.Pod) bool { return pod.Name == name })
		switch {
		case i < 0 && (unordered && len(s.old) < partition || !unordered && slot < partition):
			return s.create(ctx, s.current, name, "")
		case i < 0:
			return s.create(ctx, s.latest, name, "")
		case s.spec.PodManagementPolicy != "Parallel" && !s.isAvailable(s.pods[i]):
			return s.finishDeletions(ctx)
		}
		slots[slot] = s.pods[i]
	}
	for _, pod := range slices.Backward(s.pods) {
		if !slices.Contains(slots, pod) && pod.DeletionTimestamp == nil {
			return s.delete(ctx, pod)
		}
	}

	due := slices.DeleteFunc(slices.Clone(slots[min(replicas, partition):]), func(pod *corev1.Pod) bool { return !slices.Contains(s.old, pod) })
	slices.Reverse(due)
	if unordered {
		due = s.old[:max(0, len(s.old)-partition)]
	}
	if len(due) == 0 || rolling.Paused || !s.mayDisrupt(due[0], replicas, resolve(rolling.MaxUnavailable, "1", replicas, false)) {
		return nil
	}
	return s.update(ctx, due[0], rolling.PodUpdatePolicy)
}

func (s *set) podNames() (names []string) {
	for ordinal := 0; len(names) < s.spec.Replicas; ordinal++ {
		if !slices.Contains(s.spec.ReserveOrdinals, ordinal) {
			names = append(names, fmt.Sprintf("%s-%d", s.object.GetName(), ordinal))
		}
	}
	return names
}
