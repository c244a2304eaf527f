package link

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	"github.com/fleetroll/fleetroll/agent/workload/resource"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// recordAnnotation holds the follow.Record on the local Rollout.
const recordAnnotation = "fleetroll.io/record"

// member is the local side of an Assignment, for one pass.
type member struct {
	rollouts   client.Client
	access     kube.Access
	assignment *fleet.Assignment
	scope      Scope

	// rollout is nil unless it is the link's own.
	rollout *rollouts.Rollout
	record  follow.Record
	object  *adapter.Object
	// resource takes the place of object if the Assignment names a plugin.
	resource *resource.Resource
	// inHand holds the templates that this pass has seen or made, by digest.
	inHand map[string]workload.Template
	// outlines are those that this pass has needed, and lastOutlines those of the pass before, by digest.
	outlines, lastOutlines map[string]outline
}

// observe fills in the local part of the planner's input. An error is in the input too.
func (m *member) observe(ctx context.Context) (follow.Input, error) {
	var in follow.Input
	conflict, err := m.findRollout(ctx)
	// In a namespace that is shut, the link does nothing but let go of what it has.
	if refusal := m.scope.refusal(m.assignment.Spec.Namespace); refusal != "" && (m.rollout == nil || !m.assignment.Spec.Withdrawn) {
		conflict, in.Record = refusal, m.record
	}
	if conflict == "" && err == nil {
		in.Rollout, in.Record = m.rollout, m.record
		err = m.observeWorkload(ctx, &in)
	}
	if in.Workload.Problem = cmp.Or(conflict, in.Workload.Problem); err != nil {
		in.Workload.Problem = err.Error()
	}
	return in, err
}

// findRollout reads the link's Rollout, or says which other one is in its way.
func (m *member) findRollout(ctx context.Context) (conflict string, err error) {
	spec := &m.assignment.Spec
	rollout := &rollouts.Rollout{}
	switch err := m.rollouts.Get(ctx, types.NamespacedName{Namespace: spec.Namespace, Name: spec.Name}, rollout); {
	case client.IgnoreNotFound(err) != nil:
		return "", err
	case err == nil && rollout.Labels[fleet.FleetRolloutLabel] == m.assignment.Name:
		m.rollout = rollout
		// A record that cannot be read is a lost one: the baseline is taken anew.
		_ = json.Unmarshal([]byte(rollout.Annotations[recordAnnotation]), &m.record)
		return "", nil
	case err == nil:
		return inTheWay(rollout), nil
	}
	claimants, err := hold.Claimants(ctx, m.rollouts, spec.Namespace, spec.Rollout.WorkloadRef)
	if len(claimants) > 0 {
		return inTheWay(&claimants[0]), nil
	}
	return "", err
}

func inTheWay(rollout *rollouts.Rollout) string {
	if rollout.Labels[fleet.FleetRolloutLabel] != "" {
		return fmt.Sprintf("conflict: Rollout %s of another FleetRollout is in the way", rollout.Name)
	}
	return fmt.Sprintf("conflict: the cluster's own Rollout %s is in the way", rollout.Name)
}

func (m *member) observeWorkload(ctx context.Context, in *follow.Input) (err error) {
	if m.assignment.Spec.Rollout.ResourcePlugin != nil {
		return m.observeResource(ctx, in)
	}
	m.object, err = catalog.Open(ctx, m.access, m.assignment.Spec.Namespace, &m.assignment.Spec.Rollout)
	if m.object == nil {
		return err
	}
	if obstacle, err := takeover.Obstacle(ctx, m.access.Pass, m.object.Unstructured); obstacle != "" || err != nil {
		in.Workload.Problem = obstacle
		return err
	}
	template := hold.TemplateOf(m.object.Unstructured)
	in.Workload, in.Images, in.Running = m.object.State(), template.Images(), m.keep(template)
	if aside := hold.SetAside(m.object.Unstructured); aside != nil {
		in.SetAside = m.keep(aside)
	}
	if err := m.observeRunning(ctx, in); err != nil {
		return err
	}
	in.ImagesOf, err = m.imagesOf(ctx, in.Running, m.record.Baseline, m.record.Previous, m.record.Revision, m.record.Before)
	return err
}

// render returns the digest of the workload's template with the release's
// images. A dry run shows what the cluster's admission makes of it.
func (m *member) render(ctx context.Context, record follow.Record) (string, error) {
	if m.resource != nil {
		return m.renderResource()
	}
	template := hold.TemplateOf(m.object.Unstructured)
	if held := hold.Of(m.object.Unstructured); held != nil && held.Attempt != "" {
		// The images of an unfinished attempt must not ride along.
		fallback, err := m.template(ctx, record.Fallback())
		if err != nil {
			return "", err
		}
		template = template.WithImages(fallback.Images())
	}
	trial, err := m.heldWith(m.withRelease(template), m.assignment.Spec.Attempt)
	if err != nil {
		return "", err
	}
	if err := m.access.Client.Patch(ctx, trial, client.MergeFrom(m.object.Unstructured), client.DryRunAll); err != nil {
		return "", fmt.Errorf("%s would refuse the release: %w", kube.Describe(trial), err)
	}
	return m.keep(hold.TemplateOf(trial)), nil
}

// withRelease returns a copy of a template with the images of the Assignment's release.
func (m *member) withRelease(template workload.Template) workload.Template {
	images := map[string]string{}
	for container, image := range m.assignment.Spec.Release.Images {
		images[container] = string(image)
	}
	return template.WithImages(images)
}

// apply carries out the local part of a plan. The grant goes before the template,
// so that a crash between the two leaves nothing unaccounted for.
func (m *member) apply(ctx context.Context, plan follow.Plan) error {
	if plan.Delete {
		if !m.rollout.DeletionTimestamp.IsZero() {
			return nil
		}
		return client.IgnoreNotFound(m.rollouts.Delete(ctx, m.rollout, client.Preconditions{UID: &m.rollout.UID}))
	}
	if plan.Spec != nil && m.resource != nil {
		return m.applyToResource(ctx, plan)
	}
	if plan.Spec != nil {
		if err := m.saveRollout(ctx, plan); err != nil {
			return err
		}
	}
	if plan.Write == nil {
		return nil
	}
	template, err := m.template(ctx, plan.Write.Revision)
	if err != nil {
		return err
	}
	held, err := m.heldWith(template, plan.Write.Attempt)
	if err != nil {
		return err
	}
	if plan.Write.Attempt == "" {
		return m.object.Swap(ctx, held)
	}
	return m.object.Replace(ctx, held)
}

// heldWith returns the workload with another template, and held.
func (m *member) heldWith(template workload.Template, attempt string) (*unstructured.Unstructured, error) {
	intent := hold.AsOwnerWrote(m.object.Unstructured)
	template.ApplyTo(intent)
	kube.SetAnnotation(intent, rollouts.SetAsideAnnotation, "")
	spec := &m.assignment.Spec
	return hold.Apply(m.object.Adapter, m.object.Unstructured, intent, workload.Hold{Rollout: spec.Name, Style: spec.Rollout.Style(), Attempt: attempt})
}

func (m *member) saveRollout(ctx context.Context, plan follow.Plan) error {
	if m.rollout == nil {
		rollout := &rollouts.Rollout{Spec: *plan.Spec, ObjectMeta: metav1.ObjectMeta{
			Namespace: m.assignment.Spec.Namespace,
			Name:      m.assignment.Spec.Name,
			Labels:    map[string]string{fleet.FleetRolloutLabel: m.assignment.Name},
		}}
		if err := m.rollouts.Create(ctx, rollout); err != nil {
			return fmt.Errorf("creating the Rollout: %w", err)
		}
		return nil
	}
	if plan.Record == m.record && equality.Semantic.DeepEqual(*plan.Spec, m.rollout.Spec) && !plan.SweepGlass {
		return nil
	}
	if err := m.saveTemplates(ctx, plan.Record); err != nil {
		return err
	}
	record, err := json.Marshal(plan.Record)
	if err != nil {
		return err
	}
	m.rollout.Spec = *plan.Spec
	if plan.SweepGlass {
		delete(m.rollout.Annotations, rollouts.BreakGlassAnnotation)
	}
	metav1.SetMetaDataAnnotation(&m.rollout.ObjectMeta, recordAnnotation, string(record))
	if err := m.rollouts.Update(ctx, m.rollout); err != nil {
		return fmt.Errorf("updating the Rollout: %w", err)
	}
	return m.pruneTemplates(ctx, plan.Record)
}
