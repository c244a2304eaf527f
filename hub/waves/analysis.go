package waves

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/text"
	"github.com/fleetroll/fleetroll/internal/timing"
)

const (
	// maxStoredQuery keeps a Plan small, although a query may list a thousand clusters.
	maxStoredQuery = 1024
	// maxCount is far above what one cluster serves, and keeps a sum of counts finite.
	maxCount = 1e12
)

// measurement is what one judgement of the metric gates leaves, besides their record in the Plan.
type measurement struct {
	// waiting is empty once every gate has passed.
	waiting string
	// overdue is set while a gate is inconclusive past the deadline.
	overdue      *rollouts.Failure
	queries      []analysis.Query
	requeueAfter time.Duration
}

// Analysis returns where the fleet's metric gates stand.
func (a Attempt) Analysis() fleet.AnalysisRecord {
	return *cmp.Or(a.Status.Analysis, &fleet.AnalysisRecord{})
}

// needsAnalysis is false where there are no new pods to measure, or the wave is done and has no pause.
func (a Attempt) needsAnalysis() bool {
	return a.hasAnalysis() && a.pause() != nil && a.HasVerifyingCluster()
}

func editAnalysis(a Attempt, edit func([]rollouts.AnalysisStatus)) Attempt {
	a.Status.Analysis = a.Status.Analysis.DeepCopy()
	edit(a.Analysis().Gates)
	return a
}

// measure judges the fleet's metric gates for the group at the cursor.
func measure(a Attempt) Attempt {
	switch {
	case a.Gate.Step == 0 || a.Wave() == nil || a.Analysis().Failure != "":
		return a
	case a.needsAnalysis():
		reached, isReady := a.reached(), first(a, readyRules) == nil
		if isReady {
			a = trackAbsent(a, reached)
		}
		return judge(a, a.Wave(), reached, isReady)
	case a.isRecordAtCursor():
		return editAnalysis(a, analysis.Suspend)
	default:
		return a
	}
}

// trackAbsent takes back the good measurements once a member that they were counted without has its pods.
func trackAbsent(a Attempt, reached members) Attempt {
	absent := sets.New(a.Analysis().Absent...)
	if reached.Any(func(m *member) bool { return absent.Has(m.Name) && !a.isShortOfStep(m) }) {
		a = editAnalysis(a, analysis.Retract)
	}
	a.Status.Analysis = new(a.Analysis())
	a.Status.Analysis.Absent = a.NotReady().Names()
	return a
}

func (a Attempt) isRecordAtCursor() bool {
	return a.Analysis().Group == a.Gate.Group && a.Analysis().Step == a.Gate.Step
}

// judge measures some members of a wave, from when they are first ready at a step until the cursor
// moves. So a gate can fail while the attempt is paused, or after a member has turned unready.
func judge(a Attempt, w *Wave, reached members, isReady bool) Attempt {
	record := new(a.Analysis()).DeepCopy()
	if !a.isRecordAtCursor() {
		record.Group, record.Step = a.Gate.Group, a.Gate.Step
		analysis.Reset(record.Gates)
	}
	a.Status.Analysis = record
	if hasBegun := len(record.Gates) > 0 && record.Gates[0].NextTime != nil; !isReady && !hasBegun {
		return a
	}

	cache := &analysis.QueryCache{Results: a.hub.Results}
	samples := &sampler{attempt: a, wave: w, reached: reached, sampling: a.Gate.Sampling.DeepCopy()}
	values := snapshot.QueryVariables(a.hub.FleetRollout, a.Spec, w.Name, reached.Names())
	gates := make([]analysis.Gate, len(a.Spec.Analysis))
	for i, spec := range a.Spec.Analysis {
		if spec.Ratio != nil {
			gates[i] = samples.gate(spec)
		} else {
			gates[i] = cache.Gate(spec.MetricGate, spec.Query, values)
		}
		gates[i].Query = text.Line(gates[i].Query, maxStoredQuery)
	}
	var place string
	if a.Gate.Step == w.Promotion() {
		place = "in the pause after wave " + w.Name
	}
	verdict := analysis.Judge(analysis.Input{
		Gates: gates, Stored: record.Gates, Step: a.Gate.Step, Place: place, Now: a.hub.Now, DeadlineSeconds: a.Spec.Rollout.ProgressDeadlineSeconds,
		// Data may be missing because members are unreachable, which status says instead.
		Partial: !isReady || !reached.Any(hasPods),
	})
	record.Gates, a.Gate.Sampling = verdict.Statuses, samples.sampling
	if verdict.Failure != nil {
		record.Failure = verdict.Failure.Message
		return a
	}
	a.measured = &measurement{waiting: verdict.Waiting, overdue: verdict.Overdue, queries: cache.Requested, requeueAfter: timing.Sooner(verdict.Wait, samples.requeueAfter)}
	return a
}

// Ratios returns the pooled gates, which members measure.
func (a Attempt) Ratios() (pooled []fleet.Analysis) {
	for _, gate := range a.Spec.Analysis {
		if gate.Ratio != nil {
			pooled = append(pooled, gate)
		}
	}
	return pooled
}

// sampler is to pooled gates what analysis.QueryCache is to queries. It measures in rounds, which the Gate names by the
// hub's time at which they began. So a sample counts once, at the step that asked for it, and no member's clock matters.
type sampler struct {
	attempt      Attempt
	wave         *Wave
	reached      members
	sampling     *fleet.Sampling
	requeueAfter time.Duration
}

func (s *sampler) gate(spec fleet.Analysis) analysis.Gate {
	a := s.attempt
	pooled, now := a.Ratios(), a.hub.Now
	index := slices.IndexFunc(pooled, func(other fleet.Analysis) bool { return other.Name == spec.Name })
	sample := func(due time.Time) *analysis.Result {
		if s.sampling == nil || len(s.sampling.Rounds) != len(pooled) {
			s.sampling = &fleet.Sampling{FromGroup: s.wave.lastGroup + 1 - max(1, length(s.wave.Groups)), Rounds: make([]int64, len(pooled))}
			if s.wave.lastGroup < a.Gate.Group {
				s.sampling.EndGroup = s.wave.lastGroup + 1
			}
		}
		round := &s.sampling.Rounds[index]
		// After the clock has jumped back, a round that has counted already would seem to be due.
		if began := time.UnixMicro(*round); !began.Before(due) && !began.After(now) {
			left := began.Add(analysis.LongestWait).Sub(now)
			switch sum, silent := pool(spec, s.reached, *round); {
			case len(silent) == 0 && left > 0:
				return &sum
			case left > 0:
				s.requeueAfter = timing.Sooner(s.requeueAfter, left)
				return nil
			case len(silent) > 0:
				return &analysis.Result{Missing: "no sample has come from " + text.Few(silent)}
			}
			// The hub was down, and the samples are too old.
		}
		*round, s.requeueAfter = now.UnixMicro(), timing.Sooner(s.requeueAfter, analysis.LongestWait)
		return nil
	}
	return analysis.Gate{Spec: spec.MetricGate, Query: fmt.Sprintf("(%s) / (%s)", spec.Ratio.Bad, spec.Ratio.Total), Measure: sample}
}

// pool sums the samples of one round. The sum counts only if no member is silent.
func pool(spec fleet.Analysis, reached members, round int64) (sum analysis.Result, silent []string) {
	sampling := reached.Where(func(m *member) bool { return hasPods(m) && m.Exempt == "" && m.Report.CanSample() })
	var bad, total float64
	for _, m := range sampling {
		i := slices.IndexFunc(m.Report.Samples, func(s fleet.Sample) bool { return s.Name == spec.Name && s.Round == round })
		if i < 0 {
			silent = append(silent, m.Name)
			continue
		}
		sample := m.Report.Samples[i]
		ownBad, isBadCount := parseCount(sample.Bad)
		ownTotal, isTotalCount := parseCount(sample.Total)
		switch {
		case sample.Error != "":
			sum.Error = cmp.Or(sum.Error, m.Name+": "+sample.Error)
		case !isBadCount || !isTotalCount:
			sum.Error = cmp.Or(sum.Error, fmt.Sprintf("%s: %q of %q are not counts from 0 to %g", m.Name, sample.Bad, sample.Total, maxCount))
		default:
			// The two queries run moments apart, so bad may be a little above its total.
			bad, total = bad+min(ownBad, ownTotal), total+ownTotal
		}
	}
	clusters := text.Count(len(sampling), "cluster")
	if total < float64(spec.Ratio.MinTotal) {
		sum.Missing = fmt.Sprintf("the total is %.0f in %s, below the minTotal of %d", total, clusters, spec.Ratio.MinTotal)
	} else {
		sum.Series = []analysis.Series{{Value: bad / total, Detail: fmt.Sprintf("%.0f of %.0f in %s", bad, total, clusters)}}
	}
	return sum, silent
}

// parseCount reads a member's word, which may be anything.
func parseCount(reported string) (float64, bool) {
	count, err := strconv.ParseFloat(reported, 64)
	return count, err == nil && count >= 0 && count <= maxCount
}
