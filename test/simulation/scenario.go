package simulation

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// name is the name of the FleetRollout, of its namespace and of the workload.
const name = "shop"

var defaultLimits = limits{"25%", "25%"}

// populate makes up a fleet and a FleetRollout for it.
func (w *world) populate() {
	hasPlugins := w.chance(0.2)
	for i := range pick(w, w.mix.fleetSizes...) {
		var c *cluster
		if name, replicas := string(rune('a'+i)), pick[int32](w, 1, 2, 4, 4); hasPlugins {
			c = w.addPluginCluster(name, replicas)
		} else {
			// Clusters need not start on the same image.
			c = w.addCluster(name, pick(w, "v0", "v0", "old"), replicas, pick(w, defaultLimits, defaultLimits, limits{"1", "0"}, limits{"0", "1"}, limits{"100%", "50%"}))
		}
		if i < 2 || w.chance(0.9) {
			w.join(c, w.someLabels("prod"))
		}
	}
	if !hasPlugins && w.chance(0.35) {
		w.addRepository()
	}
	if w.chance(0.5) {
		w.skewClocks()
	}
	spec := w.specFor(w.someStrategy())
	spec.ProgressDeadlineSeconds = pick[int32](w, 60, 600)
	spec.OnFailure = pick(w, rollouts.FailurePolicyRollback, rollouts.FailurePolicyRollback, rollouts.FailurePolicyPause)
	spec.OnMissingWorkload = pick(w, fleet.MissingWorkloadHold, fleet.MissingWorkloadSkip)
	if w.chance(0.15 * w.mix.gateShare) {
		spec.Rollout.Analysis = localGate(w.someGate())
	}
	if w.chance(0.2 * w.mix.gateShare) {
		spec.Analysis = pick(w, pooledGate, pooledGate, hubGate)(w.someGate())
	}
	if w.chance(0.2) {
		spec.Overrides = []fleet.Override{{ClusterSelector: *selecting("region", "eu"), Differences: fleet.Differences{ProgressDeadlineSeconds: new(int32(300))}}}
	}
	for i := range pick(w, 0, 1, 1, 2, 3, 3) {
		spec.Waves = append(spec.Waves, w.someWave(i, len(spec.Rollout.Strategy.Progression().TrafficRoutings) > 0))
	}
	w.create(spec)
}

// specFor returns a spec for the fleet's kind of workload, with no waves and no gates.
func (w *world) specFor(strategy rollouts.Strategy) fleet.FleetRolloutSpec {
	spec := fleet.FleetRolloutSpec{
		ClusterSelector: *selecting("env", "prod"),
		Rollout:         rollouts.RolloutSpec{WorkloadRef: rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: name}, Strategy: strategy},

		ProgressDeadlineSeconds: 600,
		OnFailure:               rollouts.FailurePolicyRollback,
		OnMissingWorkload:       fleet.MissingWorkloadHold,
	}
	if w.hasPlugins() {
		usePlugin(&spec.Rollout)
	}
	return spec
}

func (w *world) create(spec fleet.FleetRolloutSpec) {
	w.ledger.isGated = len(spec.Analysis)+len(spec.Rollout.Analysis) > 0
	if w.transcript != nil {
		w.describeSpec(&spec)
	}
	w.hub.rollout.set(&fleet.FleetRollout{Spec: spec, ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: name, Generation: 1}})
}

func (w *world) hasPlugins() bool {
	return w.clusters[0].plugin != nil
}

func (w *world) isGated() bool {
	return w.ledger.isGated
}

func (w *world) someStrategy() rollouts.Strategy {
	isRouted := w.chance(0.4)
	return strategyOf(pick(w, rollouts.StylePartition, rollouts.StylePartition, rollouts.StyleBlueGreen, rollouts.StyleExtraCanary), isRouted, w.someSteps(isRouted))
}

func strategyOf(style rollouts.Style, isRouted bool, steps []rollouts.Step) rollouts.Strategy {
	progression := rollouts.Progression{Steps: steps}
	if isRouted {
		progression.TrafficRoutings = []rollouts.TrafficRouting{{Service: name, Gateway: &rollouts.GatewayRouting{HTTPRouteName: name}}}
	}
	if style == rollouts.StyleBlueGreen {
		return rollouts.Strategy{BlueGreen: &progression}
	}
	return rollouts.Strategy{Canary: &rollouts.CanaryStrategy{Progression: progression, EnableExtraWorkloadForCanary: style == rollouts.StyleExtraCanary}}
}

func (w *world) someGate() rollouts.MetricGate {
	return rollouts.MetricGate{Max: "0.01", Interval: pick(w, "40s", "5m", "5m"), Successes: pick[int32](w, 1, 2), FailureLimit: pick[int32](w, 0, 0, 1)}
}

func (w *world) someWave(tier int, isRouted bool) fleet.Wave {
	wave := fleet.Wave{Name: fmt.Sprint("w", tier), ClusterSelector: selecting("tier", fmt.Sprint(tier))}
	if w.chance(0.2) {
		wave.Steps = w.someSteps(isRouted)
	}
	if w.chance(0.4) {
		wave.Pause = new(w.somePause())
	}
	if w.chance(0.4) {
		wave.ClusterSelector = nil
	}
	if w.chance(0.2) {
		wave.SplitBy = "region"
	}
	if w.chance(0.25) {
		wave.Windows = []fleet.Window{pick(w, fleet.Window{From: "00:05", To: "00:20"}, fleet.Window{From: "23:00", To: "00:10"})}
	}
	wave.MaxConcurrent, wave.MaxFailed, wave.MaxUnreachable = w.someBudget("1", "2", "50%"), w.someBudget("1", "50%", "100%"), w.someBudget("1", "50%", "100%")
	return wave
}

func (w *world) someBudget(choices ...string) *intstr.IntOrString {
	if w.chance(0.5) {
		return nil
	}
	return new(intstr.Parse(pick(w, choices...)))
}

func (w *world) someSteps(isRouted bool) []rollouts.Step {
	var steps []rollouts.Step
	for _, size := range pick(w, []string{"1"}, []string{"100%"}, []string{"1", "100%"}, []string{"25%", "75%"}, []string{"1", "50%", "100%"}) {
		step := rollouts.Step{Replicas: new(intstr.Parse(size)), Pause: w.somePause()}
		if isRouted && w.chance(0.8) {
			step.Traffic = new(pick(w, "10%", "50%", "100%"))
		}
		steps = append(steps, step)
	}
	return steps
}

func (w *world) somePause() rollouts.Pause {
	return rollouts.Pause{Duration: pick(w, nil, new(int32(0)), new(int32(0)), new(int32(30)), new(int32(900)))}
}

func (w *world) someLabels(env string) labels.Set {
	return labels.Set{"env": env, "tier": pick(w, "0", "0", "1", "1", "2"), "region": pick(w, "eu", "us")}
}

func selecting(key, value string) *fleet.ClusterSelector {
	return &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{key: fleet.LabelValue(value)}}
}

// join adds a FleetCluster, or gives it other labels.
func (w *world) join(c *cluster, clusterLabels labels.Set) {
	w.tell("operator", "makes %s a member with %s", c.name, clusterLabels)
	w.hub.editInventory(func(clusters map[string]snapshot.Cluster) {
		clusters[c.name] = snapshot.Cluster{Labels: clusterLabels, Live: !c.isCut() && !c.engine.isDown, Suspended: clusters[c.name].Suspended}
	})
}
