package follow

import (
	"cmp"
	"fmt"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/text"
)

// samples measures the member's part of each pooled ratio, once for each round that the Gate names.
func samples(f facts, report fleet.AssignmentStatus) ([]fleet.Sample, []analysis.Query) {
	isAsked := f.mode() == following && f.spec.Seat != nil && f.gate.Asks(f.spec.Seat.Group) && len(f.gate.Sampling.Rounds) == len(f.spec.Ratios)
	if !isAsked || !report.CanSample() {
		return nil, nil
	}
	release := f.Rollout.Status.Release()
	if f.Workload.Hold == nil || report.State == fleet.MemberDone {
		release.PodTemplateHash = cmp.Or(f.RunningHash, release.PodTemplateHash)
	}
	var samples []fleet.Sample
	queries, values := analysis.QueryCache{Results: f.Results}, analysis.RolloutVariables(f.Rollout, release)
	for i, gate := range f.spec.Ratios {
		round := f.gate.Sampling.Rounds[i]
		if round == 0 || gate.Ratio == nil {
			continue
		}
		bad, total := queries.Get(gate.Source, gate.Ratio.Bad, values, round), queries.Get(gate.Source, gate.Ratio.Total, values, round)
		if bad != nil && total != nil {
			samples = append(samples, fleet.Sample{
				Name: gate.Name, Round: round, Bad: analysis.Format(sum(bad)), Total: analysis.Format(sum(total)), Error: sampleError(bad, total),
			})
		} else if last := slices.IndexFunc(f.LastReport.Samples, func(s fleet.Sample) bool { return s.Name == gate.Name }); last >= 0 {
			// It counts for its own round only, and taking it away would double the writes to the hub.
			samples = append(samples, f.LastReport.Samples[last])
		}
	}
	return samples, queries.Requested
}

func hasError(sample fleet.Sample) bool { return sample.Error != "" }

// isSourceDown is false at zero replicas, where the hub counts no sample.
func (f facts) isSourceDown() bool {
	return f.Workload.Replicas > 0 && slices.ContainsFunc(f.LastReport.Samples, hasError)
}

// failedToSample takes a member whose source is down out of the pool, at the cost of the wave's maxFailed.
// It takes a new error, since the last one also stays while the hub is down and asks for nothing.
func failedToSample(f facts) string {
	if f.wait() != waitForSource || !f.hasTimedOut() {
		return ""
	}
	taken, _ := samples(f, f.LastReport)
	for _, sample := range taken {
		if hasError(sample) && !slices.Contains(f.LastReport.Samples, sample) {
			return fmt.Sprintf("analysis %s could not be measured for %s: %s", sample.Name, f.deadline(), sample.Error)
		}
	}
	return ""
}

// sampleError takes a total with no series for a cluster with no traffic. A bad count with
// none may be a misspelt query, which must not pass for a healthy release.
func sampleError(bad, total *analysis.Result) string {
	if bad.Error == "" && len(bad.Series) == 0 && sum(total) > 0 {
		return "ratio.bad matches no series: if that means none, end it with: or vector(0)"
	}
	return text.Line(cmp.Or(total.Error, bad.Error), fleet.MaxReportLength)
}

func sum(result *analysis.Result) (total float64) {
	for _, series := range result.Series {
		total += series.Value
	}
	return total
}
