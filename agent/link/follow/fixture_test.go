package follow

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	deadline  = 10 * time.Minute
	promotion = 3
)

var start = time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)

// The states of a member that runs v1, as attempt "try" releases v2.
var (
	idle = state.Target{Phase: state.Idle, Baselines: baselines("v1"), Hub: state.Hub{Serial: 5}}
	// left has rolled back from the attempt.
	left      = edit(idle, func(s *state.Target) { s.Attempt.ID = "try" })
	applied   = edit(left, inPhase(state.Applied), func(s *state.Target) { s.Attempt.Revision = state.Revision{Template: "v2", Source: state.SourceHub} })
	granted   = edit(applied, inPhase(state.Granted), func(s *state.Target) { s.Attempt.Replaces = "v1" })
	finished  = edit(applied, inPhase(state.Finished))
	reverting = edit(applied, inPhase(state.Reverting), func(s *state.Target) { s.Rollback = state.ScopeFleet })
	completed = edit(left, inPhase(state.Completed), func(s *state.Target) {
		s.Baselines, s.Hub.UpToDateWith = baselines("v2", "v1"), "try"
		s.Baselines[0] = state.Baseline{Revision: applied.Attempt.Revision, Attempt: "try", Images: workload.Digest(map[string]string{"app": "v2"})}
	})
)

func baselines(templates ...string) (all []state.Baseline) {
	for _, template := range templates {
		all = append(all, state.Baseline{Revision: state.Revision{Template: template}})
	}
	return all
}

func edit(s state.Target, changes ...func(*state.Target)) state.Target {
	s = *s.DeepCopy()
	for _, change := range changes {
		change(&s)
	}
	return s
}

func inPhase(phase state.Phase) func(*state.Target) {
	return func(s *state.Target) { s.Phase = phase }
}

func crashed(s *state.Target) { s.Attempt.Failure = "pods crash" }

// fromTool makes v2 another tool's template.
func fromTool(s *state.Target) {
	s.Attempt.Source, s.Attempt.External, s.Claim = state.SourceExternal, "v2", state.Claim{Template: "v2", Attempt: "try"}
}

func rejected(s *state.Target) {
	s.Claim = state.Claim{Template: "v2", Attempt: "try", RolledBack: true}
}

func upTo(step int32) *rollouts.Grant {
	return &rollouts.Grant{Attempt: "try", Revision: "v2", Step: step, Mode: rollouts.GrantAdvance}
}

var (
	nothing   = &rollouts.Grant{}
	abort     = &rollouts.Grant{Attempt: "try", Revision: "v2", Mode: rollouts.GrantAbort}
	restore   = &rollouts.Grant{Revision: "v1", Mode: rollouts.GrantRestore}
	nextUpTo1 = &rollouts.Grant{Attempt: "next", Revision: "v3", Step: 1, Mode: rollouts.GrantAdvance}
	toV1      = &Write{Template: "v1"}
)

// fixture is a member. Its methods change it, and return it for the next.
type fixture struct {
	Input
	// missingRefs are those of v1.
	missingRefs workload.MissingRefs
}

// waiting sits in group 1 of attempt "try", with the cursor still at group 0.
// The digest of a template is the image in it.
func waiting() *fixture {
	f := &fixture{Input: Input{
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
		}, Status: fleet.AssignmentStatus{Attempt: "try", Armed: true}},
		Gate:    &fleet.GateSpec{Serial: 5, Attempt: "try", Direction: fleet.DirectionForward, Step: 1},
		Rollout: &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Name: "web"}},
		State:   idle,
		Now:     start,
	}}
	f.Rollout.Spec = *f.Assignment.Spec.Rollout.DeepCopy()
	return f.runs("v1")
}

// inFlight is ready at step 1.
func inFlight() *fixture {
	return waiting().open(1).remembers(applied).holds("v2", "v1", "try").engineAt(rollouts.StepPaused)
}

func promoted() *fixture {
	return waiting().open(promotion).remembers(finished).runs("v2")
}

func (f *fixture) with(change func(*fixture)) *fixture {
	change(f)
	return f
}

// remembers also gives the Rollout the grant that the attempt has had.
func (f *fixture) remembers(s state.Target, changes ...func(*state.Target)) *fixture {
	f.State, f.Rollout.Spec.Grant = edit(s, changes...), upTo(1)
	if f.State.Phase == state.Reverting {
		f.Rollout.Spec.Grant = restore
	}
	return f
}

// defers marks the workload with a template.
func (f *fixture) defers(template string) *fixture {
	f.State.Deferred, f.Deferred = template, template
	return f
}

// byTool makes the attempt release the change named by its image, which the hub has compared and allowed.
func (f *fixture) byTool(name string) *fixture {
	f.Assignment.Spec.Release, f.Assignment.Spec.Change = &fleet.Release{ID: name}, &fleet.Change{Names: []string{name}}
	f.Gate.Opened, f.Assignment.Spec.AllowedRevision = 1, name
	return f
}

func (f *fixture) excluded() *fixture {
	f.Gate.Hold(f.Assignment.Spec.Seat.Index)
	return f
}

func (f *fixture) suspended() *fixture {
	f.Assignment.Spec.Suspended = true
	return f
}

func (f *fixture) breakGlass(name string) *fixture {
	f.Rollout.Annotations = map[string]string{rollouts.BreakGlassAnnotation: name}
	return f
}

func (f *fixture) underPlugin() *fixture {
	f.Assignment.Spec.Rollout.ResourcePlugin = &rollouts.ResourcePlugin{Name: "sets"}
	f.Rollout.Spec.ResourcePlugin = &rollouts.ResourcePlugin{Name: "sets"}
	return f
}

func (f *fixture) withoutRollout() *fixture {
	f.Rollout = nil
	return f
}

func (f *fixture) pruned() *fixture {
	f.missingRefs.Missing = "ConfigMap old"
	return f
}

func (f *fixture) open(step int32) *fixture {
	f.Gate.Group, f.Gate.Step = 1, step
	return f
}

func (f *fixture) rollsBack(group int32) *fixture {
	f.Gate.Direction, f.Gate.Group, f.Gate.Step = fleet.DirectionBack, group, 0
	return f
}

func (f *fixture) ended(outcome fleet.Outcome) *fixture {
	spec := &f.Assignment.Spec
	spec.History = append(spec.History, fleet.EndedAttempt{Attempt: spec.Attempt, Outcome: outcome})
	return f
}

// afterManyAttempts fills the history, so that it may have dropped the member's attempt.
func (f *fixture) afterManyAttempts() *fixture {
	for i := range fleet.MaxHistory - 1 {
		f.Assignment.Spec.History = append(f.Assignment.Spec.History, fleet.EndedAttempt{Attempt: strconv.Itoa(i), Outcome: fleet.OutcomeSuperseded})
	}
	return f
}

// next starts attempt "next" at v3, which is closed to the member.
func (f *fixture) next() *fixture {
	f.Assignment.Spec.Attempt, f.Assignment.Status.Attempt, f.Assignment.Spec.Change = "next", "next", nil
	f.Assignment.Spec.Release = &fleet.Release{Images: map[string]fleet.Image{"app": "v3"}}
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
		Replicas: 4, Available: 4, Revision: template, Observed: true, AllUpdated: true, Complete: true, Serving: true,
	}}
	f.Running = template
	f.Rollout.Status = rollouts.RolloutStatus{Phase: rollouts.PhaseHealthy}
	return f
}

func (f *fixture) holds(template, from, attempt string) *fixture {
	f.runs(template).rolling()
	f.Workload.Hold, f.Running = &workload.Hold{Style: rollouts.StylePartition, From: from, Attempt: attempt}, from
	return f
}

func (f *fixture) rolling() *fixture {
	f.Workload.AllUpdated, f.Workload.Complete = false, false
	return f
}

func (f *fixture) degraded() *fixture {
	f.Workload.Complete, f.Workload.Serving, f.Workload.Available = false, false, 2
	return f
}

func (f *fixture) unreadable() *fixture {
	f.Workload = workload.State{Problem: "access is forbidden"}
	return f
}

// engineAt makes the engine's status answer the held template, at step 1.
func (f *fixture) engineAt(state rollouts.StepState) *fixture {
	f.Rollout.Status = rollouts.RolloutStatus{Phase: rollouts.PhaseProgressing, CanaryStatus: &rollouts.CanaryStatus{
		Revision:      f.Workload.Revision,
		ReleaseStatus: rollouts.ReleaseStatus{Attempt: f.Workload.Hold.Attempt, CurrentStepIndex: 1, CurrentStepState: state},
	}}
	return f
}

// revoked has had the grant that aborts the attempt.
func (f *fixture) revoked() *fixture {
	f.Rollout.Spec.Grant = abort
	return f
}

// waited makes a pass, whose report does not reach the hub, and lets time go by.
func (f *fixture) waited(wait time.Duration) *fixture {
	plan := f.decide()
	f.State, f.LastReport, f.Timer, f.Now = plan.State, plan.Report, plan.Timer, f.Now.Add(wait)
	return f
}

// input adds what the controller finds out. A template whose name ends in -r is a restart, and in +env has a variable.
func (f *fixture) input() Input {
	in := f.Input
	in.Templates, in.IsLostBaselineSaved = map[string]Template{}, LostBaseline(&in) != ""
	for _, digest := range TemplatesInUse(&in) {
		if content := strings.TrimSuffix(digest, "-r"); digest != "" {
			in.Templates[digest] = Template{Images: map[string]string{"app": strings.TrimSuffix(content, "+env")}, WithoutRestart: content}
		}
	}
	in.Templates["v1"] = Template{Images: map[string]string{"app": "v1"}, WithoutRestart: "v1", MissingRefs: f.missingRefs}
	if wanted := ToRender(&in); wanted.Release != "" && in.RenderError == "" {
		render := func(template string) string {
			return string(in.Assignment.Spec.Release.Images["app"]) + strings.TrimLeft(template, "v0123456789")
		}
		if in.Rendered.Release = render(wanted.Release); wanted.Change != "" {
			in.Rendered.Change = render(wanted.Change)
		}
	}
	return in
}

func (f *fixture) decide() Plan {
	return Decide(f.input())
}

// decision is what a Plan does, and what it tells the hub. Grant is nil if the Rollout is left alone.
type decision struct {
	Phase  state.Phase
	Grant  *rollouts.Grant
	Write  *Write
	Delete bool
	Report fleet.MemberState
	Step   int32
	Wait   time.Duration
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
			got := decision{Phase: plan.State.Phase, Write: plan.Write, Delete: plan.DeleteRollout, Report: plan.Report.State, Step: plan.Report.Step, Wait: plan.Wait}
			if plan.Spec != nil {
				got.Grant = plan.Spec.Grant
				got.Grant.MissingConfig = ""
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("decision (-want +got):\n%s", diff)
			}
		})
	}
}
