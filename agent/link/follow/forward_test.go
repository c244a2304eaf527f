package follow

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestBeginning(t *testing.T) {
	begins := func(record Record) decision {
		return decision{Grant: upTo(1), Record: record, Write: &Write{Revision: "v2", Attempt: "try"}, State: fleet.MemberProgressing, Step: 1}
	}
	cases{
		"a later wave is untouched":             {waiting(), decision{Grant: nothing, Record: clean, State: fleet.MemberIdle}},
		"an open step is granted and written":   {waiting().open(1), begins(granted)},
		"a crash between the two loses nothing": {waiting().open(1).remembers(granted), begins(granted)},
		"the serial that was acted on is kept": {
			waiting().open(1).with(func(f *fixture) { f.Gate.Serial = 9 }), begins(granted.with(func(r *Record) { r.Serial = 9 })),
		},
		"a held member stays out": {
			waiting().open(1).with(func(f *fixture) { f.Gate.Hold(3) }), decision{Grant: nothing, Record: clean, State: fleet.MemberIdle},
		},
		"an unknown container blocks before any step is open": {
			waiting().with(func(f *fixture) { f.Assignment.Spec.Release.Images["ap"] = "v2" }),
			decision{Grant: nothing, Record: clean, State: fleet.MemberBlocked, Message: "Deployment web has no container named ap, only app"},
		},
		"another writer's held template is put aside": {waiting().open(1).holds("v7", "v1", ""), begins(granted.with(displaced("v7")))},
		"also if the hold dates from an earlier attempt": {
			waiting().open(1).holds("v7", "v1", "earlier"), begins(granted.with(displaced("v7"))),
		},
		"and is remembered until the release is written": {
			waiting().open(1).remembers(granted.with(displaced("v7"))), begins(granted.with(displaced("v7"))),
		},
		"but not if it is the release": {
			waiting().open(1).holds("v2", "v1", ""), decision{Grant: upTo(1), Record: granted, State: fleet.MemberProgressing, Step: 1},
		},
	}.run(t)
}

func TestSteps(t *testing.T) {
	unanswered := decision{Grant: upTo(1), Record: written, State: fleet.MemberProgressing, Step: 1, Wait: deadline}
	cases{
		"ready is what the engine has echoed": {inFlight(), decision{Grant: upTo(1), Record: written, State: fleet.MemberReady, Step: 1}},
		"the next step is passed on":          {inFlight().open(2), decision{Grant: upTo(2), Record: written, State: fleet.MemberReady, Step: 1}},
		"not an echo of an older spec":        {inFlight().with(func(f *fixture) { f.Rollout.Generation++ }), unanswered},
		"not an echo of another attempt":      {inFlight().with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Attempt = "earlier" }), unanswered},
		"not an echo of another template":     {inFlight().with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Revision = "v7" }), unanswered},
		"done is all pods updated and available": {
			promoted().remembers(written), decision{Grant: nothing, Record: finished, State: fleet.MemberDone, Step: promotion},
		},
		"a release that the fleet keeps becomes the baseline": {
			promoted().ended(fleet.OutcomeCompleted),
			decision{
				Grant: nothing, State: fleet.MemberDone, Step: promotion,
				Record: kept,
			},
		},
	}.run(t)
}

func TestFailures(t *testing.T) {
	fails := func(record Record, step int32, why string) decision {
		return decision{Grant: abort, Record: record.with(failure(why)), State: fleet.MemberFailed, Step: step, Message: why}
	}
	slow := func() *fixture { return inFlight().echoes(1, rollouts.StepUpgrade) }
	const tooFew = "Deployment web has too few available pods"

	cases{
		"the engine's failure is the member's": {
			inFlight().with(func(f *fixture) { f.Rollout.Status.CanaryStatus.Failure = &rollouts.Failure{Message: "pods crash"} }),
			fails(written, 0, "pods crash"),
		},
		"another writer's change is not fought over": {
			inFlight().holds("v7", "v1", "try").remembers(written.with(displaced("v6"))),
			fails(written, 0, `another writer changed the template of Deployment web (container app has image "v7")`),
		},
		"a template that cannot be written has until the deadline too": {
			waiting().open(1).remembers(granted).with(func(f *fixture) { f.Fault = "denied" }).waited(deadline),
			decision{
				Grant: abort, Record: granted.with(failure("the release did not begin within 10m0s (denied)")), State: fleet.MemberFailed, Step: 1, Message: "denied",
			},
		},
		"and so has a Rollout that never holds changes": {
			waiting().open(1).with(func(f *fixture) { f.Rollout.Status = rollouts.RolloutStatus{Message: "no webhook"} }).waited(deadline),
			fails(granted, 1, "the release did not begin within 10m0s (no webhook)"),
		},
		"a step has until its deadline": {
			slow().waited(deadline - time.Second), decision{Grant: upTo(1), Record: written, State: fleet.MemberProgressing, Step: 1, Wait: time.Second},
		},
		"and fails then, though the hub has heard nothing": {slow().waited(deadline), fails(written, 1, "step 1 was not ready within 10m0s")},
		"a wait that has ended does not count, though the hub still shows it": {
			slow().with(func(f *fixture) { f.Assignment.Status = f.decide().Report }).
				echoes(1, rollouts.StepPaused).waited(time.Hour).echoes(1, rollouts.StepUpgrade),
			decision{Grant: upTo(1), Record: written, State: fleet.MemberProgressing, Step: 1, Wait: deadline},
		},
		"each step has a deadline of its own": {
			slow().waited(deadline).open(2).echoes(2, rollouts.StepUpgrade),
			decision{Grant: upTo(2), Record: written, State: fleet.MemberProgressing, Step: 2, Wait: deadline},
		},
		"a member that has the template already, but never its pods, fails too": {
			waiting().open(1).remembers(written).runs("v2").ailing().waited(deadline),
			fails(written, promotion, "step 3 was not ready within 10m0s (not all pods are updated and available)"),
		},
		"a finished member that ails is no longer done": {
			promoted().ailing(),
			decision{Grant: nothing, Record: finished, State: fleet.MemberProgressing, Step: promotion, Message: tooFew, Wait: deadline},
		},
		"and fails at its deadline": {promoted().ailing().waited(deadline), fails(finished, promotion, tooFew+" for 10m0s after the release")},
		"or at once in a crash loop": {
			promoted().ailing().with(func(f *fixture) { f.Crashes.Loop = "pods crash" }), fails(finished, promotion, "pods crash"),
		},
	}.run(t)
}

func TestOnlyACrashRestartsAWavesPause(t *testing.T) {
	for crashed, want := range map[bool]fleet.MemberReason{true: fleet.MemberPauseRestarted, false: ""} {
		if got := promoted().ailing().with(func(f *fixture) { f.Crashes.Any = crashed }).decide().Report.Reason; got != want {
			t.Errorf("with a crash %t: got the reason %q, want %q", crashed, got, want)
		}
	}
}

func TestAnInterruptedPause(t *testing.T) {
	for elapsed, want := range map[time.Duration]fleet.MemberReason{59 * time.Second: fleet.MemberPauseRestarted, time.Minute: ""} {
		f := inFlight()
		f.Rollout.Spec.Strategy.Canary.Steps[0].Pause.Duration = new(int32(60))
		release := f.Rollout.Status.CanaryStatus
		release.InterruptedSince, release.LastUpdateTime = new(metav1.NewTime(start.Add(-time.Hour))), new(metav1.NewTime(start))
		plan := f.waited(elapsed).decide()
		if plan.Report.State != fleet.MemberReady || plan.Report.Reason != want || plan.Wait != time.Minute-elapsed {
			t.Errorf("after %s: got %s/%s and a wait of %s, want the reason %q", elapsed, plan.Report.State, plan.Report.Reason, plan.Wait, want)
		}
	}
}
