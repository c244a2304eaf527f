package state

import (
	"cmp"
	"encoding/json"
	"fmt"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// The annotations of a local Rollout in which format 1 has its state.
const (
	RecordAnnotation        = "fleetroll.io/record"
	EarlierConfigAnnotation = "fleetroll.io/earlier-config"
)

// recordV1 is format 1. It has no phase: the flags tell it.
//
// +kubebuilder:object:generate=false
type recordV1 struct {
	Serial                                                          int64
	TurnedBack, Kept, KeptImages                                    string
	Baseline, Previous, BaselineAttempt, BaselineWriter, BaselineID string
	Attempt, ID, Revision, Before, Abandoned, Displaced, Failure    string
	Round                                                           int32
	Taken, Written, Finished, OverStrays, Dropped, Restored         bool
	Restoring, Claimed, ClaimedBy, Glass, GlassIn                   string
	GlassUntold                                                     bool
}

// Migrate returns the state that a local Rollout holds in format 1. SetAside is the
// digest of the template in the workload's annotation of that name, if it has one.
func Migrate(name string, rollout *rollouts.Rollout, setAside string) (Target, error) {
	var r recordV1
	if err := json.Unmarshal([]byte(rollout.Annotations[RecordAnnotation]), &r); err != nil {
		return Target{}, fmt.Errorf("the annotation %s of Rollout %s is damaged (%w); remove it to take what runs now for the baseline", RecordAnnotation, rollout.Name, err)
	}
	t := Target{
		Name:       name,
		Phase:      r.phase(),
		Attempt:    Attempt{ID: r.Attempt, Try: r.Round, Failure: r.Failure},
		Claim:      Claim{Template: r.Claimed, Attempt: r.ClaimedBy, RolledBack: r.Claimed != "" && r.ClaimedBy == r.TurnedBack},
		BreakGlass: BreakGlass{Revision: r.Glass, Reported: r.Glass != "" && !r.GlassUntold, Attempt: r.GlassIn},
		Hub:        Hub{Serial: r.Serial, UpToDateWith: r.Kept},
		Deferred:   setAside,
	}
	if r.TurnedBack != "" {
		t.Hub.RolledBack = []string{r.TurnedBack}
	}
	config := PluginConfig(&rollout.Spec)
	earlierConfig, isKnown := rollout.Annotations[EarlierConfigAnnotation]
	if !isKnown {
		earlierConfig = config
	}
	t.Baselines = r.baselines(config, earlierConfig)
	if r.Revision == "" {
		return t, nil
	}

	revision := Revision{Template: r.Revision, RolloutID: r.ID, Source: sourceOf(r.Taken), PluginConfig: config}
	if t.Phase == Idle {
		t.Interim = revision
		return t, nil
	}
	if r.Before != r.Baseline {
		t.Interim = Revision{Template: r.Before, PluginConfig: earlierConfig}
	}
	t.Attempt.Revision, t.Attempt.External, t.Attempt.RollbackInterrupted = revision, r.Displaced, r.OverStrays
	if r.Taken {
		t.Attempt.External = cmp.Or(r.Displaced, r.Revision)
	}
	if !r.Written {
		t.Attempt.Replaces = r.Abandoned
	}
	if t.Phase.IsRollingBack() {
		t.Rollback, t.Deferred = r.scope(), cmp.Or(setAside, r.Displaced)
	}
	return t, nil
}

func (r recordV1) phase() Phase {
	switch {
	case r.Revision == "" && r.Finished:
		return Completed
	case r.Revision == "":
		return Idle
	case r.Restoring != "":
		return Reverting
	case r.Dropped && r.Before == "":
		// It has rolled back to a release that it had finished.
		return Idle
	case r.Dropped:
		return Aborting
	case r.Finished:
		return Finished
	case r.Failure != "":
		return Failed
	case r.Written:
		return Applied
	default:
		return Granted
	}
}

// scope may be too narrow. The next transition widens it, by the hub's history.
func (r recordV1) scope() Scope {
	if r.TurnedBack == r.Attempt || r.Restoring == r.Baseline && r.Before != r.Baseline {
		return ScopeFleet
	}
	return ScopeAttempt
}

// baselines gives the earlier config to those from before the recorded attempt.
func (r recordV1) baselines(config, earlierConfig string) []Baseline {
	if r.Revision != "" {
		config = earlierConfig
	}
	var baselines []Baseline
	if r.Baseline != "" {
		revision := Revision{Template: r.Baseline, RolloutID: r.BaselineID, PluginConfig: config}
		if r.BaselineWriter != "" {
			revision.Source = sourceOf(r.BaselineWriter == "tool")
		}
		baselines = append(baselines, Baseline{Revision: revision, Attempt: r.BaselineAttempt, Images: r.KeptImages})
	}
	if r.Previous != "" {
		baselines = append(baselines, Baseline{Revision: Revision{Template: r.Previous, PluginConfig: earlierConfig}})
	}
	return baselines
}

func sourceOf(isExternal bool) Source {
	if isExternal {
		return SourceExternal
	}
	return SourceHub
}
