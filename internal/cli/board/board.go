// Package board gathers what there is to show of a FleetRollout, for the terminal and
// the dashboard alike. It decides nothing: the status and the waves are the hub's.
package board

import (
	"fmt"
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	hubstatus "github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/hub/waves"
)

// Board is one look at a FleetRollout.
type Board struct {
	Namespace string                   `json:"namespace"`
	Name      string                   `json:"name"`
	Status    fleet.FleetRolloutStatus `json:"status"`
	// Notes say what is missing or out of date.
	Notes []string `json:"notes,omitempty"`
	// PauseEnd is set during a timed pause.
	PauseEnd time.Time `json:"pauseEnd,omitzero"`
	// Actions are those that suit the moment, the likeliest first.
	Actions  []fleet.Action `json:"actions,omitempty"`
	Waves    []Wave         `json:"waves,omitempty"`
	Gates    []MetricGate   `json:"gates,omitempty"`
	Timeline []Moment       `json:"timeline,omitempty"`
}

// Wave is one wave of the latest attempt. It has steps and clusters only for a person who may read them.
type Wave struct {
	fleet.WaveStatus `json:",inline"`

	State    string    `json:"state"`
	Groups   int       `json:"groups,omitempty"`
	Steps    []Step    `json:"steps,omitempty"`
	Clusters []Cluster `json:"clusters,omitempty"`
}

// ReadyAt counts the clusters that are ready at a step, of those that the step waits for, as the hub does.
func (w *Wave) ReadyAt(step int) (ready, of int) {
	for _, cluster := range w.Clusters {
		if !cluster.Counted {
			continue
		}
		of++
		if cluster.Live && cluster.Passed >= step {
			ready++
		}
	}
	return ready, of
}

// Build returns the board of the input's FleetRollout. The rest of the input is optional:
// without Clusters, the board has only what the status says.
func Build(in snapshot.Input) Board {
	rollout := in.FleetRollout
	status := &rollout.Status
	b := Board{Namespace: rollout.Namespace, Name: rollout.Name, Status: *status, Actions: actions(status)}
	if status.ObservedGeneration != rollout.Generation {
		b.Notes = append(b.Notes, "the hub has yet to see the latest spec")
	}
	if rollout.Annotations[observe.RefreshAnnotation] != "" {
		b.Notes = append(b.Notes, "the hub has yet to hear from every reachable cluster whether another change is on its way")
	}
	// The Plans may have been read later than the status. Those of newer attempts are dropped.
	in.Plans = in.Plans[:slices.IndexFunc(in.Plans, func(plan fleet.Plan) bool { return plan.Spec.Attempt == status.Attempt })+1]
	b.Gates, b.Timeline = fleetGates(in), timeline(in.Plans)
	if in.Clusters == nil || len(in.Plans) == 0 && status.Attempt != "" {
		for _, counts := range status.Waves {
			b.Waves = append(b.Waves, Wave{WaveStatus: counts})
		}
	} else {
		attempt := planner.Latest(in)
		for _, planned := range attempt.Waves {
			b.Waves = append(b.Waves, newWave(attempt, planned, in))
			if planned.Name == status.Wave && status.Reason == fleet.ReasonSoaking {
				b.PauseEnd = pauseEnd(planned, in.Gate, status)
			}
		}
	}
	cursor := slices.IndexFunc(b.Waves, func(wave Wave) bool { return wave.Name == status.Wave })
	for i := range b.Waves {
		b.Waves[i].State = waveState(status, &b.Waves[i], i, cursor)
	}
	return b
}

func newWave(attempt waves.Attempt, planned *waves.Wave, in snapshot.Input) Wave {
	wave := Wave{WaveStatus: hubstatus.OfWave(attempt, planned), Groups: len(planned.Groups), Steps: Steps(&planned.Rollout.Strategy)}
	for _, member := range planned.Members {
		wave.Clusters = append(wave.Clusters, newCluster(attempt, member, in.Clusters[member.Name], len(wave.Steps)))
	}
	return wave
}

// pauseEnd is zero unless the Gate and status show the same pause.
func pauseEnd(planned *waves.Wave, gate *fleet.GateSpec, status *fleet.FleetRolloutStatus) time.Time {
	if gate == nil || gate.PauseStartTime == nil || gate.Attempt != status.Attempt || gate.Step != status.Step || gate.Step == 0 {
		return time.Time{}
	}
	pause := planned.Pause
	if strategy := &planned.Rollout.Strategy; int(gate.Step) <= len(strategy.Progression().Steps) {
		pause = new(strategy.PauseAfter(gate.Step))
	}
	if pause == nil || pause.Duration == nil {
		return time.Time{}
	}
	return gate.PauseStartTime.Add(time.Duration(*pause.Duration) * time.Second)
}

// pauseReasons are those of a wave that has its pods, and waits before it goes on.
var pauseReasons = []string{fleet.ReasonAwaitingApproval, fleet.ReasonSoaking, fleet.ReasonAwaitingAnalysis, fleet.ReasonAnalysisInconclusive}

func waveState(status *fleet.FleetRolloutStatus, wave *Wave, index, cursor int) string {
	switch {
	case wave.Total == 0:
		return "no clusters"
	case status.Attempt == "" && wave.Updated == wave.Total:
		return "adopted"
	case status.Attempt == "", cursor < 0 && status.Reason == fleet.ReasonAwaitingApproval:
		return "waiting"
	case IsRollback(status.Phase), status.Reason == fleet.ReasonArmed:
		// After a release, Armed means that the fleet is back on the expected one.
		return rollbackState(status, wave, index, cursor)
	case cursor < 0 && status.Phase != fleet.PhaseHealthy:
		return "ended"
	case cursor < 0 || index < cursor:
		return "done"
	case index > cursor || status.Step == 0:
		return "waiting"
	case !status.Promotion:
		return fmt.Sprintf("at step %d", status.Step)
	case slices.Contains(pauseReasons, status.Reason):
		return "done, pausing"
	default:
		return "promoting"
	}
}

func rollbackState(status *fleet.FleetRolloutStatus, wave *Wave, index, cursor int) string {
	switch {
	case index == cursor:
		return "rolling back"
	case !wave.Started:
		return "not reached"
	case index < cursor:
		return "waiting to roll back"
	case cursor < 0 && status.Phase != fleet.PhaseHealthy && status.Phase != fleet.PhaseRolledBack:
		return "ended"
	default:
		return "rolled back"
	}
}

// IsRollback reports whether a release is rolling back, or has rolled back.
func IsRollback(phase fleet.Phase) bool {
	return phase == fleet.PhaseRollingBack || phase == fleet.PhaseRolledBack || phase == fleet.PhaseFailed
}

// actions returns the Decisions that suit a status, the likeliest first.
func actions(status *fleet.FleetRolloutStatus) []fleet.Action {
	switch {
	case status.Attempt == "" || status.Phase == fleet.PhaseRollingBack:
		return nil
	case IsRollback(status.Phase), status.Reason == fleet.ReasonPartial, status.Reason == fleet.ReasonPlanDeleted, status.Reason == fleet.ReasonClusterAhead, hubstatus.IsCatchUpStalled(status):
		return []fleet.Action{fleet.ActionRetry}
	case status.Reason == fleet.ReasonAwaitingApproval:
		return []fleet.Action{fleet.ActionApprove, fleet.ActionAbort}
	case status.Reason == fleet.ReasonPausedByDecision:
		return []fleet.Action{fleet.ActionResume, fleet.ActionAbort}
	case status.Wave == "":
		return nil
	case status.Phase == fleet.PhasePaused && status.Reason != fleet.ReasonPausedBySpec:
		return []fleet.Action{fleet.ActionRetry, fleet.ActionAbort}
	default:
		return []fleet.Action{fleet.ActionAbort}
	}
}
