package view

import (
	"cmp"
	"fmt"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
	"github.com/fleetroll/fleetroll/internal/text"
)

// maxRows is the most clusters, and the most waves, that are listed one by one.
const maxRows = 12

var (
	phaseTones = map[fleet.Phase]tone{
		fleet.PhaseProgressing: moving, fleet.PhasePaused: waiting, fleet.PhaseHealthy: good,
		fleet.PhaseRollingBack: bad, fleet.PhaseRolledBack: bad, fleet.PhaseFailed: bad,
	}
	kindTones = map[board.Kind]tone{board.Trouble: bad, board.Moving: moving, board.Excused: waiting, board.Ready: good, board.Done: good, board.Idle: faint}
)

// FleetRollout shows where a release is, what holds it, and what to type next.
func FleetRollout(b board.Board, style Style) string {
	p, status := &page{colour: style.Colour}, &b.Status
	p.row("FleetRollout:", cell{b.Namespace + "/" + b.Name, strong})
	if status.Release != "" {
		p.row("Release:", fmt.Sprintf("%s (attempt %s)", status.Release, status.Attempt))
	}
	p.row("Phase:", cell{string(cmp.Or(status.Phase, fleet.PhasePending)) + text.InBrackets(status.Reason), phaseTones[status.Phase]})
	p.row("Message:", decision.Message(status.Message))
	p.countdown(style, b.PauseEnd, "of the pause")
	p.row("Clusters:", counts(status.Clusters))
	for _, note := range b.Notes {
		p.row("Note:", cell{note, waiting})
	}
	p.waves(b)
	p.steps(b)
	p.clusters(b)
	p.gates(b.Gates)
	p.next(style, b.Namespace, b.Name, status.Attempt, fleetSuggestions(b))
	return p.String()
}

func counts(c fleet.ClusterCounts) string {
	line := fmt.Sprintf("%d of %d updated, %d failed, %d unreachable", c.Updated, c.Total, c.Failed, c.Unreachable)
	if c.Skipped > 0 {
		line += fmt.Sprintf(", %d skipped", c.Skipped)
	}
	if c.Diverged > 0 {
		line += fmt.Sprintf(", %d diverged", c.Diverged)
	}
	return line
}

// waves lists the waves, or of many those around the one in flight.
func (p *page) waves(b board.Board) {
	if len(b.Waves) == 0 {
		return
	}
	cursor := slices.IndexFunc(b.Waves, func(wave board.Wave) bool { return wave.Name == b.Status.Wave })
	first := max(0, min(cursor-maxRows/2, len(b.Waves)-maxRows))
	shown := b.Waves[first:min(first+maxRows, len(b.Waves))]
	p.table("WAVE", "STATE", "UPDATED", "FAILED", "UNREACHABLE", "PROGRESS")
	for _, wave := range shown {
		done, all, colour := int(wave.Updated), int(wave.Total), good
		if len(wave.Clusters) > 0 {
			done, all = 0, len(wave.Clusters)*len(wave.Steps)
		}
		for _, cluster := range wave.Clusters {
			done += cluster.Passed
		}
		if wave.Name == b.Status.Wave {
			colour = phaseTones[b.Status.Phase]
		}
		p.row(wave.Name, wave.State, fmt.Sprintf("%d/%d", wave.Updated, wave.Total), alarm(wave.Failed), alarm(wave.Unreachable), bar(done, all, colour))
	}
	if len(shown) < len(b.Waves) {
		p.row(cell{fmt.Sprintf("and %d before these, %d after", first, len(b.Waves)-first-len(shown)), faint})
	}
}

// steps counts the clusters of the wave in flight against its steps.
func (p *page) steps(b board.Board) {
	for _, wave := range b.Waves {
		if wave.Name != b.Status.Wave || len(wave.Steps) == 0 || board.IsRollback(b.Status.Phase) {
			continue
		}
		p.stepTable(wave.Steps, []string{"READY", "IN " + wave.Name}, func(step int) []any {
			ready, of := wave.ReadyAt(step)
			return []any{fmt.Sprintf("%d/%d", ready, of), bar(ready, of, good)}
		})
	}
}

// stepTable has a column for traffic only if some step routes it.
func (p *page) stepTable(steps []board.Step, headings []string, rest func(step int) []any) {
	routed := slices.ContainsFunc(steps, func(step board.Step) bool { return step.Traffic != "" })
	if routed {
		p.table(append([]string{"STEP", "REPLICAS", "TRAFFIC", "PAUSE"}, headings...)...)
	} else {
		p.table(append([]string{"STEP", "REPLICAS", "PAUSE"}, headings...)...)
	}
	for i, step := range steps {
		row := []any{number(i + 1), step.Replicas, step.Pause}
		if routed {
			row = slices.Insert(row, 2, any(cmp.Or(step.Traffic, "-")))
		}
		p.row(append(row, rest(i+1)...)...)
	}
}
