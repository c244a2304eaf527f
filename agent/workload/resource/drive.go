package resource

import (
	"cmp"
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/kube"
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
		d.ask(ctx, rollouts.PluginRollback, workload.Target{Step: d.rollout.Status.Release().CurrentStepIndex, Drain: true, Abort: true})
	} else {
		d.ask(ctx, rollouts.PluginUpdate, workload.Target{Step: target.Step, Size: target.Size, Drain: target.Drain, Promote: target.Promote})
	}
	return nil
}

// HandBack implements adapter.Driver. The resource has no other owner to go
// back to, so its template becomes the stable one, or else it is deleted.
func (d *Driver) HandBack(ctx context.Context, _ workload.Ending) error {
	switch reached := d.reached(); {
	case d.isBeingDeleted() && reached != nil && reached.operation == rollouts.PluginDelete:
		return d.deleteRecords(ctx)
	case d.isBeingDeleted():
		d.ask(ctx, rollouts.PluginDelete, workload.Target{})
		return nil
	case d.isHeld():
		next := d.record
		next.Stable, next.Held = d.Template(), false
		return d.save(ctx, next)
	default:
		return d.Maintain(ctx)
	}
}

// StableTemplate implements adapter.Driver.
func (d *Driver) StableTemplate(context.Context) (workload.Template, error) {
	return d.Stable(), nil
}

// RunningTemplate implements adapter.Driver.
func (d *Driver) RunningTemplate(ctx context.Context, _ string) (workload.Template, error) {
	return d.StableTemplate(ctx)
}

// Maintain does what a workload's own controller would: it has a resource that is
// not held made, and kept whole.
func (d *Driver) Maintain(ctx context.Context) error {
	whole := workload.Target{Size: intstr.FromString("100%"), Drain: true, Promote: true}
	switch {
	case d.isHeld() || !d.rollout.DeletionTimestamp.IsZero():
		return nil
	case !d.isRecorded():
		// Until there is a record, the Rollout can be deleted without its plugin.
		d.ask(ctx, "", workload.Target{})
	case !d.record.Created:
		d.ask(ctx, rollouts.PluginCreate, whole)
	case d.isReverting():
		d.ask(ctx, rollouts.PluginRollback, workload.Target{Drain: true, Abort: true})
	default:
		d.ask(ctx, rollouts.PluginUpdate, whole)
	}
	return nil
}

func (d *Driver) ask(ctx context.Context, operation rollouts.PluginOperation, target workload.Target) {
	request := plugin.Request{
		Rollout: d.rollout.DeepCopy(),
		Config:  json.RawMessage("{}"),
		Stable:  d.revisionOf(d.Stable()),
		Updated: d.revisionOf(d.Template()),
		Target:  plugin.Target{Step: target.Step, Replicas: target.Size, Drain: target.Drain, Promote: target.Promote},
	}
	if config := request.Rollout.Spec.ResourcePlugin.Config; config != nil {
		request.Config = config.Raw
	}
	if status := lastOf(d.answers).Status; status != nil {
		request.Status = status.Raw
	}
	q := question{subject: d.subject(), operation: operation, target: target, afterFailure: d.hasFailed()}
	if !d.isHeld() {
		q.generation = d.rollout.Generation
	}
	lastGood := d.record.Config
	d.session.ask(ctx, d.last, q, d.podsDigest, func(ctx context.Context) answer { return callOrFallBack(ctx, d.host, q, request, lastGood) }, d.Access.Pass.Waker())
}

func (d *Driver) revisionOf(template workload.Template) plugin.Revision {
	name := template.Digest()
	labels := map[string]string{rollouts.PluginRolloutLabel: d.rollout.Name, rollouts.PluginRevisionLabel: name}
	return plugin.Revision{Name: name, Labels: labels, Template: json.RawMessage(kube.JSON(template))}
}

// callOrFallBack tries a Rollback that has failed again, with the last good config. A bad
// one must not block a rollback, least of all when it is what has failed the step.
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
	if err != nil {
		return answer{Response: errorResponse(err)}
	}
	got := answer{hasPods: capabilities.Pods}
	switch leaves := q.operation == rollouts.PluginRollback || q.operation == rollouts.PluginDelete; {
	case q.style == rollouts.StyleBlueGreen && !capabilities.BlueGreen && !leaves:
		got.Response = plugin.Response{Phase: plugin.Failed, Message: "it does not declare blue-green: use spec.strategy.canary"}
	case q.operation == "":
		got.Phase = plugin.Successful
	default:
		got.Response, err = host.Call(ctx, q.plugin, q.operation, request)
		got.calledWith = string(request.Config)
	}
	if err != nil {
		got.Response = errorResponse(err)
	}
	got.Message, got.Refusal = text.Line(got.Message, maxMessageLength), text.Line(got.Refusal, maxMessageLength)
	return got
}

func errorResponse(err error) plugin.Response {
	return plugin.Response{Phase: plugin.Error, Message: text.Line(err.Error(), maxMessageLength)}
}
