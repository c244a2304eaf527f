package follow

import (
	"cmp"
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/text"
)

// reportRest reports on a step that has its pods. It is ready once the member's own
// analysis has passed. That may take any time, so the link does not time it: the
// engine does, for as long as it is inconclusive.
func (m *member) reportRest(release rollouts.CanaryStatus) {
	var passed int
	for _, gate := range release.Analysis {
		if gate.Phase == rollouts.AnalysisPassed {
			passed++
		}
	}
	// With no replicas there is nothing to measure, and the hub takes the member for no evidence.
	if passed < len(m.spec.Rollout.Analysis) && m.Workload.Replicas > 0 {
		m.report(fleet.MemberProgressing, "%s", release.Message)
		return
	}
	m.report(fleet.MemberReady, "")
	if left := m.restartedPause(release); left > 0 {
		m.plan.Report.Reason, m.plan.Wait = fleet.MemberPauseRestarted, left
	}
}

// restartedPause returns what is left of a timed pause that began anew after an interruption. The
// hub times the pause for all, but may never hear of a pod that was down for a moment.
func (m *member) restartedPause(release rollouts.CanaryStatus) time.Duration {
	// A client may have written any step into the status.
	strategy, step := &m.Rollout.Spec.Strategy, release.CurrentStepIndex
	if release.InterruptedSince == nil || release.LastUpdateTime == nil || step < 1 || int(step) > len(strategy.Progression().Steps) {
		return 0
	}
	duration := strategy.PauseAfter(step).Duration
	if duration == nil {
		return 0
	}
	return release.LastUpdateTime.Add(time.Duration(*duration) * time.Second).Sub(m.Now)
}

// sample measures the member's part of each pooled ratio, once for each round that the Gate names.
func (m *member) sample() {
	report := &m.plan.Report
	if !report.CanSample() || m.spec.Seat == nil || !m.Gate.Asks(m.spec.Seat.Group) || len(m.Gate.Sampling.Rounds) != len(m.spec.Ratios) {
		return
	}
	release := m.Rollout.Status.Release()
	if m.Workload.Hold == nil || report.State == fleet.MemberDone {
		release.PodTemplateHash = cmp.Or(m.RunningHash, release.PodTemplateHash)
	}
	queries, values := analysis.QueryCache{Results: m.Answers}, analysis.RolloutVariables(m.Rollout, release)
	for i, gate := range m.spec.Ratios {
		round := m.Gate.Sampling.Rounds[i]
		if round == 0 || gate.Ratio == nil {
			continue
		}
		bad, total := queries.Get(gate.Source, gate.Ratio.Bad, values, round), queries.Get(gate.Source, gate.Ratio.Total, values, round)
		if bad != nil && total != nil {
			report.Samples = append(report.Samples, fleet.Sample{
				Name: gate.Name, Round: round, Bad: analysis.Format(sum(bad)), Total: analysis.Format(sum(total)), Error: flaw(bad, total),
			})
		} else if last := slices.IndexFunc(m.LastReport.Samples, func(s fleet.Sample) bool { return s.Name == gate.Name }); last >= 0 {
			// It counts for its own round only, and taking it away would double the writes to the hub.
			report.Samples = append(report.Samples, m.LastReport.Samples[last])
		}
	}
	m.plan.Probes = queries.Requested
}

// flaw takes a total with no series for a cluster with no traffic. A bad count with
// none may be a misspelt query, which must not pass for a healthy release.
func flaw(bad, total *analysis.Result) string {
	if bad.Error == "" && len(bad.Series) == 0 && sum(total) > 0 {
		return "ratio.bad matches no series: if that means none, end it with: or vector(0)"
	}
	return text.Line(cmp.Or(total.Error, bad.Error), fleet.MaxReportLength)
}

func sum(answer *analysis.Result) (total float64) {
	for _, series := range answer.Series {
		total += series.Value
	}
	return total
}
