package release

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// A refresh has every member report again. The hub marks each report by negating its observedGeneration,
// and an agent replaces any report that differs from what it sees now.

// +kubebuilder:rbac:groups=fleetroll.io,resources=assignments/status,verbs=patch

// unmarkReports hides the marks from the planner, so that a refresh changes no status. It returns the clusters that had one.
func unmarkReports(assignments map[string]*fleet.Assignment) (marked []string) {
	for cluster, stored := range assignments {
		if stored.Status.ObservedGeneration < 0 {
			unmarked := *stored
			unmarked.Status.ObservedGeneration *= -1
			assignments[cluster], marked = &unmarked, append(marked, cluster)
		}
	}
	return marked
}

// refresh asks the members once for each request, and removes the request when they have answered.
// It must follow a pass whose status is stored. It reports whether it has asked just now.
func (r *Reconciler) refresh(ctx context.Context, seen observation, marked []string, state *reconcileState) (hasAsked bool, _ error) {
	rollout := seen.FleetRollout
	switch request := rollout.Annotations[observe.RefreshAnnotation]; {
	case request == "":
		state.refresh = ""
	case request != state.refresh:
		if err := r.markReports(ctx, seen.Assignments); err != nil {
			return false, err
		}
		state.refresh = request
		return true, nil
	case isRefreshed(seen.Input, marked):
		return false, reconciling.EditMetadata(ctx, r.client, rollout, func() { delete(rollout.Annotations, observe.RefreshAnnotation) })
	}
	return false, nil
}

// isRefreshed reports whether every reachable member has answered. With all of them silent, the hub has learnt nothing.
func isRefreshed(in snapshot.Input, marked []string) bool {
	var asked, reachable int
	for name, assignment := range in.Assignments {
		cluster, exists := in.Clusters[name]
		if !exists || cluster.Suspended || assignment.Spec.Withdrawn {
			continue
		}
		asked++
		if cluster.Live && slices.Contains(marked, name) {
			return false
		} else if cluster.Live {
			reachable++
		}
	}
	return asked == 0 || reachable > 0
}

func (r *Reconciler) markReports(ctx context.Context, assignments map[string]*fleet.Assignment) error {
	var group sync.WaitGroup
	clusters := slices.Sorted(maps.Keys(assignments))
	errs := make([]error, len(clusters))
	for i, cluster := range clusters {
		stored := assignments[cluster]
		if stored.Spec.Withdrawn || stored.Status.ObservedGeneration == 0 {
			continue
		}
		r.writeSlots <- struct{}{}
		group.Go(func() {
			defer func() { <-r.writeSlots }()
			marked := stored.DeepCopy()
			marked.Status.ObservedGeneration *= -1
			if err := r.client.Status().Patch(ctx, marked, client.MergeFrom(stored)); client.IgnoreNotFound(err) != nil {
				errs[i] = fmt.Errorf("asking %s to report again: %w", cluster, err)
			}
		})
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	ctrl.LoggerFrom(ctx).Info("Asked the members to report again")
	return nil
}
