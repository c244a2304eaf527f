package podset

import (
	"context"
	"fmt"
	"maps"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// Ensure implements adapter.Driver.
func (d *driver) Ensure(ctx context.Context, target workload.Target) error {
	if d.latest == "" || !kube.IsObserved(d.object.Unstructured) {
		return nil
	}
	// The stable revision is recorded before any pod changes: pickStable goes by the pods, and the controller forgets it once all are updated.
	if err := d.object.ShowRelease(ctx, d.stable, d.facts.Annotations); err != nil {
		return err
	}

	next := d.plan(target)
	overrides, err := d.overridesFor(next)
	if err != nil {
		return err
	}
	if err := d.unmark(ctx, next.marks); err != nil {
		return err
	}
	switch {
	case next.swapIn:
		return d.swapInStable(ctx, overrides)
	case next.swapOut:
		return d.swap(ctx, d.hold.Swap.Template, nil, overrides)
	}
	if moved, err := d.object.SetOverrides(ctx, overrides); moved || err != nil {
		return err
	}
	if err := d.mark(ctx, next.marks); err != nil {
		return err
	}
	return d.deletePods(ctx, next.deletions)
}

// overridesFor lays a move's values over those of the hold. A field that only an earlier move overrode gets its owner's value back.
func (d *driver) overridesFor(next move) (kube.Fields, error) {
	held, err := d.kind.Overrides(d.owned)
	overrides := kube.Fields{}
	for _, fields := range []kube.Fields{d.hold.Saved, held, next.overrides} {
		maps.Copy(overrides, fields)
	}
	return overrides, err
}

// swapInStable puts the stable template in force, and keeps the owner's in the hold.
func (d *driver) swapInStable(ctx context.Context, overrides kube.Fields) error {
	stable, err := d.StableTemplate(ctx)
	if err != nil {
		return err
	}
	if stable == nil {
		return fmt.Errorf("the template of the stable revision %s is gone: revert %s to bring its pods back", d.stable, kube.Describe(d.owned))
	}
	return d.swap(ctx, stable, &hold.TemplateSwap{Template: hold.TemplateOf(d.owned), Revision: d.object.State().Revision, Hash: d.updated}, overrides)
}

func (d *driver) swap(ctx context.Context, inForce workload.Template, owners *hold.TemplateSwap, overrides kube.Fields) error {
	changed, record := d.object.DeepCopy(), d.hold
	record.Swap = owners
	inForce.ApplyTo(changed)
	record.Write(changed, overrides)
	return d.object.Swap(ctx, changed)
}

// HandBack implements adapter.Driver.
func (d *driver) HandBack(ctx context.Context, ending workload.Ending) error {
	// A pod that is made after the hand-back may be made below the owner's partition.
	unfinished := len(d.pods.Stable)+len(d.pods.Abandoned) > 0 || count(d.pods.Updated) < d.facts.Replicas
	// To the controller, a dead node uses up maxUnavailable.
	wouldStall := unfinished && (d.facts.PartitionedByOwner || len(d.pods.Stranded) > 0) && d.facts.PausedBy == ""
	if err := d.unmark(ctx, nil); err != nil {
		return err
	}
	switch {
	case d.hold.Rollout == "":
		return d.deletePods(ctx, d.stuck(d.pods))
	case ending != workload.Dismissed && wouldStall:
		// The owner's own strategy would leave the release, or the revert, half done.
		return d.Ensure(ctx, d.everyPod())
	default:
		return d.object.Unhold(ctx)
	}
}

// leftover names a pod that the controller would wait for without end.
func (d *driver) leftover() string {
	if _, waits := d.kind.(Sequenced); !waits || d.hold.Rollout != "" {
		return ""
	}
	if stuck := d.stuck(d.pods); len(stuck) > 0 {
		return fmt.Sprintf("pod %s to be replaced", stuck[0].Name)
	}
	if count(d.pods.Live())+count(d.pods.Leaving) < d.facts.Existing {
		// The watch may be behind, and the pod that it lacks may be such a one.
		return "its status and its pods to agree"
	}
	return ""
}
