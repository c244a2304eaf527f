package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
)

// position is a cluster in its wave.
type position struct {
	board.Cluster
	wave *board.Wave
}

// clusters lists the clusters of a release, and then the blockers that are not among them.
func (p *page) clusters(b board.Board) {
	var all []position
	for i := range b.Waves {
		for _, cluster := range b.Waves[i].Clusters {
			all = append(all, position{cluster, &b.Waves[i]})
		}
	}
	shown, folded := fold(all, b.Status.Blockers)
	if len(shown) > 0 {
		p.table("CLUSTER", "WAVE", "STEPS", "STATE", "NEW PODS", "NOTE")
	} else if len(folded) > 0 {
		p.table("CLUSTERS")
	}
	for _, s := range shown {
		colour, note := kindTones[s.Kind], s.Message
		if s.Kind == board.Idle || s.Kind == board.Done {
			note = blockerMessage(b.Status.Blockers, s.Name)
		}
		pods := "-"
		if s.NewReady != nil {
			pods = fmt.Sprintf("%d/%d", *s.NewReady, s.Replicas)
		}
		p.row(s.Name, s.wave.Name, cell{track(s), colour}, cell{s.State, colour}, pods, note)
	}
	if len(folded) > 0 {
		p.row(cell{tally(folded, len(shown) > 0), faint})
	}

	unlisted := slices.DeleteFunc(slices.Clone(b.Status.Blockers), func(blocker fleet.Blocker) bool {
		return slices.ContainsFunc(all, func(s position) bool { return s.Name == blocker.Cluster })
	})
	if len(unlisted) > 0 {
		p.table("CLUSTER", "TROUBLE")
	}
	for _, blocker := range unlisted {
		p.row(blocker.Cluster, blocker.Message)
	}
}

func blockerMessage(blockers []fleet.Blocker, cluster string) string {
	if i := slices.IndexFunc(blockers, func(blocker fleet.Blocker) bool { return blocker.Cluster == cluster }); i >= 0 {
		return blockers[i].Message
	}
	return ""
}

// fold keeps, of a large fleet, the clusters in trouble and those that are waited for.
func fold(all []position, blockers []fleet.Blocker) (shown, folded []position) {
	if len(all) <= maxRows {
		return all, nil
	}
	const healthy = 3
	rank := func(s position) int {
		switch isNamed := blockerMessage(blockers, s.Name) != ""; {
		case isNamed && s.Message != "":
			return 0
		case s.Kind == board.Trouble:
			return 1
		case isNamed || s.Kind == board.Moving && s.Message != "":
			return 2
		default:
			return healthy
		}
	}
	slices.SortStableFunc(all, func(a, b position) int { return rank(a) - rank(b) })
	count := 0
	for count < maxRows && rank(all[count]) < healthy {
		count++
	}
	return all[:count], all[count:]
}

// tally counts the clusters that are not listed, by state.
func tally(folded []position, more bool) string {
	byState := map[string]int{}
	for _, s := range folded {
		byState[s.State]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(byState)) {
		parts = append(parts, fmt.Sprintf("%d %s", byState[state], state))
	}
	if more {
		return fmt.Sprintf("and %d more: %s", len(folded), strings.Join(parts, ", "))
	}
	return strings.Join(parts, ", ")
}

// track has a mark for each step: passed, under way or failed, or yet to come.
func track(s position) string {
	marks := strings.Repeat("●", s.Passed)
	if s.Step > s.Passed && s.State == "Failed" {
		marks += "✕"
	} else if s.Step > s.Passed {
		marks += "◐"
	}
	return marks + strings.Repeat("○", len(s.wave.Steps)-min(s.Step, s.Passed+1))
}
