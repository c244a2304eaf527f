package simulation

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/workload"
	sdk "github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// pluginBackoff is the time between calls that end in an error.
const pluginBackoff = 10 * time.Second

// resourceRecord is what the agent remembers of a plugin's resource. The zero value is no record.
type resourceRecord struct {
	stable        template
	created, held bool
	replicas      int32
}

func (r resourceRecord) String() string {
	return words("stable", r.stable, field("created", r.created), field("held", r.held))
}

// resource mirrors agent/workload/resource: a plugin's resource as one pass saw it.
type resource struct {
	rollout *localRollout
	record  *resourceRecord
}

func (r resource) isHeld() bool {
	return r.record.created && (r.record.held || r.rollout.template != r.record.stable)
}

func (r resource) state() workload.State {
	status, t := &r.rollout.Status, r.rollout.template
	var last rollouts.ResourcePluginStatus
	if answers := status.Release().ResourcePluginStatus; len(answers) > 0 {
		last = answers[len(answers)-1]
	}
	settled := !r.isHeld() && !progress.InRelease(status) && status.Release().ObservedWorkloadGeneration == r.rollout.Generation && last.Revision == t &&
		last.Index == 0 && last.Operation != rollouts.PluginRollback && last.Phase == sdk.Successful
	state := workload.State{Found: true, Generation: r.rollout.Generation, Template: t, Summary: workload.Summary{
		Replicas: r.record.replicas, Revision: t, Observed: true, AllUpdated: settled, Complete: settled, Serving: last.Phase == sdk.Successful,
	}}
	if !r.record.created {
		state.NotIntercepting = "it has yet to be created"
	}
	if r.isHeld() {
		state.Hold = &workload.Hold{Style: r.rollout.Spec.Style(), From: r.record.stable}
	}
	return state
}

// resourceDriver is a resource with its pods, and the session as it was when the engine's pass began.
type resourceDriver struct {
	resource
	session
	cluster *cluster
	pods    *deployment
	// wait is the time until a call is due.
	wait time.Duration
}

// inspectResource brings the record up to date with the template and the last answer.
func (c *cluster) inspectResource(rollout *localRollout) (*resourceDriver, error) {
	p := c.engine
	d := &resourceDriver{resource: resource{rollout, read(p, c.resource)}, session: p.session, cluster: c, pods: read(p, c.deployment)}
	c.facts.shownPods = d.pods
	next, current := *d.record, d.current()
	well := current != nil && (current.phase == sdk.Running || current.phase == sdk.Successful)
	if next.stable == "" && !well || !rollout.DeletionTimestamp.IsZero() {
		return d, nil
	}
	_, ready := d.pods.count(func(t template) bool { return t != rollout.template })
	hasPodsToKeep := ready > 0 || next.stable != "" && rollout.Spec.Grant.Revision == rollout.template
	changed := rollout.template != next.stable
	switch next.replicas = d.pods.replicas; {
	case next.created:
	case well && current.operation == rollouts.PluginCreate && current.phase == sdk.Successful, changed && hasPodsToKeep:
		next.created = true
	case changed:
		next.stable = rollout.template
	}
	if next.held = next.held || next.created && changed; next == *d.record {
		return d, nil
	}
	err := update(p, c.resource, d.record, &next)
	d.record = &next
	return d, err
}

func (d *resourceDriver) subject() subject {
	return subject{style: d.rollout.Spec.Style(), stable: d.record.stable, updated: d.rollout.template}
}

func (d *resourceDriver) current() *call {
	if d.last == nil || d.last.subject != d.subject() {
		return nil
	}
	return d.last
}

func (d *resourceDriver) reached() *call {
	current := d.current()
	if current == nil || current.phase != sdk.Successful || d.open != nil && d.open.target != current.target {
		return nil
	}
	return current
}

func (d *resourceDriver) isReverting() bool {
	status := &d.rollout.Status
	return progress.InRelease(status) && d.rollout.IsActive() && status.Condition(rollouts.ConditionProgressing).Reason != rollouts.ReasonFinalising && !d.isHeld()
}

func (d *resourceDriver) hasFailed() bool {
	return progress.InRelease(&d.rollout.Status) && d.rollout.Status.Release().Failure != nil
}

func (d *resourceDriver) observe() workload.State {
	state, about, current, reached := d.state(), d.subject(), d.current(), d.reached()
	plugin := &workload.PluginState{Answers: d.rollout.Status.Release().ResourcePluginStatus}
	if last := d.last; last != nil && last.operation != "" {
		// Only the last answer is ever read.
		plugin.Answers = []rollouts.ResourcePluginStatus{{Index: last.target.Step, Name: pluginName, Operation: last.operation, Revision: last.updated, Phase: last.phase}}
	}
	state.Plugin, state.Progress = plugin, d.pods.census(about.stable, about.updated)
	state.Reverted, state.KeepsOld = d.record.held && about.stable == about.updated, about.style == rollouts.StyleBlueGreen
	state.AllUpdated, state.Observed = state.Outdated == 0, d.isHeld() || d.last != nil && d.last.generation == d.rollout.Generation
	if current != nil {
		plugin.Awaited, plugin.Stuck = current.message, current.phase == sdk.Failed
		if plugin.Stuck && current.operation == rollouts.PluginUpdate && !current.afterFailure && !d.hasFailed() {
			plugin.Failure = current.message
		}
	}
	if state.Blocker = cmp.Or(plugin.Awaited, "the plugin has yet to answer"); reached != nil {
		plugin.Reached, state.Blocker = &reached.target, ""
	}
	if d.isReverting() && (reached == nil || reached.operation != rollouts.PluginRollback) {
		state.Leftover = "the plugin to roll it back"
	}
	return state
}

func (d *resourceDriver) act(plan progress.Plan) (time.Duration, error) {
	switch target := plan.Ensure; {
	case plan.HandBack != nil && d.isHeld():
		next := *d.record
		next.stable, next.held = d.rollout.template, false
		return 0, update(d.cluster.engine, d.cluster.resource, d.record, &next)
	case plan.HandBack != nil || target == nil:
		d.keep()
	case target.Abort:
		d.ask(rollouts.PluginRollback, workload.Target{Step: plan.Status.Release().CurrentStepIndex, Drain: true, Abort: true})
	default:
		d.ask(rollouts.PluginUpdate, workload.Target{Step: target.Step, Size: target.Size, Drain: target.Drain, Promote: target.Promote})
	}
	return d.wait, nil
}

// keep has a resource that is not held made, and kept whole.
func (d *resourceDriver) keep() {
	whole := workload.Target{Size: intstr.FromString("100%"), Drain: true, Promote: true}
	switch {
	case d.isHeld() || !d.rollout.DeletionTimestamp.IsZero():
	case d.record.stable == "":
		d.ask("", workload.Target{})
	case !d.record.created:
		d.ask(rollouts.PluginCreate, whole)
	case d.isReverting():
		d.ask(rollouts.PluginRollback, workload.Target{Drain: true, Abort: true})
	default:
		d.ask(rollouts.PluginUpdate, whole)
	}
}

// ask leaves out the polls that would get the same answer, so that a history can come to rest.
func (d *resourceDriver) ask(operation rollouts.PluginOperation, target workload.Target) {
	p, q := d.cluster.engine, question{subject: d.subject(), operation: operation, target: target, afterFailure: d.hasFailed()}
	if !d.isHeld() {
		q.generation = d.rollout.Generation
	}
	switch last := d.last; {
	case p.crashed || p.open != nil || p.last != last:
		return
	case last == nil || last.question != q:
	case last.phase == sdk.Error:
		if d.wait = max(0, last.came.Add(pluginBackoff).Sub(p.world.now)); d.wait > 0 {
			return
		}
	case last.pods == d.pods && (last.phase != sdk.Running || slices.Equal(d.pods.sets, d.cluster.deployment.latest().sets)):
		return
	}
	p.open = &call{question: q, pods: d.pods}
}

// mirrorResource shows the ledger a plugin's resource as the Deployment that it amounts to.
// The controllers read only its pods.
func (c *cluster) mirrorResource() {
	before, rollout, record := c.deployment.latest(), c.rollout.latest(), c.resource.latest()
	d := *before
	d.template, d.paused, d.deferred = cmp.Or(record.stable, d.template), false, ""
	if rollout != nil {
		d.template, d.paused = rollout.template, resource{rollout, record}.isHeld()
		d.deferred = rollout.Annotations[rollouts.DeferredAnnotation]
	}
	if isGranted := rollout != nil && rollout.Spec.Grant.Revision == d.template && record.stable != ""; !record.created && !isGranted && d.template != before.template {
		c.noteCreation(d.template)
	}
	if d.template != before.template || d.paused != before.paused || d.deferred != before.deferred {
		c.deployment.set(&d)
	}
}

// census counts the pods by revision.
func (d *deployment) census(stable, updated template) workload.Progress {
	rs := d.set(updated)
	progress := workload.Progress{
		StableHash:       stable,
		UpdatedHash:      updated,
		Updated:          rs.pods,
		UpdatedReady:     rs.available,
		UpdatedAvailable: rs.available,
		StableReady:      d.set(stable).available,
		UpdatedPods:      rs.listPods(),
		StablePods:       d.set(stable).listPods(),
		Traits:           workload.Traits{RevisionLabel: "hash"},
	}
	progress.Outdated, _ = d.count(func(t template) bool { return t != updated })
	progress.Abandoned, _ = d.count(func(t template) bool { return t != updated && t != stable })
	return progress
}
