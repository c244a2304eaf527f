package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// linkPass is what one pass of the link has read.
type linkPass struct {
	*cluster
	process     *process
	seenState   *state.Target
	seenRollout *localRollout
	seen        *deployment
	// seenResource is set under a plugin, and view otherwise.
	seenResource resource
	view         *view
	in           follow.Input
}

// reconcileLink mirrors agent/link: the state, then the grant, then the template, then the report.
func (c *cluster) reconcileLink(p *process) (time.Duration, error) {
	assignment := read(p, c.assignment)
	if assignment == nil {
		p.memory = memory{}
		return 0, nil
	}
	if p.link == nil {
		p.link = new(follow.Resume(assignment.Status))
	}
	if p.catchUp(c.state.kind); assignment.Spec.Withdrawn || p.fault != "" {
		p.catchUp(c.rollout.kind)
	}
	l := &linkPass{cluster: c, process: p, seenState: read(p, c.state), seenRollout: read(p, c.rollout), seen: read(p, c.deployment)}
	switch {
	case !assignment.Spec.WithdrawsOrphan():
		p.orphan = nil
	case l.seenRollout != nil:
		p.orphan = &fleet.AssignmentSpec{Namespace: name, Name: name, Rollout: l.seenRollout.Spec, Withdrawn: true}
	case p.orphan == nil:
		return 0, l.forgetOrphan(assignment)
	}
	l.observe(assignment)
	plan := follow.Decide(l.in)
	p.ask(plan.Queries, c.sample)

	writeErr := l.apply(&plan)
	p.link.Remember(&plan, *cmp.Or(read(p, c.state), &state.Target{}))
	if errors.Is(writeErr, errConflict) {
		return 0, writeErr
	}
	p.noteFault(writeErr)
	if p.crashed {
		return 0, writeErr
	}
	p.link.LastError, p.link.LastReport, p.link.Timer = p.fault, plan.Report, plan.Timer
	p.retry = p.retry || plan.Again
	switch {
	case !follow.MayReport(&l.in, &plan, writeErr != nil):
		return 0, writeErr
	case reflect.DeepEqual(&assignment.Status, &plan.Report):
		return plan.Wait, writeErr
	}
	next := *assignment
	next.Status = plan.Report
	if err := update(p, c.assignment, assignment, &next); writeErr == nil {
		return plan.Wait, err
	}
	return 0, writeErr
}

func (l *linkPass) forgetOrphan(assignment *fleet.Assignment) error {
	next := *assignment
	next.Status = fleet.AssignmentStatus{ObservedGeneration: assignment.Generation, State: fleet.MemberWithdrawn}
	if reflect.DeepEqual(next.Status, assignment.Status) {
		return nil
	}
	if err := update(l.process, l.state, l.seenState, nil); err != nil {
		return err
	}
	return update(l.process, l.assignment, assignment, &next)
}

func (l *linkPass) observe(assignment *fleet.Assignment) {
	l.in = follow.Input{
		Assignment: assignment,
		Gate:       read(l.process, l.world.hub.gate),
		State:      *cmp.Or(l.seenState, &state.Target{Phase: state.Idle}),
		Results:    l.process.answers,
		Memory:     *l.process.link,
		Now:        l.clock.now(),
	}
	in := &l.in
	if l.seenRollout != nil {
		in.Rollout = &l.seenRollout.Rollout
	}
	if assignment.Spec.WithdrawsOrphan() {
		in.Assignment, in.Gate = new(*assignment), nil
		in.Assignment.Spec = *l.process.orphan
	}
	if l.noteShown(in, l.seen); l.plugin == nil {
		l.observeDeployment()
	} else {
		l.observeResource()
	}
	in.Templates, in.IsLostBaselineSaved = map[string]follow.Template{}, slices.Contains(l.saved, follow.LostBaseline(in))
	for _, digest := range follow.TemplatesInUse(in) {
		if slices.Contains(l.saved, digest) || digest == in.Workload.Template || digest == in.Running || digest == in.Admitted {
			in.Templates[digest] = outlineOf(digest)
		}
	}
	if in.Workload.Found && follow.NeedsPods(in) {
		var pods []workload.Pod
		for _, rs := range l.seen.sets {
			pods = append(pods, rs.listPods()...)
		}
		in.Crashes = podhealth.AfterRelease(in.Rollout, pods)
	}
	wanted := follow.ToRender(in)
	in.Rendered = follow.Rendering{Release: l.render(wanted.Release), Change: l.render(wanted.Change)}
}

func (l *linkPass) observeDeployment() {
	in := &l.in
	l.view = l.cluster.view(l.seen, in.Assignment.Spec.Rollout.Style())
	if in.Workload = l.view.state; !in.Workload.Found {
		return
	}
	in.Running, in.Deferred = in.Workload.Template, l.view.deferred
	held := in.Workload.Hold
	if held != nil && held.From != "" {
		in.Running = in.State.Baseline(0).Template
	}
	if follow.NeedsRunningTemplate(in) {
		in.Running = cmp.Or(l.view.runningRevision(in.State.Baseline(0).Template), in.Running, in.Workload.Template)
	}
	if follow.NeedsRunningHash(in) {
		pods := l.view.inspect().Progress()
		if in.RunningHash = pods.StableHash; held == nil {
			in.RunningHash = cmp.Or(pods.UpdatedHash, pods.StableHash)
		}
	}
}

func (l *linkPass) observeResource() {
	l.seenResource = resource{l.seenRollout, read(l.process, l.resource)}
	if l.seenRollout == nil {
		l.seenResource.rollout = &localRollout{template: firstTemplate}
	}
	l.in.Workload, l.in.Running = l.seenResource.state(), l.seenResource.rollout.template
	if l.seenRollout == nil {
		l.in.Workload.Hold = nil
	} else if l.in.Workload.Hold != nil {
		l.in.Running = l.seenResource.record.stable
	}
	l.in.RunningHash, l.in.Deferred = l.in.Running, l.seenResource.rollout.Annotations[rollouts.DeferredAnnotation]
}

// outlines are shared between passes, as in the real link, and between histories.
var outlines sync.Map

func outlineOf(digest string) follow.Template {
	known, _ := outlines.Load(digest)
	outline, isKnown := known.(follow.Template)
	if !isKnown && digest != "" {
		outline = follow.Outline(podTemplateOf(templateOf(digest)))
		outlines.Store(digest, outline)
	}
	return outline
}

func (l *linkPass) render(digest string) string {
	switch {
	case digest == "":
		return ""
	case l.plugin != nil:
		digest = firstTemplate
	default:
		l.needTemplates(digest)
	}
	rendered := l.revisionOf(l.injected(withImage(templateOf(digest), string(l.in.Assignment.Spec.Release.Images[container]))))
	l.in.Templates[rendered] = outlineOf(rendered)
	return rendered
}

func (l *linkPass) apply(plan *follow.Plan) error {
	if plan.DeleteState {
		return update(l.process, l.state, l.seenState, nil)
	}
	if !reflect.DeepEqual(plan.State, l.in.State) {
		named := state.Spec{}.With(plan.State).Templates()
		// Those of a deleted state stay with the workload.
		if l.seenState != nil {
			l.needTemplates(named...)
		}
		if err := update(l.process, l.state, l.seenState, &plan.State); err != nil {
			return err
		}
	}
	if digest := plan.ToTry(*l.process.link); digest != "" && l.noteAdmission(digest) {
		return errConflict
	}
	switch {
	case plan.DeleteRollout:
		return l.deleteRollout()
	case plan.Spec == nil:
		return nil
	case l.plugin != nil:
		return l.saveRollout(plan, l.pluginTemplate(plan))
	}
	if err := l.saveRollout(plan, ""); err != nil || plan.Write == nil {
		return err
	}
	l.needTemplates(plan.Write.Template)
	var deferred workload.Template
	if plan.Write.Deferred != "" {
		deferred = podTemplateOf(templateOf(plan.Write.Deferred))
	}
	object, claim := l.view.object, workload.Hold{Rollout: name, Style: l.in.Assignment.Spec.Rollout.Style(), Attempt: plan.Write.Attempt}
	claim.FromIsStable = plan.Write.FromIsStable || hold.FollowsRollback(l.in.Rollout, object.Unstructured)
	err := patch(l.process, l.deployment, func(stored *deployment) (*deployment, error) {
		if stored != l.seen {
			return nil, errConflict
		}
		written := templateOf(digestOf(l.injected(templateOf(plan.Write.Template))))
		return stored.withManifest(must(hold.WithTemplate(object.Adapter, object.Unstructured, podTemplateOf(written), deferred, claim))), nil
	})
	if err == nil {
		l.noteAdmission(plan.Write.Template)
	}
	return err
}

// noteAdmission reports whether admission changes a template.
func (l *linkPass) noteAdmission(sent string) bool {
	admitted := l.revisionOf(l.injected(templateOf(sent)))
	if admitted != sent {
		l.process.link.Sent, l.process.link.Admitted = sent, admitted
	}
	return admitted != sent
}

func (l *linkPass) pluginTemplate(plan *follow.Plan) template {
	spec := &l.in.Assignment.Spec
	isCreating := !l.seenResource.record.created && (l.seenRollout == nil || plan.State.Attempt.ID == "" && plan.State.Phase != state.BrokeGlass)
	switch {
	case isCreating && spec.Release != nil && spec.OutcomeOf(spec.Attempt).Kept():
		return withImage(firstTemplate, string(spec.Release.Images[container]))
	case isCreating && (l.seenRollout == nil || spec.LastCompleted() == ""):
		return firstTemplate
	case l.seenRollout == nil:
		return l.seenResource.record.stable
	case plan.Write != nil:
		l.needTemplates(plan.Write.Template)
		return plan.Write.Template
	default:
		return l.in.Workload.Template
	}
}

// saveRollout takes a template only under a plugin.
func (l *linkPass) saveRollout(plan *follow.Plan, t template) error {
	seen := l.seenRollout
	specChanged := seen == nil || t != seen.template || !reflect.DeepEqual(plan.Spec, &seen.Spec)
	if !specChanged && !plan.RemoveBreakGlass && (t == "" || plan.Write == nil) {
		if plan.Write != nil && l.rollout.latest() != seen {
			return errConflict
		}
		return nil
	}
	next := &localRollout{}
	if next.Name = name; seen != nil {
		*next = *seen
	}
	if plan.RemoveBreakGlass {
		next = next.annotated(rollouts.BreakGlassAnnotation, "")
	}
	if t != "" && plan.Write != nil {
		next = next.annotated(rollouts.DeferredAnnotation, plan.Write.Deferred)
	}
	if next.Spec, next.template, next.byLink = *plan.Spec, t, true; specChanged {
		next.Generation++
	}
	return update(l.process, l.rollout, seen, next)
}

func (l *linkPass) deleteRollout() error {
	if !l.seenRollout.DeletionTimestamp.IsZero() {
		return nil
	}
	return patch(l.process, l.rollout, func(stored *localRollout) (*localRollout, error) {
		if stored == nil {
			return nil, nil
		}
		next := *stored
		next.DeletionTimestamp, next.byLink = new(metav1.NewTime(l.world.now)), true
		return &next, nil
	})
}

// needTemplates ends the history where a real link would have only their digests.
func (l *linkPass) needTemplates(templates ...template) {
	known := append(state.Spec{}.With(l.in.State).Templates(), l.in.Workload.Template, l.in.Running, l.in.Rendered.Release, l.in.Rendered.Change, l.in.Admitted)
	for _, t := range templates {
		if t == "" || !slices.Contains(known, t) {
			panic(fmt.Sprintf("%s needs template %q, which is neither in hand nor saved", l.name, t))
		}
	}
}
