package deployment

// share is one ReplicaSet's part in a move.
type share struct {
	set *ReplicaSet
	size
	// goal is the size that the target asks for, and next the size to write now.
	goal, next int32
}

// setGoals divides the pods. The old shares hold the abandoned revisions, and
// then the stable one, which takes any growth.
func setGoals(updated *share, old []*share, updatedPods, oldPods int32, drain bool) {
	updated.goal = updatedPods
	excess := -oldPods
	for i, s := range old {
		s.goal = s.wanted
		if drain && i < len(old)-1 {
			s.goal = 0
		}
		excess += s.goal
	}
	// Unready pods go first, whichever revision they are of.
	for _, spared := range []func(*share) int32{
		func(s *share) int32 { return s.ready },
		func(*share) int32 { return 0 },
	} {
		for _, s := range old {
			cut := max(0, min(excess, s.goal-spared(s)))
			s.goal -= cut
			excess -= cut
		}
	}
	if excess < 0 && len(old) > 0 {
		old[len(old)-1].goal -= excess
	}
}

// setGoalsBeside is setGoals for new pods that run beside a full stable revision.
func setGoalsBeside(updated *share, old []*share, updatedPods, replicas int32, drain bool) {
	updated.goal = updatedPods
	for i, s := range old {
		switch {
		case i == len(old)-1:
			s.goal = replicas
		case drain:
			s.goal = 0
		default:
			s.goal = min(s.wanted, replicas)
		}
	}
}

// setNext moves each share as far toward its goal as the limits allow now.
//
// Say 4 stable pods are to become 2 stable and 2 new, with a surge of 1 and 0 unavailable. The first
// move gives 4 and 1. Once that pod is available the next gives 3 and 1, then 3 and 2, then 2 and 2.
func setNext(shares []*share, replicas int32, bounds limits) {
	room, spare := replicas+bounds.surge, bounds.unavailable-replicas
	for _, s := range shares {
		room -= max(s.wanted, s.existing)
		spare += s.available
	}
	var active int
	for _, s := range shares {
		if s.goal >= s.wanted {
			added := max(0, min(s.goal-s.wanted, room))
			s.next, room = s.wanted+added, room-added
		} else {
			// A ReplicaSet deletes its unready pods first, and they cost nothing.
			s.next = max(s.goal, s.ready)
			removed := max(0, min(s.next-s.goal, spare))
			s.next, spare = s.next-removed, spare-removed
		}
		if s.next > 0 {
			active++
		}
	}
	// The stock controller would undo the move by filling a sole active ReplicaSet.
	for _, s := range shares {
		if active < 2 && s.next == 0 && s.goal > 0 {
			s.next = 1
			active++
		}
	}
}
