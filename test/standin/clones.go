package standin

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// syncClones is the CloneSet's controller. The partition is the number of pods
// to leave on old revisions, and raising it takes no pod back.
func (s *set) syncClones(ctx context.Context) error {
	replicas, strategy := s.spec.Replicas, s.spec.UpdateStrategy
	// Like a Deployment, a paused kind goes on making pods of its old template, even after a time at zero.
	if err := s.report(ctx, len(s.updated) == replicas && len(s.old) == 0 && !s.spec.Paused); err != nil {
		return err
	}
	maxSurge := resolve(&strategy.MaxSurge, "0", replicas, true)
	maxUnavailable := resolve(strategy.MaxUnavailable, "20%", replicas, maxSurge == 0)
	partition := min(replicas, resolve(&strategy.Partition, "0", replicas, true))
	// An update is due only while new pods are lacking, so with 2 new pods of 3 it surges by 1 at the most.
	due := max(0, min(len(s.old)-partition, replicas-partition-len(s.updated)))
	if strategy.Paused {
		due, maxSurge = 0, 0
	}
	specified := slices.DeleteFunc(s.live(), func(pod *corev1.Pod) bool { return !isSpecifiedToDelete(pod) })

	var doomed *corev1.Pod
	switch lacking := replicas + min(maxSurge, max(due, len(specified))) - len(s.live()); {
	case lacking > 0:
		return s.addClones(ctx, lacking, partition-len(s.old))
	case len(specified) > 0:
		doomed = specified[0]
	case lacking < 0 && len(s.old) > partition:
		doomed = s.old[0]
	case lacking < 0:
		doomed = s.live()[0]
	case due > 0 && s.mayDisrupt(s.old[0], replicas, maxUnavailable):
		return s.update(ctx, s.old[0], strategy.Type)
	}
	if doomed != nil && s.mayDisrupt(doomed, replicas, maxUnavailable) {
		return s.delete(ctx, doomed)
	}
	return s.finishDeletions(ctx)
}

// addClones makes pods, the old ones first, as far as scaleStrategy allows.
func (s *set) addClones(ctx context.Context, pods, old int) error {
	if limit := s.spec.ScaleStrategy.MaxUnavailable; limit != nil {
		pods = min(pods, resolve(limit, "", s.spec.Replicas, true)-len(s.live())+countOf(s.live(), s.isAvailable))
	}
	for i := range pods {
		revision := s.latest
		if i < old {
			revision = s.current
		}
		if err := s.create(ctx, revision, "", ""); err != nil {
			return err
		}
	}
	return nil
}

// syncDeployment is the controller of a custom kind that can only be paused.
func (s *set) syncDeployment(ctx context.Context) error {
	if s.spec.Paused {
		s.spec.UpdateStrategy.Partition = intstr.FromString("100%")
	}
	return s.syncClones(ctx)
}
