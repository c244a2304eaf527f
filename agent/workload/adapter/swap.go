package adapter

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

var errNotHeld = errors.New("the workload is not held")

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
	if err := o.Access.Patch(ctx, o.Unstructured, changed, client.FieldOwner(kube.SwapManager)); err != nil {
		return err
	}
	o.Unstructured = changed
	// The webhook transfers the fields within that write. This one is made only if it could not be reached.
	return o.Access.EditOwners(ctx, changed, func(owners kube.Owners) kube.Owners { return hold.TransferSwapped(owners, owners) })
}

// SwapInStable puts the stable template in force and moves the overrides, in one write.
// Hash is the revision label value of the owner's template.
func (o *Object) SwapInStable(ctx context.Context, stable workload.Template, hash string, overrides kube.Fields) error {
	record := hold.Of(o.Unstructured)
	if record == nil {
		return errNotHeld
	}
	record.Swap = &hold.TemplateSwap{Template: hold.TemplateOf(o.Unstructured), Revision: o.State().Revision, Hash: hash}
	return o.enforce(ctx, *record, stable, overrides)
}

// SwapOutStable puts the owner's template back, held at no new pods.
func (o *Object) SwapOutStable(ctx context.Context) error {
	record := hold.Of(o.Unstructured)
	if record == nil {
		return errNotHeld
	}
	overrides, err := o.Adapter.Overrides(hold.AsOwnerWrote(o.Unstructured))
	if err != nil {
		return err
	}
	record.Swap = nil
	return o.enforce(ctx, *record, hold.TemplateOf(o.Unstructured), overrides)
}

func (o *Object) enforce(ctx context.Context, record hold.Record, template workload.Template, overrides kube.Fields) error {
	changed := o.DeepCopy()
	template.ApplyTo(changed)
	record.Write(changed, overrides)
	return o.Swap(ctx, changed)
}
