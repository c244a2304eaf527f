package disruption

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// side is the part that a pod has in a release.
type side string

const (
	stableSide  side = "stable"
	updatedSide side = "new"
	// noSide is that of another workload's pod, which the same budget selects.
	noSide side = ""
)

// member is a pod that a budget selects.
type member struct {
	side side
	// live is false for one that is being deleted or has ended, and healthy is true for one that is ready and stays.
	live, healthy bool
}

// split is how a release has divided a workload's pods.
type split struct {
	// replicas is the size of the workload, for which the budget was written.
	replicas int
	// sizes has the number of pods that each side should have, if the other cannot stand in for it.
	sizes map[side]int
}

// shortfall is a side that an eviction would leave with too few pods.
type shortfall struct {
	side         side
	needed, left int
}

// check judges the eviction of a pod, given the others that its budget selects. It
// reports whether the pod counts for a side at all, and the side that cannot spare it, if any.
func (s split) check(budget policyv1.PodDisruptionBudgetSpec, evicted side, rest []member) (counts bool, short *shortfall) {
	has := func(wanted side) bool {
		return evicted == wanted || slices.ContainsFunc(rest, func(pod member) bool { return pod.side == wanted })
	}
	if !has(stableSide) || !has(updatedSide) {
		// The API server's own count is right.
		return false, nil
	}
	others := count(rest, func(pod member) bool { return pod.side == noSide && pod.live })
	if evicted == noSide {
		others++
	}
	for _, guarded := range []side{stableSide, updatedSide} {
		size, isGuarded := s.sizes[guarded]
		if !isGuarded || evicted != guarded && evicted != noSide {
			continue
		}
		left := count(rest, func(pod member) bool { return pod.healthy && (pod.side == guarded || pod.side == noSide) })
		if needed := share(budget, s.replicas+others, size+others); left < needed {
			return true, &shortfall{side: guarded, needed: needed, left: left}
		}
		counts = true
	}
	return counts, nil
}

// share returns how many healthy pods a part of a workload must keep: the same fraction as the whole. A budget
// that lets a pod of the whole go lets one of each part go, or a canary would block a drain for as long as it is paused.
// Say 3 of 4 must stay. A side of 4 then keeps 3, a side of 2 keeps 1, and a side of 1 keeps none.
func share(budget policyv1.PodDisruptionBudgetSpec, whole, part int) int {
	var desired int
	// Both round up, as in the disruption controller. The API server has checked their form.
	switch {
	case budget.MaxUnavailable != nil:
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(budget.MaxUnavailable, whole, true)
		desired = whole - unavailable
	case budget.MinAvailable != nil:
		desired, _ = intstr.GetScaledValueFromIntOrPercent(budget.MinAvailable, whole, true)
	}
	if desired >= whole {
		return part
	}
	if desired <= 0 {
		return 0
	}
	return min((part*desired+whole-1)/whole, part-1)
}

func count(pods []member, test func(member) bool) (n int) {
	for _, pod := range pods {
		if test(pod) {
			n++
		}
	}
	return n
}
