package planner

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

var start = time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)

// The steps of the fixture, by what follows them.
const (
	timedStep int32 = iota + 1
	approvedStep
	fullStep
	promotion
)

// fixture is a hub. Its methods change it, and return it for the next.
type fixture struct {
	snapshot.Input
	// status, if set, replaces the stored one before each pass.
	status *fleet.FleetRolloutStatus
}

// newFleet has clusters a and b in wave canary, and c in wave rest. It has no release.
func newFleet() *fixture {
	step := func(size string, seconds *int32) rollouts.Step {
		return rollouts.Step{Replicas: new(intstr.Parse(size)), Pause: rollouts.Pause{Duration: seconds}}
	}
	f := &fixture{Input: snapshot.Input{
		FleetRollout: &fleet.FleetRollout{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", Generation: 1},
			Spec: fleet.FleetRolloutSpec{
				ClusterSelector: fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"env": "prod"}},
				Rollout: rollouts.RolloutSpec{
					WorkloadRef: rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
					Strategy: rollouts.Strategy{Canary: &rollouts.CanaryStrategy{Progression: rollouts.Progression{
						Steps: []rollouts.Step{step("1", new(int32(60))), step("50%", nil), step("100%", nil)},
					}}},
				},
				Waves: []fleet.Wave{
					{Name: "canary", ClusterSelector: &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{"tier": "canary"}}},
					{Name: "rest"},
				},
				ProgressDeadlineSeconds: 600,
				OnFailure:               rollouts.FailurePolicyRollback,
			},
		},
		Clusters:    map[string]snapshot.Cluster{},
		Assignments: map[string]*fleet.Assignment{},
		Now:         start,
	}}
	return f.join("a", "canary").join("b", "canary").join("c", "rest")
}

// releasing is in attempt "try-v2", with the cursor at a group and a step. Earlier
// groups are done, and all others idle.
func releasing(group, step int32) *fixture {
	f := newFleet().release("v2").apply().report(idle(), "a", "b", "c")
	if group > 0 {
		f.report(done(), "a", "b")
	}
	f.Gate = new(forward(group, step))
	return f
}

// completed has its outcome on record, and every cluster has answered that.
func completed() *fixture {
	return releasing(2, 0).report(done(), "c").apply().report(done(), "a", "b", "c")
}

// returning is rolling back with the cursor at a group, because c has failed.
func returning(group int32) *fixture {
	f := releasing(1, timedStep).report(failed(fleet.MemberReturning), "c")
	if group == 0 {
		f.report(failed(fleet.MemberReturned), "c")
	}
	f.Gate = new(back(group, 2))
	return f
}

func forward(group, step int32) fleet.GateSpec {
	gate := fleet.GateSpec{Attempt: "try-v2", Direction: fleet.DirectionForward, Group: group, Step: step, Opened: group}
	if step > 0 {
		gate.Opened++
	}
	return gate
}

func back(group, opened int32) fleet.GateSpec {
	return fleet.GateSpec{Attempt: "try-v2", Direction: fleet.DirectionBack, Group: group, Opened: opened}
}

func idle() fleet.AssignmentStatus {
	return fleet.AssignmentStatus{State: fleet.MemberIdle, Armed: true, OnBaseline: true, Replicas: 4}
}

func saying(state fleet.MemberState, message string) fleet.AssignmentStatus {
	return fleet.AssignmentStatus{State: state, Message: message, Armed: true, Replicas: 4}
}

func ready(step int32) fleet.AssignmentStatus {
	report := saying(fleet.MemberReady, "")
	report.Step = step
	return report
}

func done() fleet.AssignmentStatus {
	return saying(fleet.MemberDone, "")
}

func failed(state fleet.MemberState) fleet.AssignmentStatus {
	report := saying(state, "")
	report.Failure = "pods crash"
	return report
}

func scaledToZero(report fleet.AssignmentStatus) fleet.AssignmentStatus {
	report.Replicas = 0
	return report
}

func (f *fixture) with(change func(*fixture)) *fixture {
	change(f)
	return f
}

func (f *fixture) edit(change func(*fleet.FleetRolloutSpec)) *fixture {
	change(&f.FleetRollout.Spec)
	return f
}

func (f *fixture) join(cluster, tier string) *fixture {
	f.Clusters[cluster] = snapshot.Cluster{Labels: labels.Set{"env": "prod", "tier": tier}, Live: true}
	return f
}

func (f *fixture) deselect(cluster string) *fixture {
	f.Clusters[cluster].Labels["env"] = "test"
	return f
}

func (f *fixture) remove(cluster string) *fixture {
	delete(f.Clusters, cluster)
	return f
}

func (f *fixture) cut(cluster string) *fixture {
	f.Clusters[cluster] = snapshot.Cluster{Labels: f.Clusters[cluster].Labels}
	return f
}

func (f *fixture) release(tag string) *fixture {
	f.FleetRollout.Spec.Release = &fleet.Release{Images: map[string]fleet.Image{"app": fleet.Image("shop/web:" + tag)}}
	f.FreshAttempt = "try-" + tag
	return f
}

// report answers the clusters' present Assignments.
func (f *fixture) report(status fleet.AssignmentStatus, clusters ...string) *fixture {
	for _, cluster := range clusters {
		assignment := f.Assignments[cluster]
		status.ObservedGeneration, status.Attempt = assignment.Generation, assignment.Spec.Attempt
		assignment.Status = status
	}
	return f
}

func (f *fixture) approve(attempt, wave string, step int32) *fixture {
	return f.add(fleet.DecisionSpec{Action: fleet.ActionApprove, Attempt: attempt, Wave: wave, Step: step})
}

// decide adds alice's Decision on the latest attempt.
func (f *fixture) decide(action fleet.Action) *fixture {
	return f.add(fleet.DecisionSpec{Action: action, Attempt: f.Plans[len(f.Plans)-1].Spec.Attempt})
}

func (f *fixture) add(spec fleet.DecisionSpec) *fixture {
	spec.By = "alice"
	f.Decisions = append(f.Decisions, fleet.Decision{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("decision-", len(f.Decisions))}, Spec: spec})
	return f
}

func (f *fixture) after(wait time.Duration) *fixture {
	f.Now = f.Now.Add(wait)
	return f
}

// apply stores one decision, as the controller does.
func (f *fixture) apply() *fixture {
	if f.status != nil {
		f.FleetRollout.Status = *f.status
	}
	changes := Decide(f.Input)
	if changes.NewPlan != nil {
		f.Plans = append(f.Plans, fleet.Plan{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(f.Now)}, Spec: *changes.NewPlan})
	}
	for i := range f.Plans {
		if status, changed := changes.PlanStatuses[f.Plans[i].Spec.Sequence]; changed {
			f.Plans[i].Status = status
		}
	}
	for cluster, spec := range changes.Assignments {
		if f.Assignments[cluster] == nil {
			f.Assignments[cluster] = &fleet.Assignment{}
		}
		f.Assignments[cluster].Spec = spec
		f.Assignments[cluster].Generation++
	}
	if changes.Gate != nil {
		f.Gate = changes.Gate
	}
	f.FleetRollout.Status = changes.Status
	for _, expired := range changes.Expired {
		f.Plans = slices.DeleteFunc(f.Plans, func(plan fleet.Plan) bool { return plan.Spec.Sequence == expired.Spec.Sequence })
	}
	return f
}

func holding(indexes ...int32) func(*fleet.GateSpec) {
	return func(gate *fleet.GateSpec) {
		for _, index := range indexes {
			gate.Hold(index)
		}
	}
}

// The limits that the docs state.
const (
	startupWait    = 10 * time.Second
	historyLimit   = 10
	maxLateJoiners = 2000
	maxCauses      = 20
	serialStride   = 100_000
	maxLead        = 1000 * serialStride
)
