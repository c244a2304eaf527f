package waves

import (
	"cmp"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/analysis/query"
	"github.com/fleetroll/fleetroll/internal/text"
)

// These keep objects small, although a query may list a thousand clusters. In a
// FleetRollout's status, all gates share them.
const (
	maxShownQuery        = 1024
	maxShownMeasurements = 20
)

// gateSize is the bytes that a gate takes in status, besides its query, message and measurements.
const gateSize, measurementSize = 320, 90

// hubVariables returns what a query on the hub may name.
func hubVariables(rollout *fleet.FleetRollout, plan *fleet.PlanSpec, wave string, clusters []string) query.Variables {
	return query.Variables{
		"Namespace": rollout.Namespace,
		"Name":      rollout.Name,
		"Workload":  cmp.Or(plan.Rollout.WorkloadRef.Name, rollout.Name),
		"Release":   plan.Release.ID,
		"Wave":      wave,
		"Clusters":  clusters,
	}
}

// checkRest keeps the cursor at a step until its pause is over and the fleet's gates
// have passed. The two run side by side, and no Decision lifts a gate.
func (a *attempt) checkRest(g group) *verdict {
	// The cursor and the held members may have changed since run judged the gates.
	pausing, holding := a.checkPause(g), a.analyse()
	if holding == "" {
		return pausing
	}
	reason := fleet.ReasonAwaitingAnalysis
	if slices.ContainsFunc(a.analysisStatuses(), func(gate rollouts.AnalysisStatus) bool { return gate.Phase == rollouts.AnalysisInconclusive }) {
		reason = fleet.ReasonAnalysisInconclusive
	}
	return new(newVerdict(fleet.PhaseProgressing, reason, a.lateIn(g), "%s; %s", a.readiness(g), holding))
}

// analyse judges the fleet's gates, from when the group at the cursor is ready until
// the cursor moves. It says why that must wait, if it must.
func (a *attempt) analyse() (holding string) {
	a.changes.Probes = nil
	if len(a.plan.Spec.Analysis) == 0 || a.gate.Step == 0 || a.gate.Group >= length(a.groups) || a.analysisFailure() != "" {
		return a.analysisFailure()
	}
	g, record := a.groups[a.gate.Group], cmp.Or(a.plan.Status.Analysis.DeepCopy(), &fleet.AnalysisRecord{})
	isAtCursor := record.Group == a.gate.Group && record.Step == a.gate.Step
	if a.pauseAt(g) == nil || !a.isProvable(g.wave) {
		// There are no new pods to measure, or the wave is done and has no pause.
		if isAtCursor {
			analysis.Suspend(record.Gates)
			a.plan.Status.Analysis = record
		}
		return ""
	}
	if a.plan.Status.Analysis = record; !isAtCursor {
		record.Group, record.Step = a.gate.Group, a.gate.Step
		analysis.Reset(record.Gates)
	}

	isReady := a.checkStep(g) == nil
	if hasBegun := len(record.Gates) > 0 && record.Gates[0].NextTime != nil; !hasBegun && !isReady {
		return ""
	}
	// Data may be missing because members are unreachable, and that is no failure.
	hasEvidence := slices.ContainsFunc(a.reached(g.wave), (*member).isEvidence)
	queries := analysis.QueryCache{Results: a.Answers}
	judged := analysis.Judge(analysis.Input{
		Gates: a.metricGates(g.wave, &queries), Stored: record.Gates, Step: a.gate.Step, Now: a.Now,
		DeadlineSeconds: a.plan.Spec.Rollout.ProgressDeadlineSeconds, Partial: !isReady || !hasEvidence,
	})
	if record.Gates = judged.Statuses; judged.Failure != nil {
		record.Failure = judged.Failure.Message
		return record.Failure
	}
	a.changes.Probes = queries.Requested
	a.wake(judged.Wait)
	if !hasEvidence {
		return "the analysis cannot pass until a cluster of the wave that has pods is reachable"
	}
	return judged.Waiting
}

func (a *attempt) metricGates(w *wave, queries *analysis.QueryCache) []analysis.Gate {
	var clusters []string
	for _, m := range a.reached(w) {
		clusters = append(clusters, m.name)
	}
	values := hubVariables(a.FleetRollout, &a.plan.Spec, w.Name, clusters)

	var gates []analysis.Gate
	for _, spec := range a.plan.Spec.Analysis {
		var gate analysis.Gate
		if spec.Ratio != nil {
			gate = a.pooledGate(spec, w)
		} else {
			gate = queries.Gate(spec.MetricGate, spec.Query, values)
		}
		gate.Query = text.Line(gate.Query, maxShownQuery)
		gates = append(gates, gate)
	}
	return gates
}

// reached returns the members of a wave that take part, in the groups up to the cursor.
func (a *attempt) reached(w *wave) []*member {
	return where(w.members, func(m *member) bool { return !m.held && m.seat.Group <= a.gate.Group })
}

// analysisFailure says which of the fleet's gates has failed in this attempt, if any has.
func (a *attempt) analysisFailure() string {
	if record := a.plan.Status.Analysis; record != nil {
		return record.Failure
	}
	return ""
}

func (a *attempt) analysisFailedVerdict() verdict {
	return newVerdict(fleet.PhasePaused, fleet.ReasonAnalysisFailed, nil,
		"%s; waiting for a person to retry, or turn back: %s", a.analysisFailure(), a.command("abort"))
}

func (a *attempt) analysisStatuses() []rollouts.AnalysisStatus {
	if record := a.plan.Status.Analysis; record != nil {
		return record.Gates
	}
	return nil
}

// editAnalysis changes a copy of the gates' statuses, as the stored ones are input.
func (a *attempt) editAnalysis(edit func([]rollouts.AnalysisStatus)) {
	a.plan.Status.Analysis = a.plan.Status.Analysis.DeepCopy()
	edit(a.analysisStatuses())
}

// shownAnalysis returns the gates as a FleetRollout's status has them, and the bytes that they take.
func (a *attempt) shownAnalysis() (gates []rollouts.AnalysisStatus, size int) {
	gates = slices.Clone(a.analysisStatuses())
	for i := range gates {
		gate := &gates[i]
		gate.Query = text.Line(gate.Query, maxShownQuery/len(gates))
		gate.Measurements = gate.Measurements[max(0, len(gate.Measurements)-maxShownMeasurements/len(gates)):]
		size += gateSize + len(gate.Query) + len(gate.Message) + measurementSize*len(gate.Measurements)
	}
	return gates, size
}
