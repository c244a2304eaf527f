package adapter

import (
	"context"
	"errors"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

var errNotHeld = errors.New("the workload is not held")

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
	if err := record.Write(changed, overrides); err != nil {
		return err
	}
	return o.Swap(ctx, changed, kube.EngineManager)
}
