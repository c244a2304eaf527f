package sets

import (
	"slices"
)

// replacement is one set's pods, and how many of them should be new. If both
// revisions are one, every other pod is abandoned and all are wanted.
type replacement struct {
	pods []pod
	// stranded counts the further pods that are on unreachable nodes. They are not available, and none takes their place.
	stranded        int
	stable, updated string
	total, want     int
	drain           bool
	// available counts the available pods, and maxUnavailable is how many may be missing from those.
	available, maxUnavailable int
	ordered                   bool
	// movesNodes is true if all pods should be new, and the templates select different nodes, of which there may be none yet.
	movesNodes bool
}

// plan returns whether the updated template should be in force, and the pods to
// delete once it is. Between steps the stable one is, so that a pod that is
// lost or added never widens the release.
func (r replacement) plan() (forward bool, doomed []pod) {
	missing, old := r.want-len(r.of(r.updated)), r.old()
	switch surplus, coming := r.surplus(), r.coming(); {
	case r.stable == r.updated:
		return false, r.affordable(old, r.brokenBefore(old))
	case r.replacesAll():
		return true, r.affordable(old, 0)
	case len(surplus) > 0:
		return false, r.affordable(surplus, r.brokenBefore(surplus))
	case missing > 0 && coming <= missing:
		return true, r.affordable(old[:min(len(old), missing-coming)], 0)
	default:
		return r.movesNodes, nil
	}
}

func (r replacement) replacesAll() bool {
	return r.want >= r.total && r.want > 0
}

// unwanted returns the pods that have to go before the target is reached.
func (r replacement) unwanted() []pod {
	if r.stable == r.updated || r.replacesAll() {
		return r.old()
	}
	return r.surplus()
}

func (r replacement) of(revision string) []pod {
	return where(r.pods, func(p pod) bool { return !p.leaving && p.revision == revision })
}

func (r replacement) abandoned() []pod {
	return where(r.pods, func(p pod) bool { return !p.leaving && p.revision != r.stable && p.revision != r.updated })
}

// old returns the pods that are not new, in the order in which they are replaced.
func (r replacement) old() []pod {
	if r.stable == r.updated {
		return unreadyFirst(r.abandoned())
	}
	return unreadyFirst(append(r.abandoned(), r.of(r.stable)...))
}

// surplus returns the pods that should be stable ones, and are not.
func (r replacement) surplus() []pod {
	var surplus []pod
	if r.drain {
		surplus = r.abandoned()
	}
	if updated := unreadyFirst(r.of(r.updated)); len(updated) > r.want {
		surplus = append(surplus, updated[:len(updated)-r.want]...)
	}
	return unreadyFirst(surplus)
}

// coming returns the number of pods that the controller is about to make.
func (r replacement) coming() int {
	live := where(r.pods, isLive)
	leaving := len(r.pods) - len(live)
	if r.ordered && slices.ContainsFunc(live, func(p pod) bool { return !p.ready }) {
		return leaving
	}
	return max(r.total-r.stranded-len(live), leaving)
}

// affordable returns the pods that can be deleted now, within maxUnavailable. Unready ones
// cost nothing, and excused is a number of unavailable pods that do not count.
func (r replacement) affordable(pods []pod, excused int) []pod {
	budget := r.available + excused + r.maxUnavailable - r.total
	if r.ordered && r.stranded > 0 {
		// The controller would not replace them.
		budget = 0
	}
	return where(pods, func(p pod) bool {
		if p.ready {
			budget--
		}
		return !p.ready || budget >= 0
	})
}

// brokenBefore counts the stranded pods, and the unready stable pods that are older than any surplus pod. A
// rollback does not wait for them, unless the controller would.
func (r replacement) brokenBefore(surplus []pod) int {
	if r.ordered {
		return 0
	}
	return r.stranded + len(where(r.of(r.stable), func(p pod) bool {
		return !p.ready && !slices.ContainsFunc(surplus, func(extra pod) bool { return !p.created.Before(extra.created) })
	}))
}

func unreadyFirst(pods []pod) []pod {
	return append(where(pods, func(p pod) bool { return !p.ready }), where(pods, func(p pod) bool { return p.ready })...)
}
