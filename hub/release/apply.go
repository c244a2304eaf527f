package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/reconciling"
	"github.com/fleetroll/fleetroll/internal/text"
)

// parallelWrites is how many Assignments are written at once, for all FleetRollouts together.
const parallelWrites = 16

// apply writes the Plans, then the Assignments, then the Gate, then the status. It returns how long that has yet to wait.
func (r *Reconciler) apply(ctx context.Context, seen observation, changes planner.Changes, statusTimer *debounce.Timer) (time.Duration, error) {
	if err := r.confirmStart(ctx, seen, changes); err != nil {
		return 0, r.reportHalt(ctx, seen, err)
	}
	if err := r.writePlans(ctx, seen, changes); err != nil {
		return 0, r.reportHalt(ctx, seen, err)
	}
	// A member whose Assignment cannot be written is just not ready. It must not keep the others from rolling back.
	assignErr := r.writeAssignments(ctx, seen, changes.Assignments)
	if err := r.writeGate(ctx, seen, changes.Gate); err != nil {
		return 0, r.reportHalt(ctx, seen, err)
	}
	delay, statusErr := statusTimer.Write(statusChange(seen.FleetRollout.Status, changes.Status), statusInterval, seen.Now, func() error {
		return r.writeStatus(ctx, seen.FleetRollout, changes.Status)
	})
	return delay, errors.Join(assignErr, statusErr, r.expire(ctx, seen, changes.Expired))
}

func (r *Reconciler) writePlans(ctx context.Context, seen observation, changes planner.Changes) error {
	if spec := changes.NewPlan; spec != nil {
		rollout := seen.FleetRollout
		plan := &fleet.Plan{Spec: *spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: rollout.Namespace,
			// The name is predictable, so that an old read cannot start a release twice.
			Name:            fmt.Sprintf("%s-%.5s-%d", rollout.Name, rollout.UID, spec.Sequence),
			Labels:          map[string]string{fleet.FleetRolloutLabel: string(rollout.UID)},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(rollout, fleet.GroupVersion.WithKind("FleetRollout"))},
		}}
		if err := r.client.Create(ctx, plan); err != nil {
			return fmt.Errorf("creating Plan %s: %w", plan.Name, err)
		}
		ctrl.LoggerFrom(ctx).Info("Created a Plan", "plan", plan.Name, "release", spec.Release.ID, "trigger", changes.Trigger)
	}
	for i := range seen.Plans {
		if status, changed := changes.PlanStatuses[seen.Plans[i].Spec.Sequence]; changed {
			plan := seen.Plans[i].DeepCopy()
			plan.Status = status
			if err := r.client.Status().Update(ctx, plan); err != nil {
				return fmt.Errorf("saving the status of Plan %s: %w", plan.Name, err)
			}
			r.announceEntries(ctx, seen.FleetRollout, plan, status.Entries[len(seen.Plans[i].Status.Entries):])
		}
	}
	return nil
}

func (r *Reconciler) writeAssignments(ctx context.Context, seen observation, specs map[string]fleet.AssignmentSpec) error {
	var group sync.WaitGroup
	clusters := slices.Sorted(maps.Keys(specs))
	errs := make([]error, len(clusters))
	for i, cluster := range clusters {
		r.writeSlots <- struct{}{}
		group.Go(func() {
			defer func() { <-r.writeSlots }()
			if err := r.writeAssignment(ctx, seen, cluster, specs[cluster]); err != nil {
				errs[i] = fmt.Errorf("writing the Assignment of %s: %w", cluster, err)
			}
		})
	}
	group.Wait()
	// One line stands for all, as an attempt writes to every cluster at its start and at its end.
	var written []string
	for i, cluster := range clusters {
		if errs[i] == nil {
			written = append(written, cluster)
		}
	}
	if len(written) > 0 {
		ctrl.LoggerFrom(ctx).Info("Wrote Assignments", "clusters", text.Few(written))
	}
	// Status shows the error, so one that changed from pass to pass would cause pass after pass.
	return cmp.Or(errs...)
}

func (r *Reconciler) writeAssignment(ctx context.Context, seen observation, cluster string, spec fleet.AssignmentSpec) error {
	if stored := seen.Assignments[cluster]; stored != nil {
		// The spec has one writer, so the agent's reports need not cause conflicts.
		assignment := stored.DeepCopy()
		assignment.Spec, assignment.ManagedFields = *spec.DeepCopy(), reconciling.Untracked()
		return client.IgnoreNotFound(r.client.Patch(ctx, assignment, client.MergeFrom(stored)))
	}
	namespace := fleet.ClusterNamespace(cluster)
	if err := r.client.Get(ctx, client.ObjectKey{Name: namespace}, &corev1.Namespace{}); apierrors.IsNotFound(err) && !seen.Clusters[cluster].Live {
		// It is only just joining. Its FleetCluster's status follows its namespace, and causes another pass.
		return nil
	}
	return r.client.Create(ctx, &fleet.Assignment{Spec: *spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: string(seen.FleetRollout.UID)}})
}

// writeGate is a compare-and-swap.
func (r *Reconciler) writeGate(ctx context.Context, seen observation, spec *fleet.GateSpec) error {
	if spec == nil {
		return nil
	}
	var err error
	if gate := seen.gate.DeepCopy(); gate == nil {
		err = r.client.Create(ctx, &fleet.Gate{ObjectMeta: metav1.ObjectMeta{Name: string(seen.FleetRollout.UID)}, Spec: *spec})
	} else {
		gate.Spec, gate.ManagedFields = *spec, reconciling.Untracked()
		err = r.client.Update(ctx, gate)
	}
	if err != nil {
		return fmt.Errorf("writing the Gate: %w", err)
	}
	ctrl.LoggerFrom(ctx).Info("Wrote the Gate", "serial", spec.Serial, "direction", spec.Direction, "group", spec.Group, "step", spec.Step, "paused", spec.Paused)
	return nil
}

// expire deletes old Plans, and the Decisions on them first.
func (r *Reconciler) expire(ctx context.Context, seen observation, plans []fleet.Plan) error {
	var expired []client.Object
	for _, decision := range seen.Decisions {
		if slices.ContainsFunc(plans, func(plan fleet.Plan) bool { return plan.Spec.Attempt == decision.Spec.Attempt }) {
			expired = append(expired, decision.DeepCopy())
		}
	}
	for i := range plans {
		expired = append(expired, plans[i].DeepCopy())
	}
	for _, object := range expired {
		if err := r.client.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s from the history: %w", object.GetName(), err)
		}
		ctrl.LoggerFrom(ctx).Info("Deleted from the history", "object", object.GetName())
	}
	return nil
}
