package sets

import (
	"cmp"
	"context"
	"slices"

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
	name := c.Rollout.Name + "-" + revision.Name
	if slices.ContainsFunc(c.sets, func(s set) bool { return s.name == name }) {
		// A canary has taken that set on to another revision.
		name = c.Rollout.Name
	}
	return set{kind: c.kind.Name, name: name}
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
		if want < c.total {
			side.nodes = c.pickNodes(blue, green, want)
			if len(side.nodes) < want {
				return c.obstacle(blue, c.podsOf(blue))
			}
		}
	}
	if green, err = c.apply(ctx, green, side); err != nil {
		return err
	}
	if c.kind.PerNode && side.nodes == nil {
		if green.size == 0 {
			return failure("the new template selects no node")
		}
		c.total, want = green.size, green.size
	}
	if err := c.awaitNew(green, want); err != nil || !c.Target.Promote {
		return err
	}
	return cmp.Or(c.remove(ctx, without(c.sets, green)...), c.awaitOrphans())
}

// pickNodes keeps the nodes that have a new pod, and adds those whose old pod is ready first.
func (c *call) pickNodes(blue, green set, want int) []string {
	old := where(c.podsOf(blue), isLive)
	var nodes []string
	taken := map[string]bool{}
	for _, p := range slices.Concat(where(c.podsOf(green), isLive), where(old, isAvailable), old) {
		if len(nodes) < want && !taken[p.node] {
			nodes, taken[p.node] = append(nodes, p.node), true
		}
	}
	slices.Sort(nodes)
	return nodes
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
