package progress

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

const stableRevision = "v1"

var start = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// world is a toy cluster with one workload, one Service and one gateway. It moves
// one pod at a time, and never below the number of ready pods that is wanted.
type world struct {
	rollout           *rollouts.Rollout
	now, watchedSince time.Time
	traits            workload.Traits
	plugin            *workload.PluginState

	replicas int32
	// template is the workload's revision, and stable the one before the hold.
	template, stable string
	held             bool
	// isApplied says how templates are written, and deferred is the one that is kept out.
	isApplied bool
	deferred  string
	pods      []*toyPod
	made      int
	// broken is the revision whose pods never turn ready.
	broken           string
	isControllerDown bool
	unsteppable      string
	// missingRefs are those of the stable revision.
	missingRefs workload.MissingRefs

	// written is in the API, and served is what the gateway has caught up with.
	written, served rollouts.TrafficStatus
	writtenAt       time.Time
	unusable        string
	// settings lists what has been written.
	settings      []string
	podsAtPin     map[string]int
	routesPending string

	results analysis.Results
	plan    Plan
}

// fataler is what the tests of both testing and rapid have.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

type toyPod struct {
	workload.Pod
	revision string
}

func newWorld(t fataler, replicas int32, spec string) *world {
	t.Helper()
	w := &world{now: start, replicas: replicas, template: stableRevision, stable: stableRevision, broken: "broken", rollout: &rollouts.Rollout{}}
	w.rollout.Generation = 1
	w.rollout.Spec.WorkloadRef = rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	w.edit(t, spec)
	w.traits = workload.Traits{RevisionLabel: "hash", KeepsOneOldPod: true, KeepsOld: w.rollout.Spec.Style() == rollouts.StyleBlueGreen}
	w.settle(t)
	return w
}

func (w *world) edit(t fataler, spec string) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(spec), &w.rollout.Spec); err != nil {
		t.Fatalf("reading the spec: %v", err)
	}
	w.rollout.Generation++
}

// write changes the template as the webhook would let it.
func (w *world) write(revision string) {
	if revision == w.deferred {
		return
	}
	w.deferred = ""
	if revision != w.template && !w.held {
		w.held, w.stable = true, w.template
	}
	w.template = revision
}

// setRelease writes to the sub-status, as a client does.
func (w *world) setRelease(edit func(*rollouts.ReleaseStatus)) {
	if status := w.rollout.Status; status.CanaryStatus != nil {
		edit(&status.CanaryStatus.ReleaseStatus)
	} else {
		edit(&status.BlueGreenStatus.ReleaseStatus)
	}
}

func (w *world) approve() {
	w.setRelease(func(release *rollouts.ReleaseStatus) { release.CurrentStepState = rollouts.StepReady })
}

func (w *world) request(annotation string) {
	metav1.SetMetaDataAnnotation(&w.rollout.ObjectMeta, annotation, w.rollout.Status.Release().Revision)
}

func (w *world) count(revision string) (all, ready int32) {
	for _, pod := range w.pods {
		if revision == "" || pod.revision == revision {
			if all++; pod.Ready {
				ready++
			}
		}
	}
	return all, ready
}

func (w *world) observe() Input {
	total, ready := w.count("")
	updated, updatedReady := w.count(w.template)
	state := workload.State{Found: true, Template: w.template, Deferred: w.deferred, Summary: workload.Summary{
		Replicas: w.replicas, Revision: w.template, Observed: !w.isControllerDown, AllUpdated: total == w.replicas && total-updated == 0,
	}}
	stable := w.template
	if w.held {
		stable, state.Hold = w.stable, &workload.Hold{Style: w.rollout.Spec.Style(), From: w.stable, Applied: w.isApplied}
		state.MissingRefs = w.missingRefs
	}
	stablePods, stableReady := w.count(stable)
	state.Progress = workload.Progress{
		Traits: w.traits, Unsteppable: w.unsteppable, StableHash: stable, UpdatedHash: w.template, Reverted: w.held && stable == w.template,
		Updated: updated, UpdatedReady: updatedReady, UpdatedAvailable: updatedReady, StableReady: stableReady,
		Outdated: total - updated, Abandoned: total - updated,
	}
	state.Plugin = w.plugin
	if stable != w.template {
		state.Abandoned -= stablePods
	}
	for _, pod := range w.pods {
		if pod.revision == w.template {
			state.UpdatedPods = append(state.UpdatedPods, pod.Pod)
		}
	}
	if ready < total {
		state.Blocker = "a pod is not ready"
	}

	network := workload.Network{Unusable: w.unusable, Routes: w.routesPending}
	if _, ready := w.count(w.written.Canary); ready == 0 {
		network.CanaryIdle = "the canary Service has no ready endpoint"
	}
	return Input{Rollout: w.rollout, Workload: state, Network: network, Results: w.results, WatchedSince: w.watchedSince, Now: w.now}
}

// reconcile makes one pass, as the engine does.
func (w *world) reconcile() {
	w.plan = Decide(w.observe())
	w.rollout.Status = w.plan.Status
	delete(w.rollout.Annotations, rollouts.AbortAnnotation)
	delete(w.rollout.Annotations, rollouts.RetryAnnotation)

	var wanted rollouts.TrafficStatus
	if t := w.plan.Status.Traffic; t != nil {
		wanted = rollouts.TrafficStatus{Pin: t.Pin, Canary: t.Canary, Split: t.Split}
	}
	if describe(wanted) != describe(w.written) {
		if w.written.Pin == "" && wanted.Pin != "" {
			w.podsAtPin = w.census()
		}
		w.written, w.writtenAt = wanted, w.now
		w.settings = append(w.settings, describe(wanted))
	}
	for _, label := range w.plan.Labels {
		for _, pod := range w.pods {
			if pod.Name == label.Pod {
				pod.label(label.Labels)
			}
		}
	}
	switch {
	case w.plan.HandBack != nil:
		w.held = false
	case w.plan.Defer:
		w.deferred, w.template = w.template, w.stable
	case w.plan.Undefer:
		w.deferred, w.template, w.held = "", w.deferred, true
	case w.plan.Ensure != nil:
		w.ensure(*w.plan.Ensure)
	}
}

func (p *toyPod) label(labels map[string]string) {
	if id, exempt := labels[rollouts.NoNeedUpdateLabel]; exempt {
		p.ExemptFrom = id
		return
	}
	p.RolloutID = labels[rollouts.RolloutIDKey]
	_, _ = fmt.Sscan(labels[rollouts.BatchIDLabel], &p.Batch)
}

func (w *world) ensure(target workload.Target) {
	goals := map[string]int32{}
	total, _ := w.count("")
	updated, _ := w.count(w.template)
	stable, _ := w.count(w.stable)
	abandoned := total - updated - stable
	switch {
	case w.stable == w.template && target.Drain:
		target.Updated = w.replicas
	case w.stable == w.template:
		// A rollback in batches: what is not reverted stays as it is.
		for _, pod := range w.pods {
			goals[pod.revision] = w.replicas - target.Updated
		}
	case w.traits.KeepsOld && !target.Promote:
		goals[w.stable] = w.replicas
		for _, pod := range w.pods {
			if pod.revision != w.stable && !target.Drain {
				goals[pod.revision] = abandoned
			}
		}
	default:
		goals[w.stable] = w.replicas - target.Updated
	}
	goals[w.template] = target.Updated
	w.move(goals)
}

// move adds one missing pod, and removes one surplus pod if that leaves enough ready.
func (w *world) move(goals map[string]int32) {
	for _, revision := range []string{w.template, w.stable} {
		if all, _ := w.count(revision); all < goals[revision] {
			w.made++
			name := fmt.Sprint("pod-", w.made)
			w.pods = append(w.pods, &toyPod{revision: revision, Pod: workload.Pod{Name: name, UID: types.UID(name), Created: w.now}})
			break
		}
	}
	_, ready := w.count("")
	for _, takeReady := range []bool{false, true} {
		for i, pod := range w.pods {
			if all, _ := w.count(pod.revision); all > goals[pod.revision] && pod.Ready == takeReady && (!takeReady || ready > w.replicas) {
				w.pods = append(w.pods[:i], w.pods[i+1:]...)
				return
			}
		}
	}
}

// runControllers lets pods turn ready, and the stock controller move an unheld workload.
func (w *world) runControllers() {
	for _, pod := range w.pods {
		pod.Ready = pod.revision != w.broken
	}
	if !w.held {
		w.move(map[string]int32{w.template: w.replicas})
	}
}

// gatewayLag is just short of the default grace period.
const gatewayLag = 2900 * time.Millisecond

func (w *world) pass(duration time.Duration) {
	if w.now = w.now.Add(duration); w.now.Sub(w.writtenAt) >= gatewayLag {
		w.served = w.written
	}
}

// settle runs everything until nothing changes without a long wait or a person.
func (w *world) settle(t fataler) {
	t.Helper()
	for range 500 {
		before := w.snapshot()
		w.reconcile()
		w.runControllers()
		if w.snapshot() != before {
			continue
		}
		if w.plan.Wait == 0 || w.plan.Wait > 3*time.Second {
			return
		}
		w.pass(w.plan.Wait)
	}
	t.Fatalf("it never settles: %s", w.snapshot())
}

func (w *world) snapshot() string {
	status, _ := yaml.Marshal(w.rollout.Status)
	return fmt.Sprint(w.census(), w.held, w.made, len(w.plan.Labels), string(status))
}

func (w *world) census() map[string]int {
	census := map[string]int{}
	for _, pod := range w.pods {
		if pod.Ready {
			census[pod.revision]++
		} else {
			census[pod.revision+" unready"]++
		}
	}
	return census
}

// describe gives a setting of the network in a few words.
func describe(t rollouts.TrafficStatus) string {
	var words string
	if t.Pin != "" {
		words += " pin " + t.Pin
	}
	if t.Canary != "" {
		words += " canary " + t.Canary
	}
	switch {
	case t.Split == nil:
	case len(t.Split.Matches) > 0:
		words += " matches"
	case t.Split.Weight != nil:
		words += fmt.Sprintf(" %d%%", *t.Split.Weight)
	}
	if words == "" {
		return "untouched"
	}
	return words[1:]
}
