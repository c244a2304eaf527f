package simulation

import (
	"math"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// A script is a short history in which nothing is left to chance.

// regressions are scripts of rare orders of events, in which every check must hold. In most, a is in the first wave and b in the second, and each has 4 pods of v0.
type regressions map[string]func(*world)

func (r regressions) run(t *testing.T) {
	t.Helper()
	for name, script := range r {
		t.Run(name, func(t *testing.T) { t.Log("\n" + transcribe(t, script)) })
	}
}

func playScript(script func(*world)) Result {
	w := newWorld(calm{})
	w.transcript = &transcript{isBrief: true, last: map[string]string{}, statuses: map[string]func(){}}
	return w.play(func() { script(w) })
}

// calm is a fate in which no chance comes true, every pick is the last, and the first actor that is due moves.
type calm struct{}

func (calm) Uint64() uint64 { return math.MaxUint64 }

func stepTo(replicas string, pauseSeconds int32) rollouts.Step {
	return rollouts.Step{Replicas: new(intstr.Parse(replicas)), Pause: rollouts.Pause{Duration: &pauseSeconds}}
}

func (w *world) found(members ...*cluster) {
	for _, c := range members {
		w.join(c, labels.Set{"env": "prod", "name": c.name})
	}
}

func (w *world) releaseAndSettle(image string) {
	w.settle()
	w.release(image)
	w.settle()
}

func (w *world) runFor(duration time.Duration) {
	for end := w.now.Add(duration); w.now.Before(end); {
		if w.step() {
			continue
		}
		wait := end.Sub(w.now)
		if alarm, isSet := w.nextAlarm(); isSet {
			wait = min(wait, alarm)
		}
		w.wait(wait)
	}
}

// twoWaves makes clusters a and b, with 4 pods of v0, and a FleetRollout that takes one pod first. A person approves between a and b.
func (w *world) twoWaves(edits ...func(*fleet.FleetRolloutSpec)) (a, b *cluster) {
	a, b = w.addCluster("a", "v0", 4, defaultLimits), w.addCluster("b", "v0", 4, defaultLimits)
	w.found(a, b)
	spec := w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)}))
	spec.Waves = []fleet.Wave{{Name: "first", ClusterSelector: selecting("name", "a"), Pause: &rollouts.Pause{}}, {Name: "second"}}
	for _, edit := range edits {
		edit(&spec)
	}
	w.create(spec)
	return a, b
}

// atRest is twoWaves, once both clusters hold their changes.
func (w *world) atRest(edits ...func(*fleet.FleetRolloutSpec)) (a, b *cluster) {
	a, b = w.twoWaves(edits...)
	w.settle()
	return a, b
}

// approveStep has a person approve the one step too.
func approveStep(spec *fleet.FleetRolloutSpec) {
	spec.Rollout.Strategy.Progression().Steps[0].Pause.Duration = nil
}

func routed(spec *fleet.FleetRolloutSpec) {
	step := stepTo("1", 0)
	step.Traffic = new("10%")
	spec.Rollout.Strategy = strategyOf(rollouts.StylePartition, true, []rollouts.Step{step})
}

func pooled(spec *fleet.FleetRolloutSpec) {
	spec.Analysis = pooledGate(rollouts.MetricGate{Max: "0.01", Interval: "1m", Successes: 2})
}

func (w *world) decideAndSettle(action fleet.Action) {
	w.decide(fleet.DecisionSpec{Action: action})
	w.settle()
}

func (w *world) expectStatus(phase fleet.Phase, reason string) {
	status := w.hub.rollout.latest().Status
	w.expect(endMatchesStatus, status.Phase == phase && status.Reason == reason).orFail("status is %s/%s, and not %s/%s", status.Phase, status.Reason, phase, reason)
}

// stepUntil stops right after the move that makes a condition true.
func (w *world) stepUntil(isTrue func() bool) {
	for !isTrue() {
		if !w.step() {
			wait, isSet := w.nextAlarm()
			if !isSet {
				panic("the script waits for something that never comes")
			}
			w.wait(wait)
		}
	}
}

// silence cuts a cluster off, and lets its Lease expire.
func (w *world) silence(c *cluster) {
	toggleLink(w, c)
	w.setLive(c, false)
}

// away has something happen while clusters are silent and suspended.
func (w *world) away(happen func(), clusters ...*cluster) {
	for _, c := range clusters {
		w.silence(c)
		toggleSuspension(w, c)
	}
	happen()
	w.settle()
	for _, c := range clusters {
		w.reconnect(c)
		toggleSuspension(w, c)
	}
	w.settle()
}
