package waves

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/text"
)

// maxCount is far above what one cluster serves, and keeps a sum of counts finite.
const maxCount = 1e12

// ratios returns the gates that members measure.
func ratios(plan *fleet.PlanSpec) []fleet.Analysis {
	var pooled []fleet.Analysis
	for _, gate := range plan.Analysis {
		if gate.Ratio != nil {
			pooled = append(pooled, gate)
		}
	}
	return pooled
}

// pooledGate measures in rounds. The Gate names a round by the hub's time at which it
// began, so a sample counts once, at the step that asked for it, and no member's clock matters.
func (a *attempt) pooledGate(spec fleet.Analysis, w *wave) analysis.Gate {
	pooled := ratios(&a.plan.Spec)
	index := slices.IndexFunc(pooled, func(other fleet.Analysis) bool { return other.Name == spec.Name })
	measure := func(due time.Time) *analysis.Result {
		if a.gate.Sampling == nil || len(a.gate.Sampling.Rounds) != len(pooled) {
			a.gate.Sampling = &fleet.Sampling{FromGroup: w.lastGroup + 1 - length(w.Groups), Rounds: make([]int64, len(pooled))}
		}
		round := &a.gate.Sampling.Rounds[index]
		began := time.UnixMicro(*round)
		if !began.Before(due) {
			left := began.Add(analysis.LongestWait).Sub(a.Now)
			switch answer, silent := pool(spec, a.reached(w), *round); {
			case len(silent) == 0 && left > 0:
				return &answer
			case left > 0:
				a.wake(left)
				return nil
			case len(silent) > 0:
				return &analysis.Result{Error: "no sample has come from " + nameFew(silent)}
			}
			// The hub was down, and the samples are old news.
		}
		*round = a.Now.UnixMicro()
		a.wake(analysis.LongestWait)
		return nil
	}
	return analysis.Gate{Spec: spec.MetricGate, Query: fmt.Sprintf("(%s) / (%s)", spec.Ratio.Bad, spec.Ratio.Total), Measure: measure}
}

// pool sums the samples of one round. Its answer counts only if no member is silent.
func pool(spec fleet.Analysis, members []*member, round int64) (answer analysis.Result, silent []*member) {
	members = where(members, func(m *member) bool { return m.isEvidence() && m.excuse == "" && m.report.CanSample() })
	var bad, total float64
	for _, m := range members {
		i := slices.IndexFunc(m.report.Samples, func(s fleet.Sample) bool { return s.Name == spec.Name && s.Round == round })
		if i < 0 {
			silent = append(silent, m)
			continue
		}
		sample := m.report.Samples[i]
		ownBad, isBadCount := parseCount(sample.Bad)
		ownTotal, isTotalCount := parseCount(sample.Total)
		switch {
		case answer.Error != "":
		case sample.Error != "":
			answer.Error = m.name + ": " + sample.Error
		case !isBadCount || !isTotalCount:
			answer.Error = fmt.Sprintf("%s: %q of %q are not counts from 0 to %g", m.name, sample.Bad, sample.Total, maxCount)
		default:
			// The two queries run moments apart, so bad may be a little above its total.
			bad, total = bad+min(ownBad, ownTotal), total+ownTotal
		}
	}
	clusters := text.Count(len(members), "cluster")
	if total < float64(spec.Ratio.MinTotal) {
		answer.Missing = fmt.Sprintf("the total is %.0f in %s, below the minTotal of %d", total, clusters, spec.Ratio.MinTotal)
	} else {
		answer.Series = []analysis.Series{{Value: bad / total, Detail: fmt.Sprintf("%.0f of %.0f in %s", bad, total, clusters)}}
	}
	return answer, silent
}

// parseCount reads a member's word, which may be anything.
func parseCount(reported string) (float64, bool) {
	count, err := strconv.ParseFloat(reported, 64)
	return count, err == nil && count >= 0 && count <= maxCount
}
