package simulation

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/fleetroll/fleetroll/agent/progress"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/debounce"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// statusDelay is how long the engine leaves mere progress unsaved.
const statusDelay = 500 * time.Millisecond

// leaseDuration is how long an agent may hang and still be the leader.
const leaseDuration = 15 * time.Second

// stallAgent has an agent that hangs for too long lose its lease, and lead anew afterwards.
func (c *cluster) stallAgent(wait time.Duration) {
	if wait > leaseDuration {
		c.engine.crash()
		c.link.crash()
	}
}

// reconcileEngine mirrors agent/engine: it saves the status, and then sets the network and the pods.
func (c *cluster) reconcileEngine(p *process) (time.Duration, error) {
	rollout := read(p, c.rollout)
	if rollout == nil {
		p.memory = memory{}
		return 0, nil
	}
	in := progress.Input{Rollout: &rollout.Rollout, LastError: p.fault}
	var act func(progress.Plan) (time.Duration, error)
	if c.plugin == nil {
		in.Workload, act = c.inspectDeployment(rollout)
	} else {
		driver, err := c.inspectResource(rollout)
		if err != nil {
			return 0, err
		}
		in.Workload = driver.observe()
		act = func(plan progress.Plan) (time.Duration, error) {
			// The real driver shares the Rollout whose status has just been saved.
			driver.rollout = rollout
			return driver.act(plan)
		}
	}
	in.Network, in.Results, in.Now = c.network.observe(p, rollout.Status.Traffic, read(p, c.deployment)), p.answers, p.clock.now()
	if in.Workload.Problem != "" {
		p.watchedSince = time.Time{}
	} else if p.watchedSince.IsZero() {
		p.watchedSince = in.Now
	}
	in.WatchedSince = p.watchedSince
	plan := decideSteps(in)

	rollout, unsaved, err := c.saveStatus(rollout, plan)
	if err != nil || plan.Finalized {
		return 0, err
	}
	if len(rollout.Spec.Analysis) > 0 {
		p.ask(plan.Queries, c.measureStep(plan.Status.Release()))
	}
	routeErr := c.network.ensure(p, plan.Status.Traffic)
	wait, err := act(plan)
	err = cmp.Or(routeErr, err)
	p.noteFault(err)
	return timing.Sooner(plan.Wait, wait, unsaved), err
}

// saveStatus returns the Rollout as it is then, and when what it has left unsaved is due.
func (c *cluster) saveStatus(rollout *localRollout, plan progress.Plan) (*localRollout, time.Duration, error) {
	p, change := c.engine, debounce.Urgent
	switch {
	case plan.Finalized:
		return nil, 0, update(p, c.rollout, rollout, nil)
	case reflect.DeepEqual(&rollout.Status, &plan.Status):
		change = debounce.None
	case rollout.Status.CurrentStepState == plan.Status.CurrentStepState && status.IsMinorChange(&rollout.Status, &plan.Status):
		change = debounce.Minor
	}
	unsaved, err := p.statusWrites.Write(change, statusDelay, p.world.now, func() error {
		seen := rollout
		rollout = new(*seen)
		rollout.Status, rollout.byLink = plan.Status, false
		return update(p, c.rollout, seen, rollout)
	})
	if err != nil {
		return nil, 0, err
	}
	if _, isAsked := rollout.Annotations[rollouts.AbortAnnotation]; isAsked && plan.Decided {
		return nil, 0, cmp.Or(patch(p, c.rollout, func(stored *localRollout) (*localRollout, error) {
			return stored.annotated(rollouts.AbortAnnotation, ""), nil
		}), errConflict)
	}
	return rollout, unsaved, nil
}

// inspectDeployment returns what the engine sees, and how it acts on that.
func (c *cluster) inspectDeployment(rollout *localRollout) (workload.State, func(progress.Plan) (time.Duration, error)) {
	v := c.view(read(c.engine, c.deployment), rollout.Spec.Style())
	state := v.state
	if c.facts.shownPods = v.seen; state.Found && progress.NeedsProgress(&rollout.Rollout, state) {
		state.Progress = v.inspect().Progress()
	}
	return state, func(plan progress.Plan) (time.Duration, error) {
		switch {
		case !state.Found:
		case plan.HandBack != nil:
			return 0, v.drive(*plan.HandBack, func(ctx context.Context, d adapter.Driver) error { return d.HandBack(ctx, *plan.HandBack) })
		case plan.Ensure != nil:
			return 0, v.drive(*plan.Ensure, func(ctx context.Context, d adapter.Driver) error { return d.Ensure(ctx, *plan.Ensure) })
		}
		return 0, nil
	}
}

// decideSteps gives pods their batch labels as soon as they are asked for, since no check rests on them.
func decideSteps(in progress.Input) progress.Plan {
	// Most passes find the labels in place, and need one decision.
	pods := slices.Clone(in.Workload.UpdatedPods)
	for i := range pods {
		pods[i].RolloutID, pods[i].Batch = in.Workload.Revision, 1
	}
	for in.Workload.UpdatedPods = pods; ; {
		plan := progress.Decide(in)
		if len(plan.Labels) == 0 {
			return plan
		}
		for _, label := range plan.Labels {
			pod := &pods[slices.IndexFunc(pods, func(pod workload.Pod) bool { return pod.Name == label.Pod })]
			batch, _ := strconv.Atoi(label.Labels[rollouts.BatchIDLabel])
			pod.RolloutID, pod.Batch = label.Labels[rollouts.RolloutIDKey], int32(batch)
		}
	}
}
