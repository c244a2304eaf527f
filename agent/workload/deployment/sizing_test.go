package deployment

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func well(pods int32) size   { return size{wanted: pods, existing: pods, ready: pods, available: pods} }
func broken(pods int32) size { return size{wanted: pods, existing: pods} }

// plan returns the next sizes of the updated, any abandoned and the stable ReplicaSet.
func plan(sizes []size, replicas, updated int32, bounds limits, drain bool) []int32 {
	shares := make([]*share, len(sizes))
	for i := range sizes {
		shares[i] = &share{size: sizes[i]}
	}
	setGoals(shares[0], shares[1:], updated, replicas-updated, drain)
	setNext(shares, replicas, bounds)
	next := make([]int32, len(shares))
	for i, s := range shares {
		next[i] = s.next
	}
	return next
}

func TestNextSizes(t *testing.T) {
	for name, tc := range map[string]struct {
		sizes   []size
		updated int32
		bounds  limits
		drain   bool
		want    []int32
	}{
		"surge is used first":                    {[]size{{}, well(10)}, 5, limits{surge: 2}, false, []int32{2, 10}},
		"old pods go as new ones turn available": {[]size{well(2), well(10)}, 5, limits{surge: 2}, false, []int32{2, 8}},
		"and not before":                         {[]size{broken(2), well(10)}, 5, limits{surge: 2}, false, []int32{2, 10}},
		"pods on their way out still take room":  {[]size{well(2), {wanted: 8, existing: 10, ready: 8, available: 8}}, 5, limits{surge: 2}, false, []int32{2, 8}},
		"the first pod exceeds a surge of zero":  {[]size{{}, well(10)}, 5, limits{unavailable: 2}, false, []int32{1, 8}},
		"so does the first one in a rollback":    {[]size{well(10), {}}, 0, limits{unavailable: 1}, true, []int32{9, 1}},
		"broken pods go at no cost":              {[]size{broken(3), well(8)}, 0, limits{surge: 1}, true, []int32{0, 8}},
		"abandoned pods go before stable ones":   {[]size{well(1), well(4), well(6)}, 1, limits{surge: 1}, false, []int32{1, 3, 6}},
		"but unready stable ones before those":   {[]size{well(1), well(4), {wanted: 6, existing: 6, ready: 5, available: 5}}, 1, limits{surge: 1}, false, []int32{1, 4, 5}},
		"draining replaces them by stable ones":  {[]size{{}, well(4), well(6)}, 0, limits{surge: 1, unavailable: 2}, true, []int32{0, 2, 7}},
		"a scale-up goes to the stable revision": {[]size{well(1), well(1), well(2)}, 1, limits{surge: 1}, false, []int32{1, 1, 8}},
		"ready pods are not free before they are available": {
			[]size{well(1), {wanted: 10, existing: 10, ready: 10, available: 8}}, 1, limits{surge: 1}, false, []int32{1, 10},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, plan(tc.sizes, 10, tc.updated, tc.bounds, tc.drain)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// TestMovesKeepTheLimits plays random steps, with pods that turn ready in random order.
func TestMovesKeepTheLimits(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		replicas := 1 + random.Int32N(12)
		bounds := limits{surge: random.Int32N(3), unavailable: random.Int32N(3)}
		if bounds == (limits{}) {
			bounds.unavailable = 1
		}
		before, target := random.Int32N(replicas+1), random.Int32N(replicas+1)
		sizes := []size{well(before), well(replicas - before)}

		for range 200 {
			var total, available, active int32
			for i, next := range plan(sizes, replicas, target, bounds, false) {
				ready := min(next, sizes[i].ready+random.Int32N(2))
				total, available, active = total+next, available+min(next, sizes[i].ready), active+min(next, 1)
				sizes[i] = size{wanted: next, existing: next, ready: ready, available: ready}
			}
			wantsBoth := target > 0 && target < replicas
			if total > replicas+max(bounds.surge, 1) || available < replicas-bounds.unavailable || wantsBoth && active < 2 {
				t.Fatalf("seed %d: %+v breaks %+v on the way to %d of %d", seed, sizes, bounds, target, replicas)
			}
		}
		if sizes[0] != well(target) || sizes[1] != well(replicas-target) {
			t.Fatalf("seed %d: it ends at %+v, and not at %d of %d", seed, sizes, target, replicas)
		}
	}
}

func TestPickStable(t *testing.T) {
	set := func(name string, s size) *ReplicaSet { return &ReplicaSet{hash: name, template: name, size: s} }
	for name, tc := range map[string]struct {
		// old has the latest revision first. The hold began at v2.
		old            []*ReplicaSet
		recorded, want string
	}{
		"the one that ran before the hold":    {[]*ReplicaSet{set("bad", well(3)), set("v2", well(1))}, "", "v2"},
		"unless it never came up":             {[]*ReplicaSet{set("v2", broken(2)), set("v1", well(3))}, "", "v1"},
		"or it is all that there is":          {[]*ReplicaSet{set("v2", broken(2)), set("v1", size{})}, "", "v2"},
		"the record outlasts its pods":        {[]*ReplicaSet{set("v3", well(4)), set("v2", size{})}, "v2", "v2"},
		"at zero replicas, the one as before": {[]*ReplicaSet{set("v1", size{}), set("v2", size{})}, "", "v2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := &driver{from: "v2", updated: set("new", size{}), old: tc.old}
			if got := d.pickStable(tc.recorded).hash; got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestAHoldMayKnowTheStableRevisionBetterThanThePods(t *testing.T) {
	baseline, rolledBack := &ReplicaSet{template: "v1"}, &ReplicaSet{template: "v2", size: well(4)}
	d := &driver{from: "v1", fromIsStable: true, updated: &ReplicaSet{hash: "v3", template: "v3"}, old: []*ReplicaSet{baseline, rolledBack}}
	if got := d.pickStable(""); got != baseline {
		t.Errorf("got %+v", got)
	}
}

func TestATemplateThatNeverCameUpIsNotStable(t *testing.T) {
	serving := &ReplicaSet{hash: "v1", template: "v1", size: well(4), created: time.Unix(1, 0)}
	stuck := &ReplicaSet{hash: "v2", template: "v2", size: broken(1), created: time.Unix(2, 0)}
	for updated, old := range map[*ReplicaSet]*ReplicaSet{serving: stuck, stuck: serving} {
		d := &driver{from: "v2", updated: updated, old: []*ReplicaSet{old}}
		for _, recorded := range []string{"", "v1"} {
			if got := d.pickStable(recorded); got != serving {
				t.Errorf("after a write of %s, and with %q recorded, %s is stable", updated.template, recorded, got.template)
			}
		}
	}
}

func TestARevertThatIsTakenBackLeavesAStableRevision(t *testing.T) {
	baseline := &ReplicaSet{template: "v1"}
	d := &driver{from: "v1", updated: &ReplicaSet{hash: "v2", template: "v2", size: well(4)}, old: []*ReplicaSet{baseline}}
	if got := d.pickStable(""); got != baseline {
		t.Errorf("got %+v", got)
	}
}
