// Package analysis judges metric gates, for the agent's planner and the hub's alike.
//
// It is pure. A planner asks for a Query, and finds its Result among the
// observations of a later pass, so that no pass ever waits for a source.
package analysis

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
	"github.com/fleetroll/fleetroll/internal/timing"
)

const (
	// LongestWait is the longest that a measurement may take. One that is later than
	// that was never asked for, as when the server was down.
	LongestWait = time.Minute
	// retryDelay keeps one lost measurement of a long interval from using up the deadline.
	retryDelay       = 15 * time.Second
	keptMeasurements = 20
	maxMessageLength = 256
)

// Gate is a metric gate, and a way to measure it.
type Gate struct {
	Spec rollouts.MetricGate
	// Query is shown in status.
	Query string
	// Measure returns the answer to the measurement that fell due at a time, or
	// nil if that has yet to come. It is called only while one is due.
	Measure func(due time.Time) *Result
}

// Input is all that a judgement depends on.
type Input struct {
	Gates  []Gate
	Stored []rollouts.AnalysisStatus
	Step   int32
	// Place says where the gates are measured, if that is no step to the reader.
	Place string
	// DeadlineSeconds is how long a gate may stay inconclusive, or nil for ever.
	DeadlineSeconds *int32
	// Partial is true while some of what is measured is known to be missing. A gate can
	// then fail by its values, but counts no success and uses none of its deadline.
	Partial bool
	Now     time.Time
}

// Verdict is where the gates stand.
type Verdict struct {
	// Statuses are in the order of the gates.
	Statuses []rollouts.AnalysisStatus
	// Waiting says why the step may not be left. It is empty once every gate has passed.
	Waiting string
	// Failure is set once a gate has failed by its values.
	Failure *rollouts.Failure
	// Overdue is set while a gate is inconclusive past the deadline, and SourceDown too if it has had only errors.
	// Neither says anything of the release, so the caller decides what follows.
	Overdue, SourceDown *rollouts.Failure
	// Wait is the time after which the verdict changes by itself, or 0 for never.
	Wait time.Duration
}

// Judge takes in the measurements that have come, and says where that leaves the gates.
func Judge(in Input) Verdict {
	var v Verdict
	var trouble string
	for _, gate := range in.Gates {
		r := resume(gate, in)
		r.measure()
		if in.Partial {
			r.markPartial()
		}
		v.Statuses = append(v.Statuses, r.status)
		v.Failure, v.Overdue = cmp.Or(v.Failure, r.failure()), cmp.Or(v.Overdue, r.overdue())
		if r.hasOnlyErrors() {
			v.SourceDown = cmp.Or(v.SourceDown, r.overdue())
		}
		v.Waiting = cmp.Or(v.Waiting, r.waiting())
		if r.status.Message != "" {
			trouble = cmp.Or(trouble, r.waiting())
		}
		for _, moment := range []time.Time{r.status.NextTime.Time, deadline(r.status, in.DeadlineSeconds)} {
			v.Wait = timing.Sooner(v.Wait, max(0, moment.Sub(in.Now)))
		}
	}
	// A gate in trouble says more than one that only needs time.
	v.Waiting = cmp.Or(trouble, v.Waiting)
	return v
}

// Suspend stops the clocks while there is nothing to measure. The counts stay, but
// no gate passes again without a new measurement.
func Suspend(statuses []rollouts.AnalysisStatus) {
	for i := range statuses {
		status := &statuses[i]
		status.Phase, status.Message, status.NextTime, status.InconclusiveSince = rollouts.AnalysisPending, "", nil, nil
	}
}

// Reset starts the counts anew. Earlier measurements stay on show.
func Reset(statuses []rollouts.AnalysisStatus) {
	Suspend(statuses)
	for i := range statuses {
		statuses[i].Successes, statuses[i].Failures = 0, 0
	}
}

// Retract takes back the good measurements, which knew nothing of pods that are yet to come.
func Retract(statuses []rollouts.AnalysisStatus) {
	for i := range statuses {
		status := &statuses[i]
		status.Successes = 0
		if status.Phase == rollouts.AnalysisPassed {
			status.Phase = rollouts.AnalysisMeasuring
		}
	}
}

// run is one gate in one judgement.
type run struct {
	Gate
	in       Input
	criteria criteria
	status   rollouts.AnalysisStatus
}

func resume(gate Gate, in Input) *run {
	r := &run{Gate: gate, in: in}
	var invalid field.ErrorList
	r.criteria, invalid = parse(gate.Spec, nil)
	if len(invalid) > 0 {
		r.Measure = func(time.Time) *Result { return &Result{Error: invalid.ToAggregate().Error()} }
	}
	hash := fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Appendf(nil, "%+v %s", r.criteria, gate.Query)))
	r.status = rollouts.AnalysisStatus{Name: gate.Spec.Name, Query: gate.Query, Hash: hash}
	if i := slices.IndexFunc(in.Stored, func(s rollouts.AnalysisStatus) bool { return s.Name == gate.Spec.Name }); i >= 0 {
		stored := in.Stored[i].DeepCopy()
		r.status.Measurements = stored.Measurements
		if stored.Hash == hash {
			r.status = *stored
		}
	}
	if r.status.NextTime == nil {
		r.status.Phase, r.status.NextTime = rollouts.AnalysisMeasuring, r.after(r.criteria.initialDelay)
	}
	return r
}

func (r *run) measure() {
	if r.status.Phase == rollouts.AnalysisFailed || r.in.Now.Before(r.status.NextTime.Time) {
		return
	}
	if answer := r.Measure(r.status.NextTime.Time); answer != nil {
		r.record(r.read(*answer))
	} else if r.isOutOfDate() && r.status.Phase == rollouts.AnalysisPassed {
		r.status.Phase = rollouts.AnalysisMeasuring
	}
}

// read passes no answer that has lain unsaved for long, as when the API server was down.
func (r *run) read(answer Result) reading {
	seen := r.criteria.judge(answer)
	if seen.outcome == rollouts.MeasurementGood && !answer.Time.IsZero() && r.in.Now.Sub(answer.Time) > LongestWait {
		return reading{outcome: rollouts.MeasurementError, message: "the answer could not be saved in time, and is too old to count"}
	}
	return seen
}

func (r *run) record(seen reading) {
	s := &r.status
	s.Measurements = append(s.Measurements, rollouts.Measurement{
		Time: metav1.NewTime(r.in.Now.Truncate(time.Second)), Step: r.in.Step, Outcome: seen.outcome, Value: seen.value,
	})
	s.Measurements = s.Measurements[max(0, len(s.Measurements)-keptMeasurements):]
	s.Message = text.Line(seen.message, maxMessageLength)

	if seen.outcome == rollouts.MeasurementNoData || seen.outcome == rollouts.MeasurementError {
		s.Phase, s.NextTime = rollouts.AnalysisInconclusive, r.after(min(r.criteria.interval, retryDelay))
		s.InconclusiveSince = cmp.Or(s.InconclusiveSince, r.after(0))
		return
	}
	s.Phase, s.NextTime, s.InconclusiveSince = rollouts.AnalysisMeasuring, r.after(r.criteria.interval), nil
	switch {
	case seen.outcome == rollouts.MeasurementBad:
		s.Failures++
		if s.Failures > r.criteria.failureLimit {
			s.Phase = rollouts.AnalysisFailed
		}
	case !r.in.Partial:
		s.Successes++
		if s.Successes >= r.criteria.successes {
			s.Phase = rollouts.AnalysisPassed
		}
	}
}

// markPartial keeps a gate from passing, and from using up its deadline, on partial data.
func (r *run) markPartial() {
	r.status.InconclusiveSince = nil
	if r.status.Phase == rollouts.AnalysisPassed {
		r.status.Phase = rollouts.AnalysisMeasuring
	}
}

// isOutOfDate reports whether the last measurement is too old to pass or fail a step.
func (r *run) isOutOfDate() bool {
	return r.in.Now.Sub(r.status.NextTime.Time) > LongestWait
}

// deadline returns when a gate has been inconclusive for too long, or the zero time.
func deadline(status rollouts.AnalysisStatus, seconds *int32) time.Time {
	if status.InconclusiveSince == nil || seconds == nil {
		return time.Time{}
	}
	return status.InconclusiveSince.Add(time.Duration(*seconds) * time.Second)
}

// IsOverdue reports whether a gate has been inconclusive for a whole deadline.
func IsOverdue(status rollouts.AnalysisStatus, deadlineSeconds *int32, now time.Time) bool {
	end := deadline(status, deadlineSeconds)
	return !end.IsZero() && !now.Before(end)
}

func (r *run) place() string { return cmp.Or(r.in.Place, fmt.Sprint("at step ", r.in.Step)) }

func (r *run) failure() *rollouts.Failure {
	s := r.status
	if s.Phase != rollouts.AnalysisFailed {
		return nil
	}
	return &rollouts.Failure{Reason: rollouts.ReasonAnalysisFailed, Message: fmt.Sprintf("analysis %s failed %s: %s", s.Name, r.place(), s.Message)}
}

func (r *run) overdue() *rollouts.Failure {
	s := r.status
	if !IsOverdue(s, r.in.DeadlineSeconds, r.in.Now) || r.isOutOfDate() {
		return nil
	}
	return &rollouts.Failure{
		Reason:  rollouts.ReasonDeadlineExceeded,
		Message: fmt.Sprintf("analysis %s was inconclusive for %ds %s: %s", s.Name, *r.in.DeadlineSeconds, r.place(), s.Message),
	}
}

// hasOnlyErrors looks back to the last value, so that one error after a night with no traffic is no outage.
func (r *run) hasOnlyErrors() bool {
	for _, measurement := range slices.Backward(r.status.Measurements) {
		if measurement.Outcome != rollouts.MeasurementError {
			return measurement.Outcome != rollouts.MeasurementNoData
		}
	}
	return true
}

func (r *run) waiting() string {
	switch s := r.status; {
	case s.Phase == rollouts.AnalysisPassed:
		return ""
	case s.Phase == rollouts.AnalysisInconclusive:
		return fmt.Sprintf("analysis %s is inconclusive: %s", s.Name, s.Message)
	case s.Message != "":
		return fmt.Sprintf("analysis %s has had %s, and tolerates %d: %s", s.Name, text.Count(int(s.Failures), "bad measurement"), r.criteria.failureLimit, s.Message)
	case s.Successes >= r.criteria.successes:
		return fmt.Sprintf("analysis %s needs a fresh measurement", s.Name)
	default:
		return fmt.Sprintf("analysis %s has %d of %s", s.Name, s.Successes, text.Count(int(r.criteria.successes), "good measurement"))
	}
}

// after returns a time from now, as precisely as it is stored.
func (r *run) after(delay time.Duration) *metav1.MicroTime {
	return timing.MicroStamp(r.in.Now.Add(delay))
}
