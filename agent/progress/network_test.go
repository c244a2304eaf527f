package progress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func routed(strategy, steps string) string {
	return fmt.Sprintf("strategy: {%s: {trafficRoutings: [{service: web, gateway: {httpRouteName: web}}], steps: [%s]}}\n", strategy, steps)
}

func remove(_ *testing.T, w *world) {
	w.rollout.DeletionTimestamp = new(metav1.NewTime(w.now))
}

// expectAtPin checks the pods at the moment when the last pin was set.
func expectAtPin(want pods) action {
	return func(t *testing.T, w *world) {
		t.Helper()
		if diff := cmp.Diff(want, w.podsAtPin); diff != "" {
			t.Errorf("pods at the pin (-want +got):\n%s", diff)
		}
	}
}

// hurry acts and makes one pass, so that the next action finds the network in mid-change.
func hurry(first, second action) action {
	return func(t *testing.T, w *world) {
		t.Helper()
		first(t, w)
		w.reconcile()
		second(t, w)
	}
}

func TestChangesOfMindWhileTheNetworkIsGivenBack(t *testing.T) {
	const weight = "{replicas: 1, traffic: 20%}"
	for name, tc := range map[string]struct {
		strategy string
		action   action
		want     pods
	}{
		"an abort after the last approval":         {"canary", hurry(approve, request(rollouts.AbortAnnotation)), pods{"v1": 4}},
		"a new revision after a blue-green revert": {"blueGreen", hurry(write("v1"), write("v3")), pods{"v1": 4, "v3": 1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 4, routed(tc.strategy, weight))
			w.write("v2")
			w.settle(t)
			tc.action(t, w)
			w.settle(t)
			if diff := cmp.Diff(tc.want, w.census()); diff != "" {
				t.Errorf("%s (-want +got):\n%s", w.rollout.Status.Message, diff)
			}
		})
	}
}

func TestCanaryServiceOutlastsARouteThatIsNotRestored(t *testing.T) {
	w := newWorld(t, 4, routed("canary", "{replicas: 1, traffic: 20%}"))
	w.write("v2")
	w.settle(t)
	w.routesPending = "waiting for the gateway"
	hurry(request(rollouts.AbortAnnotation), remove)(t, w)
	w.settle(t)
	if got := describe(w.written); got != "canary v2" || !w.held {
		t.Errorf("the network is at %q, and held is %t: %s", got, w.held, w.rollout.Status.Message)
	}
}

func TestAPausedWorkloadThatShrinksIsUnpinnedFirst(t *testing.T) {
	w := newWorld(t, 4, routed("canary", "{replicas: 1}, {replicas: 2, traffic: 50%}"))
	w.write("v2")
	w.settle(t)
	hurry(approve, edit("strategy: {paused: true}"))(t, w)
	w.settle(t)
	if got := describe(w.served); got != "pin v1" {
		t.Fatalf("the network is at %q", got)
	}
	w.replicas = 1
	for range 20 {
		w.reconcile()
		w.checkRequests(t)
		w.pass(time.Second)
	}
	if diff := cmp.Diff(pods{"v2": 1}, w.census()); diff != "" {
		t.Errorf("pods (-want +got):\n%s", diff)
	}
}

func TestARevertToAnotherRevisionThanThePinnedOneIsUnpinnedFirst(t *testing.T) {
	w := newWorld(t, 4, routed("canary", "{replicas: 1, traffic: 20%}"))
	w.write("v2")
	w.settle(t)
	// The hold began while v0 was replacing v1, and that has a ready pod by now.
	w.pods = append(w.pods, &toyPod{revision: "v0", Pod: w.pods[0].Pod})
	w.template, w.stable = "v0", "v0"
	for range 20 {
		if w.reconcile(); !w.held && w.served.Pin != "" {
			t.Fatalf("it is handed back with the network at %q", describe(w.served))
		}
		w.pass(time.Second)
	}
	if w.held {
		t.Errorf("it is still held: %s", w.rollout.Status.Message)
	}
}

func TestARevertStaysHeldWhileTheServiceIsNarrowed(t *testing.T) {
	w := newWorld(t, 4, routed("canary", "{replicas: 1, traffic: 20%}"))
	w.write("v2")
	w.settle(t)
	w.write("v1")
	for range 20 {
		if w.reconcile(); !w.held && w.served.Pin != "" {
			t.Fatalf("it is handed back with the network at %q", describe(w.served))
		}
		if newPods, _ := w.count("v2"); newPods > 0 && w.written.Pin == "" {
			t.Fatal("the new pods get the stable Service's requests")
		}
		w.runControllers()
		w.pass(time.Second)
	}
	if w.held {
		t.Errorf("it is still held: %s", w.rollout.Status.Message)
	}
}

func TestOrderOfNetworkChanges(t *testing.T) {
	const weight = "{replicas: 1, traffic: 20%}"
	toWeight := []string{"pin v1", "pin v1 canary v2", "pin v1 canary v2 20%"}
	forward := []string{"canary v2 20%", "canary v2", "untouched"}
	back := []string{"pin v1 canary v2", "canary v2", "untouched"}
	v2 := write("v2")

	for name, tc := range map[string]struct {
		spec    string
		actions []action
		want    [][]string
	}{
		"success unpins first":           {routed("canary", weight), []action{v2, approve}, [][]string{toWeight, forward}},
		"so does disabling":              {routed("canary", weight), []action{v2, edit("disabled: true")}, [][]string{toWeight, forward}},
		"and deleting with a release":    {routed("canary", weight) + "onDelete: Release", []action{v2, remove}, [][]string{toWeight, forward}},
		"and a step with no traffic":     {routed("canary", weight+", {replicas: 2}"), []action{v2, approve}, [][]string{toWeight, forward}},
		"and a step that replaces all":   {routed("canary", weight+", {replicas: 4, traffic: 50%}"), []action{v2, approve}, [][]string{toWeight, forward}},
		"a revert restores routes first": {routed("canary", weight), []action{v2, write("v1")}, [][]string{toWeight, back}},
		"so does an abort":               {routed("canary", weight), []action{v2, request(rollouts.AbortAnnotation)}, [][]string{toWeight, back}},
		"and deleting":                   {routed("canary", weight), []action{v2, remove}, [][]string{toWeight, back}},
		"a first step that replaces all touches nothing": {
			routed("canary", "{replicas: 4, traffic: 20%}"), []action{v2, approve}, nil,
		},
		"a later step changes only the routes": {
			routed("canary", "{replicas: 1, matches: [{path: {value: /}}]}, {replicas: 2, traffic: 50%}"),
			[]action{v2, approve},
			[][]string{{"pin v1", "pin v1 canary v2", "pin v1 canary v2 matches", "pin v1 canary v2 50%"}},
		},
		"a third revision keeps the pin": {
			routed("canary", weight),
			[]action{v2, write("v3")},
			[][]string{toWeight, {"pin v1 canary v2", "pin v1", "pin v1 canary v3", "pin v1 canary v3 20%"}},
		},
		"a third revision sets no pin before the stable pods are back": {
			routed("canary", weight+", {replicas: 3}"),
			[]action{v2, approve, write("v3"), expectAtPin(pods{"v1": 4})},
			[][]string{toWeight, forward, {"pin v1", "pin v1 canary v3", "pin v1 canary v3 20%"}},
		},
		"no pin is set to pods that are not ready": {
			routed("canary", weight), []action{breaks("v1"), v2}, nil,
		},
		"requests leave new pods that stop being ready": {
			routed("canary", weight), []action{v2, breaks("v2")}, [][]string{toWeight, {"pin v1 canary v2"}},
		},
		"blue-green moves all requests before the old pods go": {
			routed("blueGreen", weight),
			[]action{v2, approve},
			[][]string{toWeight, {"pin v1 canary v2 100%", "canary v2 100%", "canary v2", "untouched"}},
		},
		"with no canary Service only the routes change": {
			routed("canary", weight), []action{edit("strategy: {canary: {disableGenerateCanaryService: true}}"), v2, approve}, [][]string{{"20%", "untouched"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 4, tc.spec)
			for _, act := range tc.actions {
				act(t, w)
				w.settle(t)
			}
			var want []string
			for _, settings := range tc.want {
				want = append(want, settings...)
			}
			if diff := cmp.Diff(want, w.settings); diff != "" {
				t.Errorf("%s (-want +got):\n%s", w.rollout.Status.Message, diff)
			}
		})
	}
}

func TestUnusableRoutingHoldsTheFirstPod(t *testing.T) {
	w := newWorld(t, 4, routed("canary", "{replicas: 1}, {replicas: 2, traffic: 50%}"))
	w.unusable = "no rule of HTTPRoute web points at Service web"
	w.write("v2")
	w.settle(t)

	status := &w.rollout.Status
	got := []any{status.Message, status.Condition(rollouts.ConditionProgressing).Reason, status.Condition(rollouts.ConditionStalled).Reason, w.census()}
	want := []any{"step 1 of 2 cannot begin: " + w.unusable, rollouts.ReasonInitializing, rollouts.ReasonUnusableRouting, pods{"v1": 4}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// TestNoRequestFails plays releases in random order behind a gateway that is
// almost a whole grace period late.
func TestNoRequestFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		strategy := rapid.SampledFrom([]string{"canary", "blueGreen"}).Draw(t, "strategy")
		var steps []string
		for i, size := 0, 0; i < rapid.IntRange(1, 3).Draw(t, "steps"); i++ {
			size += rapid.IntRange(1, 2).Draw(t, "more pods")
			share := rapid.SampledFrom([]string{"", ", traffic: 20%", ", traffic: 100%", ", matches: [{path: {value: /}}]"}).Draw(t, "share")
			steps = append(steps, fmt.Sprintf("{replicas: %d%s}", size, share))
		}
		w := newWorld(t, rapid.Int32Range(1, 4).Draw(t, "replicas"), routed(strategy, strings.Join(steps, ",")))
		w.write("v2")

		for range 60 {
			switch rapid.IntRange(0, 19).Draw(t, "person") {
			case 0:
				if w.held {
					w.write(rapid.SampledFrom([]string{w.stable, "v2", "v3", "broken"}).Draw(t, "revision"))
				}
			case 1:
				w.request(rapid.SampledFrom([]string{rollouts.AbortAnnotation, rollouts.RetryAnnotation}).Draw(t, "request"))
			case 2:
				w.setRelease(func(release *rollouts.ReleaseStatus) { release.NextStepIndex = rapid.Int32Range(1, 3).Draw(t, "jump") })
			case 3:
				w.replicas = rapid.Int32Range(1, 4).Draw(t, "scale")
			case 4:
				w.rollout.Spec.Strategy.Paused = !w.rollout.Spec.Strategy.Paused
			case 5, 6, 7, 8, 9, 10:
				if w.rollout.Status.CurrentStepState == rollouts.StepPaused {
					w.approve()
				}
			}
			w.reconcile()
			w.checkRequests(t)
			if rapid.Bool().Draw(t, "pods turn ready") {
				w.runControllers()
				w.checkRequests(t)
			}
			w.pass(rapid.SampledFrom([]time.Duration{0, time.Second, 3 * time.Second}).Draw(t, "time"))
		}

		if w.rollout.Spec.Strategy.Paused = false; w.held {
			w.write(w.stable)
		}
		w.settle(t)
		if status := w.rollout.Status; status.Phase != rollouts.PhaseHealthy || status.Traffic != nil || describe(w.written) != "untouched" {
			t.Fatalf("the revert does not end: %s", w.snapshot())
		}
	})
}

// checkRequests fails if any request could find no ready pod, under what the
// gateway serves now or what it will serve next.
func (w *world) checkRequests(t fataler) {
	for _, routes := range []rollouts.TrafficStatus{w.served, w.written} {
		for _, services := range []rollouts.TrafficStatus{w.served, w.written} {
			_, stable := w.count(services.Pin)
			_, canary := w.count(services.Canary)
			allToCanary := routes.Split != nil && routes.Split.Weight != nil && *routes.Split.Weight == 100
			if stable == 0 && !allToCanary || routes.Split != nil && (services.Canary == "" || canary == 0) {
				t.Fatalf("a request fails with routes %q and Services %q, after %q: %s", describe(routes), describe(services), w.settings, w.snapshot())
			}
		}
	}
}
