package podset

import (
	"cmp"
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// driver is a workload with its revisions and pods.
type driver struct {
	object *adapter.Object
	// owned is the object as its owner wrote it.
	owned  *unstructured.Unstructured
	kind   Kind
	traits Traits
	facts  Facts
	// hold is empty after the hand-back.
	hold    hold.Record
	history history

	// latest is the revision of the template in force. It is empty until the controller has recorded it.
	latest string
	// updated is the revision of the owner's template. Stable is empty if none has come before.
	updated, stable string
	pods            Census
	// unreachable counts the dead nodes that have been taken off facts.Replicas.
	unreachable int32
}

// Inspect implements adapter.Adapter.
func (a Adapter) Inspect(ctx context.Context, object *adapter.Object) (adapter.Driver, error) {
	revisions, err := readHistory(ctx, object)
	if err != nil {
		return nil, err
	}
	pods, err := object.Pods(ctx)
	if err != nil {
		return nil, err
	}
	owned := hold.AsOwnerWrote(object.Unstructured)
	d := &driver{object: object, owned: owned, kind: a.Kind, traits: a.Traits(), facts: a.Read(owned), history: revisions}
	if record := hold.Of(object.Unstructured); record != nil {
		d.hold = *record
	}
	pods = slices.DeleteFunc(pods, func(pod workload.Pod) bool { return pod.Owner != object.GetUID() })

	inForce := workload.TemplateInForce(object.Unstructured).Digest()
	d.latest = d.traits.labelValue(cmp.Or(d.facts.Latest, revisions.withTemplate(inForce)))
	recorded := object.GetLabels()[rollouts.StableRevisionLabel]
	switch {
	case !d.isSwapped():
		d.updated = cmp.Or(d.latest, inForce)
		d.stable = d.traits.labelValue(d.pickStable(recorded, inForce, pods))
	case kube.IsObserved(object.Unstructured):
		// Admission may have made another revision of the stable template than it did before.
		d.updated, d.stable = d.hold.Swap.Hash, cmp.Or(d.latest, recorded)
	default:
		d.updated, d.stable = d.hold.Swap.Hash, recorded
	}

	var dead map[string]time.Time
	if d.traits.PerNode {
		if dead, err = readDeadNodes(ctx, object); err != nil {
			return nil, err
		}
	}
	d.countPods(pods, dead)
	return d, nil
}

// pickStable returns the revision that was recorded for this hold, or else the
// one that ran before it: the latest with ready pods, or failing that with any.
func (d *driver) pickStable(recorded, template string, pods []workload.Pod) string {
	isUpdated := func(pod workload.Pod) bool { return SameRevision(pod.Revision, d.updated) }
	from := d.history.withTemplate(d.hold.From)
	switch {
	case d.hold.From == "" || d.hold.From == template || SameRevision(recorded, d.updated):
		return d.updated
	case recorded != "":
		return recorded
	case d.hold.FromIsStable && from != "":
		return from
	case !d.hold.FromIsStable && SameRevision(d.facts.Current, d.updated) && slices.ContainsFunc(pods, isUpdated):
		// The template is back at the last revision that had every pod.
		return d.updated
	}

	old := slices.DeleteFunc(slices.Clone(pods), func(pod workload.Pod) bool { return pod.Revision == "" || isUpdated(pod) })
	if len(old) > 0 {
		return slices.MinFunc(old, func(a, b workload.Pod) int {
			return cmp.Or(adapter.TrueFirst(a.Ready, b.Ready), cmp.Compare(d.history.age(a.Revision), d.history.age(b.Revision)), b.Created.Compare(a.Created))
		}).Revision
	}
	if !SameRevision(d.facts.Current, d.updated) && d.facts.Current != "" {
		return d.facts.Current
	}
	if from != "" || d.hold.Origin == nil {
		return from
	}
	// The controller has pruned it, and names it again once it is swapped in.
	return d.hold.From
}

func (d *driver) isSwapped() bool {
	return d.hold.Swap != nil
}

func (d *driver) isReverted() bool {
	return d.hold.From != "" && d.stable == d.updated
}

// Progress implements adapter.Driver.
func (d *driver) Progress() workload.Progress {
	traits := d.traits.Traits
	traits.RevisionLabel = d.revisionLabel()
	outdated := count(d.pods.Stable) + count(d.pods.Abandoned)
	if d.traits.PerNode {
		// The pod of a deleted node stays for a minute, and must not hold a step up.
		outdated = min(outdated, max(0, d.facts.Replicas-count(d.pods.Updated)))
	}
	refusal := d.refusal()
	return workload.Progress{
		StableHash:       d.stable,
		UpdatedHash:      d.updated,
		Reverted:         d.isReverted(),
		PausedByOwner:    d.facts.PausedBy != "",
		Unreachable:      d.unreachable,
		Unsteppable:      d.unsteppable(),
		Updated:          count(d.pods.Updated),
		UpdatedReady:     count(ready(d.pods.Updated)),
		UpdatedAvailable: d.updatedAvailable(),
		Outdated:         outdated,
		Abandoned:        count(d.pods.Abandoned),
		StableReady:      count(ready(workload.Where(d.pods.Live(), func(pod workload.Pod) bool { return SameRevision(pod.Revision, d.stable) }))),
		UpdatedPods:      d.pods.Updated,
		StablePods:       d.pods.Stable,
		Refusal:          refusal,
		LacksPods:        refusal == "" && d.lacksPods(),
		Blocker:          d.blocker(),
		Leftover:         d.leftover(),
		Traits:           traits,
	}
}

// lacksPods reports whether pods are missing that the controller has no reason to wait with, such as an unready new one.
func (d *driver) lacksPods() bool {
	return count(d.pods.Live())+count(d.pods.Leaving) < d.facts.Replicas && len(ready(d.pods.Updated)) == len(d.pods.Updated)
}

// revisionLabel returns a label that selects the pods by the hashes exactly, or
// nothing. A custom kind may not label its pods as the kind that it is like.
func (d *driver) revisionLabel() string {
	pods := slices.Concat(d.pods.Updated, d.pods.Stable)
	selects := func(value func(workload.Pod) string) bool {
		return !slices.ContainsFunc(pods, func(pod workload.Pod) bool { return value(pod) != d.updated && value(pod) != d.stable })
	}
	switch {
	case len(pods) == 0:
		return d.traits.RevisionLabel
	case selects(func(pod workload.Pod) string { return pod.TemplateHash }):
		return appsv1.DefaultDeploymentUniqueLabelKey
	case selects(func(pod workload.Pod) string { return pod.Revision }):
		return appsv1.ControllerRevisionHashLabelKey
	default:
		return ""
	}
}

func (d *driver) unsteppable() string {
	if len(d.pods.Stable)+len(d.pods.Abandoned) == 0 {
		return ""
	}
	return d.facts.Unsteppable
}

// available returns the ready pods that the workload's own status counts too. It lags behind them,
// and has the clock for minReadySeconds, so it leaves out those that have been ready the shortest.
func (d *driver) available() []workload.Pod {
	pods := ready(slices.Concat(d.pods.Stable, d.pods.Abandoned, d.pods.Updated))
	slices.SortStableFunc(pods, func(a, b workload.Pod) int { return a.ReadySince.Compare(b.ReadySince) })
	if !d.traits.PerNode {
		return pods[:min(count(pods), d.facts.Available)]
	}
	// Status counts no pod on a node that is deleted or no longer wanted, so only the unavailable ones can be compared.
	existing := count(d.pods.Live()) + count(d.pods.Leaving)
	unready := max(existing, d.facts.Replicas) - count(pods) - count(ready(d.pods.Leaving))
	uncounted := max(0, d.facts.Replicas-d.facts.Available-unready)
	return pods[:max(0, count(pods)-uncounted)]
}

func (d *driver) updatedAvailable() int32 {
	available := count(workload.Where(d.available(), func(pod workload.Pod) bool { return SameRevision(pod.Revision, d.updated) }))
	if d.isSwapped() {
		return available
	}
	// A status from before the step has as many available pods as one from after it.
	return min(available, d.facts.UpdatedReady)
}
