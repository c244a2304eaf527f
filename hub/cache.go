package hub

import (
	"reflect"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/membership"
)

// sharedSpecs is how many groups' specs are remembered, to be shared.
const sharedSpecs = 1024

// cacheOptions is all of the hub's cache policy.
func cacheOptions() (cache.Options, error) {
	ofMembers, err := labels.Parse(fleet.ClusterLabel)
	if err != nil {
		return cache.Options{}, err
	}
	byObject := map[client.Object]cache.ByObject{&fleet.Assignment{}: {Transform: newCompactor().compact}}
	for _, kind := range membership.Kinds() {
		byObject[kind] = cache.ByObject{Label: ofMembers}
	}
	return cache.Options{ByObject: byObject}, nil
}

// compactor lets the Assignments of a group share what they have in common. There is one
// for each member and FleetRollout, so they are most of the hub's memory. Nothing changes a cached object.
type compactor struct {
	// latest holds the last spec of each group.
	latest *lru.Cache
}

func newCompactor() compactor {
	return compactor{latest: lru.New(sharedSpecs)}
}

func (c compactor) compact(object any) (any, error) {
	assignment, isAssignment := object.(*fleet.Assignment)
	if !isAssignment {
		return object, nil
	}
	assignment.ManagedFields = nil

	spec := &assignment.Spec
	key := struct {
		fleetRollout string
		group        int32
	}{fleetRollout: assignment.Name}
	if spec.Seat != nil {
		key.group = spec.Seat.Group
	}
	cached, _ := c.latest.Get(key)
	if like, found := cached.(fleet.AssignmentSpec); found {
		share(&spec.Rollout, like.Rollout)
		share(&spec.Release, like.Release)
		share(&spec.Change, like.Change)
		share(&spec.Reserved, like.Reserved)
		share(&spec.Ratios, like.Ratios)
		share(&spec.History, like.History)
		// An override changes little, and seldom the bulky parts.
		share(&spec.Rollout.Strategy, like.Rollout.Strategy)
		share(&spec.Rollout.Template, like.Rollout.Template)
	}
	c.latest.Add(key, *spec)
	return assignment, nil
}

func share[T any](own *T, like T) {
	if reflect.DeepEqual(own, &like) {
		*own = like
	}
}
