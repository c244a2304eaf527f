package deployment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// ExtraCanary leaves a workload paused with its stable pods, and runs the new
// ones in a second object of the same kind. It serves any kind that has a
// Deployment's spec.paused, replicas, selector and template.
type ExtraCanary struct {
	Reader Reader
}

// Summarize implements adapter.Adapter.
func (ExtraCanary) Summarize(object *unstructured.Unstructured) workload.Summary {
	return byReplicaSets{}.Summarize(object)
}

// Overrides implements adapter.Adapter.
func (ExtraCanary) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	overrides := kube.Fields{pausedField: true}
	if object.GroupVersionKind().Group == appsv1.GroupName {
		hold.KeepHistory(overrides, object)
	}
	return overrides, nil
}

// canaryDriver is a workload with its extra canaries.
type canaryDriver struct {
	object *adapter.Object
	// owned is the workload as its owner wrote it, and state what that tells.
	owned *unstructured.Unstructured
	state workload.State
	// sets knows the workload's own ReplicaSets. It is nil for a custom kind.
	sets *driver

	// current runs the workload's template, and is nil until it exists.
	current *unstructured.Unstructured
	// others run abandoned templates, or are being deleted.
	others []*unstructured.Unstructured
	// pods are those of the current canary, and hash is their revision label.
	pods                   []workload.Pod
	hash, failure, refusal string
	// stablePods are the workload's own, which are read while it has a canary.
	stablePods []workload.Pod
}

// Inspect implements adapter.Adapter.
func (a ExtraCanary) Inspect(ctx context.Context, object *adapter.Object) (adapter.Driver, error) {
	d := &canaryDriver{object: object, owned: hold.AsOwnerWrote(object.Unstructured), state: object.State()}
	canaries, err := a.Reader.Canaries(ctx, object, rollouts.CanaryDeploymentLabel+"="+d.stableName())
	if err != nil {
		return nil, err
	}
	canaries = slices.DeleteFunc(canaries, func(canary *unstructured.Unstructured) bool { return kube.OwnerOf(canary) != object.GetUID() })
	slices.SortFunc(canaries, func(a, b *unstructured.Unstructured) int { return cmp.Compare(a.GetName(), b.GetName()) })
	for _, canary := range canaries {
		if d.current == nil && canary.GetDeletionTimestamp() == nil && canary.GetAnnotations()[canaryTemplateAnnotation] == d.state.Template {
			d.current = canary
		} else {
			d.others = append(d.others, canary)
		}
	}
	if object.GroupVersionKind().Group == appsv1.GroupName {
		if d.sets, err = inspect(ctx, a.Reader, object); err != nil {
			return nil, err
		}
	}
	return d, d.inspectPods(ctx, a.Reader)
}

// inspectPods reads the current canary's pods or, once they have done their part, the workload's own.
func (d *canaryDriver) inspectPods(ctx context.Context, reader Reader) (err error) {
	if d.state.Hold == nil {
		d.pods, err = reader.Pods(ctx, d.object)
		return err
	}
	if d.current == nil {
		return nil
	}
	canary := &adapter.Object{Unstructured: d.current, Access: d.object.Access}
	if d.pods, err = reader.Pods(ctx, canary); err != nil {
		return err
	}
	d.pods = slices.DeleteFunc(d.pods, func(pod workload.Pod) bool { return pod.Gone })
	if err := d.inspectStablePods(ctx, reader); err != nil {
		return err
	}
	if d.sets == nil {
		d.hash = d.state.Template
		return nil
	}
	sets, err := inspect(ctx, reader, canary)
	if err == nil && sets.updated.uid != "" {
		d.hash, d.failure, d.refusal = sets.updated.hash, sets.blocker(), sets.updated.refusal()
	}
	return err
}

// inspectStablePods leaves out the canary's pods, which the workload's selector may select too.
func (d *canaryDriver) inspectStablePods(ctx context.Context, reader Reader) error {
	pods, err := reader.Pods(ctx, d.object)
	isCanary := map[string]bool{}
	for _, pod := range d.pods {
		isCanary[pod.Name] = true
	}
	d.stablePods = workload.Where(pods, func(pod workload.Pod) bool { return !pod.Gone && !isCanary[pod.Name] })
	return err
}

// Progress implements adapter.Driver.
func (d *canaryDriver) Progress() workload.Progress {
	progress := workload.Progress{
		UpdatedHash:   d.hash,
		PausedByOwner: kube.Field(d.owned, pausedField) == true,
		Outdated:      d.state.Replicas,
		StablePods:    d.stablePods,
		Refusal:       d.refusal,
		Blocker:       cmp.Or(workload.BlockingPod(d.pods), d.failure),
		Traits:        workload.Traits{KeepsOld: true, PromotesByHandBack: true},
	}
	if d.state.Hold == nil && d.state.Observed {
		// The workload's own controller is replacing its pods, and each one is progress against the deadline.
		progress.Outdated = kube.Int(d.owned, "status.replicas") - kube.Int(d.owned, "status.updatedReplicas")
	}
	if held := d.state.Hold; d.sets != nil {
		own := d.sets.Progress()
		progress.StableHash, progress.Reverted, progress.Leftover = own.StableHash, own.Reverted, own.Leftover
		progress.StableReady, progress.RevisionLabel = own.StableReady, own.RevisionLabel
		progress.Abandoned, progress.Unsteppable = d.strayPods(), own.Unsteppable
	} else if held != nil {
		progress.StableHash, progress.Reverted = "stable-"+cmp.Or(held.From, d.state.Template), held.From == d.state.Template
		progress.StableReady = kube.Int(d.owned, "status.readyReplicas")
	}

	for _, other := range d.others {
		// It stays until its last pod has gone.
		progress.Abandoned += max(1, kube.Int(other, "status.replicas"))
	}
	if living := d.living(); len(living) > 0 {
		progress.Leftover = fmt.Sprintf("its pods to take over from %s", kube.Describe(living[0]))
	}
	if d.current == nil {
		return progress
	}
	wanted := adapter.Replicas(d.current)
	progress.UpdatedReady = min(wanted, kube.Int(d.current, "status.readyReplicas"))
	if d.state.Hold != nil {
		progress.UpdatedPods = d.pods
		progress.Updated = max(wanted, kube.Int(d.current, "status.replicas"))
		progress.UpdatedAvailable = min(wanted, kube.Int(d.current, "status.availableReplicas"))
	}
	return progress
}

// StableTemplate implements adapter.Driver.
func (d *canaryDriver) StableTemplate(ctx context.Context) (workload.Template, error) {
	if d.sets == nil && d.state.Hold != nil {
		// A custom kind keeps no history that the agent could read.
		return hold.Of(d.object.Unstructured).Origin, nil
	}
	if d.sets == nil {
		return hold.TemplateOf(d.owned), nil
	}
	return d.sets.StableTemplate(ctx)
}

// RunningTemplate implements adapter.Driver.
func (d *canaryDriver) RunningTemplate(ctx context.Context, preferred string) (workload.Template, error) {
	if d.sets == nil {
		return d.StableTemplate(ctx)
	}
	return d.sets.RunningTemplate(ctx, preferred)
}

// strayPods counts the workload's own pods that are not stable. A hold that begins in the middle of a rolling update finds some.
func (d *canaryDriver) strayPods() (pods int32) {
	for _, rs := range append([]*ReplicaSet{d.sets.updated}, d.sets.old...) {
		if rs != d.sets.stable && d.sets.stable != nil && d.state.Hold != nil {
			pods += max(rs.wanted, rs.existing)
		}
	}
	return pods
}

// living returns the canaries that are not being deleted.
func (d *canaryDriver) living() []*unstructured.Unstructured {
	return slices.DeleteFunc(append([]*unstructured.Unstructured{d.current}, d.others...), func(canary *unstructured.Unstructured) bool {
		return canary == nil || canary.GetDeletionTimestamp() != nil
	})
}

// stableName returns the workload's name, or a digest of one that no label could hold.
func (d *canaryDriver) stableName() string {
	if name := d.object.GetName(); len(name) <= validation.LabelValueMaxLength {
		return name
	}
	return workload.Digest(d.object.GetName())
}
