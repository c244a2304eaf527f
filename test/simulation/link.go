package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// linkPass is what one pass of the link has read.
type linkPass struct {
	*cluster
	process     *process
	seenRollout *localRollout
	seen        *deployment
	// seenResource is set under a plugin, and view otherwise.
	seenResource resource
	view         *view
	in           follow.Input
}

// reconcileLink mirrors agent/link: the grant, then the template, then the report.
func (c *cluster) reconcileLink(p *process) (time.Duration, error) {
	assignment := read(p, c.assignment)
	if assignment == nil {
		p.memory = memory{}
		return 0, nil
	}
	if assignment.Spec.Withdrawn || p.fault != "" && read(p, c.world.hub.gate).TurnsBack(assignment.Spec.Attempt) {
		p.catchUp(c.rollout.kind)
	}
	if p.fault != "" {
		p.catchUp(c.deployment.kind)
	}
	l := &linkPass{cluster: c, process: p, seenRollout: read(p, c.rollout), seen: read(p, c.deployment)}
	l.observe(assignment)
	plan := follow.Decide(l.in)
	if plan.Render {
		l.in.Rendered = c.revisionOf(withImage(l.renderedFrom(), string(assignment.Spec.Release.Images[container])))
		plan = follow.Decide(l.in)
	}

	p.ask(plan.Probes, c.sample)

	writeErr := l.apply(plan)
	if errors.Is(writeErr, errConflict) {
		return 0, writeErr
	}
	p.noteFault(writeErr)
	p.report = &plan.Report
	switch {
	case writeErr == nil && l.in.Fault != "":
		return 0, writeErr
	case writeErr != nil && (l.in.Fault == "" || plan.Report.State == fleet.MemberDone):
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

func (l *linkPass) observe(assignment *fleet.Assignment) {
	l.in = follow.Input{
		Assignment: assignment,
		Gate:       read(l.process, l.world.hub.gate),
		Answers:    l.process.answers,
		LastReport: *cmp.Or(l.process.report, &assignment.Status),
		Fault:      l.process.fault,
		Now:        l.clock.now(),
	}
	if l.seenRollout != nil {
		l.in.Rollout, l.in.Record = &l.seenRollout.Rollout, l.seenRollout.record
	}
	if l.facts.shownRollout = l.in.Rollout; l.plugin == nil {
		l.observeDeployment()
	} else {
		l.observeResource()
	}
	r := &l.in.Record
	l.in.Images, l.in.ImagesOf = l.imagesOf(l.in.Workload.Template), map[string]map[string]string{}
	for _, t := range []template{l.in.Running, r.Baseline, r.Previous, r.Revision, r.Before} {
		l.in.ImagesOf[t] = l.imagesOf(t)
	}
}

func (l *linkPass) observeDeployment() {
	in := &l.in
	l.view = l.cluster.view(l.seen, in.Assignment.Spec.Rollout.Style())
	if in.Workload = l.view.state; !in.Workload.Found {
		return
	}
	in.Running, in.SetAside = in.Workload.Template, l.view.setAside
	hold := in.Workload.Hold
	switch isAfterReturn := in.Record.IsHeldAfterReturn(hold); {
	case !isAfterReturn && (hold == nil || hold.From == "" || !in.Record.IsClean()):
	case !isAfterReturn && hold.From == in.Record.Baseline:
		in.Running = hold.From
	default:
		stable, pods := l.view.stableRevision(), l.view.inspect().Progress()
		in.Running = cmp.Or(stable, in.Running)
		in.HasStrays = isAfterReturn && (pods.OtherRevisionPods > 0 || stable != hold.From)
	}
	if seat := in.Assignment.Spec.Seat; seat != nil && in.Gate.Asks(seat.Group) && (hold == nil || in.Record.Finished || in.Record.IsClean()) {
		pods := l.view.inspect().Progress()
		if in.RunningHash = pods.StableHash; hold == nil {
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
	l.in.RunningHash = l.in.Running
}

// imagesOf shares its maps between passes, as the real link does.
func (c *cluster) imagesOf(t template) map[string]string {
	if t != "" && c.images[t] == nil {
		c.images[t] = map[string]string{container: imageOf(templateOf(t))}
	}
	return c.images[t]
}

// renderedFrom returns the template that gets the release's image.
func (l *linkPass) renderedFrom() template {
	if l.plugin != nil {
		return firstTemplate
	}
	return l.seen.template
}

func (l *linkPass) apply(plan follow.Plan) error {
	if plan.Write != nil {
		l.needTemplates(plan.Write.Revision)
	}
	switch {
	case plan.Delete:
		return l.deleteRollout()
	case plan.Spec == nil:
		return nil
	case l.plugin != nil:
		return l.applyToResource(plan)
	}
	if err := l.saveRollout(plan, ""); err != nil || plan.Write == nil {
		return err
	}
	object, spec := l.view.object, &l.in.Assignment.Spec
	intent := hold.AsOwnerWrote(object.Unstructured)
	podTemplateOf(templateOf(plan.Write.Revision)).ApplyTo(intent)
	kube.SetAnnotation(intent, rollouts.SetAsideAnnotation, "")
	held := must(hold.Apply(object.Adapter, object.Unstructured, intent, workload.Hold{Rollout: name, Style: spec.Rollout.Style(), Attempt: plan.Write.Attempt}))
	return update(l.process, l.deployment, l.seen, l.seen.withManifest(held))
}

// applyToResource saves grant, record and template in one write.
func (l *linkPass) applyToResource(plan follow.Plan) error {
	t := l.in.Workload.Template
	switch spec := &l.in.Assignment.Spec; {
	case !l.seenResource.record.created && l.in.Record.Attempt == "":
		if t = firstTemplate; spec.Release != nil && spec.OutcomeOf(spec.Attempt).Kept() {
			t = withImage(t, string(spec.Release.Images[container]))
		}
	case l.seenRollout == nil:
		t = l.seenResource.record.stable
	case plan.Write != nil:
		t, plan.Record.Written = plan.Write.Revision, plan.Record.Written || plan.Write.Attempt != ""
	}
	return l.saveRollout(plan, t)
}

func (l *linkPass) saveRollout(plan follow.Plan, t template) error {
	seen := l.seenRollout
	specChanged := seen == nil || t != seen.template || !reflect.DeepEqual(plan.Spec, &seen.Spec)
	if !specChanged && plan.Record == l.in.Record && !plan.SweepGlass {
		return nil
	}
	next := &localRollout{}
	if next.Name = name; seen != nil {
		l.needTemplates(plan.Record.Templates()...)
		*next = *seen
		next.record = plan.Record
	}
	if plan.SweepGlass {
		next = next.annotated(rollouts.BreakGlassAnnotation, "")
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
	known := append(l.in.Record.Templates(), l.in.Workload.Template, l.in.SetAside, l.in.Running, l.in.Rendered)
	for _, t := range templates {
		if t == "" || !slices.Contains(known, t) {
			panic(fmt.Sprintf("%s needs template %q, which is neither in hand nor saved", l.name, t))
		}
	}
}
