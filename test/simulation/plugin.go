package simulation

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetroll/fleetroll/agent/workload"
	sdk "github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	// firstTemplate is what spec.rollout.template stands for.
	firstTemplate template = "v0"
	pluginName             = "pods"
	slowCall               = 25 * time.Second
)

func usePlugin(spec *rollouts.RolloutSpec) {
	spec.WorkloadRef, spec.ResourcePlugin = rollouts.ObjectRef{}, &rollouts.ResourcePlugin{Name: pluginName}
	spec.Template = &runtime.RawExtension{Raw: []byte(`{"spec":{"containers":[{"name":"app","image":"v0"}]}}`)}
}

// plugin is a program that makes a cluster's pods. It has no memory, and makes one move for each call.
type plugin struct {
	cluster *cluster
	name    string
	// refuses are the images at which it fails a step.
	refuses sets.Set[string]
	isDown  bool
}

// question is a call, as far as it differs from another.
type question struct {
	subject
	operation    rollouts.PluginOperation
	target       workload.Target
	afterFailure bool
	generation   int64
}

// subject is what an answer is about.
type subject struct {
	style           rollouts.Style
	stable, updated template
}

// call is a question, and in the end its answer.
type call struct {
	question
	// pods is what the engine saw when it asked.
	pods     *deployment
	isServed bool
	phase    rollouts.PluginPhase
	message  string
	came     time.Time
}

// session is the engine's calls, one at a time. It is part of its memory.
type session struct {
	open, last *call
}

func (p *plugin) hasCall() bool {
	open := p.cluster.engine.open
	return open != nil && !open.isServed
}

// serve acts on the open call. Its answer may be late, or lost with the process.
func (p *plugin) serve() {
	c, w := p.cluster, p.cluster.world
	engine, open := c.engine, c.engine.open
	open.isServed = true
	if p.isDown {
		open.phase, open.message = sdk.Error, "it does not start"
		w.reach("a plugin is down")
	} else {
		open.phase, open.message = p.move(open.question)
	}
	if w.chance(w.faults.loss) {
		open.phase, open.message = sdk.Error, "it has crashed"
		w.reach("a plugin crashes in a call")
	}
	var delay time.Duration
	if w.chance(w.faults.delay) {
		delay = slowCall
		c.incidents.noteComing(slowAnswer, delay)
		w.reach("a plugin is slow")
	}
	if open.phase == sdk.Error || open.phase == sdk.Failed {
		c.incidents.note(pluginFailed)
	}
	w.after(delay, func() {
		if engine.open == open {
			open.came, engine.session, engine.retry = w.now, session{last: open}, true
		}
	})
}

func (p *plugin) move(q question) (rollouts.PluginPhase, string) {
	c := p.cluster
	switch {
	case q.operation == "":
		return sdk.Successful, ""
	case q.operation == rollouts.PluginUpdate && q.stable != q.updated && p.refuses.Has(imageOf(q.updated)):
		c.world.reach("a plugin fails a step")
		return sdk.Failed, "it refuses the template"
	}
	d, target := c.deployment.latest(), q.target
	target.Updated = int32(sdk.Target{Replicas: target.Size}.Count(int(d.replicas)))
	if next := d.sized(q.stable, q.updated, target, q.style); next != nil {
		if q.operation == rollouts.PluginCreate && q.updated != d.template && !c.resource.latest().created {
			// The call was made before the first template was replaced, and nothing can take it back.
			c.noteCreation(q.updated)
			c.noteCreation(d.template)
		}
		c.store(p.name, next)
		return sdk.Running, "it is moving pods"
	}
	// It waits for its new pods, and for any that have to go, but not for stable ones that are unready.
	pods, available := d.countAll()
	others, ready := d.count(func(t template) bool {
		return t != q.stable && (target.Drain || target.Promote) || t == q.updated && (t != q.stable || !target.Abort)
	})
	if available < pods && others > 0 && (target.Abort || ready < others || others > d.set(q.updated).pods) {
		return sdk.Running, "a pod is not ready"
	}
	return sdk.Successful, ""
}

// togglePlugin makes a plugin's program fail to start, or mends it.
func togglePlugin(w *world, c *cluster) {
	p := c.plugin
	p.isDown = !p.isDown
	w.tell(p.name, "is down=%t", p.isDown)
}

// sized returns the pods after one move toward a target, or nil if none can be made.
func (d *deployment) sized(stable, updated template, target workload.Target, style rollouts.Style) *deployment {
	goal := func(t template) int32 {
		switch {
		case t == updated && (stable == "" || stable == updated):
			return d.replicas
		case t == updated:
			return target.Updated
		case t != stable || stable == "":
			return 0
		case style == rollouts.StyleBlueGreen && !target.Promote:
			return d.replicas
		case target.Drain:
			return d.replicas - target.Updated
		default:
			_, abandoned := d.count(func(t template) bool { return t != stable && t != updated })
			return max(0, d.replicas-target.Updated-abandoned)
		}
	}
	for _, t := range []template{updated, stable} {
		if d.set(t).pods < goal(t) {
			return d.withPods(t, goal(t))
		}
	}
	_, available := d.countAll()
	for _, rs := range d.sets {
		// Unready pods go first, and cost nothing.
		if kept := max(goal(rs.template), rs.available-max(0, available-d.replicas)); kept < rs.pods {
			return d.withPods(rs.template, kept)
		}
	}
	return nil
}

func (d *deployment) withPods(t template, pods int32) *deployment {
	rs := d.set(t)
	rs.hash, rs.pods = t, pods
	return d.with(rs)
}
