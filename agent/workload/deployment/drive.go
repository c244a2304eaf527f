package deployment

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// Ensure implements adapter.Driver.
func (d *driver) Ensure(ctx context.Context, target workload.Target) error {
	// The stable revision is recorded before any pod changes, since pickStable goes by the pods.
	if err := d.record(ctx, target); err != nil {
		return err
	}
	if err := d.move(ctx, target); err != nil || d.hasMoved || d.stable == nil || !d.isStableAlone() {
		return err
	}
	// The stock controller scales that well, to zero too.
	return d.label(ctx, d.stable, false)
}

// move takes the ReplicaSets as far toward a target as the limits allow now.
func (d *driver) move(ctx context.Context, target workload.Target) error {
	if d.stable == nil || d.stable == d.updated {
		target.Updated = d.replicas
	}
	if d.recreates {
		return d.replaceAll(ctx, target)
	}
	if pruned, err := d.prune(ctx, target); pruned || err != nil {
		return err
	}
	for _, rs := range append([]*ReplicaSet{d.updated}, d.old...) {
		if rs != d.stable && rs.wanted == d.replicas && rs.desired != "" && d.desiredFor(rs, rs.wanted, target) == "" {
			// While it is marked as full, the stock controller may empty the others, whose pods the move counts on.
			return d.resize(ctx, rs, rs.wanted, "")
		}
	}
	shares := d.shares(target)
	if slices.ContainsFunc(shares, func(s *share) bool { return s.next != s.wanted }) {
		d.hasMoved = true
		// Under a rolling update the stock controller would undo the move, even while paused.
		if _, err := d.object.SetOverrides(ctx, recreate()); err != nil {
			return err
		}
	}
	for _, s := range shares {
		desired := d.desiredFor(s.set, s.next, target)
		var err error
		switch {
		case s.set.uid != "":
			err = d.resize(ctx, s.set, s.next, desired)
		case s.next > 0:
			err = d.create(ctx, s.next, desired)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// desiredFor returns a ReplicaSet's record of the Deployment's size, or nothing where that
// would mark it as full while others must keep their pods. That goes for an old one
// too: it is the newest from the moment that its template returns.
func (d *driver) desiredFor(rs *ReplicaSet, size int32, target workload.Target) string {
	othersWanted := target.Updated > 0 || rs != d.stable
	if rs == d.updated {
		othersWanted = target.Updated < d.replicas || d.runsBeside(target)
	}
	if size > 0 && size >= d.replicas && othersWanted {
		return ""
	}
	return strconv.Itoa(int(d.replicas))
}

// runsBeside reports whether the new pods are added to a full stable revision.
func (d *driver) runsBeside(target workload.Target) bool {
	return d.keepOld && !target.Promote && d.stable != d.updated
}

// shares returns the next size of each ReplicaSet. Growth comes first, so that
// the stock controller does not find a sole active one between two writes.
func (d *driver) shares(target workload.Target) []*share {
	shares := []*share{{set: d.updated, size: d.updated.size}}
	for _, rs := range d.old {
		if rs != d.stable {
			shares = append(shares, &share{set: rs, size: rs.size})
		}
	}
	if d.stable != nil && d.stable != d.updated {
		shares = append(shares, &share{set: d.stable, size: d.stable.size})
	}
	bounds := d.limits
	if d.keepOld {
		// There is room for everything, and no reason to go below full size.
		bounds = limits{surge: math.MaxInt32 / 2}
		if target.Abort {
			// But new pods must not stay for the sake of a broken old one.
			bounds.unavailable = d.limits.unavailable
		}
	}
	if d.runsBeside(target) {
		setGoalsBeside(shares[0], shares[1:], target.Updated, d.replicas, target.Drain)
	} else {
		setGoals(shares[0], shares[1:], target.Updated, d.replicas-target.Updated, target.Drain)
	}
	setNext(shares, d.replicas, bounds)
	slices.SortStableFunc(shares, func(a, b *share) int {
		return cmp.Compare(b.next-b.wanted, a.next-a.wanted)
	})
	return shares
}

// prune deletes the ReplicaSets that the stock controller would pick before the
// stable one, if the Deployment went to zero and back. At zero it does not wait
// for them to be empty, because a scale-up may come at once.
func (d *driver) prune(ctx context.Context, target workload.Target) (pruned bool, err error) {
	if d.stable == nil || d.stable == d.updated {
		return false, nil
	}
	sets := slices.DeleteFunc(append([]*ReplicaSet{d.updated}, d.old...), func(rs *ReplicaSet) bool { return !d.isPrunable(rs, target) })
	d.hasMoved = len(sets) > 0
	return len(sets) > 0, d.remove(ctx, sets)
}

func (d *driver) isPrunable(rs *ReplicaSet, target workload.Target) bool {
	switch {
	case rs == d.stable || rs.uid == "":
		return false
	case d.replicas == 0:
		return rs == d.updated || rs.wanted > 0 || rs.outranks(d.stable)
	case rs == d.updated:
		return rs.isEmpty() && target.Updated == 0
	default:
		// Older ones are the owner's history. A newer one cannot wait for zero replicas, as the agent may be down then.
		return rs.isEmpty() && (rs.revision > d.stable.revision || rs.outranks(d.stable))
	}
}

// rolledBackAtZero returns, for a Deployment that rests at zero replicas, the ReplicaSets that are newer than
// its own. Say v2 was rolled back to v1, and one write then brings v3 and 4 replicas. The hold
// pauses the Deployment, and the stock controller would give all 4 pods to v2.
func (d *driver) rolledBackAtZero() []*ReplicaSet {
	if d.replicas > 0 || d.updated.uid == "" || hold.Of(d.object.Unstructured) != nil {
		return nil
	}
	// One of a later revision is from a write that the cache has yet to show.
	return slices.DeleteFunc(slices.Clone(d.old), func(rs *ReplicaSet) bool { return !rs.outranks(d.updated) || rs.revision > d.updated.revision })
}

func (d *driver) leftover() string {
	if sets := d.rolledBackAtZero(); len(sets) > 0 {
		return "ReplicaSet " + sets[0].name + " to be deleted"
	}
	return ""
}

// remove deletes last the one that a scale-up would wake, or one such scale-up could wake each in turn.
func (d *driver) remove(ctx context.Context, sets []*ReplicaSet) error {
	slices.SortFunc(sets, func(a, b *ReplicaSet) int { return adapter.TrueFirst(b.outranks(a), a.outranks(b)) })
	for _, rs := range sets {
		if err := d.object.Access.Delete(ctx, d.stub(rs), rs.uid); err != nil {
			return err
		}
	}
	return nil
}

// HandBack implements adapter.Driver.
func (d *driver) HandBack(ctx context.Context, ending workload.Ending) error {
	if hold.Of(d.object.Unstructured) == nil {
		return d.remove(ctx, d.rolledBackAtZero())
	}
	// The stock controller takes an outdated record of the size for a scaling
	// event, and may then never roll.
	desired := strconv.Itoa(int(d.replicas))
	for _, rs := range append([]*ReplicaSet{d.updated}, d.old...) {
		if rs.desired != "" {
			if err := d.resize(ctx, rs, rs.wanted, desired); err != nil {
				return err
			}
		}
		if err := d.label(ctx, rs, false); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if d.updated.uid == "" && len(d.old) > 0 && (ending == workload.Reverted || d.replicas == 0) {
		// The next hold may begin before the stock controller has made it, and would take another revision for the stable one.
		if err := d.create(ctx, 0, desired); err != nil {
			return err
		}
	}
	return d.object.Unhold(ctx)
}
