package adapter

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Object is a workload as one pass read it. It may be shared with the cache, so
// it is changed only through its methods.
type Object struct {
	*unstructured.Unstructured
	Access  kube.Access
	Adapter Adapter
}

// State returns what the object alone tells the planner.
func (o *Object) State() workload.State {
	record := hold.Of(o.Unstructured)
	state := workload.State{
		Found:      true,
		Generation: o.GetGeneration(),
		Template:   record.TemplateDigest(o.Unstructured),
		Deferred:   hold.Deferred(o.Unstructured),
		Unheld:     kube.Annotation(o.Unstructured, rollouts.UnheldAnnotation) != "",
		RolloutID:  hold.RolloutID(o.Unstructured),
		Summary:    o.Adapter.Summarize(record.OwnersView(o.Unstructured)),
	}
	if record == nil {
		return state
	}
	state.Hold = &record.Hold
	if record.Swap != nil {
		// The workload's status is about the template that stands in.
		state.Revision, state.AllUpdated, state.Complete = record.Swap.Revision, false, false
	}
	return state
}

// Children returns the query for the objects of a kind that the workload's selector selects.
func (o *Object) Children(kind schema.GroupVersionKind) (watch.Query, error) {
	spec, decodeErr := kube.Decode[metav1.LabelSelector](o.Unstructured, "spec.selector")
	selector, err := metav1.LabelSelectorAsSelector(&spec)
	if err := cmp.Or(decodeErr, err); err != nil {
		return watch.Query{}, fmt.Errorf("reading spec.selector: %w", err)
	}
	return watch.Query{Kind: kind, Namespace: o.GetNamespace(), Labels: selector.String()}, nil
}

// Edit writes a change, unless the workload has changed since it was read.
func (o *Object) Edit(ctx context.Context, change func(*unstructured.Unstructured)) error {
	changed := o.DeepCopy()
	change(changed)
	return o.Replace(ctx, changed)
}

// Replace writes another form of the workload, unless it has changed since it was read.
func (o *Object) Replace(ctx context.Context, changed *unstructured.Unstructured, options ...client.PatchOption) error {
	before, saved := hold.Shrink(o.Unstructured)
	after, large := hold.Shrink(changed)
	if len(large) > 0 && kube.Annotation(before, rollouts.HoldAnnotation) != kube.Annotation(after, rollouts.HoldAnnotation) {
		if err := hold.SaveTemplates(ctx, o.Access.Client, after, large...); err != nil {
			return err
		}
	}
	if err := o.Access.Patch(ctx, before, after, options...); err != nil {
		return err
	}
	o.Unstructured = after
	if len(large) > 0 {
		o.Unstructured = after.DeepCopy()
		kube.SetAnnotation(o.Unstructured, rollouts.HoldAnnotation, kube.Annotation(changed, rollouts.HoldAnnotation))
	}
	if len(saved) > len(large) {
		return hold.PruneTemplates(ctx, o.Access.Client, o.Unstructured)
	}
	return nil
}

// DryRun returns another form of the workload as admission would store it.
func (o *Object) DryRun(ctx context.Context, changed *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	before, _ := hold.Shrink(o.Unstructured)
	after, _ := hold.Shrink(changed)
	if err := o.Access.Client.Patch(ctx, after, client.MergeFrom(before), client.DryRunAll); err != nil {
		return nil, err
	}
	return hold.Expand(ctx, o.Access.Client, after)
}

// Defer stores the stable template, held, and saves and defers the owner's.
func (o *Object) Defer(ctx context.Context, driver Driver, claim workload.Hold) error {
	stable, err := driver.StableTemplate(ctx)
	if err != nil {
		return err
	}
	owners := hold.TemplateOf(o.Unstructured)
	if stable == nil || stable.Digest() == owners.Digest() {
		return fmt.Errorf("the template of the stable revision is not known: revert %s", kube.Describe(o.Unstructured))
	}
	if err := hold.SaveTemplates(ctx, o.Access.Client, o.Unstructured, owners); err != nil {
		return err
	}
	if err := o.SetTemplate(ctx, stable, owners, claim); err != nil {
		return err
	}
	return hold.PruneTemplates(ctx, o.Access.Client, o.Unstructured)
}

// Undefer stores the template that Defer has saved, held.
func (o *Object) Undefer(ctx context.Context, claim workload.Hold) error {
	deferred, err := hold.LoadTemplate(ctx, o.Access.Client, o.Unstructured, hold.Deferred(o.Unstructured))
	if err != nil {
		return fmt.Errorf("%w: remove the annotation %s, and apply the template again", err, rollouts.DeferredAnnotation)
	}
	return o.SetTemplate(ctx, deferred, nil, claim)
}

// SetTemplate stores another template, held, and defers one or, given nil, none.
func (o *Object) SetTemplate(ctx context.Context, template, deferred workload.Template, claim workload.Hold) error {
	changed, err := hold.WithTemplate(o.Adapter, o.Unstructured, template, deferred, claim)
	if err != nil {
		return err
	}
	return o.Swap(ctx, changed)
}

// Swap is Replace for a template that stands in for the owner's, or is the owner's again.
// The merge base of the owner's tool follows, so that its next apply is exact.
func (o *Object) Swap(ctx context.Context, changed *unstructured.Unstructured) error {
	hold.ExtendLastApplied(changed, workload.TemplateInForce(o.Unstructured))
	return o.ReplaceForOwner(ctx, changed)
}

// ReplaceForOwner is Replace for fields that the owner's tool applies. They stay the tool's, or its next apply would conflict with the agent.
func (o *Object) ReplaceForOwner(ctx context.Context, changed *unstructured.Unstructured) error {
	if err := o.Replace(ctx, changed, client.FieldOwner(kube.SwapManager)); err != nil {
		return err
	}
	// The webhook transfers the fields within that write. This one is made only if it could not be reached.
	return o.Access.EditOwners(ctx, o.Unstructured, func(owners kube.Owners) kube.Owners { return hold.TransferSwapped(owners, owners) })
}

// SetOverrides gives overridden fields other values, and reports whether any had to change.
func (o *Object) SetOverrides(ctx context.Context, overrides kube.Fields) (changed bool, err error) {
	record := hold.Of(o.Unstructured)
	if record == nil || overrides.MatchedBy(o.Unstructured) {
		return false, nil
	}
	moved := o.DeepCopy()
	record.Write(moved, overrides)
	return true, o.ReplaceForOwner(ctx, moved)
}

// ShowRelease labels the workload with its stable revision, if it has one, and sets the annotations that Kruise's clients read.
func (o *Object) ShowRelease(ctx context.Context, stable string, annotations map[string]string) error {
	// Most passes find it shown, and need no copy of the workload.
	isShown := stable != "" && o.GetLabels()[rollouts.StableRevisionLabel] == stable
	for key, value := range annotations {
		isShown = isShown && value != "" && kube.Annotation(o.Unstructured, key) == value
	}
	if isShown {
		return nil
	}
	return o.Edit(ctx, func(object *unstructured.Unstructured) {
		kube.SetLabel(object, rollouts.StableRevisionLabel, stable)
		for key, value := range annotations {
			kube.SetAnnotation(object, key, value)
		}
	})
}

// Unhold restores the owner's values and removes the hold's keys, in one write. It then gives up the engine's fields.
func (o *Object) Unhold(ctx context.Context) error {
	if hold.Of(o.Unstructured) == nil {
		return nil
	}
	if err := o.Replace(ctx, hold.AsOwnerWrote(o.Unstructured)); err != nil {
		return err
	}
	// A swap's fields are left only if the webhook was out of reach, and the agent then stopped between its two writes.
	return o.Access.EditOwners(ctx, o.Unstructured, func(owners kube.Owners) kube.Owners {
		return hold.TransferSwapped(owners, owners).Without(kube.EngineManager, hold.ProbeManager)
	})
}
