package simulation

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// zeroFields matches what %+v prints for fields that are not set.
var zeroFields = regexp.MustCompile(`\b[A-Z]\w+:(false|0)?[ }]|[{}]`)

// digests matches what may be a template's digest.
var digests = regexp.MustCompile(`\b[b-z2-9]{10}\b`)

// transcript is a history as people read it.
type transcript struct {
	strings.Builder
	// isBrief leaves out the messages between the controllers, what repeats a writer's
	// last line, and each status that is replaced before anything has to wait.
	isBrief bool
	last    map[string]string
	// statuses are the latest, by writer.
	statuses map[string]func()
}

// tell adds a line to the transcript.
func (w *world) tell(actor, format string, args ...any) {
	if w.transcript != nil {
		fmt.Fprintf(w.transcript, "%7s %-10s %s\n", w.now.Sub(epoch).Round(time.Second), actor, digests.ReplaceAllStringFunc(fmt.Sprintf(format, args...), templateOf))
	}
}

// show adds a write to the transcript.
func (w *world) show(actor string, k *kind, value any) {
	t := w.transcript
	if w.writer = actor; t == nil {
		return
	}
	line := describe(value)
	about, _, _ := strings.Cut(actor, "/")
	tellNews := func() {
		if t.last[about+k.name] != line {
			t.last[about+k.name] = line
			w.tell(actor, "%s %s", k.name, line)
		}
	}
	switch {
	case !t.isBrief:
		w.tell(actor, "%s %s", k.name, line)
	case k == w.hub.assignments, k.name == "state", k.name == "Rollout" && strings.HasSuffix(actor, "/link"):
	case strings.HasSuffix(k.name, "Rollout"):
		t.statuses[actor] = tellNews
	default:
		tellNews()
	}
}

func (t *transcript) tellStatuses() {
	for _, writer := range slices.Sorted(maps.Keys(t.statuses)) {
		t.statuses[writer]()
	}
}

func (w *world) describeSpec(spec *fleet.FleetRolloutSpec) {
	w.tell("person", "creates a FleetRollout: %s, deadline %ds, onFailure %s, onMissingWorkload %s",
		describeStrategy(&spec.Rollout), spec.ProgressDeadlineSeconds, spec.OnFailure, spec.OnMissingWorkload)
	tellGate := func(gate rollouts.MetricGate) {
		w.tell("person", "adds gate %s: every %s, successes %d, failureLimit %d", gate.Name, gate.Interval, gate.Successes, gate.FailureLimit)
	}
	for _, gate := range spec.Rollout.Analysis {
		tellGate(gate.MetricGate)
	}
	for _, gate := range spec.Analysis {
		tellGate(gate.MetricGate)
	}
	for _, wave := range spec.Waves {
		w.tell("person", "adds wave %s", words(wave.Name, field("steps", describeSteps(wave.Steps)), field("pause", describePause(wave.Pause)), list("windows", wave.Windows),
			field("concurrent", wave.MaxConcurrent), field("failed", wave.MaxFailed), field("unreachable", wave.MaxUnreachable)))
	}
}

func describe(value any) string {
	switch v := value.(type) {
	case *fleet.FleetRollout:
		if v != nil {
			return fmt.Sprintf("%s/%s: %s", v.Status.Phase, v.Status.Reason, v.Status.Message)
		}
	case *fleet.Plan:
		if v != nil {
			return words(v.Spec.Attempt, v.Spec.Release.ID, v.Spec.Release.Images[container], field("change", v.Spec.Change), list("undoes", v.Spec.Undoes),
				describeWaves(v.Spec.Waves), list("late", v.Status.Latecomers), describeAnalysis(v.Status.Analysis), v.Status.Outcome)
		}
	case *fleet.GateSpec:
		if v != nil {
			return words(v.Attempt, v.Direction, fmt.Sprintf("group=%d step=%d serial=%d", v.Group, v.Step, v.Serial),
				field("paused", v.Paused), field("held", fmt.Sprintf("%x", v.Held)), field("catchUp", v.CatchUp), field("sampling", v.Sampling != nil))
		}
	case *fleet.Assignment:
		if v != nil {
			return describeAssignment(v)
		}
	case *localRollout:
		if v != nil {
			return describeRollout(v)
		}
	case *state.Target:
		if v != nil {
			return zeroFields.ReplaceAllString(fmt.Sprintf("%+v ", *v), "")
		}
	case fmt.Stringer:
		return v.String()
	}
	return "is gone"
}

func describeAnalysis(record *fleet.AnalysisRecord) string {
	if record == nil || len(record.Gates) == 0 {
		return ""
	}
	gate := record.Gates[0]
	return words(gate.Name, gate.Phase, field("good", gate.Successes), field("bad", gate.Failures))
}

func describeWaves(waves []fleet.PlannedWave) string {
	var described []any
	for _, wave := range waves {
		described = append(described, wave.Name)
		for _, group := range wave.Groups {
			described = append(described, group.Members)
		}
	}
	return words(described...)
}

func describeAssignment(a *fleet.Assignment) string {
	spec, status := a.Spec, a.Status
	if status.ObservedGeneration != a.Generation {
		return words(a.Namespace, field("attempt", spec.Attempt), field("withdrawn", spec.Withdrawn), field("suspended", spec.Suspended), fmt.Sprint("history=", spec.History))
	}
	return words(a.Namespace, "reports", status.Attempt, status.State, status.Reason, field("change", status.Change), field("step", status.Step), field("armed", status.Armed),
		field("failure", status.Failure), status.Message)
}

func describeRollout(r *localRollout) string {
	if r.byLink {
		return words(r.template, fmt.Sprintf("grant=%v", *r.Spec.Grant), field("paused", r.Spec.Strategy.Paused),
			field("deleted", !r.DeletionTimestamp.IsZero()))
	}
	release := r.Status.Release()
	return words(r.Status.Phase, release.Attempt, release.CurrentStepState, r.Status.Message)
}

func describeStrategy(spec *rollouts.RolloutSpec) string {
	progression := spec.Strategy.Progression()
	return words(spec.Style(), field("routed", len(progression.TrafficRoutings) > 0), "steps", describeSteps(progression.Steps))
}

func describeSteps(steps []rollouts.Step) string {
	var described []any
	for _, step := range steps {
		described = append(described, step.Replicas)
		if step.Traffic != nil {
			described = append(described, "traffic="+*step.Traffic)
		}
		described = append(described, describePause(&step.Pause))
	}
	return words(described...)
}

func describePause(pause *rollouts.Pause) string {
	switch {
	case pause == nil:
		return ""
	case pause.Duration == nil:
		return "(approval)"
	default:
		return fmt.Sprintf("(%ds)", *pause.Duration)
	}
}

// field returns name=value, or nothing for a zero value.
func field[T comparable](name string, value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprint(name, "=", value)
}

// list returns name=values, or nothing if there are none.
func list[T any](name string, values []T) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprint(name, "=", values)
}

func words(values ...any) string {
	return strings.Join(strings.Fields(fmt.Sprintln(values...)), " ")
}
