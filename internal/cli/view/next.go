package view

import (
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	hubstatus "github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

// suggestion is a command to paste. Its flags tie it to what the page shows, so that
// an approval which is pasted late, or by two people, cannot pass the next pause.
type suggestion struct {
	verb  string
	flags []string
}

// skippable are the reasons for which the first blocker holds the release up until it is fixed or skipped.
var skippable = []string{fleet.ReasonClusterBlocked, fleet.ReasonClusterFailed, fleet.ReasonWaveUnproven}

func (p *page) next(style Style, namespace, name, attempt string, suggestions []suggestion) {
	if len(suggestions) > 0 {
		p.table("NEXT")
	}
	for _, s := range suggestions {
		p.row(Command(style.ClusterFlags, append([]string{s.verb, name, "-n", namespace, "--attempt", attempt}, s.flags...)...))
	}
}

func fleetSuggestions(b board.Board) (suggestions []suggestion) {
	status := &b.Status
	for _, action := range b.Actions {
		s := suggestion{verb: strings.ToLower(string(action))}
		if action == fleet.ActionApprove {
			if status.Wave != "" {
				s.flags = []string{"--wave", status.Wave}
			}
			s.flags = append(s.flags, "--step", decision.StepOf(status))
		}
		suggestions = append(suggestions, s)
	}
	isHeldUp := status.Wave != "" && !board.IsRollback(status.Phase) && slices.Contains(skippable, status.Reason) || hubstatus.IsCatchUpStalled(status)
	if isHeldUp && len(status.Blockers) > 0 {
		suggestions = append(suggestions, suggestion{"skip", []string{"-l", fleet.ClusterLabel + "=" + status.Blockers[0].Cluster}})
	}
	return suggestions
}

func rolloutSuggestions(rollout *rollouts.Rollout) []suggestion {
	abort, retry := suggestion{verb: "abort"}, suggestion{verb: "retry"}
	switch release := rollout.Status.Release(); {
	case rollout.Spec.Grant != nil:
		return nil
	case release.Failure != nil && release.Failure.Aborted:
		return []suggestion{retry}
	case release.Failure != nil:
		return []suggestion{retry, abort}
	case rollout.Spec.Strategy.Paused:
		return []suggestion{{verb: "resume"}, abort}
	case release.CurrentStepState == rollouts.StepPaused:
		return []suggestion{{"approve", []string{"--step", number(release.CurrentStepIndex)}}, abort}
	default:
		return []suggestion{abort}
	}
}
