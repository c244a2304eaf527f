package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/planner"
)

// confirmStart returns a conflict if a pass opens an attempt, and the cache was behind the API server.
//
// When etcd is restored under a running hub, the cache is rewound one kind at a time. An old
// spec.release beside newer Plans then looks like a new release, which no compare-and-swap would stop.
func (r *Reconciler) confirmStart(ctx context.Context, seen observation, changes planner.Changes) error {
	takesGate := changes.Gate != nil && !seen.Gate.IsOf(changes.Gate.Attempt)
	if changes.NewPlan == nil && !takesGate {
		return nil
	}
	var rollout fleet.FleetRollout
	var gate fleet.Gate
	rolloutErr := r.direct.Get(ctx, client.ObjectKeyFromObject(seen.FleetRollout), &rollout)
	gateErr := r.direct.Get(ctx, client.ObjectKey{Name: string(seen.FleetRollout.UID)}, &gate)
	stored, plansErr := observe.Plans(ctx, r.direct, seen.FleetRollout)
	if err := errors.Join(client.IgnoreNotFound(rolloutErr), client.IgnoreNotFound(gateErr), plansErr); err != nil {
		return fmt.Errorf("reading what an attempt starts from: %w", err)
	}
	if !versions(&rollout, &gate, stored).Equal(versions(seen.FleetRollout, cmp.Or(seen.gate, &fleet.Gate{}), seen.Plans)) {
		return apierrors.NewConflict(fleet.GroupVersion.WithResource("fleetrollouts").GroupResource(), seen.FleetRollout.Name, errors.New("the cache is behind"))
	}
	return nil
}

func versions(rollout *fleet.FleetRollout, gate *fleet.Gate, plans []fleet.Plan) sets.Set[string] {
	all := sets.New("FleetRollout/"+rollout.ResourceVersion, "Gate/"+gate.ResourceVersion)
	for i := range plans {
		all.Insert(plans[i].Name + "/" + plans[i].ResourceVersion)
	}
	return all
}
