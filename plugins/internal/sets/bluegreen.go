package sets

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func (c *call) isBlueGreen() bool {
	return c.Rollout.Spec.Style() == rollouts.StyleBlueGreen
}

// setFor returns a revision's own set. It is named after the revision, so that
// one that returns finds its volume claims.
func (c *call) setFor(revision plugin.Revision) set {
	if s, found := c.find(revision.Name); found {
		return s
	}
	for _, name := range []string{c.formerName(revision), c.Rollout.Name + "-" + revision.Name} {
		// A canary may have taken that set on to another revision.
		if name != "" && !slices.ContainsFunc(c.sets, func(s set) bool { return s.name == name }) {
			return set{kind: c.kind.Name, name: name}
		}
	}
	return set{kind: c.kind.Name, name: c.Rollout.Name}
}

// blueGreen keeps the stable set whole, and sizes a second one beside it.
func (c *call) blueGreen(ctx context.Context) (err error) {
	blue, green := c.setFor(c.Stable), c.setFor(c.Updated)
	if blue.uid != "" || !c.Target.Promote {
		blue, err = c.apply(ctx, blue, shape{revision: c.Stable, replicas: c.total})
	}
	if c.kind.PerNode {
		c.total = cmp.Or(blue.size, green.size)
	}
	if err != nil {
		return err
	}
	want := c.Target.Count(c.total)
	if want == 0 && c.Target.Drain {
		return c.retire(ctx, blue, without(c.sets, blue))
	}
	if want == 0 {
		return c.retire(ctx, blue, slices.DeleteFunc(slices.Clone(c.sets), func(s set) bool { return s.name != green.name }))
	}
	if err := c.retire(ctx, blue, without(c.sets, blue, green)); err != nil {
		return err
	}

	side := shape{revision: c.Updated, replicas: want}
	if c.kind.PerNode {
		if port := sharedHostPort(c.Stable, c.Updated); port != "" {
			return failure("both revisions need the host port %s, so they cannot share a node: use spec.strategy.canary", port)
		}
		// The steps are shares of the nodes that the new template runs on, which may be others.
		usable := c.usableNodes(green)
		if len(usable) == 0 {
			return failure("the new template selects no node")
		}
		c.total, want = len(usable), c.Target.Count(len(usable))
		if want < c.total {
			side.nodes = c.pickNodes(blue, green, usable)[:want]
			slices.Sort(side.nodes)
		}
	}
	if green, err = c.apply(ctx, green, side); err != nil {
		return err
	}
	if err := c.awaitNew(green, want); err != nil || !c.Target.Promote {
		return err
	}
	return cmp.Or(c.remove(ctx, without(c.sets, green)...), c.awaitOrphans())
}

// usableNodes returns those that the updated template runs on. One that has got a taint since its new pod came still counts, as that pod may be the cause.
func (c *call) usableNodes(green set) []string {
	spec, hasPod := specOf(c.Updated), map[string]bool{}
	for _, p := range where(c.podsOf(green), isLive) {
		hasPod[p.node] = true
	}
	return c.nodesWhere(func(node *corev1.Node) bool { return hasPod[node.Name] || runsOn(spec, node) && !c.isLost(node) })
}

// pickNodes orders the usable nodes: first those that have a new pod, and then those whose old pod is ready.
func (c *call) pickNodes(blue, green set, usable []string) []string {
	rank := map[string]int{}
	for _, p := range where(c.podsOf(blue), isAvailable) {
		rank[p.node] = 1
	}
	for _, p := range where(c.podsOf(green), isLive) {
		rank[p.node] = 2
	}
	return slices.SortedStableFunc(slices.Values(usable), func(a, b string) int { return cmp.Compare(rank[b], rank[a]) })
}

// retire removes sets once their heir can do without them: it is older than they are, or has enough available pods.
func (c *call) retire(ctx context.Context, heir set, doomed []set) error {
	available := len(where(c.podsOf(heir), isAvailable))
	for _, s := range doomed {
		if !heir.created.Before(s.created) && available < min(c.settings.serving(c.total), len(where(c.podsOf(s), isAvailable))) {
			return c.obstacle(heir, c.podsOf(heir))
		}
	}
	return cmp.Or(c.remove(ctx, doomed...), c.awaitOrphans())
}

func without(sets []set, others ...set) []set {
	return slices.DeleteFunc(slices.Clone(sets), func(s set) bool {
		return slices.ContainsFunc(others, func(other set) bool { return other.name == s.name })
	})
}
