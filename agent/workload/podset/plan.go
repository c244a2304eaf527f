package podset

import (
	"slices"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// move is the next thing to do. Pods are deleted only once the overrides are in force.
type move struct {
	// swapOut puts the owner's template back, held at no new pods.
	swapIn, swapOut bool
	overrides       kube.Fields
	deletions       []workload.Pod
	// marks are those of Surging.ToMark.
	marks []workload.Pod
}

// plan returns the next move toward a target.
func (d *driver) plan(target workload.Target) move {
	if d.isSwapped() {
		return d.planSwapped(target)
	}
	if d.stable == "" || d.stable == d.updated {
		// There is no revision to keep. Only a rollback in batches takes its time.
		if !d.isReverted() || target.Drain || target.Abort {
			target = d.everyPod()
		}
		return d.planForward(target)
	}

	kept, unwanted := d.findUnwanted(target)
	if d.needsSwap(target, kept, unwanted) {
		return move{swapIn: true, overrides: d.admitAll()}
	}
	if len(unwanted) == 0 {
		return d.planForward(target)
	}
	// The controller gets nothing to do meanwhile, or both would spend the same budget.
	target.Updated = min(target.Updated, count(kept.Updated))
	return move{overrides: d.kind.Admit(d.owned, target, kept), deletions: d.deletable(unwanted, d.brokenBefore(unwanted))}
}

func (d *driver) planForward(target workload.Target) move {
	if d.traits.PerNode && target.Updated > 0 && target.Updated >= d.facts.Replicas {
		// The kind cannot tell that by itself, as it may count dead nodes.
		target.Promote = true
	}
	next := move{overrides: d.kind.Admit(d.owned, target, d.pods), deletions: d.stuck(d.pods)}
	if surging, isSurging := d.kind.(Surging); isSurging {
		next.marks = surging.ToMark(d.owned, target, d.pods)
	}
	if !d.traits.ByDeletion || d.facts.Surges {
		return next
	}
	old := inDeletionOrder(d.pods.Abandoned, d.pods.Stable)
	if serving := d.deletable(ready(old), 0); len(serving) > 0 && len(d.pods.Updated) == 0 && count(old)-count(ready(old)) >= target.Updated {
		// A node whose old pod is not ready may be unable to run any, so a step must not have only such nodes.
		old = serving[:1]
	}
	if target.Updated < d.facts.Replicas {
		// Every pod that is missing or leaving comes back as a new one.
		coming := max(d.facts.Replicas-count(d.pods.Live()), count(d.pods.Leaving))
		old = old[:max(0, min(count(old), target.Updated-count(d.pods.Updated)-coming))]
	}
	next.deletions = d.deletable(old, 0)
	return next
}

// planSwapped takes every pod to the stable revision, and then puts the owner's template back.
func (d *driver) planSwapped(target workload.Target) move {
	unwanted := inDeletionOrder(d.pods.Abandoned, d.pods.Updated)
	allStable := len(unwanted) == 0 && count(d.pods.Stable) >= d.facts.Replicas
	controllerAgrees := d.facts.Current == "" || SameRevision(d.facts.Current, d.stable)
	// A step that has begun leaves abandoned pods to be replaced by its own.
	isOvertaken := target.Updated > 0 && !target.Drain && len(d.pods.Updated) == 0 && len(d.pods.Abandoned) > 0
	if isOvertaken || allStable && controllerAgrees && !d.wouldMakeNewPods(target) {
		return move{swapOut: true}
	}
	next := move{overrides: d.admitAll()}
	switch isPaused := d.facts.PausedBy != ""; {
	case d.facts.Surges && isPaused && len(unwanted) > 0:
		// Only the controller can start a pod before another goes, and a rollback does not wait for the owner.
		next.overrides[d.facts.PausedBy] = false
	case !d.facts.Surges && (d.traits.ByDeletion || isPaused):
		next.deletions = d.deletable(unwanted, d.brokenBefore(unwanted))
	default:
		next.deletions = d.stuck(Census{Updated: d.pods.Stable, Abandoned: unwanted})
	}
	return next
}

// findUnwanted returns the pods that the target has no place for, and the others.
func (d *driver) findUnwanted(target workload.Target) (kept Census, unwanted []workload.Pod) {
	kept = d.pods
	replicas, besideOld := d.facts.Replicas, d.traits.KeepsOld && !target.Promote
	if target.Updated >= replicas && !besideOld {
		return kept, nil
	}
	var abandoned, surplus, spare []workload.Pod
	if target.Drain || (besideOld && target.Updated > 0) {
		abandoned, kept.Abandoned = kept.Abandoned, nil
	}
	// A daemon pod on a new node is no surplus, and a controller that is scaling in picks its own.
	mayHaveSurplus := !d.traits.PerNode && count(d.pods.Live()) <= replicas
	if target.Updated == 0 || besideOld || mayHaveSurplus {
		surplus, kept.Updated = trim(kept.Updated, target.Updated)
	}
	if besideOld {
		// While no pod counts as available, the controller scales none in.
		spare, kept.Stable = trim(kept.Stable, replicas)
	}
	return kept, inDeletionOrder(abandoned, surplus, spare)
}

// needsSwap reports whether stable pods are wanted that deleting others would not bring.
//
// Say a StatefulSet has updated all 4 pods to v2, and is then aborted. Its currentRevision is v2
// by now, so a deleted pod comes back as v2 under any partition. Only the template of v1 brings v1.
func (d *driver) needsSwap(target workload.Target, kept Census, unwanted []workload.Pod) bool {
	makesStable := SameRevision(d.facts.Current, d.stable)
	switch {
	case target.Promote:
		return false
	case d.facts.Replicas == 0 && d.traits.PerNode:
		// The first nodes get the template in force. If the stable one selects others, swapping would start and stop pods without end.
		return d.history.placement(d.stable) == hold.TemplateOf(d.owned).Placement()
	case d.facts.Replicas == 0:
		// With no pods to update, the controller has made the new revision its current one.
		return d.facts.Current != "" && !makesStable
	case d.traits.PerNode && target.Abort:
		return true
	case len(unwanted) == 0 || target.Updated >= d.facts.Replicas:
		return false
	default:
		// Only the controller can roll a pod back in place, or start its successor first.
		needsController := d.facts.InPlace || d.facts.Surges && len(ready(unwanted)) > 0
		return !makesStable || needsController && len(kept.Updated) == 0
	}
}

// wouldMakeNewPods reports whether putting the owner's template back would bring unwanted pods by itself.
func (d *driver) wouldMakeNewPods(target workload.Target) bool {
	if target.Updated > 0 || target.Promote {
		return false
	}
	// A daemon pod that is lost comes back with the template in force.
	return d.facts.Replicas == 0 || d.traits.PerNode && (target.Abort || d.hold.Swap.Template.Placement() != workload.TemplateInForce(d.object.Unstructured).Placement())
}

func (d *driver) everyPod() workload.Target {
	return workload.Target{Updated: d.facts.Replicas, Promote: true}
}

// admitAll returns the values under which every pod gets the template in force.
func (d *driver) admitAll() kube.Fields {
	return d.kind.Admit(d.owned, d.everyPod(), Census{Stranded: d.pods.Stranded})
}

func (d *driver) stuck(pods Census) []workload.Pod {
	if sequenced, ok := d.kind.(Sequenced); ok {
		return sequenced.Stuck(d.object.Unstructured, pods)
	}
	return nil
}

// deletable returns the pods that can be deleted now. Unready ones cost nothing.
func (d *driver) deletable(pods []workload.Pod, ignored int32) []workload.Pod {
	available := count(d.available())
	if d.traits.PerNode {
		// Pods outlive their nodes for a while, and only the controller knows which count.
		available = min(available, d.facts.Available)
	}
	budget := available + ignored + d.facts.MaxUnavailable - d.facts.Replicas
	return workload.Where(pods, func(pod workload.Pod) bool {
		if pod.Ready {
			budget--
		}
		return !pod.Ready || budget >= 0
	})
}

// brokenBefore counts the unready stable pods that are older than any unwanted one. A
// rollback does not wait for them, unless the controller would.
func (d *driver) brokenBefore(unwanted []workload.Pod) int32 {
	if _, waits := d.kind.(Sequenced); waits || len(unwanted) == 0 {
		return 0
	}
	oldest := slices.MinFunc(unwanted, func(a, b workload.Pod) int { return a.Created.Compare(b.Created) })
	return count(workload.Where(d.pods.Stable, func(pod workload.Pod) bool { return !pod.Ready && pod.Created.Before(oldest.Created) }))
}
