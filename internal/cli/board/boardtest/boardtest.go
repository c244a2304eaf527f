// Package boardtest makes up fleets in mid-release, for tests of what shows them.
// The hub's own planner writes their Plan and their status.
package boardtest

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// Now is a Monday noon.
var Now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

const (
	attempt  = "k3x9d"
	replicas = 10
	manifest = `
metadata: {name: shop, namespace: shop, generation: 1}
spec:
  clusterSelector: {}
  release: {images: {app: "shop/app:v2"}}
  rollout:
    workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
    strategy:
      canary:
        trafficRoutings: [{service: shop, gateway: {httpRouteName: shop}}]
        steps:
        - {replicas: 1, traffic: 5%, pause: {duration: 60}}
        - {replicas: 50%, traffic: 50%, pause: {}}
        - {replicas: 100%}
  waves:
  - {name: canary, clusterSelector: {matchLabels: {tier: canary}}}
  - {name: regions, splitBy: region, maxFailed: 2%, maxUnreachable: 2%}
`
)

// Rollout returns a FleetRollout with a canary wave, and then one for each region.
func Rollout() *fleet.FleetRollout {
	rollout := &fleet.FleetRollout{}
	if err := yaml.UnmarshalStrict([]byte(manifest), rollout); err != nil {
		panic(err)
	}
	return rollout
}

// Clusters returns canaries, one in a hundred, and the rest in turn in eu and us.
func Clusters(count int) map[string]snapshot.Cluster {
	clusters, canaries := map[string]snapshot.Cluster{}, max(1, count/100)
	for i := range count {
		key, value, number := "tier", "canary", i+1
		if i >= canaries {
			key, value, number = "region", []string{"eu", "us"}[(i-canaries)%2], (i-canaries)/2+1
		}
		name := fmt.Sprintf("%s-%0*d", value, len(fmt.Sprint(count/2)), number)
		clusters[name] = snapshot.Cluster{Labels: labels.Set{"env": "prod", key: value}, Live: true}
	}
	return clusters
}

// AtStep returns a fleet whose canaries are done, and whose clusters in eu have been ready at
// a step for 18 seconds. Edit may change each of those, which it knows by a number from 0.
func AtStep(count int, step int32, edit func(number int, cluster *snapshot.Cluster, report *fleet.AssignmentStatus)) snapshot.Input {
	in := snapshot.Input{FleetRollout: Rollout(), Clusters: Clusters(count), Assignments: map[string]*fleet.Assignment{}, FreshAttempt: attempt, Now: Now}
	in.Plans = []fleet.Plan{{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(Now.Add(-time.Hour))}, Spec: *planner.Decide(in).NewPlan}}
	in.Gate = &fleet.GateSpec{
		Attempt: attempt, Direction: fleet.DirectionForward, Group: 1, Opened: 2, Step: step, PauseStartTime: new(metav1.NewMicroTime(Now.Add(-18 * time.Second))),
	}
	for index, wave := range in.Plans[0].Spec.Waves {
		for number, name := range wave.Groups[0].Members {
			cluster, report := in.Clusters[name], fleet.AssignmentStatus{Attempt: attempt, Armed: true, Replicas: replicas, State: fleet.MemberIdle}
			switch index {
			case 0:
				report.State = fleet.MemberDone
			case 1:
				report.State, report.Step, report.UpdatedReadyReplicas = fleet.MemberReady, step, max(1, (step-1)*replicas/2)
				edit(number, &cluster, &report)
			}
			in.Clusters[name], in.Assignments[name] = cluster, &fleet.Assignment{Spec: fleet.AssignmentSpec{Attempt: attempt}, Status: report}
		}
	}
	decided := planner.Decide(in)
	in.FleetRollout.Status = decided.Status
	if decided.Gate != nil {
		in.Gate.Held = decided.Gate.Held
	}
	return in
}

// Troubled returns a thousand clusters at step 2, some of them in each kind of trouble, and a metric gate.
func Troubled() snapshot.Input {
	in := AtStep(1000, 2, func(number int, cluster *snapshot.Cluster, report *fleet.AssignmentStatus) {
		switch {
		case number == 41:
			report.State, report.Failure, report.UpdatedReadyReplicas = fleet.MemberFailed, "step 2 was not ready within 600s: pod shop-7d4b9 is in CrashLoopBackOff", 0
		case number == 207 || number == 208:
			cluster.Live = false
		case number == 333:
			cluster.Suspended = true
		case number == 96:
			report.State, report.Message, report.UpdatedReadyReplicas = fleet.MemberProgressing, "pod shop-x7k2p is unschedulable: insufficient memory", 4
		case number*number*number%499 < 70:
			report.State, report.UpdatedReadyReplicas = fleet.MemberProgressing, 3
		}
	})
	in.Plans[0].Spec.Analysis = []fleet.Analysis{{MetricGate: rollouts.MetricGate{Name: "error-rate", Max: "0.01"}}}
	in.FleetRollout.Status.Analysis = []rollouts.AnalysisStatus{Measured("error-rate", "0.002", "0.003", "0.0025", "", "0.004", "0.012", "0.006", "0.004", "0.0035")}
	return in
}

// Measured returns a gate with a maximum of 0.01 that has had these values. An empty one is no data.
func Measured(name string, values ...string) rollouts.AnalysisStatus {
	gate := rollouts.AnalysisStatus{Name: name, Phase: rollouts.AnalysisMeasuring}
	for i, value := range values {
		measurement := rollouts.Measurement{Time: metav1.NewTime(Now.Add(time.Duration(i-len(values)) * 30 * time.Second)), Step: 1, Value: value}
		switch {
		case value == "":
			measurement.Outcome = rollouts.MeasurementNoData
		case value > "0.01":
			measurement.Outcome = rollouts.MeasurementBad
			gate.Failures++
		default:
			measurement.Outcome = rollouts.MeasurementGood
			gate.Successes++
		}
		gate.Measurements = append(gate.Measurements, measurement)
	}
	return gate
}
