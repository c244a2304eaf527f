package configkeep

import (
	"time"

	"github.com/fleetroll/fleetroll/agent/configref"
)

const (
	// replaceGrace lets someone delete an object and create it again, as `kubectl replace --force` does.
	replaceGrace = 5 * time.Second
	// pruneWindow is how long a prune may come before the change that drops the object.
	pruneWindow = time.Minute
)

// references are those of a template. The value is true for one that is required.
type references = map[configref.Ref]bool

// usage is what a workload's templates refer to.
type usage struct {
	// latest are the references of the stored template. It is the owner's, unless the agent has put it in the place of that.
	latest         references
	isLatestOwners bool
	// earlier are those of the templates that a rollback may lead to.
	earlier []references
	// hasOtherPods is true unless all pods are known to be of the templates above.
	hasOtherPods bool
	// isOver is true once no release is in flight, and none can start or be rolled back.
	isOver bool
}

// namedBy says which template needs an object.
type namedBy int

const (
	// earlierTemplate is one that old pods run, or that a rollback leads to.
	earlierTemplate namedBy = iota + 1
	// agentsTemplate is the stored one, where the owner's tool may have another.
	agentsTemplate
	// ownersTemplate is the stored one, as its owner wrote it.
	ownersTemplate
)

// need says why an object is kept. The zero value is for one that is not.
type need struct {
	by       namedBy
	optional bool
}

// needs returns the objects to keep, given those that are kept now.
func (u usage) needs(kept []configref.Ref) map[configref.Ref]need {
	needs := map[configref.Ref]need{}
	if u.isOver {
		return needs
	}
	if u.hasOtherPods {
		for _, ref := range kept {
			needs[ref] = need{by: earlierTemplate}
		}
	}
	for _, refs := range u.earlier {
		for ref := range refs {
			needs[ref] = need{by: earlierTemplate}
		}
	}
	by := agentsTemplate
	if u.isLatestOwners {
		by = ownersTemplate
	}
	for ref, isRequired := range u.latest {
		needs[ref] = need{by: by, optional: !isRequired}
	}
	return needs
}

// response is what follows the deletion of an object that has a copy.
type response int

const (
	leave response = iota
	restore
	forget
)

// whenMissing returns the response, and how long the object must have been gone.
func (n need) whenMissing() (response, time.Duration) {
	switch {
	case n.by != ownersTemplate:
		// Another workload's template may name it, whose owner is rotating it.
		return restore, replaceGrace
	case n.optional:
		// Pods now run without it, and a later release must not bring it back to them.
		return forget, pruneWindow
	default:
		// The owner may mean it: deleting a certificate's Secret has it issued again. If it was a prune, the change will follow.
		return leave, 0
	}
}
