package resource

import (
	"fmt"

	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Progress implements adapter.Driver.
func (d *Driver) Progress() workload.Progress {
	about := d.subject()
	progress := workload.Progress{
		StableHash:  about.stable,
		UpdatedHash: about.updated,
		Reverted:    d.record.Held && about.stable == about.updated,
		Blocker:     d.awaited(),
		Leftover:    d.leftover(),
		Traits:      workload.Traits{KeepsOld: about.style == rollouts.StyleBlueGreen},
	}
	if progress.Blocker == "" && d.reached() == nil {
		progress.Blocker = fmt.Sprintf("plugin %s has yet to answer", about.plugin)
	}
	if current := d.current(); current != nil {
		progress.Refusal = current.Refusal
	}
	if d.record.Pods {
		d.countPods(&progress)
	} else {
		d.countReached(&progress)
	}
	return progress
}

// countPods takes a ready pod for available. Whatever else that needs is the plugin's to judge.
func (d *Driver) countPods(p *workload.Progress) {
	p.RevisionLabel = rollouts.PluginRevisionLabel
	for _, pod := range d.pods {
		switch pod.Revision {
		case p.UpdatedHash:
			p.Updated, p.UpdatedPods = p.Updated+1, append(p.UpdatedPods, pod)
			if pod.Ready {
				p.UpdatedReady++
			}
		case p.StableHash:
			p.Outdated, p.StablePods = p.Outdated+1, append(p.StablePods, pod)
		default:
			p.Outdated, p.Abandoned = p.Outdated+1, p.Abandoned+1
		}
		if pod.Ready && pod.Revision == p.StableHash {
			p.StableReady++
		}
	}
	p.UpdatedAvailable = p.UpdatedReady
	if total := d.record.Replicas; !p.KeepsOld && d.reached() != nil {
		// The pod of a deleted node stays for a minute, and the plugin knows that it does not count.
		p.Outdated = min(p.Outdated, max(0, total-p.Updated))
	}
}

// countReached counts a resource without pods as it was when the plugin last reached a target.
func (d *Driver) countReached(p *workload.Progress) {
	total, reached := d.record.Replicas, d.reached()
	switch release := d.rollout.Status.Release(); {
	case p.StableHash == p.UpdatedHash:
		p.Updated = total
	case reached != nil:
		p.Updated = int32(plugin.Target{Replicas: reached.target.Size}.Count(int(total))) //nolint:gosec // It is at most the total.
	case release.Revision == p.UpdatedHash:
		p.Updated = min(release.Replicas, total)
	}
	p.UpdatedReady, p.UpdatedAvailable, p.StableReady, p.Outdated = p.Updated, p.Updated, total, total-p.Updated
}
