package board

import (
	"fmt"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Step is a step in words.
type Step struct {
	Replicas string `json:"replicas"`
	Traffic  string `json:"traffic,omitempty"`
	Pause    string `json:"pause"`
}

// Steps puts a strategy's steps in words.
func Steps(strategy *rollouts.Strategy) []Step {
	var steps []Step
	var number int32
	for _, step := range strategy.Progression().Steps {
		number++
		size := step.Size()
		steps = append(steps, Step{Replicas: size.String(), Traffic: Traffic(step.Split()), Pause: Pause(strategy.PauseAfter(number))})
	}
	return steps
}

// Pause puts a pause in a word.
func Pause(pause rollouts.Pause) string {
	if pause.Duration == nil {
		return "approval"
	}
	return fmt.Sprintf("%ds", *pause.Duration)
}

// Traffic says which requests go to the new pods, if routes decide that.
func Traffic(split *rollouts.TrafficSplit) string {
	switch {
	case split == nil:
		return ""
	case len(split.Matches) > 0 || split.Weight == nil:
		return "by match"
	default:
		return fmt.Sprintf("%d%%", *split.Weight)
	}
}
