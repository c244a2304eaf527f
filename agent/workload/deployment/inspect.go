package deployment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// driver is a Deployment with its ReplicaSets and pods.
type driver struct {
	object   *adapter.Object
	replicas int32
	limits   limits
	paused   bool
	keepOld  bool
	// recreates is true if the owner's strategy is Recreate.
	recreates bool
	// hasMoved is true once this pass has changed a ReplicaSet, which leaves the sizes below out of date.
	hasMoved bool
	// from is the digest of the template before the hold, if it has changed since.
	from string
	// fromIsStable is Hold.FromIsStable.
	fromIsStable bool

	// updated has the Deployment's template. It has no UID until it exists.
	updated *ReplicaSet
	// old holds all others, latest revision first.
	old []*ReplicaSet
	// stable is one of the above, or nil if no revision has come before.
	stable *ReplicaSet
	pods   []workload.Pod
}

// Inspect implements adapter.Adapter.
func (a byReplicaSets) Inspect(ctx context.Context, object *adapter.Object) (adapter.Driver, error) {
	d, err := inspect(ctx, a.reader, object)
	if err != nil {
		return nil, err
	}
	d.keepOld = a.keepOld
	d.pods, err = a.reader.Pods(ctx, object)
	return d, err
}

// inspect reads a Deployment's ReplicaSets, but not its pods.
func inspect(ctx context.Context, reader Reader, object *adapter.Object) (*driver, error) {
	record := hold.Of(object.Unstructured)
	owned := record.OwnersView(object.Unstructured)
	bounds, err := limitsOf(owned)
	if err != nil {
		return nil, err
	}
	sets, err := reader.ReplicaSets(ctx, object)
	if err != nil {
		return nil, err
	}
	d := &driver{
		object:   object,
		replicas: kube.Int(owned, "spec.replicas"),
		limits:   bounds,
		paused:   kube.Field(owned, pausedField) == true,

		recreates: kube.String(owned, strategyTypeField) == string(appsv1.RecreateDeploymentStrategyType),
	}
	if record != nil {
		d.from, d.fromIsStable = record.From, record.FromIsStable
	}
	d.sort(record.TemplateDigest(object.Unstructured), slices.DeleteFunc(sets, func(rs *ReplicaSet) bool { return rs.owner != object.GetUID() }))
	d.stable = d.pickStable(object.GetLabels()[rollouts.StableRevisionLabel])
	return d, nil
}

// sort tells the updated ReplicaSet from the old ones.
func (d *driver) sort(template string, sets []*ReplicaSet) {
	slices.SortFunc(sets, func(a, b *ReplicaSet) int {
		return cmp.Or(cmp.Compare(b.revision, a.revision), cmp.Compare(a.name, b.name))
	})
	for _, rs := range sets {
		// Of several with the template, the stock controller takes the oldest.
		if rs.template == template && (d.updated == nil || d.updated.outranks(rs)) {
			d.updated = rs
		}
	}
	d.old = slices.DeleteFunc(sets, func(rs *ReplicaSet) bool { return rs == d.updated })
	if d.updated == nil {
		d.updated = &ReplicaSet{hash: template, template: template, observed: true}
	}
}

// pickStable returns the ReplicaSet that was recorded for this hold, or else the one that ran before it.
func (d *driver) pickStable(recorded string) *ReplicaSet {
	if d.from == "" || recorded == d.updated.hash {
		return d.updated
	}
	if i := slices.IndexFunc(d.old, func(rs *ReplicaSet) bool { return rs.hash == recorded && rs.template != d.updated.template }); i >= 0 {
		return d.old[i]
	}
	if serving := d.servingInPlaceOfFrom(); serving != nil {
		return serving
	}
	if d.from == d.updated.template {
		return d.updated
	}
	for _, qualifies := range []func(*ReplicaSet) bool{
		func(rs *ReplicaSet) bool { return rs.template == d.from },
		func(rs *ReplicaSet) bool { return rs.available > 0 },
		func(rs *ReplicaSet) bool { return rs.wanted > 0 },
		// At zero replicas, that template may have been replaced before it got a ReplicaSet. The newest is the one that would wake.
		func(rs *ReplicaSet) bool {
			isNewest := !slices.ContainsFunc(d.old, func(other *ReplicaSet) bool { return other.outranks(rs) })
			return (d.fromIsStable || d.replicas == 0) && d.updated.wanted == 0 && isNewest
		},
	} {
		if i := slices.IndexFunc(d.old, qualifies); i >= 0 {
			return d.old[i]
		}
	}
	if d.updated.wanted > 0 {
		// The template in between never got a ReplicaSet.
		return d.updated
	}
	return nil
}

// servingInPlaceOfFrom returns the latest ReplicaSet with an available pod, if the hold has met a template that never came up.
// Say v2 is stuck beside the pods of v1. A write of v1 is then a revert, and one of v2 is not.
func (d *driver) servingInPlaceOfFrom() *ReplicaSet {
	all := append(slices.Clip(d.old), d.updated)
	hasComeUp := slices.ContainsFunc(all, func(rs *ReplicaSet) bool { return rs.template == d.from && rs.available > 0 })
	i := slices.IndexFunc(all, func(rs *ReplicaSet) bool { return rs.available > 0 })
	if i < 0 || d.fromIsStable || hasComeUp {
		return nil
	}
	// Pods that are newer than that template may be those of a release whose revert is taken back.
	isRevert := slices.ContainsFunc(d.old, func(rs *ReplicaSet) bool { return rs.template == d.from && rs.created.After(d.updated.created) })
	if all[i] == d.updated && !isRevert {
		return nil
	}
	return all[i]
}

// running returns the ReplicaSet of RunningTemplate.
func (d *driver) running(preferred string) *ReplicaSet {
	if d.stable != nil && d.stable.template == preferred {
		// The engine keeps it or brings it back, even if only other pods are ready for a moment.
		return d.stable
	}
	all := append([]*ReplicaSet{d.updated}, d.old...)
	isAnyReady := slices.ContainsFunc(all, func(rs *ReplicaSet) bool { return rs.available > 0 })
	left := slices.DeleteFunc(all, func(rs *ReplicaSet) bool {
		return rs.wanted == 0 || rs.available == 0 && isAnyReady || rs == d.updated && rs.template != preferred
	})
	if len(left) == 0 && d.updated.available > 0 && !d.fromIsStable {
		// The template that the hold began from was replaced before it got a ready pod.
		return d.updated
	}
	if len(left) == 0 {
		return d.stable
	}
	return slices.MinFunc(left, func(a, b *ReplicaSet) int {
		isPreferred := adapter.TrueFirst(a.template == preferred, b.template == preferred)
		return cmp.Or(isPreferred, cmp.Compare(b.available, a.available), cmp.Compare(b.wanted, a.wanted), cmp.Compare(a.revision, b.revision))
	})
}

// Progress implements adapter.Driver.
func (d *driver) Progress() workload.Progress {
	progress := workload.Progress{
		UpdatedHash:      d.updated.hash,
		Reverted:         d.from != "" && d.stable == d.updated,
		PausedByOwner:    d.paused,
		Unsteppable:      d.unsteppable(),
		Updated:          d.updated.existing,
		UpdatedReady:     d.updated.ready,
		UpdatedAvailable: d.updated.available,
		UpdatedPods:      d.podsOf(d.updated),
		Refusal:          d.updated.refusal(),
		Blocker:          d.blocker(),
		Leftover:         d.leftover(),
		Traits:           workload.Traits{RevisionLabel: appsv1.DefaultDeploymentUniqueLabelKey, KeepsOneOldPod: true, KeepsOld: d.keepOld},
	}
	if d.stable != nil {
		progress.StableHash, progress.StableReady, progress.StablePods = d.stable.hash, d.stable.ready, d.podsOf(d.stable)
		progress.StableMayGo = d.stable != d.updated && d.updated.isMarkedFull()
	}
	for _, rs := range d.old {
		pods := max(rs.wanted, rs.existing)
		progress.Outdated += pods
		if rs != d.stable {
			progress.Abandoned += pods
		}
	}
	return progress
}

// blocker looks at the new pods first. Old ones block too, by using up maxUnavailable.
func (d *driver) blocker() string {
	for _, rs := range append([]*ReplicaSet{d.updated}, d.old...) {
		if blocker := cmp.Or(rs.refusal(), workload.BlockingPod(d.podsOf(rs))); blocker != "" {
			return blocker
		}
		if rs.available < rs.ready {
			return fmt.Sprintf("pods of ReplicaSet %s are within minReadySeconds", rs.name)
		}
	}
	return ""
}

func (d *driver) podsOf(rs *ReplicaSet) []workload.Pod {
	return workload.Where(d.pods, func(pod workload.Pod) bool { return rs.uid != "" && pod.Owner == rs.uid && !pod.Gone })
}

// StableTemplate implements adapter.Driver.
func (d *driver) StableTemplate(ctx context.Context) (workload.Template, error) {
	return d.templateOf(ctx, d.stable)
}

// RunningTemplate implements adapter.Driver.
func (d *driver) RunningTemplate(ctx context.Context, preferred string) (workload.Template, error) {
	return d.templateOf(ctx, d.running(preferred))
}

func (d *driver) templateOf(ctx context.Context, set *ReplicaSet) (workload.Template, error) {
	switch set {
	case nil:
		return nil, nil
	case d.updated:
		return hold.TemplateOf(d.object.Unstructured), nil
	}
	rs := d.stub(set)
	if err := d.object.Access.Client.Get(ctx, client.ObjectKeyFromObject(rs), rs); err != nil {
		return nil, fmt.Errorf("reading %s: %w", kube.Describe(rs), err)
	}
	return hold.TemplateOf(rs), nil
}
