package sets

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

// awaitNew returns nil once a set has a number of new pods, available but for the Rollout's failureThreshold.
func (c *call) awaitNew(s set, want int) error {
	pods := c.podsOf(s)
	if updated := where(pods, func(p pod) bool { return !p.leaving && p.revision == c.Updated.Name }); len(updated) < want {
		return c.obstacle(s, pods)
	}
	var tolerated int
	if threshold := c.Rollout.Spec.Strategy.Progression().FailureThreshold; threshold != nil {
		tolerated, _ = intstr.GetScaledValueFromIntOrPercent(threshold, want, true)
	}
	return c.awaitAvailable(s, c.Updated, max(want-tolerated, min(want, 1)))
}

// awaitAvailable returns nil once a set has a number of available pods of a revision.
func (c *call) awaitAvailable(s set, revision plugin.Revision, needed int) error {
	pods := c.podsOf(s)
	ofRevision := where(pods, func(p pod) bool { return p.revision == revision.Name })
	if len(where(ofRevision, isAvailable)) >= needed {
		return nil
	}
	return c.obstacle(s, append(ofRevision, pods...))
}

// obstacle names the first of a set's pods that is not available.
func (c *call) obstacle(s set, pods []pod) error {
	if unready := where(pods, func(p pod) bool { return !p.ready && !p.leaving }); len(unready) > 0 {
		return waiting("%s is not ready", c.describe(unready[0]))
	}
	switch unavailable := where(pods, func(p pod) bool { return !p.available }); {
	case len(unavailable) == 0:
		return absenceError{set: s}
	case unavailable[0].leaving:
		return waiting("%s has yet to go", c.describe(unavailable[0]))
	default:
		return waiting("%s is within minReadySeconds", c.describe(unavailable[0]))
	}
}

// awaitOrphans returns nil once the pods of deleted sets are being deleted too.
func (c *call) awaitOrphans() error {
	for _, p := range c.pods {
		if !p.leaving && p.owner != "" && !slices.ContainsFunc(c.sets, func(s set) bool { return s.uid == p.owner }) {
			return waiting("%s has yet to go", c.describe(p))
		}
	}
	return nil
}
