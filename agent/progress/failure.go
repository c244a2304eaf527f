package progress

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/progress/status"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// judgePods fails a release whose new pods crash, or cannot start. It also returns when that may change by itself.
func judgePods(in Input, s stage.State) (stage.State, time.Duration) {
	// A rollback waits for nothing, and so is not judged.
	if s.Failure != nil || isBatchRollback(s) || s.Stage == stage.Finalising || in.Workload.StableHash == in.Workload.UpdatedHash {
		return s, 0
	}
	health := podhealth.Judge(healthInput(in, s))
	s.PodHealth, s.Failure = health.Status, health.Failure
	return s, health.Wait
}

func healthInput(in Input, s stage.State) podhealth.Input {
	w := in.Workload
	return podhealth.Input{
		Spec: in.Rollout.Spec.PodHealth, Stored: s.PodHealth,
		New: w.UpdatedPods, Old: w.StablePods, Replicas: w.Replicas, Tolerated: tolerated(in), Refusal: w.Refusal, Now: in.Now,
	}
}

// watchPlugin fails a release that its plugin has failed.
func watchPlugin(in Input, s stage.State) stage.State {
	if plugin := in.Workload.Plugin; s.Failure == nil && plugin != nil && plugin.Failure != "" {
		s.Failure = status.Failure(report(in, s, stage.Wait{}), rollouts.ReasonPluginFailed)
	}
	return s
}

// gates is where a step's analysis stands.
type gates struct {
	analysis.Verdict
	// reason is empty unless the analysis holds the step.
	reason  stage.Reason
	queries []analysis.Query
}

// analyse judges the metric gates of a step, from when it is ready until it is left.
// They run beside its pause, and no approval lifts them.
func analyse(in Input, s stage.State) (stage.State, gates) {
	w, spec := in.Workload, &in.Rollout.Spec
	if !s.Stage.IsPastReady() || s.Failure != nil {
		return s, gates{}
	}
	if len(spec.Analysis) == 0 || isBatchRollback(s) {
		s.Analysis = nil
		return s, gates{}
	}
	s.Analysis = slices.Clone(s.Analysis)
	if w.Replicas == 0 || w.UpdatedAvailable == 0 {
		analysis.Suspend(s.Analysis)
		// An empty workload is no evidence to the grant's writer, and must not hold up those that are.
		return s, gates{reason: waitIf(w.Replicas > 0 || spec.Grant == nil, stage.ForPodsToMeasure)}
	}

	// The agent's absence is not time in which a gate was inconclusive.
	for i := range s.Analysis {
		if watched := timing.MicroStamp(in.WatchedSince); s.Analysis[i].InconclusiveSince.Before(watched) {
			s.Analysis[i].InconclusiveSince = watched
		}
	}
	queries, values := analysis.QueryCache{Results: in.Results}, analysis.RolloutVariables(in.Rollout, s.CanaryStatus)
	judged := analysis.Input{Stored: s.Analysis, Step: s.CurrentStepIndex, DeadlineSeconds: spec.ProgressDeadlineSeconds, Now: in.Now}
	for _, gate := range spec.Analysis {
		judged.Gates = append(judged.Gates, queries.Gate(gate.MetricGate, gate.Query, values))
	}
	verdict := analysis.Judge(judged)
	s.Analysis, s.Failure = verdict.Statuses, cmp.Or(verdict.Failure, verdict.SourceDown)
	if spec.Grant == nil {
		// Under a grant, a failure would roll other clusters back. The step holds, and the grant's writer asks a person.
		s.Failure = cmp.Or(s.Failure, verdict.Overdue)
	}
	if s.Failure != nil {
		return s, gates{}
	}
	return s, gates{Verdict: verdict, reason: waitIf(verdict.Waiting != "", stage.ForAnalysis), queries: queries.Requested}
}
