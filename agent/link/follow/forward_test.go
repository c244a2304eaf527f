package follow

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var untouched = decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberIdle}

func begins(step int32) decision {
	return decision{Phase: state.Granted, Grant: upTo(step), Write: &Write{Template: "v2", Attempt: "try"}, Report: fleet.MemberProgressing, Step: 1}
}

func TestBeginning(t *testing.T) {
	lateJoiner := func(counted int32) *fixture {
		return waiting().open(promotion).with(func(f *fixture) { f.Assignment.Spec.Seat.Latecomer, f.Gate.Latecomers = 2, counted })
	}
	blocked := decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberBlocked}
	creating := func(phase rollouts.PluginPhase) *fixture {
		return waiting().underPlugin().open(1).with(func(f *fixture) {
			f.Rollout.Status = rollouts.RolloutStatus{Phase: rollouts.PhaseInitial, CanaryStatus: &rollouts.CanaryStatus{}}
			f.Rollout.Status.CanaryStatus.ResourcePluginStatus = []rollouts.ResourcePluginStatus{{Operation: rollouts.PluginCreate, Phase: phase}}
		})
	}
	cases{
		"a plugin's first pods need not be ready": {creating(rollouts.PluginRunning), begins(1)},
		"but the plugin must work":                {creating(rollouts.PluginFailed), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberProgressing, Wait: deadline}},
		"and its size must be known, or the hub would take it for zero": {
			creating(rollouts.PluginRunning).with(func(f *fixture) { f.Workload.Replicas = 0 }), decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberProgressing, Wait: deadline},
		},
		"a later wave is untouched":                           {waiting(), untouched},
		"an open step is granted and written":                 {waiting().open(1), begins(1)},
		"a crash between the two loses nothing":               {waiting().open(1).remembers(granted), begins(1)},
		"an excluded member stays out":                        {waiting().open(1).excluded(), untouched},
		"a late joiner waits until the Gate counts it":        {lateJoiner(1), untouched},
		"and is then included by its bit":                     {lateJoiner(2), begins(promotion)},
		"an unknown container blocks before any step is open": {waiting().with(func(f *fixture) { f.Assignment.Spec.Release.Images["ap"] = "v2" }), blocked},
		"so does a release that admission refuses":            {waiting().open(1).with(func(f *fixture) { f.RenderError = "denied" }), blocked},
		"another tool's held template is replaced":            {waiting().open(1).holds("v7", "v1", ""), begins(1)},
		"also if the hold dates from an earlier attempt":      {waiting().open(1).holds("v7", "v1", "earlier"), begins(1)},
		"and does not keep a member from catching up":         {waiting().open(promotion).ended(fleet.OutcomePartial).holds("v7", "v1", ""), begins(promotion)},
		"nothing is written over a template that could not be rendered": {
			waiting().open(1).remembers(granted).holds("v7", "v1", "").with(func(f *fixture) { f.RenderError = "denied" }),
			decision{Phase: state.Granted, Grant: upTo(1), Report: fleet.MemberProgressing, Step: 1},
		},
		"nothing is written if it is the release": {
			waiting().open(1).holds("v2", "v1", ""), decision{Phase: state.Granted, Grant: upTo(1), Report: fleet.MemberProgressing, Step: 1},
		},
		"a member follows an earlier attempt by the Gate's catchUp": {
			waiting().ended(fleet.OutcomePartial).with(func(f *fixture) {
				f.Gate = &fleet.GateSpec{Serial: 5, Attempt: "later", Direction: fleet.DirectionBack, Group: -1, CatchUp: &fleet.CatchUp{Attempt: "try"}}
			}),
			begins(promotion),
		},
	}.run(t)

	want := edit(granted, func(s *state.Target) { s.Hub.Serial, s.Attempt.External, s.Attempt.Replaces = 9, "v7", "v7" })
	got := waiting().open(1).holds("v7", "v1", "").with(func(f *fixture) { f.Gate.Serial = 9 }).decide().State
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the serial and the replaced template are saved (-want +got):\n%s", diff)
	}
}

func TestSteps(t *testing.T) {
	unanswered := decision{Phase: state.Applied, Grant: upTo(1), Report: fleet.MemberProgressing, Step: 1}
	lacking := func(pods int32) *fixture {
		return promoted().remembers(applied).with(func(f *fixture) {
			f.Assignment.Spec.Rollout.Strategy.Canary.FailureThreshold = new(intstr.FromInt32(1))
			f.Workload.Complete, f.Workload.Available = false, f.Workload.Replicas-pods
		})
	}
	cases{
		"done leaves out the pods that failureThreshold allows to fail": {lacking(1), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion}},
		"and no more":                                {lacking(2), decision{Phase: state.Applied, Grant: upTo(promotion), Report: fleet.MemberProgressing, Step: promotion, Wait: deadline}},
		"ready is what the engine has confirmed":     {inFlight(), decision{Phase: state.Applied, Grant: upTo(1), Report: fleet.MemberReady, Step: 1}},
		"the next step is passed on":                 {inFlight().open(2), decision{Phase: state.Applied, Grant: upTo(2), Report: fleet.MemberReady, Step: 1}},
		"not its status of an older spec":            {inFlight().with(func(f *fixture) { f.Rollout.Generation++ }), unanswered},
		"nor of another attempt":                     {inFlight().with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Attempt = "earlier" }), unanswered},
		"nor of another template":                    {inFlight().with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Revision = "v7" }), unanswered},
		"the link leaves the deadline to the engine": {inFlight().engineAt(rollouts.StepUpgrade).waited(2 * deadline), unanswered},
		"a restart after the hand-back is still the release": {
			promoted().remembers(applied).runs("v2-r"), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion},
		},
		"done is all pods updated and available": {
			promoted().remembers(applied), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion},
		},
	}.run(t)
	if diff := cmp.Diff(completed, promoted().ended(fleet.OutcomeCompleted).decide().State); diff != "" {
		t.Errorf("a completed release becomes the baseline (-want +got):\n%s", diff)
	}
}

func TestTenBaselinesAreKept(t *testing.T) {
	older := []string{"v1", "a", "b", "c", "d", "e", "f", "g", "h", "i"}
	got := promoted().remembers(finished, func(s *state.Target) { s.Baselines = baselines(older...) }).ended(fleet.OutcomeCompleted).decide().State
	if diff := cmp.Diff(append(completed.Baselines[:1:1], baselines(older[:9]...)...), got.Baselines); diff != "" {
		t.Errorf("baselines (-want +got):\n%s", diff)
	}
}

func TestFailures(t *testing.T) {
	fails := decision{Phase: state.Failed, Grant: abort, Report: fleet.MemberFailed}
	failsWhenDone := decision{Phase: state.Finished, Grant: abort, Report: fleet.MemberFailed}
	degraded := decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberProgressing, Step: promotion, Wait: deadline}
	unheld := func() *fixture { return waiting().open(1).remembers(applied).runs("v2").degraded() }
	handedBack := func(stalled string) *fixture {
		return unheld().with(func(f *fixture) {
			f.Rollout.Status = rollouts.RolloutStatus{
				Phase: rollouts.PhaseProgressing, CanaryStatus: &rollouts.CanaryStatus{Revision: "v2"},
				Conditions: []rollouts.Condition{{Type: rollouts.ConditionStalled, Reason: stalled}},
			}
			f.Rollout.Status.CanaryStatus.Attempt = "try"
		})
	}
	cases{
		"the engine's failure is the member's": {
			inFlight().with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Failure = &rollouts.Failure{Message: "pods crash"} }), fails,
		},
		"another tool's change is not fought over": {inFlight().holds("v7", "v1", "try"), fails},
		"a template that cannot be written has until the deadline": {
			waiting().open(1).remembers(granted).with(func(f *fixture) { f.LastError = "denied" }).waited(deadline), fails,
		},
		"and so has a Rollout that never holds changes": {
			waiting().open(1).with(func(f *fixture) { f.Rollout.Status = rollouts.RolloutStatus{Message: "no webhook"} }).waited(deadline), fails,
		},
		"and one that was deleted, and cannot go": {
			inFlight().with(func(f *fixture) { f.Rollout.Status.Phase = rollouts.PhaseTerminating }).waited(deadline), fails,
		},
		"a template that needed no hold has until the deadline": {
			unheld().waited(deadline - time.Second), decision{Phase: state.Applied, Grant: upTo(1), Report: fleet.MemberProgressing, Step: promotion, Wait: time.Second},
		},
		"and fails then": {unheld().waited(deadline), fails},
		"after a hand-back the engine keeps the time": {
			handedBack("").waited(2 * deadline), decision{Phase: state.Applied, Grant: upTo(1), Report: fleet.MemberProgressing, Step: promotion},
		},
		"and says when it is up":                                    {handedBack(rollouts.ReasonDeadlineExceeded), fails},
		"a finished member that is short of pods is no longer done": {promoted().degraded(), degraded},
		"and fails at its deadline":                                 {promoted().degraded().waited(deadline), failsWhenDone},
		"or at once in a crash loop":                                {promoted().degraded().with(func(f *fixture) { f.Crashes.Loop = "pods crash" }), failsWhenDone},
		"the deadline does not run while the agent is down": {
			promoted().degraded().waited(2 * deadline).with(func(f *fixture) { f.Memory = Resume(f.LastReport) }), degraded,
		},
		"nor for pods that it was scaled to, and has no room for": {
			promoted().remembers(applied).with(func(f *fixture) { f.Workload.Available = 4 }).waited(0).
				degraded().with(func(f *fixture) { f.Workload.Replicas, f.Workload.Available = 8, 4 }).waited(deadline),
			decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberDone, Step: promotion},
		},
		"a workload that is made anew goes through the steps again": {
			promoted().runs("v7").waited(0),
			decision{
				Phase: state.Granted, Grant: &rollouts.Grant{Attempt: "try.1", Revision: "v2", Step: promotion, Mode: rollouts.GrantAdvance},
				Write: &Write{Template: "v2", Attempt: "try"}, Report: fleet.MemberProgressing, Step: 1,
			},
		},
		"no deadline runs while the member is suspended": {
			promoted().degraded().suspended().waited(deadline), decision{Phase: state.Finished, Grant: nothing, Report: fleet.MemberProgressing, Step: promotion},
		},
	}.run(t)
}

func TestOnlyACrashRestartsAWavesPause(t *testing.T) {
	for crashed, want := range map[bool]fleet.MemberReason{true: fleet.MemberPauseRestarted, false: ""} {
		if got := promoted().degraded().with(func(f *fixture) { f.Crashes.Any = crashed }).decide().Report.Reason; got != want {
			t.Errorf("with a crash %t: got the reason %q, want %q", crashed, got, want)
		}
	}
}

func TestAnInterruptedPause(t *testing.T) {
	for elapsed, want := range map[time.Duration]fleet.MemberReason{59 * time.Second: fleet.MemberPauseRestarted, time.Minute: ""} {
		f := inFlight()
		f.Rollout.Spec.Strategy.Canary.Steps[0].Pause.Duration = new(int32(60))
		f.Rollout.Status.Conditions = []rollouts.Condition{{Type: rollouts.ConditionProgressing, Status: corev1.ConditionTrue}}
		release := f.Rollout.Status.CanaryStatus
		release.InterruptedSince, release.LastUpdateTime = new(metav1.NewTime(start.Add(-time.Hour))), new(metav1.NewTime(start))
		plan := f.waited(elapsed).decide()
		if plan.Report.State != fleet.MemberReady || plan.Report.Reason != want || plan.Wait != time.Minute-elapsed {
			t.Errorf("after %s: got %s/%s and a wait of %s, want the reason %q", elapsed, plan.Report.State, plan.Report.Reason, plan.Wait, want)
		}
	}
}

func TestAReleaseWaitsForTheWorkloadsController(t *testing.T) {
	cases{
		"of a workload that was just made": {
			waiting().open(1).with(func(f *fixture) { f.Workload.Observed = false }),
			decision{Phase: state.Idle, Grant: nothing, Report: fleet.MemberProgressing, Wait: deadline},
		},
	}.run(t)
}
