package sets

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

var everything = intstr.FromString("100%")

// isBegun reports whether a target has new pods, at any size.
func isBegun(target plugin.Target) bool {
	return target.Count(1) > 0
}

// canary takes the one set to the target.
func (c *call) canary(ctx context.Context) error {
	if c.kind.PerNode && isBegun(c.Target) && c.Target.Replicas != everything && !keepsNodes(c.Stable, c.Updated) {
		return failure("the new template may select fewer nodes, and all others would lose their pods at once: use blueGreen, or a first step of 100%%")
	}
	s, err := c.replace(ctx, c.onlySet(), c.Updated, c.Target)
	if err != nil {
		return err
	}
	return c.awaitNew(s, c.Target.Count(c.total))
}

// settle leaves one set, all of the stable revision, and waits for as many of its pods as are needed.
func (c *call) settle(ctx context.Context, needed func(total int) int) error {
	home := c.onlySet()
	if c.isBlueGreen() {
		home = c.setFor(c.Stable)
	}
	home, err := c.replace(ctx, home, c.Stable, plugin.Target{Replicas: everything})
	if err == nil {
		err = c.retire(ctx, home, without(c.sets, home))
	}
	return cmp.Or(err, c.awaitAvailable(home, c.Stable, needed(c.total)))
}

// onlySet returns the set of the canary style, whatever name blue-green may have left it.
func (c *call) onlySet() set {
	if s, found := c.find(c.Stable.Name); found {
		return s
	}
	if len(c.sets) > 0 {
		return c.sets[0]
	}
	return set{kind: c.kind.Name, name: cmp.Or(c.formerName(c.Stable), c.Rollout.Name)}
}

// replace makes the next move within one set. It returns nil once no pod has to go any more.
func (c *call) replace(ctx context.Context, before set, updated plugin.Revision, target plugin.Target) (set, error) {
	if c.kind.PerNode {
		c.total = before.size
	}
	r := c.replacementIn(before, updated, target)
	forward, doomed := r.plan()
	want := shape{revision: c.Stable, replicas: c.total}
	if forward {
		want.revision, want.selection, want.excluded = updated, c.stableSelection(updated, target), c.newlyTolerated(updated, target)
	}
	s, err := c.apply(ctx, before, want)
	switch {
	case err != nil:
		return s, err
	case !before.observed || s.revision != before.revision || s.size != c.total:
		// The pods were read before the controller had seen this.
		return s, waitingForController(s)
	}

	// A stranded pod cannot go before its node is back. It must not serve a revision then that it should not have.
	resting := c.Stable.Name
	if r.replacesAll() {
		resting = updated.Name
	}
	if err := c.deletePods(ctx, where(c.pods, func(p pod) bool { return p.owner == s.uid && p.stranded && !p.leaving && p.revision != resting })); err != nil {
		return s, err
	}
	// The controller may wait for ever for an unready pod beyond the size.
	surplus := where(c.podsOf(s), func(p pod) bool { return c.isSurplus(p) && !p.leaving })
	doomed = append(doomed, where(surplus, func(p pod) bool { return !p.ready })...)
	switch going, unwanted := slices.Concat(doomed, surplus), r.unwanted(); {
	case len(going) > 0:
		return s, cmp.Or(c.deletePods(ctx, doomed), waiting("%s has yet to go", c.describe(going[0])))
	case r.available < len(where(r.pods, isAvailable)) && (len(unwanted) > 0 || len(r.of(r.updated)) < r.want):
		return s, waitingForController(s)
	case len(unwanted) > 0:
		return s, c.obstacle(s, c.podsOf(s))
	default:
		return s, nil
	}
}

func (c *call) replacementIn(s set, updated plugin.Revision, target plugin.Target) replacement {
	pods := slices.DeleteFunc(c.podsOf(s), c.isSurplus)
	r := replacement{
		pods: slices.DeleteFunc(slices.Clone(pods), isStranded), stranded: len(where(pods, isStranded)),
		stable: c.Stable.Name, updated: updated.Name, total: c.total, want: target.Count(c.total), drain: target.Drain,
		available: len(where(pods, isAvailable)), maxUnavailable: c.settings.unavailable(c.total), ordered: c.settings.Ordered,
	}
	if c.kind.PerNode {
		// Pods outlive their nodes for a while, and only the controller knows which count.
		r.available = min(r.available, s.available)
		r.movesNodes = target.Replicas == everything && (!keepsNodes(updated, c.Stable) || !keepsNodes(c.Stable, updated))
	}
	if c.advancing && c.Rollout.Status.Release().Failure != nil {
		// A failed step takes no more pods, and gets back one that it could not replace.
		r.want = min(r.want, len(r.of(r.updated)))
	}
	return r
}

// newlyTolerated returns the nodes that a partial target must keep off, as only the updated template tolerates their taints.
func (c *call) newlyTolerated(updated plugin.Revision, target plugin.Target) []string {
	if !c.kind.PerNode || target.Replicas == everything {
		return nil
	}
	before, after, hasPod := specOf(c.Stable), specOf(updated), map[string]bool{}
	for _, p := range where(c.pods, isLive) {
		// The taint NoSchedule leaves a pod where it is, and an affinity would not.
		hasPod[p.node] = true
	}
	return c.nodesWhere(func(node *corev1.Node) bool {
		return !hasPod[node.Name] && !tolerates(before, node) && tolerates(after, node)
	})
}

// stableSelection returns the stable template's choice of nodes if the updated one has a wider
// choice and the target is partial. Every added node would otherwise get a new pod at once.
func (c *call) stableSelection(updated plugin.Revision, target plugin.Target) *corev1.NodeSelector {
	if !c.kind.PerNode || target.Replicas == everything || keepsSelection(specOf(updated), specOf(c.Stable)) {
		return nil
	}
	return selectionOf(specOf(c.Stable))
}

// isSurplus reports whether scaling down takes a pod away.
func (c *call) isSurplus(p pod) bool {
	return !c.kind.PerNode && p.ordinal >= c.total
}
