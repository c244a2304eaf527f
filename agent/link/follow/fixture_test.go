package follow

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	deadline  = 10 * time.Minute
	promotion = 3
)

var (
	start     = time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)
	keepUntil = start.Add(deadline + time.Second)
)

// The records of a member that runs v1, as attempt "try" releases v2.
var (
	clean    = Record{Serial: 5, Baseline: "v1"}
	granted  = Record{Serial: 5, Baseline: "v1", Attempt: "try", Revision: "v2", Before: "v1"}
	written  = granted.with(func(r *Record) { r.Written = true })
	finished = written.with(func(r *Record) { r.Finished = true })
	kept     = Record{
		Serial: 5, Baseline: "v2", Previous: "v1", BaselineAttempt: "try", BaselineWriter: byLink, Kept: "try", KeptImages: workload.Digest(map[string]string{"app": "v2"}),
		Attempt: "try", Written: true, Finished: true,
	}
	left = Record{Serial: 5, Baseline: "v1", Attempt: "try", Written: true, Dropped: true}
)

func (r Record) with(changes ...func(*Record)) Record {
	for _, change := range changes {
		change(&r)
	}
	return r
}

func dropped(r *Record) { r.Dropped = true }

func turnedBack(r *Record) { r.TurnedBack = "try" }

func restoring(r *Record) { r.Restoring, r.KeepUntil = "v1", keepUntil.Unix() }

func restored(r *Record) { restoring(r); r.Restored = true }

func failure(why string) func(*Record) {
	return func(r *Record) { r.Failure = why }
}

func displaced(template string) func(*Record) {
	return func(r *Record) { r.Displaced = template }
}

func upTo(step int32) *rollouts.Grant {
	return &rollouts.Grant{Attempt: "try", Revision: "v2", Step: step, Mode: rollouts.GrantAdvance}
}

var (
	nothing = &rollouts.Grant{}
	abort   = &rollouts.Grant{Attempt: "try", Revision: "v2", Mode: rollouts.GrantAbort}
	restore = &rollouts.Grant{Revision: "v1", Mode: rollouts.GrantRestore, KeepUntil: new(metav1.NewTime(keepUntil))}
)

// fixture is a member. Its methods change it, and return it for the next.
type fixture struct {
	Input
}

// waiting sits in group 1 of attempt "try", with the cursor still at group 0.
// The digest of a template is the image in it.
func waiting() *fixture {
	f := &fixture{Input{
		Assignment: &fleet.Assignment{ObjectMeta: metav1.ObjectMeta{Generation: 2}, Spec: fleet.AssignmentSpec{
			Namespace: "shop",
			Name:      "web",
			Rollout: rollouts.RolloutSpec{
				WorkloadRef:             rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
				ProgressDeadlineSeconds: new(int32(deadline.Seconds())),
				Strategy: rollouts.Strategy{Canary: &rollouts.CanaryStrategy{Progression: rollouts.Progression{
					Steps: []rollouts.Step{{Replicas: new(intstr.FromInt32(1))}, {Replicas: new(intstr.FromString("50%"))}},
				}}},
			},
			Attempt: "try",
			Release: &fleet.Release{Images: map[string]fleet.Image{"app": "v2"}},
			Seat:    &fleet.Seat{Group: 1, Index: 3},
		}},
		Gate:    &fleet.GateSpec{Serial: 5, Attempt: "try", Direction: fleet.DirectionForward, Step: 1},
		Rollout: &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Name: "web"}},
		Record:  clean,
		Now:     start,
	}}
	f.Rollout.Spec = *f.Assignment.Spec.Rollout.DeepCopy()
	return f.runs("v1")
}

// inFlight is ready at step 1.
func inFlight() *fixture {
	return waiting().open(1).remembers(written).holds("v2", "v1", "try").echoes(1, rollouts.StepPaused)
}

func promoted() *fixture {
	return waiting().open(promotion).remembers(finished).runs("v2")
}

func (f *fixture) with(change func(*fixture)) *fixture {
	change(f)
	return f
}

func (f *fixture) remembers(record Record) *fixture {
	f.Record = record
	return f
}

func (f *fixture) open(step int32) *fixture {
	f.Gate.Group, f.Gate.Step = 1, step
	return f
}

func (f *fixture) back(group int32) *fixture {
	f.Gate.Direction, f.Gate.Group, f.Gate.Step = fleet.DirectionBack, group, 0
	return f
}

func (f *fixture) ended(outcome fleet.Outcome) *fixture {
	spec := &f.Assignment.Spec
	spec.History = append(spec.History, fleet.EndedAttempt{Attempt: spec.Attempt, Outcome: outcome})
	return f
}

// next starts attempt "next" at v3, which is shut to the member.
func (f *fixture) next() *fixture {
	f.Assignment.Spec.Attempt, f.Assignment.Spec.Release.Images["app"] = "next", "v3"
	f.Gate = &fleet.GateSpec{Serial: 5, Attempt: "next", Direction: fleet.DirectionForward}
	return f
}

func (f *fixture) withdrawn() *fixture {
	f.Assignment.Spec.Withdrawn = true
	return f
}

// runs gives the workload a template on all its pods, and no hold.
func (f *fixture) runs(template string) *fixture {
	f.Workload = workload.State{Found: true, Template: template, Summary: workload.Summary{
		Replicas: 4, Revision: template, Observed: true, AllUpdated: true, Complete: true, Serving: true,
	}}
	f.Images, f.Running = map[string]string{"app": template}, template
	f.Rollout.Status = rollouts.RolloutStatus{Phase: rollouts.PhaseHealthy}
	return f
}

func (f *fixture) holds(template, from, attempt string) *fixture {
	f.runs(template).rolling()
	f.Workload.Hold, f.Running = &workload.Hold{From: from, Attempt: attempt}, from
	return f
}

func (f *fixture) rolling() *fixture {
	f.Workload.AllUpdated, f.Workload.Complete = false, false
	return f
}

func (f *fixture) ailing() *fixture {
	f.Workload.Complete, f.Workload.Serving = false, false
	return f
}

func (f *fixture) unreadable() *fixture {
	f.Workload = workload.State{Problem: "access is forbidden"}
	return f
}

// echoes makes the engine's status answer the held template.
func (f *fixture) echoes(step int32, state rollouts.StepState) *fixture {
	f.Rollout.Status = rollouts.RolloutStatus{Phase: rollouts.PhaseProgressing, CanaryStatus: &rollouts.CanaryStatus{
		Revision:      f.Workload.Revision,
		ReleaseStatus: rollouts.ReleaseStatus{Attempt: f.Workload.Hold.Attempt, CurrentStepIndex: step, CurrentStepState: state},
	}}
	return f
}

// waited makes a pass, whose report does not reach the hub, and lets time go by.
func (f *fixture) waited(wait time.Duration) *fixture {
	f.LastReport, f.Now = f.decide().Report, f.Now.Add(wait)
	return f
}

// decide renders the release when asked to, as the controller does.
func (f *fixture) decide() Plan {
	in := f.Input
	in.ImagesOf = map[string]map[string]string{}
	for _, template := range append(in.Record.Templates(), in.Running) {
		in.ImagesOf[template] = map[string]string{"app": template}
	}
	plan := Decide(in)
	if plan.Render {
		in.Rendered = string(in.Assignment.Spec.Release.Images["app"])
		return Decide(in)
	}
	return plan
}

// decision is what a Plan does, and what it says. Grant is nil if the Rollout is left alone.
type decision struct {
	Grant   *rollouts.Grant
	Record  Record
	Write   *Write
	Delete  bool
	State   fleet.MemberState
	Step    int32
	Message string
	Wait    time.Duration
}

type cases map[string]struct {
	member *fixture
	want   decision
}

func (c cases) run(t *testing.T) {
	t.Helper()
	for name, test := range c {
		t.Run(name, func(t *testing.T) {
			plan := test.member.decide()
			got := decision{
				Record: plan.Record, Write: plan.Write, Delete: plan.Delete, Wait: plan.Wait,
				State: plan.Report.State, Step: plan.Report.Step, Message: plan.Report.Message,
			}
			if plan.Spec != nil {
				got.Grant = plan.Spec.Grant
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("decision (-want +got):\n%s", diff)
			}
		})
	}
}
