package view

import (
	"cmp"
	"fmt"
	"time"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

// Rollout shows where a release in one cluster is.
func Rollout(rollout *rollouts.Rollout, style Style) string {
	p, status, release := &page{colour: style.Colour}, &rollout.Status, rollout.Status.Release()
	colour := map[rollouts.Phase]tone{rollouts.PhaseHealthy: good, rollouts.PhaseProgressing: moving}[status.Phase]
	if release.Failure != nil && status.InFlight() {
		colour = bad
	}
	p.row("Rollout:", cell{rollout.Namespace + "/" + rollout.Name, strong})
	p.row("Workload:", rollout.Spec.Subject())
	p.row("Phase:", cell{string(cmp.Or(status.Phase, rollouts.PhaseInitial)), colour})
	p.row("Message:", decision.Message(status.Message))
	if !status.InFlight() {
		return p.String()
	}
	p.row("Revision:", fmt.Sprintf("%s, replacing %s", release.Revision, release.StableRevision))
	p.row("New pods:", fmt.Sprintf("%d, of which %d ready", release.Replicas, release.ReadyReplicas))
	if status.Traffic != nil && status.Traffic.Split != nil {
		p.row("Traffic:", board.Traffic(status.Traffic.Split)+" to the new pods")
	}
	steps, current := board.Steps(&rollout.Spec.Strategy), int(release.CurrentStepIndex)
	passed := current - 1
	if release.CurrentStepState == rollouts.StepPaused || release.CurrentStepState == rollouts.StepReady {
		passed = current
	}
	if release.Failure == nil || !release.Failure.Aborted {
		p.row("Progress:", bar(passed, len(steps), colour))
	}
	if end, of := nextMoment(rollout); release.Failure == nil {
		p.countdown(style, end, of)
	}

	p.stepTable(steps, []string{"STATE"}, func(step int) []any {
		switch {
		case step < current:
			return []any{cell{"done", good}}
		case step == current:
			return []any{cell{string(release.CurrentStepState), colour}}
		default:
			return []any{cell{"waiting", faint}}
		}
	})
	p.gates(board.RolloutGates(rollout))
	p.next(style, rollout.Namespace, rollout.Name, release.Revision, rolloutSuggestions(rollout))
	return p.String()
}

// nextMoment returns the deadline or the end of the pause, if either is running.
func nextMoment(rollout *rollouts.Rollout) (time.Time, string) {
	release, strategy := rollout.Status.Release(), &rollout.Spec.Strategy
	if deadline := rollout.Spec.ProgressDeadlineSeconds; deadline != nil && release.NotReadySince != nil {
		return release.NotReadySince.Add(time.Duration(*deadline) * time.Second), "to turn ready"
	}
	step := release.CurrentStepIndex
	isPaused := release.CurrentStepState == rollouts.StepPaused && step >= 1 && int(step) <= len(strategy.Progression().Steps)
	if isPaused && rollout.Spec.Grant == nil && release.LastUpdateTime != nil && strategy.PauseAfter(step).Duration != nil {
		return release.LastUpdateTime.Add(time.Duration(*strategy.PauseAfter(step).Duration) * time.Second), "of the pause"
	}
	return time.Time{}, ""
}
