package resource

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/pluginhost"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

const maxMessageLength = 512

// Ensure implements adapter.Driver.
func (d *Driver) Ensure(ctx context.Context, target workload.Target) error {
	if target.Abort {
		return d.ask(ctx, rollouts.PluginRollback, workload.Target{Step: d.rollout.Status.Release().CurrentStepIndex, Drain: true, Abort: true})
	}
	return d.ask(ctx, rollouts.PluginUpdate, workload.Target{Step: target.Step, Size: target.Size, Drain: target.Drain, Promote: target.Promote})
}

// HandBack implements adapter.Driver. The resource has no other owner to go
// back to, so its template becomes the stable one, or else it is deleted.
func (d *Driver) HandBack(ctx context.Context, _ workload.Ending) error {
	switch reached := d.reached(); {
	case d.isDoomed() && reached != nil && reached.operation == rollouts.PluginDelete:
		return d.deleteRecords(ctx)
	case d.isDoomed():
		return d.ask(ctx, rollouts.PluginDelete, workload.Target{})
	case d.isHeld():
		next := d.record
		next.Stable, next.Held = d.Template(), false
		return d.save(ctx, next)
	default:
		return d.Keep(ctx)
	}
}

// StableTemplate implements adapter.Driver.
func (d *Driver) StableTemplate(context.Context) (workload.Template, error) {
	return d.Stable(), nil
}

// Keep does what a workload's own controller would: it has a resource that is
// not held made, and kept whole.
func (d *Driver) Keep(ctx context.Context) error {
	whole := workload.Target{Size: intstr.FromString("100%"), Drain: true, Promote: true}
	switch {
	case d.isHeld() || !d.rollout.DeletionTimestamp.IsZero():
		return nil
	case !d.isRecorded():
		// Until there is a record, the Rollout can be deleted without its plugin.
		return d.ask(ctx, "", workload.Target{})
	case !d.record.Created:
		return d.ask(ctx, rollouts.PluginCreate, whole)
	case d.isReverting():
		return d.ask(ctx, rollouts.PluginRollback, workload.Target{Drain: true, Abort: true})
	default:
		return d.ask(ctx, rollouts.PluginUpdate, whole)
	}
}

func (d *Driver) ask(ctx context.Context, operation rollouts.PluginOperation, target workload.Target) error {
	request := plugin.Request{
		Rollout: d.rollout.DeepCopy(),
		Config:  json.RawMessage("{}"),
		Target:  plugin.Target{Step: target.Step, Replicas: target.Size, Drain: target.Drain, Promote: target.Promote},
	}
	if config := request.Rollout.Spec.ResourcePlugin.Config; config != nil {
		request.Config = config.Raw
	}
	if status := lastOf(d.answers).Status; status != nil {
		request.Status = status.Raw
	}
	if err := errors.Join(d.describe(&request.Stable, d.Stable()), d.describe(&request.Updated, d.Template())); err != nil {
		return err
	}
	q := question{subject: d.subject(), operation: operation, target: target, afterFailure: d.hasFailed()}
	lastGood := d.record.Config
	d.session.ask(ctx, d.last, q, d.podsDigest, func(ctx context.Context) answer { return callOrFallBack(ctx, d.host, q, request, lastGood) }, d.Access.Pass.Waker())
	return nil
}

func (d *Driver) describe(revision *plugin.Revision, template workload.Template) (err error) {
	revision.Name = template.Digest()
	revision.Labels = map[string]string{rollouts.PluginRolloutLabel: d.rollout.Name, rollouts.PluginRevisionLabel: revision.Name}
	revision.Template, err = json.Marshal(template)
	return err
}

// callOrFallBack tries a Rollback that has failed again, with the last good config. A bad
// one must not block the way back, least of all when it is what has failed the step.
func callOrFallBack(ctx context.Context, host *pluginhost.Host, q question, request plugin.Request, lastGood string) answer {
	first := call(ctx, host, q, request)
	if q.operation != rollouts.PluginRollback || first.Phase != plugin.Failed || lastGood == "" || lastGood == string(request.Config) {
		return first
	}
	request.Config = json.RawMessage(lastGood)
	second := call(ctx, host, q, request)
	second.Message = cmp.Or(second.Message, text.Line("it has used its last good config, after: "+first.Message, maxMessageLength))
	return second
}

// call blocks until the plugin has answered, or cannot.
func call(ctx context.Context, host *pluginhost.Host, q question, request plugin.Request) answer {
	capabilities, err := host.Capabilities(ctx, q.plugin)
	got := answer{hasPods: capabilities.Pods}
	switch leaves := q.operation == rollouts.PluginRollback || q.operation == rollouts.PluginDelete; {
	case err != nil:
	case q.style == rollouts.StyleBlueGreen && !capabilities.BlueGreen && !leaves:
		got.Response = plugin.Response{Phase: plugin.Failed, Message: "it does not declare blue-green: use spec.strategy.canary"}
	case q.operation == "":
		got.Phase = plugin.Successful
	default:
		got.Response, err = host.Call(ctx, q.plugin, q.operation, request)
		got.calledWith = string(request.Config)
	}
	if err != nil {
		got.Response = plugin.Response{Phase: plugin.Error, Message: err.Error()}
	}
	got.Message = text.Line(got.Message, maxMessageLength)
	return got
}
