package link

import (
	"cmp"
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/resource"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// pluginTarget is a plugin's resource. Its template, and the mark of a deferred one, are in the local
// Rollout, so one write saves them with the grant. The Assignment's template reaches it only with an attempt.
type pluginTarget struct {
	*member
	resource *resource.Resource
}

func (t *pluginTarget) open(ctx context.Context) (problem string, err error) {
	if problem, err = takeover.Registered(ctx, t.access.Pass); problem != "" || err != nil {
		return problem, err
	}
	spec := &t.assignment.Spec
	rollout := cmp.Or(t.rollout, &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: spec.Namespace, Name: spec.Name}, Spec: spec.Rollout})
	t.resource, err = resource.Open(ctx, t.access, rollout)
	return "", err
}

func (t *pluginTarget) object() *adapter.Object {
	if t.resource == nil {
		return nil
	}
	return t.resource.Object
}

func (t *pluginTarget) observe(_ context.Context, in *follow.Input) error {
	in.Workload, in.Running = t.resource.State(), t.store.add(t.resource.Template())
	if t.rollout == nil {
		in.Workload.Hold = nil
		return nil
	}
	if in.Workload.Hold != nil {
		in.Running = t.store.add(t.resource.Stable())
	}
	// A plugin labels its pods with their template's digest.
	in.RunningHash, in.Deferred = in.Running, t.rollout.Annotations[rollouts.DeferredAnnotation]
	return nil
}

// render takes the whole template from the hub.
func (t *pluginTarget) render(context.Context, string) (workload.Template, error) {
	template, err := resource.TemplateOf(&t.assignment.Spec.Rollout)
	if err != nil {
		return nil, err
	}
	return t.withRelease(template), nil
}

func (*pluginTarget) tryWrite(context.Context, string) error {
	return nil
}

func (t *pluginTarget) mark(_ context.Context, deferred workload.Template) error {
	metav1.SetMetaDataAnnotation(&t.rollout.ObjectMeta, rollouts.DeferredAnnotation, deferred.Digest())
	return nil
}

func (t *pluginTarget) apply(ctx context.Context, rollout *rollouts.Rollout, plan *follow.Plan) error {
	template, err := t.nextTemplate(ctx, plan)
	if err != nil {
		return err
	}
	rollout.Spec.Template = &runtime.RawExtension{}
	if t.rollout != nil && template.Digest() == t.resource.Template().Digest() {
		rollout.Spec.Template = t.rollout.Spec.Template
	} else if rollout.Spec.Template.Raw, err = json.Marshal(template); err != nil {
		return err
	}
	if write := plan.Write; write != nil && write.Deferred != "" {
		metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, rollouts.DeferredAnnotation, write.Deferred)
	} else if write != nil {
		delete(rollout.Annotations, rollouts.DeferredAnnotation)
	}
	return t.saveRollout(ctx, rollout, plan)
}

func (t *pluginTarget) nextTemplate(ctx context.Context, plan *follow.Plan) (workload.Template, error) {
	spec := &t.assignment.Spec
	// A first template that cannot work must be fixable from the hub.
	isCreating := !t.resource.Exists() && (t.rollout == nil || plan.State.Attempt.ID == "" && plan.State.Phase != state.BrokeGlass)
	switch {
	case isCreating && spec.Release != nil && spec.OutcomeOf(spec.Attempt).Kept():
		return t.render(ctx, "")
	case isCreating && (t.rollout == nil || spec.LastCompleted() == ""):
		// A later attempt is no reason to go back from the completed release's template.
		return resource.TemplateOf(&spec.Rollout)
	case t.rollout == nil:
		// Adoption changes no pod.
		return t.resource.Stable(), nil
	case plan.Write != nil:
		return t.store.template(ctx, plan.Write.Template)
	default:
		return t.resource.Template(), nil
	}
}
