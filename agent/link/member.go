package link

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// target is a workload, or a plugin's resource, as one pass reads and writes it.
type target interface {
	// open reads it, or says what keeps the link from it.
	open(ctx context.Context) (problem string, err error)
	// object is nil unless it is open.
	object() *adapter.Object
	// observe fills in the Input's Workload, Deferred, Running and RunningHash.
	observe(ctx context.Context, in *follow.Input) error
	// render returns a template with the images of the Assignment's release, as it would be stored.
	render(ctx context.Context, digest string) (workload.Template, error)
	// tryWrite returns errChangedByAdmission if the planner has to know what would be stored.
	tryWrite(ctx context.Context, digest string) error
	// mark defers a template, and leaves the one in force.
	mark(ctx context.Context, deferred workload.Template) error
	// apply saves the Rollout, and then makes the plan's Write.
	apply(ctx context.Context, rollout *rollouts.Rollout, plan *follow.Plan) error
}

// member is the local side of an Assignment, for one pass.
type member struct {
	assignment *fleet.Assignment
	scope      Scope
	rollouts   client.Client
	access     kube.Access
	store      *store
	target     target
	// rollout is nil unless it is the link's own.
	rollout *rollouts.Rollout
	// outlines are by digest. They last from pass to pass, and save reading the templates again.
	outlines map[string]outline
}

// outline is what the planner needs of a template, less what may change.
type outline struct {
	follow.Template
	refs []configref.Ref
}

func (m *member) targetName() string {
	spec := &m.assignment.Spec.Rollout
	if spec.ResourcePlugin != nil {
		return "plugin/" + spec.ResourcePlugin.Name
	}
	return spec.WorkloadRef.GroupVersionKind().GroupKind().String() + "/" + spec.WorkloadRef.Name
}

// observe fills in the local part of the planner's input. The State stays unknown until it has been read and migrated.
func (m *member) observe(ctx context.Context, in *follow.Input) error {
	problem, err := m.findRollout(ctx)
	if err != nil {
		return err
	}
	// In a namespace that is closed, the link does nothing but let go of what it has.
	if m.rollout == nil || !m.assignment.Spec.Withdrawn {
		problem = cmp.Or(m.scope.refusal(m.assignment.Spec.Namespace), problem)
	}
	if problem == "" {
		in.Rollout = m.rollout
		problem, err = m.target.open(ctx)
	}
	m.store.coOwners = m.coOwners()
	stored, stateErr := m.readState(ctx, problem == "" && err == nil)
	if stateErr != nil {
		return stateErr
	}
	in.State, in.Workload.Problem, in.IsRefused = stored, problem, problem != ""
	if problem != "" || err != nil || m.target.object() == nil {
		return err
	}
	if err := m.target.observe(ctx, in); err != nil {
		return err
	}
	return m.observeTemplates(ctx, in)
}

// coOwners returns the workload or, as a plugin's resource is no object, its Rollout.
func (m *member) coOwners() []metav1.OwnerReference {
	object := m.target.object()
	if object == nil {
		return nil
	}
	owner := metav1.OwnerReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName(), UID: object.GetUID()}
	if owner.UID == "" && m.rollout != nil {
		owner.UID = m.rollout.UID
	}
	if owner.UID == "" {
		return nil
	}
	return []metav1.OwnerReference{owner}
}

// findRollout reads the link's Rollout, or says which other one is in its way.
func (m *member) findRollout(ctx context.Context) (conflict string, err error) {
	rollout := &rollouts.Rollout{}
	err = m.rollouts.Get(ctx, m.store.name, rollout)
	if apierrors.IsNotFound(err) {
		claimants, err := hold.Claimants(ctx, m.rollouts, m.store.name.Namespace, m.assignment.Spec.Rollout.WorkloadRef)
		if len(claimants) == 0 {
			return "", err
		}
		rollout = &claimants[0]
	} else if err != nil {
		return "", err
	}
	switch rollout.Labels[fleet.FleetRolloutLabel] {
	case m.assignment.Name:
		m.rollout = rollout
		return "", nil
	case "":
		return fmt.Sprintf("conflict: the cluster's own Rollout %s is in the way", rollout.Name), nil
	default:
		return fmt.Sprintf("conflict: Rollout %s of another FleetRollout is in the way", rollout.Name), nil
	}
}

// observeTemplates leaves out a template that someone has deleted. That matters only once it has to be written.
func (m *member) observeTemplates(ctx context.Context, in *follow.Input) error {
	if lost := follow.LostBaseline(in); lost != "" {
		_, err := m.store.readTemplate(ctx, m.assignment.Name, lost)
		if in.IsLostBaselineSaved = err == nil; client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	digests := without(follow.TemplatesInUse(in), []string{""})
	maps.DeleteFunc(m.outlines, func(digest string, _ outline) bool { return !slices.Contains(digests, digest) })
	in.Templates = map[string]follow.Template{}
	for _, digest := range digests {
		if _, isKnown := m.outlines[digest]; !isKnown {
			template, err := m.store.template(ctx, digest)
			if apierrors.IsNotFound(err) {
				in.Templates[digest] = follow.Template{MissingRefs: workload.MissingRefs{Unchecked: err.Error()}}
				continue
			} else if err != nil {
				return err
			}
			m.outlines[digest] = outlineOf(template)
		}
		known := m.outlines[digest]
		if slices.Contains(follow.RollbackTemplates(in.State), digest) {
			known.MissingRefs = configref.Check(ctx, m.access.Pass, m.store.name.Namespace, known.refs)
		}
		in.Templates[digest] = known.Template
	}
	return nil
}

// observeOnDemand adds what is costly to find out, if the planner needs it. An error here leaves the rest of the input sound.
func (m *member) observeOnDemand(ctx context.Context, in *follow.Input) error {
	if in.Workload.Problem != "" || !in.Workload.Found {
		return nil
	}
	if follow.NeedsPods(in) {
		pods, err := m.target.object().Pods(ctx)
		if err != nil {
			return err
		}
		in.Crashes = podhealth.AfterRelease(m.rollout, pods)
	}
	wanted := follow.ToRender(in)
	release, releaseErr := m.render(ctx, in, wanted.Release)
	change, changeErr := m.render(ctx, in, wanted.Change)
	if err := cmp.Or(releaseErr, changeErr); err != nil {
		in.RenderError = reconciling.ErrorText(err)
		return err
	}
	in.Rendered = follow.Rendering{Release: release, Change: change}
	return nil
}

func (m *member) render(ctx context.Context, in *follow.Input, digest string) (string, error) {
	if digest == "" {
		return "", nil
	}
	template, err := m.target.render(ctx, digest)
	if err != nil {
		return "", err
	}
	rendered := m.store.add(template)
	if _, isKnown := in.Templates[rendered]; !isKnown {
		in.Templates[rendered] = outlineOf(template).Template
	}
	return rendered, nil
}

func outlineOf(template workload.Template) outline {
	known := outline{follow.Outline(template), configref.Of(template)}
	for _, ref := range known.refs {
		known.Refs = append(known.Refs, ref.String())
	}
	return known
}

// withRelease returns a copy of a template with the images of the Assignment's release.
func (m *member) withRelease(template workload.Template) workload.Template {
	images := map[string]string{}
	for container, image := range m.assignment.Spec.Release.Images {
		images[container] = string(image)
	}
	return template.WithImages(images)
}

// apply carries out the local part of a plan: the state, then the Rollout, then the workload.
func (m *member) apply(ctx context.Context, before *follow.Input, plan *follow.Plan) error {
	log := ctrl.LoggerFrom(ctx)
	if before.State.Phase == "" {
		return nil
	}
	if plan.DeleteState && m.store.isOwn() {
		log.Info("Deleting the state")
		return m.store.delete(ctx)
	}
	if err := m.store.update(ctx, before.State, plan.State); err != nil {
		return err
	}
	if s := plan.State; s.Phase != before.State.Phase || s.Attempt.ID != before.State.Attempt.ID {
		log.Info("Changed phase", "from", before.State.Phase, "to", s.Phase, "template", s.Attempt.Template, "stable", s.Stable().Template, "deferred", s.Deferred)
	}
	if digest := plan.ToTry(before.Memory); digest != "" {
		if err := m.target.tryWrite(ctx, digest); err != nil {
			return err
		}
	}
	if plan.DeleteRollout && m.rollout.DeletionTimestamp.IsZero() {
		log.Info("Deleting the Rollout")
		return client.IgnoreNotFound(m.rollouts.Delete(ctx, m.rollout, client.Preconditions{UID: &m.rollout.UID}))
	}
	if plan.Spec == nil {
		return nil
	}
	rollout := cmp.Or(m.rollout.DeepCopy(), &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{
		Namespace: m.store.name.Namespace, Name: m.store.name.Name, Labels: map[string]string{fleet.FleetRolloutLabel: m.assignment.Name},
	}})
	rollout.Spec = *plan.Spec
	if plan.RemoveBreakGlass {
		delete(rollout.Annotations, rollouts.BreakGlassAnnotation)
	}
	return m.target.apply(ctx, rollout, plan)
}

// saveRollout writes even an unchanged Rollout before a template. That conflicts if the cache lacks a break-glass annotation, whose fix would be lost.
func (m *member) saveRollout(ctx context.Context, next *rollouts.Rollout, plan *follow.Plan) (err error) {
	switch {
	case m.rollout == nil:
		err = m.rollouts.Create(ctx, next)
	case plan.Write != nil || !equality.Semantic.DeepEqual(next.Spec, m.rollout.Spec) || !maps.Equal(next.Annotations, m.rollout.Annotations):
		err = m.rollouts.Update(ctx, next)
	default:
		return nil
	}
	if err != nil {
		return fmt.Errorf("saving Rollout %s: %w", next.Name, err)
	}
	grant := next.Spec.Grant
	ctrl.LoggerFrom(ctx).Info("Saved the Rollout", "mode", grant.Mode, "template", grant.Revision, "step", grant.Step)
	return nil
}
